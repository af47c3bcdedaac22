"""Estimate each cluster's survival, and compare them by the log-rank test."""

from clustory.analysis.assessment.survival import estimate_survival
from clustory.pipeline import outcome_tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    annotations, named = load(snakemake.input.annotations), load(snakemake.input.named)
    survival = estimate_survival(annotations.follow_up, named.selected.labels)
    save(survival, snakemake.output.survival)
    write_csv(snakemake.output.survival_csv, outcome_tables.survival(named, survival))
