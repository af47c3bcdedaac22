"""Observations as points in a plane, with their names or their clusters' numbers.

`set_plane` comes before a panel is laid out. The rest come after, as they need its size.
"""

from itertools import product
from typing import Any

import numpy as np
import textalloc
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Text

from clustory.analysis.numerics.parallel import sample_rows
from clustory.figures.fitting_text import short_names
from clustory.figures.keys import colour_scale
from clustory.figures.layout import size_of
from clustory.figures.palette import CLUSTER_START, GREY, INK, WHITE, Categories, Colouring
from clustory.figures.style import SMALL
from clustory.records.base import Floats, Ints

MAX_VECTOR_POINTS = 500  # more are pixels in a PDF or SVG, which keeps the file light
MAX_SCATTER_POINTS = 3000  # more are painted into one image, which is much faster
MAX_NAMED_POINTS = 64
MAX_NUMBERED_CLUSTERS = 64
MIN_POINTS_FOR_NUMBERS = 200
MAX_HIDDEN = 0.1  # the share of a cluster's points that a label may cover
# Where a label may go, in half its size from its cluster's centre, the nearest first.
SPOTS = 0.8 * np.array(sorted(product(range(3, -4, -1), repeat=2), key=np.linalg.norm))
IMAGE_DPI = 300
MARKERS = "os^DvP*X"


def set_plane(ax: Axes, points: Floats, shape: float) -> None:
    """Limits round the points, for a panel whose height is `shape` times its width."""
    low, high = points.min(axis=0), points.max(axis=0)
    sides = np.array([1, shape])
    half = sides * (((high - low) / sides).max() or 1) * 0.56
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    ax.set(xlim=(left, right), ylim=(bottom, top))


def draw_points(
    ax: Axes,
    points: Floats,
    colouring: Colouring,
    shapes: Categories | None = None,
    opacity: float = 1,
    one_scale: bool = True,
) -> None:
    """In random order, so that no group hides another. Both axes get one scale unless told not."""
    if one_scale:
        ax.set_aspect("equal", anchor="N")
        ax.apply_aspect()
    rows = np.random.default_rng(0).permutation(len(points))
    diameter = float(
        np.clip(0.36 * np.sqrt(np.prod(size_of(ax))) / np.sqrt(len(points) + 100), 0.004, 0.085)
    )
    if len(points) > MAX_SCATTER_POINTS and not shapes:
        _draw_as_image(ax, points[rows], colouring.paint(rows), diameter * 1.25, opacity)
        return
    few = len(points) <= MAX_VECTOR_POINTS
    size = 72 * (max(diameter, 0.045) if few else diameter * 1.25)
    look: dict[str, Any] = {"s": size**2, "alpha": opacity, "rasterized": not few}
    look |= {"edgecolors": WHITE, "linewidths": size / 14 if few else 0}
    for code in range(len(shapes.names) if shapes else 1):
        some = rows[shapes.codes[rows] == code] if shapes else rows
        if isinstance(colouring, Categories):
            look["c"] = colouring.paint(some) / 255
        else:
            look |= colour_scale(colouring.ramp)
            look |= {"c": colouring.values[some], "plotnonfinite": True}
        ax.scatter(points[some, 0], points[some, 1], marker=MARKERS[code], **look)


def _draw_as_image(
    ax: Axes, points: Floats, colours: Ints, diameter: float, opacity: float
) -> None:
    """Each pixel takes the colour of the last point that covers it."""
    width, height = (round(side * IMAGE_DPI) for side in size_of(ax))
    radius = max(diameter * IMAGE_DPI / 2, 1.0)
    reach = int(radius)
    x, y = (ax.transLimits.transform(points) * [width, height]).astype(np.intp).T
    centres = np.zeros((height + 2 * reach, width + 2 * reach), np.int32)
    centres[y.clip(0, height - 1) + reach, x.clip(0, width - 1) + reach] = np.arange(len(x)) + 1
    last = np.zeros((height, width), np.int32)
    for up, across in np.ndindex(2 * reach + 1, 2 * reach + 1):
        if np.hypot(up - reach, across - reach) <= radius:
            np.maximum(last, centres[up : up + height, across : across + width], out=last)
    table = np.full((len(colours) + 1, 4), 255, np.uint8)  # opaque, which matplotlib need not add
    table[1:, :3] = 255 + opacity * (colours - 255.0)
    pixels = table.view(np.uint32).take(last[::-1], axis=0).view(np.uint8)
    extent = (*ax.get_xlim(), *ax.get_ylim())
    ax.imshow(pixels, extent=extent, aspect=ax.get_aspect())


def number_clusters(ax: Axes, points: Floats, clusters: Categories) -> None:
    """So that colour is not the only cue. A number or name that would touch another is left out."""
    if len(points) < MIN_POINTS_FOR_NUMBERS and len(clusters.names) <= len(CLUSTER_START):
        return  # The colours are enough, and a number would hide points that count.
    rows = sample_rows(len(points), 50_000)
    places, codes = ax.transData.transform(points[rows]), clusters.codes[rows]
    names = short_names(clusters.names, 0.35 * size_of(ax)[0])
    numbers = all(name.isdecimal() and len(name) < 5 for name in clusters.names)
    shape, weight = ("circle,pad=0.25", "bold") if numbers else ("round,pad=0.2", "normal")
    (low, high), clearance = ax.bbox.get_points(), 0.01 * ax.figure.dpi
    placed: list[tuple[Floats, Floats]] = []
    for code in np.unique(codes)[:MAX_NUMBERED_CLUSTERS].tolist():
        frame = {"boxstyle": shape, "fc": WHITE, "ec": clusters.colours[code], "lw": 0.7}
        text = ax.text(
            0, 0, names[code], size=6, weight=weight, ha="center", va="center", bbox=frame
        )
        half = np.array(text.get_window_extent().size) / 2 + 0.02 * ax.figure.dpi
        half = np.full(2, half.max()) if numbers else half
        # On the member nearest the median, since a ring has none at its centre.
        members = places[codes == code]
        centre = members[np.abs(members - np.median(members, axis=0)).max(axis=1).argmin()]
        spots = (centre + SPOTS * (half + clearance)).clip(low + half, high - half)
        for other, reach in placed:
            spots = spots[(np.abs(spots - other) > half + reach).any(axis=1)]
        if len(spots):
            placed.append((_least_hiding(spots, half + clearance, places, codes), half))
            text.set_position(tuple(ax.transData.inverted().transform(placed[-1][0])))
        else:
            text.remove()


def _least_hiding(spots: Floats, half: Floats, places: Floats, codes: Ints) -> Floats:
    """The first spot at which a label hides little of any cluster, or else where it hides least."""
    sizes = np.maximum(np.bincount(codes), 1)
    (left, bottom), (right, top) = spots.min(axis=0) - half, spots.max(axis=0) + half
    x, y = places.T
    near = np.flatnonzero((left < x) & (x < right) & (bottom < y) & (y < top))
    x, y, codes, hidden = x[near], y[near], codes[near], []
    for across, up in spots:
        covered = codes[(np.abs(x - across) < half[0]) & (np.abs(y - up) < half[1])]
        hidden.append((np.bincount(covered, minlength=len(sizes)) / sizes).max())
        if hidden[-1] <= MAX_HIDDEN:
            break
    return np.asarray(spots[np.argmin(hidden)])


def name_points(ax: Axes, points: Floats, names: list[str], avoid: Floats | None = None) -> str:
    """Put each name near its point, clear of other names and of `avoid` (by default, the points).

    Returns a sentence on the names that found no room, or an empty one.
    """
    width = size_of(ax)[0]
    avoid = points if avoid is None else avoid
    radii: Any = np.full(len(avoid), 0.015 * ax.figure.dpi)
    *_, texts, _ = textalloc.allocate(
        ax,
        points[:, 0],
        points[:, 1],
        short_names(names, min(1.3, width / 2.4)),
        x_scatter=avoid[:, 0],
        y_scatter=avoid[:, 1],
        scatter_sizes=radii,
        textsize=SMALL,
        textcolor=INK,
        margin=0.03 / width,
        min_distance=0.05 / width,
        max_distance=0.6 / width,
        nbr_candidates=300,
        draw_lines=False,
        draw_all=False,
        va="center",
    )
    leaders, dpi = [], ax.figure.dpi
    for place, text in zip(ax.transData.transform(points), texts, strict=True):
        if isinstance(text, Text):
            nearest = place.clip(*text.get_window_extent().get_points())
            if (length := np.linalg.norm(nearest - place)) > 0.085 * dpi:
                line = [place + (nearest - place) * 0.04 * dpi / length, nearest]
                leaders.append(ax.transData.inverted().transform(line))
    ax.add_collection(LineCollection(leaders, colors=GREY, linewidths=0.5), autolim=False)
    unnamed = sum(text is None for text in texts)
    return f"There was no room for {unnamed} of the names." if unnamed else ""
