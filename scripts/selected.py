"""Take what `use` names in place of the recommendation, and `split` and `merge` its clusters."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    trees, candidates = load(snakemake.input.trees), load(snakemake.input.candidates)
    how = params.sizes, params.space, params.seed, snakemake.threads
    # k-means and the cuts get the recommended k, which `use` can name, and then the described k.
    selected = partitions.match_k(prepared, pca, trees, candidates, *how)
    if params.use:
        table, annotations = load(snakemake.input.table), load(snakemake.input.annotations)
        selected = partitions.use(
            table, prepared, pca, annotations, selected, params.use, params.space
        )
    if params.split or params.merge:
        selected = partitions.edit(
            prepared, pca, selected, params.split, params.merge, params.space
        )
    save(partitions.match_k(prepared, pca, trees, selected, *how), snakemake.output.selected)
