"""The evidence behind the verdict."""

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from clustory.figures.keys import add_legend
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    explain_empty_figure,
    limits_round,
    panels,
    whole_number_ticks,
)
from clustory.figures.number_formats import p_equals
from clustory.figures.palette import ACCENT, ALERT, GREY, WHITE
from clustory.figures.view import View
from clustory.records.verdict import Verdict


def verdict(figure: Figure, view: View) -> None:
    """A histogram of the observations across the best candidate for a gap.

    The observations along the direction in which a gap seemed likeliest, with tied values jittered.
    Two humps with a valley between them point to separate groups. A single hump shows no gap,
    though groups may still overlap.

    The direction was chosen for its dip, so a shallow one can be chance, and one gap does not mean
    that every cluster is separate.
    """
    found, evidence = view.verdict, view.verdict.evidence
    p = "" if found.gap_p is None else f" ({p_equals(found.gap_p)})"
    add_heading(figure, f"The test for a gap{p}")
    if evidence is None or len(evidence.positions) == 0:
        explain_empty_figure(figure, "There was no candidate for a gap to draw.")
        add_footnote(figure, _rest_of_verdict(found))
        return
    positions = evidence.positions
    # A long tail would squeeze the gap into one bar.
    inner = np.quantile(positions, [0.005, 0.995]) if len(positions) > 200 else positions
    limits = limits_round([*inner, *evidence.ends, evidence.valley], 0.08)
    bins = int(np.clip(2 * np.sqrt(len(positions)), 16, 70))
    with panels(figure, 2.05) as (ax,):
        look = {"color": GREY, "alpha": 1, "edgecolor": WHITE, "linewidth": 0.7}
        sns.histplot(x=positions, bins=bins, binrange=limits, ax=ax, **look)
        ax.set(xlim=limits, xlabel=evidence.axis, ylabel="Observations")
        ax.grid(axis="y")
        whole_number_ticks(ax.yaxis)
        ends = [ax.axvline(end, c=ACCENT, lw=0.7, ls="--") for end in evidence.ends]
        valley = ax.axvline(evidence.valley, c=ALERT, lw=0.7, ls="--")
    add_legend(
        figure, [("The centres of the two sides", ends[0]), ("Where a gap was tested for", valley)]
    )
    beyond = np.count_nonzero((positions < limits[0]) | (positions > limits[1]))
    outside = f"Beyond the ends of the axis: {beyond:,}."
    rows = len(view.prepared.ids)
    some = f"Drawn: {len(positions):,} of the {rows:,} observations."
    remarks = some * (len(positions) < rows), outside * bool(beyond)
    add_footnote(figure, _rest_of_verdict(found), *remarks)


def _rest_of_verdict(found: Verdict) -> str:
    said = f"Verdict: {found.verdict}."
    if found.overlap_p is None:
        return said
    return (
        f"{said} The test for overlapping groups ({p_equals(found.overlap_p)}) is not drawn. It"
        " compares the table with simulated single populations, and needs no gap."
    )
