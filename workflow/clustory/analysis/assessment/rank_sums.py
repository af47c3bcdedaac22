"""Each cluster's sums, ranks and medians of a variable, from one pass over its sorted entries.

Zeros are counted and never ranked, so the time follows the number of other values. SciPy's
rankdata and mannwhitneyu would need a sparse table as a dense one.
"""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.assessment.marker_values import Entries
from clustory.analysis.numerics.compiled import kernel, subroutine
from clustory.records.base import Floats, Ints


@dataclass(frozen=True)
class RankSums:
    """Variables by clusters, but for the last three, which have one number for each variable."""

    known: Floats
    nonzero: Floats
    negative: Floats
    total: Floats
    total_as_read: Floats
    rank_sum: Floats  # ties get their mean rank, and the zeros are one tie between the signs
    deviation: Floats  # the sum of the transformed values' differences from the variable's mean
    median: Floats
    median_elsewhere: Floats
    squares: Floats  # of all those differences
    skewness: Floats  # of the values themselves
    distinct: Floats  # how many different values there are, zero aside


def rank_sums(entries: Entries, transformed: Floats, clusters: Ints, sizes: Ints) -> RankSums:
    """`transformed` has a value for each entry, and `clusters` a number from 0 for each row."""
    width, (columns, rows) = len(entries.starts) - 1, entries.missing
    known = np.tile(sizes.astype(float), (width, 1))
    np.subtract.at(known, (columns, clusters[rows]), 1)
    by_cluster, by_variable = np.zeros((width, 8, len(sizes))), np.zeros((3, width))
    values = entries.value, entries.as_read, transformed
    _add_up(entries.starts, clusters.take(entries.row), *values, known, by_cluster, by_variable)
    return RankSums(known, *by_cluster.swapaxes(0, 1), *by_variable)


@kernel
def _add_up(
    starts: Ints,
    clusters: Ints,
    values: Floats,
    as_read: Floats,
    transformed: Floats,
    known: Floats,
    by_cluster: Floats,
    by_variable: Floats,
) -> None:
    """Fill `by_cluster` and `by_variable` with the fields of RankSums, in their order."""
    for v in range(len(known)):
        part, count = slice(starts[v], starts[v + 1]), known[v].sum()
        cluster, value = clusters[part], values[part]
        changed, read = transformed[part], as_read[part]
        zeros, mean, centre = count - len(value), value.sum() / count, changed.sum() / count
        squares, second, third = zeros * centre**2, zeros * mean**2, -zeros * mean**3
        sums = by_cluster[v]
        nonzero, negative, total, total_as_read = sums[0], sums[1], sums[2], sums[3]
        rank_sum, deviation, median, median_elsewhere = sums[4], sums[5], sums[6], sums[7]
        tie_end, rank, distinct = 0, 0.0, 0
        for i in range(len(value)):
            if i == tie_end:
                while tie_end < len(value) and value[tie_end] == value[i]:
                    tie_end += 1
                rank = (i + tie_end + 1) / 2 + zeros * (value[i] > 0)
                distinct += 1
            c = cluster[i]
            nonzero[c] += 1
            negative[c] += value[i] < 0
            total[c] += value[i]
            total_as_read[c] += read[i]
            rank_sum[c] += rank
            deviation[c] += changed[i] - centre
            squares += (changed[i] - centre) ** 2
            second += (value[i] - mean) ** 2
            third += (value[i] - mean) ** 3
        zero_rank, has_median = negative.sum() + (zeros + 1) / 2, False
        for c in range(len(nonzero)):
            rank_sum[c] += (known[v, c] - nonzero[c]) * zero_rank
            deviation[c] -= (known[v, c] - nonzero[c]) * centre
            has_median |= 2 * nonzero[c] >= max(known[v, c], 1.0)
        by_variable[0, v], by_variable[2, v] = squares, distinct
        by_variable[1, v] = third * np.sqrt(count) / second**1.5
        if has_median:  # else every median is zero
            _medians(cluster, value, known[v], nonzero, negative, median, median_elsewhere)


@subroutine
def _medians(
    cluster: Ints,
    value: Floats,
    known: Floats,
    nonzero: Floats,
    negative: Floats,
    inside: Floats,
    elsewhere: Floats,
) -> None:
    """Add each cluster's median to `inside`, and that of all other rows to `elsewhere`."""
    ends, places = np.zeros(len(known), np.int64), np.empty(len(value), np.int64)
    for c in range(1, len(known)):
        ends[c] = ends[c - 1] + int(nonzero[c - 1])
    for i in range(len(value)):
        places[ends[cluster[i]]] = i
        ends[cluster[i]] += 1
    count, negatives = known.sum(), negative.sum()
    for c in range(len(known)):
        own, others = places[ends[c] - int(nonzero[c]) : ends[c]], count - known[c]
        for upper in range(2):
            entry = _middle_entry(known[c], nonzero[c], negative[c], upper)
            if entry >= 0:
                inside[c] += value[own[entry]] / 2
            entry = _middle_entry(others, len(value) - nonzero[c], negatives - negative[c], upper)
            if entry >= 0:
                for place in own:  # step over the cluster's own entries
                    entry += place <= entry
                elsewhere[c] += value[entry] / 2


@subroutine
def _middle_entry(known: float, nonzero: float, negative: float, upper: int) -> int:
    """Which of the sorted non-zeros is the lower or upper middle value; -1 if a zero is."""
    rank, zeros = (known - 1 + upper) // 2, known - nonzero
    if not known or negative <= rank < negative + zeros:
        return -1
    return int(rank if rank < negative else rank - zeros)
