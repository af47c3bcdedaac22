"""Bringing each query's nearest neighbours up to date with some more points."""

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints

POINTS_PER_PRODUCT = 256


@kernel
def merge_nearest(
    queries: tuple[Floats, Ints, Ints, Floats],
    asking: Ints,
    points: Floats,
    rows: Ints,
    bounds: Floats,
    scale: float,
) -> None:
    """Put each point into the sorted neighbours of the queries that it is near to.

    Args:
        queries: Their values, the row that each must skip, their neighbours so far, and the squared
            distances to those.
        asking: Which of them to update.
        points: The further points.
        rows: What those are listed as. A tie goes to the lower one.
        bounds: A `Screen`'s, as `asking` by `points`.
        scale: That screen's.
    """
    values, own, indices, squared = queries
    last, factor = indices.shape[1] - 1, scale * scale * (1 + 1e-6)
    for at in range(len(asking)):
        query = asking[at]
        found, best = indices[query], squared[query]
        limit = np.float32(best[last] * factor + 1e-30)
        for start in range(0, len(points), 64):
            part, hopeful = bounds[at, start : start + 64], False
            for i in range(len(part)):
                hopeful |= not part[i] > limit  # also if a distant query made it NaN
            for i in range(len(part) if hopeful else 0):
                if part[i] > limit or rows[start + i] == own[query]:
                    continue
                row, exact = rows[start + i], 0.0
                for j in range(points.shape[1]):
                    exact += (values[query, j] - points[start + i, j]) ** 2
                place = last + 1
                while place > 0 and (
                    best[place - 1] > exact or (best[place - 1] == exact and found[place - 1] > row)
                ):
                    if place <= last:
                        best[place], found[place] = best[place - 1], found[place - 1]
                    place -= 1
                if place <= last:
                    best[place], found[place] = exact, row
                    limit = np.float32(best[last] * factor + 1e-30)


@kernel
def visit_groups(
    queries: tuple[Floats, Ints, Ints, Floats],
    factors: Floats,
    members: tuple[Floats, Ints],
    targets: Floats,
    scale: float,
    starts: Ints,
    order: Ints,
    gaps: Floats,
) -> None:
    """Search the groups in this order, each with the queries that it may hold a neighbour of."""
    (points, rows), squared = members, queries[3]
    asking, left = np.empty(len(factors), np.int64), np.empty_like(factors)
    for group in order:
        count = 0
        for query in range(len(factors)):
            gap = max(gaps[group, query], 0.0)
            asking[count] = query
            count += gap * gap <= squared[query, -1] * (1 + 1e-10)
        for at in range(count):
            for j in range(factors.shape[1]):
                left[at, j] = factors[asking[at], j]
        for start in range(starts[group], starts[group + 1] if count else 0, POINTS_PER_PRODUCT):
            end = min(start + POINTS_PER_PRODUCT, starts[group + 1])
            bounds = left[:count] @ targets[start:end].T
            merge_nearest(
                queries, asking[:count], points[start:end], rows[start:end], bounds, scale
            )
