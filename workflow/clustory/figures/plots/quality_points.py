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
    explain_empty_panel,
    limits_round,
    panels,
    usable_width,
    whole_number_ticks,
)
from clustory.figures.palette import GREY, INK, Categories
from clustory.figures.points import draw_points, name_points
from clustory.figures.tracks import IdLabels, embolden, row_names
from clustory.figures.view import View
from clustory.records.quality import Quality

MAX_NAMED_DOUBTS = 10
MAX_RINGED_DOUBTS = 500
RING: dict[str, Any] = {"ls": "", "marker": "o", "ms": 8, "mfc": "none", "mec": INK, "mew": 0.8}


def quality(figure: Figure, view: View) -> None:
    """Each observation's total, number detected and share missing, in the file's order.

    Each point is an observation, in the file's order and in its cluster's colour. One that lies far
    from the rest may have been measured poorly, and those judged doubtful have a ring. If the
    colours sit at different heights, the clusters may reflect quality.

    Observations can differ in these measures for real reasons, such as small and large cells.
    """
    found, clusters = view.quality, clusters_of_table(view)
    count, doubted = len(found.ids), [doubt.row for doubt in found.doubts]
    measures = {"Total": found.total, "Detected": found.detected} if found.comparable else {}
    complete = not found.missing_share.any()
    if not (complete and measures):
        measures["Missing (%)"] = 100 * found.missing_share
    ids = IdLabels.fit(found.ids, np.arange(count), usable_width(figure) - AXIS_WIDTH - 0.1)
    places = np.arange(count) + 0.5
    add_heading(figure, "How completely each observation was measured")
    with panels(figure, 1.25 * len(measures) + ids.height, len(measures), across=1) as axes:
        for ax, (label, values) in zip(axes, measures.items(), strict=True):
            limits = limits_round([0, values.min(), values.max() or 1], 0.12)
            ax.set(xlim=limits_round([0, count], 0.01), ylim=limits, ylabel=label, xticks=[])
            ax.grid(axis="y")
            if label == "Detected":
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
    if complete and not found.comparable:
        explain_empty_panel(axes[-1], "No value is missing")
    add_key(figure, clusters)
    if doubted:
        add_legend(figure, [("Doubtful", Line2D([], [], **RING))])
    units = "The variables need not share a unit, so totals and numbers detected are not drawn."
    left_out = "No value is missing." * complete if found.comparable else units
    add_footnote(figure, doubts_sentence(figure, found), left_out)


def clusters_of_table(view: View) -> Categories:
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


def doubts_sentence(figure: Figure, found: Quality) -> str:
    """For a footnote: which observations are doubtful."""
    if not found.doubts:
        return "No observation is doubtful."
    names = _doubtful_names(figure, found)
    rest = len(found.doubts) - len(names)
    return f"Doubtful: {', '.join(names)}{f' and {rest:,} more' if rest else ''}."
