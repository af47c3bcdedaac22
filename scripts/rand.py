"""Compare each two partitions and categorical annotations by Rand's index."""

from clustory.analysis.agreement import compare_groupings
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    clusterings, annotations = load(snakemake.input.named), load(snakemake.input.annotations)
    tests = load(
        snakemake.input.associations
    ).tests  # of very many annotations, they say which matter
    agreement = compare_groupings(clusterings, annotations.columns, tests)
    save(agreement, snakemake.output.agreement)
    write_csv(snakemake.output.indices, tables.agreement(agreement))
