"""What all maps share: their inputs, and the measure of how far to trust each point."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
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
from clustory.analysis.neighbour_graph import neighbour_graph, without_self
from clustory.analysis.numerics.matrices import row_blocks, take
from clustory.analysis.numerics.parallel import blocks, in_threads
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Map, Neighbours
from clustory.settings.base import Count
from clustory.settings.methods import MAPS, NEIGHBOUR_MAPS, PCA, PCOA
from clustory.settings.mistakes import check_options

RECALL_NEIGHBOURS = 10
PLACING_NEIGHBOURS = 5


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
    count = min(2, scores.shape[1])
    return np.pad(take(scores, columns=np.arange(count)), [(0, 0), (0, 2 - count)])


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
        embed = partial(
            importlib.import_module(f"clustory.analysis.maps.{method}").embed, **options
        )
        layout = _through_reference(embed, inputs) if method in NEIGHBOUR_MAPS else embed(inputs)
        axes = [f"{about.title} {number}" for number in (1, 2)]
    title = ", ".join(filter(None, [about.title, layout.detail]))
    count = recall_count(len(layout.points))
    recall = neighbour_recall(layout.points, inputs, count)
    points = layout.points.astype(float)
    return Map(
        name, title, axes, about.caution, about.citation, points, recall, count, layout.notes
    )


def _through_reference(embed: Callable[[MapInputs], Layout], inputs: MapInputs) -> Layout:
    """Map the rows that can be neighbours, and put any others amid their nearest."""
    graph, among = inputs.neighbours, inputs.neighbours.among
    if among is None:
        return embed(inputs)
    place = np.zeros(len(inputs.points), np.int32)
    place[among] = np.arange(len(among))
    own = Neighbours(place[take(graph.indices, among)], take(graph.distances, among), [])
    some = {name: take(getattr(inputs, name), among) for name in ("points", "scores")}
    layout = embed(replace(inputs, neighbours=own, **some))
    near = (place[graph.indices[rows, :PLACING_NEIGHBOURS]] for rows in row_blocks(graph.indices))
    points = np.concatenate([_amid(layout.points[each]) for each in near])
    points[among] = layout.points
    text = (
        f"The map with {layout.detail} was made from {len(among):,} observations. Each of the"
        f" others lies amid its {PLACING_NEIGHBOURS} nearest among them."
    )
    return Layout(points, layout.detail, [*layout.notes, Note("approximated", text)])


def _amid(places: Floats) -> Floats:
    """From rows by neighbours by 2: the mean under t-SNE's kernel round the most central one.

    A map may tear the neighbours apart, and their median could then lie in another group.
    """
    x, y = (each[:, :, None] - each[:, None] for each in places.transpose(2, 0, 1))
    kernel = 1 / (1 + x * x + y * y)
    weights = kernel[np.arange(len(places)), kernel.sum(axis=2).argmax(axis=1)]
    return np.asarray(np.einsum("ij,ijk->ik", weights / weights.sum(axis=1)[:, None], places))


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
    points, among = inputs.points, inputs.neighbours.among
    among = np.arange(len(layout)) if among is None else among
    tree = KDTree(layout[among], leafsize=16, balanced_tree=False)

    def share(rows: Ints) -> Floats:
        shown = among[tree.query(layout[rows], count + 1)[1]]
        shown = shown[without_self(shown, rows)].reshape(-1, count)
        kept = (shown[:, :, None] == inputs.neighbours.indices[rows, None, :count]).any(axis=2)
        last, beyond = inputs.neighbours.distances[rows, count - 1 : count + 1].T[[0, -1]]
        reach = last * (1 + 1e-5)
        tied = np.flatnonzero(beyond <= reach)
        offsets = points[shown[tied]] - points[rows[tied], None]
        kept[tied] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets)) <= reach[tied, None]
        return np.asarray(kept.mean(axis=1))

    # In the tree's own order, each search finds in the cache what the last one read.
    order = tree.indices if len(among) == len(layout) else np.arange(len(layout))
    pieces = [order[some] for some in blocks(len(layout), 2**18 // points.shape[1] + 1)]
    recall = np.empty(len(layout))
    recall[order] = np.concatenate(in_threads(share, pieces, inputs.threads))
    return recall
