"""Make one partition that the settings ask for, such as Leiden's."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    neighbours = load(snakemake.input.neighbours)
    partition = partitions.partition(
        prepared, pca, neighbours, params.run, params.space, params.seed
    )
    save(partition, snakemake.output.partition)
