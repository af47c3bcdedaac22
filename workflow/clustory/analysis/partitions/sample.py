"""The rows on which partitions are made and compared, and the way back to all rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.inverted_lists import nearly_nearest
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.numerics.row_order import shuffled_rows
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.records.base import Flags, Floats, Ints

SAMPLED_ROWS = 5000
DIGITS = 6  # rows that agree this far, in units of the table's radius, are copies
MIN_DISTINCT = 20  # fewer make no useful graph, so their copies stay
# An outlier is further from the other rows than this many radii of the whole table.
OUTLIER_RADII, MAX_OUTLIER_SHARE, MIN_ROWS_FOR_OUTLIERS, MIN_ROWS_FOR_PAIRS = 2, 0.05, 6, 20
VOTING_NEIGHBOURS = 5
MAX_COMPARISONS, MIN_KEPT = 1_500_000_000, 20


@dataclass(frozen=True)
class Sample:
    """At most SAMPLED_ROWS distinct rows, without outliers, in an order set by their values."""

    inputs: PartitionInputs
    rows: Ints  # their positions in the table
    place: Ints  # for each row of the table, the position here of its first copy, or -1
    outliers: Ints  # the positions in the table of the rows left out for lying far from all others

    def merge_copies(self, labels: Ints) -> Ints:
        """Labels of the sample's rows, changed so that copies share a cluster."""
        return by_size(labels[self.place[self.rows]])


def draw_sample(points: Floats, groups: Ints | None = None) -> Sample:
    """The same rows and columns in the same order, however the table is sorted.

    Each of the `groups` (from 1) is among its first rows, however rare.
    """
    rows = shuffled_rows(points)
    if groups is not None and len(rows) > SAMPLED_ROWS:
        drawn = np.bincount(groups[rows[:SAMPLED_ROWS]], minlength=groups.max() + 1)
        rare = np.zeros(len(rows), bool)
        for group in np.flatnonzero(drawn < MIN_KEPT):
            rare[np.flatnonzero(groups[rows] == group)[:MIN_KEPT]] = True
        rows = np.r_[rows[rare], rows[~rare]]
    rows = rows[:SAMPLED_ROWS]
    offsets = points[rows] - np.median(points[rows], axis=0)
    radii = np.linalg.norm(offsets, axis=1)
    radius = np.quantile(radii, 0.9, method="lower")
    # Rounding hides the last bits, which depend on the order of sums and would decide ties.
    rounded = np.round(offsets / (radius or radii.max() or 1), DIGITS) + 0.0
    rounded = np.ascontiguousarray(rounded[:, np.lexsort(rounded)])

    outlier = _find_outliers(rounded) if radius else np.zeros(len(rows), dtype=bool)
    outliers, rows, rounded = np.sort(rows[outlier]), rows[~outlier], rounded[~outlier]
    _, first, copy_of = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    place = np.full(len(points), -1)
    if len(first) < MIN_DISTINCT:
        place[rows] = first[copy_of]
        return Sample(PartitionInputs(rounded), rows, place, outliers)
    kept, place[rows], copies = np.unique(first[copy_of], return_inverse=True, return_counts=True)
    return Sample(PartitionInputs(rounded[kept], copies=copies), rows[kept], place, outliers)


def _find_outliers(offsets: Floats) -> Flags:
    """Single rows, and in a larger table pairs, that lie far from all others."""
    count = len(offsets)
    outlier = np.zeros(count, dtype=bool)
    outer = np.flatnonzero(np.linalg.norm(offsets, axis=1) > 1)
    if count >= MIN_ROWS_FOR_OUTLIERS and len(outer):
        neighbour = 2 if count >= MIN_ROWS_FOR_PAIRS else 1
        outlier[outer] = nearest(offsets[outer], offsets, 1 + neighbour)[1][:, -1] > OUTLIER_RADII
    return outlier & (
        outlier.sum() <= max(1 + (count >= MIN_ROWS_FOR_PAIRS), MAX_OUTLIER_SHARE * count)
    )


def extend(sample: Sample, points: Floats, labelings: list[Ints], threads: int = 1) -> list[Ints]:
    """Labels for all rows. One outside the sample takes the commonest among its nearest in it."""
    outside = np.flatnonzero(sample.place < 0)
    extended = [labels[sample.place] for labels in labelings]
    if len(outside) and labelings:
        reference = _reference_rows(labelings, MAX_COMPARISONS // len(outside))
        count = VOTING_NEIGHBOURS if len(points) > SAMPLED_ROWS else 1  # or a small cluster loses
        near = nearly_nearest(points, points[sample.rows[reference]], count, threads)[outside]
        for labels, whole in zip(labelings, extended, strict=True):
            votes = labels[reference][near]
            support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2, dtype=np.int8)
            whole[outside] = votes[np.arange(len(votes)), support.argmax(axis=1)]
    return [by_size(whole) for whole in extended]


def _reference_rows(labelings: list[Ints], affordable: int) -> Ints:
    """As many of the sample's rows as time allows, and some of every cluster."""
    chosen = [sample_rows(len(labelings[0]), affordable)]
    for labels in labelings:
        drawn = np.bincount(labels[chosen[0]], minlength=labels.max() + 1)
        few = np.flatnonzero(drawn < MIN_KEPT)
        chosen += [np.flatnonzero(labels == cluster)[:MIN_KEPT] for cluster in few]
    return np.unique(np.concatenate(chosen))


def stratified_rows(clusters: Sequence[Ints], wanted: float, least: int) -> list[Ints]:
    """About `wanted` of the clusters' rows, in proportion to their sizes, but `least` of each."""
    total = sum(map(len, clusters))
    quotas = (max(least, int(len(rows) * wanted / total)) for rows in clusters)
    return [rows[sample_rows(len(rows), n)] for rows, n in zip(clusters, quotas, strict=True)]
