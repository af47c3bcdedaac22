"""Components, trees, neighbours and maps of the prepared matrix."""

import numpy as np

from clustory.analysis.space import analysed_points
from clustory.limits import tsne_neighbours
from clustory.pipeline.plan import Distance, MethodRun
from clustory.records.data import Table
from clustory.records.prepared import Prepared
from clustory.records.structure import Map, Modules, Neighbours, OwnMaps, Pca, Tree, VariableTree


def pca(prepared: Prepared, components: int, threads: int) -> Pca:
    """Find the principal components, or the distances' principal coordinates."""
    from clustory.analysis.coordinates import leading_axes

    return leading_axes(prepared, components, threads)


def variable_tree(prepared: Prepared, pca: Pca, modules: Modules) -> VariableTree:
    """Build the tree of the heatmaps' variables."""
    from clustory.analysis.hierarchy.variable_tree import cluster_variables

    return cluster_variables(prepared.matrix, pca, modules.labels)


def tree(prepared: Prepared, pca: Pca, variant: str, tree_distance: Distance, threads: int) -> Tree:
    """Build a tree."""
    from clustory.analysis.hierarchy import build_tree, tree_from_distances
    from clustory.analysis.numerics.pairwise import check_directions

    if tree_distance.metric is None:
        return tree_from_distances(np.array(prepared.distances), variant, pca.distance)
    points = analysed_points(prepared.matrix, pca.scores, tree_distance.space)
    check_directions(points, tree_distance.metric, prepared.ids)
    return build_tree(points, variant, tree_distance.metric, tree_distance.p, threads)


def neighbours(prepared: Prepared, pca: Pca, space: str | int, threads: int) -> Neighbours:
    """Find each observation's neighbours."""
    from clustory.analysis.neighbour_graph import neighbour_graph

    points = analysed_points(prepared.points, pca.scores, space)
    return neighbour_graph(points, tsne_neighbours(len(points)), threads)


def map_(
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    variant: MethodRun,
    space: str | int,
    seed: int,
    threads: int,
) -> Map:
    """Make a map."""
    from clustory.analysis.maps import MapInputs, make_map

    points = analysed_points(prepared.points, pca.scores, space)
    inputs = MapInputs(points, pca.scores, neighbours, seed, threads, pca.of_distances)
    return make_map(variant.name, variant.method, inputs, **variant.options)


def own_maps(
    table: Table,
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    space: str | int,
    threads: int,
) -> OwnMaps:
    """Measure the maps that came with the file."""
    from clustory.analysis.maps import MapInputs
    from clustory.analysis.maps.own import measure_own_maps

    if not table.maps:
        return OwnMaps([], [])
    points = analysed_points(prepared.points, pca.scores, space)
    inputs = MapInputs(points, pca.scores, neighbours, threads=threads)
    return measure_own_maps(table.maps, prepared.rows, inputs)


def modules(prepared: Prepared, modules_wanted: int | None) -> Modules:
    """Cluster all the analysed variables."""
    from clustory.analysis.hierarchy.modules import find_modules

    return find_modules(prepared.matrix, modules_wanted)
