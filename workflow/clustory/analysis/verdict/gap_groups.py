"""The groups that gaps separate: first gaps of any shape, then straight ones within each group."""

import numpy as np

from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.verdict.dense_paths import find_dense_paths, watershed
from clustory.analysis.verdict.straight_gaps import (
    MIN_ROWS_TO_HOLD_OUT,
    Detours,
    choose_valley,
    straight_gap_p,
    view_of,
)
from clustory.analysis.verdict.tested_rows import (
    MAX_TESTED_VARIABLES,
    TESTED_COMPONENTS,
    Tested,
    choose_tested,
)
from clustory.analysis.verdict.valleys import Valley
from clustory.records.base import Flags, Floats, Ints

# A cut through all the rows is seldom significant by chance, so it can have the laxer level.
# Both levels were set on the benchmark shapes.
CUT_LEVEL, CORRIDOR_LEVEL = 0.075, 0.025
# Outside this range of the in-sample z, cross-validation gives the same answer and is skipped.
MIN_Z, MAX_CHECKED_Z = 2.8, 6
# A large table's rows take their group from a subsample, which is safe across a gap.
MAX_COMPARISONS, MIN_KEPT, MIN_KEPT_OF_GROUP = 300_000_000, 1500, 25


def measured_points(matrix: Floats, scores: Floats, one_hot: Flags) -> Floats:
    """Where to look for gaps. Ties show only in the matrix; a wide one's components are reused."""
    if one_hot.any() and not one_hot.all():  # categories are apart by construction
        return matrix[:, ~one_hot]
    return matrix if matrix.shape[1] <= MAX_TESTED_VARIABLES else scores[:, :TESTED_COMPONENTS]


def _gap_in(points: Floats, level: float, corridors: bool) -> tuple[Floats, Valley] | None:
    """A straight gap that is significant at this level, and the view in which it lies."""
    if len(points) < MIN_ROWS_TO_HOLD_OUT:
        return None
    detours = Detours(view_of(points))
    chosen = choose_valley(detours.points, detours, 0, corridors)
    if chosen is None or chosen.z < MIN_Z:
        return None
    if chosen.z < MAX_CHECKED_Z and straight_gap_p(detours, corridors) > level:
        return None
    return detours.points, chosen.valley


def _cut(sample: Floats, rows: Ints) -> list[Ints]:
    """These rows, divided at straight gaps until none is left."""
    gap = _gap_in(sample[rows], CUT_LEVEL, corridors=False)
    if gap is None:
        return [rows]
    view, valley = gap
    right = view @ valley.axis > valley.places[1]
    return _cut(sample, rows[right]) + _cut(sample, rows[~right])


def _cut_from_corridor(sample: Floats) -> list[Ints]:
    """A gap may be straight only in one place. The border then runs where the rows are sparsest."""
    gap = _gap_in(sample, CORRIDOR_LEVEL, corridors=True)
    if gap is None:
        return [np.arange(len(sample))]
    view, valley = gap
    left, _, right = valley.in_windows(view)
    sides = watershed(view, left + 2 * right.astype(np.int64) - 1)
    return [rows for side in (0, 1) for rows in _cut(sample, np.flatnonzero(sides == side))]


def _extend(tested: Tested, pieces: list[Ints], threads: int) -> Ints:
    """Give every row, without jitter, the group of its nearest tested row."""
    wanted = max(MAX_COMPARISONS / len(tested.points), MIN_KEPT)
    kept = stratified_rows(pieces, wanted, MIN_KEPT_OF_GROUP)
    labels = np.repeat(np.arange(len(kept), dtype=np.int32), [len(rows) for rows in kept])
    marked = tested.points[tested.rows[np.concatenate(kept)]]
    return labels[nearest(tested.points, marked, 1, threads)[0][:, 0]]


def divide(tested: Tested, shapes: Ints, threads: int = 1) -> Ints:
    """Every row's group, from the groups that dense paths gave the tested rows."""
    members = [np.flatnonzero(shapes == shape) for shape in range(shapes.max() + 1)]
    cuts = in_threads(lambda rows: _cut(tested.sample, rows), members, threads)
    pieces = [rows for cut in cuts for rows in cut]
    if len(pieces) == 1:
        pieces = _cut_from_corridor(tested.sample)
    if len(pieces) == 1:
        return np.ones(len(tested.points), np.int32)
    return by_size(_extend(tested, pieces, threads))


def gap_groups(points: Floats, seed: int) -> Ints:
    """Labels from 1, which are all 1 if no gap divides the rows."""
    tested = choose_tested(points, seed)
    return divide(tested, find_dense_paths(tested.sample).groups)
