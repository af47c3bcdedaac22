"""k-means: restarts from k-means++, then a local search from the best of them."""

from collections.abc import Sequence

import numpy as np
from pydantic import NonNegativeInt

from clustory.analysis.arguments import as_points, check
from clustory.analysis.kmeans.moves import Solution, breathe, descend, settle, swap
from clustory.analysis.kmeans.starts import plus_plus
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.labels import (
    by_size,
    centres_of,
    nearest_centres,
    sizes_of,
    squared_distances_to_own,
)
from clustory.analysis.numerics.parallel import in_threads, sample_rows
from clustory.analysis.numerics.row_order import shuffled_rows
from clustory.limits import check_k
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import KMeansFit, Restart
from clustory.settings.base import Count

SEARCHED_ROWS = 50_000
# Of a larger table. On 100,000 cells, a sample of 50,000 lowered the WCSS by under 0.1%.
SAMPLED_ROWS, SAMPLED_PER_CLUSTER = 20_000, 200
SWAP_WORK = 2e8  # in row-centre-column products; about half a second
MAX_SWAPS = 1000
POLISHING_STEPS = 50


def _centre(points: Floats, rows: Ints | None = None) -> Floats:
    """Distances computed from matrix products are inaccurate far from the origin."""
    return matrices.rescaled(matrices.take(points, rows), moments.means(points))


def _searched_rows(points: Floats, k: int, seed: int) -> Ints:
    """A sample of a large table, or else all rows in an order that their values decide."""
    if len(points) > SEARCHED_ROWS:
        wanted = min(max(SAMPLED_ROWS, SAMPLED_PER_CLUSTER * k), SEARCHED_ROWS)
        return sample_rows(len(points), wanted, seed)
    return shuffled_rows(points)


def _distinct_rows(points: Floats, enough: int) -> int:
    seen = set()
    for row in points:
        seen.add((row + 0.0).tobytes())
        if len(seen) == enough:
            break
    return len(seen)


def _restart(points: Floats, k: int, seed: int, number: int) -> Solution:
    return descend(points, plus_plus(points, k, np.random.default_rng([seed, k, number])))


def quick_kmeans(
    points: Floats, k: int, seed: int, restarts: int = 3, improve: bool = True
) -> tuple[Ints, float]:
    """Labels and WCSS of a short search, for callers that fit many times."""
    points, k = _centre(points), _distinct_rows(points, enough=k)
    starts = (_restart(points, k, seed, number) for number in range(restarts))
    best = min(starts, key=lambda solution: solution.wcss)
    if improve:
        best = breathe(points, best, 2, np.random.default_rng([seed, k]))
    return by_size(best.labels), best.wcss


def run_restarts(
    points: Floats, k: int, numbers: Sequence[int], seed: int, threads: int = 1
) -> list[Restart]:
    """Each restart has its own random stream, so it is the same in whichever job it runs."""
    searched = _centre(points, _searched_rows(points, k, seed))

    def run(number: int) -> Restart:
        found = _restart(searched, k, seed, number)
        return Restart(k, number, found.wcss, found.centres)

    return in_threads(run, numbers, threads, f"k-means restarts, k = {k}")


def fit_kmeans(
    points: Floats,
    k: int,
    restarts: int = 20,
    seed: int = 0,
    threads: int = 1,
    search_in: Floats | None = None,
    done: Sequence[Restart] = (),
    refine: bool = True,
) -> KMeansFit:
    """The best of several k-means++ starts, improved by a local search.

    Args:
        points: Observations by variables, as an array or DataFrame.
        k: The number of clusters.
        restarts: How many random starts.
        seed: Starts every random choice.
        threads: How many processors to use.
        search_in: The same observations in fewer columns, in which to search.
        done: Restarts that other jobs have already run.
        refine: False keeps the best restart as it is, with no local search.
    """
    points = as_points(points)
    check(Count, k=k, restarts=restarts, threads=threads)
    check(NonNegativeInt, seed=seed)
    check_k(k, _distinct_rows(points, enough=k), "different observations")
    narrow = points if search_in is None else search_in
    starts = {restart.number: restart for restart in done if restart.k == k}
    missing = [number for number in range(restarts) if number not in starts]
    starts |= {start.number: start for start in run_restarts(narrow, k, missing, seed, threads)}
    restart_wcss = np.array([starts[number].wcss for number in range(restarts)])

    rows = _searched_rows(narrow, k, seed)
    searched, rng = _centre(narrow, rows), np.random.default_rng([seed, k])
    first = int(restart_wcss.argmin())
    if refine:
        best = _local_search(searched, starts[first].centres, rng)
    else:  # a restart keeps only its centres, so it is run again for its labels
        best = _restart(searched, k, seed, first)

    notes, labels = [], best.labels[np.argsort(rows)]
    if len(searched) < len(points):
        everything = _centre(narrow)
        # The sample can miss a small, distant group, which adding one centre on all rows finds.
        fitted = descend(everything, best.centres)
        labels = (breathe(everything, fitted, 1, rng) if refine else fitted).labels
        text = f"k-means searched {len(searched):,} random rows, and then fitted all of them."
        notes.append(Note("approximated", text))
    labels = by_size(labels)
    if narrow.shape[1] < points.shape[1]:
        labels = _polish(points, labels, threads)
    wcss = squared_distances_to_own(points, centres_of(points, labels), labels).sum()
    columns = points.shape[1], narrow.shape[1]
    return KMeansFit(k, labels, float(wcss), restart_wcss, best.wcss, notes, *columns, refine)


def _local_search(points: Floats, centres: Floats, rng: np.random.Generator) -> Solution:
    best = breathe(points, settle(points, centres), 5, rng)
    attempts = SWAP_WORK / (len(points) * len(centres) * (points.shape[1] + 4))
    best = swap(points, best, int(min(attempts, MAX_SWAPS, 20 * len(points))), rng)
    return settle(points, best.centres, rest=0)


def _polish(points: Floats, labels: Ints, threads: int) -> Ints:
    """Lloyd's steps with many columns, where matrix products are quicker than Hamerly's bounds."""
    mean, labels = points.mean(axis=0), labels - 1
    sizes = sizes_of(labels + 1)
    sums = (centres_of(points, labels + 1) - mean) * sizes[:, None]
    for _ in range(POLISHING_STEPS):
        closest = nearest_centres(points, sums / sizes[:, None] + mean, threads)
        moved = np.flatnonzero(closest != labels)
        sizes = np.bincount(closest, minlength=len(sizes))
        if not len(moved) or not sizes.all():
            break
        for cluster in range(len(sizes)):
            sums[cluster] += (points[moved[closest[moved] == cluster]] - mean).sum(axis=0)
            sums[cluster] -= (points[moved[labels[moved] == cluster]] - mean).sum(axis=0)
        labels = closest
    return by_size(labels)
