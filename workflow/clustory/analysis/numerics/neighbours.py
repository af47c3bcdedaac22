"""Exact nearest neighbours."""

import numpy as np

from clustory.analysis.numerics import pruning
from clustory.analysis.numerics.exhaustive import search_all
from clustory.records.base import Floats, Ints


def nearest(
    queries: Floats, points: Floats, count: int, threads: int = 1, skip_self: bool = False
) -> tuple[Ints, Floats]:
    """Each query's `count` nearest points and their distances; ties go to the earlier point.

    With `skip_self`, the queries are the points, and none is its own neighbour.
    """
    count = min(count, len(points) - skip_self)
    if groups := pruning.groups_if_worthwhile(queries, points, count, threads):
        indices, squared = pruning.search_groups(queries, groups, count, threads, skip_self)
    else:
        indices, squared = search_all(queries, points, count, threads, skip_self)
    return indices, np.sqrt(squared, out=squared)
