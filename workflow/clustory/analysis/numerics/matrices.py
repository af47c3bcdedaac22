"""The few operations that preparing needs, for dense and sparse (CSR) matrices alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clustory.analysis.numerics import sparse
from clustory.analysis.numerics.parallel import in_threads
from clustory.records.base import Flags, Floats, Ints

Matrix = Any  # a NumPy array or a csr_array

BLOCK_CELLS = 2**21
# A sparse table of more rows is prepared in single precision, if that is how it was stored.
MAX_DOUBLE_ROWS = 20_000


def is_sparse(values: Matrix) -> bool:
    """Whether it is a sparse matrix rather than an array."""
    return not isinstance(values, np.ndarray)


def stored(values: Matrix) -> Floats:
    """Every value of a dense matrix, or those that a sparse one holds. Changes write through."""
    entries: Floats = values.data if is_sparse(values) else values
    return entries


def locate(values: Matrix, flags: Flags) -> tuple[Ints, Ints]:
    """The row and column of each flagged entry of `stored(values)`."""
    if not is_sparse(values):
        rows, columns = np.nonzero(flags)
        return rows, columns
    entries = np.flatnonzero(flags)
    return np.searchsorted(values.indptr, entries, side="right") - 1, values.indices[entries]


def count_missing(values: Matrix) -> tuple[Ints, Ints]:
    """How many values are NaN in each row, and in each column."""
    height, width = values.shape
    if not np.isnan(stored(values).min(initial=0)):
        return np.zeros(height, dtype=int), np.zeros(width, dtype=int)
    flags = np.isnan(stored(values))
    if not is_sparse(values):
        return flags.sum(axis=1), flags.sum(axis=0)
    rows, columns = locate(values, flags)
    return np.bincount(rows, minlength=height), np.bincount(columns, minlength=width)


def take(values: Matrix, rows: Ints | None = None, columns: Ints | None = None) -> Matrix:
    """These rows and columns. Asking for all of them, in order, copies nothing."""
    if columns is not None and not np.array_equal(columns, np.arange(values.shape[1])):
        values = values[:, columns]
    if rows is not None and not np.array_equal(rows, np.arange(values.shape[0])):
        values = values[rows]
    return values


def writable(values: Matrix, is_copy: bool = False) -> Matrix:
    """A copy to work on, in row order, and in float64 unless it is a large sparse matrix.

    A sparse one that `is_copy` already need not be copied again.
    """
    if is_sparse(values):
        precision = values.dtype if values.shape[0] > MAX_DOUBLE_ROWS else np.float64
        data = values.data.astype(precision, copy=not is_copy)
        return type(values)((data, values.indices, values.indptr), shape=values.shape)
    return np.array(values, float, order="C")


def dense(values: Matrix) -> Floats:
    """The matrix as an array."""
    block: Floats = values.toarray() if is_sparse(values) else values
    return block


def dense_part(
    values: Matrix, rows: Ints, columns: Ints, dtype: DTypeLike = float, threads: int = 1
) -> Floats:
    """These rows and columns as an array in row order. All of an array is not copied."""
    if not is_sparse(values):
        return np.ascontiguousarray(take(values, rows, columns), dtype)
    distinct, inverse = np.unique(columns, return_inverse=True)
    places = np.full(values.shape[1], len(distinct), np.int32)
    places[distinct] = np.arange(len(distinct))
    block = np.empty((len(rows), len(distinct)), dtype)
    held, rows = (values.data, values.indices, values.indptr), rows.astype(np.int64)
    pieces = list(blocks(*block.shape))
    in_threads(
        lambda some: sparse.fill_dense(*held, rows[some], places, block[some]), pieces, threads
    )
    return block if np.array_equal(distinct, columns) else block.take(inverse, axis=1)


def part(values: Matrix, rows: Ints, columns: Ints) -> Floats:
    """As `dense_part`, in whichever order is quickest to read."""
    if is_sparse(values):
        return dense_part(values, rows, columns)
    few_rows = len(rows) * 4 < len(values)
    return np.asarray(values[np.ix_(rows, columns)] if few_rows else take(values, rows, columns))


def row_sums(values: Matrix) -> tuple[Floats, Ints, Ints]:
    """Each row's sum without its missing values, its number of non-zeros, and of missing values."""
    if is_sparse(values):
        found: tuple[Floats, Ints, Ints] = sparse.row_sums(values.data, values.indptr)
        return found
    sums, (nonzero, missing) = np.zeros(len(values)), np.zeros((2, len(values)), int)
    for rows in blocks(*values.shape):
        block = writable(values[rows])
        absent = np.isnan(block)
        block[absent] = 0
        sums[rows], missing[rows] = block.sum(axis=1), absent.sum(axis=1)
        nonzero[rows] = np.count_nonzero(block, axis=1)
    return sums, nonzero, missing


def blocks(length: int, cells_each: int) -> Iterator[slice]:
    """Slices of `length` rows or columns, each holding about BLOCK_CELLS values."""
    step = max(1, BLOCK_CELLS // max(1, cells_each))
    return (slice(start, start + step) for start in range(0, length, step))


def medians(values: Matrix) -> Floats:
    """Each column's median, without its missing values. NaN if it has no others."""
    height, width = values.shape
    result = np.zeros(width)
    columns = np.arange(width)
    if is_sparse(values):  # a column that is mostly zeros has the median zero
        columns = columns[np.bincount(values.indices, minlength=width) * 2 >= height]
    for block in blocks(len(columns), height):
        ordered = np.array(dense(values[:, columns[block]]).T, dtype=np.float64, order="C")
        ordered.sort(axis=1)
        known = height - np.isnan(ordered).sum(axis=1)
        each = np.arange(len(ordered))
        result[columns[block]] = (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2
    return result


def extremes(values: Matrix) -> tuple[Floats, Floats]:
    """Each column's least and greatest value."""
    return summary(values)[:2] if is_sparse(values) else (values.min(axis=0), values.max(axis=0))


def variances(values: Matrix) -> Floats:
    """Each column's population variance, about its mean so that an offset costs no accuracy."""
    if is_sparse(values):
        return summary(values)[2]
    centre, squares = means(values).astype(values.dtype), np.zeros(values.shape[1])
    for block in blocks(*values.shape):
        deviations = values[block] - centre
        squares += np.einsum("ij,ij->j", deviations, deviations)
    return squares / len(values)


def summary(values: Matrix) -> tuple[Floats, Floats, Floats]:
    """Both `extremes`, and the `variances`, which a sparse matrix gives in the same pass."""
    if is_sparse(values):
        low, high, spread = sparse.column_summary(values.data, values.indices, *values.shape).T
        return low, high, spread
    return *extremes(values), variances(values)


def means(values: Floats) -> Floats:
    """Each column's mean, in double precision."""
    if values.dtype != np.float32:
        return np.asarray(values.mean(axis=0, dtype=float))
    total = np.zeros(values.shape[1])
    for start in range(0, len(values), 64):  # converting every value takes four times as long
        total += values[start : start + 64].sum(axis=0)
    return total / len(values)


def squared_lengths(values: Floats, centre: Floats) -> Floats:
    """Each row's squared distance from `centre`."""
    parts = (values[rows] - centre.astype(values.dtype) for rows in blocks(*values.shape))
    return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts], dtype=float)


def multiply_rows(values: Matrix, factors: Floats) -> None:
    """Multiply each row by its factor, in place."""
    if not is_sparse(values):
        values *= factors[:, None]
        return
    height = values.shape[0]
    for block in blocks(height, values.nnz // max(1, height)):
        pointers = values.indptr[block.start : block.stop + 1]
        values.data[pointers[0] : pointers[-1]] *= np.repeat(
            factors[block].astype(values.dtype), np.diff(pointers)
        )
