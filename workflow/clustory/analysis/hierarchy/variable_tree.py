"""Choose the heatmaps' variables, and cluster them by correlation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustory.analysis.hierarchy.modules import correlated_rows
from clustory.analysis.hierarchy.tree import tree_from_distances
from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.pairwise import on_unit_sphere, pairwise
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Pca, Tree, VariableTree

MAX_VARIABLES = 1000
MAX_OF_SEVERAL_TABLES = 180  # shared equally, so that a narrow table can be seen
LEADING_COMPONENTS = 10
APART = 4.0  # added to distances between modules; one minus a correlation is at most 2


def cluster_variables(
    matrix: Floats, pca: Pca, modules: Ints, tables: Sequence[str] = ()
) -> VariableTree:
    """Cluster the variables that hold the most variance in the leading components.

    `modules` has each variable's. The tree joins a module's variables before it joins modules,
    and those of one of several `tables`, which has each variable's, before it joins tables.
    """
    notes, owners = [], np.unique(tables or [""] * len(modules), return_inverse=True)[1]
    carried = (pca.loadings**2 * pca.variance)[:, :LEADING_COMPONENTS].sum(axis=1)
    ranked = np.argsort(-carried, kind="stable")
    most = MAX_OF_SEVERAL_TABLES // len(set(tables)) if tables else MAX_VARIABLES
    of_each = [ranked[owners[ranked] == x][:most] for x in np.unique(owners)]
    chosen = np.sort(np.hstack(of_each or [ranked]))  # a matrix of distances has no variables
    if len(chosen) < len(carried):
        text = (
            f"The heatmaps draw on the {len(chosen):,} of the {len(carried):,} variables with most"
            f" variance in the leading components{' within their tables' * bool(tables)}, and each"
            " says how it fits them into its rows."
        )
        notes.append(Note("adjusted", text))
    rows, sampled = correlated_rows(len(matrix))
    profiles = on_unit_sphere(matrices.part(matrix, rows, chosen).T, "correlation")
    if len(chosen) > 1:
        tree = _tree_by_module(profiles, modules[chosen], owners[chosen])
    else:
        tree = Tree("average", "correlation", np.empty((0, 4)), chosen, chosen[:0], [])
    return VariableTree(chosen, tree, modules[chosen], notes + sampled)


def _tree_by_module(profiles: Floats, modules: Ints, tables: Ints) -> Tree:
    first, second = np.triu_indices(len(modules), 1)
    steps = np.where(tables[first] != tables[second], 2, modules[first] != modules[second])
    distances = pairwise(profiles, "cosine") + APART * steps
    tree = tree_from_distances(distances, "average", "correlation")
    merges = tree.merges.copy()
    merges[:, 2] = np.maximum.accumulate(merges[:, 2] - APART * ((merges[:, 2] + 1) // APART))
    return replace(tree, merges=merges)
