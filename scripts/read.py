"""Read the table, keep the `subset` if there is one, and measure each row's quality."""

from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.files import write_json
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import data
from clustory.records.shape import Shape
from clustory.runner.job import job
from clustory.runner.store import load, load_by_name, save

with job() as snakemake:
    params = snakemake.params
    parent = load_by_name(snakemake.input)
    table = data.read(
        params.inputs,
        params.purpose,
        params.selection,
        params.sample_sheet,
        lambda record: parent(f"parent_{record}"),
        snakemake.threads,
    )
    save(table, snakemake.output.table)
    write_json(snakemake.output.shape, vars(Shape.of(table)))

    quality = measure_quality(load(snakemake.output.table))
    save(quality, snakemake.output.quality)
    write_csv(snakemake.output.quality_csv, tables.quality(quality))
