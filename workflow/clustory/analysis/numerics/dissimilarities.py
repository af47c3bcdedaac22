"""The distances of the setting `distance`, between two sets of rows or among one.

Each line of `settings/distance_table.py` has a function of the same name here. It takes two arrays
of observations by variables, and gives the distance from each row of one to each of the other.
"""

import numpy as np
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.pairwise import on_unit_sphere
from clustory.analysis.numerics.parallel import blocks, with_progress
from clustory.records.base import Floats

BLOCK_ROWS = 128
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
    function = globals()[distance]
    return np.asarray(function(some, others, categories) if categories else function(some, others))


def braycurtis(some: Floats, others: Floats) -> Floats:
    """The absolute differences, as a share of both rows' totals."""
    return _ratio(cdist(some, others, "cityblock"), some.sum(axis=1)[:, None] + others.sum(axis=1))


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
    is_code = np.arange(some.shape[1]) >= some.shape[1] - categories
    plain = ~(is_code | np.isnan(some).any(axis=0) | np.isnan(others).any(axis=0))
    sums = cdist(some[:, plain], others[:, plain], "cityblock")
    shared = np.full(sums.shape, plain.sum())
    for column in np.flatnonzero(~plain):
        differences = np.abs(some[:, column, None] - others[:, column])
        known = ~np.isnan(differences)
        np.add(sums, differences > 0 if is_code[column] else differences, out=sums, where=known)
        shared += known
    return np.asarray(sums / np.where(shared > 0, shared, np.nan))
