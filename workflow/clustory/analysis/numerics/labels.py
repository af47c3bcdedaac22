"""Cluster numbers, and sums over clusters."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array

from clustory.analysis.numerics.matrices import weighted_sums
from clustory.analysis.numerics.parallel import blocks, in_threads, sample_rows
from clustory.records.base import Floats, Ints


def by_size(labels: Ints) -> Ints:
    """Renumber from 1 by decreasing size, ties by first row."""
    _, first, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    number = np.empty(len(sizes), np.int32)
    number[np.lexsort((first, -sizes))] = np.arange(1, len(sizes) + 1)
    return number[inverse]


def sizes_of(labels: Ints) -> Ints:
    """Each cluster's size, for labels numbered from 1."""
    return np.bincount(labels)[1:]


def cross_table(a: Ints, b: Ints) -> Ints:
    """Counts of each pair of labels, both numbered from 1."""
    shape = int(a.max()), int(b.max())
    cells = (a.astype(np.int64) - 1) * shape[1] + b - 1
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def sums_of(values: Floats, labels: Ints) -> Floats:
    """Clusters by columns, for labels numbered from 1."""
    members = np.ones(len(labels)), labels - 1, np.arange(len(labels) + 1)
    return weighted_sums(csc_array(members, shape=(labels.max(), len(labels))), values)


def centres_of(points: Floats, labels: Ints) -> Floats:
    """Each cluster's mean, for labels numbered from 1."""
    return sums_of(points, labels) / sizes_of(labels)[:, None]


def squared_distances_to_own(points: Floats, centres: Floats, labels: Ints) -> Floats:
    """Each row's squared distance to the centre of its own cluster."""
    parts = (points[rows] - centres[labels[rows] - 1] for rows in blocks(len(points), 512))
    return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])


def nearest_centres(points: Floats, centres: Floats, threads: int = 1) -> Ints:
    """Each row's nearest centre, from 0."""
    origin = centres.mean(axis=0)
    directions = centres - origin
    offsets = (directions**2).sum(axis=1) / 2 + directions @ origin

    def nearest(rows: slice) -> Ints:
        return (points[rows] @ directions.T - offsets).argmax(axis=1)

    size = min(2048, 2**20 // len(centres))
    return np.concatenate(in_threads(nearest, blocks(len(points), size), threads))


def without_gaps(cells: Ints) -> Ints:
    """Numbers from 0, in the same order, with none left unused."""
    return np.asarray((np.cumsum(np.bincount(cells) > 0) - 1)[cells])


def rough_centres(
    points: Floats, count: int, rows: int, steps: int, assign: Callable[[Floats, Floats], Ints]
) -> Floats:
    """From a few steps of k-means on so many `rows`. Some centres may vanish.

    `assign` is as `nearest_centres`.
    """
    training = points[sample_rows(len(points), rows)]
    centres = training[sample_rows(len(training), count, seed=1)]
    for _ in range(steps):
        centres = centres_of(training, without_gaps(assign(training, centres)) + 1)
    return centres
