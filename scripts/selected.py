"""Take what `use` names in place of the recommendation, and `split` and `merge` its clusters."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    selected = load(snakemake.input.candidates)
    if params.use:
        table, annotations = load(snakemake.input.table), load(snakemake.input.annotations)
        selected = partitions.use(
            table, prepared, pca, annotations, selected, params.use, params.space
        )
    if params.split or params.merge:
        selected = partitions.edit(
            prepared, pca, selected, params.split, params.merge, params.space
        )
    save(selected, snakemake.output.selected)
