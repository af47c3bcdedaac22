"""What each of several tables adds to the analysis, and what it alone would have found."""

import numpy as np

from clustory.analysis.agreement import rand_indices
from clustory.analysis.kmeans.restarts import quick_kmeans
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.pca import leading_scores
from clustory.analysis.space import AUTO_COMPONENTS
from clustory.records.assessment import Contribution
from clustory.records.base import Ints
from clustory.records.prepared import Prepared

MAX_ROWS, RESTARTS = 5000, 10


def measure_contributions(prepared: Prepared, labels: Ints, seed: int) -> list[Contribution]:
    """One for each table. `labels` are the prepared rows' clusters, from 1.

    A table is compared with the clusters only where it was measured, since what was filled in
    comes from the other tables and would agree with them.
    """
    variances, found = moments.variances(prepared.matrix), []
    for block, has in zip(prepared.preparation.blocks, prepared.has_tables.T, strict=True):
        measured = np.flatnonzero(has)
        rows = measured[sample_rows(len(measured), MAX_ROWS)]
        values = matrices.dense_part(prepared.matrix, rows, block.columns)
        own = np.unique(labels[rows], return_inverse=True)[1] + 1
        between = sizes_of(own) @ (centres_of(values, own) - values.mean(axis=0)) ** 2 / len(rows)
        agreement = np.nan
        if own.max() > 1:
            alone = quick_kmeans(leading_scores(values, AUTO_COMPONENTS), own.max(), seed, RESTARTS)
            agreement = rand_indices(alone[0], own)[1]
        found.append(
            Contribution(
                table=block.name,
                observations=len(measured),
                variables=len(block.preparation.kept) + len(block.preparation.encodings),
                weight=block.weight,
                share=float(variances[block.columns].sum() / variances.sum()),
                explained=float(between.sum() / moments.variances(values).sum()),
                adjusted_rand=agreement,
            )
        )
    return found
