"""Annotations that were computed from the analysed variables, and so cannot be tested on them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import scipy

from clustory.analysis.numerics import designs, matrices
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.prepare import original_values
from clustory.records.base import Floats
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Prepared

FITTED_ROWS = 300
MAX_TERMS = 40  # of a formula over more variables than one regression can take
# Shares of an annotation's variance that a formula may leave: any, and if rounding explains it.
MAX_LEFT, MAX_LEFT_BY_ROUNDING = 1e-3, 0.05
MIN_DISTINCT = 8  # fewer values may be doses that clear groups predict, so the fit must be exact
MAX_CHANCE = 1e-3  # that some choice of so many variables fits an unrelated annotation as well


def find_derived(table: Table, prepared: Prepared, annotations: Sequence[Annotation]) -> list[str]:
    """The names of those that a linear formula gives, up to rounding.

    Its terms are the analysed variables and summaries of the row, as read, as logs (which covers
    ratios and products) or as ranks (any rising function of one term); or the prepared variables.
    """

    @cache
    def terms_at(known: bytes) -> tuple[np.ndarray, list[Floats]]:
        rows = np.flatnonzero(np.frombuffer(known, bool))
        rows = rows[sample_rows(len(rows), FITTED_ROWS)]
        as_read = original_values(table, prepared, slice(None), rows)
        total, detected, missing = matrices.row_sums(
            matrices.take(table.values, prepared.rows[rows])
        )
        mean = total / np.maximum(len(table.variables) - missing, 1)
        extremes = np.fmin.reduce(as_read, axis=1), np.fmax.reduce(as_read, axis=1)
        terms = np.column_stack([as_read, total, mean, detected, missing, *extremes])
        # A formula may have skipped missing values, so those rows go if enough others are left.
        is_complete = ~np.isnan(terms).any(axis=1)
        if 2 * is_complete.sum() > len(rows):
            rows, terms = rows[is_complete], terms[is_complete]
        terms = np.nan_to_num(terms)
        views = terms, np.log(terms[:, terms.min(axis=0) > 0]), scipy.stats.rankdata(terms, axis=0)
        return rows, [
            _unit_columns(each) for each in (*views, matrices.take(prepared.matrix, rows))
        ]

    def is_derived(annotation: Annotation) -> bool:
        if (numbers := _as_numbers(annotation)) is None:
            return False
        rows, views = terms_at(designs.known(annotation).tobytes())
        values = numbers[rows]
        if len(distinct := np.unique(values)) < 2:
            return False
        rounding = np.diff(distinct).min() ** 2 / 12 / values.var()
        allowed = np.clip(1.5 * rounding, MAX_LEFT, MAX_LEFT_BY_ROUNDING)
        logs = np.log(values) if distinct[0] > 0 else values
        targets = values, logs, scipy.stats.rankdata(values), values
        return any(
            _is_fitted(target, terms, allowed if len(distinct) >= MIN_DISTINCT else 1e-9)
            for target, terms in zip(targets, views, strict=True)
        )

    testable = filter(designs.is_testable, annotations if prepared.variables else [])
    return [each.name for each in testable if is_derived(each)]


def _as_numbers(annotation: Annotation) -> Floats | None:
    """A count with few values is read as levels."""
    if annotation.levels is None:
        return np.asarray(annotation.values, float)
    try:
        numbers = np.array(annotation.levels, float)
    except ValueError:
        return None
    return numbers[annotation.values] if np.isfinite(numbers).all() else None


def _unit_columns(columns: Floats) -> Floats:
    """Those that vary, centred and of length 1."""
    columns = np.asarray(columns[:, np.ptp(columns, axis=0) > 0], float)
    columns = (columns - columns.mean(axis=0)) / np.ptp(columns, axis=0)
    return np.asarray(columns / np.linalg.norm(columns, axis=0))


def _is_fitted(target: Floats, terms: Floats, allowed: float) -> bool:
    """Whether forward selection leaves under that share of the variance, and not by chance."""
    (rows, width), left = terms.shape, target - target.mean()
    # Fitting one huge value must not count as fitting the rest.
    bulk = np.clip(target, *np.percentile(target, [5, 95]))
    whole, limit = left @ left, allowed * rows * bulk.var()
    basis, unused = np.empty((rows, 0)), np.ones(width)
    for count in range(1, min(width if 2 * width < rows else MAX_TERMS, width, rows - 3) + 1):
        best = np.argmax((left @ terms) ** 2 / np.where(unused > 1e-9, unused, np.inf))
        if unused[best] <= 1e-9:
            break
        direction = terms[:, best] - basis @ (basis.T @ terms[:, best])
        direction /= np.linalg.norm(direction)
        basis = np.column_stack([basis, direction])
        unused -= (direction @ terms) ** 2
        left = left - direction * (direction @ left)
        chance = np.log(max(left @ left / whole, 1e-20)) * (rows - count - 2) / 2
        if left @ left < limit and chance + count * np.log(width) < np.log(MAX_CHANCE):
            return True
    return False
