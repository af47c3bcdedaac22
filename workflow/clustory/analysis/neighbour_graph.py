"""The one neighbour search that the maps, Leiden and the outlier flags share."""

from collections.abc import Sequence

import numpy as np

from clustory.analysis.arguments import as_points, check
from clustory.analysis.numerics import inverted_lists
from clustory.analysis.numerics.mapped import release
from clustory.analysis.numerics.matrices import take
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.numerics.passes import NOTHING, Pass
from clustory.limits import EXACT_NEIGHBOUR_ROWS, SHARED_NEIGHBOURS
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Neighbours, Piece
from clustory.settings.base import Count

TESTED_ROWS = 500
WANTED_RECALL = 0.95
MIN_PROBES, MAX_PROBES = 8, 64  # the most keeps the time in proportion to the rows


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


def _plan(points: Floats, count: int, threads: int) -> tuple[Pass, Ints, Ints, Floats]:
    """Inverted lists, probed just as widely as a test against exact neighbours needs.

    Also gives the reference rows, the tested rows, and how far their true neighbours reach.
    """
    lists = inverted_lists.divide(points, threads)
    among = np.flatnonzero(lists.is_reference)
    tested = among[sample_rows(len(among), TESTED_ROWS)]
    truth, reach = nearest(points[tested], take(points, among), count + 1, threads)
    probed = nearest(points[tested], lists.centres, MAX_PROBES)[0]
    holds = probed[:, :, None] == lists.numbers[among[truth[:, None, 1:]]]
    too_few = np.cumsum(holds.mean(axis=(0, 2))) < WANTED_RECALL
    probes = int(np.clip(too_few.sum() + 1, MIN_PROBES, MAX_PROBES))
    return inverted_lists.search(points, lists, count, probes), among, tested, reach[:, -1:]


def approximate_neighbours(
    points: Floats, count: int, threads: int = 1, done: Sequence[Piece] = ()
) -> Neighbours:
    """As `neighbour_graph` gives them for a large table."""
    search, among, tested, reach = _plan(points, count, threads)
    indices = np.empty((len(points), count), np.int32)
    distances = np.empty((len(points), count), np.float32)
    for piece in search.results(threads, done):
        indices[piece["rows"]], distances[piece["rows"]] = piece["indices"], piece["distances"]
    release(points)

    short = np.flatnonzero(np.isinf(distances[:, -1]))
    if len(short):
        found, lengths = nearest(points[short], take(points, among), count + 1, threads)
        others = without_self(found := among[found], short)
        indices[short], distances[short] = (x[others].reshape(-1, count) for x in (found, lengths))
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
