"""What each of the verdict's tests and guards earns: its claims with one switched off at a time."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.accuracy import run_blind, show_frame
from benchmarks.labelled import Labelled
from clustory.analysis.verdict import (
    curves,
    dense_paths,
    gap_groups,
    grading,
    overlap,
    splits,
    tested_rows,
    valleys,
)
from clustory.calibration.populations import CATEGORICAL_SHARES, FAMILIES, RAW_COUNTS, two_groups
from clustory.calibration.rates import default_verdict

MAX_ROWS = 600  # a larger table's groups are seldom in doubt
NULL_SHAPES, DRAWS = ((30, 4), (200, 4), (80, 300)), 3
# Rows, columns, separation and share, where the power is about a half.
DESIGNS = ((30, 4, 5, 0.5), (100, 4, 4, 0.5), (100, 4, 8, 0.07), (24, 2000, 12, 0.5))
GUARDS: dict[str, AbstractContextManager[Any]] = {
    "Nothing": nullcontext(),
    "The valley": patch.object(gap_groups, "find_valleys", lambda *_: []),
    "The saddle": patch.object(dense_paths, "BALL_SIZES", ()),
    "The split": patch.object(gap_groups, "MAX_SPLIT_ROWS", 0),
    "The test for overlap": patch.object(grading, "overlap_tests", lambda *_: {}),
    "Smooth curves": patch.object(curves, "MIN_SMOOTHNESS", (2, 2)),
    "Chains": patch.object(curves, "MIN_ROWS_FOR_CHAIN", np.inf),
    "Leaps": patch.object(curves, "MAX_LEAP", np.inf),
    "The margin for bends": patch.object(valleys, "MARGIN", 0),
    "The least depth": patch.object(valleys, "MIN_RATIO", 1),
    "Local variances": patch.object(valleys, "local_variances", lambda rows: np.zeros(len(rows))),
    "Turning the axes": patch.object(valleys, "TURNS", 0),
    "Deeper saddles on curves": patch.object(dense_paths, "CURVE_DEPTH", dense_paths.GAP_DEPTH),
    "Arches in a split": patch.object(splits, "_may_be_arched", lambda _: False),
    "The margin for modularity": patch.object(overlap, "MODULARITY_MARGIN", 0),
    "Jitter": patch.object(tested_rows, "jitter_ties", lambda v, _: v - v.mean(axis=0)),
    "Replicates": patch.object(tested_rows, "MIN_SETS", np.inf),
}


def _simulated() -> Iterable[tuple[str, np.ndarray]]:
    """The kind of each table, and its values."""
    rng = np.random.default_rng(0)
    for name, (rows, columns), _ in product(FAMILIES, NULL_SHAPES, range(DRAWS)):
        if name not in RAW_COUNTS and name not in CATEGORICAL_SHARES:
            yield "simulated, one population", FAMILIES[name](rng, rows, columns)
    for design, _ in product(DESIGNS, range(2 * DRAWS)):
        yield "simulated groups", two_groups(rng, *design)


def switch_each_off(tables: Iterable[Labelled], seed: int = 0) -> None:
    """Print how many tables of each kind are called distinct groups, and groups of either kind."""
    grades = []
    for labelled in (each for each in tables if len(each.table) <= MAX_ROWS):
        run, classes = run_blind(labelled, seed)
        for guard, off in GUARDS.items():
            vars(run._analysis).pop("verdict", None)
            with off:
                grade = run._analysis.verdict.verdict
            grades.append((guard, "classes" if classes.any() else "one population", grade))
    for kind, values in _simulated():
        for guard, off in GUARDS.items():
            with off:
                grades.append((guard, kind, default_verdict(values).verdict))
    found = pd.DataFrame(grades, columns=["Without", "kind", "grade"])
    found.kind += found.kind.map(found.kind.value_counts() // len(GUARDS)).map(" ({})".format)
    claims = found.groupby(["Without", "kind"]).grade.agg(
        lambda each: f"{sum(each == 'distinct groups')} / {each.str.endswith(' groups').sum()}"
    )
    show_frame(claims.unstack().loc[list(GUARDS)].reset_index())
