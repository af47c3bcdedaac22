"""Ward's linkage without a distance matrix.

Merging never brings a cluster closer to a third one, so all mutual nearest neighbours can merge
at once, and only the clusters that pointed at them need a new search.
"""

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.numerics.pruning import neighbourhoods
from clustory.analysis.numerics.screening import screen
from clustory.records.base import Floats, Ints

SHARE_SEARCHED = 0.2  # of the clusters in each round, from the lowest cost


def ward_merges(points: Floats, weights: Ints, threads: int = 1) -> Floats:
    """Left, right and height of each merge; each point stands for `weights` identical rows."""
    count = len(points)
    centres, sizes = points - np.median(points, axis=0), weights.astype(float)
    nodes, heights = np.arange(count), np.zeros(count)
    partner, cost = np.zeros(count, np.int64), np.zeros(count)
    stale, made, rounds = np.ones(count, bool), count, [np.empty((0, 3))]
    while len(nodes) > 1:
        # A stale cost is a lower bound. Those of high cost cannot merge soon, and so can wait.
        due = np.flatnonzero(stale & (cost <= np.quantile(cost, SHARE_SEARCHED)))
        partner[due], cost[due] = _cheapest_partners(centres, sizes, due, threads)
        stale[due], everyone = False, np.arange(len(nodes))
        is_mutual = (partner[partner] == everyone) & ~stale & ~stale[partner]
        left = np.flatnonzero(is_mutual & (everyone < partner))
        if not len(left):
            if not len(due):  # ties can leave the remembered partners in a circle
                stale[:], cost[:] = True, 0
            continue
        right = partner[left]
        heights[left] = np.max([np.sqrt(2 * cost[left]), heights[left], heights[right]], axis=0)
        rounds.append(np.column_stack([nodes[left], nodes[right], heights[left]]))
        sizes[left] += sizes[right]
        centres[left] += (centres[right] - centres[left]) * (sizes[right] / sizes[left])[:, None]
        nodes[left] = made + np.arange(len(left))
        made += len(left)

        kept, merged = np.ones(len(nodes), bool), np.zeros(len(nodes), bool)
        kept[right], merged[left], merged[right] = False, True, True
        stale = (stale | merged[partner])[kept]
        partner = (np.cumsum(kept) - 1)[partner][kept]
        centres, sizes, nodes = centres[kept], sizes[kept], nodes[kept]
        heights, cost = heights[kept], cost[kept]
    return _by_height(np.vstack(rounds), count)


def _by_height(merges: Floats, count: int) -> Floats:
    order = np.argsort(merges[:, 2], kind="stable")
    renamed = np.concatenate([np.arange(count), count + np.argsort(order)])
    return np.column_stack([renamed[merges[order, :2].astype(int)], merges[order, 2]])


def _cheapest_partners(
    centres: Floats, sizes: Floats, clusters: Ints, threads: int
) -> tuple[Ints, Floats]:
    screened, queries, inverse = screen(centres), centres[clusters], 1 / sizes
    partner, cost = np.empty(len(clusters), np.int64), np.full(len(clusters), np.inf)

    def reach(rows: Ints, others: Ints, squared: Floats) -> Floats:
        """How far off the smallest cluster would cost as much as the cheapest of these does."""
        own = clusters[rows, None]
        costs = np.where(own == others, np.inf, squared / (inverse[own] + inverse[others]))
        return np.asarray(costs.min(axis=1) * (inverse[clusters[rows]] + inverse.max()))

    def search(group: tuple[Ints, Ints]) -> None:
        rows, among = group
        own, found, best = clusters[rows], partner[rows], cost[rows]
        for some, others, bounds, _ in screened.tiles(queries[rows], among):
            results = found[some], best[some]
            _select(centres, inverse, own[some], others, bounds, screened.scale, *results)
        partner[rows], cost[rows] = found, best

    in_threads(search, list(neighbourhoods(queries, centres, reach, 2)), threads, "Ward's linkage")
    return partner, cost


@kernel
def _select(
    centres: Floats,
    inverse_sizes: Floats,
    clusters: Ints,
    among: Ints,
    bounds: Floats,
    scale: float,
    partner: Ints,
    cost: Floats,
) -> None:
    """Improve `partner` and `cost` with a tile."""
    rough_inverse, scaled = np.empty(len(among), np.float32), scale * scale * (1 + 1e-6)
    for place, other in enumerate(among):
        rough_inverse[place] = inverse_sizes[other]
    for q, own in enumerate(clusters):
        limit, own_inverse = np.float32(cost[q] * scaled + 1e-30), np.float32(inverse_sizes[own])
        for start in range(0, len(among), 128):
            part, inverse = bounds[q, start : start + 128], rough_inverse[start : start + 128]
            hopeful = False
            for i in range(len(part)):
                hopeful |= part[i] <= limit * (own_inverse + inverse[i])
            for i in range(len(part) if hopeful else 0):
                other = among[start + i]
                if part[i] > limit * (own_inverse + inverse[i]) or other == own:
                    continue
                exact = 0.0
                for j in range(centres.shape[1]):
                    exact += (centres[own, j] - centres[other, j]) ** 2
                exact /= inverse_sizes[own] + inverse_sizes[other]
                if exact < cost[q]:
                    cost[q], partner[q], limit = exact, other, np.float32(exact * scaled + 1e-30)
