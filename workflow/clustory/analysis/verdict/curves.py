"""Whether the rows lie along one winding curve, which any projection bunches into false groups."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.verdict.dense_paths import spanning_tree
from clustory.records.base import Floats

CURVE_COMPONENTS, MAX_CURVE_ROWS = 4, 1000
KNOT_COUNTS, MIN_ROWS_PER_KNOT = (6, 9, 14, 20, 30), 2
# Any cloud is fitted better by more knots, so its scatter is multiplied by this power of them.
KNOT_PENALTY = 0.15
MIN_IN_CHAIN = 0.85
FULL_BEND = 0.25  # the share of a line's scatter that the path must save
MIN_SMOOTHNESS = 0.35  # times the share of the scatter that the path leaves: a thick one needs more
# A row and its neighbours are in line if one axis holds this share of their variance. Along a line
# the last is under 3 times as far as the second; at MAX_REACH times, they are two tight sets.
NEIGHBOURS, IN_LINE, MAX_REACH = 5, 0.9, 4


class Shape(NamedTuple):
    """How far some rows are from a straight cloud."""

    bend: float  # from 0, if a line fits them best, to 1
    is_curve: bool


def _is_string(points: Floats) -> bool:
    """Whether many rows are in line with their neighbours, though the table is no straight line."""
    neighbours, distances = nearest(points, points, NEIGHBOURS + 1)
    around = points[neighbours] - points[neighbours].mean(axis=1, keepdims=True)
    variances = np.linalg.eigvalsh(around.transpose(0, 2, 1) @ around)
    in_line = variances[:, -1] > IN_LINE * variances.sum(axis=1)
    in_line &= distances[:, -1] < MAX_REACH * distances[:, 2]
    return bool(in_line.mean() > 1 / 3 and points[:, 0].var() < IN_LINE * points.var(axis=0).sum())


def _scatter(points: Floats, knots: Floats) -> float:
    """The root mean square distance to the path through the knots, with its ends continued."""
    steps = np.diff(knots, axis=0)
    lengths = np.linalg.norm(steps, axis=1) + 1e-12
    along = (points @ steps.T - (knots[:-1] * steps).sum(axis=1)) / lengths
    beyond = along - np.clip(along, [-np.inf, *0 * lengths[1:]], [*lengths[:-1], np.inf])
    squared = cdist(points, knots[:-1], "sqeuclidean") - along**2 + beyond**2
    return float(np.sqrt(np.maximum(squared.min(axis=1), 0).mean()))


def shape_of(scores: Floats) -> Shape:
    """The shape of these rows by principal components.

    A path joins the means of runs of rows, in their order from one end of the spanning tree. If it
    fits better than a line, the rows are bent. If it also runs straight on, in even steps, they lie
    on a curve: a path through groups turns sharply, and leaps between them.
    """
    points = scores[:MAX_CURVE_ROWS, :CURVE_COMPONENTS]
    # A string may be too sparse for the spanning tree to follow.
    if len(points) >= 4 * NEIGHBOURS and _is_string(
        scores[:MAX_CURVE_ROWS, : 2 * CURVE_COMPONENTS]
    ):
        return Shape(1.0, True)
    count = len(points)
    parents, lengths = spanning_tree(points)
    tree = csr_array((lengths + 1e-9, (np.arange(count), parents)), shape=(count, count))
    end = dijkstra(tree, directed=False, indices=0).argmax()
    ordered = points[dijkstra(tree, directed=False, indices=end).argsort()]
    variances = points.var(axis=0)
    least = off_line = np.sqrt(variances[1:].sum())
    steps = None
    for knot_count in KNOT_COUNTS:
        if count >= MIN_ROWS_PER_KNOT * knot_count:
            knots = np.array([run.mean(axis=0) for run in np.array_split(ordered, knot_count)])
            penalty = knot_count**KNOT_PENALTY * count / (count - knot_count)
            if (scatter := penalty * _scatter(points, knots)) < least:
                least, steps = scatter, np.diff(knots, axis=0)
    if steps is None:
        return Shape(0.0, False)
    lengths = np.linalg.norm(steps, axis=1) + 1e-12
    cosines = (steps[1:] * steps[:-1]).sum(axis=1) / (lengths[1:] * lengths[:-1])
    smoothness = cosines.mean() - lengths.std() / lengths.mean()
    is_smooth = smoothness > MIN_SMOOTHNESS * least / np.sqrt(variances.sum())
    # Too few rows make no smooth path, but on a curve nearly all lie in one chain of the tree.
    chain = dijkstra(tree, directed=False, indices=end, unweighted=True).max() + 1
    is_chain = count >= 4 * NEIGHBOURS and chain > MIN_IN_CHAIN * count
    return Shape(min((1 - least / off_line) / FULL_BEND, 1), bool(is_smooth or is_chain))
