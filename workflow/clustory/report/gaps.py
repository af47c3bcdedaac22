"""What the gaps in the data say of the clusters, judged by the members that they share."""

import numpy as np

from clustory.analysis.numerics.labels import cross_table
from clustory.figures.view import View
from clustory.report.clusters import MAX_NUMBERS_LISTED, Cluster, name_clusters

# A cluster lies in each group that holds this share of it, so that a few strays do not count.
MIN_SHARE = 0.2
# With every member's silhouette above this, a cluster touches no other, whatever the test found.
APART_SILHOUETTE = 0.25


def against_gaps(results: View, clusters: list[Cluster]) -> str:
    """Which clusters have no gap between them, and which have one inside."""
    labels, groups = results.selected.labels, results.verdict.groups
    on_border = ~(results.description.silhouette > APART_SILHOUETTE)
    may_touch = np.bincount(labels, on_border)[1:] > 0
    if groups is None:
        unsure = results.verdict.verdict == "distinct groups" and len(clusters) > 2
        sentence = "The test found one gap, so not all of them need be separate."
        return sentence if unsure and may_touch.any() else ""
    shared = cross_table(labels, groups)
    lies_in = shared >= MIN_SHARE * shared.sum(axis=1, keepdims=True)
    holds_most = 2 * shared > shared.sum(axis=0)
    inside = [np.flatnonzero(members & may_touch).tolist() for members in lies_in.T]
    together = sorted({tuple(places) for places in inside if len(places) > 1})
    divided = np.flatnonzero((lies_in | holds_most).sum(axis=1) > 1).tolist()
    sentences = [_no_gap_between(together, clusters), _gaps_inside(divided, clusters)]
    return " ".join(filter(None, sentences))


def _no_gap_between(sets: list[tuple[int, ...]], clusters: list[Cluster]) -> str:
    if not sets:
        return ""
    if sum(map(len, sets)) > MAX_NUMBERS_LISTED:
        count = len({place for places in sets for place in places})
        return f"For {count:,} of them, no gap was found to some other cluster."
    named = [name_clusters([clusters[place] for place in places]) for places in sets]
    return f"No gap was found between clusters {', or between '.join(named)}."


def _gaps_inside(places: list[int], clusters: list[Cluster]) -> str:
    if len(places) > MAX_NUMBERS_LISTED:
        return f"Gaps divide {len(places):,} of them further."
    named = name_clusters([clusters[place] for place in places])
    return f"Gaps divide cluster{'s' * (len(places) > 1)} {named} further." if places else ""
