"""What to load ahead of the work, in the order in which a run needs it."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

import numpy as np

from clustory.figures.catalogue import FIGURES
from clustory.pipeline.plan import Plan
from clustory.pipeline.recipes import Recipes
from clustory.settings.loader import settings_for_one

Steps = list[Callable[[], object]]


def keep_arrow_from_importing_pandas() -> None:
    """Arrow imports it just to ask whether a list is a Series. formats/typed.py undoes this."""
    import pyarrow

    search_path, sys.path = sys.path, []
    try:
        pyarrow.array([])  # it looks only once
    finally:
        sys.path = search_path


def _build_settings() -> None:
    """Pydantic builds each model when it is first used."""
    settings = settings_for_one({"path": "table.csv"})
    plan = Plan.of(settings, next(iter(settings.datasets)))
    Recipes(Plan.from_json(plan.as_json()))


def _start_numba() -> None:
    from clustory.analysis.numerics.neighbours import nearest

    nearest(np.eye(2), np.eye(2), 1)


@cache
def _load_fonts() -> None:
    from clustory.figures.drawing import preload

    preload()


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
READING: Steps = [
    _build_settings,
    keep_arrow_from_importing_pandas,
    *_imports("psutil", "clustory.reading.interpreting", "clustory.analysis.prepare"),
    *_imports("clustory.pipeline.csv_files"),
]
ANALYSING: Steps = [
    *_imports("llvmlite.binding", "numba", "scipy.linalg", "numba.np.arraymath"),
    _start_numba,
    *_imports("scipy.special", "scipy.spatial", "clustory.analysis.verdict"),
    *_imports("clustory.analysis.maps.tsne"),
    *_imports("clustory.analysis.assessment.bootstrap", "clustory.analysis.partitions.choice"),
]
_PLOTS = dict.fromkeys(entry.import_path for entry in FIGURES.values())
DRAWING: Steps = [
    *_imports("matplotlib", "matplotlib.text", "matplotlib.axes", "fontTools.subset"),
    *_imports("clustory.figures.drawing", *_PLOTS),
    _load_fonts,
]
REPORTING: Steps = [
    *_imports("clustory.report.page", "clustory.report.workbook"),
    _compile_templates,
]
STEPS = [*READING, *ANALYSING, *DRAWING, *REPORTING]
