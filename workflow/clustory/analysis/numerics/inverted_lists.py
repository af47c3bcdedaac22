"""Approximate nearest neighbours: each row searches only the k-means cells that are nearest to it.

All the rows that search one cell share a matrix product, which faiss's search does not.
"""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.labels import centres_of
from clustory.analysis.numerics.neighbours import merge_nearest, nearest, read_only
from clustory.analysis.numerics.parallel import blocks, in_threads, sample_rows
from clustory.analysis.numerics.screening import screen
from clustory.records.base import Floats, Ints

ROWS_PER_LIST, MAX_ROWS_PER_LIST = 500, 1000
TRAINING_ROWS_PER_LIST, TRAINING_STEPS = 40, 4
QUERIES_PER_BLOCK = 8192


@dataclass(frozen=True)
class Lists:
    """A table's rows, divided into compact lists of bounded length."""

    rows: Ints  # list after list
    starts: Ints  # of each list in `rows`, and then the end of the last
    centres: Floats

    def of_each_row(self) -> Ints:
        """The list that each row of the table is in."""
        found = np.empty(len(self.rows), np.int32)
        found[self.rows] = np.repeat(np.arange(len(self.centres)), np.diff(self.starts))
        return found


def fine_cells(points: Floats, count: int, training_rows: int, steps: int, threads: int) -> Ints:
    """Each row's cell, from 0, after a few steps of k-means on a sample. Some cells may vanish."""

    def cells_of(rows: Floats, centres: Floats) -> Ints:
        return np.unique(nearest(rows, centres, 1, threads)[0][:, 0], return_inverse=True)[1]

    training = points[sample_rows(len(points), training_rows)]
    centres = training[sample_rows(len(training), count, seed=1)]
    for _ in range(steps):
        centres = centres_of(training, cells_of(training, centres) + 1)
    return cells_of(points, centres)


def divide(points: Floats, threads: int = 1) -> Lists:
    """Lists that are near each other mostly follow each other, so a block of rows searches few."""
    count = max(1, len(points) // ROWS_PER_LIST)
    cell = fine_cells(points, count, TRAINING_ROWS_PER_LIST * count, TRAINING_STEPS, threads)
    members = np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))[:-1])
    lists = [part for rows in members for part in _halves(points, rows, MAX_ROWS_PER_LIST)]
    centres = np.array([points[rows].mean(axis=0) for rows in lists])
    order = np.concatenate(_halves(centres, np.arange(len(lists)), 2))
    starts = np.cumsum([0, *(len(lists[each]) for each in order)])
    return Lists(np.concatenate([lists[each] for each in order]), starts, centres[order])


def _halves(points: Floats, rows: Ints, most: int) -> list[Ints]:
    """These rows, halved across their longest direction until no part has more than `most`."""
    if len(rows) <= most:
        return [rows]
    some = points[rows[sample_rows(len(rows), 100)]]
    direction = np.linalg.svd(some - some.mean(axis=0), full_matrices=False)[2][0]
    parts = np.array_split(rows[np.argsort(points[rows] @ direction, kind="stable")], 2)
    return [each for part in parts for each in _halves(points, part, most)]


def search(
    points: Floats, lists: Lists, count: int, probes: int, threads: int = 1
) -> tuple[Ints, Floats]:
    """Each row's `count` nearest others in its `probes` nearest lists, and their distances.

    Where those lists hold too few rows, the distance is infinite.
    """
    ordered = read_only(points[lists.rows])
    screened = screen(ordered)
    indices = np.empty((len(points), count), np.int32)
    distances = np.empty((len(points), count), np.float32)

    def search_block(block: slice) -> None:
        probed = nearest(ordered[block], lists.centres, probes)[0]
        left = screened.factors(ordered[block])[0]
        found, squared = np.zeros((len(left), count), np.int32), np.full((len(left), count), np.inf)
        asked = ordered[block], lists.rows[block], found, squared
        # The nearest lists come first, so that few rows of the later ones have to be measured.
        for some in (probed[:, :1], probed[:, 1:]):
            by_list = np.argsort(some.ravel(), kind="stable")
            numbers, firsts = np.unique(some.ravel()[by_list], return_index=True)
            asking = np.split(by_list // max(1, some.shape[1]), firsts)[1:]
            for number, queries in zip(numbers, asking, strict=True):
                own = slice(*lists.starts[number : number + 2])
                bounds = left[queries] @ screened.targets[own].T
                merge_nearest(asked, queries, ordered[own], lists.rows[own], bounds, screened.scale)
        indices[lists.rows[block]], distances[lists.rows[block]] = found, squared**0.5

    in_threads(search_block, blocks(len(points), QUERIES_PER_BLOCK), threads, "neighbours")
    return indices, distances
