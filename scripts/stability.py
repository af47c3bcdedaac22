"""Measure how reliably each cluster comes back in resamples."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    selected, shards = load(snakemake.input.selected), load(snakemake.input.shards)
    stability = assessment.stability(
        prepared, pca, selected, snakemake.params.resampling, snakemake.threads, shards
    )
    save(stability, snakemake.output.stability)
    write_csv(snakemake.output.stability_csv, tables.stability(selected, stability))
