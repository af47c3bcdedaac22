"""Describe a partition cluster by cluster, and observation by observation."""

from collections.abc import Sequence

import numpy as np

from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.assessment.markers import profile_clusters, ranked_rows
from clustory.analysis.assessment.outliers import flag_outliers
from clustory.analysis.assessment.shapes import measure_shapes
from clustory.analysis.numerics.labels import centres_of, squared_distances_to_own
from clustory.analysis.numerics.matrices import blocks
from clustory.analysis.numerics.silhouette import EXACT_ROWS, REFERENCE_ROWS, silhouettes
from clustory.analysis.prepare import original_values
from clustory.records.answers import Clusterings
from clustory.records.assessment import Description
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.quality import Quality
from clustory.records.structure import Neighbours, Piece

TYPICAL_MEMBERS = 5
MAX_MISSING_OF_TYPICAL = 0.5


def describe(
    clusterings: Clusterings,
    values: MarkerValues,
    quality: Quality,
    points: Floats,
    searched: Floats,
    neighbours: Neighbours,
    threads: int = 1,
    done: Sequence[Piece] = (),
) -> Description:
    """The markers, shapes, typical members, silhouettes and outliers of the described partition.

    Args:
        clusterings: They say which partition that is, and what its clusters are called.
        values: The file's variables.
        quality: Of every row of the table.
        points: The observations, in the space that was analysed.
        searched: Their leading components.
        neighbours: In that space.
        threads: The result does not depend on it.
        done: The pieces of `markers_pass` that other jobs have made.
    """
    labels, notes = clusterings.selected.labels, []
    if len(labels) > EXACT_ROWS:
        text = f"Silhouettes are measured against about {REFERENCE_ROWS:,} random observations."
        notes.append(Note("approximated", text))
    tables = [(own, labels[has]) for own, has, _ in values.parts] or [(values, labels)]
    for ranked in [
        size for own, some in tables if (size := len(ranked_rows(own, some))) < len(some)
    ]:
        text = (
            f"The markers' AUCs, medians and Cohen's d are from {ranked:,} observations, with some"
            " of each cluster. Their means and shares detected are from all."
        )
        notes.append(Note("approximated", text))
    # Those with no label are no cluster, and must not count as anyone's next one.
    labelled = labels != clusterings.unlabelled if clusterings.unlabelled else slice(None)
    silhouette = np.full(len(labels), np.nan)
    silhouette[labelled] = silhouettes(points[labelled], [labels[labelled]], threads)[0]
    names = clusterings.distinct_names if clusterings.is_named else None
    return Description(
        profiles=profile_clusters(values, labels, threads, done),
        shapes=measure_shapes(searched, labels, names),
        typical=typical_members(points, labels, _eligible_as_typical(quality, values)),
        silhouette=silhouette,
        outlier=flag_outliers(neighbours, labels),
        notes=notes,
    )


def typical_members(points: Floats, labels: Ints, eligible: Flags) -> list[list[int]]:
    """Each cluster's eligible rows that are nearest to its centre. It may have none."""
    squared = squared_distances_to_own(points, centres_of(points, labels), labels)
    order = np.lexsort((squared, labels))
    clusters = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [members[eligible[members]][:TYPICAL_MEMBERS].tolist() for members in clusters]


def _eligible_as_typical(quality: Quality, values: MarkerValues) -> Flags:
    """Filled values lie at the centre, so a row with many would seem the most typical."""
    prepared = values.prepared
    eligible = ~np.isin(prepared.rows, [doubt.row for doubt in quality.doubts])
    incomplete = np.flatnonzero(quality.missing_share[prepared.rows] > 0)
    for some in blocks(len(incomplete), len(prepared.variables)):
        as_read = original_values(values.table, prepared, slice(None), incomplete[some])
        eligible[incomplete[some]] &= np.isnan(as_read).mean(axis=1) <= MAX_MISSING_OF_TYPICAL
    return eligible
