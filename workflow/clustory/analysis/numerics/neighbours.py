"""Exact nearest neighbours, from a bound on the distance of each pair that can be near.

scikit-learn's search takes about three times as long in 50 columns, and leaves ties to chance.
"""

import numpy as np

from clustory.analysis.numerics.compiled import kernel, subroutine
from clustory.analysis.numerics.mapped import release
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.numerics.pruning import neighbourhoods
from clustory.analysis.numerics.screening import read_only, screen
from clustory.records.base import Floats, Ints


def nearest(
    queries: Floats, points: Floats, count: int, threads: int = 1, skip_self: bool = False
) -> tuple[Ints, Floats]:
    """Each query's `count` nearest points and their distances; ties go to the earlier point.

    With `skip_self`, the queries are the points, and none is its own neighbour.
    """
    count = min(count, len(points) - skip_self)
    points = read_only(points)
    screened = screen(points)
    indices = np.zeros((len(queries), count), np.int32)
    squared = np.full((len(queries), count), np.inf)

    def reach(_: Ints, __: Ints, near: Floats) -> Floats:
        return np.partition(near, place := count + skip_self - 1)[:, place]

    def search(group: tuple[Ints, Ints]) -> None:
        rows, among = group
        own, found, best = read_only(queries[rows]), indices[rows], squared[rows]
        selves = rows if skip_self else np.full(len(rows), -1)
        for some, *tile in screened.tiles(own, among):
            results = selves[some], found[some], best[some]
            _select(own[some], points, *tile, screened.slack, screened.scale, *results)
        indices[rows], squared[rows] = found, best

    if count:
        groups = list(neighbourhoods(queries, points, reach, count + skip_self))
        in_threads(search, groups, threads, "neighbours")
        release(queries)
    return indices, np.sqrt(squared, out=squared)


@subroutine
def _at_least(values: Floats, count: int) -> float:
    """A threshold with `count` values, or a few more, at or under it; found by bisection."""
    low, high = np.inf, -np.inf
    for value in values:
        low = min(low, value)
        high = max(high, value if value < np.inf else high)
    if count == 1:
        return low
    for _ in range(40):
        middle = np.float32(low + (high - low) * 0.3)
        under = 0
        for i in range(len(values)):
            under += values[i] <= middle
        if under < count:
            low = float(middle)
        else:
            high = float(middle)
            if under <= count + count // 16:
                break
    return high


@kernel
def _select(
    queries: Floats,
    points: Floats,
    among: Ints,
    bounds: Floats,
    lengths: Floats,
    slack: float,
    scale: float,
    selves: Ints,
    indices: Ints,
    squared: Floats,
) -> None:
    """Improve `indices` and `squared` with a tile. Each query skips its point in `selves`."""
    total, count = len(among), indices.shape[1]
    # The minima of interleaved lanes give a threshold in one vectorised pass.
    lanes = min(total, max(64, 8 * count))
    minima = np.empty(lanes, np.float32)
    for q in range(len(queries)):
        row, best, found = bounds[q], squared[q], indices[q]
        if among[0] <= selves[q] <= among[-1]:
            row[_count_under(among, selves[q])] = np.inf
        minima.fill(np.inf)
        for start in range(0, total, lanes):
            part = row[start : start + lanes]
            for lane in range(len(part)):
                minima[lane] = part[lane] if part[lane] < minima[lane] else minima[lane]
        limit = (_at_least(minima, count) + 6 * slack * lengths[q]) / (1 - 4 * slack)
        limit = min(limit, best[-1] * scale * scale * (1 + 1e-6)) + 1e-30
        held = _count_under(best, np.inf)
        for lane in range(lanes):
            if minima[lane] > limit:
                continue
            for place in range(lane, total, lanes):
                if row[place] > limit:
                    continue
                other, exact = among[place], 0.0
                for j in range(points.shape[1]):
                    exact += (queries[q, j] - points[other, j]) ** 2
                _insert(found, best, held, other, exact)
                held = min(held + 1, count)


@subroutine
def _count_under(values: Floats, limit: float) -> int:
    under = 0
    for i in range(len(values)):
        under += values[i] < limit
    return under


@subroutine
def _insert(found: Ints, best: Floats, held: int, row: int, squared: float) -> None:
    """Put `row` among the first `held` neighbours, which are sorted by distance and then by row."""
    place = held
    while place > 0 and (
        best[place - 1] > squared or (best[place - 1] == squared and found[place - 1] > row)
    ):
        if place < len(best):
            best[place], found[place] = best[place - 1], found[place - 1]
        place -= 1
    if place < len(best):
        best[place], found[place] = squared, row
