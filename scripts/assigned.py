"""Place the new observations of `assign`."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.model_file import open_model
from clustory.pipeline.new_rows import place_new_rows
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    model, named = open_model(snakemake.input.model), load(snakemake.input.named)
    _, assigned = place_new_rows(model, params.new_rows, params.sample_sheet, snakemake.threads)
    save(assigned, snakemake.output.assigned)
    write_csv(snakemake.output.assigned_csv, tables.assigned(named, assigned))
