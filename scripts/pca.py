"""Find the principal components, or another distance's principal coordinates."""

from clustory.analysis.coordinates import leading_axes
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, shards = load(snakemake.input.prepared), load(snakemake.input.shards)
    pca = leading_axes(prepared, snakemake.params.components, snakemake.threads, shards)
    save(pca, snakemake.output.pca)
    write_csv(snakemake.output.variance, tables.pca_variance(pca))
    write_csv(snakemake.output.loadings, tables.pca_loadings(prepared, pca))
