"""Compare the clusters in one shard's part of the table."""

from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    named = load(snakemake.input.named)
    pieces = assessment.markers(table, prepared, named, snakemake.params.shard, snakemake.threads)
    save(pieces, snakemake.output.pieces)
