"""Annotations as the columns of a linear model."""

from collections.abc import Sequence

import numpy as np

from clustory.records.base import Flags, Floats
from clustory.records.data import Annotation

# Columns have about unit variance, so a direction with less than this is rounding.
NO_VARIANCE = 1e-10
MIN_VALUES = 4


def known(annotation: Annotation) -> Flags:
    """Which observations have a value."""
    values = annotation.values
    return np.asarray(~np.isnan(values) if annotation.levels is None else values >= 0)


def is_testable(annotation: Annotation) -> bool:
    """Whether it has enough values, that vary, and that group the rows and do not name them."""
    values = annotation.values[known(annotation)]
    distinct = len(np.unique(values))
    names_rows = annotation.levels is not None and distinct > len(values) / 2
    return len(values) >= MIN_VALUES and distinct > 1 and not names_rows


def columns_of(annotation: Annotation) -> Floats:
    """Observations by the number itself, or by 0 and 1 for each level. NaN where it is missing."""
    if annotation.levels is None:
        return np.array(annotation.values, float)[:, None]
    columns = (annotation.values[:, None] == np.arange(len(annotation.levels))).astype(float)
    columns[annotation.values < 0] = np.nan
    return np.asarray(columns)


def standardised(annotations: Sequence[Annotation], rows: int) -> Floats:
    """The columns of all these annotations as z-scores, with 0 where one is missing."""
    columns = np.hstack([np.empty((rows, 0)), *map(columns_of, annotations)])
    columns -= np.nanmean(columns, axis=0)
    spread = np.nanstd(columns, axis=0)
    return np.nan_to_num(columns / np.where(spread > 0, spread, 1))


def basis_of(columns: Floats) -> Floats:
    """Orthonormal columns that span the same space. Those given must be of about unit size."""
    squares, directions = np.linalg.eigh(columns.T @ columns)
    kept = squares > NO_VARIANCE * len(columns)
    return np.asarray(columns @ (directions[:, kept] / np.sqrt(squares[kept])))
