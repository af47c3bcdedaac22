"""Trees, neighbours and maps of the prepared matrix."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustory.analysis.hierarchy.tree import build_tree, tree_from_distances
from clustory.analysis.maps import MapInputs
from clustory.analysis.maps.own import measure_own_maps
from clustory.analysis.neighbour_graph import neighbour_graph, search_pass
from clustory.analysis.numerics.pairwise import check_directions
from clustory.analysis.pca import products_pass
from clustory.analysis.prepare.pcoa import distances_among
from clustory.analysis.space import analysed_points
from clustory.limits import MAX_DISTANCE_ROWS, searched_neighbours
from clustory.pipeline.parameters import Distance, Shard
from clustory.records.base import Note
from clustory.records.data import Table
from clustory.records.prepared import Prepared
from clustory.records.structure import Neighbours, OwnMaps, Pca, Piece, Tree
from clustory.settings.distance_table import ANGULAR, distance_name


def products(prepared: Prepared, shard: Shard, threads: int) -> list[Piece]:
    """One shard's share of the cross product behind the PCA."""
    work = products_pass(prepared.points)
    return work.pieces(shard.share_of(work.count), threads)


def tree(prepared: Prepared, pca: Pca, linkage: str, distance: Distance, threads: int) -> Tree:
    """The tree of one linkage, on the variables or on the distances that `distance` set."""
    if distance.metric is None:
        return _tree_of_distances(prepared, pca, linkage, distance.space, threads)
    points = analysed_points(prepared.clustered.matrix, pca.scores, distance.space)
    check_directions(points, distance.metric, prepared.ids)
    return build_tree(points, linkage, distance.metric, distance.p, threads)


def _tree_of_distances(
    prepared: Prepared, pca: Pca, linkage: str, space: str | int, threads: int
) -> Tree:
    """From the distances themselves or, if they are too many, from their coordinates."""
    if (count := len(prepared.ids)) <= MAX_DISTANCE_ROWS:
        condensed = distances_among(prepared, np.arange(count), threads)
        return tree_from_distances(condensed, linkage, pca.distance)
    points = analysed_points(prepared.points, pca.scores, space)
    is_whole = points.shape == prepared.points.shape
    if pca.distance in ANGULAR and is_whole and linkage not in ("ward", "centroid"):
        return build_tree(prepared.matrix, linkage, pca.distance, threads=threads)
    found = build_tree(points, linkage, threads=threads)
    text = (
        f"With over {MAX_DISTANCE_ROWS:,} observations, the {linkage} tree takes Euclidean"
        f" distances in the coordinates, in place of the {distance_name(pca.distance)} distances."
    )
    return replace(found, notes=[Note("approximated", text), *found.notes], of_coordinates=True)


def searches(
    prepared: Prepared, pca: Pca, space: str | int, shard: Shard, threads: int
) -> list[Piece]:
    """One shard's share of the search for `neighbours`."""
    points = analysed_points(prepared.points, pca.scores, space)
    work = search_pass(points, searched_neighbours(len(points)), threads)
    return work.pieces(shard.share_of(work.count), threads)


def neighbours(
    prepared: Prepared, pca: Pca, space: str | int, threads: int, shards: Sequence[list[Piece]] = ()
) -> Neighbours:
    """Each observation's nearest, which the maps, Leiden and the outlier flags share."""
    points = analysed_points(prepared.points, pca.scores, space)
    done = [piece for shard in shards for piece in shard]
    return neighbour_graph(points, searched_neighbours(len(points)), threads, done)


def map_inputs(
    prepared: Prepared, pca: Pca, neighbours: Neighbours, space: str | int, seed: int, threads: int
) -> MapInputs:
    """What every map is made from, and judged by."""
    points = analysed_points(prepared.points, pca.scores, space)
    return MapInputs(points, pca.scores, neighbours, seed, threads, pca.of_distances)


def own_maps(table: Table, prepared: Prepared, inputs: MapInputs) -> OwnMaps:
    """How faithful the maps are that came with the file."""
    return measure_own_maps(table.maps, prepared.rows, inputs) if table.maps else OwnMaps([], [])
