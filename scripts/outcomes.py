"""Estimate each outcome's rate or mean in each cluster."""

from clustory.analysis.assessment.outcomes import estimate_outcomes
from clustory.pipeline import outcome_tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    annotations, named = load(snakemake.input.annotations), load(snakemake.input.named)
    outcomes = estimate_outcomes(annotations, named.selected, load(snakemake.input.associations))
    save(outcomes, snakemake.output.outcomes)
    write_csv(snakemake.output.outcomes_csv, outcome_tables.outcomes(named, outcomes))
