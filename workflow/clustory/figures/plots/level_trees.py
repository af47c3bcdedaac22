"""The nested levels side by side, to choose one by looking."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from clustory.analysis.numerics.labels import cross_table, sizes_of
from clustory.figures.fitting_text import width_of
from clustory.figures.keys import add_colour_bar, add_legend
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    is_narrow,
    panels,
    size_of,
    usable_width,
)
from clustory.figures.palette import GREY, INK, MUTED, STRENGTH, Ramp, ink_on, rgb
from clustory.figures.style import BODY, SMALL
from clustory.figures.view import STABLE, View
from clustory.records.answers import Partition
from clustory.records.base import Floats, Ints
from clustory.wording import counted

ROW_HEIGHT, BOX = 0.56, 0.36  # in inches, and as a share of that
# From the weakest evidence: its words, and its line's colour, width and style.
LINES = {
    "none": ("nothing shows one", MUTED, 0.7, ":"),
    "overlap": ("an overlap", INK, 0.8, "--"),
    "gap": ("a gap", INK, 1.2, "-"),
}


def levels(figure: Figure, view: View) -> None:
    """Each level as a row of boxes, joined to those that they divide.

    Each row divides the clusters of the row above. A box gives a cluster's number and size. The
    line that leads to it shows its weakest border with any neighbour on that level, and on the
    right is how many of the level's clusters come back reliably in resamples.

    Noise has levels too. Where the lines are dotted, the clusters are slices that may be useful,
    but are not groups.
    """
    nested, count = view.clusterings.nested, len(view.selected.labels)
    add_heading(figure, "The levels, from coarse to fine")
    texts = []
    with panels(figure, ROW_HEIGHT * (len(nested) + 0.7)) as (ax,):
        above, centres = np.ones(count, int), np.array([0.5])
        _draw_boxes(ax, 0, centres, np.array([0.3]), [GREY])
        texts.append((0.5, 0, 0.3, GREY, [f"All {count:,}"]))
        for y, level in enumerate(nested.values(), 1):
            starts = centres[cross_table(level.labels, above).argmax(axis=1)]
            sizes, colouring = sizes_of(level.labels), view.colours_of(level)
            above, (centres, widths) = level.labels, _place(starts, sizes)
            _draw_boxes(ax, y, centres, widths, colouring.colours)
            _draw_lines(ax, y, starts, centres, _weakest_borders(view, level))
            is_described = level.name == view.selected.name
            for n, size in enumerate(sizes):
                names = [colouring.names[n]] * is_described + [str(n + 1)]
                choices = [f"{name}: {size:,}" for name in names] + names[-1:]
                texts.append((centres[n], y, widths[n], colouring.colours[n], choices))
        ax.set(xlim=(0, 1), ylim=(len(nested) + BOX, -BOX / 2), xticks=[], frame_on=False)
        rows = range(1, len(nested) + 1)
        ax.set_yticks(rows, [_title(*each, "\n") for each in nested.items()])
        ax.tick_params(length=0, pad=6, labelcolor=INK)
        for y, label, level in zip(rows, ax.get_yticklabels(), nested.values(), strict=True):
            label.set_fontweight("bold" if level.name == view.selected.name else "normal")
            ax.text(1.02, y, _stability(view, level), size=SMALL, va="center")
    for x, y, width, colour, choices in texts:
        room = width * size_of(ax)[0] - 0.03
        if text := next((each for each in choices if width_of(each) < room), None):
            ax.text(x, y, text, size=SMALL, c=ink_on(rgb([colour])[0]), ha="center", va="center")
    keys = [(words, Line2D([], [], c=c, lw=lw, ls=ls)) for words, c, lw, ls in LINES.values()]
    add_legend(figure, reversed(keys), "Its weakest border")
    is_level = any(level.name == view.selected.name for level in nested.values())
    other = f"The report describes other clusters: {view.selected.title}."
    add_footnote(figure, "The report describes the level in bold." if is_level else other)


def _place(parents: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """The boxes' centres and widths, in the order of their parents' centres. None is too thin."""
    least = min(0.012, 0.15 / len(sizes))
    widths = least + sizes / sizes.sum() * (1 - least * (2 * len(sizes) - 1))
    order = np.argsort(parents, kind="stable")
    ends = np.cumsum(widths[order] + least)[np.argsort(order)] - least
    return ends - widths / 2, widths


def _draw_boxes(ax: Axes, y: int, centres: Floats, widths: Floats, colours: list[str]) -> None:
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    boxes = [(x, y) + corners * (width, BOX) for x, width in zip(centres, widths, strict=True)]
    ax.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0), autolim=False)


def _draw_lines(ax: Axes, y: int, starts: Floats, ends: Floats, evidence: list[str]) -> None:
    along = np.linspace(0, 1, 12)
    ys, eased = y - 1 + BOX / 2 + along * (1 - BOX), along**2 * (3 - 2 * along)
    curves = [np.c_[a + eased * (b - a), ys] for a, b in zip(starts, ends, strict=True)]
    _, colours, widths, styles = zip(*(LINES[each] for each in evidence), strict=True)
    lines = LineCollection(curves, colors=colours, linewidths=widths, linestyles=list(styles))
    ax.add_collection(lines, autolim=False)


def _weakest_borders(view: View, level: Partition) -> list[str]:
    kinds: list[list[str]] = [[] for _ in range(level.k)]
    for border in view.level_borders.by_partition.get(level.name, []):
        kinds[border.a - 1].append(border.evidence)
        kinds[border.b - 1].append(border.evidence)
    return [min(each, key=list(LINES).index, default="none") for each in kinds]


def _title(name: str, level: Partition, between: str) -> str:
    return f"{name}{between}{counted(level.k, 'cluster')}"


def _stability(view: View, level: Partition) -> str:
    jaccard = view.jaccard_of(level)
    if np.isnan(jaccard).all():
        return "untested"
    stable = np.count_nonzero(jaccard.round(2) >= STABLE)
    return f"{stable:,} of {level.k:,} stable\nmean {np.nanmean(jaccard):.2f}"


def splits(figure: Figure, view: View) -> None:
    """The figure `levels`, by its other name.

    How the clusters split from one level to the next. A box gives a cluster's number and size.

    Noise has levels too.
    """
    levels(figure, view)


def consensus(figure: Figure, view: View) -> None:
    """For each level, how often each two observations were together in the resamples.

    Each row and each column is an observation, in the order of the clusters along the top. A dark
    square with sharp edges is a cluster that comes back whole. Shade outside the squares marks
    observations that go now with one cluster and now with another.

    Sorting makes faint squares even in noise, and slices of a gradient can make sharp ones.
    """
    found, rows = view.stability.consensus, view.stability.paired_rows
    nested, ramp = view.clusterings.nested, Ramp(STRENGTH, 0, 1)
    is_level = any(level.name == view.selected.name for level in nested.values())
    shown = nested if is_level else {"Described": view.selected} | nested
    across = 2 if is_narrow(figure) else 4 if len(shown) in (4, 7) else 3
    side = usable_width(figure) / across
    add_heading(figure, f"Consensus of {counted(view.stability.resamples, 'resample')}")
    height, across = (side + 0.2) * -(-len(shown) // across), min(across, len(shown))
    with panels(figure, height, len(shown), across, side * across) as axes:
        for ax, (name, level) in zip(axes, shown.items(), strict=True):
            keys = [each.labels[rows] for each in nested.values()][::-1]
            order = np.lexsort(keys if name in nested else [*keys, level.labels[rows]])
            cells = ramp.paint(found[level.name][np.ix_(order, order)])
            strip = view.colours_of(level).paint(rows[order])[None]
            ax.imshow(cells, extent=(0, 1, 1, 0))
            ax.imshow(strip, extent=(0, 1, -0.015, -0.06))
            ax.set(ylim=(1, -0.06), xticks=[], yticks=[], frame_on=False)
            ax.set_xlabel(_title(name, level, ": "), size=BODY)
            ax.xaxis.set_label_position("top")
            ax.xaxis.label.set_fontweight("bold" if level.name == view.selected.name else "normal")
    missing = any(np.isnan(each).any() for each in found.values())
    add_colour_bar(figure, ramp, "Share of resamples together", missing)
    count = len(view.selected.labels)
    sample = f"{len(rows):,} of the {count:,} observations are shown." * (len(rows) < count)
    add_footnote(figure, "The report describes the one in bold.", sample)
