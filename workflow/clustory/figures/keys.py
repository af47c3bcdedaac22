"""Legends and colour bars, each a row at the bottom of a figure."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from clustory.figures.fitting_text import short_names, shorten, width_of
from clustory.figures.layout import add_text, from_corner, grow, usable_width
from clustory.figures.number_formats import scale_ends
from clustory.figures.palette import GREY, Categories, Colouring, Ramp
from clustory.figures.style import BODY, SMALL

MAX_LEGEND_ENTRIES = 64
MAX_ENTRY_WIDTH = 2.3
BAR_WIDTH, BAR_HEIGHT = 1.1, 0.08
BAR_STEPS = 45  # looks smooth, and a PDF draws each step as a shape of its own
EM = SMALL / 72


def swatch(colour: str, opacity: float = 1) -> Patch:
    """A square of one colour, for a legend."""
    return Patch(facecolor=colour, alpha=opacity, linewidth=0)


def colour_scale(ramp: Ramp) -> dict[str, Any]:
    """The ramp as the arguments that matplotlib and seaborn take."""
    colours = ListedColormap(ramp.shades / 255).with_extremes(bad=GREY)
    return {"cmap": colours, "vmin": ramp.low, "vmax": ramp.high}


def add_legend(figure: Figure, entries: Iterable[tuple[str, Artist]], title: str = "") -> None:
    """Names, each with its swatch, line or marker, in as many columns as fit."""
    labels, handles = zip(*entries, strict=True)
    has_lines = any(isinstance(each, Line2D) and each.get_linestyle() != "None" for each in handles)
    handle_ems = 2.0 if has_lines else 0.9
    title, left = _place_title(figure, title)
    room, beside = usable_width(figure) - left, (handle_ems + 0.4) * EM
    names = short_names(list(labels), min(MAX_ENTRY_WIDTH, room - beside))
    widths = [width_of(name) + beside + 1.2 * EM for name in names]
    fitting = (
        count
        for count in range(len(names), 1, -1)
        if sum(max(widths[column::count]) for column in range(count)) <= room + EM
    )
    columns = next(fitting, 1)
    # Matplotlib fills a legend column by column, and these are read row by row.
    order = np.argsort(np.arange(len(names)) % columns, kind="stable")
    legend = figure.legend(
        [handles[each] for each in order],
        [names[each] for each in order],
        ncols=columns,
        loc="upper left",
        handlelength=handle_ems,
        handleheight=0.9,
    )
    height = max(legend.get_window_extent().height / figure.dpi, EM) + 0.07
    grow(figure, height)
    legend.set_bbox_to_anchor(from_corner(figure, left, height - 0.045))
    _draw_title(figure, title, height - 0.045 - EM / 2)


def add_colour_bar(figure: Figure, ramp: Ramp, title: str, missing: bool = False) -> None:
    """The colour bar of an image or of points. `missing` says that some values are NaN."""
    low, high = scale_ends(ramp.low, ramp.high, ramp.clipped)
    title, left = _place_title(figure, title, max(BAR_WIDTH, width_of(low + high)) + 0.8)
    grow(figure, 0.32)
    _draw_title(figure, title, 0.15 + BAR_HEIGHT / 2)
    width = max(BAR_WIDTH, width_of(low + high) * 0.6) / figure.get_figwidth()
    x, y = from_corner(figure, left + width_of(low) / 2, 0.15)
    ax = figure.add_axes((x, y, width, BAR_HEIGHT / figure.get_figheight()))
    steps = np.linspace(ramp.low, ramp.high, BAR_STEPS + 1)
    scale = ScalarMappable(Normalize(ramp.low, ramp.high), colour_scale(ramp)["cmap"])
    bar = figure.colorbar(scale, cax=ax, orientation="horizontal", boundaries=steps)
    bar.set_ticks([ramp.low, ramp.high], labels=[low, high])
    bar.outline.set(visible=False)
    assert bar.solids is not None
    bar.solids.set(rasterized=False, edgecolor="face", linewidth=0.2)
    ax.tick_params(length=0)
    if missing:
        add_legend(figure, [("(missing)", swatch(GREY))])


def add_key(figure: Figure, colouring: Colouring, opacity: float = 1) -> None:
    """A legend for categories, or a colour bar for numbers, under the colouring's title."""
    if not isinstance(colouring, Categories):
        missing = bool(np.isnan(colouring.values).any())
        add_colour_bar(figure, colouring.ramp, colouring.title, missing)
        return
    shown = zip(colouring.names[:MAX_LEGEND_ENTRIES], colouring.colours, strict=False)
    entries = [(name, swatch(colour, opacity)) for name, colour in shown]
    if rest := len(colouring.names) - len(entries):
        entries.append((f"+ {rest:,}", swatch("white")))
    add_legend(figure, entries, colouring.title)


def add_table_key(figure: Figure, colours: dict[str, str]) -> None:
    """A legend of the tables' colours, if there are several tables."""
    if colours:
        add_legend(figure, [(name, swatch(colour)) for name, colour in colours.items()], "Table")


def _place_title(figure: Figure, title: str, needed: float = 2.2) -> tuple[str, float]:
    """The title to put beside a key, and where the key starts. A long one gets its own row."""
    title = shorten(title, usable_width(figure), BODY)
    if width_of(title, BODY) > min(usable_width(figure) - needed, usable_width(figure) / 2):
        add_text(figure, title, BODY)
        return "", 0
    return title, width_of(title, BODY) + 0.12 if title else 0


def _draw_title(figure: Figure, title: str, middle: float) -> None:
    if title:
        figure.text(*from_corner(figure, 0, middle), title, va="center")
