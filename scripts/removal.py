"""Find the components as they were before `remove`, and what it is confounded with."""

from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    neighbours, annotations = load(snakemake.input.neighbours), load(snakemake.input.annotations)
    removal = assessment.removal(
        table, prepared, neighbours, annotations, snakemake.params.preparing, snakemake.threads
    )
    save(removal, snakemake.output.removal)
