"""Cluster the variables."""

from clustory.analysis.hierarchy.modules import find_modules
from clustory.analysis.hierarchy.variable_tree import cluster_variables
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    modules = find_modules(prepared.matrix, snakemake.params.modules_wanted)
    tree = cluster_variables(prepared.matrix, pca, modules.labels, prepared.owners)
    save(modules, snakemake.output.modules)
    save(tree, snakemake.output.variable_tree)
    write_csv(snakemake.output.variable_clusters, tables.variable_clusters(prepared, tree, modules))
    write_csv(snakemake.output.module_scores, tables.module_scores(prepared, modules))
