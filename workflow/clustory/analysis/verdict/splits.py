"""A test for two groups in a small table, where each side alone is too small to show a valley.

As in SigClust, the best split of the first principal component is compared with simulated single
populations. These are flat, not Gaussian, since a flat population splits best of all with one peak.
"""

from functools import cache

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.verdict.tested_rows import component_scores
from clustory.analysis.verdict.valleys import MIN_GROUP_SIZE, Valley
from clustory.records.base import Floats, Ints

MAX_SPLIT_ROWS = 200  # with more, a valley shows as well
# Enough that even a pair's p can come well under 0.05. The first few settle most tables.
SIMULATIONS = (100, 4000)
PAIRED_KS, MAX_PAIRED_ROWS = (3, 4, 5, 6, 8, 12), 12  # the conditions of a small experiment
PAIR_SHARE = 0.05  # of the chance of a false alarm, for each pair
# Rows may lie on an arch if two components hold PLANAR_SHARE of the variance, or if a parabola
# explains ARCH_FIT of the second, beyond chance. Both were set on simulated half ellipses.
PLANAR_SHARE, ARCH_FIT = 0.9, 0.25
ARCH_PENALTY = 2  # a squashed arch splits a little better than the half circle that is simulated


def separations(ordered: Floats) -> tuple[Floats, Ints]:
    """For sorted samples in rows: the best distance between two sides, and the left side's size.

    It is measured in the sum of the sides' standard deviations, so a long tail does not count.
    """
    count = ordered.shape[1]
    fewest = max(MIN_GROUP_SIZE, count // 8)
    left = np.arange(fewest, count - fewest + 1)
    sums, squares = ordered.cumsum(axis=1), (ordered**2).cumsum(axis=1)

    def side(total: Floats, square: Floats, size: Ints) -> tuple[Floats, Floats]:
        return total / size, np.sqrt(np.maximum(square - total**2 / size, 1e-24) / (size - 1))

    low, low_spread = side(sums[:, left - 1], squares[:, left - 1], left)
    high, high_spread = side(
        sums[:, -1:] - sums[:, left - 1], squares[:, -1:] - squares[:, left - 1], count - left
    )
    ratios = (high - low) / (low_spread + high_spread)
    return ratios.max(axis=1), left[ratios.argmax(axis=1)]


@cache
def _null_separations(count: int, arched: bool, draws: int) -> Floats:
    """Separations in a flat population, or in a flat half circle projected on any line."""
    rng = np.random.default_rng(count)
    values = rng.random((draws, count))
    if arched:
        values = np.cos(np.pi * (values + rng.random((draws, 1))))
    return separations(np.sort(values, axis=1))[0]


def _may_be_arched(scores: Floats) -> bool:
    """Whether the rows lie nearly in a plane, or on a parabola or ellipse in components 1 and 2."""
    if scores.shape[1] < 2:
        return False
    if scores[:, :2].var(axis=0).sum() > PLANAR_SHARE * scores.var(axis=0).sum():
        return True
    first, second = scores.T[:2]
    powers, bends = np.vander(first / first.std(), 3), np.column_stack([second, second**2])
    residuals = bends - powers @ np.linalg.lstsq(powers, bends)[0]
    explained = 1 - residuals.var(axis=0) / bends.var(axis=0)
    return bool(explained.max() > ARCH_FIT + 4 / len(scores))


def split_rows(rows: Ints, positions: Floats, arched: bool, share: float = 1) -> Valley:
    """The best split of these rows at these positions. Its p is divided by `share`."""
    rows, ordered = rows[positions.argsort()], np.sort(positions)
    (separation,), (left,) = separations(ordered[None])
    for draws in SIMULATIONS:
        as_good = np.count_nonzero(_null_separations(len(ordered), arched, draws) >= separation)
        if as_good > draws / 5:
            break
    p = (as_good + 1) / (draws + 1) / share * (ARCH_PENALTY if arched else 1)
    cut = float(ordered[left - 1 : left + 1].mean())
    return Valley(float(p), rows, ordered, cut, rows[:left], rows[left:])


def _closest_pair(points: Floats, labels: Ints) -> Ints:
    """The rows of the two nearest of k clusters. Among many groups, only a pair splits cleanly."""
    centres, sizes = centres_of(points, labels), sizes_of(labels)
    distances = cdist(centres, centres)
    usable = (np.minimum.outer(sizes, sizes) >= MIN_GROUP_SIZE) & (distances > 0)
    pair = np.unravel_index(np.where(usable, distances, np.inf).argmin(), distances.shape)
    return np.flatnonzero(np.isin(labels - 1, pair) & usable.any())


def find_splits(scores: Floats, bent: bool) -> list[Valley]:
    """Of the first of these principal components, and of the first of some small pairs of clusters.

    `bent` says that one population may well be arched, as a floor and a ceiling make ratings.
    """
    arched, tree = bent or _may_be_arched(scores), ward(scores)
    splits = [split_rows(np.arange(len(scores)), scores[:, 0], arched)]
    for k in PAIRED_KS:
        rows = _closest_pair(scores, fcluster(tree, k, "maxclust"))
        if 0 < len(rows) <= MAX_PAIRED_ROWS:
            splits.append(
                split_rows(rows, component_scores(scores[rows])[:, 0], arched, PAIR_SHARE)
            )
    return splits
