"""Test each annotation's share of the distances."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    annotations = load(snakemake.input.annotations)
    associations = load(snakemake.input.associations)
    tests = assessment.permanova(prepared, pca, annotations, associations, snakemake.params.seed)
    save(tests, snakemake.output.permanova)
    write_csv(snakemake.output.tests, tables.permanova(tests))
