"""Record the settings, the inputs and the versions."""

from clustory.files import write_json
from clustory.pipeline.documents import provenance_json
from clustory.pipeline.stages import data
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    table, prepared = load(snakemake.input.table), load(snakemake.input.prepared)
    checksums = data.checksums(params.sources)
    provenance = data.provenance(table, prepared, checksums, params.settings, params.seed)
    save(provenance, snakemake.output.provenance)
    write_json(snakemake.output.json, provenance_json(provenance))
