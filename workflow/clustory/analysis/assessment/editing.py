"""Split and merge clusters of the described partition, as the user asks."""

from collections import Counter
from dataclasses import replace

import numpy as np

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.labels import by_size, cross_table
from clustory.analysis.partitions.constructors import derived, with_silhouettes
from clustory.analysis.partitions.nesting import divide_within
from clustory.errors import UserError
from clustory.records.answers import Clusterings, Partition
from clustory.records.base import Floats, Ints
from clustory.wording import joined

MAX_LLOYD_STEPS = 10


def edit_clusters(
    found: Clusterings, split: list[int], merge: list[list[int]], points: Floats, analysed: Floats
) -> Clusterings:
    """The clusterings, with the described partition edited, and numbered by size again.

    Args:
        found: The workflow's own result, or that of `use`.
        split: The clusters to divide, by their numbers before any edit.
        merge: The sets of clusters to join, likewise.
        points: The observations, in the space in which the candidates were made.
        analysed: The same, in the space that was analysed.
    """
    _check_edits(found, split, merge)
    before = found.selected
    labels = before.labels.copy()
    ((parts, ways),) = divide_clusters(found, [before], points)
    for cluster in split:
        rows = before.labels == cluster
        if cluster not in ways:
            why = "it has only one member" if rows.sum() == 1 else "its members are all the same"
            raise UserError(f"`split` names cluster {cluster}, which cannot be divided: {why}.")
        labels[rows] = labels.max() + parts[rows]
    for clusters in merge:
        labels[np.isin(before.labels, clusters)] = clusters[0]
    labels = by_size(labels)
    now = [
        joined([str(n + 1) for n in row.nonzero()[0]]) for row in cross_table(before.labels, labels)
    ]
    edits = [
        f"cluster {cluster} was split into the present {now[cluster - 1]}, {ways[cluster]}"
        for cluster in split
    ] + [
        f"clusters {joined([*map(str, clusters)])} were merged into the present"
        f" {now[clusters[0] - 1]}"
        for clusters in merge
    ]
    edited = derived("edited", "Edited", labels)
    return replace(
        found,
        partitions=[*found.partitions, *with_silhouettes([edited], analysed)],
        used=edited.name,
        edited_from=before.name,
        edits=f"Of {before.k:,} clusters ({before.title}), {'; '.join(edits)}.",
    )


def divide_clusters(
    found: Clusterings, partitions: list[Partition], points: Floats
) -> list[tuple[Ints, dict[int, str]]]:
    """What `split` makes of every cluster of each partition. The page offers the same parts.

    Returns:
        For each partition: a number from 1 for each row, which tells apart the parts of its
        cluster, and how each cluster that can be divided was.
    """
    least_spread = 1e-9 * _widest_spread(points)
    halves: dict[bytes, Ints] = {}  # by the rows, since levels share clusters

    def by_kmeans(rows: Ints) -> Ints:
        if (key := rows.tobytes()) not in halves:
            halves[key] = _bisect(matrices.take(points, rows), least_spread)
        return halves[key]

    divisions: list[tuple[Ints, dict[int, str]]] = []
    for before in partitions:
        finer = {
            f"as in {name}": divide_within(before.labels, level.labels, points)
            for name, level in found.nested.items()
            if level.k > before.k
        }
        parts, ways = np.ones(len(points), np.int32), {}
        for cluster in range(1, before.k + 1):
            rows = np.flatnonzero(before.labels == cluster)
            way = next((way for way, labels in finer.items() if np.ptp(labels[rows])), None)
            parts[rows] = finer[way][rows] if way else by_kmeans(rows)
            if np.ptp(parts[rows]):
                ways[cluster] = way or "by k-means"
        divisions.append((parts, ways))
    return divisions


def _widest_spread(points: Floats) -> float:
    found = moments.summary(points)
    return float((found.high - found.low).max())


def _bisect(points: Floats, least_spread: float) -> Ints:
    """1 or 2 for each row, by k-means from the two sides of the first principal component.

    All are 1 if no column spreads further than `least_spread`.
    """
    if _widest_spread(points) <= least_spread:
        return np.ones(len(points), np.int32)
    offsets = matrices.rescaled(points, moments.means(points))
    side = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1] > 0
    for _ in range(MAX_LLOYD_STEPS):
        total, count = side @ offsets, np.count_nonzero(side)
        one, other = total / count, -total / (len(side) - count)
        side, earlier = offsets @ (one - other) > (one @ one - other @ other) / 2, side
        if np.array_equal(side, earlier):
            break
    return side.astype(np.int32) + 1


def _check_edits(found: Clusterings, split: list[int], merge: list[list[int]]) -> None:
    if found.annotation:
        raise UserError(
            f"`split` and `merge` edit clusters, but `use` names your own labels,"
            f" “{found.annotation}”. Change those in your file, or remove `use`."
        )
    k, merged = found.selected.k, [cluster for clusters in merge for cluster in clusters]
    for setting, clusters in (("split", split), ("merge", merged)):
        if max(clusters, default=0) > k:
            raise UserError(
                f"`{setting}` names {max(clusters)}, but there is no such cluster"
                f" ({found.selected.title}). Before any edit they are numbered from 1 to {k:,}."
            )
    if twice := [cluster for cluster, count in Counter(split + merged).items() if count > 1]:
        raise UserError(
            f"Cluster {twice[0]} is named twice under `split` and `merge`. A cluster can be split,"
            " or be in one list of those to merge."
        )
    for clusters in merge:
        if len(clusters) < 2:
            raise UserError(
                f"`merge` has nothing to join in {clusters}. Give lists of at least two clusters,"
                " as in `merge: [[1, 4]]`."
            )
        if len(clusters) == k:
            raise UserError(
                f"`merge` joins all {k:,} clusters, which leaves nothing to compare. Merge fewer."
            )
