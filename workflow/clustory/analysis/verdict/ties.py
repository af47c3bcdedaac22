"""Tied values and copied rows, whose steps and clumps must not be mistaken for groups."""

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints

# Gaussians two standard deviations apart are the furthest that still form a single peak.
SPREAD_PER_STEP = 0.5
# Identical rows are copies if a row would have a twin by chance less often than this.
TWIN_CHANCE = 0.05
MIN_DISTINCT = 8  # with fewer distinct rows, that chance cannot be estimated
MAX_RATING_LEVELS = 7  # the longest of the usual rating scales


@kernel
def _steps(ordered: Floats) -> Floats:
    """The step at each of a column's sorted values: zero unless it is tied.

    A step is the distance within which as many other rows lie as are tied. On a rating scale that
    is one point of the scale. For a pile of filled-in medians it grows with the pile.
    """
    count = len(ordered)
    steps = np.zeros(count)
    start = 0
    while start < count:
        value, end = ordered[start], start + 1
        while end < count and ordered[end] == value:
            end += 1
        tied = end - start
        if 1 < tied < count:
            below, above, step = start - 1, end, 0.0
            for _ in range(min(tied, (count - tied + 1) // 2)):
                down = value - ordered[below] if below >= 0 else np.inf
                up = ordered[above] - value if above < count else np.inf
                step = min(down, up)
                if down < up:
                    below -= 1
                else:
                    above += 1
            for i in range(start, end):
                steps[i] = step
        start = end
    return steps


def without_copies(values: Floats) -> Ints:
    """The positions of the rows that count: all, unless identical rows are too many for chance."""
    _, distinct, repeats = np.unique(values, axis=0, return_index=True, return_counts=True)
    if MIN_DISTINCT <= len(distinct) < len(values):
        counts = [np.unique(column, return_counts=True)[1] for column in values[distinct].T]
        match = np.prod([((count / len(distinct)) ** 2).sum() for count in counts])
        # Correlated ratings repeat a few patterns often, whereas copying repeats most rows.
        patterns = max(map(len, counts)) <= MAX_RATING_LEVELS and np.median(repeats) == 1
        if match * len(values) < TWIN_CHANCE and not patterns:
            return np.sort(distinct)
    return np.arange(len(values))


def _lower_ceiling(ordered: Floats) -> Floats:
    """Sorted values, with a pile at the top no further out than the values under it would reach.

    Such a pile stands for "beyond the limit", as cycle 40 does in qPCR. Its distance means nothing.
    """
    values, counts = np.unique(ordered, return_counts=True)
    if len(values) <= MAX_RATING_LEVELS or counts[-1] == 1:
        return ordered
    under = ordered[max(0, len(ordered) - 1 - counts[-1] * 3 // 2)]
    return np.minimum(ordered, 2 * values[-2] - min(under, values[-3]))


def jitter_ties(values: Floats, rng: np.random.Generator) -> Floats:
    """A centred copy, with noise added to each value that its column holds more than once.

    Each column keeps its variance, or one that is nearly always zero would drown the others.
    """
    jittered = np.array(values - values.mean(axis=0), dtype=float)
    for column in jittered.T:
        order = np.argsort(column, kind="stable")
        before, column[order] = column.std(), _lower_ceiling(column[order])
        spreads = _steps(column[order]) * SPREAD_PER_STEP
        if spreads.any():
            column[order] += spreads * rng.standard_normal(len(column))
            column -= column.mean()
            column *= before / column.std()
    return jittered
