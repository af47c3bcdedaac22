"""Map the observations in another way, such as UMAP."""

from clustory.analysis.maps import make_map
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.stages import structure
from clustory.runner.job import job
from clustory.runner.store import load, save

with job() as snakemake:
    params = snakemake.params
    prepared, pca = load(snakemake.input.prepared), load(snakemake.input.pca)
    neighbours = load(snakemake.input.neighbours)
    inputs = structure.map_inputs(
        prepared, pca, neighbours, params.space, params.seed, snakemake.threads
    )
    drawn = make_map(params.run.name, params.run.method, inputs, **params.run.options)
    save(drawn, snakemake.output.map)
    write_csv(snakemake.output.points, tables.map_points(prepared, drawn))
