"""The partitions that k-means, the trees and the gaps give, with their names."""

from dataclasses import replace

import numpy as np

from clustory.analysis.cuts import cut_at_height, cut_at_k
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.numerics.silhouette import silhouettes
from clustory.errors import UserError
from clustory.limits import MAX_CLUSTERS, check_k
from clustory.records.answers import DERIVED, Partition
from clustory.records.base import Floats, Ints
from clustory.records.structure import KMeansFit, Tree
from clustory.settings.methods import option_suffix

SILHOUETTE_ROWS = 3000


def from_kmeans(fit: KMeansFit) -> Partition:
    """A k-means fit."""
    title = f"k-means, k = {fit.k}"
    return Partition(f"kmeans_k{fit.k}", "kmeans", title, {"k": fit.k}, fit.labels, np.nan)


def from_tree_at_k(tree: Tree, k: int) -> Partition:
    """A tree's cut into k clusters."""
    check_k(k, len(tree.order), "observations")
    return _from_cut(tree, {"k": k}, f"k = {k}", cut_at_k(tree, k))


def from_tree_at_height(tree: Tree, height: float) -> Partition:
    """A tree's cut at a height."""
    labels = cut_at_height(tree, height)
    if labels.max() > MAX_CLUSTERS:
        raise UserError(
            f"height {height:g} cuts the {tree.linkage} tree into {labels.max():,} clusters,"
            f" and the limit is {MAX_CLUSTERS}. Raise hierarchy.height towards the tree's top,"
            f" {tree.merges[-1, 2]:.4g}."
        )
    return _from_cut(tree, {"height": height}, f"height {height:g}", labels)


def _from_cut(tree: Tree, cut: dict[str, float], words: str, labels: Ints) -> Partition:
    name, title = tree.linkage + option_suffix(cut), f"{tree.linkage.capitalize()} linkage, {words}"
    options: dict[str, float | str] = {"linkage": tree.linkage, "metric": tree.metric, **cut}
    return Partition(name, "tree", title, options, labels, np.nan)


def from_gaps(labels: Ints) -> Partition:
    """The groups that gaps separate, numbered from 1."""
    k = int(labels.max())
    return Partition(f"gaps_k{k}", "gaps", f"Groups between gaps, k = {k}", {}, labels, np.nan)


def derived(stem: str, title: str, labels: Ints) -> Partition:
    """A partition that is put together from others, with its k after its name and title."""
    k = int(labels.max())
    return Partition(f"{stem}_k{k}", DERIVED, f"{title}, k = {k}", {}, labels, np.nan)


def with_silhouettes(
    partitions: list[Partition], points: Floats, threads: int = 1
) -> list[Partition]:
    """The partitions, each with its mean silhouette among `points` or a sample of them."""
    rows = sample_rows(len(points), SILHOUETTE_ROWS)
    widths = silhouettes(points[rows], [each.labels[rows] for each in partitions], threads)
    pairs = zip(partitions, widths, strict=True)
    return [replace(each, silhouette=float(width.mean())) for each, width in pairs]
