"""Compare the pairs of clusters under `contrasts`, in every variable."""

from pathlib import Path

from clustory.analysis.assessment.contrasts import contrast_clusters
from clustory.pipeline import outcome_tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.numbering import hold_contrasts
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    named, pairs = load(snakemake.input.named), snakemake.params.pairs
    hold_contrasts(Path(snakemake.output.contrasts_csv).parents[1], prepared, named, pairs)
    contrasts = contrast_clusters(table, prepared, named, pairs, snakemake.threads)
    save(contrasts, snakemake.output.contrasts)
    write_csv(snakemake.output.contrasts_csv, outcome_tables.contrasts(contrasts))
