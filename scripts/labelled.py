"""Hand the user's own rows back with their clusters."""

from clustory.pipeline.labelled import labelled_table
from clustory.records.dataset import Records
from clustory.runner.job import job
from clustory.runner.store import load_by_name

with job() as snakemake:
    params = snakemake.params
    records = Records(load_by_name(snakemake.input))
    rows = labelled_table(records, params.reading, params.source, params.sample_sheet)
    rows.write_csv(snakemake.output.labelled, snakemake.threads)
