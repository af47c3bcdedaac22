"""The weighted graph of near neighbours, which Leiden divides and partitions are scored on."""

import numpy as np
from scipy.sparse import csr_array

from clustory.records.base import Floats, Ints

MIN_EDGES, MAX_EDGES = 6, 15
BISECTION_STEPS = 12
MIN_OVERLAP = 1 / 15  # as in Seurat


def edges_per_row(rows: int) -> int:
    """How many neighbours each row is joined to: fewer in a small table, whose groups are small."""
    wanted = int(np.clip(round(0.8 * rows**0.5), MIN_EDGES, MAX_EDGES))
    return max(1, min(wanted, rows // 2 - 1))


def adjacency(indices: Ints, weights: Floats | float = 1.0) -> csr_array:
    """The directed graph from each row to its neighbours. Both arguments are rows by neighbours."""
    rows, count = indices.shape
    values = np.full(indices.shape, weights, float).ravel()
    return csr_array((values, indices.flatten(), np.arange(rows + 1) * count), shape=(rows, rows))


def fuzzy_graph(indices: Ints, distances: Floats) -> csr_array:
    """A symmetric graph with UMAP's weights, which adapt to the density around each row.

    indices, distances: rows by neighbours, nearest first, without the row itself. Only the first
    `edges_per_row` are used.
    """
    count = edges_per_row(len(indices))
    one_way = adjacency(indices[:, :count], _weights(distances[:, :count].astype(np.float32)))
    return csr_array(one_way + one_way.T - one_way * one_way.T)


def _weights(distances: Floats) -> Floats:
    """1 for the nearest, falling exponentially at the rate that makes them sum to log2(n + 1)."""
    beyond = distances - distances[:, :1]
    beyond /= np.where(beyond[:, -1:] > 0, beyond[:, -1:], 1)
    wanted = np.log2(distances.shape[1] + 1)
    log_rate, step = np.zeros((len(beyond), 1), np.float32), 4.0
    for _ in range(BISECTION_STEPS):
        too_heavy = np.exp(-beyond * np.exp(log_rate)).sum(axis=1, keepdims=True) > wanted
        log_rate += np.where(too_heavy, step, -step)
        step /= 2
    return np.maximum(np.exp(-beyond * np.exp(log_rate)), 1e-6)


def shared_graph(indices: Ints) -> csr_array:
    """A symmetric graph weighted by the overlap (Jaccard) of two rows' sets of neighbours.

    It reaches two steps, so it sees through small dense knots that `fuzzy_graph` keeps apart.
    """
    rows = len(indices)
    listed = np.c_[np.arange(rows), indices[:, : edges_per_row(rows)]]
    size, lists = listed.shape[1], adjacency(listed)
    overlaps = csr_array(lists @ lists.T)
    overlaps.setdiag(0)
    overlaps.data /= 2 * size - overlaps.data
    overlaps.data[overlaps.data < MIN_OVERLAP] = 0
    overlaps.eliminate_zeros()
    return overlaps
