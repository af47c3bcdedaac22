"""The principal components: their variance, and the observations and variables along them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from clustory.analysis.numerics.parallel import sample_rows
from clustory.errors import UserError
from clustory.figures.keys import add_key, add_legend, swatch
from clustory.figures.layout import (
    AXIS_HEIGHT,
    AXIS_WIDTH,
    add_footnote,
    from_zero,
    is_narrow,
    panels,
    usable_width,
    whole_number_ticks,
)
from clustory.figures.number_formats import number, with_share
from clustory.figures.palette import ACCENT, ALERT, GREY, INK, MUTED, WHITE, Categories
from clustory.figures.points import (
    MARKERS,
    MAX_NAMED_POINTS,
    MAX_VECTOR_POINTS,
    draw_points,
    name_points,
    number_clusters,
    set_plane,
)
from clustory.figures.view import View
from clustory.records.base import Floats
from clustory.records.structure import Pca
from clustory.settings.figures import PcaScores
from clustory.wording import counted

MAX_ARROWS, MAX_REMOVED_SHOWN = 12, 2
MIN_WHOLE = 99.9  # the percentage of the variance from which no component is missed
FADED = 0.45  # the opacity of points that are the background to something else
ARROW: dict[str, Any] = {"color": INK, "units": "inches", "width": 0.01, "headwidth": 4.5}

Pair = tuple[int, int]  # two components, from 0


@dataclass(frozen=True)
class Plane:
    """The points that a panel has to hold, with its title and its axes' labels."""

    title: str
    labels: list[str]  # only one if there is only one component
    points: Floats

    @classmethod
    def of(
        cls, title: str, axis: str, scores: Floats, shares: Floats, pair: Pair = (0, 1)
    ) -> "Plane":
        """Two columns of scores. `axis` is `PC` or the like, and `shares` are of the variance."""
        labels = [with_share(f"{axis}{n + 1}", shares[n]) for n in pair if n < len(shares)]
        return cls(title, labels, _two_columns(scores, pair))


def scree(figure: Figure, view: View) -> None:
    """Each component's variance against shuffled data, and its share of the total.

    The axes are the directions in which the observations differ most. Those that rise above the
    dashed line hold more of the variance than chance would give them.

    Much variance is not the same as groups: one smooth trend gives a large axis too.
    """
    pca = view.pca
    numbers, cumulative = np.arange(1, len(pca.variance) + 1), 100 * np.cumsum(pca.proportion)
    colours = [ACCENT if each <= pca.above_noise else GREY for each in numbers]
    across = 1 if is_narrow(figure) else 2
    with panels(figure, 2.4 if across == 2 else 4, 2, across) as (first, second):
        noise = pca.noise_variance
        dot = "o" if len(noise) == 1 else ""
        (shuffled,) = first.plot(np.arange(len(noise)) + 1, noise, "--", c=ALERT, marker=dot)
        first.set(title=f"Variance of each {pca.noun}", ylabel="Variance")
        first.set_ylim(from_zero([*pca.variance, *noise]))
        (summed,) = second.plot(
            numbers, cumulative, "o-", c=INK, ms=3.5 if len(numbers) < 25 else 2
        )
        second.set(title="Proportion of the total", ylabel="Variance explained (%)")
        second.set_ylim(from_zero(cumulative))
        for ax, heights in ((first, pca.variance), (second, 100 * pca.proportion)):
            ax.bar(numbers, heights, color=colours)
            ax.set(xlim=(0.3, len(numbers) + 0.7), xlabel=pca.noun.capitalize())
            ax.grid(axis="y")
            whole_number_ticks(ax.xaxis)
    entries = [
        ("Above noise", swatch(ACCENT)),
        ("Not above noise", swatch(GREY)),
        ("Broken stick" if pca.has_correlations else "Shuffled data", shuffled),
        ("Cumulative", summed),
    ]
    add_legend(figure, entries)
    if cumulative[-1] < MIN_WHOLE:
        add_footnote(figure, f"Only the leading {counted(len(numbers), pca.noun)} were computed.")
    if (found := view.prepared.preparation.coordinates) and found.negative_share:
        add_footnote(figure, "The total is that of the positive eigenvalues.")


def pca_scores(figure: Figure, view: View) -> None:
    """The observations on two components, in the colours and shapes that the settings choose.

    The observations along the leading axes, with both to the same scale, so that distances can be
    compared.

    Points that overlap here may differ in later axes, and the sign of an axis is arbitrary.
    """
    pca, chosen = view.pca, view.settings.pca_scores
    colouring = view.colouring_named(chosen.colour, "pca_scores.colour")
    shapes = _shapes(view, chosen.shape) if chosen.shape else None
    named = len(pca.scores) <= MAX_NAMED_POINTS
    pairs = [_chosen_components(pca, chosen.components)]
    if chosen == PcaScores() and len(pca.variance) > 2 and not named and not is_narrow(figure):
        pairs.append((2, 3) if len(pca.variance) > 3 else (0, 2))
    only = f"Scores on the only {pca.noun}" * (len(pca.variance) == 1)
    titles = {(a, b): only or f"Scores on {pca.noun}s {a + 1} and {b + 1}" for a, b in pairs}
    planes = [Plane.of(titles[pair], pca.axis, pca.scores, pca.proportion, pair) for pair in pairs]
    axes = _add_planes(figure, planes)
    for ax, plane in zip(axes, planes, strict=True):
        draw_points(ax, plane.points, colouring, shapes)
    unnamed = name_points(axes[0], planes[0].points, view.prepared.ids) if named else ""
    if not named and colouring is view.clusters:
        number_clusters(axes[0], planes[0].points, view.clusters)
    add_key(figure, colouring)
    if shapes:
        markers = [Line2D([], [], ls="", marker=marker, c=MUTED, mew=0) for marker in MARKERS]
        add_legend(figure, zip(shapes.names, markers, strict=False), shapes.title)
    add_footnote(figure, unnamed)


def _chosen_components(pca: Pca, numbers: list[int]) -> Pair:
    if numbers != PcaScores().components and max(numbers) > len(pca.variance):
        raise UserError(
            f"figures.pca_scores.components names component {max(numbers)}, but the {pca.axis}A has"
            f" only {counted(len(pca.variance), pca.noun)}."
        )
    return numbers[0] - 1, numbers[1] - 1


def _shapes(view: View, name: str) -> Categories:
    found = view.colouring_named(name, "pca_scores.shape")
    if isinstance(found, Categories) and len(found.names) <= len(MARKERS):
        return found
    problem = "has more levels than that" if isinstance(found, Categories) else "holds numbers"
    raise UserError(
        f"figures.pca_scores.shape can show up to {len(MARKERS)} levels, and '{name}' {problem}."
        " Use it for the colour instead."
    )


def biplot(figure: Figure, view: View) -> None:
    """The scores on the first two components, with the longest loadings as arrows.

    Each arrow points to where its variable is high. Arrows that point the same way belong to
    variables that rise together in this plane.

    A short arrow is a variable that this plane shows poorly, not one that doesn't matter.
    """
    pca = view.pca
    title = f"Variables and observations in the first two {pca.noun}s"
    plane = Plane.of(title, pca.axis, pca.scores, pca.proportion)
    points, loadings = plane.points, _two_columns(pca.loadings)
    lengths = np.linalg.norm(loadings, axis=1)
    longest = np.argsort(-lengths, kind="stable")[:MAX_ARROWS]
    reach = np.quantile(np.linalg.norm(points, axis=1), 0.95, method="higher")
    stretch = float(reach / lengths.max()) or 1
    tips = loadings[longest] * stretch
    extent = np.vstack([points.min(axis=0), points.max(axis=0), tips * 1.3])
    (ax,) = _add_planes(figure, [replace(plane, points=extent)])
    draw_points(ax, points, view.clusters, opacity=FADED)
    ax.quiver(*0 * tips.T, *tips.T, angles="xy", scale_units="xy", scale=1, **ARROW)
    shafts = np.linspace(0 * tips, tips, 40).reshape(-1, 2)
    unnamed = name_points(ax, tips, [view.prepared.variables[each] for each in longest], shafts)
    add_key(figure, view.clusters, FADED)
    arrows = f"correlations with the {pca.noun}s" if pca.has_correlations else "loadings"
    remarks = [f"Arrows are {arrows}, multiplied by {number(stretch)}."]
    if len(lengths) > len(longest):
        remarks.append(f"The {len(longest)} longest of {len(lengths):,} are drawn.")
    add_footnote(figure, *remarks, unnamed)


def assigned(figure: Figure, view: View) -> None:
    """The new observations over the old ones, on the first two components.

    The new observations, prepared like the old ones and placed in the same components and clusters,
    which they did not change.

    Clusters are assigned in the whole space analysed, so a point can seem to sit in the wrong one
    here.
    """
    new, pca, clusters = view.assigned, view.pca, view.clusters
    assert new is not None
    placed = np.flatnonzero(np.isfinite(new.scores[:, 0]))  # a row with no values has no place
    rows = placed[sample_rows(len(placed), MAX_VECTOR_POINTS)]
    plane = Plane.of("New observations, placed among the old", pca.axis, pca.scores, pca.proportion)
    old_points, true_points = plane.points, _two_columns(new.scores)[rows]
    low, high = old_points.min(axis=0), old_points.max(axis=0)
    # One far row must not squeeze all the others into a corner.
    room = 0.3 * (high - low).max()
    points = true_points.clip(low - room, high + room)
    extent = np.vstack([low, high, points])
    (ax,) = _add_planes(figure, [replace(plane, points=extent)])
    draw_points(ax, old_points, clusters, opacity=FADED)
    fills = [[WHITE, *clusters.colours][label] for label in new.labels[rows]]
    size = 6.5 if len(rows) < 200 else 3.6
    ax.scatter(points[:, 0], points[:, 1], size**2, fills, edgecolors=INK, linewidths=size / 14)
    remarks = ["New observations have a dark outline, and are white if no cluster fits."]
    if 0 < len(rows) <= MAX_NAMED_POINTS // 2:
        remarks.append(name_points(ax, points, [new.ids[row] for row in rows]))
    if len(rows) < len(new.ids):
        remarks.append(f"Drawn: {len(rows):,} of the {len(new.ids):,}.")
    if beyond := (points != true_points).any(axis=1).sum():
        remarks.append(f"Drawn at the edge, but lying farther out: {beyond:,}.")
    add_key(figure, clusters)
    add_footnote(figure, *remarks)


def removal(figure: Figure, view: View) -> None:
    """A row of panels for each removed annotation, then for the best linked other, or clusters.

    The same observations without the removal and with it, each time along their own two leading
    axes, and then on the t-SNE if there is one. The colours of what was removed should mix after
    it, and those of what you study stay apart.

    The removal evens out means, so some mixing is certain. It cannot tell a batch from a real
    difference between batches, and it leaves differences in spread.
    """
    before, pca = view.removal, view.pca
    assert before is not None
    names = [each.name for each in view.prepared.removed]
    removed = [each for each in view.annotations.columns if each.name in names]
    others = [each for each in view.shown_annotations if each.name not in names]
    colourings = view.annotation_colours(removed[:MAX_REMOVED_SHOWN] + others[:1])
    planes = [
        Plane.of(f"{when} the removal", pca.axis, each.scores, each.proportion)
        for when, each in (("Before", before), ("After", pca))
    ]
    tsne = [each for each in view.drawn_maps if each.name == "tsne"]
    planes += [Plane("After it, on the t-SNE", each.axes, each.points) for each in tsne]
    for colouring in colourings if others else [*colourings, view.clusters]:
        for ax, plane in zip(
            _add_planes(figure, planes, shape=0.3 * len(planes) + 0.1), planes, strict=True
        ):
            draw_points(ax, plane.points, colouring)
        add_key(figure, colouring)
    if len(removed) > MAX_REMOVED_SHOWN:
        add_footnote(figure, f"{MAX_REMOVED_SHOWN} of the {len(removed)} removed are shown.")


def _two_columns(scores: Floats, pair: Pair = (0, 1)) -> Floats:
    """Two components. If there is only one, the points lie on a line."""
    across, up = pair
    return np.c_[scores[:, across], scores[:, up] if up < scores.shape[1] else 0 * scores[:, 0]]


def _add_planes(figure: Figure, planes: list[Plane], shape: float = 0.9) -> list[Axes]:
    """Labelled, empty panels side by side, each `shape` times as high as it is wide.

    A single panel takes about the shape of its points instead.
    """
    width = usable_width(figure) / len(planes) - AXIS_WIDTH
    height = shape * width
    if len(planes) == 1:
        across, up = np.ptp(planes[0].points, axis=0)
        natural, tallest = up / across if across else 1, max(0.62 * width, min(width, 3.5))
        width = min(width, max(tallest / max(natural, 0.01), 4.5))
        height = float(np.clip(width * natural, 2, tallest))
    total = (width + AXIS_WIDTH) * len(planes)
    with panels(figure, height + AXIS_HEIGHT, len(planes), width=total) as axes:
        for ax, plane in zip(axes, planes, strict=True):
            set_plane(ax, np.nan_to_num(plane.points), height / width)
            ax.set(title=plane.title, xlabel=plane.labels[0])
            if len(plane.labels) == 2:
                ax.set_ylabel(plane.labels[1])
            else:
                ax.set_yticks([])
                ax.spines["left"].set_visible(False)
    return axes
