"""Look for the clusters in one shard's resamples."""

from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    selected = load(snakemake.input.selected)
    resamples = assessment.resamples(
        prepared, pca, selected, params.resampling, params.shard, snakemake.threads
    )
    save(resamples, snakemake.output.resamples)
