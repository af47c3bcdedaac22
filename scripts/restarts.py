"""Run one shard's restarts of k-means."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    ks = params.ks or [load(snakemake.input.k_search).best_k]
    numbers = params.shard.share_of(params.restarts)
    restarts = partitions.restarts(
        prepared, pca, ks, params.space, numbers, params.seed, snakemake.threads
    )
    save(restarts, snakemake.output.restarts)
