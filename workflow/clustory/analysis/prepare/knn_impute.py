"""Fill missing values from the most similar observations that have them."""

import numpy as np

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.prepare.transforms import cofactors
from clustory.records.base import Floats

# Few, so that filled values vary about as much as measured ones and form no tight group.
NEIGHBOURS = 3
MIN_DONORS, MAX_DONORS = 100, 2000
MAX_COMPARISONS, MAX_DONOR_CELLS = 100_000_000, 4_000_000


def choose_donors(values: Matrix, missing_count: int) -> Floats:
    """The rows that may lend their values: all, or as many as time and memory allow."""
    affordable = min(
        MAX_COMPARISONS // max(1, missing_count), MAX_DONOR_CELLS // max(1, values.shape[1])
    )
    rows = sample_rows(values.shape[0], int(np.clip(affordable, MIN_DONORS, MAX_DONORS)))
    donors = np.asarray(matrices.dense(values[rows]), dtype=np.float64)
    # In order of their values, so that the table's order decides no tie and is not kept in a model.
    # A variable's arbitrary weight comes from its values too, and not from its position.
    weights = np.cos(np.nansum(np.sort(donors, axis=0), axis=0))
    return donors[np.argsort(np.nan_to_num(donors) @ weights, kind="stable")]


def fill_from_donors(values: Matrix, donors: Floats, long_tailed: bool) -> None:
    """Give each missing value, in place, the median of the nearest donors that have one.

    Rows are compared by their mean squared difference in z-scores, over the variables that both
    have. A value stays missing if no donor can be compared.
    """
    entries = matrices.stored(values)
    is_missing = np.isnan(entries)
    rows, columns = matrices.locate(values, is_missing)
    scales = cofactors(donors) if long_tailed else None

    def even_out(block: Floats) -> np.ma.MaskedArray:
        return np.ma.masked_invalid(block if scales is None else np.arcsinh(block / scales))

    centre, spread = even_out(donors).mean(axis=0), even_out(donors).std(axis=0)

    def z_scores(block: Floats) -> tuple[Floats, Floats]:
        scores = (even_out(block) - centre) / spread  # a division by zero is masked too
        return scores.filled(0), (~np.ma.getmaskarray(scores)).astype(np.float64)

    theirs, they_have = z_scores(donors)
    incomplete, place = np.unique(rows, return_inverse=True)
    fills = np.full(len(rows), np.nan)
    for some in matrices.blocks(len(incomplete), max(donors.shape)):
        ours, we_have = z_scores(matrices.dense(values[incomplete[some]]))
        squares = ours**2 @ they_have.T - 2 * ours @ theirs.T + we_have @ (theirs**2).T
        shared = we_have @ they_have.T
        distances = np.divide(squares, shared, out=np.full_like(shared, np.inf), where=shared > 0)
        distances = distances.round(9)  # or the order of the sums would decide ties
        cells = slice(*np.searchsorted(place, [some.start, some.stop]))
        own = place[cells] - some.start
        fills[cells] = _nearest_values(distances, donors, own, columns[cells])
    entries[is_missing] = fills


def _nearest_values(
    distances: Floats, donors: Floats, rows: np.ndarray, columns: np.ndarray
) -> Floats:
    """For each cell (rows[i], columns[i]), the median of its row's nearest donors' values."""
    fills, count = np.empty(len(rows)), min(NEIGHBOURS, len(donors))
    lacks = np.ascontiguousarray(np.isnan(donors).T)
    for some in matrices.blocks(len(rows), len(donors)):
        usable = np.where(lacks[columns[some]], np.inf, distances[rows[some]])
        closest = np.argpartition(usable, count - 1, axis=1)[:, :count]
        lent = donors[closest, columns[some, None]]
        lent[np.isinf(np.take_along_axis(usable, closest, axis=1))] = np.nan
        fills[some] = moments.medians(lent.T)
    return fills
