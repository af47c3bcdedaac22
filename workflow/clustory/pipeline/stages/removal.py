"""What the setting `remove` changed."""

import numpy as np

from clustory.records.associations import Removal
from clustory.records.data import Annotations, Table
from clustory.records.prepared import Prepared
from clustory.settings.preparing import Preparing


def removal(
    table: Table, prepared: Prepared, annotations: Annotations, preparing: Preparing, threads: int
) -> Removal:
    """Find the components without the removal, and what is confounded with it."""
    from clustory.analysis.assessment.confounding import confounding, removed_share
    from clustory.analysis.coordinates import leading_axes
    from clustory.analysis.prepare import prepare

    before = prepare(table, **preparing.model_dump(exclude={"remove"}))
    pca = leading_axes(before, 2, threads)
    # `missing: drop` also leaves out the observations that lack what is removed.
    _, here, there = np.intersect1d(before.rows, prepared.rows, return_indices=True)
    removed = [column.at(there) for column in prepared.removed]
    scores = np.full((len(prepared.ids), min(2, len(pca.variance))), np.nan)
    scores[there] = pca.scores[here, :2]
    points = before.points if len(here) == len(before.ids) else before.points[here]
    notes = confounding(annotations.columns, prepared.removed)
    return Removal(scores, pca.proportion[:2], removed_share(points, removed), notes)
