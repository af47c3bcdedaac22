"""Measure each table's share of the variance, and how well it alone agrees with the clusters."""

from clustory.analysis.assessment.contributions import measure_contributions
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, selected = load(snakemake.input.prepared), load(snakemake.input.selected)
    found = measure_contributions(prepared, selected.selected.labels, snakemake.params.seed)
    save(found, snakemake.output.contributions)
    write_csv(snakemake.output.contributions_csv, tables.contributions(found))
