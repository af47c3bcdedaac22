"""List each dataset with its verdict and a link to its report, and show the comparison."""

from pathlib import Path

from clustory.report.index import write_index
from clustory.runner.job import job

with job() as snakemake:
    write_index(Path(snakemake.output.index).parent, snakemake.params.datasets)
