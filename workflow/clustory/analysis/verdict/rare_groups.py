"""Groups too rare for a sample to show: knots among the outermost of all each group's rows."""

from collections.abc import Iterator

import numpy as np

from clustory.analysis.numerics.labels import centres_of
from clustory.analysis.numerics.matrices import rescaled, take
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.verdict.curves import shape_of
from clustory.analysis.verdict.tested_rows import Tested, choose_tested, component_scores
from clustory.analysis.verdict.valleys import MARGIN, MIN_GROUP_SIZE, Valley, fit_valley
from clustory.records.base import Flags, Floats, Ints

RARE_LEVEL = 1e-3  # ten times that of other further gaps, as only one axis is searched
MIN_APART = 3  # from a curve, in the knot's own distances to a neighbour
REFERENCE_ROWS, FAR_ROWS, SEED_ROWS = 50, 200, 5
MAX_GAIN = 10  # of a variable that hardly varies within the groups
MIN_HOST_ROWS, MAX_IN_ONE_HOST = 100, 5
NEAR_ROWS, MIN_NEAR_ROWS, MAX_TURNS = 2000, 20, 8


def find_rare_groups(tested: Tested, groups: Ints) -> Iterator[tuple[Valley, Ints]]:
    """Each knot that a valley parts from the rows round it, and its rows.

    `groups` has every row's group so far, from 0.
    """
    groups = groups.copy()
    with np.errstate(invalid="ignore"):
        centres = np.nan_to_num(centres_of(tested.points, groups + 1))
    # In units of the spread within the groups, so that what parts those does not hide the rest.
    within = (take(tested.points, tested.rows) - centres[groups[tested.rows]]).std(axis=0)
    unit = np.maximum(within, within.mean() / MAX_GAIN or 1)
    points, centres = rescaled(tested.points, centres[0], 1 / unit), (centres - centres[0]) / unit
    lengths = np.einsum("ij,ij->i", points, points)
    far, remote = _outermost(points, tested.rows, groups)
    # A rare group may be shared out among several hosts, so a seed takes rows of any.
    near, reach = nearest(points[far], points[far], SEED_ROWS)
    looseness = reach[:, -1] / (remote + 1e-300)
    for host in np.flatnonzero(np.bincount(groups) >= MIN_HOST_ROWS):
        for _ in range(MAX_IN_ONE_HOST):
            tightest = np.where(groups[far] == host, looseness, 1).argmin()
            if groups[far[tightest]] != host or looseness[tightest] >= 1:
                break
            seed = np.sort(far[near[tightest]])
            knot, beside = _grow(points, lengths, groups, centres, seed)
            taken = np.bincount(groups[knot], minlength=len(centres))
            if (2 * taken > np.bincount(groups, minlength=len(centres))).any():  # a known group
                break
            if not (valley := _valley(points[np.r_[knot, beside]], len(knot))):
                break
            groups[knot], centres = len(centres), np.vstack([centres, points[knot].mean(axis=0)])
            yield valley, knot


def _outermost(points: Floats, sample: Ints, groups: Ints) -> tuple[Ints, Floats]:
    """The rows of each group that lie furthest from a few of its own, and how far."""
    far, remote = [], []
    for group in np.unique(groups):
        rows, drawn = np.flatnonzero(groups == group), sample[groups[sample] == group]
        reference = points[drawn[:REFERENCE_ROWS] if len(drawn) else rows]
        distances = nearest(take(points, rows), reference, 3)[1].max(axis=1, initial=0)
        chosen = np.argsort(-distances, kind="stable")[: min(FAR_ROWS, len(rows) // 3)]
        far.append(rows[chosen])
        remote.append(distances[chosen])
    return np.concatenate(far), np.concatenate(remote)


def _along(offsets: Floats, inside: Flags, axes: Floats) -> Floats:
    """Rows by axes, from the knot's centre. A member is placed by the others, or it would lead."""
    own = inside * np.einsum("ij,ij->i", offsets, offsets) / (inside.sum() - 1)
    return np.asarray(offsets @ axes.T + own[:, None])


def _grow(
    points: Floats, lengths: Floats, groups: Ints, centres: Floats, knot: Ints
) -> tuple[Ints, Ints]:
    """The knot takes the rows that are nearer to it than to their own group's rows round it.

    Returns its rows, and those round it of the group that comes nearest.
    """
    ball, drawn_for = knot, 0
    for turn in range(MAX_TURNS):
        centre, count = points[knot].mean(axis=0), min(NEAR_ROWS + 8 * len(knot), len(points) - 1)
        if len(knot) > 3 * drawn_for:
            drawn_for = len(knot)
            ball = np.union1d(np.argpartition(lengths - points @ (2 * centre), count)[:count], knot)
        offsets, inside, hosts = points[ball] - centre, np.isin(ball, knot), groups[ball]
        members = (hosts == np.arange(len(centres))[:, None]) & ~inside
        sizes = members.sum(axis=1)
        # A group with few rows here is placed by all of its rows.
        near = (members @ offsets + SEED_ROWS * (centres - centre)) / (sizes + SEED_ROWS)[:, None]
        apart, along = (near**2).sum(axis=1), _along(offsets, inside, near)
        grown = ball[along[np.arange(len(ball)), hosts] < apart[hosts] / 2]
        is_lost = not MIN_GROUP_SIZE <= len(grown) < len(ball) / 2
        if is_lost or turn == MAX_TURNS - 1 or np.array_equal(grown, knot):
            break
        knot = grown
    host = np.where(sizes >= min(MIN_NEAR_ROWS, sizes.max()), apart, np.inf).argmin()
    return knot, ball[members[host]]


def _valley(points: Floats, members: int) -> Valley | None:
    """That between the first `members` rows and the rest, if it is clear."""

    def fit(values: Floats, inside: Flags, bend: float) -> Valley | None:
        if min(inside.sum(), (~inside).sum()) < MIN_GROUP_SIZE:
            return None
        offsets = values - values[inside].mean(axis=0)
        axis = offsets[~inside].mean(axis=0)
        apart = np.linalg.norm(axis) or 1
        positions = _along(offsets, inside, axis[None])[:, 0] / apart
        local = np.full(len(values), offsets[inside].var(axis=0).mean())
        found = fit_valley(positions, np.ones(len(values), bool), local, 1 + MARGIN * bend)
        return (
            found
            if found.p <= RARE_LEVEL and np.median(positions[inside]) < found.cut < apart
            else None
        )

    if not fit(points, np.arange(len(points)) < members, 0):
        return None
    # Copies and tied values make knots too, so it must hold without them.
    tested = choose_tested(points, 0)
    inside, (bend, is_curve) = tested.rows < members, shape_of(component_scores(tested.sample))
    found = fit(tested.sample, inside, bend)
    if found and (is_curve or bend):  # the end of a curve lies across a valley, but is joined on
        own = tested.sample[inside]
        spacing = np.median(nearest(own, own, 1, skip_self=True)[1])
        return (
            found
            if nearest(own, tested.sample[~inside], 1)[1].min() > MIN_APART * spacing
            else None
        )
    return found
