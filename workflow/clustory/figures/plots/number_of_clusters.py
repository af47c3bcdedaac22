"""How the fit changes with k and from restart to restart."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clustory.figures.keys import add_legend
from clustory.figures.layout import (
    add_footnote,
    explain_empty_panel,
    from_zero,
    is_narrow,
    limits_round,
    panels,
    whole_number_ticks,
)
from clustory.figures.palette import ACCENT, ALERT, GREY, INK
from clustory.figures.view import View
from clustory.records.answers import Partition
from clustory.records.structure import KMeansFit

MIN_LAST_K = 10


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
    # A long tail of large k would squeeze the bend against the axis.
    last = max(MIN_LAST_K, 2 * reported.k, 2 * view.selected.k)
    trials = [trial for trial in search.trials if trial.k <= last]
    ks, silhouettes = [trial.k for trial in trials], [trial.silhouette for trial in trials]
    errors = [search.total_ss, *(trial.wcss for trial in trials)]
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
            ax.set(xlim=limits_round([1, reported.k, *ks]), xlabel="Number of clusters, k")
            ax.grid(axis="y")
            whole_number_ticks(ax.xaxis)
            if last == MIN_LAST_K:
                ax.set_xticks(range(1, max([reported.k, *ks]) + 1))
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
    add_footnote(figure, *_left_out(view, len(trials), reported))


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


def _left_out(view: View, shown: int, kmeans: Partition) -> list[str]:
    trials, searched, rows = view.k_search.trials, len(view.k_search.rows), len(kmeans.labels)
    remarks = []
    if shown < len(trials):
        remarks.append(f"The quick fits go on to k = {trials[-1].k}, in tables/k_search.csv.")
    if searched < rows:
        remarks.append(f"The quick fits use a sample of {searched:,} of the {rows:,} observations.")
    if view.selected.name != kmeans.name:
        title = view.selected.title
        remarks.append(f"This is k-means alone. The report describes other clusters: {title}.")
    return remarks
