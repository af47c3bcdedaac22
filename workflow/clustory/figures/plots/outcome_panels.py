"""Each cluster's outcomes and survival."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from clustory.analysis.assessment.survival import groups_of, kaplan_meier, risk_table
from clustory.figures.averaging import even_sample
from clustory.figures.fitting_text import short_names, shorten, widest
from clustory.figures.keys import add_legend, swatch
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    explain_empty_figure,
    is_narrow,
    limits_round,
    panels,
    usable_width,
)
from clustory.figures.number_formats import estimate_text, p_equals, tick_labels
from clustory.figures.palette import INK, MUTED
from clustory.figures.style import SMALL
from clustory.figures.view import View
from clustory.records.base import Flags, Floats

MAX_CLUSTERS, MAX_PANELS = 30, 12
MAX_CURVES, MAX_BANDS = 20, 4
MAX_STEPS, MAX_CENSORED_MARKS = 1000, 150  # of one curve
ROW = 0.17  # inches


def outcomes(figure: Figure, view: View) -> None:
    """Each outcome's rate or mean in each cluster.

    A dot is a cluster's rate or mean, and its line is the 95% interval. The dashed line is the
    value in all observations together. The outcomes took no part in making the clusters.

    A link is not a cause: moving a member to another cluster need not change its outcome. The
    intervals take the clusters as given, and the observations as independent.
    """
    add_heading(figure, "The outcomes of each cluster")
    if not view.outcomes:
        explain_empty_figure(figure, "No column is named under outcomes.")
        return
    every, shown = view.outcomes.estimates, min(view.selected.k, MAX_CLUSTERS)
    drawn, rows, colours = every[:MAX_PANELS], np.arange(shown), view.clusters.colours[:shown]
    across = min(len(drawn), 1 if is_narrow(figure) else 2 if len(drawn) == 4 else 3)
    names = short_names(view.clusters.names[:shown], 0.2 * usable_width(figure))
    height = (ROW * shown + 0.65) * -(-len(drawn) // across)
    width = min(usable_width(figure), 4.5 * across)
    with panels(figure, height, len(drawn), across, width) as axes:
        for place, (ax, found) in enumerate(zip(axes, drawn, strict=True)):
            values, low, high = found.estimate[:shown], found.low[:shown], found.high[:shown]
            ax.axvline(found.estimate[-1], color=MUTED, linestyle="--", linewidth=0.6)
            ax.hlines(rows, low, high, colours, linewidth=1.4)
            ax.scatter(values, rows, 22, colours, linewidths=0, zorder=3, clip_on=False)
            ends = limits_round(np.r_[low, high, found.estimate[-1], values])
            ax.set(xlim=(0, min(ends[1], 1)) if found.is_share else ends, ylim=(shown - 0.4, -0.6))
            ax.set_title(shorten(found.title, 0.6 * width / across, 8.5, bold=True))
            ax.set_yticks(rows, names if place % across == 0 else [""] * shown, color=INK)
            ax.tick_params(axis="y", length=0, pad=5)
            ax.grid(axis="y")
            ax.spines["left"].set_visible(False)
            if found.is_share:
                ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
                ax.xaxis.set_major_formatter(PercentFormatter(1))
            for row, value in enumerate(values):
                at = {"transform": ax.get_yaxis_transform(), "va": "center", "size": SMALL}
                ax.text(1.04, row, estimate_text(found, value), **at)  # type: ignore[arg-type]
    rest = f"The first {len(drawn)} of {len(every):,} rates and means." * (drawn != every)
    add_footnote(figure, view.clusters_left_out(shown), rest)


def survival(figure: Figure, view: View) -> None:
    """Each cluster's Kaplan-Meier curve, and its numbers at risk.

    A curve is the share of a cluster that has not yet had the event. A tick marks a member whose
    follow-up ended without it, and the numbers below are those still followed at each time.

    The right end of a curve rests on few members. The test says only that some curves differ, and
    takes those who were lost to be like those who stayed.
    """
    found, follow_up = view.survival, view.annotations.follow_up
    if not (found and follow_up):
        explain_empty_figure(figure, "No time and event are named under survival.")
        return
    test = f" (log-rank {p_equals(found.median.p)})" * bool(found.df)
    add_heading(figure, f"Time until {shorten(follow_up.event, 2)}{test}")
    groups = groups_of(follow_up, view.selected.labels)[:MAX_CURVES]
    shown, end = len(groups), float(np.nanmax(follow_up.times)) or 1.0
    names = short_names(view.clusters.names[:shown], 0.2 * usable_width(figure))
    colours, heights = view.clusters.colours[:shown], [2.5, 0.13 * shown + 0.05]
    ticks = MaxNLocator(3 if is_narrow(figure) else 8, steps=[1, 2, 2.5, 5, 10]).tick_values(0, end)
    ticks = [float(tick) for tick in ticks if 0 <= tick <= end]
    with panels(figure, sum(heights) + 0.7, 2, 1, 5.6, height_ratios=heights) as (ax, table):
        for row, (group, colour) in enumerate(zip(groups, colours, strict=True)):
            _draw_curve(ax, *group, colour, with_band=shown <= MAX_BANDS)
            for tick, count in zip(ticks, risk_table(*group, np.array(ticks))[0], strict=True):
                table.text(tick, row, f"{count:,}", size=SMALL, ha="center", va="center")
        limits = -0.01 * end, 1.02 * end
        ax.set(xlim=limits, ylim=(0, 1.02), ylabel="Event-free", xlabel=shorten(follow_up.name, 2))
        ax.set_xticks(ticks, tick_labels(ticks))
        ax.set_yticks(np.linspace(0, 1, 5), ["0%", "25%", "50%", "75%", "100%"])
        ax.grid(axis="y")
        table.set(xlim=limits, ylim=(shown - 0.5, -0.5), xticks=[], frame_on=False)
        table.set_title("Number at risk", pad=3)
        table.set_yticks(range(shown), names, color=INK)
        table.tick_params(length=0, pad=8 + 36 * widest([f"{found.median.n[:-1].max():,}"]))
    add_legend(figure, zip(names, map(swatch, colours), strict=True), view.clusters.title)
    unmarked = any((~happened).sum() > MAX_CENSORED_MARKS for _, happened in groups)
    add_footnote(
        figure,
        "The bands are 95% intervals." * (shown <= MAX_BANDS),
        f"A curve with over {MAX_CENSORED_MARKS} censored members has no ticks." * unmarked,
        view.clusters_left_out(shown),
    )


def _draw_curve(ax: Axes, times: Floats, happened: Flags, colour: str, with_band: bool) -> None:
    curve = kaplan_meier(times, happened)
    some = np.union1d(even_sample(len(curve.times), MAX_STEPS), [len(curve.times) - 1])
    steps, (share, low, high) = curve.times[some], curve.bands[:, some]
    ax.step(steps, share, where="post", color=colour)
    if with_band:
        ax.fill_between(steps, low, high, step="post", color=colour, alpha=0.12, linewidth=0)
    if len(censored := times[~happened]) <= MAX_CENSORED_MARKS:
        heights = [curve.at(time)[0] for time in censored]
        ax.plot(censored, heights, "|", color=colour, markersize=4, markeredgewidth=0.6)
