"""A figure has the width that the user set, and grows downwards as rows are added to it.

A row is a heading, a grid of ordinary matplotlib Axes, a legend or a footnote. Each is laid out
once, when it is added, so every format shows the same picture. Lengths are in inches.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, Formatter
from matplotlib.transforms import Affine2D, Bbox

from clustory.figures.fitting_text import wrap
from clustory.figures.number_formats import tick_labels
from clustory.figures.palette import INK, MUTED
from clustory.figures.style import BODY, HEADING, SMALL
from clustory.records.base import Floats

MARGIN, PAD = 0.08, 0.06  # round the figure, and round a panel
LINE_SPACING = 1.25
NARROW = 5.0  # a figure under this width stacks its panels
# About the room that a panel's ticks and label take on its left, and with its title in height.
AXIS_WIDTH, AXIS_HEIGHT = 0.55, 0.62
TEXT_AREA = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def usable_width(figure: Figure) -> float:
    """The width between the margins."""
    return figure.get_figwidth() - 2 * MARGIN


def is_narrow(figure: Figure) -> bool:
    """Whether the figure is about one column of a journal wide, and not two."""
    return figure.get_figwidth() < NARROW


def size_of(ax: Axes) -> tuple[float, float]:
    """The width and height of the area inside the axes."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def grow(figure: Figure, height: float) -> None:
    """Add empty room at the bottom, and leave all that is drawn where it is."""
    before = figure.get_figheight()
    share = before / (before + height)
    move = Affine2D().scale(1, share).translate(0, 1 - share)
    for ax in figure.axes:
        ax.set_position(ax.get_position(original=True).transformed(move).frozen())
    for text in figure.texts:
        text.set_position(tuple(move.transform(text.get_position())))
    for legend in figure.legends:
        anchor = legend.get_bbox_to_anchor().transformed(figure.transFigure.inverted() + move)
        legend.set_bbox_to_anchor(anchor.bounds)
    figure.set_figheight(before + height)


def from_corner(figure: Figure, x: float, y: float) -> tuple[float, float]:
    """The figure coordinates of a point so far from the left margin and the bottom edge."""
    return (MARGIN + x) / figure.get_figwidth(), y / figure.get_figheight()


def add_text(figure: Figure, text: str, size: float, colour: str = INK, bold: bool = False) -> None:
    """A row of text, wrapped to the figure's width."""
    text = wrap(text, usable_width(figure), size, bold)
    height = (text.count("\n") + 1) * size * LINE_SPACING / 72 + 0.07
    grow(figure, height)
    figure.text(
        *from_corner(figure, 0, height / 2),
        text,
        size=size,
        color=colour,
        weight="bold" if bold else "normal",
        va="center",
        linespacing=LINE_SPACING,
    )


def add_heading(figure: Figure, text: str) -> None:
    """A title across the figure."""
    add_text(figure, text, HEADING, bold=True)


def add_footnote(figure: Figure, *sentences: str) -> None:
    """Small print on what was averaged or left out. Empty sentences are skipped."""
    if any(sentences):
        add_text(figure, " ".join(filter(None, sentences)), SMALL, MUTED)


def explain_empty_figure(figure: Figure, reason: str) -> None:
    """Say why there is nothing to draw."""
    add_text(figure, reason, BODY, MUTED)


def explain_empty_panel(ax: Axes, reason: str) -> None:
    """Say in the middle of a panel, once it is laid out, why there is nothing in it."""
    text = wrap(reason, size_of(ax)[0] - 0.05)
    centred: dict[str, Any] = {"ha": "center", "va": "center", "transform": ax.transAxes}
    ax.text(0.5, 0.5, text, size=SMALL, color=MUTED, bbox=TEXT_AREA, **centred)


@contextmanager
def panels(
    figure: Figure,
    height: float,
    count: int = 1,
    across: int | None = None,
    width: float | None = None,
    indent: float = 0,
    pad: float = PAD,
    **grid: Any,
) -> Iterator[list[Axes]]:
    """Add new Axes at the bottom, and lay them out with their labels when the block ends.

    Args:
        height: Of all the panels together, with their titles and labels.
        count: The number of panels.
        across: How many stand side by side. By default, all.
        width: Of all the panels together. By default, and at most, the figure's.
        indent: The room to leave free on their left.
        pad: The empty room on each side of a panel.
        grid: Options for matplotlib's GridSpec, such as `height_ratios`.
    """
    grow(figure, height)
    across = across or count
    left, bottom = from_corner(figure, indent - pad, 0)
    end = min(indent + (width or np.inf), usable_width(figure))
    right, top = from_corner(figure, end + pad, height)
    edges = {"left": left, "right": right, "bottom": bottom, "top": top, "wspace": 0, "hspace": 0}
    cells = figure.add_gridspec(-(-count // across), across, **edges, **grid)
    axes = [figure.add_subplot(cells[place]) for place in range(count)]
    yield axes
    for ax in axes:
        _fit_labels(ax)
    _make_room_for_labels(axes, across, pad)
    grow(figure, max(PAD - pad, 0))


def _make_room_for_labels(axes: list[Axes], across: int, pad: float) -> None:
    """Shrink panels that fill a grid, so that they stay in line and keep their proportions.

    Matplotlib's constrained layout measures all text twice, in case the ticks change. Ours do not.
    """
    figure = axes[0].figure
    inner = np.array([ax.bbox.extents for ax in axes])
    outer = np.array([cast(Bbox, ax.get_tightbbox(for_layout_only=True)).extents for ax in axes])
    room = np.zeros((-(-len(axes) // across), across, 4))
    room.reshape(-1, 4)[: len(axes)] = np.abs(outer - inner) + pad * figure.dpi
    columns = _shrink(inner[:across, 0::2], room.max(axis=0)[:, 0::2])
    rows = _shrink(inner[::across, 1::2][::-1], room.max(axis=1)[::-1, 1::2])[::-1]
    for place, ax in enumerate(axes):
        corners = np.c_[columns[place % across], rows[place // across]]
        ax.set_position(Bbox(corners).transformed(figure.transFigure.inverted()))
        ax.set_in_layout(False)


def _shrink(spans: Floats, room: Floats) -> Floats:
    """Adjacent spans (start, end), with this room before and after each, in the same total."""
    lengths = spans[:, 1] - spans[:, 0]
    lengths *= max(1 - room.sum() / lengths.sum(), 0.1)
    ends = spans[0, 0] + np.cumsum(lengths + room.sum(axis=1)) - room[:, 1]
    return np.c_[ends - lengths, ends]


def _fit_labels(ax: Axes) -> None:
    """Wrap the title and labels, and space the ticks, for the panel's share of the row."""
    width, height = size_of(ax)
    room = width - (AXIS_WIDTH if len(ax.yaxis.get_majorticklocs()) else AXIS_WIDTH / 2)
    if title := ax.get_title("left"):
        ax.set_title(wrap(title, room, HEADING, bold=True))
    for axis, length in ((ax.xaxis, room), (ax.yaxis, max(height - AXIS_HEIGHT / 2, 1.3))):
        size = axis.label.get_fontproperties().get_size_in_points()
        axis.label.set_text(wrap(axis.label.get_text(), length, size))
    _space_ticks(ax.xaxis, min(int((width - AXIS_WIDTH) / 0.42), 8))
    _space_ticks(ax.yaxis, min(int((height - AXIS_HEIGHT) / 0.33), 6))


def _space_ticks(axis: Axis, most: int) -> None:
    if isinstance(locator := axis.get_major_locator(), AutoLocator):
        locator.set_params(nbins=max(most, 3), steps=[1, 2, 5, 10])
        axis.set_major_formatter(_ShortNumbers())


class _ShortNumbers(Formatter):
    """Each tick carries its whole value, with no offset or factor in the corner."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return tick_labels([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return tick_labels(list(values))


def whole_number_ticks(axis: Axis) -> None:
    """For an axis of counts."""
    axis.get_major_locator().set_params(integer=True, min_n_ticks=1)  # type: ignore[call-arg]


def limits_round(values: Any, share: float = 0.05) -> tuple[float, float]:
    """Axis limits with room round the values, also if they are all the same."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = (high - low) * share or abs(high) * 0.1 or 1
    return low - room, high + room


def from_zero(values: Any) -> tuple[float, float]:
    """Axis limits from 0 to a little above the largest value."""
    return 0, float(np.max(np.nan_to_num(values), initial=0)) * 1.06 or 1
