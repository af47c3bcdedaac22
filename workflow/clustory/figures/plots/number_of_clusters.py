"""How the fit changes with k and from restart to restart, and how the clusters split."""

from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from clustory.analysis.numerics.labels import cross_table, sizes_of
from clustory.figures.colouring import matches
from clustory.figures.keys import add_legend
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    explain_empty_panel,
    from_zero,
    is_narrow,
    limits_round,
    panels,
    whole_number_ticks,
)
from clustory.figures.palette import ACCENT, ALERT, GREY, INK
from clustory.figures.style import BODY
from clustory.figures.view import View
from clustory.records.answers import Partition
from clustory.records.base import Floats, Ints
from clustory.records.structure import KMeansFit

ROUND_KS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500)
MAX_STEPS = 8
NODE_WIDTH = 0.11  # as a share of the distance from one k to the next
MIN_DRAWN_FLOW = 0.002  # as a share of the observations


def wcss(figure: Figure, view: View) -> None:
    """The search's quick fits by k, and the restarts of the fit that is reported.

    The scatter that k clusters leave unexplained (look for a bend), and how well they stand apart
    (higher is better), both from a quick fit at each k. The final fit is made afresh with more
    care, so it can score differently. The last panel sets it against each of its random starts.

    The scatter falls with k in any data, and the silhouette has a peak even in noise. Neither shows
    that there are groups.
    """
    search, fit = view.k_search, min(view.kmeans, key=lambda each: abs(each.k - view.selected.k))
    reported = next(p for p in view.clusterings.partitions if (p.method, p.k) == ("kmeans", fit.k))
    ks = [trial.k for trial in search.trials]
    errors = [search.total_ss, *(trial.wcss for trial in search.trials)]
    silhouettes = [trial.silhouette for trial in search.trials]
    scored = np.isfinite([*silhouettes, reported.silhouette]).any()
    dot = 3.5 if len(ks) < 25 else 2.3
    across = 1 if is_narrow(figure) else 3
    with panels(figure, 2.2 if across == 3 else 6, 3, across) as (first, second, third):
        (quick,) = first.plot([1, *ks], errors, "o-", c=ACCENT, ms=dot)
        first.set(title="Scatter left, by k", ylabel="Within-cluster sum of squares")
        first.set_ylim(from_zero(errors))
        second.plot(ks, silhouettes, "o-", c=ACCENT, ms=dot)
        (own,) = second.plot(reported.k, reported.silhouette, "D", c=ALERT, mfc="none", ms=5.5)
        second.set(title="Separation, by k", ylabel="Mean silhouette")
        values = [0, *silhouettes, reported.silhouette]
        second.set_ylim(1.1 * np.nanmin(values), 1.05 * from_zero(values)[1])
        for ax in (first, second):
            _label_ks(ax, max([reported.k, *ks]))
            line = ax.axvline(reported.k, color=GREY, linewidth=0.7, linestyle="--", zorder=1)
        restarts = _draw_restarts(third, fit, search.total_ss)
    if not scored:
        explain_empty_panel(second, "No fit has a silhouette: there are too few distinct rows.")
    entries = [
        ("Quick fits, to compare each k", quick),
        ("The final k-means fit", own),
        ("Its k", line),
        ("Its restarts", restarts),
    ]
    add_legend(figure, entries)
    add_footnote(figure, _sample(view, "The quick fits use"), _other_clusters(view, reported))


def _label_ks(ax: Axes, largest: int) -> None:
    """On a log scale, as k is searched."""
    ticks = [k for k in (range(1, 7) if largest <= 6 else ROUND_KS) if k <= largest]
    ticks = ticks if largest < 100 else [k for k in ticks if k in (1, 3, 10, 100)]
    ax.set(
        xscale="log",
        xlim=np.exp(limits_round(np.log([1, largest]))),
        xlabel="Number of clusters, k",
    )
    ax.set_xticks(ticks, map(str, ticks))
    ax.minorticks_off()
    ax.grid(axis="y")


def _draw_restarts(ax: Axes, fit: KMeansFit, total: float) -> Artist:
    """Each restart, then the local search's fit. Without one, the best restart is marked."""
    # What differs only by rounding, from another restart or from zero, must look the same.
    values = [value * (value > total * 1e-15) for value in [*fit.restart_wcss, fit.searched_wcss]]
    limits = limits_round([*values, min(values) * 0.99, min(values) * 1.01], 0.08)
    (dots,) = ax.plot(np.arange(1, len(values)), values[:-1], "o", c=INK, ms=2.5)
    end = len(values) * 1.07
    ax.axhline(values[-1], color=ALERT, linewidth=0.5, zorder=1)
    final = end if fit.refined else fit.restart_wcss.argmin() + 1
    ax.plot(final, values[-1], "D", c=ALERT, mfc="none", ms=5.5)
    ax.set(title=f"Restarts at k = {fit.k}", xlabel="Restart", xlim=(0, end * 1.06))
    ax.set(ylabel="Within-cluster sum of squares", ylim=limits)
    ax.grid(axis="y")
    whole_number_ticks(ax.xaxis)
    return dots


def _sample(view: View, subject: str) -> str:
    searched, rows = len(view.k_search.rows), len(view.selected.labels)
    return f"{subject} a sample of {searched:,} of the {rows:,} observations." * (searched < rows)


def _other_clusters(view: View, kmeans: Partition) -> str:
    if view.selected.name == kmeans.name:
        return ""
    return f"This is k-means alone. The report describes other clusters: {view.selected.title}."


def splits(figure: Figure, view: View) -> None:
    """The k-means clusters at each k as a column of bars, joined by bands of shared members.

    Each column is a k-means fit, and the bands follow the observations from one to the next. A band
    that stays whole is a sturdy cluster. Bands that keep trading members are arbitrary slices.

    Each k is fitted afresh, so this is not a family tree.
    """
    search, reported = view.k_search, view.main_kmeans
    fits = {trial.k: trial.labels for trial in search.trials}
    fits |= {1: np.ones(len(search.rows), int), reported.k: reported.labels[search.rows]}
    ks = _steps_to_show(sorted(fits), reported.k)
    colours = _inherited_colours(view, {k: fits[k] for k in ks})
    # Heights are counted in observations.
    space = len(search.rows) * min(0.03, 0.33 / max(ks))
    add_heading(figure, "How the k-means clusters split as k grows")
    with panels(figure, 3.2, width=1.5 * len(ks)) as (ax,):
        tops = {1: np.array([space * (max(ks) - 1) / 2])}
        for x, (before, after) in enumerate(pairwise(ks)):
            flows = cross_table(fits[before], fits[after])
            sizes = flows.sum(axis=0)
            # Each cluster sits level with where its members come from, so that few bands cross.
            order = np.argsort(tops[before] @ flows / np.maximum(sizes, 1), kind="stable")
            stacked = np.cumsum(sizes[order] + space) - sizes[order] - space
            tops[after] = stacked[np.argsort(order)] + space * (max(ks) - len(order)) / 2
            _draw_flows(ax, x, flows, (tops[before], tops[after]), colours[after])
        for x, k in enumerate(ks):
            ax.bar(x, sizes_of(fits[k]), NODE_WIDTH, tops[k], color=colours[k])
        ax.set(xlim=(-0.3, len(ks) - 0.7), ylim=(len(search.rows) + space * (max(ks) - 1), 0))
        prefix = "" if is_narrow(figure) else "k = "
        mark = "reported" if reported is view.selected else "final fit"
        labels = [f"{prefix}{k}" + f"\n{mark}" * (k == reported.k) for k in ks]
        ax.set_xticks(range(len(ks)), labels, size=BODY)
        ax.get_xticklabels()[ks.index(reported.k)].set_fontweight("bold")
        ax.set(yticks=[], xlabel="" if prefix else "Number of clusters, k")
        ax.tick_params(length=0, pad=4, labelcolor=INK)
        ax.spines[:].set_visible(False)
    add_footnote(figure, _sample(view, "The bands follow"), _other_clusters(view, reported))


def _steps_to_show(ks: list[int], reported: int) -> list[int]:
    """From one cluster, through the reported number, to a little beyond it."""
    place = ks.index(reported)
    if place < MAX_STEPS - 2:
        return ks[:MAX_STEPS]
    targets = np.geomspace(1, reported, MAX_STEPS - 2)
    before = {min(ks, key=lambda k: abs(k - target)) for target in targets}
    return sorted(before | set(ks[place : place + 3]))


def _inherited_colours(view: View, fits: dict[int, Ints]) -> dict[int, list[str]]:
    """Outwards from the reported fit, so that a cluster keeps its colour from step to step."""
    ks, reported, spare = list(fits), view.main_kmeans, view.spare_colours()
    colours = {reported.k: view.colours_of(reported).colours}
    place = ks.index(reported.k)
    for nearer, k in [*pairwise(ks[place:]), *pairwise(ks[place::-1])]:
        pairs = matches(fits[k], fits[nearer], least=0)
        colours[k] = [
            colours[nearer][pairs[n]] if n in pairs else next(spare) for n in range(fits[k].max())
        ]
    return colours | {1: [GREY]}


def _draw_flows(
    ax: Axes, x: int, flows: Ints, tops: tuple[Floats, Floats], colours: list[str]
) -> None:
    along = np.linspace(0, 1, 16)
    xs, eased = x + NODE_WIDTH / 2 + along * (1 - NODE_WIDTH), along**2 * (3 - 2 * along)
    leaving, arriving = tops[0].copy(), tops[1].copy()
    bands, fills = [], []
    pairs = sorted(
        np.argwhere(flows).tolist(), key=lambda pair: (tops[0][pair[0]], tops[1][pair[1]])
    )
    for source, target in pairs:
        members = flows[source, target]
        if members >= MIN_DRAWN_FLOW * flows.sum():
            edge = np.c_[xs, leaving[source] + eased * (arriving[target] - leaving[source])]
            bands.append(np.vstack([edge, edge[::-1] + np.array([0, members])]))
            fills.append(colours[target])
        leaving[source] += members
        arriving[target] += members
    ax.add_collection(PolyCollection(bands, facecolors=fills, alpha=0.4), autolim=False)
