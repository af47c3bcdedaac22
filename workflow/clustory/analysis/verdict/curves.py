"""Whether the rows lie along one curve, which any projection bunches into false groups."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import centres_of
from clustory.analysis.verdict.dense_paths import spanning_tree
from clustory.records.base import Floats

CURVE_COMPONENTS, MAX_CURVE_ROWS = 4, 600
KNOT_COUNTS, MIN_ROWS_PER_KNOT = (6, 9, 14, 20, 30), 2
# Any cloud is fitted better by more knots, so its scatter is multiplied by this power of them.
KNOT_PENALTY = 0.15
BEND = (0.25, 0.45)  # the smoothness of the coarsest path from which a bend counts, and fully
# A curve's smoothness, if the path leaves none of a line's squared scatter, and if it leaves all.
MIN_SMOOTHNESS = (0.1, 0.4)
# The shares of the rows in one chain from which a bend counts, and counts fully, and of a curve.
CHAIN_BEND, MIN_IN_CHAIN, MIN_ROWS_FOR_CHAIN = (0.55, 0.7), 0.76, 20
MAX_LEAP = 1.8  # times the longest step that evenly scattered rows are expected to have


class Shape(NamedTuple):
    """How much some rows look like one continuum."""

    bend: float  # from 0 to 1, if even a thick band runs smoothly on
    is_curve: bool


def _shortest_path(knots: Floats) -> Floats:
    """The knots in an order that no reversal of a stretch would shorten (2-opt)."""
    # A further knot, at no distance from any other, closes the path.
    distances = np.pad(cdist(knots, knots), (0, 1))
    order = np.arange(-1, len(knots) + 1)
    while True:
        starts, ends = order[:-1], order[1:]
        lengths = distances[starts, ends]
        rejoined = distances[starts[:, None], starts] + distances[ends[:, None], ends]
        gains = np.triu(lengths[:, None] + lengths - rejoined, 1)
        first, last = divmod(int(gains.argmax()), len(gains))
        if gains[first, last] < 1e-9:
            return knots[order[1:-1]]
        order[first + 1 : last + 1] = order[last:first:-1].copy()


def _project(points: Floats, knots: Floats) -> tuple[Floats, float]:
    """Each row's place along the path, with its ends continued, and their scatter around it."""
    steps = np.diff(knots, axis=0)
    lengths = np.linalg.norm(steps, axis=1) + 1e-12
    along = (points @ steps.T - (knots[:-1] * steps).sum(axis=1)) / lengths
    within = np.clip(along, [-np.inf, *0 * lengths[1:]], [*lengths[:-1], np.inf])
    squared = cdist(points, knots[:-1], "sqeuclidean") - along**2 + (along - within) ** 2
    nearest = np.arange(len(points)), squared.argmin(axis=1)
    places = (within + lengths.cumsum() - lengths)[nearest]
    return places, float(np.sqrt(np.maximum(squared[nearest], 0).mean()))


def _fit_path(points: Floats, slices: Floats, count: int) -> tuple[float, float]:
    """The scatter and the smoothness of a path of `count` knots that follows the slices' centres.

    Its knots are the means of equal runs of rows. Through groups, it then turns sharply and leaps.
    """
    places, _ = _project(points, _shortest_path(slices))
    runs = np.array_split(points[places.argsort(kind="stable")], count)
    knots = np.array([run.mean(axis=0) for run in runs])
    steps = np.diff(knots, axis=0)
    lengths = np.linalg.norm(steps, axis=1) + 1e-12
    cosines = (steps[1:] * steps[:-1]).sum(axis=1) / (lengths[1:] * lengths[:-1])
    penalty = count**KNOT_PENALTY * len(points) / (len(points) - count)
    return penalty * _project(points, knots)[1], cosines.mean() - lengths.std() / lengths.mean()


def _backbone(points: Floats) -> Floats:
    """The steps along the spanning tree's path of most rows."""
    count, (parents, _) = len(points), spanning_tree(points)
    tree = csr_array((np.ones(count), (np.arange(count), parents)), shape=(count, count))
    start = dijkstra(tree, directed=False, indices=0).argmax()
    hops, before = dijkstra(tree, directed=False, indices=start, return_predecessors=True)
    path = [hops.argmax()]
    while path[-1] != start:
        path.append(before[path[-1]])
    return np.asarray(np.linalg.norm(np.diff(points[path], axis=0), axis=1))


def shape_of(scores: Floats) -> Shape:
    """The shape of these rows by principal components, from paths of ever more knots.

    They lie on a curve if a path fits them better than a line does, and runs straight on in even
    steps. The thicker the band, the smoother it must be.
    """
    points = scores[:MAX_CURVE_ROWS, :CURVE_COMPONENTS]
    counts = [count for count in KNOT_COUNTS if MIN_ROWS_PER_KNOT * count <= len(points)]
    if not counts or not np.ptp(points, axis=0).any():
        return Shape(0.0, False)
    tree = ward(points)
    fits = [_fit_path(points, centres_of(points, fcluster(tree, k, "maxclust")), k) for k in counts]
    scatter, smoothness = np.array(fits).T
    left = scatter**2 / (points.var(axis=0)[1:].sum() + 1e-24)
    bend = float(np.interp(smoothness[0], BEND, [0, 1]))
    if points.shape[1] == 1 or left.min() >= 1:
        return Shape(bend, False)
    steps = _backbone(points)
    # Too few rows make no smooth path, but on a curve most are in one chain.
    chain = (len(steps) + 1) / len(points) * (len(points) >= MIN_ROWS_FOR_CHAIN)
    bend = max(bend, float(np.interp(chain, CHAIN_BEND, [0, 1])))
    is_smooth = ((left < 1) & (smoothness > np.interp(left, [0, 1], MIN_SMOOTHNESS))).any()
    leaps = steps[2:-2].max(initial=0) > MAX_LEAP * np.log(len(steps)) * steps.mean()
    return Shape(bend, bool((chain > MIN_IN_CHAIN or is_smooth) and not leaps))
