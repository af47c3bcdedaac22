"""Approximate nearest neighbours: each row searches only the k-means cells that are nearest to it.

All the rows that search one cell share a matrix product, which faiss's search does not.
"""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.labels import centres_of, squared_distances_to_own
from clustory.analysis.numerics.neighbours import merge_nearest, nearest, read_only
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.analysis.numerics.passes import Arrays, Pass
from clustory.analysis.numerics.screening import screen
from clustory.limits import REFERENCE_ROWS
from clustory.records.base import Flags, Floats, Ints

ROWS_PER_LIST, MAX_ROWS_PER_LIST = 500, 1000
TRAINING_ROWS_PER_LIST, TRAINING_STEPS = 40, 4
QUERIES_PER_BLOCK = 8192
REMOTE_SHARE = 0.05  # of the reference rows


@dataclass(frozen=True)
class Lists:
    """A table's rows, divided into compact lists of bounded length."""

    rows: Ints  # list after list
    numbers: Ints  # each row's list
    centres: Floats
    is_reference: Flags  # which rows can be found: all, unless there are very many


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
    thinning = max(1, len(points) / REFERENCE_ROWS)
    count, most = max(1, int(len(points) / thinning) // ROWS_PER_LIST), thinning * MAX_ROWS_PER_LIST
    cell = fine_cells(points, count, TRAINING_ROWS_PER_LIST * count, TRAINING_STEPS, threads)
    members = np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))[:-1])
    lists = [part for rows in members for part in _halves(points, rows, int(most))]
    centres = np.array([points[rows].mean(axis=0) for rows in lists])
    order = np.concatenate(_halves(centres, np.arange(len(lists)), 2))
    rows, numbers = np.concatenate([lists[each] for each in order]), np.empty(len(points), np.int32)
    numbers[rows] = np.repeat(np.arange(len(lists)), [len(lists[each]) for each in order])
    return Lists(rows, numbers, centres[order], _reference(points, centres[order], numbers))


def _reference(points: Floats, centres: Floats, numbers: Ints) -> Flags:
    """A random sample, and the rows furthest from their centres, so that rare groups are kept."""
    chosen = np.full(len(points), len(points) <= REFERENCE_ROWS)
    if not chosen.all():
        remote = int(REMOTE_SHARE * REFERENCE_ROWS)
        by_distance = np.argsort(
            -squared_distances_to_own(points, centres, numbers + 1), kind="stable"
        )
        others = by_distance[remote:][sample_rows(len(points) - remote, REFERENCE_ROWS - remote)]
        chosen[by_distance[:remote]] = chosen[others] = True
    return chosen


def _halves(points: Floats, rows: Ints, most: int) -> list[Ints]:
    """These rows, halved across their longest direction until no part has more than `most`."""
    if len(rows) <= most:
        return [rows]
    some = points[rows[sample_rows(len(rows), 100)]]
    direction = np.linalg.svd(some - some.mean(axis=0), full_matrices=False)[2][0]
    parts = np.array_split(rows[np.argsort(points[rows] @ direction, kind="stable")], 2)
    return [each for part in parts for each in _halves(points, part, most)]


def search(points: Floats, lists: Lists, count: int, probes: int) -> Pass:
    """Each row's `count` nearest others in its `probes` nearest lists, and their distances.

    Where those lists hold too few rows, the distance is infinite.
    """
    targets = lists.rows[lists.is_reference[lists.rows]]
    starts = np.searchsorted(lists.numbers[targets], np.arange(len(lists.centres) + 1))
    ordered = read_only(points[targets])
    screened, pieces = screen(ordered), blocks(len(points), QUERIES_PER_BLOCK)

    def search_block(piece: int) -> Arrays:
        values = read_only(points[rows := lists.rows[pieces[piece]]])
        probed, left = nearest(values, lists.centres, probes)[0], screened.factors(values)[0]
        found, squared = np.zeros((len(left), count), np.int32), np.full((len(left), count), np.inf)
        asked = values, rows, found, squared
        # The nearest lists come first, so that few rows of the later ones have to be measured.
        for some in (probed[:, :1], probed[:, 1:]):
            by_list = np.argsort(some.ravel(), kind="stable")
            numbers, firsts = np.unique(some.ravel()[by_list], return_index=True)
            asking = np.split(by_list // max(1, some.shape[1]), firsts)[1:]
            for number, queries in zip(numbers, asking, strict=True):
                own = slice(*starts[number : number + 2])
                bounds = left[queries] @ screened.targets[own].T
                merge_nearest(asked, queries, ordered[own], targets[own], bounds, screened.scale)
        return {"rows": rows, "indices": found, "distances": np.sqrt(squared).astype(np.float32)}

    return Pass("neighbours", len(pieces), search_block)
