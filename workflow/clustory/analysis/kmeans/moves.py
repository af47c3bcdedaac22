"""Descending to a k-means solution, and the moves that escape a local optimum."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from clustory.analysis.kmeans.lloyd import find_two_nearest, hartigan, lloyd
from clustory.analysis.kmeans.starts import draw
from clustory.records.base import Floats, Ints

SEARCH_STEPS = 100
# Single-row moves matter only where one row shifts its centre noticeably.
HARTIGAN_ROWS_PER_CLUSTER = 60


@dataclass(frozen=True)
class Solution:
    """Centres, the rows that each has, and their sum of squares."""

    centres: Floats
    labels: Ints  # from 0
    wcss: float


def two_nearest(points: Floats, centres: Floats) -> tuple[Ints, Floats, Floats]:
    """Each row's nearest centre, and its squared distances to that one and to the next."""
    count = len(points)
    labels, first, second = np.empty(count, np.int64), np.empty(count), np.empty(count)
    find_two_nearest(points, np.arange(count), centres, labels, first, second)
    return labels, first**2, second**2


def descend(
    points: Floats, centres: Floats, steps: int = SEARCH_STEPS, rest: float = 1e-3
) -> Solution:
    """Lloyd's steps until no more than the share `rest` of the rows still moves."""
    centres, labels = np.array(centres), np.empty(len(points), np.int64)
    settled = int(rest * len(points))
    wcss = lloyd(points, centres, labels, steps, settled)
    for _ in centres:
        empty = np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0)
        if not len(empty) or wcss == 0:
            break
        centres[empty[0]] = points[two_nearest(points, centres)[1].argmax()]
        wcss = lloyd(points, centres, labels, steps, settled)
    return Solution(centres, labels, wcss)


def settle(points: Floats, centres: Floats, rest: float = 1e-3) -> Solution:
    """Lloyd's steps, then Hartigan's moves if the clusters are small."""
    found = descend(points, centres, rest=rest)
    if len(points) > HARTIGAN_ROWS_PER_CLUSTER * len(centres):
        return found
    return Solution(found.centres, found.labels, hartigan(points, found.centres, found.labels, 20))


def _without_least_useful(points: Floats, centres: Floats, count: int) -> Floats:
    labels, first, second = two_nearest(points, centres)
    usefulness = np.bincount(labels, second - first, len(centres))
    removed: list[int] = []
    spared: set[int] = set()
    for centre in np.argsort(usefulness, kind="stable"):
        if centre in spared:
            continue
        removed.append(int(centre))
        if len(removed) == count:
            break
        # Two close centres each look useless because of the other, so spare the neighbour.
        squared = ((centres - centres[centre]) ** 2).sum(axis=1)
        squared[centre] = np.inf
        spared.add(int(squared.argmin()))
    return np.delete(centres, removed, axis=0)


def breathe(points: Floats, start: Solution, depth: int, rng: Generator) -> Solution:
    """Fritzke's breathing: add centres where the error is largest, then remove the least useful."""
    best, k = start, len(start.centres)
    depth = min(depth, k, len(points) - k)
    while depth > 0 and best.wcss > 0:
        labels, errors, _ = two_nearest(points, best.centres)
        worst = np.argsort(-np.bincount(labels, errors, k), kind="stable")[:depth]
        added = [draw(errors * (labels == cluster), 1, rng)[0] for cluster in worst]
        wider = descend(points, np.vstack([best.centres, points[added]]), steps=20)
        found = settle(points, _without_least_useful(points, wider.centres, depth))
        if found.wcss > best.wcss * (1 - 1e-4):
            depth -= 1
        best = min(best, found, key=lambda solution: solution.wcss)
    return best


def swap(points: Floats, start: Solution, attempts: int, rng: Generator) -> Solution:
    """Move a random centre to a row far from its own, and keep the result if it is better."""
    best, errors = start, two_nearest(points, start.centres)[1]
    for _ in range(attempts):
        if best.wcss == 0:
            break
        centres = best.centres.copy()
        centres[rng.integers(len(centres))] = points[draw(errors, 1, rng)[0]]
        found = settle(points, centres)
        if found.wcss < best.wcss * (1 - 1e-12):
            best, errors = found, two_nearest(points, found.centres)[1]
    return best
