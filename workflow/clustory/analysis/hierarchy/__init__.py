"""Hierarchical clustering, of observations and of variables."""

from clustory.analysis.hierarchy.tree import build_tree, tree_from_distances

__all__ = ["build_tree", "tree_from_distances"]
