"""Find each cluster's markers, its typical members and a short rule."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    table, quality = load(snakemake.input.table), load(snakemake.input.quality)
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    neighbours, named = load(snakemake.input.neighbours), load(snakemake.input.named)
    shards = load(snakemake.input.shards)
    description = assessment.description(
        table, quality, prepared, pca, neighbours, named, params.space, snakemake.threads, shards
    )
    rules = assessment.rules(table, prepared, named, description, params.reading, snakemake.threads)
    save(description, snakemake.output.description)
    save(rules, snakemake.output.rules)
    write_csv(snakemake.output.profiles, tables.profiles(named, description))
    write_csv(snakemake.output.rules_csv, tables.rules(named, rules))
    write_csv(
        snakemake.output.cluster_summary, tables.cluster_summary(prepared, named, description)
    )
