"""The tables that people read, as one workbook. Text is written as text, never as a formula."""

import io
import math
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from clustory.errors import listed
from clustory.figures.view import View
from clustory.pipeline import label_tables, outcome_tables, tables
from clustory.pipeline.labelled import Formatted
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


def sheets_of(results: View, labelled: Columns) -> dict[str, tuple[str, Columns]]:
    """By the name of its CSV file: what each table holds, and its columns."""
    prepared, chosen, described = results.prepared, results.clusterings, results.description
    loadings = dict(list(tables.pca_loadings(prepared, results.pca).items())[: COMPONENTS + 1])
    sheets = {
        "cluster_summary": (
            "Each described cluster.",
            tables.cluster_summary(prepared, chosen, described),
        ),
        "labelled": ("Your own rows, with their clusters.", labelled),
        "clusters": (
            "Each observation's described cluster, then its cluster in each partition.",
            tables.clusters(prepared, chosen),
        ),
        "levels": (
            "Each observation's cluster at each nested level, the coarsest first.",
            tables.levels(prepared, chosen),
        ),
        "observations": (
            "How well each observation fits its cluster, and how truly each map places it.",
            tables.observations(
                prepared, chosen, described, results.stability, results.maps, results.own_maps
            ),
        ),
        "quality": (
            "Each observation's total, number detected and share missing, as the file has them.",
            tables.quality(results.quality),
        ),
        "profiles": (
            f"Up to {VARIABLES_PER_CLUSTER} telling variables per cluster. The CSV has all.",
            tables.leading_profiles(chosen, described, VARIABLES_PER_CLUSTER),
        ),
        "rules": (
            "A short rule for each cluster, in your own columns and units.",
            tables.rules(chosen, results.rules),
        ),
        "borders": (
            "What lies between each two neighbouring clusters: a gap, an overlap or none.",
            tables.borders(results.borders),
        ),
        "stability": (
            "How reliably each cluster comes back: stable from 0.75, shaky under 0.6.",
            tables.stability(chosen, results.stability),
        ),
        "agreement": (
            "Partitions and annotations, pair by pair.",
            tables.agreement(results.agreement),
        ),
        "associations": (
            "Annotations against partitions and components.",
            tables.associations(results.associations, results.quality_links),
        ),
        "k_search": (
            "The fit of k-means for each k that was tried.",
            tables.k_search(results.k_search),
        ),
        "variable_clusters": (
            "Each analysed variable's module.",
            tables.variable_clusters(prepared, results.variable_tree, results.modules),
        ),
        "pca_variance": ("The variance of each component.", tables.pca_variance(results.pca)),
        "pca_loadings": (
            f"Each variable's weight in up to {COMPONENTS} components. The CSV has all.",
            loadings,
        ),
    }
    if results.outcomes:
        about = "Each outcome's rate or mean in each cluster, with its 95% interval."
        sheets["outcomes"] = (about, outcome_tables.outcomes(chosen, results.outcomes))
    if results.survival:
        about = "Each cluster's Kaplan-Meier estimates, and the log-rank test of all."
        sheets["survival"] = (about, outcome_tables.survival(chosen, results.survival))
    if results.contrasts:
        about = f"Up to {VARIABLES_PER_CLUSTER} telling variables per pair. The CSV has all."
        pairs = outcome_tables.contrasts(results.contrasts, VARIABLES_PER_CLUSTER)
        sheets["contrasts"] = (about, pairs)
    if results.judgement and chosen.annotation:
        sheets["label_summary"] = (
            "How well each of your labels holds together.",
            label_tables.label_summary(chosen, results.judgement),
        )
        sheets["mislabelled"] = (
            "The observations that lie among those of another label.",
            label_tables.mislabelled(prepared, chosen, results.judgement),
        )
    if results.pca.has_correlations:
        noun = results.pca.noun
        about = f"Each variable's correlation with up to {COMPONENTS} principal {noun}s."
        sheets["pca_loadings"] = (about, loadings)
        sheets["pca_variance"] = (f"The variance of each {noun}.", sheets["pca_variance"][1])
    if results.contributions:
        about = (
            "Each table's share of the variance, and how well it alone agrees with the clusters."
        )
        sheets["contributions"] = (about, tables.contributions(results.contributions))
    if results.permanova:
        about = "How much of the squared distances each annotation accounts for on its own."
        sheets["permanova"] = (about, tables.permanova(results.permanova))
    if results.assigned:
        sheets["assigned"] = (
            "The new observations' clusters.",
            dict(
                list(tables.assigned(chosen, results.assigned).items())[
                    : COMPONENTS + 3 + chosen.is_named
                ]
            ),
        )
    return sheets


def workbook_of(name: str, results: View, labelled: Columns) -> bytes:
    """The content of results.xlsx. `labelled` is the sheet of the user's own rows."""
    sheets, file = sheets_of(results, labelled), io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        book.set_properties({"title": f"clustory: {name}", "created": CREATED})
        summary = _summary(name, results) | {
            f"Sheet “{key}”": about for key, (about, _) in sheets.items()
        }
        _add_sheet(
            book, "summary", {"about": list(summary), "finding": list(summary.values())}, prose=True
        )
        for key, (_, columns) in sheets.items():
            if (rows := len(next(iter(columns.values())))) > MAX_ROWS_OF.get(key, MAX_ROWS):
                columns = {
                    "note": [
                        f"This table has {rows:,} rows. Open tables/{key}.csv, beside this file."
                    ]
                }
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
        "Outcomes": found.outcomes,
        "Clusters": found.clusters,
        "Why these": "" if results.clusterings.used else results.clusterings.recommendation.reason,
        "Your labels": found.labels,
        "Tables": found.tables,
        "Basis": found.basis,
        "Data": found.data,
        "Trust": found.trust,
        "Quality": found.quality,
        "Annotations": " ".join([found.annotations, *results.associations.batch_effects]).strip(),
        "New observations": found.assigned,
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
