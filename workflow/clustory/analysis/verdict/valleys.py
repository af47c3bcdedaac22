"""Straight gaps: a place along some axis from which the density rises in both directions.

With a single peak, the density falls on at least one side of any place. The distances to the rows
on that side then have a mean of at most the root of 3 times their standard deviation, as in a flat
population (Khinchine). Moments change little with any one row, and no row has to be held out.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.compiled import kernel, subroutine
from clustory.analysis.numerics.labels import nearest_centres
from clustory.analysis.numerics.neighbours import nearest
from clustory.records.base import Flags, Floats, Ints

MIN_GROUP_SIZE = 3  # the fewest rows whose spread means anything
# A discriminant needs about 20 rows for each dimension.
MAX_VIEW_COMPONENTS, ROWS_PER_COMPONENT = 10, 20
SLICE_COUNTS, MAX_TREE_ROWS = (2, 3, 4, 6, 9, 13), 600
PLACES = 100  # tried along an axis
FINALISTS, TURNS = 12, 3  # how many valleys have their axis turned, and how often
# A continuum piles up at its bends and ends. There each side's spread counts for so much more.
MARGIN = 0.2
# A side's mean must be this many times a flat one's. In many rows, any ripple is significant.
MIN_RATIO, MAX_SHALLOW_SCORE = 1.25, 3
# The search is worth SEARCHES * rows ** SEARCH_POWER tests. Both are set on the calibration.
SEARCHES, SEARCH_POWER = 0.19, 0.4


@dataclass(frozen=True)
class Valley:
    """A sparse place on an axis, and the rows that rise on its two sides."""

    p: float  # that the search finds such a valley in one population
    rows: Ints  # those counted, in their order along the axis
    positions: Floats
    cut: float
    left: Ints
    right: Ints


@subroutine
def _rise(sums: Floats, start: int, place: float, margin: float) -> tuple[float, int]:
    """The best score of the rows from `start` on, seen from `place`, and how many rows gave it.

    `sums` holds running sums of the positions, their squares, and each row's local variance. That
    counts as one more row, since a few rows often coincide along one axis but seldom along all.
    """
    rest = count = sums.shape[1] - 1 - start
    best, best_count = 0.0, MIN_GROUP_SIZE
    while count >= MIN_GROUP_SIZE:
        end = start + count
        mean = (sums[0, end] - sums[0, start]) / count
        local = (sums[2, end] - sums[2, start]) / count
        variance = (sums[1, end] - sums[1, start] - count * mean**2 + local) / (count - 1)
        ratio = (mean - place) ** 2 / (3 * margin**2 * max(variance, 1e-12))
        if ratio > 1:
            # The first term is fitted to the ratio's tail in flat samples. The second pays for
            # stopping short of the last row.
            excess = np.log(ratio) / 2
            score = (count - 1) * excess**2 / (1.07 + 0.9 * excess) - 2 * np.log(rest / count)
            if score > 0 and ratio * margin**2 < MIN_RATIO**2:  # it still guides the search
                score = 1 / (1 / score + 1 / MAX_SHALLOW_SCORE)
            if score > best:
                best, best_count = score, count
        count = min(count - 1, count * 4 // 5)
    return best, best_count


@subroutine
def _running_sums(positions: Floats, local: Floats) -> Floats:
    sums = np.zeros((3, len(positions) + 1))
    for i, position in enumerate(positions):
        sums[0, i + 1] = sums[0, i] + position
        sums[1, i + 1] = sums[1, i] + position**2
        sums[2, i + 1] = sums[2, i] + local[i]
    return sums


@kernel
def _scan(ordered: Floats, local: Floats, margin: float) -> tuple[float, float, int, int, int]:
    """The best score and its place, and where the left rows start, the right ones start and end."""
    count = len(ordered)
    forward, backward = (
        _running_sums(ordered, local),
        _running_sums(-ordered[::-1], local[::-1].copy()),
    )
    best = 0.0, 0.0, 0, 0, 0
    if count < 2 * MIN_GROUP_SIZE:
        return best
    step, last = (ordered[-MIN_GROUP_SIZE] - ordered[MIN_GROUP_SIZE - 1]) / PLACES + 1e-12, -np.inf
    for start in range(MIN_GROUP_SIZE, count - MIN_GROUP_SIZE + 1):
        if ordered[start] - last < step:
            continue
        last, width = ordered[start], ordered[start] - ordered[start - 1]
        places = 1 + int(min(width / step, PLACES))
        for number in range(places):
            place = last - width * (number + 0.5) / places
            right, after = _rise(forward, start, place, margin)
            if right > best[0]:
                left, before = _rise(backward, count - start, -place, margin)
                if min(left, right) > best[0]:
                    best = min(left, right), place, start - before, start, start + after
    return best


def discriminant(first: Floats, second: Floats) -> Floats:
    """Fisher's unit direction between two sets of rows, with a ridge for when they are few."""
    means = first.mean(axis=0), second.mean(axis=0)
    offsets = np.concatenate([first - means[0], second - means[1]])
    scatter = offsets.T @ offsets
    scatter += (scatter.trace() / len(offsets) + 1e-9) * np.eye(len(scatter))
    axis = np.linalg.solve(scatter, means[1] - means[0])
    return axis / (np.sqrt(axis @ axis) or 1)


def corridor(points: Floats, centres: Floats, a: int, b: int) -> Flags:
    """The rows within walls along the line between two centres, halfway to each centre off it.

    They keep out a third group, which would fill the valley. As the corridor's cross-section is
    the same everywhere, its shape cannot make a valley.
    """
    line = centres[b] - centres[a]
    offsets = centres - centres[a]
    offsets -= np.outer(offsets @ line / (line @ line or 1), line)
    squared = (offsets**2).sum(axis=1)
    walls = squared > line @ line / 4
    return np.asarray(((points - centres[a]) @ offsets[walls].T <= squared[walls] / 2).all(axis=1))


def _between_slices(scores: Floats, view: Floats) -> Iterator[tuple[Floats, Flags]]:
    """Positions and a corridor for each of Ward's slices and its nearest, at several depths."""
    head, seen = scores[:MAX_TREE_ROWS], set()
    tree = ward(head)
    for k in (k for k in SLICE_COUNTS if MIN_GROUP_SIZE * k <= len(scores)):
        labels = fcluster(tree, k, "maxclust")
        centres = np.array([head[labels == label].mean(axis=0) for label in np.unique(labels)])
        members = nearest_centres(scores, centres) == np.arange(len(centres))[:, None]
        large = members.sum(axis=1) >= MIN_GROUP_SIZE
        members, centres = members[large], centres[large]
        closest = cdist(centres, centres).argsort(axis=1)[:, 1:2]
        for a, b in sorted({(min(a, b), max(a, b)) for a, row in enumerate(closest) for b in row}):
            if (pair := (members[a].tobytes(), members[b].tobytes())) in seen:
                continue
            seen.add(pair)
            positions = view @ discriminant(view[members[a]], view[members[b]])
            yield positions, corridor(view, centres[:, : view.shape[1]], a, b)
            if k > 2:  # the pair's own first component, which needs fewer rows
                axis = np.linalg.eigh(np.cov(scores[members[a] | members[b]].T))[1][:, -1]
                yield scores @ axis, corridor(scores, centres, a, b)


def view_width(rows: int) -> int:
    """In how many components a discriminant is fitted to so many rows."""
    return min(MAX_VIEW_COMPONENTS, max(2, rows // ROWS_PER_COMPONENT))


def local_variances(scores: Floats) -> Floats:
    """The variance round each row along any one axis, going by its nearest neighbour."""
    leading = scores[:, :MAX_VIEW_COMPONENTS]
    return nearest(leading, leading, 1, skip_self=True)[1][:, 0] ** 2 / leading.shape[1]


def fit_valley(positions: Floats, inside: Flags, local: Floats, margin: float) -> Valley:
    """The clearest valley among the rows `inside`. The first three have an entry for each row."""
    rows = np.flatnonzero(inside)
    rows = rows[positions[rows].argsort()]
    score, cut, start, middle, end = _scan(positions[rows], local[rows], margin)
    p = SEARCHES * len(inside) ** SEARCH_POWER * np.exp(-min(score, 700)) if score else 1
    return Valley(float(p), rows, positions[rows], cut, rows[start:middle], rows[middle:end])


def find_valleys(scores: Floats, bend: float, rated: bool = False) -> list[Valley]:
    """The valleys among these rows by principal components, the clearest first.

    `bend` is as in `Shape`. `rated` says that rows pile up at a floor and a ceiling on any axis.
    """
    count, local = len(scores), local_variances(scores)
    view = np.ascontiguousarray(scores[:, : view_width(count)])
    everywhere, longest = np.ones(count, bool), scores[:, 0].var()

    def fit(positions: Floats, inside: Flags) -> Valley:
        piled = max(rated, bend * positions.var() / longest)  # a band runs along its longest axes
        return fit_valley(positions, inside, local, 1 + MARGIN * piled)

    def turn(valley: Valley) -> Valley:
        positions = view @ discriminant(view[valley.left], view[valley.right])
        return fit(positions, np.bincount(valley.rows, minlength=count) > 0)

    def clearest(valleys: list[Valley]) -> list[Valley]:
        return sorted((each for each in valleys if len(each.left)), key=lambda each: each.p)

    axes = [(positions, everywhere) for positions in view.T[:3]]
    if view.shape[1] > 1:
        for positions, inside in _between_slices(scores, view):
            axes += [(positions, inside)] * (not inside.all())
            axes += [(positions, everywhere)]
    found = finalists = clearest([fit(*axis) for axis in axes])
    for _ in range(TURNS):
        finalists = clearest([turn(valley) for valley in finalists[:FINALISTS]])
        found = clearest(found + finalists)
    return found
