"""The distances of the setting `distance`, between two sets of rows or among one.

Each line of `settings/distance_table.py` has a function of the same name here. It takes two arrays
of observations by variables, and gives the distance from each row of one to each of the other.
"""

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.pairwise import on_unit_sphere
from clustory.analysis.numerics.parallel import blocks, with_progress
from clustory.records.base import Floats

BLOCK_ROWS = 256
ROUNDING = 1e-14  # one minus a cosine is no more exact than this


def among(rows: Floats, distance: str, categories: int = 0) -> Floats:
    """The square matrix of the distances among `rows`. The arguments are those of `between`."""
    square = np.zeros((len(rows), len(rows)))
    pieces = blocks(len(rows), BLOCK_ROWS)
    for some in with_progress(pieces, len(pieces), "distances"):
        block = between(rows[some], rows[some.start :], distance, categories)
        square[some, some.start :] = np.triu(block, 1)
    square += square.T
    return square


def between(some: Floats, others: Floats, distance: str, categories: int = 0) -> Floats:
    """The distance from each of `some` to each of `others`, both observations by variables.

    The last `categories` variables are codes of levels, which only a distance for mixed data gets.
    """
    # The kernels run along the columns of `others`, and are compiled for one type of array.
    some, others = np.array(some, float, order="C"), np.require(others, float, ["F", "W"])
    function = globals()[distance]
    return np.asarray(function(some, others, categories) if categories else function(some, others))


def braycurtis(some: Floats, others: Floats) -> Floats:
    """The absolute differences, as a share of both rows' totals."""
    # Summed in the kernel's order, so that copies are exactly 0 apart.
    totals = some.cumsum(axis=1)[:, -1:] + others.cumsum(axis=1)[:, -1]
    return _ratio(totals - 2 * _sums_of_minima(some, others.T), totals)


@kernel
def _sums_of_minima(some: Floats, columns: Floats) -> Floats:
    """Many times faster than `cdist`, since most amounts are 0 and are skipped."""
    sums = np.zeros((len(some), columns.shape[1]))
    for row in range(len(some)):
        for column in range(len(columns)):
            value = some[row, column]
            if value != 0:
                for other in range(columns.shape[1]):
                    sums[row, other] += min(value, columns[column, other])
    return sums


def jaccard(some: Floats, others: Floats) -> Floats:
    """Of the variables present in either row, the share that only one has."""
    some, others = (some > 0).astype(float), (others > 0).astype(float)
    shared = some @ others.T  # many times faster than `cdist`
    either = some.sum(axis=1)[:, None] + others.sum(axis=1) - shared
    return _ratio(either - shared, either)


def _ratio(differences: Floats, totals: Floats) -> Floats:
    """Two empty observations are alike."""
    return np.divide(differences, totals, out=differences, where=totals > 0)


def cosine(some: Floats, others: Floats) -> Floats:
    """One minus the cosine of the angle between the rows."""
    found = 1 - on_unit_sphere(some, "cosine") @ on_unit_sphere(others, "cosine").T
    return np.where(found < ROUNDING, 0, found)


def correlation(some: Floats, others: Floats) -> Floats:
    """One minus Pearson's correlation of the rows."""
    return cosine(*(rows - rows.mean(axis=1, keepdims=True) for rows in (some, others)))


def gower(some: Floats, others: Floats, categories: int = 0) -> Floats:
    """The mean difference in the variables, already divided by their ranges, that both rows have.

    NaN is a missing value, and a pair that shares no value gets NaN.
    """
    return np.asarray(_mean_differences(some, others.T, some.shape[1] - categories))


@kernel
def _mean_differences(some: Floats, columns: Floats, numbers: int) -> Floats:
    sums = np.zeros((len(some), columns.shape[1]))
    for row in range(len(some)):
        shared = np.zeros(columns.shape[1])
        for column in range(len(columns)):
            value, is_code = some[row, column], column >= numbers
            for other in range(columns.shape[1]):
                difference = abs(value - columns[column, other])
                if difference > 0:
                    sums[row, other] += 1.0 if is_code else difference
                shared[other] += difference >= 0  # not if it is NaN
        for other in range(len(shared)):
            sums[row, other] /= shared[other]
    return sums
