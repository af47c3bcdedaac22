"""Save all that it takes to place new rows in the clusters."""

from clustory.files import write_file
from clustory.pipeline.model_file import model_bytes
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load

with job() as snakemake:
    params = snakemake.params
    table = load(snakemake.input.table)
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    neighbours, named = load(snakemake.input.neighbours), load(snakemake.input.named)
    model = assessment.model(
        table, prepared, pca, neighbours, named, params.reading, params.space, snakemake.threads
    )
    write_file(snakemake.output.model, model_bytes(model))
