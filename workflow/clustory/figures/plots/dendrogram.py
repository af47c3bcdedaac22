"""Each tree, with its cuts."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clustory.figures.branches import MAX_DRAWN_MERGES, top_branches
from clustory.figures.fitting_text import widest
from clustory.figures.keys import add_key
from clustory.figures.layout import (
    AXIS_WIDTH,
    add_footnote,
    add_heading,
    from_zero,
    panels,
    size_of,
    usable_width,
)
from clustory.figures.palette import GREY, MUTED, Categories, Colouring
from clustory.figures.style import SMALL
from clustory.figures.tracks import TRACK_HEIGHT, IdLabels, draw_tracks, row_names
from clustory.figures.view import View
from clustory.records.answers import Partition
from clustory.records.structure import Tree
from clustory.settings.distance_table import distance_name

MAX_CUTS = 6


def dendrogram(figure: Figure, view: View) -> None:
    """Each tree, over strips for its cuts, the described clusters and the leading annotation.

    Observations join from the bottom up, and the higher two branches meet, the more they differ. A
    dashed line cuts the tree into the branches that the grey strip marks off. The coloured strips
    show where the described clusters, and any annotation, fall in the tree.

    Any data gives a tree. Judge likeness by the height at which branches meet, never by their order
    from left to right.
    """
    strips = [view.clusters, *view.annotation_colours(view.shown_annotations[:1])]
    for tree in view.trees:
        _add_tree(figure, view, tree, strips)
    for strip in strips:
        add_key(figure, strip)
    if len(view.trees[0].merges) > MAX_DRAWN_MERGES:
        add_footnote(figure, "Only the top of the tree is drawn. A wedge is a whole branch.")


def cut_height(tree: Tree, cut: Partition) -> float | None:
    """None if no level line gives this cut, as with tied heights or a centroid inversion."""
    if "height" in cut.options:
        return float(cut.options["height"])
    below, above = np.split(tree.merges[:, 2], [len(tree.order) - cut.k])
    if len(above) == 0 or below.max(initial=0) >= above.min():
        return None
    return float(below.max(initial=0) + above.min()) / 2


def _add_tree(figure: Figure, view: View, tree: Tree, coloured: list[Colouring]) -> None:
    cuts = view.cuts_of(tree)[:MAX_CUTS]
    tracks = [*(_in_greys(cut, tree) for cut in cuts), *coloured]
    names = row_names(figure, [track.title for track in tracks])
    width = usable_width(figure) - AXIS_WIDTH - widest(names)
    ids = IdLabels.fit(view.prepared.ids, tree.order, width)
    heights = [2.3 if len(view.trees) == 1 else 1.7, TRACK_HEIGHT * len(tracks)]
    metric = f"{distance_name(tree.metric)} distance" + " in the coordinates" * tree.of_coordinates
    add_heading(figure, f"{tree.linkage.capitalize()} linkage, {metric}")
    height = sum(heights) + ids.height + 0.1
    with panels(figure, height, 2, across=1, pad=0.012, height_ratios=heights) as (ax, strips):
        ax.set(xlim=(0, len(tree.order)), ylim=from_zero(tree.merges[:, 2]), xticks=[])
        ax.set_ylabel("Height of the merge")
        ax.spines["bottom"].set_visible(False)
        top_branches(tree).draw(ax, 1.0 if len(tree.order) <= 80 else 0.5)
        draw_tracks(strips, tracks, names, tree.order)
        ids.draw(strips)
    _mark_cuts(ax, tree, cuts)


def _in_greys(cut: Partition, tree: Tree) -> Categories:
    """Dark and light in turn, so that no branch passes for a described cluster."""
    turns = np.empty(len(tree.order), int)
    turns[tree.order] = np.cumsum(np.diff(cut.labels[tree.order], prepend=0) != 0) % 2
    return Categories(f"Cut into {cut.k:,}", turns, ["", ""], [GREY, MUTED])


def _mark_cuts(ax: Axes, tree: Tree, cuts: list[Partition]) -> None:
    top = ax.get_ylim()[1]
    line = 0.11 * top / size_of(ax)[1]  # the height of a label, in the axis' units
    labelled: list[float] = []
    for cut in cuts:
        height = cut_height(tree, cut)
        if height is None or height > top:
            continue
        ax.axhline(height, color=MUTED, linewidth=0.7, linestyle="--")
        y = max(height, line / 2)
        if all(abs(y - other) > line for other in labelled):
            labelled.append(y)
            beside: dict[str, Any] = {"xytext": (3, 0), "textcoords": "offset points"}
            ax.annotate(
                f"cut into {cut.k:,}",
                (len(tree.order), y),
                size=SMALL,
                c=MUTED,
                va="center",
                **beside,
            )
