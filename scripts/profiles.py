"""Write each variable's profile in each cluster. No other job waits for that."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load

with job() as snakemake:
    named, description = load(snakemake.input.named), load(snakemake.input.description)
    write_csv(snakemake.output.profiles, tables.profiles(named, description))
