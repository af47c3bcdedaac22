"""Every observation against every other, as a square of colours."""

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import squareform

from clustory.analysis.prepare.pcoa import distances_among
from clustory.figures.averaging import even_sample
from clustory.figures.cells import draw_cells
from clustory.figures.fitting_text import widest
from clustory.figures.keys import add_colour_bar, add_key
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    panels,
    usable_width,
)
from clustory.figures.palette import Colouring, Ramp, ramp_for
from clustory.figures.style import TINY
from clustory.figures.tracks import (
    TRACK_HEIGHT,
    IdLabels,
    draw_tracks,
    embolden,
    name_rows,
    row_names,
)
from clustory.figures.view import View
from clustory.records.base import Floats, Ints
from clustory.settings.distance_table import distance_name

MAX_SHOWN_ROWS, MAX_ANNOTATION_TRACKS, MAX_SIDE = 600, 4, 5.5


def distances(figure: Figure, view: View) -> None:
    """Each pair's distance in the order of the first tree, under the clusters and annotations.

    Each row and each column is an observation, and the colour is the distance between the two.
    Blocks of low distances along the diagonal are groups of observations that are alike.

    Sorting makes faint blocks even in noise, and any branch of the tree can be flipped.
    """
    prepared, tree, count = view.prepared, view.trees[0], len(view.prepared.ids)
    order = tree.order[even_sample(count, MAX_SHOWN_ROWS)]
    rows, places = np.unique(order, return_inverse=True)
    values = squareform(distances_among(prepared, rows))[np.ix_(places, places)]
    annotations = view.annotation_colours(view.shown_annotations[:MAX_ANNOTATION_TRACKS])
    name = distance_name(prepared.preparation.distance)
    add_heading(figure, f"The {name} distances, ordered by the {tree.linkage.capitalize()} tree")
    units, tracks = (
        "Distance" + ", after the removal" * bool(prepared.removed),
        [view.clusters, *annotations],
    )
    add_square(figure, values, ramp_for(values), units, prepared.ids, order, tracks, bold=[])
    if len(order) < count:
        add_footnote(figure, f"{len(order):,} of the {count:,} observations, evenly spaced.")


def add_square(
    figure: Figure,
    values: Floats,
    ramp: Ramp,
    units: str,
    ids: list[str],
    order: Ints,
    tracks: list[Colouring],
    bold: list[int],
) -> None:
    """The values of the observations in `order`, under tracks and over keys.

    The observations in `bold` are named even if there is no room for all the names.
    """
    count, is_bold = len(order), np.isin(order, bold)
    titles = row_names(figure, [track.title for track in tracks])
    names = row_names(figure, [ids[row] for row in order])
    right = max(widest(titles), widest(names, TINY) * 1.3) + 0.06
    side = min(usable_width(figure) - right, MAX_SIDE, max(0.4 * count, 2))
    labels = IdLabels.fit(ids, order, side)
    rows = np.arange(count) if labels.names else _thin(np.flatnonzero(is_bold), 0.1 * count / side)
    ratios = [TRACK_HEIGHT * len(tracks), side]
    height = sum(ratios) + labels.height + 0.05
    with panels(figure, height, 2, 1, side + right, pad=0.012, height_ratios=ratios) as (strip, ax):
        draw_tracks(strip, tracks, titles, order)
        draw_cells(ax, values, ramp)
        name_rows(ax, [names[row] for row in rows], rows, labels.size)
        labels.draw(ax)
        embolden(ax.yaxis, is_bold[rows])
        embolden(ax.xaxis, is_bold)
    add_colour_bar(figure, ramp, units, bool(np.isnan(values).any()))
    for track in tracks:
        add_key(figure, track)


def _thin(rows: Ints, least: float) -> Ints:
    """Of rising row numbers, those that are at least so far from the last one kept."""
    kept: list[int] = []
    for row in rows.tolist():
        if not kept or row - kept[-1] >= least:
            kept.append(row)
    return np.array(kept, int)
