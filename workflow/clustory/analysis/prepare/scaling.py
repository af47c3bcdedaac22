"""Scalings and one-hot encoding: each is fitted once and can be applied again."""

from dataclasses import replace

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.lazy_matrix import LazyMatrix
from clustory.analysis.numerics.moments import Summary
from clustory.analysis.prepare import filling
from clustory.errors import UserError, listed
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import OneHot
from clustory.settings.distance_table import DISTANCES
from clustory.wording import counted

ROUNDING = 4 * np.finfo(np.float64).eps


def varies(low: Floats, high: Floats) -> Flags:
    """Judged against the values' size: 0.1 + 0.2 and 0.3 are equal, 1e-12 and 2e-12 are not."""
    return high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))


def fit_scale(
    values: LazyMatrix, summary: Summary, scale: str, names: list[str]
) -> tuple[Floats, Floats, list[Note]]:
    """Each variable's centre and spread."""
    width, deviations = values.shape[1], np.sqrt(summary.variance)
    if scale in ("none", "rows") or not width:
        return np.zeros(width), np.ones(width), []
    if scale == "center":
        return summary.mean, np.ones(width), []
    if scale == "zscore":  # some distances keep constant variables
        return summary.mean, np.where(varies(summary.low, summary.high), deviations, 1), []

    matrix = matrices.computed(values)  # quartiles need a variable's values all at once
    low, median, high = np.hstack(
        [
            np.percentile(np.ascontiguousarray(matrix[:, block].T), [25, 50, 75], axis=1)
            for block in matrices.blocks(width, len(matrix))
        ]
    )
    spread = high - low
    tied = np.flatnonzero(~varies(low, high))
    if not len(tied):
        return median, spread, []
    spread[tied] = deviations[tied]
    items = [names[column] for column in tied]
    text = (
        f"Scaled {counted(len(items), 'variable')} by the standard deviation,"
        f" because the interquartile range is zero: {listed(items)}."
    )
    return median, spread, [Note("adjusted", text, items)]


def apply_scale(matrix: Floats, scale: str, centre: Floats, spread: Floats) -> None:
    """Scale `matrix` in place."""
    if scale == "none" or not matrix.size:
        return
    if scale != "rows":
        for rows in matrices.row_blocks(matrix):
            matrix[rows] -= centre.astype(matrix.dtype)
            if (spread != 1).any():
                matrix[rows] /= spread.astype(matrix.dtype)
        return
    level = ~varies(matrix.min(axis=1), matrix.max(axis=1))
    matrix -= matrix.mean(axis=1, keepdims=True)
    deviations = np.sqrt(np.einsum("ij,ij->i", matrix, matrix) / matrix.shape[1])
    matrix /= np.where(level, 1, deviations)[:, None]
    matrix[level] = 0


def fit_one_hot(column: Annotation, rows: Ints, scale: str) -> OneHot | None:
    """However many levels it has, the column gets the variance of one scaled variable."""
    codes = column.values[rows]
    present, counts = np.unique(codes[codes >= 0], return_counts=True)
    if len(present) < 2:
        return None
    shares = counts / counts.sum()
    variance = (1 - shares @ shares) * counts.sum() / len(rows)
    return OneHot(
        name=column.name,
        levels=[(column.levels or [])[code] for code in present],
        shares=shares,
        centre=np.zeros(len(shares)) if scale == "none" else shares,
        weight=1.0 if scale in ("none", "center") else float(variance**-0.5),
    )


def indicators(column: Annotation, rows: Ints, levels: list[str]) -> Floats:
    """1 at a row's level and 0 at the others; all 0 for another level; NaN where it is missing."""
    position = {level: index for index, level in enumerate(levels)}
    positions = np.array([*(position.get(level, -1) for level in column.levels or []), -1])
    codes = column.values[rows]
    block: Floats = (positions[codes][:, None] == np.arange(len(levels))).astype(np.float64)
    block[codes < 0] = np.nan
    return block


def apply_one_hot(column: Annotation, rows: Ints, encoding: OneHot) -> Floats:
    """These rows of a categorical column, as one variable for each level."""
    block = indicators(column, rows, encoding.levels)
    return (np.where(np.isnan(block), encoding.shares, block) - encoding.centre) * encoding.weight


def fit_categories(
    columns: list[Annotation], rows: Ints, scale: str, weight: float | None, distance: str
) -> tuple[list[OneHot], list[Note]]:
    """Encode each column that has several levels. A `weight` overrides that of `scale`."""
    encodings, notes = [], []
    for column in columns:
        encoding = fit_one_hot(column, rows, scale)
        if encoding is None:
            notes += filling.drop_notes([column.name], "categorical column", "with a single level")
            continue
        encodings.append(encoding if weight is None else replace(encoding, weight=weight))
        if DISTANCES[distance].mixed:  # it compares the levels themselves, and skips missing ones
            continue
        as_one = weight is None and scale not in ("none", "center")
        weighted = ", which together weigh as much as one" if as_one else ""
        text = f"Encoded {column.name} as {len(encoding.levels):,} one-hot variables{weighted}."
        notes.append(Note("adjusted", text, [column.name]))
        unknown = np.array([(column.values[rows] < 0).sum()])
        notes += filling.fill_notes([column.name], unknown, "the share of each level")
    return encodings, notes


def with_categories(matrix: Floats, table: Table, rows: Ints, encodings: list[OneHot]) -> Floats:
    """The scaled matrix of these rows, followed by their one-hot variables."""
    by_name = {column.name: column for column in table.categorical}
    encoded = [apply_one_hot(by_name[each.name], rows, each) for each in encodings]
    return np.hstack([matrix, *encoded]) if encoded else matrix


def check_row_scaling(matrix: Floats, ids: list[str]) -> list[Note]:
    """After `scale: rows`, refuse a matrix without differences, and note constant rows."""
    if np.ptp(matrix, axis=0).max() < 1e-9:
        raise UserError(
            "`scale: rows` makes every observation the same, since they differ only in level and"
            " spread. Choose another `scale`."
        )
    level = [ids[row] for row in np.flatnonzero(~matrix.any(axis=1))]
    text = f"Scaled {counted(len(level), 'observation')} with one value throughout to zeros:"
    return [Note("adjusted", f"{text} {listed(level)}.", level)] if level else []
