"""Each cluster's sums, ranks and medians of a variable, from one pass over its sorted entries.

Zeros are counted and never ranked, so the time follows the number of other values.
"""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.assessment.marker_values import Entries
from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints


@dataclass(frozen=True)
class Tally:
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


def tally(entries: Entries, transformed: Floats, clusters: Ints, sizes: Ints) -> Tally:
    """`transformed` has a value for each entry, and `clusters` a number from 0 for each row."""
    width, (columns, rows) = len(entries.starts) - 1, entries.missing
    known = np.tile(sizes.astype(float), (width, 1))
    np.subtract.at(known, (columns, clusters[rows]), 1)
    by_cluster, by_variable = np.zeros((8, *known.shape)), np.zeros((3, width))
    values = entries.value, entries.as_read, transformed
    _tally(entries.starts, clusters.take(entries.row), *values, known, by_cluster, by_variable)
    return Tally(known, *by_cluster, *by_variable)


@kernel
def _tally(
    starts: Ints,
    clusters: Ints,
    values: Floats,
    as_read: Floats,
    transformed: Floats,
    known: Floats,
    by_cluster: Floats,
    by_variable: Floats,
) -> None:
    for v in range(len(known)):
        part, count = slice(starts[v], starts[v + 1]), known[v].sum()
        cluster, value, changed, read = (
            clusters[part],
            values[part],
            transformed[part],
            as_read[part],
        )
        nonzero, negative = by_cluster[0, v], by_cluster[1, v]
        rank_sum, deviation = by_cluster[4, v], by_cluster[5, v]
        zeros, mean, centre = count - len(value), value.sum() / count, changed.sum() / count
        squares, second, third = zeros * centre**2, zeros * mean**2, -zeros * mean**3
        for i in range(len(value)):
            squares += (changed[i] - centre) ** 2
            second += (value[i] - mean) ** 2
            third += (value[i] - mean) ** 3
        ends, sums = _tie_ends(value), np.zeros((len(nonzero), 8))  # a cache line for each cluster
        tie_start, distinct = 0, 0
        for i in range(len(value)):
            c = cluster[i]
            sums[c, 0] += 1
            sums[c, 1] += value[i] < 0
            sums[c, 2] += value[i]
            sums[c, 3] += read[i]
            sums[c, 4] += (tie_start + ends[i] + 1) / 2 + zeros * (value[i] > 0)
            sums[c, 5] += changed[i] - centre
            tie_start += (ends[i] == i + 1) * (ends[i] - tie_start)
            distinct += ends[i] == i + 1
        by_cluster[:6, v] = sums[:, :6].T
        rank_of_zeros, has_medians = negative.sum() + (zeros + 1) / 2, False
        for c in range(len(nonzero)):
            rank_sum[c] += (known[v, c] - nonzero[c]) * rank_of_zeros
            deviation[c] -= (known[v, c] - nonzero[c]) * centre
            has_medians |= 2 * nonzero[c] >= max(known[v, c], 1)
        by_variable[0, v], by_variable[2, v] = squares, distinct
        by_variable[1, v] = third * np.sqrt(count) / second**1.5
        if has_medians:  # else most of every cluster is zero, and so is every median
            _medians(
                cluster, value, known[v], nonzero, negative, by_cluster[6, v], by_cluster[7, v]
            )


@kernel
def _tie_ends(value: Floats) -> Ints:
    """Where each value's tie ends. Ties are too irregular for a branch to be predicted."""
    ends, end = np.full(len(value), len(value)), len(value)
    for i in range(len(value) - 1, 0, -1):
        end += (value[np.uintp(i - 1)] != value[np.uintp(i)]) * (i - end)
        ends[np.uintp(i - 1)] = end
    return ends


@kernel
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
    ends, places = (np.cumsum(nonzero) - nonzero).astype(np.int64), np.empty(len(value), np.int64)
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


@kernel
def _middle_entry(known: float, nonzero: float, negative: float, upper: int) -> int:
    """Which of the sorted non-zeros is the lower or upper middle value; -1 if a zero is."""
    rank, zeros = (known - 1 + upper) // 2, known - nonzero
    if not known or negative <= rank < negative + zeros:
        return -1
    return int(rank if rank < negative else rank - zeros)
