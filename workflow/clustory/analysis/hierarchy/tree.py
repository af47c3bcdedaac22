"""Hierarchical clustering: exact trees, and trees over fine k-means cells for large tables."""

import math
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from scipy.cluster import hierarchy

from clustory.analysis.arguments import as_points, check
from clustory.analysis.hierarchy.ward import ward_merges
from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.inverted_lists import fine_cells
from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.numerics.pairwise import check_directions, on_unit_sphere, pairwise
from clustory.limits import (
    TREE_CELLS,
    Linkage,
    Metric,
    check_tree_options,
    exact_tree_rows,
    ward_needs_no_matrix,
)
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Tree
from clustory.settings.analysing import Power
from clustory.settings.base import Count
from clustory.settings.distance_table import ANGULAR

CELL_TRAINING_ROWS = 50_000
CELL_TRAINING_STEPS = 2


def build_tree(
    points: Floats,
    linkage: str = "ward",
    metric: str = "euclidean",
    p: float | None = None,
    threads: int = 1,
    cells: int | None = None,
) -> Tree:
    """A hierarchical clustering of all rows.

    Args:
        points: Observations by variables, as an array or DataFrame.
        linkage: ward, complete, single, average or centroid.
        metric: euclidean, manhattan, minkowski, correlation or cosine.
        p: The power of the minkowski metric.
        threads: How many processors to use.
        cells: Join this many k-means cells instead of the rows, as a very large table does anyway.
    """
    points = as_points(points)
    check(Linkage, linkage=linkage)
    check(Metric, metric=metric)
    check(Power | None, p=p)
    check(Count | None, cells=cells)
    check(Count, threads=threads)
    check_tree_options(linkage, metric, p)
    if metric in ANGULAR:
        check_directions(points, metric, [f"row {row}" for row in range(len(points))])
    rows, columns = points.shape
    if cells is None and rows > exact_tree_rows(linkage, columns):
        cells = TREE_CELLS
    notes = []
    if cells is not None:
        if metric in ANGULAR:
            points = on_unit_sphere(points, metric)
        cell = fine_cells(points, cells, CELL_TRAINING_ROWS, CELL_TRAINING_STEPS, threads)
        centres = centres_of(points, cell + 1)
        text = (
            f"The {linkage} tree joins {len(centres):,} fine k-means cells in place of the"
            f" {rows:,} observations. Each observation joins its cell at height 0."
        )
        notes.append(Note("approximated", text))
    elif ward_needs_no_matrix(linkage, rows, columns):
        as_bytes = np.ascontiguousarray(points + 0.0).view(f"V{points.itemsize * columns}").ravel()
        _, first, cell = np.unique(as_bytes, return_index=True, return_inverse=True)
        centres = points[first]
    else:
        tree = tree_from_distances(pairwise(points, metric, p, threads), linkage, metric)
        return replace(tree, columns=columns, p=p)

    if linkage == "ward" or len(centres) == 1:
        merges = ward_merges(centres, sizes_of(cell + 1), threads)
    else:
        merges = _merges_in_place(pairwise(centres, metric, p, threads), linkage)
    tree = _as_tree(_over_rows(merges, cell), linkage, metric, notes)
    return replace(tree, columns=columns, p=p, cells=cells and len(centres))


def tree_from_distances(condensed: Floats, linkage: str, metric: str) -> Tree:
    """A tree from SciPy's condensed distances, which it overwrites."""
    return _as_tree(_merges_in_place(condensed, linkage), linkage, metric, [])


def _merges_in_place(condensed: Floats, linkage: str) -> Floats:
    """`fastcluster.linkage` copies the distances even when told not to, which doubles the peak."""
    if not find_spec("fastcluster"):  # it has no wheels for the newest Pythons
        return np.asarray(hierarchy.linkage(condensed, linkage))
    import fastcluster

    count = math.ceil(math.sqrt(2 * len(condensed)))
    merges = np.empty((count - 1, 4))
    fastcluster.linkage_wrap(count, condensed, merges, fastcluster.mthidx[linkage])
    return merges


def _over_rows(cell_merges: Floats, cell: Ints) -> Floats:
    """Chain each cell's rows together at height 0, and put the cells' tree on top."""
    rows, by_cell = len(cell), np.argsort(cell, kind="stable")
    joins = np.concatenate([[False], np.diff(cell[by_cell]) == 0])
    chain_so_far = np.where(joins, rows + np.cumsum(joins) - 1, by_cell)
    chains = np.column_stack([chain_so_far[:-1], by_cell[1:], np.zeros(rows - 1)])[joins[1:]]
    cell_nodes = chain_so_far[np.append(~joins[1:], True)]
    nodes = np.concatenate([cell_nodes, rows + len(chains) + np.arange(len(cell_merges))])
    top = np.column_stack([nodes[cell_merges[:, :2].astype(int)], cell_merges[:, 2]])
    return np.vstack([chains, top])


def _as_tree(merges: Floats, linkage: str, metric: str, notes: list[Note]) -> Tree:
    children, count = np.sort(merges[:, :2].astype(np.int64), axis=1), len(merges) + 1
    sizes, starts = np.ones(2 * count - 1, np.int64), np.zeros(2 * count - 1, np.int64)
    _lay_out(np.ascontiguousarray(children), sizes, starts)
    complete = np.column_stack([children, merges[:, 2], sizes[count:]])
    return Tree(
        linkage, metric, complete, np.argsort(starts[:count]), starts[children[:, 1]], notes
    )


@kernel
def _lay_out(children: Ints, sizes: Ints, starts: Ints) -> None:
    """Fill in each node's number of leaves, and the place of its first leaf."""
    count = len(children) + 1
    for merge in range(count - 1):
        sizes[count + merge] = sizes[children[merge, 0]] + sizes[children[merge, 1]]
    for merge in range(count - 2, -1, -1):
        starts[children[merge, 0]] = starts[count + merge]
        starts[children[merge, 1]] = starts[count + merge] + sizes[children[merge, 0]]
