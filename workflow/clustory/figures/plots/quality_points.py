"""How well each observation of the table was measured."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from clustory.figures.keys import add_key, add_legend
from clustory.figures.layout import (
    AXIS_WIDTH,
    add_footnote,
    add_heading,
    explain_empty_figure,
    limits_round,
    panels,
    usable_width,
    whole_number_ticks,
)
from clustory.figures.palette import GREY, INK, Categories, ramp_for
from clustory.figures.plots.pair_heatmaps import add_square
from clustory.figures.points import draw_points, name_points
from clustory.figures.tracks import IdLabels, embolden, row_names
from clustory.figures.view import View
from clustory.records.quality import Quality

MAX_NAMED_DOUBTS = 10
MAX_RINGED_DOUBTS = 500
RING: dict[str, Any] = {"ls": "", "marker": "o", "ms": 8, "mfc": "none", "mec": INK, "mew": 0.8}


def quality(figure: Figure, view: View) -> None:
    """The measures that each observation was judged by, in the file's order.

    Each point is an observation. One that lies far from the rest may have been measured poorly, and
    those judged doubtful have a ring. If the colours sit at different heights, the clusters may
    reflect quality. In a square of correlations, a dark stripe is one that is unlike all others.

    Observations can differ in these measures for real reasons, such as small and large cells.
    """
    found, clusters = view.quality, _clusters_of_table(view)
    count, doubted = len(found.ids), [doubt.row for doubt in found.doubts]
    every = {
        "total": ("Total", found.total),
        "number detected": ("Detected (not 0)", found.detected),
    }
    measures = dict(every[check] for check in every if check in found.checks)
    if found.missing_share.any():
        measures["Missing (%)"] = 100 * found.missing_share
    add_heading(figure, "How completely each observation was measured")
    if not measures:
        explain_empty_figure(figure, "No value is missing, and there are no totals to draw.")
        return
    ids = IdLabels.fit(found.ids, np.arange(count), usable_width(figure) - AXIS_WIDTH - 0.1)
    places = np.arange(count) + 0.5
    with panels(figure, 1.25 * len(measures) + ids.height, len(measures), across=1) as axes:
        for ax, (label, values) in zip(axes, measures.items(), strict=True):
            limits = limits_round([0, values.min(), values.max() or 1], 0.12)
            ax.set(xlim=limits_round([0, count], 0.01), ylim=limits, ylabel=label, xticks=[])
            ax.grid(axis="y")
            if values is found.detected:
                whole_number_ticks(ax.yaxis)
        ids.draw(axes[-1])
        axes[-1].tick_params("x", labelcolor=INK)
        embolden(axes[-1].xaxis, np.isin(np.arange(count), doubted))

    ringed, named = doubted[:MAX_RINGED_DOUBTS], doubted[:MAX_NAMED_DOUBTS]
    for ax, values in zip(axes, measures.values(), strict=True):
        points = np.c_[places, values]
        draw_points(ax, points, clusters, one_scale=False)
        ax.plot(*points[ringed].T, **RING)
        if named and not ids.names and ax is axes[0]:
            name_points(ax, points[named], _doubtful_names(figure, found))
    add_key(figure, clusters)
    if doubted:
        add_legend(figure, [("Doubtful", Line2D([], [], **RING))])
    add_footnote(figure, _doubts_sentence(figure, found))
    if "correlation with the others" in found.checks:
        correlations(figure, view)


def correlations(figure: Figure, view: View) -> None:
    """The rank correlation of each pair of observations, by cluster and then as in the tree.

    How alike each pair of observations is. Replicates should make bright squares. A dark stripe is
    an observation that is unlike all the others, and doubtful ones are named in bold.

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
    ramp, doubted = ramp_for(values[~np.eye(count, dtype=bool)]), [d.row for d in found.doubts]
    add_square(figure, values, ramp, "Rank correlation", found.ids, order, [clusters], doubted)
    scale = "as they are in the file" if found.comparable else "each first ranked on its own"
    add_footnote(figure, f"Over {found.correlated_in}, {scale}.")


def _clusters_of_table(view: View) -> Categories:
    """The recommended clusters for every row of the table, with grey for those not analysed."""
    clusters, count = view.clusters, len(view.quality.ids)
    if len(clusters.codes) == count:
        return clusters
    codes = np.full(count, len(clusters.names))
    codes[view.prepared.rows] = clusters.codes
    names, colours = [*clusters.names, "(not analysed)"], [*clusters.colours, GREY]
    return Categories(clusters.title, codes, names, colours)


def _doubtful_names(figure: Figure, found: Quality) -> list[str]:
    """Shortened along with some other ids, so that even a single one keeps its own part."""
    names = [found.ids[doubt.row] for doubt in found.doubts[:MAX_NAMED_DOUBTS]]
    return row_names(figure, names + found.ids[:20])[: len(names)]


def _doubts_sentence(figure: Figure, found: Quality) -> str:
    if not found.doubts:
        return ""
    names = _doubtful_names(figure, found)
    rest = len(found.doubts) - len(names)
    return f"Doubtful: {', '.join(names)}{f' and {rest:,} more' if rest else ''}."
