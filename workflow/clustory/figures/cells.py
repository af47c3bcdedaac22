"""Matrices as coloured cells, and tables of them with named rows and columns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from clustory.figures.fitting_text import short_names, widest, width_of, wrap
from clustory.figures.keys import add_colour_bar, add_legend, colour_scale, swatch
from clustory.figures.layout import panels, usable_width
from clustory.figures.palette import FAINT, GREY, INK, MUTED, WHITE, Ramp, ink_on
from clustory.figures.style import BODY, SMALL, TINY
from clustory.records.base import Floats

MAX_VECTOR_CELLS = 600  # more are pixels in a PDF or SVG, which keeps the file light
MAX_CELL_TEXTS = 200
MAX_NAME_WIDTH = 1.7
MAX_CELL_WIDTH = 0.85
MIN_DOT_CELL, MAX_DOT_CELL = 0.135, 0.5
SWATCH, AXIS_LABEL = 0.1, 0.17  # the room that each takes beside the names

Texts = list[list[str]]  # for each cell, by row


@dataclass(frozen=True)
class Side:
    """The rows of a grid, or its columns."""

    names: list[str]
    label: str = ""  # of the axis
    colours: list[str] = field(default_factory=list)  # a swatch beside each name

    @property
    def margin(self) -> float:
        """The room that all but the names take, in inches."""
        return 0.04 + SWATCH * bool(self.colours) + AXIS_LABEL * bool(self.label)


def draw_cells(
    ax: Axes,
    values: Floats,
    ramp: Ramp,
    texts: Texts | None = None,
    cell_width: float = 0,
    gap: float = 0,
) -> None:
    """A heatmap without ticks, in which row or column i lies from i to i + 1.

    Args:
        values: Rows by columns, coloured by `ramp`. NaN is grey.
        texts: Written on the cells, if they are few and each fits in `cell_width` inches.
        gap: The width of the white lines between cells, in points.
    """
    written = [text for row in texts or [] for text in row if text]
    fitting = (size for size in (SMALL, TINY) if widest(written, size) < cell_width - 0.015)
    size = next(fitting, None) if 0 < len(written) <= MAX_CELL_TEXTS else None
    as_pixels = values.size > MAX_VECTOR_CELLS
    sns.heatmap(
        values,
        ax=ax,
        **colour_scale(ramp),
        annot=texts if size else None,
        fmt="",
        annot_kws={"size": size, "in_layout": False},
        # Viewers show seams between shapes that only touch.
        linewidths=gap or (0 if as_pixels else 0.2),
        linecolor=WHITE if gap else "face",
        rasterized=as_pixels,
        xticklabels=False,
        yticklabels=False,
        cbar=False,
    )
    ax.tick_params(length=0, pad=3, labelcolor=INK)
    for text in ax.texts:  # seaborn's white is faint on the middle shades
        column, row = map(int, text.get_position())
        text.set_color(ink_on(ramp.paint(values[row, column])))


def add_grid(
    figure: Figure,
    values: Floats,
    ramp: Ramp,
    scale_title: str,
    rows: Side,
    columns: Side,
    texts: Texts | None = None,
    dots: Floats | None = None,
) -> None:
    """Add a table of cells, as for `draw_cells`, and its colour bar.

    With `dots`, which are shares in the shape of `values`, each cell is a dot of that area.
    """
    usable, (down, across) = usable_width(figure), values.shape
    size = BODY if max(down, across) <= 25 and usable > 4 else SMALL
    name_room = min(MAX_NAME_WIDTH, usable * 0.36)
    cell_height = max(
        float(np.clip(3.6 / down, 0.115, 0.45 if rows.label else 0.27)),
        0 if dots is None else MIN_DOT_CELL,
        min(width_of(rows.label, BODY), 1.3) / down,
    )
    row_names = _fit_names(rows.names, name_room, cell_height, size)
    left = rows.margin + widest(row_names, size)
    cell_width = min((usable - left) / across, MAX_CELL_WIDTH if dots is None else MAX_DOT_CELL)
    names, upright, names_height = _column_names(columns.names, cell_width, name_room, size)
    height = cell_height * down + columns.margin + names_height + 0.08
    with panels(figure, height, width=left + cell_width * across, pad=0.04) as (ax,):
        if dots is None:
            draw_cells(ax, values, ramp, texts, cell_width, gap=0.7 * (cell_width > 0.06))
        else:
            dot_key = _draw_dots(ax, values, ramp, dots, min(cell_width, cell_height, 0.16))
        for axis, side in ((ax.yaxis, rows), (ax.xaxis, columns)):
            axis.set_tick_params(labelsize=size, pad=3 + 72 * SWATCH * bool(side.colours))
            axis.set_label_text(side.label)
        step = int(np.ceil(1.15 * size / 72 / cell_width)) if upright else 1
        ax.set_xticks(np.arange(0.5, across, step), names[::step], rotation=90 * upright)
        ax.set_yticks(np.arange(0.5, down), row_names, rotation=0, va="center_baseline")
    draw_swatches(figure, ax, rows.colours, columns.colours)
    if dots is not None:
        add_legend(figure, dot_key, "Members in which it is detected")
    add_colour_bar(figure, ramp, scale_title)
    if np.isnan(values).any():
        add_legend(figure, [("Not defined for this pair", swatch(GREY))])


def _draw_dots(
    ax: Axes, values: Floats, ramp: Ramp, shares: Floats, cell: float
) -> list[tuple[str, Line2D]]:
    """Returns the entries of a legend for their sizes. `cell` is a cell's side in inches."""
    (down, across), full = values.shape, 0.9 * 72 * cell
    rows, columns = np.indices(values.shape).reshape(2, -1) + 0.5
    ax.hlines(np.arange(0.5, down), 0, across, FAINT, linewidth=0.4, zorder=0)
    look = {"edgecolors": MUTED, "linewidths": 0.3, **colour_scale(ramp)}
    ax.scatter(columns, rows, full**2 * shares.ravel(), values.ravel(), **look)
    ax.set(xlim=(0, across), ylim=(down, 0), frame_on=False)
    ax.tick_params(length=0, labelcolor=INK)
    return [
        (f"{share:.0%}", Line2D([], [], ls="", marker="o", ms=full * share**0.5, c=MUTED, mew=0))
        for share in (0.1, 0.5, 1)
    ]


def _fit_names(names: list[str], length: float, thickness: float, size: float) -> list[str]:
    """On two lines if they all fit that way, and otherwise shortened."""
    lines = [wrap(name, length, size) for name in names]
    two_fit = thickness > 2.45 * size / 72 and all(name.count("\n") < 2 for name in lines)
    return lines if two_fit and widest(lines, size) <= length else short_names(names, length, size)


def _column_names(
    names: list[str], width: float, longest: float, size: float
) -> tuple[list[str], bool, float]:
    """The names as shown, whether they are upright, and their height.

    They are level, on up to four lines, if they all fit that way.
    """
    level = [wrap(name, width - 0.06, size) for name in names]
    lines = max(name.count("\n") for name in level) + 1
    if lines <= 4 and widest(level, size) <= width - 0.04:
        return level, False, lines * 1.2 * size / 72
    upright = _fit_names(names, longest, width, size)
    return upright, True, widest(upright, size)


def draw_swatches(
    figure: Figure, ax: Axes, of_rows: list[str], of_columns: list[str], gap: float = 0.02
) -> None:
    """Thick lines just outside the axes, a cell long each but for a `gap` at either end."""
    sides: list[tuple[Any, list[str], Any]] = [
        (ax.vlines, of_rows, offset_copy(ax.get_yaxis_transform(), figure, x=-0.6 * SWATCH)),
        (ax.hlines, of_columns, offset_copy(ax.get_xaxis_transform(), figure, y=-0.6 * SWATCH)),
    ]
    for lines, colours, transform in sides:
        if colours:
            at = np.arange(len(colours))
            look = {"linewidth": 0.8 * SWATCH * 72, "clip_on": False, "transform": transform}
            lines(0 * at, at + gap, at + 1 - gap, colours, **look)
