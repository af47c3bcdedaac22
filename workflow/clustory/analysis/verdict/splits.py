"""A test for tables with too few rows to hold some of them out.

Principal components are chosen for variance, not for gaps, so every row can be used. As in
SigClust, the best split in two is compared with simulated single populations. These are flat, not
Gaussian, since a flat population splits best of all those with one peak.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.pca import leading_scores
from clustory.records.base import Floats, Ints

MIN_GROUP_SIZE = 3  # the fewest rows whose spread means anything
SIMULATIONS = 4000  # so that even a pair's p can come well under 0.05
# How the chance of a false alarm is shared among the axes tried. Most groups show on the first.
FIRST_SHARE, SECOND_SHARE, PAIR_SHARE = 0.6, 0.1, 0.05
PAIRED_KS = (3, 4, 5, 6)  # the usual numbers of conditions in a small experiment
# Rows may lie on an arch if two components hold PLANAR_SHARE of the variance, or if a parabola
# explains ARCH_FIT of the second, beyond chance. Both were set on simulated half ellipses.
PLANAR_SHARE, ARCH_FIT = 0.9, 0.25
ARCH_PENALTY = 2  # a squashed arch splits a little better than the half circle that is simulated


@dataclass(frozen=True)
class Split:
    """The best place to cut the rows in two, along one axis."""

    p: float
    positions: Floats
    cut: float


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
def _null_separations(count: int, arched: bool) -> Floats:
    """Separations in a flat population, or in a flat half circle projected on any line."""
    rng = np.random.default_rng(count)
    values = rng.random((SIMULATIONS, count))
    if arched:
        values = np.cos(np.pi * (values + rng.random((SIMULATIONS, 1))))
    return separations(np.sort(values, axis=1))[0]


def _may_be_arched(points: Floats, scores: Floats) -> bool:
    """Whether the rows lie nearly in a plane, or on a parabola or ellipse in components 1 and 2."""
    if scores.shape[1] < 2:
        return False
    if scores.var(axis=0).sum() > PLANAR_SHARE * points.var(axis=0).sum():
        return True
    first, second = scores.T
    powers, bends = np.vander(first / first.std(), 3), np.column_stack([second, second**2])
    residuals = bends - powers @ np.linalg.lstsq(powers, bends)[0]
    explained = 1 - residuals.var(axis=0) / bends.var(axis=0)
    return bool(explained.max() > ARCH_FIT + 4 / len(points))


def _split(positions: Floats, arched: bool, share: float) -> Split:
    ordered = np.sort(positions)
    (separation,), (left,) = separations(ordered[None])
    as_good = np.count_nonzero(_null_separations(len(ordered), arched) >= separation)
    p = (as_good + 1) / (SIMULATIONS + 1) / share * (ARCH_PENALTY if arched else 1)
    return Split(float(p), positions, float(ordered[left - 1 : left + 1].mean()))


def _closest_pair(points: Floats, labels: Ints) -> Floats:
    """The rows of the two nearest of k clusters. Among many groups, only a pair splits cleanly."""
    centres, sizes = centres_of(points, labels), sizes_of(labels)
    distances = cdist(centres, centres)
    usable = (np.minimum.outer(sizes, sizes) >= MIN_GROUP_SIZE) & (distances > 0)
    if not usable.any():
        return points[:0]
    pair = np.unravel_index(np.where(usable, distances, np.inf).argmin(), distances.shape)
    return points[np.isin(labels - 1, pair)]


def best_split(points: Floats, rated: bool) -> Split:
    """Try the first two components and the first of some pairs of clusters.

    `rated` says that the variables are ratings, whose floor and ceiling bend a trait into an arch.
    """
    scores = leading_scores(points, 2)
    arched = rated or _may_be_arched(points, scores)
    axes = list(zip(scores.T, (FIRST_SHARE, SECOND_SHARE), strict=False))
    closest = (_closest_pair(points, 1 + labels) for labels in cut_tree(ward(points), PAIRED_KS).T)
    axes += [(leading_scores(pair, 1)[:, 0], PAIR_SHARE) for pair in closest if len(pair)]
    splits = [_split(axis, arched, share) for axis, share in axes]
    return min(splits, key=lambda split: split.p)
