"""Exact nearest neighbours, without visiting the groups of points that are too far to hold one.

A query's home is the group with the nearest centre. Along the line from that centre to another
group's, the gap from the query to the group's first point is a lower bound on all its distances.
"""

import math
from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.exhaustive import read_only, search_all
from clustory.analysis.numerics.labels import centres_of, nearest_centres, rough_kmeans
from clustory.analysis.numerics.merging import visit_groups
from clustory.analysis.numerics.parallel import blocks, in_threads, sample_rows
from clustory.analysis.numerics.screening import Screen, screen
from clustory.records.base import Floats, Ints

# With fewer, making the groups takes longer than it saves.
MIN_POINTS, MIN_QUERIES_PER_GROUP, MIN_PAIRS = 1000, 30, 20_000_000
TRAINING_ROWS_PER_GROUP, TRAINING_STEPS = 15, 2
TESTED_QUERIES = 50
MAX_VISITED = 0.4  # of all pairs; beyond it, one large product is quicker than many small ones
QUERIES_PER_BLOCK = 1024
ROUNDING = 1e-10  # far above the relative error of a product in double precision


@dataclass(frozen=True)
class Groups:
    """Points, group after group."""

    points: Floats
    rows: Ints  # where they were
    starts: Ints
    screened: Screen
    centres: Floats  # from the screen's origin, in its units
    apart: Floats  # the centres' distances
    # Homes by groups: the least product of a member with the line from the home's centre to its.
    edges: Floats

    def products(self, queries: Floats) -> tuple[Floats, Floats]:
        """Queries by centres, and for each query the most that rounding may add to a product."""
        offsets = (queries - self.screened.origin) * self.screened.scale
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        longest = np.linalg.norm(self.centres, axis=1).max()
        return offsets @ self.centres.T, ROUNDING * lengths * longest

    def homes(self, queries: Floats, threads: int = 1) -> Ints:
        """Each query's nearest centre."""
        centres = self.centres / self.screened.scale + self.screened.origin
        return nearest_centres(queries, centres, threads)

    def gaps(self, queries: Floats, home: int) -> Floats:
        """Groups by queries: lower bounds on the distances, in the points' own units."""
        products, error = self.products(queries)
        gaps = self.edges[home] - (products - products[:, [home]]) - error[:, None]
        lengths = self.apart[home] * self.screened.scale
        return np.ascontiguousarray((gaps / np.where(lengths > 0, lengths, np.inf)).T)


def groups_if_worthwhile(
    queries: Floats, points: Floats, count: int, threads: int
) -> Groups | None:
    """None for a small search, or if a sample of the queries would visit too many points."""
    wanted = math.isqrt(len(points))
    if (
        len(points) < MIN_POINTS
        or len(queries) < MIN_QUERIES_PER_GROUP * wanted
        or len(queries) * len(points) < MIN_PAIRS
        or not count
    ):
        return None
    groups = make_groups(points, wanted, threads)
    tested = queries[sample_rows(len(queries), TESTED_QUERIES)]
    reach = np.sqrt(search_all(tested, points, count)[1][:, -1])
    gaps = [
        groups.gaps(x[None], a)[:, 0] for x, a in zip(tested, groups.homes(tested), strict=True)
    ]
    visited = (gaps <= reach[:, None]) @ np.diff(groups.starts)
    return groups if visited.mean() <= MAX_VISITED * len(points) else None


def make_groups(points: Floats, count: int, threads: int = 1) -> Groups:
    """At most so many, by a few steps of k-means. Any groups give the same neighbours."""
    group = rough_kmeans(
        points,
        count,
        TRAINING_ROWS_PER_GROUP * count,
        TRAINING_STEPS,
        lambda rows, centres: search_all(rows, centres, 1, threads)[0][:, 0],
    )
    rows, starts = np.argsort(group, kind="stable"), np.r_[0, np.bincount(group).cumsum()]
    ordered = read_only(points[rows])
    screened = screen(ordered)
    centres = (centres_of(points, group + 1) - screened.origin) * screened.scale
    apart = np.array([np.linalg.norm(centres - each, axis=1) for each in centres])
    groups = Groups(ordered, rows, starts, screened, centres, apart, np.empty_like(apart))
    for number in range(len(centres)):
        products, error = groups.products(ordered[starts[number] : starts[number + 1]])
        groups.edges[:, number] = ((products[:, number] - error)[:, None] - products).min(axis=0)
    return groups


def search_groups(
    queries: Floats, groups: Groups, count: int, threads: int = 1, skip_self: bool = False
) -> tuple[Ints, Floats]:
    """As `nearest`, but the distances are squared."""
    indices, squared = np.empty((len(queries), count), np.int32), np.empty((len(queries), count))
    homes = groups.homes(queries, threads)
    by_home = np.split(np.argsort(homes, kind="stable"), np.bincount(homes).cumsum()[:-1])

    def search(rows: Ints) -> None:
        block, home = read_only(queries[rows]), homes[rows[0]]
        found = np.zeros((len(rows), count), np.int32), np.full((len(rows), count), np.inf)
        visit_groups(
            (block, rows if skip_self else np.full(len(rows), -1), *found),
            groups.screened.factors(block)[0],
            (groups.points, groups.rows),
            groups.screened.targets,
            groups.screened.scale,
            groups.starts,
            np.argsort(groups.apart[home]),
            groups.gaps(block, home),
        )
        indices[rows], squared[rows] = found

    pieces = [rows[part] for rows in by_home for part in blocks(len(rows), QUERIES_PER_BLOCK)]
    in_threads(search, pieces, threads, "neighbours")
    return indices, squared
