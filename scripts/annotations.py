"""Gather the table's annotations, join the sample sheet's, and read the outcomes."""

from clustory.pipeline.stages import data
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    params = snakemake.params
    annotations = data.annotations(
        table, prepared, params.sample_sheet, params.used_labels, params.outcomes, params.survival
    )
    save(annotations, snakemake.output.annotations)
