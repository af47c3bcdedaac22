"""What lies between each two neighbouring clusters: a gap, an overlap, or nothing.

The verdict is the gate. Gaps are sought only if it found one, and overlaps only if it found
groups, so the borders never claim more than it does. What it found is always among them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import centres_of, cross_table, sizes_of
from clustory.analysis.numerics.matrices import take
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.verdict.curves import Shape, shape_of
from clustory.analysis.verdict.grading import (
    MIN_P,
    MIN_ROWS_TO_DENY,
    joint_p,
    overlap_tests,
    tested_rows,
)
from clustory.analysis.verdict.splits import MAX_PAIRED_ROWS, PAIR_SHARE, split_rows
from clustory.analysis.verdict.tested_rows import (
    TESTED_COMPONENTS,
    Tested,
    component_scores,
    ordered_sample,
)
from clustory.analysis.verdict.valleys import (
    MARGIN,
    MIN_GROUP_SIZE,
    corridor,
    discriminant,
    fit_valley,
    local_variances,
    view_width,
)
from clustory.records.associations import LEVEL
from clustory.records.base import Flags, Floats, Ints
from clustory.records.verdict import Border, Verdict

SAMPLED_ROWS, MIN_SAMPLED_OF_CLUSTER = 3000, 25
# Clusters are neighbours if this share of the smaller one's links to near rows join the two.
LINKS, MIN_LINKED = 5, 0.03
MAX_SHARED = 0.25  # of two clusters' members may lie in the same groups, if a gap is to part them
WINDOW = 0.25  # either side of a centre or a border, as a share of the centres' distance


def _neighbours(points: Floats, labels: Ints) -> list[tuple[int, int]]:
    """Pairs of clusters, from 0: those that touch, and enough of the nearest to connect all."""
    near = nearest(points, points, LINKS, skip_self=True)[0]
    links = np.zeros((labels.max(),) * 2)
    np.add.at(links, (labels[:, None] - 1, labels[near] - 1), 1 / near.shape[1])
    sizes, centres = sizes_of(labels), centres_of(points, labels)
    touch = links + links.T >= MIN_LINKED * np.minimum.outer(sizes, sizes)
    distances = cdist(centres, centres)
    tree = minimum_spanning_tree(1 + distances / (distances.max() or 1)).toarray()
    return [(int(a), int(b)) for a, b in np.argwhere(np.triu(touch | (tree + tree.T > 0), 1))]


def _across(points: Floats, labels: Ints, a: int, b: int) -> tuple[Floats, Flags]:
    """Each row's position from cluster a to b (numbered from 1), and which lie in their corridor.

    Other clusters' rows count too: two slices of a cloud alone narrow where they meet.
    """
    pair = points[(labels == a) | (labels == b)]
    centred = pair - pair.mean(axis=0)
    view = points @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, : view_width(len(pair))]
    present, dense = np.unique(labels, return_inverse=True)
    inside = corridor(points, centres_of(points, dense + 1), *np.searchsorted(present, [a, b]))
    return view @ discriminant(view[labels == a], view[labels == b]), inside


def _density(points: Floats, labels: Ints, a: int, b: int) -> float:
    """The rows where the two clusters meet, as a share of those at the sparser one's centre."""
    positions, inside = _across(points, labels, a, b)
    first, second = positions[labels == a], positions[labels == b]
    meeting = np.quantile(np.r_[first, second], (len(first) - 0.5) / (len(first) + len(second) - 1))
    places = np.array([first.mean(), meeting, second.mean()])
    near = np.abs(positions[inside, None] - places) <= WINDOW * (places[2] - places[0])
    start, middle, end = near.sum(axis=0)
    return float(middle / max(min(start, end), 1))


@dataclass
class _Part:
    """The rows of one group between gaps, as the verdict's tests would see them."""

    matrix: Floats
    one_hot: Flags
    rows: Ints
    tested: Tested

    @cached_property
    def scores(self) -> Floats:
        return component_scores(self.tested.sample)

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.scores)

    @cached_property
    def local(self) -> Floats:
        return local_variances(self.scores)

    @cached_property
    def overlap_p(self) -> float:
        return joint_p(overlap_tests(self.matrix, self.one_hot, self.tested)) or 1.0

    def gap_p(self, labels: Ints, a: int, b: int) -> float:
        """Of a gap that has most of each cluster on its own side."""
        labels = labels[self.rows[self.tested.rows]]
        first, second = labels == a, labels == b
        if min(first.sum(), second.sum()) < MIN_GROUP_SIZE or self.shape.is_curve:
            return 1.0
        rows = np.flatnonzero(first | second)
        if len(rows) <= MAX_PAIRED_ROWS:
            positions: Floats = np.zeros(len(labels))
            positions[rows] = component_scores(self.scores[rows])[:, 0]
            valley = split_rows(rows, positions[rows], False, PAIR_SHARE)
        else:
            positions, inside = _across(self.scores, labels, a, b)
            valley = fit_valley(positions, inside, self.local, 1 + MARGIN * self.shape.bend)
        ends = np.median(positions[first]), np.median(positions[second])
        return max(valley.p, MIN_P) if min(ends) < valley.cut < max(ends) else 1.0


def find_borders(
    verdict: Verdict,
    labels: Ints,
    points: Floats,
    space: Callable[[], tuple[Floats, Floats, Flags]],
    seed: int,
    parts: dict[frozenset[int], _Part] | None = None,
) -> list[Border]:
    """The border of each two neighbouring clusters. With two or more, each is in some border.

    Args:
        verdict: On all the observations.
        labels: Each observation's cluster, from 1.
        points: Observations by the components in which neighbours are sought.
        space: Gives the matrix, scores and one-hot flags that the verdict was tested in.
        seed: As for the verdict.
        parts: An empty dict, through which calls on one verdict share their slowest work.
    """
    if labels.max() == 1:
        return []
    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes_of(labels))[:-1])
    some = np.concatenate(stratified_rows(members, SAMPLED_ROWS, MIN_SAMPLED_OF_CLUSTER))
    sample = np.asarray(points[some, :TESTED_COMPONENTS], float)
    borders = [
        Border(a + 1, b + 1, "none", 1.0, _density(sample, labels[some], a + 1, b + 1))
        for a, b in _neighbours(sample, labels[some])
    ]
    if verdict.groups is not None:
        return _among_gaps(borders, verdict, labels, space, seed, {} if parts is None else parts)
    # The thinnest border stands for the verdict, if that saw groups overlap and no border dips.
    dip = max(min(border.density for border in borders), np.nextafter(1, 0))
    p = 1.0 if verdict.overlap_p is None else verdict.overlap_p
    return [_with_overlap(border, p) if border.density <= dip else border for border in borders]


def _with_overlap(border: Border, p: float) -> Border:
    return replace(border, evidence="overlap" if p <= LEVEL else "none", p=p)


def _among_gaps(
    borders: list[Border],
    verdict: Verdict,
    labels: Ints,
    space: Callable[[], tuple[Floats, Floats, Flags]],
    seed: int,
    parts: dict[frozenset[int], _Part],
) -> list[Border]:
    """Clusters in different groups have the verdict's gap. Those in one are tested within it."""
    groups, group_ps, space = verdict.groups, verdict.group_ps, cache(space)
    assert groups is not None and group_ps is not None
    shares = cross_table(labels, groups) / sizes_of(labels)[:, None]
    sets = not 0 < verdict.tight_sets < MIN_ROWS_TO_DENY

    def part(homes: frozenset[int]) -> _Part:
        matrix, scores, one_hot = space()
        rows = np.flatnonzero(np.isin(groups - 1, list(homes)))
        rows = rows[ordered_sample(scores[rows, :TESTED_COMPONENTS], seed)]
        own = take(matrix, rows)
        return _Part(own, one_hot, rows, tested_rows(own, scores[rows], one_hot, seed, 1, sets))

    def test(border: Border) -> Border:
        pair = shares[[border.a - 1, border.b - 1]]
        first, second = pair.argmax(axis=1).tolist()
        if first != second and pair.min(axis=0).sum() < MAX_SHARED:
            return replace(border, evidence="gap", p=float(group_ps[first, second]))
        if border.density >= 1:
            return border
        homes = frozenset([first, second])
        within = parts[homes] = parts.get(homes) or part(homes)
        if (p := within.gap_p(labels, border.a, border.b)) <= LEVEL:
            return replace(border, evidence="gap", p=p)
        return _with_overlap(border, within.overlap_p) if first == second else border

    return [test(border) for border in borders]
