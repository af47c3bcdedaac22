"""What sets each cluster apart."""

import numpy as np
from matplotlib.figure import Figure

from clustory.figures.cells import Side, add_grid
from clustory.figures.layout import add_footnote, add_heading, explain_empty_figure, is_narrow
from clustory.figures.number_formats import number
from clustory.figures.palette import DIVERGING, STRENGTH, Ramp
from clustory.figures.view import View
from clustory.records.assessment import Profiles

MAX_PROFILED_CLUSTERS = 60
MAX_DOT_MARKERS, MAX_DOT_MARKERS_EACH = 44, 8
MAX_FOLD = 32  # beyond it, a variable is as good as absent elsewhere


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
    variables = np.array(view.markers(int(np.clip(2 * shown, 20, 50))))
    auc = found.auc[:shown, variables].T
    # Each variable goes beside the cluster in which it is highest, which makes a diagonal.
    order = np.lexsort((-auc.max(axis=1), auc.argmax(axis=1)))
    variables, ramp = variables[order], Ramp(DIVERGING, 0, 1)
    averages = np.where(found.skewed, found.median, found.mean)
    rows = Side([found.variables[each] + " †" * bool(found.skewed[each]) for each in variables])
    columns = Side(clusters.names[:shown], clusters.title, clusters.colours[:shown])
    texts = [list(map(number, row)) for row in averages[:shown, variables].T]
    title = "Chance that a member is above a non-member (AUC)"
    add_grid(figure, auc[order], ramp, title, rows, columns, texts)
    remarks = [f"Variables are compared {view.marker_units}."]
    if found.skewed[variables].any():
        remarks.append("† Skewed, so its number is the median.")
    if len(variables) < found.auc.shape[1]:
        remarks.append(f"The {len(variables)} most telling of {found.auc.shape[1]:,} variables.")
    add_footnote(figure, *remarks, view.clusters_left_out(shown))


def markers(figure: Figure, view: View) -> None:
    """For counts, each cluster's most specific variables: how often detected, and how high.

    For each cluster, the variables that are most specific to it, out of all in the file. A large
    dot means that most members have the variable, and a dark one that their mean is high.

    Each variable has its own colour scale, so compare colours only between clusters. Deeper samples
    detect more, which makes their dots larger.
    """
    found, clusters = view.description.profiles, view.clusters
    add_heading(figure, "The markers of each cluster")
    shown = min(len(clusters.names), MAX_PROFILED_CLUSTERS)
    variables = (
        _specific_markers(found, shown, MAX_DOT_MARKERS) if found.are_counts and shown > 1 else []
    )
    if not variables:
        reason = "No variable is higher in one cluster than in the rest."
        explain_empty_figure(figure, reason if found.are_counts else "This figure is for counts.")
        return
    means = np.nan_to_num(found.mean[:shown, variables].T)
    relative = means / means.max(axis=1, keepdims=True)
    shares = np.nan_to_num(found.detected[:shown, variables].T)
    rows = Side([found.variables[each] for each in variables])
    columns = Side(clusters.names[:shown], colours=clusters.colours[:shown])
    if not is_narrow(figure):  # There is room for the variables to run across.
        relative, shares, rows, columns = relative.T, shares.T, columns, rows
    title = "Mean, as a share of the highest cluster's"
    add_grid(figure, relative, Ramp(STRENGTH, 0, 1), title, rows, columns, dots=shares)
    units = f"Variables are compared {view.marker_units}."
    add_footnote(figure, units, view.clusters_left_out(shown))


def _specific_markers(found: Profiles, clusters: int, most: int) -> list[int]:
    """Cluster by cluster, the variables that are both higher in many members and much higher.

    The AUC alone would favour abundant variables that are a little higher everywhere.
    """
    mean, elsewhere = found.mean[:clusters], found.mean_elsewhere[:clusters]
    least = mean.min(where=mean > 0, initial=np.inf)  # about one count in a cluster
    with np.errstate(divide="ignore", invalid="ignore"):
        fold = np.log2(mean / np.maximum(elsewhere + least, mean / MAX_FOLD))
    score = np.nan_to_num((found.auc[:clusters] - 0.5).clip(0) * fold.clip(0)) * ~found.one_hot
    # Each variable belongs to the cluster that it marks best.
    score *= np.arange(clusters)[:, None] == score.argmax(axis=0)
    each = int(np.clip(most // clusters, 1, MAX_DOT_MARKERS_EACH))
    best = np.argsort(-score, axis=1, kind="stable")[:, :each]
    return [int(v) for own, row in zip(score, best, strict=True) for v in row if own[v] > 0]
