"""Put everything about a dataset in one page that works offline."""

from pathlib import Path

from clustory.figures.view import View
from clustory.files import write_file
from clustory.report.page import page_content, report_page
from clustory.report.summary import as_text
from clustory.runner.job import job
from clustory.runner.store import load_by_name

with job() as snakemake:
    params = snakemake.params
    view = View(load_by_name(snakemake.input), params.figures)
    pictures = [Path(file) for file in snakemake.input.pictures]
    content = page_content(snakemake.wildcards.dataset, view, params.relatives)
    write_file(snakemake.output.findings, as_text(view))
    write_file(snakemake.output.page, report_page(content, pictures))
