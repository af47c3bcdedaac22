"""The rows that the tests see: a sample in a fixed order, without copies, replicates or ties."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.pca import leading_scores
from clustory.analysis.verdict.ties import jitter_ties, without_copies
from clustory.records.base import Floats, Ints

MAX_TESTED_ROWS = 8000  # the time for dense paths grows with its square
MAX_TESTED_VARIABLES = 100  # with more, components average out the steps of discrete values
TESTED_COMPONENTS = 50  # of such a table; the PCA of a run has this many
# Technical replicates are sets of a few rows that measure one thing again, and are not groups.
MAX_SET_SIZE = 6  # more repeats than this are seldom technical
MIN_SETS = 5  # fewer are taken for the conditions of an experiment, however tight
SHARE_IN_SETS = 0.3  # by chance, so many rows lie in sets only where there is one variable
# The next row must be 1 + (USUAL_SETS / sets)^2 times as far as a set's own. So 6 conditions with
# biological replicates stay groups, and 60 subjects who were measured twice do not.
USUAL_SETS = 16


@dataclass(frozen=True)
class Tested:
    """The part of a table in which groups are sought."""

    points: Floats  # every row, in the coordinates tested
    rows: Ints  # the rows tested
    sample: Floats  # those rows with ties jittered, centred, and with a variance of about 1
    copies: int  # the numbers of rows that were left out as such
    replicates: int


def column_order(points: Floats) -> Ints:
    """An order of the columns that depends on their values, and not on any given order."""
    mean = moments.means(points)
    lengths = np.sqrt(matrices.squared_lengths(points, mean))
    unit, sums = lengths.mean() or 1, np.zeros(len(mean))
    for rows in matrices.row_blocks(points):
        centred = points[rows] - mean
        # The sums and lengths of the rows tell apart even columns that hold the same values.
        sums += np.sin(1 + (lengths[rows] + centred.sum(axis=1) / np.e) / unit) @ centred
    return np.argsort(sums, kind="stable")


def ordered_sample(points: Floats, seed: int) -> Ints:
    """The positions of all rows or a sample, in an order that depends only on their values."""
    direction = np.empty(points.shape[1])
    direction[column_order(points)] = np.random.default_rng(0).normal(size=len(direction))
    order = np.argsort(points @ direction, kind="stable")
    return np.random.default_rng(0).permutation(
        order[sample_rows(len(points), MAX_TESTED_ROWS, seed)]
    )


def choose_tested(
    points: Floats, seed: int, threads: int = 1, whole: Floats | None = None, sets: bool = True
) -> Tested:
    """The seed only draws the sample of a large table, so that a verdict does not depend on it.

    `whole` is the table with its categories, which must decide the order if `points` has ties.
    With `sets`, each tight set of replicates counts once.
    """
    if points.shape[1] > MAX_TESTED_VARIABLES:
        points = leading_scores(points, TESTED_COMPONENTS)
    sampled = ordered_sample(points if whole is None else whole, seed)
    distinct = sampled[without_copies(points[sampled])]
    columns = column_order(points[distinct])
    sample = np.empty((len(distinct), len(columns)))
    sample[:, columns] = jitter_ties(points[np.ix_(distinct, columns)], np.random.default_rng(0))
    unit = float(sample.std()) or 1.0
    # Rounding removes the last bits, which depend on the order in which the table was summed.
    sample = (sample / unit).astype(np.float32).astype(float)
    kept = without_replicates(sample, threads) if sets else np.arange(len(sample))
    copies, replicates = len(sampled) - len(distinct), len(distinct) - len(kept)
    return Tested(points, distinct[kept], sample[kept], copies, replicates)


def without_replicates(points: Floats, threads: int = 1) -> Ints:
    """The positions of the rows that count: all, or one from each set if many rows are in sets.

    A row's set is itself and its neighbours up to the most surprising jump in their distances.
    The set holds only if all its members arrive at the same one.
    """
    rows = np.arange(len(points))
    if len(rows) < 2 * MIN_SETS or points.shape[1] == 1:
        return rows
    neighbours, distances = nearest(points, points, MAX_SET_SIZE, threads, skip_self=True)
    jumps = np.diff(np.log(distances + 1e-12), axis=1)
    # Among random points, the jump after the jth neighbour shrinks as 1 / j.
    last = (jumps * np.arange(1, MAX_SET_SIZE)).argmax(axis=1)
    inside = np.arange(MAX_SET_SIZE) <= last[:, None]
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


def component_scores(points: Floats) -> Floats:
    """All principal components, each with a sign that the order of the columns does not change."""
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scores = centred @ axes[:, variances >= 1e-12 * variances[-1]][:, ::-1]
    return np.asarray(scores * np.where(scores[0] < 0, -1, 1))
