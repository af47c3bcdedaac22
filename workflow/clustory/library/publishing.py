"""An analysis's tables by name, and writing all its files as the workflow does."""

import logging
from pathlib import Path

from clustory.figures.catalogue import figure_names
from clustory.figures.drawing import drawing_figures
from clustory.files import write_file, write_json
from clustory.library.lazy import STAGES, Analysis, compute_all
from clustory.pipeline import tables
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.documents import provenance_json, verdict_json
from clustory.pipeline.labelled import Labelled, labelled_sheet, labelled_table
from clustory.pipeline.model_file import model_bytes
from clustory.pipeline.numbering import hold_contrasts, hold_settings, hold_subset
from clustory.pipeline.outputs import figure_paths, named_workbook, table_names
from clustory.pipeline.table_index import COLUMNS_OF
from clustory.pipeline.tables import Columns
from clustory.report.page import page_content, report_page
from clustory.report.summary import as_text
from clustory.report.workbook import workbook_of

log = logging.getLogger("clustory")


def table_of(a: Analysis, name: str) -> Columns | Labelled:
    """One of `table_names`, or of those made on request."""
    if name == "labelled":
        return labelled_table(a.view, a.plan.reading, a.plan.source, a.plan.sample_sheet)
    if name in a.plan.map_runs:
        return tables.map_points(a.prepared, next(each for each in a.maps if each.name == name))
    if name.startswith("tree_"):
        return tables.merges(next(each for each in a.trees if name == f"tree_{each.linkage}"))
    if name == "permanova":
        return tables.permanova(a.permanova or a.test_distances())
    return COLUMNS_OF[name](a.view)


def write_all(a: Analysis, folder: Path, name: str, processes: int = 1) -> None:
    """Compute and write everything. So many `processes` draw the figures."""
    compute_all(a)
    if a.parent and a.plan.selection and a.plan.selection.levels:
        hold_subset(folder, a.parent.prepared, a.parent.selected, a.plan.selection)
    own = a.settings
    hold_settings(folder, a.prepared, a.selected, own.split, own.merge, own.names)
    hold_contrasts(folder, a.prepared, a.selected, own.contrasts)
    steps = len(STAGES) + 1
    log.info("%d of %d steps: Write the files", steps, steps, extra={"is_step": True})
    figures = [folder / path for path in figure_paths(a.plan, figure_names(own))]
    with drawing_figures(a.view, figures, processes):
        _write_tables(a, folder, name)
        content, findings = page_content(name, a.view, a.plan.relatives), as_text(a.view)
    pictures = [file for file in figures if file.suffix == ".png"]
    write_file(folder / "findings.txt", findings)
    write_file(folder / "report.html", report_page(content, pictures))


def _write_tables(a: Analysis, folder: Path, name: str) -> None:
    for table in table_names(a.plan):
        content, file = table_of(a, table), folder / f"tables/{table}.csv"
        content.write_csv(file) if isinstance(content, Labelled) else write_csv(file, content)
    write_json(folder / "verdict.json", verdict_json(a.verdict, a.clusterings))
    write_json(folder / "provenance.json", provenance_json(a.provenance))
    write_file(folder / "model.clustory", model_bytes(a.model))
    own_rows = labelled_sheet(a.view, a.plan.reading, a.plan.source, a.plan.sample_sheet)
    workbook = workbook_of(name, a.view, own_rows)
    for path in "results.xlsx", named_workbook(name):
        write_file(folder / path, workbook)
