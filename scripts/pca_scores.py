"""Write the scores. With many rows that is slow, so no other job waits for it."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load

with job() as snakemake:
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    write_csv(snakemake.output.scores, tables.pca_scores(prepared, pca), snakemake.threads)
