"""The one neighbour search that the maps, Leiden and the outlier flags share."""

import numpy as np

from clustory.analysis.arguments import as_points, check
from clustory.analysis.numerics import inverted_lists
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.limits import EXACT_NEIGHBOUR_ROWS, SHARED_NEIGHBOURS
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Neighbours
from clustory.settings.base import Count

TESTED_ROWS = 500
WANTED_RECALL = 0.95
MIN_PROBES, MAX_PROBES = 8, 64  # the most keeps the time in proportion to the rows


def neighbour_graph(points: Floats, count: int = SHARED_NEIGHBOURS, threads: int = 1) -> Neighbours:
    """Each row's nearest other rows: exact up to 50,000 rows, and approximate beyond.

    Args:
        points: Observations by variables, as an array or DataFrame.
        count: How many neighbours, if there are so many other rows.
        threads: How many processors to use.
    """
    points = as_points(points)
    check(Count, count=count, threads=threads)
    if len(points) > EXACT_NEIGHBOUR_ROWS:
        return approximate_neighbours(points, count, threads)
    indices, distances = nearest(points, points, count, threads, skip_self=True)
    return Neighbours(indices, distances.astype(np.float32), [])


def approximate_neighbours(points: Floats, count: int, threads: int = 1) -> Neighbours:
    """Inverted lists, probed just as widely as a test against exact neighbours needs."""
    lists, tested = inverted_lists.divide(points, threads), sample_rows(len(points), TESTED_ROWS)
    truth, reach = nearest(points[tested], points, count + 1, threads)
    probed = nearest(points[tested], lists.centres, MAX_PROBES)[0]
    holds = probed[:, :, None] == lists.of_each_row()[truth[:, None, 1:]]
    too_few = np.cumsum(holds.mean(axis=(0, 2))) < WANTED_RECALL
    probes = int(np.clip(too_few.sum() + 1, MIN_PROBES, MAX_PROBES))
    indices, distances = inverted_lists.search(points, lists, count, probes, threads)

    short = np.flatnonzero(np.isinf(distances[:, -1]))
    if len(short):
        found, lengths = nearest(points[short], points, count + 1, threads)
        others = _without_self(found, short)
        indices[short], distances[short] = (x[others].reshape(-1, count) for x in (found, lengths))
    recall = (distances[tested] <= reach[:, -1:] * (1 + 1e-6)).mean()
    text = (
        f"Neighbours are approximate: for {len(tested)} random rows, the search found"
        f" {recall:.0%} of the true {count} nearest."
    )
    return Neighbours(indices, distances, [Note("approximated", text)])


def _without_self(found: Ints, rows: Ints) -> np.ndarray:
    """Among many copies a row may not find itself; then its last neighbour goes."""
    is_self = found == rows[:, None]
    is_self[~is_self.any(axis=1), -1] = True
    return np.asarray(~is_self)
