"""Flat clusters from a tree, by merge order, so that ties and inversions do no harm."""

import numpy as np

from clustory.analysis.arguments import check, check_kind
from clustory.analysis.numerics.labels import by_size
from clustory.errors import UserError
from clustory.records.base import Ints
from clustory.records.structure import Tree
from clustory.settings.analysing import Height
from clustory.settings.base import Count


def cut_at_k(tree: Tree, k: int) -> Ints:
    """Each leaf's cluster, from 1 by decreasing size, after undoing the last k - 1 merges."""
    check_kind("tree", tree, Tree, "build_tree")
    check(Count, k=k)
    if k > len(tree.order):
        raise UserError(f"k is {k}, but the tree has only {len(tree.order):,} leaves. Lower k.")
    starts_cluster = np.zeros(len(tree.order), np.int32)
    starts_cluster[tree.splits[len(tree.order) - k :]] = 1
    labels = np.empty_like(starts_cluster)
    labels[tree.order] = np.cumsum(starts_cluster)
    return by_size(labels)


def cut_at_height(tree: Tree, height: float) -> Ints:
    """Each leaf's cluster, from 1 by decreasing size, where no merge within is above `height`."""
    check_kind("tree", tree, Tree, "build_tree")
    check(Height, height=height)
    highest_so_far = np.maximum.accumulate(tree.merges[:, 2])
    return cut_at_k(tree, 1 + int((highest_so_far > height).sum()))
