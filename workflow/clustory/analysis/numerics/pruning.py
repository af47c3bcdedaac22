"""The points that can be near each compact group of queries, so that a search skips the others.

Along the line from the group's centre to another, a query's neighbours lie within its radius.
Where the rows form clusters, that rules out most of those that are nearest to the other centre.
"""

from collections.abc import Callable, Iterator
from math import isqrt

import numpy as np
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import by_size, centres_of, nearest_centres
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.analysis.numerics.screening import block_rows
from clustory.limits import EXACT_NEIGHBOUR_ROWS
from clustory.records.base import Floats, Ints

MIN_ROWS, MIN_PAIRS = 1500, 16e6  # fewer are all measured in the time that grouping would take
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
    # Beyond the size of an exact search, the inverted lists have done the grouping.
    if shorter < MIN_ROWS or shorter * longer < MIN_PAIRS or longer > EXACT_NEIGHBOUR_ROWS:
        everyone = np.arange(len(points))
        for rows in blocks(len(queries), block_rows(*points.shape)):
            yield np.arange(rows.start, rows.stop), everyone
        return
    queries = np.asarray(queries, float)
    lengths, query_lengths = (np.einsum("ij,ij->i", each, each) for each in (points, queries))
    margin = ROUNDING * max(lengths.max(), query_lengths.max()) + 1e-300

    centres = _centres(queries, isqrt(shorter) // 2)
    halves, apart = (centres**2).sum(axis=1, keepdims=True) / 2, cdist(centres, centres)
    # Half of what the squared distance to each centre is short of that to the origin.
    leads, query_leads = centres @ points.T - halves, centres @ queries.T - halves
    home, own, best = leads.argmax(axis=0), query_leads.argmax(axis=0), leads.max(axis=0)
    tried = min(max(len(points) // len(centres), 4 * fewest), len(points))
    for group in np.unique(own):
        central = np.argpartition(lengths - 2 * leads[group], tried - 1)[:tried]
        members = np.flatnonzero(own == group)
        for some in (members[each] for each in blocks(len(members), block_rows(tried, 0))):
            squared = lengths[central] - 2 * queries[some] @ points[central].T
            radii = np.sqrt(reach(some, central, squared + query_lengths[some, None] + margin))
            along = query_leads[:, some] - query_leads[group, some] + np.outer(apart[group], radii)
            yield some, np.flatnonzero(~(best - leads[group] > along.max(axis=1)[home] + margin))


def _centres(points: Floats, count: int) -> Floats:
    training = points[sample_rows(len(points), TRAINING_ROWS_PER_GROUP * count)]
    centres = training[sample_rows(len(training), count, seed=1)]
    for _ in range(TRAINING_STEPS):
        centres = centres_of(training, by_size(nearest_centres(training, centres)))
    return centres
