"""Save what places new rows in the clusters."""

from clustory.files import write_file
from clustory.pipeline.model_file import model_bytes
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load

with job() as snakemake:
    params = snakemake.params
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    pca, neighbours = load(snakemake.input.pca), load(snakemake.input.neighbours)
    named = load(snakemake.input.named)
    model = assessment.model(
        table, prepared, pca, neighbours, named, params.reading, params.space, snakemake.threads
    )
    write_file(snakemake.output.model, model_bytes(model))
