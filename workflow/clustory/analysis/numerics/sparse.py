"""Single passes over a CSR matrix, several times faster than SciPy's, and without its copies."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints


def run_of_rows(values: Any, rows: slice) -> csr_array:
    """`values[rows]`, of anything with the three arrays and the shape of a CSR matrix."""
    start, stop, _ = rows.indices(values.shape[0])
    pointers = values.indptr[start : stop + 1]
    entries, starts = slice(pointers[0], pointers[-1]), pointers - pointers[0]
    parts = values.data[entries], values.indices[entries], starts.astype(values.indices.dtype)
    return csr_array(parts, shape=(len(pointers) - 1, values.shape[1]))


@kernel
def row_sums(data: Floats, pointers: Ints) -> tuple[Floats, Ints, Ints]:
    """Each row's sum without its missing values, its number of non-zeros, and of missing values."""
    height = len(pointers) - 1
    sums, nonzero, missing = (
        np.zeros(height),
        np.zeros(height, np.int64),
        np.zeros(height, np.int64),
    )
    for row in range(height):
        values, total, zeros, unknown = data[pointers[row] : pointers[row + 1]], 0.0, 0, 0
        for i in range(len(values)):
            total += values[i] if values[i] == values[i] else 0.0
            zeros += values[i] == 0
            unknown += values[i] != values[i]
        sums[row], nonzero[row], missing[row] = total, len(values) - zeros - unknown, unknown
    return sums, nonzero, missing


@kernel
def multiply_rows(data: Floats, pointers: Ints, factors: Floats) -> None:
    """In place."""
    for row in range(len(factors)):
        values = data[pointers[row] : pointers[row + 1]]
        for i in range(len(values)):
            values[i] *= factors[row]


@kernel
def add_rows(
    data: Floats, indices: Ints, pointers: Ints, rows: Ints, factors: Floats, sums: Floats
) -> None:
    """Add up these rows, as columns by four: times their factors, as stored, not zero, missing."""
    for row in rows:
        factor = factors[row]
        for i in range(np.uintp(pointers[row]), np.uintp(pointers[row + 1])):
            value, column = data[i], np.uintp(indices[i])
            if value == value:
                sums[column, 0] += value * factor
                sums[column, 1] += value
                sums[column, 2] += value != 0
            else:
                sums[column, 3] += 1


@kernel
def fill_dense(
    data: Floats, indices: Ints, pointers: Ints, rows: Ints, places: Ints, block: Floats
) -> None:
    """Write these rows into `block`. `places` has each column's place there, or its width."""
    line = np.empty(block.shape[1] + 1, block.dtype)  # its last place takes all unwanted values
    for at in range(len(rows)):
        line.fill(0)
        for i in range(np.uintp(pointers[rows[at]]), np.uintp(pointers[rows[at] + 1])):
            line[np.uintp(places[np.uintp(indices[i])])] = data[i]
        for place in range(block.shape[1]):
            block[at, place] = line[place]


@kernel
def cut_rows(
    data: Floats, indices: Ints, pointers: Ints, rows: Ints, edges: Ints
) -> tuple[Ints, Ints]:
    """Where these rows reach each column of `edges`, and each column's number of non-zeros.

    The edges run from 0 to the width, and the places count from each row's start. Indices must be
    sorted.
    """
    places, counts = np.empty((len(edges), len(rows)), np.int32), np.zeros(edges[-1], np.int64)
    for at in range(len(rows)):
        start, end = pointers[rows[at]], pointers[rows[at] + 1]
        columns, values = indices[start:end], data[start:end]
        for i in range(len(columns)):
            counts[np.uintp(columns[i])] += values[i] != 0
        place = 0
        for edge in range(len(edges)):
            high = len(columns)
            while place < high:  # np.searchsorted takes longer to compile than all else here
                middle = (place + high) // 2
                place, high = (
                    (middle + 1, high) if columns[middle] < edges[edge] else (place, middle)
                )
            places[edge, at] = place
    return places, counts


@kernel
def by_column(
    data: Floats, indices: Ints, begins: Ints, ends: Ints, first: int, starts: Ints
) -> tuple[Ints, Floats]:
    """The non-zeros from each row's begin to its end, column by column: their rows and values.

    `starts` says where each column from `first` is to start, and then where the last one ends.
    """
    free = starts.astype(np.uintp)
    rows, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], data.dtype)
    for row in range(len(begins)):
        for i in range(np.uintp(begins[row]), np.uintp(ends[row])):
            if data[i] != 0:
                column = np.uintp(indices[i] - first)
                rows[free[column]], values[free[column]] = row, data[i]
                free[column] += np.uintp(1)
    return rows, values
