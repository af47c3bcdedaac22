"""Split and merge clusters of the described partition, as the user asks."""

from collections import Counter
from dataclasses import replace

import numpy as np

from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.labels import by_size, cross_table
from clustory.analysis.partitions.constructors import derived, with_silhouettes
from clustory.analysis.partitions.nesting import divide_within
from clustory.analysis.partitions.sample import draw_sample, extend
from clustory.errors import UserError
from clustory.records.answers import Clusterings
from clustory.records.base import Floats, Ints
from clustory.wording import joined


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
    labels, ways = before.labels.copy(), []
    for cluster in split:
        pieces, way = _divide(found, cluster, points)
        labels[before.labels == cluster] = labels.max() + pieces
        ways.append(way)
    for clusters in merge:
        labels[np.isin(before.labels, clusters)] = clusters[0]
    labels = by_size(labels)
    now = [
        joined([str(n + 1) for n in row.nonzero()[0]]) for row in cross_table(before.labels, labels)
    ]
    edits = [
        f"cluster {cluster} was split into the present {now[cluster - 1]}, {way}"
        for cluster, way in zip(split, ways, strict=True)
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
        edits=f"Of {before.k:,} clusters ({before.title}), {'; '.join(edits)}.",
    )


def _divide(found: Clusterings, cluster: int, points: Floats) -> tuple[Ints, str]:
    """The pieces of one cluster's rows, and how they were found."""
    before = found.selected
    rows = before.labels == cluster
    for name, level in found.nested.items():
        if level.k > before.k:
            pieces = by_size(divide_within(before.labels, level.labels, points)[rows])
            if pieces.max() > 1:
                return pieces, f"as in {name}"
    if np.ptp(points[rows], axis=0).max() <= 1e-9 * np.ptp(points, axis=0).max():
        why = "it has only one member" if rows.sum() == 1 else "its members are all the same"
        raise UserError(f"`split` names cluster {cluster}, which cannot be divided: {why}.")
    sample = draw_sample(points[rows])
    halves = quick_kmeans(sample.inputs.points, 2, seed=0)[0]
    return extend(sample, points[rows], [halves])[0], "by k-means"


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
