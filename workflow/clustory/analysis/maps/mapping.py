"""What all maps share: their inputs, and the measure of how far to trust each point."""

import importlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pydantic import NonNegativeInt
from scipy.spatial import KDTree

from clustory.analysis.arguments import (
    as_points,
    check,
    check_kind,
    check_one_of,
    check_same_rows,
)
from clustory.analysis.neighbour_graph import neighbour_graph
from clustory.analysis.numerics.parallel import blocks, in_threads
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Map, Neighbours
from clustory.settings.base import Count
from clustory.settings.methods import MAPS, PCA, PCOA
from clustory.settings.mistakes import check_options

RECALL_NEIGHBOURS = 10


@dataclass(frozen=True)
class MapInputs:
    """What any map may be made from."""

    points: Floats  # the space analysed
    scores: Floats  # its principal components
    neighbours: Neighbours
    seed: int = 0
    threads: int = 1
    of_distances: bool = False  # the scores are principal coordinates

    def __post_init__(self) -> None:
        for name in ("points", "scores"):
            object.__setattr__(self, name, as_points(getattr(self, name), name))
        check_kind("neighbours", self.neighbours, Neighbours, "neighbour_graph")
        check_same_rows(points=self.points, scores=self.scores, neighbours=self.neighbours.indices)
        check(NonNegativeInt, seed=self.seed)
        check(Count, threads=self.threads)

    def at_least(self, count: int) -> Neighbours:
        """The shared neighbours, or a wider search if they are too few. Only that has notes."""
        if count > self.neighbours.indices.shape[1]:
            return neighbour_graph(self.points, count, self.threads)
        return replace(self.neighbours, notes=[])


@dataclass(frozen=True)
class Layout:
    """Where a map puts each observation."""

    points: Floats  # observations by 2
    detail: str = ""  # for the title, such as "perplexity 30"
    notes: list[Note] = field(default_factory=list)


def plane(scores: Floats) -> Floats:
    """The first two columns, with zeros for a second that is not there."""
    return np.pad(scores[:, :2], [(0, 0), (0, max(0, 2 - scores.shape[1]))])


def starting_layout(inputs: MapInputs) -> Floats:
    """The PCA's plane at about unit size, with far outliers pulled in and copies set apart."""
    start = plane(inputs.scores) - np.median(plane(inputs.scores), axis=0)
    size = np.percentile(np.abs(start[:, 0]), 68) or np.abs(start).max() or 1.0
    jitter = np.random.default_rng(inputs.seed).normal(0, 0.01, start.shape)
    return np.asarray(np.clip(start / size, -10, 10) + jitter)


def make_map(name: str, method: str, inputs: MapInputs, **options: Any) -> Map:
    """A two-dimensional map, with each point's share of true neighbours kept.

    Args:
        name: What to call it.
        method: pca, or one of the setting `embeddings`.
        inputs: The observations, their principal components and their neighbours.
        **options: The method's settings, one value for each, such as `perplexity=20`.
    """
    check_one_of("method", method, ["pca", *MAPS])
    check_kind("inputs", inputs, MapInputs, "MapInputs")
    check_options(method, options)
    if method == "pca":
        # Every run has this map, so it carries the shared search's notes to the report.
        layout = Layout(plane(inputs.scores), notes=inputs.neighbours.notes)
        about, axes = (PCOA, ["PCo1", "PCo2"]) if inputs.of_distances else (PCA, ["PC1", "PC2"])
    else:
        about = MAPS[method]
        layout = importlib.import_module(f"clustory.analysis.maps.{method}").embed(
            inputs, **options
        )
        axes = [f"{about.title} {number}" for number in (1, 2)]
    title = ", ".join(filter(None, [about.title, layout.detail]))
    count = recall_count(len(layout.points))
    recall = neighbour_recall(layout.points, inputs, count)
    points = layout.points.astype(float)
    return Map(
        name, title, axes, about.caution, about.citation, points, recall, count, layout.notes
    )


def recall_count(rows: int) -> int:
    """How many neighbours of each point a map's recall counts."""
    return max(1, min(RECALL_NEIGHBOURS, rows // 3))


def neighbour_recall(layout: Floats, inputs: MapInputs, count: int) -> Floats:
    """The share of a point's nearest on the map that are as near as its true nearest.

    Where the last true neighbour is tied, as among repeated rows, any that is as near counts.
    """
    # A k-d tree takes quadratic time on coincident points, so add a tiny jitter.
    jitter = np.random.default_rng(0).normal(0, 1e-12 * (np.abs(layout).max() or 1), layout.shape)
    layout = layout + jitter
    tree, points = KDTree(layout, leafsize=16, balanced_tree=False), inputs.points

    def share(rows: Ints) -> Floats:
        shown = tree.query(layout[rows], count + 1)[1][:, 1:]
        kept = (shown[:, :, None] == inputs.neighbours.indices[rows, None, :count]).any(axis=2)
        last, beyond = inputs.neighbours.distances[rows, count - 1 : count + 1].T[[0, -1]]
        reach = last * (1 + 1e-5)
        tied = np.flatnonzero(beyond <= reach)
        offsets = points[shown[tied]] - points[rows[tied], None]
        kept[tied] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets)) <= reach[tied, None]
        return np.asarray(kept.mean(axis=1))

    # In the tree's own order, each search finds in the cache what the last one read.
    pieces = [tree.indices[some] for some in blocks(len(layout), 2**18 // points.shape[1] + 1)]
    recall = np.empty(len(layout))
    recall[tree.indices] = np.concatenate(in_threads(share, pieces, inputs.threads))
    return recall
