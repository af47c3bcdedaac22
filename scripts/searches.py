"""Search for the neighbours of one shard's rows."""

from clustory.pipeline.stages import structure
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    pieces = structure.searches(prepared, pca, params.space, params.shard, snakemake.threads)
    save(pieces, snakemake.output.pieces)
