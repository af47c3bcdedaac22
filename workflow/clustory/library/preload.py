"""What to load ahead of the work, in short steps and in the order in which a run needs it."""

from collections.abc import Iterator
from importlib import import_module

import numpy as np

from clustory.library.lazy import STAGES, Analysis
from clustory.pipeline.plan import Plan
from clustory.settings.loader import settings_for_one

PRESENTATION = ["scipy.stats", "matplotlib.figure", "seaborn"]


def rehearse() -> Iterator[object]:
    """Analyse a tiny table, which loads the kernels and builds the schemas."""
    settings = settings_for_one({"path": "tiny", "resamples": 1})
    points = np.random.default_rng(0).normal(size=(60, 3)) + 6 * np.eye(3).repeat(20, axis=0)
    plan = Plan.from_json(Plan.of(settings, "tiny").as_json() | {"in_memory": {"path": [points]}})
    analysis = Analysis(plan)
    for name in STAGES:
        yield getattr(analysis, name)


def load_presentation() -> Iterator[object]:
    """Import what the late stages, the figures and the report need."""
    for name in PRESENTATION:
        yield import_module(name)
    yield import_module("clustory.figures.drawing").preload()
    yield import_module("clustory.library.publishing")
