"""The groups that gaps separate: the rows are divided at the clearest gap until none is left."""

from dataclasses import dataclass, field, replace

import numpy as np

from clustory.analysis.numerics.inverted_lists import nearly_nearest
from clustory.analysis.numerics.labels import by_size, centres_of
from clustory.analysis.numerics.matrices import rescaled
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.verdict.curves import shape_of
from clustory.analysis.verdict.dense_paths import find_dense_paths, watershed
from clustory.analysis.verdict.rare_groups import find_rare_groups
from clustory.analysis.verdict.splits import MAX_SPLIT_ROWS, find_splits
from clustory.analysis.verdict.tested_rows import (
    MAX_TESTED_VARIABLES,
    TESTED_COMPONENTS,
    Tested,
    component_scores,
)
from clustory.analysis.verdict.valleys import MAX_TREE_ROWS, Valley, find_valleys
from clustory.records.associations import LEVEL
from clustory.records.base import Flags, Floats, Ints
from clustory.records.verdict import Evidence

ACROSS_A_GAP = "Position across the likeliest gap (SD)"
MIN_ROWS_TO_TEST = 8  # two groups of four, the smallest usual experiment
TESTS = 2  # the Bonferroni factor of the three tests, which seldom err on the same kind of table
# For gaps within groups. The clusters must respect each, so it is strict.
FURTHER_LEVEL = 1e-4
# A large table's rows take their group from a subsample, which is safe across a gap.
MAX_COMPARISONS, MIN_KEPT, MIN_KEPT_OF_GROUP = 300_000_000, 1500, 25


@dataclass(frozen=True)
class Gap:
    """The clearest candidate for a gap among some rows."""

    p: float = 1.0
    sides: Ints | None = None  # each row's side, from 0, if the gap is significant
    ps: Floats = field(default_factory=lambda: np.zeros(1))  # that each side stands apart by chance
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Division:
    """All that the search for gaps found."""

    p: float
    evidence: Evidence | None
    groups: Ints  # every row's, from 1
    ps: Floats  # groups by groups: the p of the gap that parts each two


def measured_points(matrix: Floats, scores: Floats, one_hot: Flags) -> Floats:
    """Where to look for gaps. Ties show only in the matrix; a wide one's components are reused."""
    if one_hot.any() and not one_hot.all():  # categories are apart by construction
        return matrix[:, ~one_hot]
    return matrix if matrix.shape[1] <= MAX_TESTED_VARIABLES else scores[:, :TESTED_COMPONENTS]


def _evidence(positions: Floats, cut: float, axis: str) -> Evidence:
    """With the place of the gap as 0, and in standard deviations of the positions."""
    positions, cut = (positions - cut) / (positions.std() or 1), 0.0
    sides = positions[positions <= cut], positions[positions > cut]
    return Evidence(positions, [float(np.median(s)) if len(s) else cut for s in sides], cut, axis)


def _saddle_gap(points: Floats, on_curve: bool, threads: int) -> Gap:
    paths = find_dense_paths(points, LEVEL / TESTS, on_curve, threads)
    if len(paths.ps) == 1:
        return Gap(TESTS * paths.p)
    # Half of each side's rows mark its outline, and the others are placed between the two.
    inside = paths.groups == np.where(paths.ps, paths.ps, 1).argmin()
    group, rest = points[inside], points[~inside]
    shown = np.vstack([group[1::2], rest[1::2]])
    to_group, to_rest = (nearest(shown, side[::2], 1)[1][:, 0] for side in (group, rest))
    axis = "Distance to the best-separated group, minus that to the rest (SD)"
    evidence = _evidence(to_group - to_rest, 0.0, axis)
    return Gap(TESTS * paths.p, paths.groups, TESTS * paths.ps, evidence)


def _sides_of(valley: Valley, scores: Floats) -> Ints:
    """A gap may be straight only in a corridor. The border then runs where rows are sparsest."""
    sides = np.full(len(scores), -1)
    if len(valley.rows) == len(scores):
        sides[valley.rows] = valley.positions > valley.cut
        return sides
    sides[valley.left], sides[valley.right] = 0, 1
    return watershed(scores, sides)


def _straight_gap(scores: Floats, bend: float, rated: bool, further: bool) -> Gap:
    valleys, level = find_valleys(scores, bend, rated), FURTHER_LEVEL if further else LEVEL
    if not further and len(scores) <= MAX_SPLIT_ROWS:
        valleys += find_splits(scores, rated or bend > 0)
        valleys.sort(key=lambda valley: valley.p)
    if not valleys:
        return Gap()
    best = valleys[0]
    evidence = _evidence(best.positions, best.cut, ACROSS_A_GAP)
    clear = [valley for valley in valleys if TESTS * valley.p <= level]
    if not clear:
        return Gap(TESTS * best.p, evidence=evidence)
    used = next((valley for valley in clear if len(valley.rows) == len(scores)), best)
    return Gap(TESTS * best.p, _sides_of(used, scores), np.full(2, TESTS * used.p), evidence)


def _clearest_gap(points: Floats, rated: bool, further: bool, threads: int = 1) -> Gap:
    """By the tests that suit these rows. A `further` gap can only be a valley."""
    if len(points) < MIN_ROWS_TO_TEST or not np.ptp(points, axis=0).any():
        return Gap()
    scores = component_scores(points)
    (bend, is_curve), gaps = shape_of(scores), [Gap()]
    # Ratings pile up at their floor and ceiling, which makes peaks of density in one population.
    if not further and not rated:
        gaps.append(_saddle_gap(points, is_curve, threads))
    if not is_curve:
        gaps.append(_straight_gap(scores, bend, rated, further))
    used = next((gap for gap in gaps if gap.sides is not None), gaps[0])
    drawn = min(gaps, key=lambda gap: (gap.evidence is None, gap.p))
    return replace(used, p=min(gap.p for gap in gaps), evidence=drawn.evidence)


def _part(ps: Floats, group: int, side_ps: Floats) -> Floats:
    """The p of each two groups, once this one keeps a gap's first side and the others follow."""
    origins = np.r_[np.arange(len(ps)), np.full(len(side_ps) - 1, group)]
    parted, sides = ps[np.ix_(origins, origins)], np.flatnonzero(origins == group)
    parted[np.ix_(sides, sides)] = np.maximum.outer(side_ps, side_ps)
    return parted


def _cut_up(sample: Floats, first: Gap, rated: bool) -> tuple[Ints, Floats]:
    """Labels from 0, once each side of the `first` gap has no other, and the p of each two."""
    labels = np.zeros(len(sample), np.int64)
    ps: Floats = np.ones((1, 1))
    pending: list[tuple[Ints, Gap]] = [(np.arange(len(sample)), first)]
    while pending:
        rows, gap = pending.pop()
        if gap.sides is not None:
            group = labels[rows[0]]
            labels[rows] = np.where(gap.sides, len(ps) - 1 + gap.sides, group)
            ps = _part(ps, group, gap.ps)
            parts = (rows[gap.sides == side] for side in range(len(gap.ps)))
            pending += [(r, _clearest_gap(sample[r], rated, further=True)) for r in parts]
    return labels, ps


def _stretch(tested: Tested, labels: Ints) -> Tested:
    """Scaling shrinks the variables in which groups differ. This gives them their weight back."""
    within = tested.sample - centres_of(tested.sample, labels + 1)[labels]
    weights = (tested.sample.std(axis=0) + 1e-6) / (within.std(axis=0) + 1e-6)
    return replace(
        tested, points=rescaled(tested.points, 0, weights), sample=tested.sample * weights
    )


def _extend(tested: Tested, labels: Ints, threads: int) -> Ints:
    """Give every row, without jitter, the group of its nearest tested row."""
    wanted = max(MAX_COMPARISONS / len(tested.points), MIN_KEPT)
    pieces = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    kept = np.concatenate(stratified_rows(pieces, wanted, MIN_KEPT_OF_GROUP))
    marked = tested.points[tested.rows[kept]]
    return labels[kept][nearly_nearest(tested.points, marked, 1, threads)[:, 0]]


def divide(tested: Tested, rated: bool = False, threads: int = 1) -> Division:
    """Every row's group. `rated` says that most variables are ratings."""
    first = _clearest_gap(tested.sample, rated, further=False, threads=threads)
    p, evidence = first.p, first.evidence
    labels, ps = _cut_up(tested.sample, first, rated)
    groups: Ints = np.zeros(len(tested.points), np.int64)
    if labels.any():
        tested = _stretch(tested, labels)
        groups = _extend(tested, labels, threads)
    is_large = len(labels) > MAX_TREE_ROWS
    for valley, rows in find_rare_groups(tested, groups) if is_large else []:
        host = int(np.bincount(groups[rows]).argmax())
        groups[rows], ps = len(ps), _part(ps, host, np.full(2, valley.p))
        if valley.p < p:
            p, evidence = valley.p, _evidence(valley.positions, valley.cut, ACROSS_A_GAP)
    if p <= LEVEL and not np.ptp(groups):  # only the jitter parted the rows
        p = 1.0
    numbered = by_size(groups)
    order = groups[np.unique(numbered, return_index=True)[1]]
    return Division(p, evidence, numbered, ps[np.ix_(order, order)])
