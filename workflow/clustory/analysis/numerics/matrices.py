"""The few operations that preparing needs, for dense and sparse (CSR) matrices alike.

Each is a pass over blocks of rows, so a matrix that is mapped from a file is never held whole.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array, issparse

from clustory.analysis.numerics import mapped, sparse
from clustory.analysis.numerics.lazy_matrix import LazyMatrix, Rows
from clustory.analysis.numerics.parallel import in_threads, streamed
from clustory.records.base import Flags, Floats, Ints

Matrix = Any  # a NumPy array or a csr_array; a pass over whole rows also takes a LazyMatrix
Result = TypeVar("Result")

BLOCK_CELLS, HELD_CELLS = 2**21, 2**24
MAX_DOUBLE_ROWS = 20_000
MAX_SINGLE_SIZE = 1e9  # sums of squares of values within this factor of 1 fit single precision


def is_sparse(values: Matrix) -> bool:
    """Whether it is a sparse matrix rather than an array."""
    return bool(issparse(values))


def stored(values: Matrix) -> Floats:
    """Every value of a dense matrix, or those that a sparse one holds. Changes write through."""
    entries: Floats = values.data if is_sparse(values) else values
    return entries


def blocks(length: int, cells_each: int) -> Iterator[slice]:
    """Slices of `length` rows or columns, each holding about BLOCK_CELLS values."""
    step = max(1, BLOCK_CELLS // max(1, cells_each))
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def held(values: Matrix, rows: slice) -> tuple[Any, ...]:
    """Views of what these rows store: their values and, if sparse, their columns."""
    if not is_sparse(values):
        return (values[rows],)
    entries = slice(values.indptr[rows.start], values.indptr[rows.stop])
    return values.data[entries], values.indices[entries]


def release(values: Matrix, rows: slice) -> None:
    """Stop holding these rows in memory, if they are mapped."""
    while isinstance(values, LazyMatrix):
        values = values.source
    for view in held(values, rows):
        mapped.release(view)


def row_blocks(values: Matrix) -> Iterator[slice]:
    """Slices of the rows for one pass. Each is released when the next is asked for."""
    for rows in _slices(values):
        yield rows
        release(values, rows)


def _slices(values: Matrix) -> list[slice]:
    return list(blocks(values.shape[0], values.size // max(1, values.shape[0])))


def each_block(
    values: Matrix, work: Callable[[slice], Result], threads: int = 1
) -> Iterator[Result]:
    """What `work` gives for each of `row_blocks`, in their order."""

    def run(rows: slice) -> Result:
        result = work(rows)
        release(values, rows)
        return result

    return streamed(run, _slices(values), threads)


def computed(values: LazyMatrix, threads: int = 1) -> Matrix:
    """All of it, stored."""
    parts = each_block(values, values.__getitem__, threads)
    return stack(parts, min(values.size, math.prod(values.shape)) * values.dtype.itemsize)


def by_blocks(values: Floats, make: Callable[[Floats], Floats]) -> Floats:
    """What `make` gives for all the rows, where each row's result depends on it alone."""
    return np.asarray(stack((make(values[rows]) for rows in row_blocks(values)), 8 * values.size))


def stack(parts: Iterable[Matrix], expected_bytes: float) -> Matrix:
    """Blocks of rows as one matrix, which is mapped if its values take too many bytes."""
    data, indices, sizes = mapped.Spool(expected_bytes), None, [np.zeros(1, np.int64)]
    for part in parts:
        data.append(stored(part))
        if is_sparse(part):
            indices = indices or mapped.Spool(expected_bytes)
            sizes.append(np.diff(part.indptr))
            # SciPy wants one type for the columns and the pointers, which count all values.
            is_vast = sum(each.sum() for each in sizes) >= 2**31
            indices.append(part.indices.astype(np.int64 if is_vast else np.int32, copy=False))
    if indices is None:
        return data.finish()
    columns = indices.finish()
    pointers = np.concatenate(sizes).cumsum().astype(columns.dtype)
    return csr_array((data.finish(), columns, pointers), (len(pointers) - 1, part.shape[1]))


def bounds(values: Matrix) -> tuple[float, float]:
    """The least and the greatest stored value that is not missing. Without any, inf and -inf."""
    low, high = np.inf, -np.inf
    for rows in row_blocks(values):
        entries = held(values, rows)[0]
        low = min(low, float(np.fmin.reduce(entries, axis=None, initial=np.inf)))
        high = max(high, float(np.fmax.reduce(entries, axis=None, initial=-np.inf)))
    return low, high


def has_missing(values: Matrix) -> bool:
    """Whether any value is NaN."""
    return any(np.isnan(held(values, rows)[0].min(initial=0)) for rows in row_blocks(values))


def finite_rows(values: Floats) -> Flags:
    """Which rows hold neither NaN nor an infinite value."""
    return np.concatenate([np.isfinite(values[rows]).all(axis=1) for rows in row_blocks(values)])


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
    if not has_missing(values):
        return np.zeros(height, dtype=int), np.zeros(width, dtype=int)
    flags = np.isnan(stored(values))
    if not is_sparse(values):
        return flags.sum(axis=1), flags.sum(axis=0)
    rows, columns = locate(values, flags)
    return np.bincount(rows, minlength=height), np.bincount(columns, minlength=width)


def take(values: Matrix, rows: Ints | None = None, columns: Ints | None = None) -> Matrix:
    """These rows and columns. Asking for all of them, in order, copies nothing."""
    height, width = values.shape
    rows = None if rows is None or np.array_equal(rows, np.arange(height)) else rows
    columns = None if columns is None or np.array_equal(columns, np.arange(width)) else columns
    # Copying whole rows first is quicker, unless they are scattered or few of their values wanted.
    is_narrow = columns is not None and 4 * len(columns) < width
    is_picked_singly = isinstance(values, np.ndarray) and (is_narrow or np.isfortran(values))

    is_run = columns is not None and len(columns) > 0 and (np.diff(columns) == 1).all()

    def pick(some: Ints | None) -> Matrix:
        if is_picked_singly and some is not None and columns is not None:
            return values[
                (some, slice(columns[0], columns[-1] + 1)) if is_run else np.ix_(some, columns)
            ]
        block = values if some is None else values[some]
        return block if columns is None else block[:, columns]

    is_all = rows is None and columns is None
    if not isinstance(values, LazyMatrix) and (is_all or not mapped.is_mapped(stored(values))):
        return pick(rows)
    rows = np.arange(height) if rows is None else rows
    share = len(rows) / height * (1 if columns is None else len(columns) / width)
    return _gather(values, rows, pick, share * values.size * values.dtype.itemsize)


def each_column(values: Floats, columns: Ints) -> Iterator[Floats]:
    """These columns of an array. Each pass over its rows fetches as many as can be held."""
    step = max(1, HELD_CELLS // max(1, len(values)))
    for start in range(0, len(columns), step):
        yield from np.ascontiguousarray(take(values, columns=columns[start : start + step]).T)


def columns_with(values: Floats, value: float) -> Ints:
    """The columns of an array in which this value occurs."""
    found = np.zeros(values.shape[1], bool)
    for rows in row_blocks(values):
        found |= (values[rows] == value).any(axis=0)
    return np.flatnonzero(found)


def _gather(values: Matrix, rows: Ints, make: Callable[[Ints], Matrix], size: float) -> Matrix:
    """What `make` gives for these rows, `size` bytes in all, a block of the source at a time."""
    if (np.diff(rows) < 0).any():
        order = np.argsort(rows, kind="stable")
        return _gather(values, rows[order], make, size)[np.argsort(order)]
    cells = int(max(values.size / values.shape[0], size / 8 / max(len(rows), 1)))
    cuts = np.searchsorted(rows, [each.stop for each in blocks(values.shape[0], cells)])
    pieces = [rows[a:b] for a, b in pairwise([0, *cuts]) if a < b] or [rows]

    def run(some: Ints) -> Matrix:
        block = make(some)
        release(values, slice(some[0], some[-1] + 1) if len(some) else slice(0, 0))
        return block

    return stack(map(run, pieces), size)


def _suits_single(values: Matrix) -> bool:
    """Whether a large table that is stored in single precision can be prepared in it."""
    if values.dtype != np.float32 or values.shape[0] <= MAX_DOUBLE_ROWS:
        return False
    low, high = bounds(values)
    reaches_zero = is_sparse(values) or low <= 0 <= high  # the log of an offset loses digits
    return reaches_zero and 1 / MAX_SINGLE_SIZE < max(-low, high) < MAX_SINGLE_SIZE


def lazy_copy(values: Matrix) -> LazyMatrix:
    """To work on: in row order, and in float64 unless single precision suits it."""
    precision = np.dtype(np.float32 if _suits_single(values) else float)

    def copy(block: Matrix, _: Rows) -> Matrix:
        if not is_sparse(block):
            return np.array(block, precision, order="C")
        parts = block.data.astype(precision), block.indices, block.indptr
        return csr_array(parts, shape=block.shape)

    return LazyMatrix(values, copy, values.shape, values.size, precision)


def lazy_columns(values: Matrix, columns: Ints, dtype: DTypeLike = float) -> LazyMatrix:
    """These columns, in blocks that are arrays in row order."""

    def pick(block: Matrix, _: Rows) -> Floats:
        return dense_part(block, np.arange(block.shape[0]), columns, dtype)

    shape = values.shape[0], len(columns)
    # A pass is divided by the larger of what it reads and what it makes.
    return LazyMatrix(values, pick, shape, max(shape[0] * shape[1], values.size), np.dtype(dtype))


def dense(values: Matrix) -> Floats:
    """The matrix as an array."""
    block: Floats = values.toarray() if is_sparse(values) else values
    return block


def dense_part(values: Matrix, rows: Ints, columns: Ints, dtype: DTypeLike = float) -> Floats:
    """These rows and columns as an array in row order. All of an array is not copied."""
    if not is_sparse(values):
        return np.ascontiguousarray(take(values, rows, columns), dtype)
    distinct, inverse = np.unique(columns, return_inverse=True)
    places = np.full(values.shape[1], len(distinct), np.int32)
    places[distinct] = np.arange(len(distinct))
    arrays, is_plain = (
        (values.data, values.indices, values.indptr),
        np.array_equal(distinct, columns),
    )

    def fill(some: Ints) -> Floats:
        block = np.empty((len(some), len(distinct)), dtype)
        sparse.fill_dense(*arrays, some.astype(np.int64), places, block)
        return block if is_plain else block.take(inverse, axis=1)

    size = len(rows) * len(columns) * np.dtype(dtype).itemsize
    return np.asarray(_gather(values, rows, fill, size))


def part(values: Matrix, rows: Ints, columns: Ints) -> Floats:
    """As `dense_part`, in whichever order is quickest to read."""
    if is_sparse(values):
        return dense_part(values, rows, columns)
    return np.asarray(take(values, rows, columns))


def row_sums(values: Matrix) -> tuple[Floats, Ints, Ints]:
    """Each row's sum without its missing values, its number of non-zeros, and of missing values."""
    sums, (nonzero, missing) = np.zeros(values.shape[0]), np.zeros((2, values.shape[0]), int)
    for rows in row_blocks(values):
        if is_sparse(values):
            entries, pointers = values.data, values.indptr[rows.start : rows.stop + 1]
        else:  # as if it stored every value
            entries = values[rows].ravel()
            pointers = np.arange(rows.stop - rows.start + 1) * values.shape[1]
        sums[rows], nonzero[rows], missing[rows] = sparse.row_sums(entries, pointers)
    return sums, nonzero, missing


def weighted_sums(weights: Any, values: Floats) -> Floats:
    """`weights @ values`, in the values' precision. The weights may be sparse."""
    weights = weights.astype(values.dtype)
    weights = weights.tocsc() if is_sparse(weights) else weights
    sums = np.zeros((weights.shape[0], values.shape[1]))
    for rows in row_blocks(values):
        sums += weights[:, rows] @ values[rows]
    return sums


def project(values: Floats, centre: Floats, axes: Floats, threads: int = 1) -> Floats:
    """`(values - centre) @ axes`, in the values' precision."""
    centre, axes = centre.astype(values.dtype), axes.astype(values.dtype)
    scores = np.empty((len(values), axes.shape[1]))

    def fill(rows: slice) -> None:
        scores[rows] = (values[rows] - centre) @ axes
        release(values, rows)

    in_threads(fill, list(blocks(*values.shape)), threads)
    return scores


def rescaled(values: Floats, centre: Floats | float, factors: Floats | float = 1) -> Floats:
    """`(values - centre) * factors`, in double precision and row order."""

    def rescale(block: Floats) -> Floats:
        offsets = np.subtract(block, centre, dtype=float, order="C")
        return np.asarray(np.multiply(offsets, factors, out=offsets))

    return by_blocks(values, rescale)


def squared_lengths(values: Floats, centre: Floats) -> Floats:
    """Each row's squared distance from `centre`."""
    parts = (values[rows] - centre.astype(values.dtype) for rows in row_blocks(values))
    return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts], dtype=float)


def multiply_rows(values: Matrix, factors: Floats) -> None:
    """Multiply each row of a block by its factor, in place."""
    factors = factors.astype(values.dtype)
    if is_sparse(values):
        sparse.multiply_rows(values.data, values.indptr, factors)
    else:
        values *= factors[:, None]
