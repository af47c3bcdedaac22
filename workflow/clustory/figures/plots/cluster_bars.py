"""Each recommended cluster's stability and shape, a row each."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clustory.figures.fitting_text import short_names, shorten
from clustory.figures.layout import (
    add_footnote,
    explain_empty_panel,
    from_zero,
    is_narrow,
    panels,
    usable_width,
    whole_number_ticks,
)
from clustory.figures.palette import FAINT, INK, MUTED, WHITE, Categories
from clustory.figures.style import BODY, SMALL
from clustory.figures.view import SHAKY, STABLE, View
from clustory.records.base import Floats, Ints

MAX_CLUSTER_BARS = 60
BAR = 0.68  # of a row's height


def stability(figure: Figure, view: View) -> None:
    """Each cluster's bootstrap Jaccard, and its members' confidence, silhouettes and outliers.

    Each cluster was sought in resampled data. A cluster whose bar passes the second dashed line
    (0.75) comes back reliably, and one short of the first (0.6) should not be trusted. Confidence
    is how often a member stayed in its cluster. The middle bars span 80% of the members, with a dot
    at the median.

    Stable does not mean real: slices of a single cloud can come back every time.
    """
    colours, described = view.clusters.colours[:MAX_CLUSTER_BARS], view.description
    labels, confidence = view.selected.labels, view.stability.confidence
    jaccard = view.jaccard_of(view.selected)[: len(colours)]
    flagged = np.bincount(labels, described.outlier)[1 : len(colours) + 1].astype(float)
    lowest = min(float(np.nan_to_num(described.silhouette).min()), 0)

    with _panels_by_cluster(figure, view.clusters, 4, narrow_across=2) as axes:
        axes[0].set(title="Stability", xlabel="Bootstrap Jaccard", xlim=(0, 1))
        _draw_bars(axes[0], jaccard, colours)
        _mark(axes[0], SHAKY, STABLE)
        _draw_ranges(axes[1], confidence, labels, colours, "untested")
        axes[1].set(title="Confidence", xlabel="Of its members", xlim=(0, 1))
        reason = "one cluster" if len(colours) == 1 else "untested"
        _draw_ranges(axes[2], described.silhouette, labels, colours, reason)
        axes[2].set(title="Separation", xlabel="Members' silhouettes", xlim=(lowest, 1))
        _mark(axes[2], 0)
        axes[3].set(title="Outliers", xlabel="Members flagged", xlim=from_zero([*flagged, 4]))
        _draw_bars(axes[3], flagged, colours)
        whole_number_ticks(axes[3].xaxis)
    _explain_missing(axes[0], jaccard, "untested")
    if not flagged.any():
        explain_empty_panel(axes[3], "None flagged")
    add_footnote(figure, view.clusters_left_out(MAX_CLUSTER_BARS))


def shapes(figure: Figure, view: View) -> None:
    """Each cluster's size, spread and elongation.

    k-means works best when clusters are round (elongation near 1), and alike in size and spread.
    Very unequal bars mean that it may have drawn a border in the wrong place.

    Unequal clusters are not wrong in themselves, and the shape of a small cluster is mostly chance.
    """
    colours, found = view.clusters.colours[:MAX_CLUSTER_BARS], view.description.shapes
    elongation = np.where(np.isfinite(found.elongation), found.elongation, np.nan)[: len(colours)]
    measures = [
        ("Size", "Observations", found.size[: len(colours)].astype(float)),
        ("Spread", "RMS distance to the centre", found.spread[: len(colours)]),
        ("Elongation", "Longest axis over the second longest", elongation),
    ]
    with _panels_by_cluster(figure, view.clusters, 3, narrow_across=1) as axes:
        for ax, (title, label, values) in zip(axes, measures, strict=True):
            ax.set(title=title, xlabel=label, xlim=from_zero(values))
            _draw_bars(ax, values, colours)
        whole_number_ticks(axes[0].xaxis)
        if np.isfinite(elongation).any():
            _mark(axes[2], 1)
    if not found.spread.any():
        explain_empty_panel(axes[1], "Each cluster's members are all the same")
    if np.isnan(elongation).any():
        _explain_missing(axes[2], elongation, "not measured")
        add_footnote(figure, "Elongation is not measured in a small cluster, or in one variable.")
    add_footnote(figure, view.clusters_left_out(MAX_CLUSTER_BARS))


@contextmanager
def _panels_by_cluster(
    figure: Figure, described: Categories, count: int, narrow_across: int
) -> Iterator[list[Axes]]:
    """Panels in which cluster n is at height n, counted downwards."""
    names = short_names(described.names[:MAX_CLUSTER_BARS], 0.18 * usable_width(figure), BODY)
    clusters = len(names)
    across = narrow_across if is_narrow(figure) else count
    height = max(clusters * _row_height(clusters), 0.45) + 0.7
    numbers = np.arange(1, clusters + 1)
    with panels(figure, height * count / across, count, across) as axes:
        for place, ax in enumerate(axes):
            ax.set(ylim=(clusters + 0.6, 0.4), yticks=[])
            ax.hlines(numbers, 0, 1, FAINT, lw=0.5, zorder=0, transform=ax.get_yaxis_transform())
            ax.spines["left"].set_visible(False)
            if place % across == 0:
                ax.set_yticks(numbers, names)
                ax.set_ylabel(shorten(described.title, 0.7 * height, BODY))
                ax.tick_params("y", length=0, pad=5, labelcolor=INK)
        yield axes


def _draw_bars(ax: Axes, lengths: Floats, colours: list[str]) -> None:
    ax.barh(np.arange(len(lengths)) + 1, np.nan_to_num(lengths), BAR, color=colours)


def _draw_ranges(ax: Axes, values: Floats, labels: Ints, colours: list[str], reason: str) -> None:
    """A bar over the middle 80% of each cluster's values, with a dot at the median."""
    shown = np.isfinite(values) & (labels <= len(colours))
    counts = np.bincount(labels[shown], minlength=len(colours) + 1)[1:]
    _explain_missing(ax, np.where(counts, 0, np.nan), reason)
    if not shown.any():
        return
    thickness = 72 * BAR * _row_height(len(colours))
    sns.pointplot(
        x=values[shown],
        y=labels[shown],
        orient="y",
        native_scale=True,
        estimator="median",
        errorbar=("pi", 80),
        err_kws={"linewidth": thickness, "solid_capstyle": "butt"},
        ax=ax,
    )
    medians, *bars = ax.lines
    medians.set(ls="", ms=4, mfc=WHITE, mec=INK, mew=0.4, zorder=3, clip_on=False, in_layout=False)
    for bar, colour in zip(bars, compress(colours, counts), strict=True):
        bar.set_color(colour)


def _row_height(clusters: int) -> float:
    return float(np.clip(2.4 / clusters, 0.11, 0.24))


def _mark(ax: Axes, *values: float) -> None:
    for value in values:
        ax.axvline(value, color=INK, linewidth=0.7, linestyle="--")


def _explain_missing(ax: Axes, values: Floats, reason: str) -> None:
    """Give the reason in place of each bar that has no value."""
    beside = ax.get_yaxis_transform()
    for row in np.flatnonzero(np.isnan(values)).tolist():
        ax.text(0.02, row + 1, reason, size=SMALL, c=MUTED, va="center", transform=beside)
