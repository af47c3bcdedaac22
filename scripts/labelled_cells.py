"""Write single-cell input with its clusters and maps, if it is asked for."""

from clustory.files import atomic_write
from clustory.pipeline.labelled_cells import write_labelled_h5ad
from clustory.records.dataset import Records
from clustory.runner.job import job
from clustory.runner.store import load_by_name

with job() as snakemake:
    params = snakemake.params
    records = Records(load_by_name(snakemake.input))
    with atomic_write(snakemake.output.cells) as file:
        write_labelled_h5ad(records, params.inputs, file)
