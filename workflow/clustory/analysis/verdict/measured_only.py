"""With several tables, test for groups only in values that were measured.

Values that were filled in repeat their donors' accidents, which the tests would take for evidence.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.pca import principal_components
from clustory.records.base import Flags, Note
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca
from clustory.records.verdict import Verdict
from clustory.wording import counted, joined

SECOND_LEVEL = 0.005  # so that a second look adds little to the false alarms

Judge = Callable[[Prepared, Pca], Verdict]


def judge_measured(prepared: Prepared, pca: Pca, judge: Judge) -> Verdict:
    """What `judge` says of the rows that have every table, or else of the tables that all have.

    The second look sees a group of which no member has some table.
    """
    rows, tables = (np.asarray(prepared.has_tables.all(axis)) for axis in (1, 0))
    where = f"among the {counted(rows.sum(), 'observation')} with every table"
    found = _judge_part(prepared, rows, np.ones_like(tables), pca, judge)
    if found.groups is not None:  # each other row joins the group of the nearest
        found = replace(
            found, groups=found.groups[nearest(pca.scores, pca.scores[rows], 1)[0][:, 0]]
        )
    elif tables.any():
        second = _judge_part(prepared, np.ones_like(rows), tables, pca, judge)
        if second.groups is not None and second.p is not None and second.p < SECOND_LEVEL:
            found = second
            where += f", and then in {joined([*compress(prepared.parts, tables)])}, which all have"
    text = f"Groups were tested for {where}."
    notes = [*found.notes, Note("adjusted", text)]
    return replace(found, method=f"{text} {found.method}", notes=notes)


def _judge_part(prepared: Prepared, rows: Flags, tables: Flags, pca: Pca, judge: Judge) -> Verdict:
    steps = prepared.preparation
    columns = np.isin(prepared.owners, [*compress(prepared.parts, tables)])
    measured = columns[: len(steps.kept)]
    part = replace(
        prepared,
        matrix=prepared.matrix[np.ix_(rows, columns)],
        one_hot=prepared.one_hot[columns],
        preparation=replace(steps, kept=steps.kept[measured]),
        removed=[replace(each, values=each.values[rows]) for each in prepared.removed],
        removed_slopes=prepared.removed_slopes[:, measured],
        has_tables=prepared.has_tables[np.ix_(rows, tables)],
    )
    return judge(part, principal_components(part.matrix, pca.scores.shape[1]))
