"""Gather what is known of each observation, and the tables that people read."""

from clustory.figures.view import View
from clustory.files import write_file
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.labelled import labelled_sheet
from clustory.pipeline.table_index import COLUMNS_OF
from clustory.report.workbook import workbook_of
from clustory.runner.job import job
from clustory.runner.store import load_by_name

with job() as snakemake:
    params = snakemake.params
    view = View(load_by_name(snakemake.input), params.figures)
    own_rows = labelled_sheet(view, params.reading, params.source, params.sample_sheet)
    workbook = workbook_of(snakemake.wildcards.dataset, view, own_rows)
    for file in snakemake.output.workbook, snakemake.output.named:
        write_file(file, workbook)
    write_csv(snakemake.output.observations, COLUMNS_OF["observations"](view))
