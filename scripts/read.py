"""Read the table, keep the `subset` if there is one, and measure each row's quality."""

from pathlib import Path

from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.files import write_json
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.numbering import hold_subset
from clustory.pipeline.stages import data
from clustory.records.shape import Shape
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    parent = load(snakemake.input.parent_table) if snakemake.input.parent_table else None
    if parent and params.selection.reads_as_parent:
        table = parent
    else:
        sheet = params.orienting_sample_sheet
        table = data.read(params.source, params.reading, params.purpose, sheet, snakemake.threads)
    if params.selection:
        paths = snakemake.input.parent_prepared, snakemake.input.parent_selected
        prepared, selected = (load(path) if path else None for path in paths)
        sheet = params.selecting_sample_sheet
        table = data.subset(table, params.selection, sheet, parent, prepared, selected)
        if prepared and selected:
            folder = Path(snakemake.output.table).parents[1]
            hold_subset(folder, prepared, selected, params.selection)
    save(table, snakemake.output.table)
    write_json(snakemake.output.shape, vars(Shape.of(table)))

    quality = measure_quality(load(snakemake.output.table))
    save(quality, snakemake.output.quality)
    write_csv(snakemake.output.quality_csv, tables.quality(quality))
