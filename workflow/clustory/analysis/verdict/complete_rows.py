"""With several tables, test for groups only among the observations that have them all.

Values that were filled in repeat their donors' accidents, which the tests would take for evidence.
"""

from collections.abc import Callable
from dataclasses import replace

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.pca import principal_components
from clustory.records.base import Note
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca
from clustory.records.verdict import Verdict
from clustory.wording import counted


def judge_complete_rows(
    prepared: Prepared, pca: Pca, judge: Callable[[Prepared, Pca], Verdict]
) -> Verdict:
    """What `judge` says of those rows. Each other row joins the group of the nearest of them."""
    rows = prepared.has_tables.all(axis=1)
    removed = [replace(each, values=each.values[rows]) for each in prepared.removed]
    whole = replace(
        prepared,
        matrix=prepared.matrix[rows],
        removed=removed,
        has_tables=prepared.has_tables[rows],
    )
    found = judge(whole, principal_components(whole.matrix, pca.scores.shape[1]))
    if found.groups is not None:
        groups = found.groups[nearest(pca.scores, pca.scores[rows], 1)[0][:, 0]]
        found = replace(found, groups=groups)
    text = (
        f"Groups were tested for among the {counted(rows.sum(), 'observation')} with every table."
    )
    notes = [*found.notes, Note("adjusted", text)]
    return replace(found, method=f"{text} {found.method}", notes=notes)
