"""Draw the dataset's figures, in each format."""

from clustory.figures.drawing import draw_figures
from clustory.figures.view import View
from clustory.runner.job import job
from clustory.runner.store import load_by_name

with job() as snakemake:
    view = View(load_by_name(snakemake.input), snakemake.params.figures)
    draw_figures(view, snakemake.output, processes=snakemake.threads)
