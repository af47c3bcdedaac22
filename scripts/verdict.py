"""Test whether there are groups at all."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    verdict = partitions.verdict(
        prepared, pca, params.space, params.chosen_by_clustering, params.seed, snakemake.threads
    )
    save(verdict, snakemake.output.verdict)
