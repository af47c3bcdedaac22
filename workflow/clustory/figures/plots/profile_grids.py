"""What sets each cluster apart."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.numerics.labels import sums_of
from clustory.figures.cells import Side, add_grid
from clustory.figures.keys import add_colour_bar, add_table_key
from clustory.figures.layout import add_footnote, add_heading, explain_empty_figure, is_narrow
from clustory.figures.number_formats import number, percent
from clustory.figures.palette import DIVERGING, STRENGTH, Numbers, Ramp, ramp_for
from clustory.figures.plots.map_panels import add_maps
from clustory.figures.view import View
from clustory.records.base import Floats

MAX_PROFILED_CLUSTERS = 60
MAX_DOT_MARKERS, MAX_DOT_MARKERS_EACH = 44, 8
MAX_MAPPED_VARIABLES = 12
PALE_TO_DARK = ("#dbe7f3", *STRENGTH[2:])  # its palest still shows on white


def profiles(figure: Figure, view: View) -> None:
    """The most telling variables by cluster, with the AUC as colour and the average as a number.

    Red means that the cluster's members tend to be higher than everyone else, and blue lower. Where
    there is room, the numbers are the cluster's means, or medians where a variable is skewed.

    The clusters were found in this table, so differences are to be expected. They describe the
    clusters and can't be given p-values.
    """
    found, clusters = view.description.profiles, view.clusters
    add_heading(figure, "The variables that set each cluster apart")
    if len(clusters.names) < 2:
        explain_empty_figure(figure, "There is only one cluster.")
        return
    shown = min(len(clusters.names), MAX_PROFILED_CLUSTERS)
    variables = np.array(view.by_highest_cluster(view.markers(int(np.clip(2 * shown, 20, 50)))))
    auc, ramp = found.auc[:shown, variables].T, Ramp(DIVERGING, 0, 1)
    averages = np.where(found.skewed, found.median, found.mean)
    rows = Side([found.variables[each] + " †" * bool(found.skewed[each]) for each in variables])
    rows = replace(
        rows, colours=[view.table_colours[found.owners[x]] for x in variables if found.owners]
    )
    columns = Side(clusters.names[:shown], clusters.title, clusters.colours[:shown])
    texts = [
        [
            percent(x) if found.one_hot[each] and x >= 0 else number(x)
            for x in averages[:shown, each]
        ]
        for each in variables
    ]
    title = "Chance that a member is above a non-member (AUC)"
    add_grid(figure, auc, ramp, title, rows, columns, texts)
    add_table_key(figure, view.table_colours)
    remarks = [f"Variables are compared {view.marker_units}."]
    if found.skewed[variables].any():
        remarks.append("† Skewed, so its number is the median.")
    if len(variables) < found.auc.shape[1]:
        remarks.append(f"The {len(variables)} most telling of {found.auc.shape[1]:,} variables.")
    add_footnote(figure, *remarks, view.clusters_left_out(shown))


def markers(figure: Figure, view: View) -> None:
    """Each cluster's leading markers, or the user's variables: how often detected, and how high.

    A large dot means that most of the cluster's members have the variable (it is not zero), and a
    dark one that their mean is high. Unless you chose the variables, they are the leading markers.

    Each variable has its own colour scale, so compare colours only between clusters. Deeper samples
    detect more, which makes their dots larger.
    """
    found, clusters = view.description.profiles, view.clusters
    shown = min(len(clusters.names), MAX_PROFILED_CLUSTERS)
    add_heading(figure, "Your variables" if view.own_markers else "The markers of each cluster")
    if view.own_markers:
        names, values, labels = list(view.own_markers), _own_values(view), view.selected.labels
        known, values = sums_of(1.0 * np.isfinite(values), labels), np.nan_to_num(values)
        known[known == 0] = np.nan
        means: Floats = sums_of(values, labels) / known
        shares: Floats = sums_of(1.0 * (values != 0), labels) / known
    elif found.are_counts and shown > 1:
        most = int(np.clip(MAX_DOT_MARKERS, 3 * shown, MAX_DOT_MARKERS_EACH * shown))
        variables = view.by_highest_cluster(view.markers(min(most, MAX_PROFILED_CLUSTERS)))
        names = [found.variables[each] for each in variables]
        means, shares = found.mean[:, variables], found.detected[:, variables]
    else:
        reason = "This figure is for counts, or the variables under figures.markers.variables."
        explain_empty_figure(figure, reason if shown > 1 else "There is only one cluster.")
        return
    from_zero = found.are_counts and not (means < 0).any()
    means = means[:shown] - (0 if from_zero else np.fmin.reduce(means[:shown]))
    highest = np.fmax.reduce(means)
    relative = np.nan_to_num(means / np.where(highest > 0, highest, 1))
    shares = np.nan_to_num(shares[:shown])
    rows, columns = Side(clusters.names[:shown], colours=clusters.colours[:shown]), Side(names)
    if is_narrow(figure):  # There is no room for the variables to run across.
        relative, shares, rows, columns = relative.T, shares.T, columns, rows
    title = f"Mean, from {'zero' if from_zero else 'the lowest'} to the highest cluster's"
    add_grid(figure, relative, Ramp(STRENGTH, 0, 1), title, rows, columns, dots=shares)
    units = f"Variables are compared {view.marker_units}."
    add_footnote(figure, units, view.clusters_left_out(shown))


def marker_maps(figure: Figure, view: View) -> None:
    """The main map, coloured by each of the variables under `figures.markers.variables`.

    Each map is coloured by one of the variables that you chose. Dark points have much of it.

    Each map has its own scale, which its title gives, and the most extreme values lie beyond it.
    """
    names = list(view.own_markers)[:MAX_MAPPED_VARIABLES]
    if not names:
        explain_empty_figure(figure, "No variable is named under figures.markers.variables.")
        return
    titles, colourings = [], []
    for name, values in zip(names, _own_values(view).T, strict=False):
        ramp = replace(ramp_for(values), stops=PALE_TO_DARK)
        titles.append(f"{name} ({number(ramp.low)} to {number(ramp.high)})")
        colourings.append(Numbers(name, values, ramp))
    add_maps(figure, view, [view.main_map] * len(names), [*colourings], titles=titles)
    missing = any(np.isnan(each.values).any() for each in colourings)
    add_colour_bar(figure, Ramp(PALE_TO_DARK, 0, 1), "Place in the variable's range", missing)
    rest = f"The first {len(names)} of your {len(view.own_markers)} variables."
    units = f"{view.main_map.title}. Variables are shown {view.marker_units}."
    add_footnote(figure, units, rest * (len(names) < len(view.own_markers)))


def _own_values(view: View) -> Floats:
    """Observations by the variables that the user chose."""
    places = {name: place for name, place in view.own_markers.items() if place is not None}
    rows, wanted = np.arange(len(view.prepared.ids)), np.array(list(places.values()), int)
    values = MarkerValues(view.table, view.prepared).values(wanted, rows)
    columns = {x.name: own for x in view.annotations.columns if (own := x.amounts) is not None}
    columns |= dict(zip(places, values.T, strict=True))
    return np.column_stack([columns[name] for name in view.own_markers])
