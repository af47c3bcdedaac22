"""An order of the rows that depends on their values alone."""

import numpy as np

from clustory.analysis.numerics.parallel import blocks
from clustory.records.base import Floats, Ints


def shuffled_rows(points: Floats) -> Ints:
    """The rows' positions, in a random order that no order of the rows or the columns changes."""
    mean, keys = points.mean(axis=0), []
    parts = blocks(len(points), 4096)
    scatter = sum((part := points[rows] - mean).T @ part for rows in parts)
    unit = np.sqrt(np.trace(scatter) / len(points)) or 1
    for rows in parts:
        # The quadratic form tells apart rows that hold the same values in different columns.
        offsets = (points[rows] - mean) / unit
        form = offsets @ (scatter / (len(points) * unit**2)) + offsets + 1
        keys.append(np.einsum("ij,ij->i", form, offsets))
    by_value = np.argsort(np.concatenate(keys), kind="stable")
    return by_value[np.random.default_rng(0).permutation(len(points))]
