"""Score these partitions and others, recommend one, and nest coarser and finer levels."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    verdict, fits = load(snakemake.input.verdict), load(snakemake.input.kmeans)
    cuts, requested = load(snakemake.input.cuts), load(snakemake.input.requested)
    candidates = partitions.candidates(
        prepared, pca, verdict, fits, cuts, requested, params.space, params.sizes, snakemake.threads
    )
    save(candidates, snakemake.output.candidates)
    write_csv(snakemake.output.levels, tables.levels(prepared, candidates))
