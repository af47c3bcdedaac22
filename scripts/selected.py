"""Take what `use` names in place of the recommendation."""

from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    selected = load(snakemake.input.candidates)
    if params.use:
        table, annotations = load(snakemake.input.table), load(snakemake.input.annotations)
        prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
        selected = partitions.selected(
            table, prepared, pca, annotations, selected, params.use, params.space
        )
    save(selected, snakemake.output.selected)
