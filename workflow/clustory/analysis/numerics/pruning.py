"""The points that can be near each compact group of queries, so that a search skips the others.

Along the line from the group's centre to another, a query's neighbours lie within its radius.
Where the rows form clusters, that rules out most of those that are nearest to the other centre.
"""

from collections.abc import Callable, Iterator
from math import isqrt

import numpy as np
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import nearest_centres, rough_centres
from clustory.analysis.numerics.parallel import blocks
from clustory.analysis.numerics.screening import tile_rows
from clustory.limits import EXACT_NEIGHBOUR_ROWS
from clustory.records.base import Flags, Floats, Ints

MIN_ROWS, MIN_PAIRS = 1500, 16e6  # fewer are all measured in the time that grouping would take
MAX_SHARE = 0.7  # of the points. To pick out more takes longer than to measure all
TRAINING_ROWS_PER_GROUP, TRAINING_STEPS = 30, 3
ROUNDING = 1e-9  # of the greatest squared length; far more than double precision loses

# Some queries' squared radii, given them, some points, and the squared distances between those.
Reach = Callable[[Ints, Ints, Floats], Floats]


def neighbourhoods(
    queries: Floats, points: Floats, reach: Reach, fewest: int
) -> Iterator[tuple[Ints, Ints]]:
    """Groups of queries, each with sorted points that include all those within their radii.

    `reach` is shown at least `fewest` points near the group, if there are so many.
    """
    shorter, longer = sorted([len(queries), len(points)])
    is_left, everyone = np.ones(len(queries), bool), np.arange(len(points), dtype=np.int32)
    # Beyond the size of an exact search, the inverted lists have done the grouping.
    if shorter >= MIN_ROWS and shorter * longer >= MIN_PAIRS and longer <= EXACT_NEIGHBOUR_ROWS:
        for rows, is_near in _groups(queries, points, reach, fewest):
            if np.count_nonzero(is_near) <= MAX_SHARE * len(points):
                is_left[rows] = False
                yield rows, everyone[is_near]
    left = np.flatnonzero(is_left)
    for some in blocks(len(left), tile_rows(len(points))):
        yield left[some], everyone


def _groups(
    queries: Floats, points: Floats, reach: Reach, fewest: int
) -> Iterator[tuple[Ints, Flags]]:
    queries = np.asarray(queries, float)
    lengths, query_lengths = (np.einsum("ij,ij->i", each, each) for each in (points, queries))
    margin = ROUNDING * max(lengths.max(), query_lengths.max()) + 1e-300

    count = isqrt(min(len(queries), len(points))) // 2
    training = TRAINING_ROWS_PER_GROUP * count, TRAINING_STEPS
    centres = rough_centres(queries, count, *training, nearest_centres)
    halves, apart = (centres**2).sum(axis=1, keepdims=True) / 2, cdist(centres, centres)
    # Half of what the squared distance to each centre is short of that to the origin.
    leads = centres @ points.T
    leads -= halves
    home, own = nearest_centres(points, centres), nearest_centres(queries, centres)
    at_home = leads[home, np.arange(len(points))]
    tried = min(max(len(points) // len(centres), 4 * fewest), len(points))
    for group in np.unique(own):
        central = np.argpartition(lengths - 2 * leads[group], tried - 1)[:tried]
        members = np.flatnonzero(own == group)
        for some in (members[each] for each in blocks(len(members), tile_rows(tried))):
            squared = lengths[central] - 2 * queries[some] @ points[central].T
            radii = np.sqrt(reach(some, central, squared + query_lengths[some, None] + margin))
            along = centres @ queries[some].T - halves
            furthest = (along - along[group] + np.outer(apart[group], radii)).max(axis=1) + margin
            yield some, ~(at_home - leads[group] > furthest[home])
