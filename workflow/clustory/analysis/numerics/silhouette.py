"""Silhouettes of several partitions from one pass over the distances.

scikit-learn takes a pass for each partition, which makes the search for k many times slower.
"""

from collections.abc import Sequence

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.parallel import blocks, in_threads, sample_rows
from clustory.records.base import Floats, Ints

EXACT_ROWS = 5000
REFERENCE_ROWS = 2000
REFERENCE_PER_CLUSTER = 20


def _reference(count: int, labelings: Sequence[Ints]) -> Ints:
    """The rows to measure against: all, or a sample with some members of every cluster."""
    if count <= EXACT_ROWS:
        return np.arange(count)
    chosen = [sample_rows(count, REFERENCE_ROWS)]
    for labels in labelings:
        drawn = np.bincount(labels[chosen[0]], minlength=labels.max() + 1)
        for cluster in np.flatnonzero(drawn < REFERENCE_PER_CLUSTER):
            members = np.flatnonzero(labels == cluster)
            chosen.append(members[sample_rows(len(members), REFERENCE_PER_CLUSTER)])
    return np.unique(np.concatenate(chosen))


def silhouettes(points: Floats, labelings: Sequence[Ints], threads: int = 1) -> list[Floats]:
    """Each row's Euclidean silhouette in each labelling; NaN where there is one cluster."""
    if not len(labelings):
        return []
    labelings = [np.unique(labels, return_inverse=True)[1] for labels in labelings]
    reference = _reference(len(points), labelings)
    origin = points[reference].mean(axis=0)
    offsets = points[reference] - origin
    # With these two more columns on each side, one product gives the squared distances.
    targets = np.c_[-2 * offsets, np.einsum("ij,ij->i", offsets, offsets), np.ones(len(offsets))]
    place = np.full(len(points), -1)
    place[reference] = np.arange(len(reference))
    sizes = [np.bincount(labels[reference], minlength=labels.max() + 1) for labels in labelings]
    firsts = np.cumsum([0, *map(len, sizes)])  # the clusters of all labellings are numbered on
    clusters = np.stack([labels[reference] for labels in labelings], axis=1) + firsts[:-1]

    def score(rows: slice) -> Floats:
        block = points[rows] - origin
        lengths = np.einsum("ij,ij->i", block, block)
        squared = targets @ np.c_[block, np.ones(len(block)), lengths].T
        is_reference = place[rows] >= 0
        squared[place[rows][is_reference], is_reference] = 0
        sums = np.split(_distance_sums(squared, clusters, firsts[-1]).T, firsts[1:-1], axis=1)
        parts = zip(sums, sizes, labelings, strict=True)
        return np.array([_from_sums(s, n, labels[rows], is_reference) for s, n, labels in parts])

    return list(np.hstack(in_threads(score, blocks(len(points), 128), threads, "silhouettes")))


def silhouettes_among(distances: Floats, labels: Ints) -> Floats:
    """Each row's, from the square matrix of distances and labels from 1."""
    members = labels[:, None] == np.arange(1, labels.max() + 1)
    return _from_sums(distances @ members, members.sum(axis=0), labels - 1, np.ones(1, bool))


@kernel
def _distance_sums(squared: Floats, clusters: Ints, count: int) -> Floats:
    """Clusters by rows, from targets by rows and each target's cluster in every labelling."""
    sums, distances = np.zeros((count, squared.shape[1])), np.empty(squared.shape[1])
    for target in range(len(squared)):
        for row in range(len(distances)):
            distances[row] = np.sqrt(abs(squared[target, row]))
        for cluster in clusters[target]:
            total = sums[cluster]
            for row in range(len(distances)):
                total[row] += distances[row]
    return sums


def _from_sums(sums: Floats, sizes: Ints, own: Ints, is_reference: np.ndarray) -> Floats:
    if len(sizes) == 1:
        return np.full(len(own), np.nan)
    rows, others = np.arange(len(own)), sizes[own] - is_reference
    within = sums[rows, own] / np.maximum(others, 1)
    means = sums / sizes
    means[rows, own] = np.inf
    between = means.min(axis=1)
    larger = np.maximum(within, between)
    return np.divide(
        between - within, larger, out=np.zeros(len(own)), where=(others > 0) & (larger > 0)
    )
