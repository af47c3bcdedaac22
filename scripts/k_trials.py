"""Try one shard's numbers of clusters."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    trials = partitions.k_trials(
        prepared, pca, params.space, params.shard, params.seed, snakemake.threads
    )
    save(trials, snakemake.output.trials)
