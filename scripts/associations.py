"""Test the annotations, and the rows' quality, against the clusters and the components."""

from clustory.analysis.assessment.quality_links import link_quality
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    table, quality = load(snakemake.input.table), load(snakemake.input.quality)
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    annotations, named = load(snakemake.input.annotations), load(snakemake.input.named)
    seed = snakemake.params.seed
    associations = assessment.associations(table, prepared, pca, annotations, named, seed)
    links = link_quality(table, quality, prepared.rows, named.selected, pca.scores, seed, pca.axis)
    save(associations, snakemake.output.associations)
    save(links, snakemake.output.quality_links)
    write_csv(snakemake.output.associations_csv, tables.associations(associations, links))
