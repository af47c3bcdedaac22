"""What to load ahead of the work, in the order in which a run needs it."""

import io
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

import numpy as np

from clustory.figures.catalogue import FIGURES

Steps = list[Callable[[], object]]


def _start_numba() -> None:
    from clustory.analysis.numerics.neighbours import nearest

    nearest(np.eye(2), np.eye(2), 1)


@cache
def _load_fonts() -> None:
    from clustory.figures.palette import schemes
    from clustory.figures.style import StyledFigure, styled

    schemes()
    with styled():
        figure = StyledFigure(figsize=(1, 1))
        figure.text(0, 0, "a")
        figure.text(0, 0, "a", weight="bold")
    figure.savefig(io.BytesIO(), format="pdf")


def _compile_templates() -> None:
    from clustory.report.templating import environment

    for name in environment().list_templates(extensions=["html"]):
        environment().get_template(name)


def _imports(*names: str) -> Steps:
    return [partial(import_module, name) for name in names]


def load(steps: Steps) -> None:
    """Take these steps now."""
    for step in steps:
        step()


# No job starts during a step, so each is short.
READING = _imports(
    "clustory.reading.interpreting",
    "pandas",
    "clustory.analysis.prepare",
    "clustory.pipeline.csv_files",
)
ANALYSING: Steps = [
    *_imports("numba", "scipy.linalg"),
    _start_numba,
    *_imports("clustory.analysis.verdict", "clustory.analysis.maps.tsne"),
    *_imports("clustory.analysis.assessment.stability"),
]
_PLOTS = dict.fromkeys(f"clustory.figures.plots.{entry.module}" for entry in FIGURES.values())
DRAWING: Steps = [*_imports("matplotlib", "clustory.figures.drawing", *_PLOTS), _load_fonts]
REPORTING: Steps = [
    *_imports("clustory.report.page", "clustory.report.workbook"),
    _compile_templates,
]
STEPS = [*READING, *ANALYSING, *DRAWING, *REPORTING]
