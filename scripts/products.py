"""Sum the cross products of one shard's rows, for the PCA."""

from clustory.pipeline.stages import structure
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared = load(snakemake.input.prepared)
    pieces = structure.products(prepared, snakemake.params.shard, snakemake.threads)
    save(pieces, snakemake.output.pieces)
