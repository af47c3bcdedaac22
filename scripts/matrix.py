"""Write the scaled matrix, if it is asked for."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load

with job() as snakemake:
    write_csv(snakemake.output.matrix, tables.matrix(load(snakemake.input.prepared)))
