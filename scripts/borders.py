"""Say what lies between each two neighbouring clusters: a gap, an overlap, or nothing."""

from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    verdict, selected = load(snakemake.input.verdict), load(snakemake.input.selected)
    by_level = assessment.borders(prepared, pca, verdict, selected, snakemake.params.seed)
    save(by_level, snakemake.output.level_borders)
    borders = by_level.by_partition[selected.selected.name]
    save(borders, snakemake.output.borders)
    write_csv(snakemake.output.borders_csv, tables.borders(borders))
