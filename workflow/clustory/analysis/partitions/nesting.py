"""Change a partition as little as it takes to nest it with another. Labels are from 1."""

import numpy as np

from clustory.analysis.numerics.labels import centres_of, cross_table, nearest_centres
from clustory.records.base import Floats, Ints

# A smaller piece of both a cluster and a group is a difference in where their borders run.
MIN_PIECE_SHARE = 0.25


def divide_within(groups: Ints, labels: Ints, points: Floats | None = None) -> Ints:
    """The `groups`, each divided as `labels` divide it.

    A crumb joins its group's largest piece or, given the rows' `points`, that of the nearest mean.
    """
    shared = cross_table(groups, labels)
    smaller = np.minimum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0))
    kept = shared >= np.maximum(MIN_PIECE_SHARE * smaller, 1)
    largest = np.arange(len(shared)), shared.argmax(axis=1)
    kept[largest] = shared[largest] > 0
    numbers = kept.cumsum(dtype=np.int32).reshape(kept.shape)
    pieces = np.where(kept, numbers, numbers[largest][:, None])[groups - 1, labels - 1]
    if points is not None and shared[~kept].any():
        centres, crumbs = centres_of(points, pieces), np.flatnonzero(~kept[groups - 1, labels - 1])
        for group in np.unique(groups[crumbs]):
            rows, own = crumbs[groups[crumbs] == group], numbers[group - 1, kept[group - 1]]
            pieces[rows] = own[nearest_centres(points[rows], centres[own - 1])]
    return np.asarray(pieces)


def join_whole(pieces: Ints, labels: Ints) -> Ints:
    """The `pieces`, each joined with those whose rows mostly have the same of `labels`."""
    majority = cross_table(pieces, labels).argmax(axis=1)
    return np.asarray(np.unique(majority, return_inverse=True)[1].astype(np.int32)[pieces - 1] + 1)
