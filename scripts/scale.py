"""Fill what is missing, transform, and bring the variables to one scale."""

from clustory.pipeline.stages import data
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    table = load(snakemake.input.table)
    prepared = data.scale(table, params.preparing, params.sample_sheet, snakemake.threads)
    save(prepared, snakemake.output.prepared)
