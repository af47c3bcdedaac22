"""Which of the transformed variables are analysed."""

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.moments import Summary
from clustory.analysis.prepare import batch_effects, filling
from clustory.limits import most_variables
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Table
from clustory.wording import counted


def choose_variables(
    values: Matrix,
    summary: Summary,
    names: list[str],
    usable: Flags,
    top: int,
    design: Floats | None,
) -> tuple[Ints, bool, list[Note]]:
    """The positions of the `top` most variable of the usable ones, and whether that cut any.

    With a `design`, they are judged by what is left of them when its effects are removed.
    """
    constant = [names[column] for column in np.flatnonzero(~usable)]
    notes = filling.drop_notes(constant, "constant variable", "")
    variances = summary.variance
    if design is not None:
        variances, has_any = batch_effects.variances_left(values, variances, design)
        explained = usable & ~has_any & (summary.low != summary.high)
        gone = [names[column] for column in np.flatnonzero(explained)]
        notes += filling.drop_notes(gone, "variable", "of which `remove` leaves nothing")
        usable = usable & ~explained
    kept = np.flatnonzero(usable)
    if top >= len(kept):
        return kept, False, notes
    which = f"the {counted(len(kept) - top, 'variable')} of least variance"
    text = f"Dropped {which}, to keep {top:,} (`top_variables`)."
    # Among variances equal but for rounding the name decides, and not the column's position.
    digits = np.log(np.maximum(variances[kept], np.finfo(float).tiny)).round(9)
    ranked = kept[np.lexsort((np.array(names)[kept], -digits))]
    notes.append(Note("dropped", text, [names[column] for column in np.sort(ranked[top:])], which))
    return np.sort(ranked[:top]), True, notes


def dense_bytes(table: Table, top_variables: int | str | None) -> int:
    """The size of the prepared matrix, at most."""
    width = len(table.variables)
    if matrices.is_sparse(table.values):  # many genes are never seen, and will be dropped
        seen = np.zeros(width, dtype=bool)
        values: Matrix = table.values
        for rows in matrices.row_blocks(values):
            seen[matrices.held(values, rows)[1]] = True
        width = int(seen.sum())
    levels = sum(len(column.levels or []) for column in table.categorical)
    return 8 * len(table.ids) * (most_variables(width, top_variables) + levels)
