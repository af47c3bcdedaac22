"""Cut each tree into k clusters, and at any heights."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    trees = load(snakemake.input.trees)
    ks = params.ks or [load(snakemake.input.k_search).best_k]
    cuts = partitions.cut(trees, ks, params.heights)
    save(cuts, snakemake.output.cuts)
