"""Compare the clusters of each two datasets that share their ids."""

from pathlib import Path

from clustory.pipeline.comparison import compare_datasets
from clustory.pipeline.csv_files import write_csv
from clustory.runner.job import job

with job() as snakemake:
    results = Path(snakemake.output.comparison).parent
    write_csv(snakemake.output.comparison, compare_datasets(results, snakemake.params.datasets))
