"""The matrix as an image: observations across, variables down, and tracks of colour above."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.prepare import original_values
from clustory.errors import UserError
from clustory.figures.averaging import columns_of, even_sample, means_of_runs, run_length
from clustory.figures.branches import top_branches
from clustory.figures.cells import draw_cells, draw_swatches
from clustory.figures.fitting_text import widest
from clustory.figures.keys import add_colour_bar, add_key, add_table_key
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    is_narrow,
    panels,
    size_of,
    usable_width,
)
from clustory.figures.number_formats import number
from clustory.figures.palette import MUTED, WHITE, Categories, Colouring, ramp_for
from clustory.figures.style import SMALL
from clustory.figures.tracks import TRACK_HEIGHT, IdLabels, draw_tracks, name_rows, row_names
from clustory.figures.view import View, position_of
from clustory.records.base import Floats, Ints
from clustory.records.structure import Tree

MAX_HEATMAP_ROWS = 250
MAX_NAMED_VARIABLES, MAX_POINTED_OUT = 64, 30
LEADER = 0.25  # the inches between a row and its name, where only some are named
TABLE_STRIP = 0.11  # inches
MAX_PRINTED_VALUES = 80
MAX_PARTITION_TRACKS, MAX_ANNOTATION_TRACKS = 10, 10
UNITS = {
    "zscore": "Standard deviations from the variable's mean",
    "center": "Difference from the variable's mean",
    "robust": "Interquartile ranges from the variable's median",
    "rows": "Standard deviations from the observation's mean",
    "none": "Value as analysed, not scaled",
}


@dataclass(frozen=True)
class Tracks:
    """The strips above a heatmap, those of them that get a key, and sentences about them."""

    shown: list[Colouring] = field(default_factory=list)
    keyed: list[Colouring] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Heatmap:
    """What one heatmap shows."""

    title: str
    observations: Ints  # in the order shown
    sorted_variables: bool = False  # by their tree, or as the user chose, and not as in the file
    original_units: bool = False
    tracks: Tracks = field(default_factory=Tracks)
    borders: Ints | None = None  # positions at which a new cluster starts
    tree: Tree | None = None  # of the observations


def heatmap_raw(figure: Figure, view: View) -> None:
    """The table in the file's order and units.

    The values in their original units, in the file's order. Look for stripes that follow the order
    of the file, and for missing values.

    Variables with large numbers take up the whole colour scale. That says nothing about their
    importance.
    """
    title, rows = "The table in its original units and order", np.arange(len(view.prepared.ids))
    _draw(figure, view, Heatmap(title, rows, original_units=True))


def heatmap_scaled(figure: Figure, view: View) -> None:
    """The prepared matrix in the file's order.

    Your values after filling, transforming and scaling. The clusters, components and maps all
    come from this matrix.

    Scaled, a noisy variable weighs as much as an informative one. Unscaled, those that vary most
    decide.
    """
    _draw(figure, view, Heatmap("The matrix that was analysed", np.arange(len(view.prepared.ids))))


def heatmap_kmeans(figure: Figure, view: View) -> None:
    """The prepared matrix by described cluster, and within each by fine and k-means cluster.

    The observations sorted by their cluster. A variable that keeps one colour across a cluster is
    part of what defines it. Of many variables, the leading markers are shown.

    The clusters were made from these values, so some contrast between them is certain, and is no
    proof that they are real.
    """
    recommended, kmeans = view.selected, view.main_kmeans
    fine = view.clusterings.levels["fine"]
    heatmap = Heatmap(
        f"Ordered by cluster ({recommended.title})",
        np.lexsort((kmeans.labels, fine.labels, recommended.labels)),
        sorted_variables=True,
        tracks=_tracks(view, view.other_colourings([kmeans])),
        borders=np.cumsum(np.bincount(recommended.labels))[1:-1],
    )
    _draw(figure, view, heatmap)


def heatmap_tree(figure: Figure, view: View) -> None:
    """The prepared matrix in the order of the first tree.

    Each column is an observation and each row a variable. The trees put similar ones side by side,
    and the strips above show partitions and annotations. Blocks of colour are groups that share a
    pattern, and white lines part the modules of variables.

    Sorting makes faint blocks even in noise, and any branch can be flipped, so neighbours in
    different branches need not be alike.
    """
    tree = view.trees[0]
    tracks = _tracks(view, view.other_colourings(view.partitions))
    title = f"Ordered by the tree: {tree.linkage.capitalize()} linkage"
    _draw(figure, view, Heatmap(title, tree.order, sorted_variables=True, tracks=tracks, tree=tree))


def _tracks(view: View, partitions: list[Categories]) -> Tracks:
    """The user's choice, or else the described clusters, these partitions and the annotations."""
    if (names := view.settings.heatmap.tracks) is not None:
        chosen = [view.colouring_named(name, "heatmap.tracks") for name in names]
        return Tracks(chosen, chosen)
    others = partitions[: MAX_PARTITION_TRACKS - 1]
    annotations = view.annotation_colours(view.shown_annotations[:MAX_ANNOTATION_TRACKS])
    remarks = []
    if others:
        remarks.append(
            "A cluster of another partition has the colour of the described cluster that it"
            " matches, or else a colour of its own."
        )
    if rest := len(partitions) + len(view.shown_annotations) - len(others) - len(annotations):
        remarks.append(f"Partitions and annotations with no room for a track: {rest:,}.")
    return Tracks([view.clusters, *others, *annotations], [view.clusters, *annotations], remarks)


def _chosen_variables(view: View, names: list[str]) -> Ints:
    known = view.prepared.variables
    if unused := set(names).difference(known).intersection(view.table.variables):
        raise UserError(
            f"figures.heatmap.variables names '{min(unused)}', which is in the table but was not"
            " analysed. Remove it from the list, or keep every variable that varies with"
            " `top_variables: null`."
        )
    return np.array([position_of(name, known, "heatmap.variables", "variable") for name in names])


def _rows(view: View, heatmap: Heatmap) -> tuple[Ints, Ints, bool]:
    """The prepared variables in the order shown, the places of those named, and if by their tree.

    Where there is no room to name all, the markers are named, or shown alone beside the clusters.
    """
    clustered, chosen = view.variable_tree, view.settings.heatmap.variables
    if heatmap.sorted_variables and chosen:
        return _chosen_variables(view, chosen), np.arange(len(chosen)), False
    by_tree = heatmap.sorted_variables
    variables = clustered.variables[clustered.tree.order] if by_tree else clustered.variables
    if len(variables) <= MAX_NAMED_VARIABLES:
        return variables, np.arange(len(variables)), by_tree
    if not by_tree or view.selected.k < 2:
        return variables, variables[:0], by_tree
    prepared, measured = view.prepared, len(view.table.variables)
    in_profiles = np.r_[prepared.columns, measured + np.arange(prepared.one_hot.sum())]
    if heatmap.tree:
        markers = view.markers(MAX_POINTED_OUT, among=in_profiles[variables])
        return variables, np.flatnonzero(np.isin(in_profiles[variables], markers)), True
    most = int(np.clip(5 * view.selected.k, MAX_POINTED_OUT, MAX_NAMED_VARIABLES))
    markers = view.by_highest_cluster(view.markers(most, among=in_profiles))
    variables = np.array([np.argmax(in_profiles == each) for each in markers])
    return variables, np.arange(len(variables)), False


def _point_out(ax: Axes, names: list[str], depths: Floats) -> None:
    """Names spread evenly down the right, each with a line to its row. Depths run from 0 to 1."""
    ends, reach = (np.arange(len(names)) + 0.5) / len(names), 1 + LEADER / size_of(ax)[0]
    lines = [[(1, 1 - depth), (reach, 1 - end)] for depth, end in zip(depths, ends, strict=True)]
    leaders = LineCollection(lines, colors=MUTED, lw=0.4, transform=ax.transAxes, clip_on=False)
    ax.add_collection(leaders, autolim=False)
    ax.set_yticks(ends * ax.get_ylim()[0], names, size=SMALL)
    ax.tick_params(axis="y", pad=72 * LEADER + 1)


def _draw(figure: Figure, view: View, heatmap: Heatmap) -> None:
    prepared, clustered, tracks = view.prepared, view.variable_tree, heatmap.tracks
    variables, named, by_tree = _rows(view, heatmap)
    values, remarks = _cells(view, heatmap, variables)
    scale, count = prepared.preparation.scale, len(heatmap.observations)
    ramp = ramp_for(values, centred=not heatmap.original_units and scale != "none")

    all_named = len(named) == len(variables)
    names = row_names(figure, [prepared.variables[each] for each in variables[named]])
    track_names = row_names(figure, [track.title for track in tracks.shown])
    side_tree = bool(heatmap.tree and by_tree and len(variables) > 1)
    strip = TABLE_STRIP * bool(prepared.parts)
    left = strip + ((0.35 if is_narrow(figure) else 0.65) if side_tree else 0.17)
    right = widest(names + track_names) + (0.06 if all_named or not names else 0.06 + LEADER)
    width = min(usable_width(figure) - left - right, max(0.6 * count, 2))
    ids = IdLabels.fit(prepared.ids, heatmap.observations, width)
    rows = {
        "tree": 0.8 * bool(heatmap.tree),
        "tracks": TRACK_HEIGHT * len(tracks.shown),
        "body": len(names) * float(np.clip(2.2 / len(names), 0.11, 0.32)) if all_named else 3.2,
    }
    rows = {part: height for part, height in rows.items() if height}

    add_heading(figure, heatmap.title)
    with panels(
        figure,
        sum(rows.values()) + 0.03 * len(rows) + ids.height,
        count=len(rows),
        across=1,
        width=width + right + (0 if side_tree else left),
        indent=left if side_tree else 0,
        pad=0.012,
        height_ratios=list(rows.values()),
    ) as stacked:
        axes = dict(zip(rows, stacked, strict=True))
        body = axes["body"]
        few = count * len(variables) <= MAX_PRINTED_VALUES
        texts = [list(map(number, row)) for row in values.tolist()] if few else None
        draw_cells(body, values, ramp, texts, width / count)
        name_rows(body, names if all_named else [])
        ids.draw(body)
        body.set_ylabel(
            "" if side_tree or rows["body"] < 0.6 else "Variables", labelpad=4 + 72 * strip
        )
        if tracks.shown:
            draw_tracks(axes["tracks"], tracks.shown, track_names, heatmap.observations)
        if heatmap.tree:
            _draw_tree(axes["tree"], heatmap.tree)

    if names and not all_named:
        _point_out(body, names, (named + 0.5) / len(variables))
        remarks.append("The leading markers among them are named.")
    elif heatmap.sorted_variables and not (by_tree or view.settings.heatmap.variables):
        remarks.append("They are each cluster's leading markers among those.")
    if side_tree:
        share = (left - strip - 0.03) / figure.get_figwidth()
        place = body.get_position()
        start = place.x0 - strip / figure.get_figwidth() - share * 1.04
        beside = figure.add_axes((start, place.y0, share, place.height))
        _draw_tree(beside, clustered.tree, sideways=True)
    if heatmap.borders is not None:
        for ax in stacked:
            borders = heatmap.borders / count * ax.get_xlim()[1]  # a column may be a mean
            ax.vlines(borders, *ax.get_ylim(), WHITE, linewidth=0.9)
    if by_tree:
        changes = np.flatnonzero(np.diff(clustered.labels[clustered.tree.order])) + 1
        body.hlines(changes * len(values) / len(variables), *body.get_xlim(), WHITE, linewidth=1.2)
    units = "Original units" if heatmap.original_units else UNITS[scale]
    if prepared.parts and not heatmap.original_units:
        units = UNITS["zscore"] if heatmap.sorted_variables else "Value as analysed, weighted"
    units += ", after the removal" * bool(prepared.removed and not heatmap.original_units)
    add_colour_bar(figure, ramp, units, bool(np.isnan(values).any()))
    if prepared.parts:
        owners = np.array(prepared.owners)[variables]
        colours = [view.table_colours[owners[x]] for x in even_sample(len(owners), len(values))]
        draw_swatches(figure, body, colours, [], gap=0)
        add_table_key(figure, view.table_colours)
    for colouring in tracks.keyed:
        add_key(figure, colouring)
    add_footnote(figure, *remarks, *tracks.remarks)


def _cells(view: View, heatmap: Heatmap, variables: Ints) -> tuple[Floats, list[str]]:
    """Variables by observations, reduced to what can be seen, and sentences on how."""
    prepared = view.prepared

    spreads = np.sqrt(moments.variances(prepared.matrix)) if prepared.parts else np.empty(0)

    def fetch(rows: Ints) -> Floats:
        if heatmap.original_units:
            return original_values(view.table, prepared, variables, rows)
        block = matrices.part(prepared.matrix, rows, variables)
        if not (prepared.parts and heatmap.sorted_variables):
            return block
        # Their weights would wash a wide table out, and what was filled in shows nothing.
        tables = pd.Index([*prepared.parts]).get_indexer(np.array(prepared.owners)[variables])
        return np.where(prepared.has_tables[rows][:, tables], block / spreads[variables], np.nan)

    # In the file's order neighbours are unrelated, so their mean would show nothing.
    if not heatmap.sorted_variables:
        variables = variables[even_sample(len(variables), MAX_HEATMAP_ROWS)]
    values, remarks = columns_of(fetch, heatmap.observations, len(variables))
    shown, total = len(variables), len(prepared.variables)
    if shown < total:
        remarks.append(f"{shown:,} of the {total:,} variables analysed are shown.")
    if shown > MAX_HEATMAP_ROWS:
        values, each = means_of_runs(values, MAX_HEATMAP_ROWS), run_length(shown, MAX_HEATMAP_ROWS)
        remarks.append(f"Each row is the mean of {each} adjacent variables.")
    return values, remarks


def _draw_tree(ax: Axes, tree: Tree, sideways: bool = False) -> None:
    leaves, top = len(tree.order), tree.merges[:, 2].max() or 1
    top_branches(tree, 100 if sideways else 200).draw(ax, 0.5, sideways)
    if sideways:
        ax.set(xlim=(top, 0), ylim=(leaves, 0))
    else:
        ax.set(xlim=(0, leaves), ylim=(0, top))
    ax.set_axis_off()
