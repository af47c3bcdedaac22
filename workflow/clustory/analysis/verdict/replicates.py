"""Technical replicates: sets of a few rows that measure one thing again, and are not groups."""

import numpy as np

from clustory.analysis.numerics.neighbours import nearest
from clustory.records.base import Floats, Ints

LARGEST_SET = 6  # more repeats than this are seldom technical
MIN_SETS = 5  # fewer are taken for the conditions of an experiment, however tight
SHARE_IN_SETS = 0.3  # by chance, so many rows lie in sets only where there is one variable
# The next row must be 1 + (USUAL_SETS / sets)^2 times as far as a set's own. So 6 conditions with
# biological replicates stay groups, and 60 subjects who were measured twice do not.
USUAL_SETS = 16


def without_replicates(points: Floats, threads: int = 1) -> Ints:
    """The positions of the rows that count: all, or one from each set if many rows are in sets.

    A row's set is itself and its neighbours up to the most surprising jump in their distances.
    The set holds only if all its members arrive at the same one.
    """
    rows = np.arange(len(points))
    if len(rows) < 2 * MIN_SETS or points.shape[1] == 1:
        return rows
    neighbours, distances = nearest(points, points, LARGEST_SET, threads, skip_self=True)
    jumps = np.diff(np.log(distances + 1e-12), axis=1)
    # Among random points, the jump after the jth neighbour shrinks as 1 / j.
    last = (jumps * np.arange(1, LARGEST_SET)).argmax(axis=1)
    inside = np.arange(LARGEST_SET) <= last[:, None]
    sets = np.sort(np.column_stack([rows, np.where(inside, neighbours, len(rows))]), axis=1)
    _, numbers, votes = np.unique(sets, axis=0, return_inverse=True, return_counts=True)
    in_set = votes[numbers] == last + 2
    first = in_set & (sets[:, 0] == rows)
    if in_set.mean() < SHARE_IN_SETS or first.sum() < MIN_SETS:
        return rows
    set_count = first.sum() / in_set.mean()  # with those that lie too close to be told apart
    if np.median(jumps[rows, last][in_set]) < np.log1p((USUAL_SETS / set_count) ** 2):
        return rows
    # Outside the sets too, rows that are as near as replicates count once.
    radius = np.median(distances[rows, last][in_set])
    repeats = ((neighbours < rows[:, None]) & (distances <= radius)).any(axis=1)
    return rows[np.where(in_set, first, ~repeats)]
