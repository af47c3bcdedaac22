"""Give the clusters their `names`, and write them with the verdict."""

from pathlib import Path

from clustory.analysis.assessment.selection import with_names
from clustory.files import write_json
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.documents import verdict_json
from clustory.pipeline.numbering import hold_settings
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, verdict = load(snakemake.input.prepared), load(snakemake.input.verdict)
    selected = load(snakemake.input.selected)
    folder = Path(snakemake.output.verdict).parent
    hold_settings(folder, prepared, selected, params.split, params.merge, params.names)
    named = with_names(selected, params.names) if params.names else selected
    save(named, snakemake.output.named)
    write_csv(snakemake.output.clusters, tables.clusters(prepared, named))
    write_json(snakemake.output.verdict, verdict_json(verdict, named))
