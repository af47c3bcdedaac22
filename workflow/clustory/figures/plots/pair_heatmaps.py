"""The distances between the observations, as an image."""

import numpy as np
from matplotlib.figure import Figure

from clustory.figures.averaging import evenly
from clustory.figures.keys import add_colour_bar, add_key, colour_scale
from clustory.figures.layout import add_footnote, add_heading, panels, usable_width
from clustory.figures.palette import ramp_for
from clustory.figures.style import TINY
from clustory.figures.text import widest
from clustory.figures.tracks import TRACK_HEIGHT, IdLabels, draw_tracks, name_rows, row_names
from clustory.figures.view import View
from clustory.settings.distance_table import distance_name

MAX_SHOWN_ROWS, MAX_ANNOTATION_TRACKS, MAX_SIDE = 600, 4, 5.5


def distances(figure: Figure, view: View) -> None:
    """Each pair's distance in the order of the first tree, under the clusters and annotations.

    Each row and each column is an observation, and the colour is the distance between the two.
    Blocks of low distances along the diagonal are groups of observations that are alike.

    Sorting makes faint blocks even in noise, and any branch of the tree can be flipped.
    """
    prepared, tree, count = view.prepared, view.trees[0], len(view.prepared.ids)
    assert prepared.distances is not None
    order = tree.order[evenly(count, MAX_SHOWN_ROWS)]
    low, high = np.minimum.outer(order, order), np.maximum.outer(order, order)
    positions = low * count - low * (low + 1) // 2 + high - low - 1
    values = np.where(low < high, prepared.distances[positions], 0)
    ramp = ramp_for(values)

    annotations = view.annotation_colours(view.shown_annotations[:MAX_ANNOTATION_TRACKS])
    tracks = [view.clusters, *annotations]
    titles = row_names(figure, [track.title for track in tracks])
    names = row_names(figure, [prepared.ids[row] for row in order])
    right = max(widest(titles), widest(names, TINY) * 1.3) + 0.06
    side = min(usable_width(figure) - right, MAX_SIDE, max(0.4 * count, 2))
    ids = IdLabels.fitting(prepared.ids, order, side)
    ratios = [TRACK_HEIGHT * len(tracks), side]
    name = distance_name(prepared.preparation.distance)
    add_heading(figure, f"The {name} distances, ordered by the {tree.linkage.capitalize()} tree")
    height = sum(ratios) + ids.height + 0.05
    with panels(figure, height, 2, 1, side + right, pad=0.012, height_ratios=ratios) as (strip, ax):
        draw_tracks(strip, tracks, titles, order)
        extent = (0, len(order), len(order) - 0.5, -0.5)
        image = ax.imshow(values, extent=extent, **colour_scale(ramp))
        name_rows(ax, [])
        if ids.names:
            ax.set_yticks(range(len(order)), names, size=ids.size)
        ids.draw(ax)
    add_colour_bar(
        figure, image, ramp, "Distance" + ", after the removal" * bool(prepared.removed), False
    )
    for track in tracks:
        add_key(figure, track)
    if len(order) < count:
        add_footnote(figure, f"{len(order):,} of the {count:,} observations, evenly spaced.")
