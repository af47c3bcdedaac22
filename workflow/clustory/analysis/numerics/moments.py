"""Each column's extremes, median, mean and variance, for dense and sparse matrices alike."""

from typing import NamedTuple

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.matrices import (
    Matrix,
    blocks,
    dense,
    each_block,
    is_sparse,
    release,
    take,
)
from clustory.records.base import Floats, Ints


def known_extremes(values: Matrix) -> tuple[Floats, Floats]:
    """Each column's least and greatest value that is not missing. NaN if it has none."""
    low, high = np.full((2, values.shape[1]), np.nan)
    for rows in blocks(*values.shape):
        block = dense(values[rows])
        low, high = np.fmin(low, np.fmin.reduce(block)), np.fmax(high, np.fmax.reduce(block))
        release(values, rows)
    return low, high


def medians(values: Matrix) -> Floats:
    """Each column's median, without its missing values. NaN if it has no others."""
    height, width = values.shape
    result = np.zeros(width)
    columns = np.arange(width)
    if is_sparse(values):  # a column that is mostly zeros has the median zero
        columns = columns[np.bincount(values.indices, minlength=width) * 2 >= height]
    for block in blocks(len(columns), height):
        ordered = np.array(
            dense(take(values, columns=columns[block])).T, dtype=np.float64, order="C"
        )
        ordered.sort(axis=1)
        known = height - np.isnan(ordered).sum(axis=1)
        each = np.arange(len(ordered))
        result[columns[block]] = (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2
    return result


class Summary(NamedTuple):
    """A number of each kind for each column."""

    low: Floats
    high: Floats
    mean: Floats
    variance: Floats  # of the population

    def at(self, columns: Ints) -> "Summary":
        """Of these columns."""
        return Summary(*(each[columns] for each in self))


def summary(values: Matrix, threads: int = 1) -> Summary:
    """From one pass, in double precision."""
    parts = each_block(values, lambda rows: _summary_of(values[rows]), threads)
    count, found = next(parts)
    for added, part in parts:  # Chan's update
        count += added
        share, step = added / count, part.mean - found.mean
        variance = (1 - share) * (found.variance + share * step**2) + share * part.variance
        extremes = np.minimum(found.low, part.low), np.maximum(found.high, part.high)
        found = Summary(*extremes, found.mean + share * step, variance)
    return found


def _summary_of(block: Matrix) -> tuple[int, Summary]:
    if is_sparse(block):
        found = _of_sparse(block.data, block.indices, *block.shape)
    else:
        view = np.ascontiguousarray(block, np.result_type(block, np.float32)).view()
        view.flags.writeable = False  # so that stored and fresh arrays share a kernel
        found = _of_dense(view)
    return block.shape[0], Summary(*found)


def variances(values: Matrix) -> Floats:
    """Each column's population variance."""
    return summary(values).variance


def means(values: Matrix) -> Floats:
    """Each column's mean."""
    return summary(values).mean


@kernel
def _of_dense(block: Floats) -> Floats:
    """A `Summary` as four rows. Deviations are from the first row, so an offset does no harm."""
    height, width = block.shape
    first, low, high = block[0], block[0].copy(), block[0].copy()
    total, squares, summary = np.zeros(width), np.zeros(width), np.empty((4, width))
    for row in range(height):
        values = block[row]
        for j in range(width):
            low[j] = values[j] if values[j] < low[j] else low[j]
            high[j] = values[j] if values[j] > high[j] else high[j]
        for j in range(width):
            deviation = np.float64(values[j]) - np.float64(first[j])
            total[j] += deviation
            squares[j] += deviation * deviation
    for j in range(width):
        summary[0, j], summary[1, j], summary[2, j] = low[j], high[j], first[j] + total[j] / height
        summary[3, j] = max(squares[j] - total[j] ** 2 / height, 0.0) / height
    return summary


@kernel
def _of_sparse(data: Floats, indices: Ints, height: int, width: int) -> Floats:
    """Likewise, from a CSR matrix's values and their columns."""
    tallies, summary = np.zeros((width, 6)), np.empty((4, width))
    for i in range(len(data)):
        value, tally = np.float64(data[i]), tallies[np.uintp(indices[i])]
        if tally[0] == 0:
            tally[1] = tally[2] = tally[3] = value
        tally[0] += 1
        tally[2], tally[3] = min(tally[2], value), max(tally[3], value)
        tally[4] += value - tally[1]
        tally[5] += (value - tally[1]) ** 2
    for column in range(width):
        count, first, low, high, total, squares = tallies[column]
        zeros, stored = height - count, max(count, 1.0)
        between = (first + total / stored) ** 2 * count * zeros / height
        summary[0, column] = min(low, 0.0) if zeros else low
        summary[1, column] = max(high, 0.0) if zeros else high
        summary[2, column] = (first * count + total) / height
        summary[3, column] = (max(squares - total**2 / stored, 0.0) + between) / height
    return summary
