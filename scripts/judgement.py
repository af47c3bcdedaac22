"""Find which of the labels under `use` merge, and the rows that look mislabelled."""

from clustory.pipeline import label_tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import assessment
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    neighbours, named = load(snakemake.input.neighbours), load(snakemake.input.named)
    judgement = assessment.judgement(
        prepared, pca, neighbours, named, snakemake.params.space, snakemake.threads
    )
    save(judgement, snakemake.output.judgement)
    write_csv(snakemake.output.label_summary, label_tables.label_summary(named, judgement))
    write_csv(snakemake.output.mislabelled, label_tables.mislabelled(prepared, named, judgement))
