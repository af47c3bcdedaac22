"""What sets each cluster apart."""

import numpy as np
from matplotlib.figure import Figure

from clustory.figures.formats import number
from clustory.figures.grid import add_grid
from clustory.figures.layout import add_footnote, add_heading, explain_empty_figure, is_narrow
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
    add_grid(
        figure,
        auc[order],
        ramp,
        "Chance that a member is above a non-member (AUC)",
        [found.variables[each] + " †" * bool(found.skewed[each]) for each in variables],
        clusters.names[:shown],
        lambda row, column: number(averages[column, variables[row]]),
        labels=("", clusters.title),
        swatches=([], clusters.colours[:shown]),
    )
    remarks = [f"Variables are compared {view.marker_units}."]
    if found.skewed[variables].any():
        remarks.append("† Skewed, so its number is the median.")
    if len(variables) < found.auc.shape[1]:
        remarks.append(f"The {len(variables)} most telling of {found.auc.shape[1]:,} variables.")
    if shown < len(clusters.names):
        remarks.append(f"The {shown} largest of {len(clusters.names):,} clusters.")
    add_footnote(figure, *remarks)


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
    variables = _specific(found, shown, MAX_DOT_MARKERS) if found.are_counts and shown > 1 else []
    if not variables:
        reason = "No variable is higher in one cluster than in the rest."
        explain_empty_figure(figure, reason if found.are_counts else "This figure is for counts.")
        return
    means = np.nan_to_num(found.mean[:shown, variables].T)
    relative, shares = means / means.max(axis=1, keepdims=True), found.detected[:shown, variables].T
    ramp, names = Ramp(STRENGTH, 0, 1), [found.variables[each] for each in variables]
    # The variables run across where there is room, and down in a narrow figure.
    turn = slice(None, None, 1 if is_narrow(figure) else -1)
    rows, columns = [names, clusters.names[:shown]][turn]
    swatches = [[], clusters.colours[:shown]][turn]
    add_grid(
        figure,
        relative.transpose((0, 1)[turn]),
        ramp,
        "Mean, as a share of the highest cluster's",
        rows,
        columns,
        lambda row, column: "",
        swatches=(swatches[0], swatches[1]),
        dots=np.nan_to_num(shares).transpose((0, 1)[turn]),
    )
    largest = f"The {shown} largest of {len(clusters.names):,} clusters."
    add_footnote(
        figure,
        f"Variables are compared {view.marker_units}.",
        largest * (shown < len(clusters.names)),
    )


def _specific(found: Profiles, clusters: int, most: int) -> list[int]:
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
