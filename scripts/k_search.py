"""Compare numbers of clusters by quick k-means fits."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import partitions
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    verdict, shards = load(snakemake.input.verdict), load(snakemake.input.shards)
    search = partitions.k_search(
        prepared,
        pca,
        verdict,
        params.space,
        params.searches_k,
        params.seed,
        snakemake.threads,
        shards,
    )
    save(search, snakemake.output.k_search)
    write_csv(snakemake.output.k_search_csv, tables.k_search(search))
