"""Gather the table's annotations, and join the sample sheet's."""

from clustory.reading.metadata import gather_annotations
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    params = snakemake.params
    annotations = gather_annotations(table, prepared.rows, params.sample_sheet, params.used_labels)
    save(annotations, snakemake.output.annotations)
