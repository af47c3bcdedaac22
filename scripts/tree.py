"""Cluster hierarchically with one linkage."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import structure
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    tree = structure.tree(prepared, pca, params.linkage, params.distance, snakemake.threads)
    save(tree, snakemake.output.tree)
    write_csv(snakemake.output.merges, tables.merges(tree))
