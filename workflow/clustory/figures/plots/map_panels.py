"""The main map, and all maps side by side: by cluster, by annotation and by neighbour recall."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clustory.figures.keys import add_key
from clustory.figures.layout import (
    add_footnote,
    add_heading,
    explain_empty_figure,
    grow,
    is_narrow,
    panels,
    usable_width,
)
from clustory.figures.number_formats import percent
from clustory.figures.palette import GREY, MUTED, SEQUENTIAL, Colouring, Numbers, Ramp
from clustory.figures.points import (
    MAX_NAMED_POINTS,
    draw_points,
    name_points,
    number_clusters,
    set_plane,
)
from clustory.figures.style import SMALL
from clustory.figures.view import MIN_ROWS_FOR_NEIGHBOUR_MAPS, View
from clustory.records.structure import Map

MAX_MAPPED_ANNOTATIONS = 4
MAIN_MAP_WIDTH = 5.2
# The room that a map's labels and title take, across and down.
LABELS_WIDTH, LABELS_HEIGHT = 0.26, 0.46


def overview(figure: Figure, view: View) -> None:
    """The main map, by cluster.

    Each point is an observation, coloured by its cluster. Points that lie close together tend to be
    alike.

    A flat picture can't show every difference, and the colours would be there even if the data had
    no groups.
    """
    shown = view.main_map
    (ax,) = add_maps(figure, view, [shown], [view.clusters], shape=0.8, across=1)
    unnamed = ""
    if len(shown.points) <= MAX_NAMED_POINTS // 2:
        unnamed = name_points(ax, shown.points, view.prepared.ids)
    else:
        number_clusters(ax, shown.points, view.clusters)
    add_key(figure, view.clusters)
    add_footnote(figure, unnamed)


def maps_by_cluster(figure: Figure, view: View) -> None:
    """Every map, by cluster.

    The same observations and clusters, flattened in different ways. Believe what several maps agree
    on.

    In maps made from neighbours, such as t-SNE and UMAP, the distances between islands and their
    sizes mean little, and islands can appear in smooth data.
    """
    maps = view.shown_maps
    axes = add_maps(figure, view, maps, [view.clusters] * len(maps))
    for ax, shown in zip(axes, maps, strict=True):
        if len(shown.points) > MAX_NAMED_POINTS // 2:
            number_clusters(ax, shown.points, view.clusters)
    add_key(figure, view.clusters)
    add_footnote(figure, _maps_left_out(view))


def maps_by_annotation(figure: Figure, view: View) -> None:
    """Every map, by each of the annotations that the clusters follow most closely.

    The maps coloured by annotations, which are not among the variables mapped. Colours that keep to
    their own regions follow the structure of the data.

    Colours that mix here may still differ in ways that the map leaves out.
    """
    maps, total = view.shown_maps, len(view.shown_annotations)
    colourings = view.annotation_colours(view.shown_annotations[:MAX_MAPPED_ANNOTATIONS])
    if not colourings:
        add_heading(figure, "Maps by annotation")
        differing = "Each annotation is constant, or differs in nearly every row."
        others = [a for a in view.annotations.columns if a.name != view.clusterings.annotation]
        none = f"There are no {'other ' * bool(view.annotations.columns)}annotations."
        explain_empty_figure(figure, differing if others else none)
    for colouring in colourings:
        several = len(colourings) > 1
        shape = 0.65 if several and len(maps) < 3 and not is_narrow(figure) else 0.85
        across = 2 if several and len(maps) > 1 and is_narrow(figure) else None
        if figure.axes:
            grow(figure, 0.1)
        add_maps(figure, view, maps, [colouring] * len(maps), shape, across=across)
        add_key(figure, colouring)
    if total > len(colourings):
        some = f"The {len(colourings)} of {total:,} annotations"
        add_footnote(figure, f"{some} that the clusters follow most closely.")


def maps_by_recall(figure: Figure, view: View) -> None:
    """Every map, by the share of each point's true neighbours that it keeps.

    Yellow points kept their true nearest neighbours in the map. Dark points lie among others that
    are not their nearest.

    Low values are normal for large tables with many variables. They warn against reading fine
    detail, not against the clusters.
    """
    maps = view.shown_maps
    title = f"Share of each point's {maps[0].recall_neighbours} nearest neighbours kept"
    recalls: list[Colouring] = [Numbers(title, m.recall, Ramp(SEQUENTIAL, 0, 1)) for m in maps]
    titles = [f"{each.title}: {percent(float(np.nanmean(each.recall)))} kept" for each in maps]
    add_maps(figure, view, maps, recalls, titles=titles)
    add_key(figure, recalls[0])


def _maps_left_out(view: View) -> str:
    if len(view.shown_maps) == len(view.maps) + len(view.own_maps.maps):
        return ""
    return (
        "Maps made from neighbours, such as t-SNE, are not drawn for fewer than"
        f" {MIN_ROWS_FOR_NEIGHBOUR_MAPS} observations. Their coordinates are in tables/."
    )


def add_maps(
    figure: Figure,
    view: View,
    maps: list[Map],
    colourings: list[Colouring],
    shape: float = 0.85,
    titles: list[str] | None = None,
    across: int | None = None,
) -> list[Axes]:
    """Without ticks, since the units of most maps mean nothing."""
    across = across or (1 if is_narrow(figure) else 2 if len(maps) in (1, 2, 4) else 3)
    width = min(usable_width(figure) / across, MAIN_MAP_WIDTH)
    across = min(across, len(maps))
    height = ((width - LABELS_WIDTH) * shape + LABELS_HEIGHT) * -(-len(maps) // across)
    with panels(figure, height, len(maps), across, width * across) as axes:
        for ax, shown, title in zip(axes, maps, titles or [m.title for m in maps], strict=True):
            set_plane(ax, shown.points, shape)
            ax.set(title=title, xticks=[], yticks=[])
            for axis, label in zip((ax.xaxis, ax.yaxis), view.axes_of(shown), strict=True):
                axis.set_label_text(label, size=SMALL, color=MUTED)
            ax.spines[:].set(visible=True, color=GREY, linewidth=0.5)
    for ax, shown, colouring in zip(axes, maps, colourings, strict=True):
        draw_points(ax, shown.points, colouring)
    return axes
