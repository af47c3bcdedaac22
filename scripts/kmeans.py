"""Fit k-means at each k, and keep the best of several random starts."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    ks = params.ks or [load(snakemake.input.k_search).best_k]
    shards = load(snakemake.input.shards)  # the restarts that other jobs ran, if `shards` is set
    fits = partitions.kmeans(
        prepared, pca, ks, params.space, params.kmeans, params.seed, snakemake.threads, shards
    )
    save(fits, snakemake.output.fits)
    write_csv(snakemake.output.wcss, tables.kmeans(fits))
    write_csv(snakemake.output.restarts, tables.kmeans_restarts(fits))
