"""The content of each file but the tables of results. Parameters are filled as a stage's are."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustory.reading.sources import Source
from clustory.records.answers import Clusterings
from clustory.records.data import Table
from clustory.records.dataset import Records
from clustory.records.model import Model
from clustory.records.provenance import Provenance, Relatives
from clustory.records.shape import Shape
from clustory.records.verdict import Verdict
from clustory.settings import Reading
from clustory.settings.figures import Figures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustory.pipeline.labelled import Labelled

Fetch = Callable[[str], Any]  # from a stage's name to its record, made when it is first asked for


def shape(table: Table) -> dict[str, Any]:
    """Measure the table."""
    return asdict(Shape.of(table))


def verdict(verdict: Verdict, clusterings: Clusterings) -> dict[str, Any]:
    """Write the verdict."""
    recommendation, chosen = clusterings.recommendation, clusterings.selected
    return {
        "verdict": verdict.verdict,
        "p": verdict.p,
        "gap_p": verdict.gap_p,
        "overlap_p": verdict.overlap_p,
        "k": chosen.k,
        "partition": chosen.name,
        "title": chosen.title,
        "picked_by": "use" if clusterings.used else "recommendation",
        "names": clusterings.names,
        "observations": len(chosen.labels),
        "explanation": verdict.explanation,
        "recommendation": recommendation.partition,
        "reason": recommendation.reason,
        "runners_up": dict(recommendation.runners_up),
    }


def provenance(provenance: Provenance) -> dict[str, Any]:
    """Write what the run used."""
    return asdict(provenance) | {
        "chosen": {choice.setting: choice.value for choice in provenance.chosen},
        "chosen_because": {choice.setting: choice.reason for choice in provenance.chosen},
    }


def model(model: Model) -> bytes:
    """Write the model."""
    from clustory.pipeline.model_file import model_bytes

    return model_bytes(model)


def labelled(
    fetch: Fetch, reading: Reading, source: Source, sample_sheet: Source | None
) -> "Labelled":
    """Label the user's rows."""
    from clustory.pipeline.labelled import labelled_table

    return labelled_table(Records(fetch), reading, source, sample_sheet)


def labelled_cells(fetch: Fetch, reading: Reading, source: Source) -> Any:
    """Label the user's cells."""
    from clustory.pipeline.labelled_cells import labelled_anndata

    return labelled_anndata(Records(fetch), reading, source)


def figure(fetch: Fetch, figure_name: str, figures: Figures) -> "Figure":
    """Draw a figure."""
    from clustory.figures.drawing import draw
    from clustory.figures.view import View

    return draw(figure_name, View(fetch, figures))


def findings(fetch: Fetch, figures: Figures) -> str:
    """Put the findings in words."""
    from clustory.figures.view import View
    from clustory.report.summary import as_text

    return as_text(View(fetch, figures))


def workbook(
    fetch: Fetch,
    name: str,
    figures: Figures,
    reading: Reading,
    source: Source,
    sample_sheet: Source | None,
) -> bytes:
    """Write the workbook."""
    from clustory.figures.view import View
    from clustory.pipeline.labelled import labelled_sheet
    from clustory.report.workbook import workbook_of

    view = View(fetch, figures)
    return workbook_of(name, view, labelled_sheet(view, reading, source, sample_sheet))


def report(
    fetch: Fetch,
    folder: Path,
    name: str,
    pictures: list[str],
    relatives: Relatives,
    figures: Figures,
) -> str:
    """Write the report."""
    from clustory.figures.view import View
    from clustory.report.page import report_page

    return report_page(name, View(fetch, figures), [folder / path for path in pictures], relatives)
