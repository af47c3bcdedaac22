"""Silhouettes of several partitions from one pass over the distances."""

from collections.abc import Sequence

import numpy as np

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
    labelings = [np.unique(labels, return_inverse=True)[1] for labels in labelings]
    reference = _reference(len(points), labelings)
    origin = points[reference].mean(axis=0)
    offsets = points[reference] - origin
    # With these two more columns on each side, one product gives the squared distances.
    targets = np.c_[-2 * offsets, np.einsum("ij,ij->i", offsets, offsets), np.ones(len(offsets))]
    place = np.full(len(points), -1)
    place[reference] = np.arange(len(reference))
    members = [labels[reference, None] == np.arange(labels.max() + 1) for labels in labelings]
    sizes = [member.sum(axis=0) for member in members]
    memberships = [member.astype(float) for member in members]

    def score(rows: slice) -> Floats:
        block = points[rows] - origin
        lengths = np.einsum("ij,ij->i", block, block)
        distances = np.c_[block, np.ones(len(block)), lengths] @ targets.T
        np.sqrt(np.abs(distances, out=distances), out=distances)
        is_reference = place[rows] >= 0
        distances[is_reference, place[rows][is_reference]] = 0
        # One product each, so that the result is the same whichever other partitions are scored.
        sums = [distances @ membership for membership in memberships]
        parts = zip(sums, sizes, labelings, strict=True)
        return np.array([_from_sums(s, n, labels[rows], is_reference) for s, n, labels in parts])

    return list(np.hstack(in_threads(score, blocks(len(points), 128), threads, "silhouettes")))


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
