"""The tables that people read, as one workbook. Text is written as text, never as a formula."""

import io
import math
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from clustory.errors import listed
from clustory.figures.view import View
from clustory.pipeline import outcome_tables, tables
from clustory.pipeline.labelled import Formatted
from clustory.pipeline.table_index import COLUMNS_OF
from clustory.pipeline.tables import Columns
from clustory.report.clusters import describe_clusters
from clustory.report.findings import findings
from clustory.report.notes import HEADINGS, all_notes

MAX_ROWS = 100_000
# A million cells take 5 s to write, so a large table's rows appear once, in `labelled`.
MAX_ROWS_OF = dict.fromkeys(["clusters", "levels", "observations", "quality"], 10_000)
VARIABLES_PER_CLUSTER = 50
COMPONENTS = 5
ITEMS_PER_NOTE = 200
CREATED = datetime(2000, 1, 1)  # so that the same results give the same bytes
OF_LABELS = ("label_summary", "mislabelled")
# What each sheet holds, by the name of its CSV file.
SHEETS = {
    "cluster_summary": "Each described cluster.",
    "labelled": "Your own rows, with their clusters.",
    "clusters": "Each observation's described cluster, then its cluster in each partition.",
    "levels": "Each observation's cluster at each nested level, the coarsest first.",
    "observations": "How well each observation fits its cluster, and how truly each map places it.",
    "quality": "Each observation's total, number detected and share missing, as the file has them.",
    "profiles": f"Up to {VARIABLES_PER_CLUSTER} telling variables per cluster. The CSV has all.",
    "rules": "A short rule for each cluster, in your own columns and units.",
    "borders": "What lies between each two neighbouring clusters: a gap, an overlap or none.",
    "stability": "How reliably each cluster comes back: stable from 0.75, shaky under 0.6.",
    "agreement": "Partitions and annotations, pair by pair.",
    "associations": "Annotations against partitions and components.",
    "k_search": "The fit of k-means for each k that was tried.",
    "variable_clusters": "Each analysed variable's module.",
    "pca_variance": "The variance of each {axis}.",
    "pca_loadings": f"Each variable's {{loading}} up to {COMPONENTS} {{axis}}s. The CSV has all.",
    "outcomes": "Each outcome's rate or mean in each cluster, with its 95% interval.",
    "survival": "Each cluster's Kaplan-Meier estimates, and the log-rank test of all.",
    "contrasts": f"Up to {VARIABLES_PER_CLUSTER} telling variables per pair. The CSV has all.",
    "label_summary": "How well each of your labels holds together.",
    "mislabelled": "The observations that lie among those of another label.",
    "contributions": "Each table's share of the variance, and its own agreement with the clusters.",
    "permanova": "How much of the squared distances each annotation accounts for on its own.",
    "assigned": "The new observations' clusters.",
}


def sheets_of(results: View, labelled: Columns) -> Iterator[tuple[str, Columns]]:
    """Those of `SHEETS` that the dataset has, each cut to what people read."""
    named = results.clusterings
    is_judged = results.judgement and named.annotation
    widths = {"pca_loadings": COMPONENTS + 1, "assigned": COMPONENTS + 3 + named.is_named}
    for name in SHEETS:
        # A table that has the name of a record is there if the record is.
        if getattr(results, name, True) is None or (name in OF_LABELS and not is_judged):
            continue
        if name == "labelled":
            yield name, labelled
        elif name == "profiles":
            yield name, tables.profiles(named, results.description, VARIABLES_PER_CLUSTER)
        elif name == "contrasts" and results.contrasts:
            yield name, outcome_tables.contrasts(results.contrasts, VARIABLES_PER_CLUSTER)
        else:
            yield name, dict(islice(COLUMNS_OF[name](results).items(), widths.get(name)))


def workbook_of(name: str, results: View, labelled: Columns) -> bytes:
    """The content of results.xlsx. `labelled` is the sheet of the user's own rows."""
    sheets, file, pca = dict(sheets_of(results, labelled)), io.BytesIO(), results.pca
    words = {
        "axis": pca.noun,
        "loading": "correlation with" if pca.has_correlations else "weight in",
    }
    with Workbook(file, {"constant_memory": True}) as book:
        book.set_properties({"title": f"clustory: {name}", "created": CREATED})
        summary = _summary(name, results) | {
            f"Sheet “{key}”": SHEETS[key].format(**words) for key in sheets
        }
        _add_sheet(
            book, "summary", {"about": list(summary), "finding": list(summary.values())}, prose=True
        )
        for key, columns in sheets.items():
            if (rows := len(next(iter(columns.values())))) > MAX_ROWS_OF.get(key, MAX_ROWS):
                text = f"This table has {rows:,} rows. Open tables/{key}.csv, beside this file."
                columns = {"note": [text]}
            _add_sheet(book, key, columns)
        notes = all_notes(results)
        columns = {
            "kind": [HEADINGS[note.kind] for note in notes],
            "note": [note.text for note in notes],
            "concerns": [listed(note.items, ITEMS_PER_NOTE) for note in notes],
        }
        _add_sheet(book, "notes", columns, prose=True)
    return file.getvalue()


def _summary(name: str, results: View) -> dict[str, str]:
    found = findings(results, describe_clusters(results))
    lines = {
        "Dataset": name,
        "Verdict": results.verdict.verdict,
        "Meaning": found.verdict,
        **found.topics,
        "Why these": "" if results.clusterings.used else results.clusterings.recommendation.reason,
        "Quality": found.quality,
        "Annotations": " ".join([found.annotations, *results.associations.batch_effects]).strip(),
    }
    return {about: text for about, text in lines.items() if text}


def _add_sheet(book: Workbook, name: str, columns: Columns, prose: bool = False) -> None:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bg_color": "#e8ebee", "bottom": 1})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"}) if prose else None
    as_text = wrapped or book.add_format({"num_format": "@"})  # so that editing 001 keeps it
    shown_as = cache(lambda number_format: book.add_format({"num_format": number_format}))
    cells = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    for place, (title, values) in enumerate(zip(columns, cells, strict=True)):
        longest = max(map(_width, values[:200]), default=0) or 9
        sheet.set_column(place, place, min(max(longest, len(title) + 2) + 2, 90))
        sheet.write_string(0, place, title, heading)
    for row, values in enumerate(zip(*cells, strict=True), 1):
        for place, value in enumerate(values):
            _write_cell(sheet, row, place, value, as_text, shown_as)
    sheet.freeze_panes(1, 1)
    if not prose and len(cells) > 1:
        sheet.autofilter(0, 0, len(cells[0]), len(cells) - 1)


def _width(value: Any) -> int:
    """A date or an amount that does not fit its column is shown as ###."""
    if isinstance(value, Formatted):
        return min(max(len(value.number_format), len(str(value.value))), 24)
    return len(value) if isinstance(value, str) else 0


def _write_cell(
    sheet: Any, row: int, place: int, value: Any, as_text: Any, shown_as: Callable[[str], Any]
) -> None:
    if isinstance(value, str):
        sheet.write_string(row, place, value, as_text)
    elif isinstance(value, Formatted):
        sheet.write(row, place, value.value, shown_as(value.number_format))
    elif isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif value is not None and math.isfinite(value):
        sheet.write_number(row, place, value)
