"""Approximate nearest neighbours: each k-means cell of the queries searches the points near it.

All the queries of a cell share one matrix product, which faiss's search does not.
"""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from clustory.analysis.numerics.labels import (
    centres_of,
    nearest_centres,
    rough_centres,
    without_gaps,
)
from clustory.analysis.numerics.mapped import release
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.analysis.numerics.passes import Arrays, Pass
from clustory.limits import EXACT_NEIGHBOUR_ROWS
from clustory.records.base import Floats, Ints

TRAINING_ROWS_PER_LIST, TRAINING_STEPS = 40, 4
QUERIES_PER_PIECE = 8192
TESTED_ROWS, RANKED_POINTS = 500, 2000
# The points that a list searches, in usual lists. The most keeps the time linear in the rows.
MIN_LISTS, MAX_LISTS = 4, 80
FEW_POINTS = 1500  # all of them are searched in the time that making lists would take
NEARLY_ALL = 0.995


@dataclass(frozen=True)
class Lists:
    """A table's rows, divided into compact lists of bounded length."""

    members: list[Ints]
    numbers: Ints  # each row's list
    centres: Floats


def fine_cells(points: Floats, count: int, training_rows: int, steps: int, threads: int) -> Ints:
    """Each row's cell, from 0, after a few steps of k-means on a sample. Some cells may vanish."""

    def assign(rows: Floats, centres: Floats) -> Ints:
        return nearly_nearest(rows, centres, 1, threads)[:, 0]

    return without_gaps(assign(points, rough_centres(points, count, training_rows, steps, assign)))


def divide(queries: Floats, points: int, threads: int = 1) -> Lists:
    """Into about as many lists as suits a search among so many points."""
    count = isqrt(points)
    cell = fine_cells(queries, count, TRAINING_ROWS_PER_LIST * count, TRAINING_STEPS, threads)
    cells = np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))[:-1])
    most = 2 * len(queries) // count + 1
    members = [part for rows in cells for part in _halves(queries, rows, most)]
    numbers = np.empty(len(queries), np.int32)
    for number, rows in enumerate(members):
        numbers[rows] = number
    return Lists(members, numbers, centres_of(queries, numbers + 1))


def _halves(points: Floats, rows: Ints, most: int) -> list[Ints]:
    """These rows, halved across their longest direction until no part has more than `most`."""
    if len(rows) <= most:
        return [rows]
    some = points[rows[sample_rows(len(rows), 100)]]
    direction = np.linalg.svd(some - some.mean(axis=0), full_matrices=False)[2][0]
    parts = np.array_split(rows[np.argsort(points[rows] @ direction, kind="stable")], 2)
    return [each for part in parts for each in _halves(points, np.sort(part), most)]


def search(
    queries: Floats, lists: Lists, points: Floats, count: int, recall: float, threads: int = 1
) -> Pass:
    """Each query's `count` nearest points, among as many as it takes to reach this `recall`.

    A list takes the points that are least further from its centre than from their nearest.
    """
    origin = np.median(lists.centres, axis=0)
    offsets, centres = points - origin, lists.centres - origin
    home = centres[nearest_centres(offsets, centres, threads)]
    least = np.einsum("ij,ij->i", home, home / 2 - offsets)

    def excess(numbers: Ints | slice, some: Ints | slice) -> Floats:
        """Lists by points."""
        halves = (centres[numbers] ** 2).sum(axis=1, keepdims=True) / 2
        return np.asarray(halves - centres[numbers] @ offsets[some].T - least[some])

    tested = sample_rows(len(queries), TESTED_ROWS)
    truth = nearest(queries[tested], points, count, threads)[0]
    others = np.sort(excess(lists.numbers[tested], sample_rows(len(points), RANKED_POINTS)))
    places = [
        ranked.searchsorted(excess(number, found)[0])
        for ranked, number, found in zip(others, lists.numbers[tested, None], truth, strict=True)
    ]
    wanted, usual = np.quantile(places, recall) / others.shape[1], len(points) ** -0.5
    share = np.clip(wanted, MIN_LISTS * usual, MAX_LISTS * usual)
    taken = min(max(int(share * len(points)), 4 * count), len(points))
    pieces = blocks(len(centres), -(-QUERIES_PER_PIECE * len(centres) // len(queries)))

    def search_piece(piece: int) -> Arrays:
        members, found, distances = lists.members[pieces[piece]], [], []
        for rows, each in zip(members, excess(pieces[piece], slice(None)), strict=True):
            among = _lowest(each, taken)
            indices, lengths = nearest(queries[rows], points[among], count)
            found.append(among[indices].astype(np.int32))
            distances.append(lengths.astype(np.float32))
        rows = np.concatenate(members)
        return {"rows": rows, "indices": np.vstack(found), "distances": np.vstack(distances)}

    return Pass("neighbours", len(pieces), search_piece)


def _lowest(values: Floats, count: int) -> Ints:
    """Their positions, in order. Among equal values, the first."""
    limit = np.partition(values, count - 1)[count - 1]
    chosen = values < limit
    chosen[np.flatnonzero(values == limit)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)


def nearly_nearest(queries: Floats, points: Floats, count: int, threads: int = 1) -> Ints:
    """The positions that `nearest` gives. For a large table, about one in a hundred is further."""
    if len(queries) < EXACT_NEIGHBOUR_ROWS or len(points) <= FEW_POINTS:
        return nearest(queries, points, count, threads)[0]
    lists, found = divide(queries, len(points), threads), np.empty((len(queries), count), np.int32)
    for piece in search(queries, lists, points, count, NEARLY_ALL, threads).results(threads):
        found[piece["rows"]] = piece["indices"]
    release(queries)
    return found
