"""The one neighbour search that the maps, Leiden and the outlier flags share."""

from collections.abc import Sequence

import numpy as np

from clustory.analysis.arguments import as_points, check
from clustory.analysis.numerics import inverted_lists
from clustory.analysis.numerics.labels import sizes_of
from clustory.analysis.numerics.mapped import release
from clustory.analysis.numerics.matrices import take
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.numerics.passes import NOTHING, Pass
from clustory.limits import EXACT_NEIGHBOUR_ROWS, REFERENCE_ROWS, SHARED_NEIGHBOURS
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Neighbours, Piece
from clustory.settings.base import Count

TESTED_ROWS = 500
WANTED_RECALL = 0.97
REMOTE_SHARE = 0.05  # of the reference rows


def neighbour_graph(
    points: Floats, count: int = SHARED_NEIGHBOURS, threads: int = 1, done: Sequence[Piece] = ()
) -> Neighbours:
    """Each row's nearest other rows: exact up to 50,000 rows, and approximate beyond.

    Args:
        points: Observations by variables, as an array or DataFrame.
        count: How many neighbours, if there are so many other rows.
        threads: How many processors to use.
        done: The pieces of `search_pass` that other jobs have made.
    """
    points = as_points(points)
    check(Count, count=count, threads=threads)
    if len(points) > EXACT_NEIGHBOUR_ROWS:
        return approximate_neighbours(points, count, threads, done)
    indices, distances = nearest(points, points, count, threads, skip_self=True)
    return Neighbours(indices, distances.astype(np.float32), [])


def search_pass(points: Floats, count: int, threads: int) -> Pass:
    """The approximate search, if so many rows take it."""
    return _plan(points, count, threads)[0] if len(points) > EXACT_NEIGHBOUR_ROWS else NOTHING


def _plan(points: Floats, count: int, threads: int) -> tuple[Pass, Ints]:
    """Each row finds itself too. Also gives the rows that can be found."""
    lists = inverted_lists.divide(points, min(len(points), REFERENCE_ROWS), threads)
    among = _reference_rows(points, lists, threads)
    how = count + 1, WANTED_RECALL, threads
    return inverted_lists.search(points, lists, take(points, among), *how), among


def _reference_rows(points: Floats, lists: inverted_lists.Lists, threads: int) -> Ints:
    """All, or a random sample and the rows furthest from any centre, which keeps rare groups."""
    if len(points) <= REFERENCE_ROWS:
        return np.arange(len(points))
    remote = int(REMOTE_SHARE * REFERENCE_ROWS)
    sizes = sizes_of(lists.numbers + 1)
    usual = lists.centres[sizes > sizes.mean() / 4]  # a rare group may have a centre of its own
    by_distance = np.argsort(-nearest(points, usual, 1, threads)[1][:, 0], kind="stable")
    others = by_distance[remote:][sample_rows(len(points) - remote, REFERENCE_ROWS - remote)]
    return np.sort(np.r_[by_distance[:remote], others])


def approximate_neighbours(
    points: Floats, count: int, threads: int = 1, done: Sequence[Piece] = ()
) -> Neighbours:
    """As `neighbour_graph` gives them for a large table."""
    search, among = _plan(points, count, threads)
    indices = np.empty((len(points), count), np.int32)
    distances = np.empty((len(points), count), np.float32)
    for piece in search.results(threads, done):
        rows, found = piece["rows"], among[piece["indices"]]
        others = without_self(found, rows)
        indices[rows] = found[others].reshape(-1, count)
        distances[rows] = piece["distances"][others].reshape(-1, count)

    tested = among[sample_rows(len(among), TESTED_ROWS, seed=1)]  # not those that set the search
    reach = nearest(points[tested], take(points, among), count + 1, threads)[1][:, -1:]
    release(points)
    recall, is_sample = (distances[tested] <= reach * (1 + 1e-6)).mean(), len(among) < len(points)
    text = (
        f"Neighbours are approximate: for {len(tested)} random rows, the search found"
        f" {recall:.0%} of the true {count} nearest"
    )
    text += (
        f" among {len(among):,} rows, most of them random and the rest remote."
        if is_sample
        else "."
    )
    return Neighbours(
        indices, distances, [Note("approximated", text)], among if is_sample else None
    )


def without_self(found: Ints, rows: Ints) -> np.ndarray:
    """Flags all but each row itself or, if it has not found itself, all but its last neighbour."""
    is_self = found == rows[:, None]
    is_self[~is_self.any(axis=1), -1] = True
    return np.asarray(~is_self)
