"""How well each observation of the table was measured, and how alike the observations are."""

from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from clustory.figures.keys import add_colour_bar, add_key, add_legend, colour_scale
from clustory.figures.layout import (
    AXIS_WIDTH,
    add_footnote,
    add_heading,
    explain_empty_figure,
    explain_empty_panel,
    padded,
    panels,
    usable_width,
    whole_number_ticks,
)
from clustory.figures.palette import GREY, INK, Categories, ramp_for
from clustory.figures.points import draw_points, name_points
from clustory.figures.style import TINY
from clustory.figures.text import widest
from clustory.figures.tracks import TRACK_HEIGHT, IdLabels, draw_tracks, name_rows, row_names
from clustory.figures.view import View
from clustory.records.base import Flags, Ints
from clustory.records.quality import Quality

MAX_NAMED_DOUBTS = 10
MAX_RINGED_DOUBTS = 500
MAX_CORRELATIONS_SIDE = 5.5
RING: dict[str, Any] = {
    "linestyle": "",
    "marker": "o",
    "ms": 8,
    "mfc": "none",
    "mec": INK,
    "mew": 0.8,
}


def quality(figure: Figure, view: View) -> None:
    """Each observation's total, number detected and share missing, in the file's order.

    Each point is an observation, in the file's order and in its cluster's colour. One that lies far
    from the rest may have been measured poorly, and those judged doubtful have a ring. If the
    colours sit at different heights, the clusters may reflect quality.

    Observations can differ in these measures for real reasons, such as small and large cells.
    """
    found, clusters = view.quality, _clusters_of_table(view)
    count, doubted = len(found.ids), [doubt.row for doubt in found.doubts]
    measures = {"Total": found.total, "Detected": found.detected} if found.comparable else {}
    complete = not found.missing_share.any()
    if not (complete and measures):
        measures["Missing (%)"] = 100 * found.missing_share
    ids = IdLabels.fitting(found.ids, np.arange(count), usable_width(figure) - AXIS_WIDTH - 0.1)
    places = np.arange(count) + 0.5
    add_heading(figure, "How completely each observation was measured")
    with panels(figure, 1.25 * len(measures) + ids.height, len(measures), across=1) as axes:
        for ax, (label, values) in zip(axes, measures.items(), strict=True):
            limits = padded([0, values.min(), values.max() or 1], 0.12)
            ax.set(xlim=padded([0, count], 0.01), ylim=limits, ylabel=label, xticks=[])
            ax.grid(axis="y")
            if label == "Detected":
                whole_number_ticks(ax.yaxis)
        ids.draw(axes[-1])
        axes[-1].tick_params("x", labelcolor=INK)
        _embolden(axes[-1].xaxis, np.isin(np.arange(count), doubted))

    ringed, named = doubted[:MAX_RINGED_DOUBTS], doubted[:MAX_NAMED_DOUBTS]
    for ax, values in zip(axes, measures.values(), strict=True):
        points = np.c_[places, values]
        draw_points(ax, points, clusters, one_scale=False)
        ax.plot(*points[ringed].T, **RING)
        if named and not ids.names and ax is axes[0]:
            name_points(ax, points[named], _doubtful_names(figure, found))
    if complete and not found.comparable:
        explain_empty_panel(axes[-1], "No value is missing")
    add_key(figure, clusters)
    if doubted:
        add_legend(figure, [("Doubtful", Line2D([], [], **RING))])
    units = "The variables need not share a unit, so totals and numbers detected are not drawn."
    left_out = "No value is missing." * complete if found.comparable else units
    add_footnote(figure, _doubts(figure, found), left_out)


def correlations(figure: Figure, view: View) -> None:
    """The rank correlation of each pair of observations, by cluster and then as in the tree.

    How alike each pair of observations is, from the ranks of the table's own values. Replicates
    should make bright squares. A dark stripe is an observation that is unlike all the others, and
    doubtful ones are named in bold.

    The scale spans only the values that occur, so a strong contrast can be a small difference.
    """
    found = view.quality
    add_heading(figure, "Correlation between observations")
    if found.correlations is None:
        explain_empty_figure(figure, "This is drawn only for a small table with several variables.")
        return
    clusters, count = _clusters_of_table(view), len(found.ids)
    in_tree = np.zeros(count, int)
    in_tree[view.prepared.rows[view.trees[0].order]] = np.arange(len(view.prepared.rows))
    order = np.lexsort((in_tree, clusters.codes))
    values = found.correlations[np.ix_(order, order)]
    ramp = ramp_for(values[~np.eye(count, dtype=bool)])
    doubted = np.isin(order, [doubt.row for doubt in found.doubts])

    names = row_names(figure, [found.ids[row] for row in order])
    right = widest([*names, clusters.title], TINY) * 1.3 + 0.06
    side = min(usable_width(figure) - right, MAX_CORRELATIONS_SIDE, max(0.4 * count, 2))
    ids = IdLabels.fitting(found.ids, order, side)
    rows = np.arange(count) if ids.names else _spaced(np.flatnonzero(doubted), 0.1 * count / side)
    height, ratios = side + TRACK_HEIGHT + ids.height + 0.05, [TRACK_HEIGHT, side]
    with panels(figure, height, 2, 1, side + right, pad=0.012, height_ratios=ratios) as (strip, ax):
        draw_tracks(strip, [clusters], [clusters.title], order)
        image = ax.imshow(values, extent=(0, count, count - 0.5, -0.5), **colour_scale(ramp))
        name_rows(ax, [])
        ax.set_yticks(rows, [names[row] for row in rows], size=ids.size)
        _embolden(ax.yaxis, doubted[rows])
        ids.draw(ax)
        _embolden(ax.xaxis, doubted)
    add_colour_bar(figure, image, ramp, "Rank correlation", bool(np.isnan(values).any()))
    add_key(figure, clusters)
    add_footnote(figure, _doubts(figure, found))


def _clusters_of_table(view: View) -> Categories:
    """The recommended clusters for every row of the table, with grey for those not analysed."""
    clusters, count = view.clusters, len(view.quality.ids)
    if len(clusters.codes) == count:
        return clusters
    codes = np.full(count, len(clusters.names))
    codes[view.prepared.rows] = clusters.codes
    names, colours = [*clusters.names, "(not analysed)"], [*clusters.colours, GREY]
    return Categories(clusters.title, codes, names, colours)


def _embolden(axis: Axis, doubted: Flags) -> None:
    """The doubtful ids along an axis, if it shows ids."""
    for label, is_doubted in zip(axis.get_ticklabels(), doubted, strict=False):
        label.set_fontweight("bold" if is_doubted else "normal")


def _spaced(rows: Ints, least: float) -> Ints:
    """Of rising row numbers, those that are at least so far from the last one kept."""
    kept: list[int] = []
    for row in rows.tolist():
        if not kept or row - kept[-1] >= least:
            kept.append(row)
    return np.array(kept, int)


def _doubtful_names(figure: Figure, found: Quality) -> list[str]:
    """Shortened along with some other ids, so that even a single one keeps its own part."""
    names = [found.ids[doubt.row] for doubt in found.doubts[:MAX_NAMED_DOUBTS]]
    return row_names(figure, names + found.ids[:20])[: len(names)]


def _doubts(figure: Figure, found: Quality) -> str:
    if not found.doubts:
        return "No observation is doubtful."
    names = _doubtful_names(figure, found)
    rest = len(found.doubts) - len(names)
    return f"Doubtful: {', '.join(names)}{f' and {rest:,} more' if rest else ''}."
