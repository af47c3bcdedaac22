"""Find each row's nearest, and how many of them the PCA and the file's own maps keep."""

from clustory.analysis.maps import make_map
from clustory.pipeline.stages import structure
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    table, shards = load(snakemake.input.table), load(snakemake.input.shards)
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    neighbours = structure.neighbours(prepared, pca, params.space, snakemake.threads, shards)
    save(neighbours, snakemake.output.neighbours)

    inputs = structure.map_inputs(prepared, pca, neighbours, params.space, 0, snakemake.threads)
    save(make_map("pca", "pca", inputs), snakemake.output.map_pca)
    save(structure.own_maps(table, prepared, inputs), snakemake.output.own_maps)
