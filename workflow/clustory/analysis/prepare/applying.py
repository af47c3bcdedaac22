"""A fitted preparation, repeated on new rows or traced back to the table."""

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.prepare import audit, batch_effects, filling, pcoa, scaling, transforms
from clustory.analysis.prepare.blocks import fill_blocks, place_block, table_alone
from clustory.analysis.prepare.local_correction import apply_correction
from clustory.errors import UserError, listed, naming, nearest
from clustory.limits import NO_NEW_ROWS
from clustory.records.base import Floats, Ints
from clustory.records.data import Table
from clustory.records.prepared import Preparation, Prepared
from clustory.settings.transform_table import TRANSFORMS
from clustory.wording import counted


def apply_preparation(table: Table, preparation: Preparation, threads: int = 1) -> Floats:
    """New rows in the units of `Prepared.points`. A row that cannot be prepared is all NaN."""
    if preparation.distance == "precomputed":
        raise UserError(NO_NEW_ROWS)
    if preparation.blocks:
        return _apply_blocks(table, preparation)
    fills, fitted, inputs = preparation.filling, preparation.fitted_transform, preparation.inputs
    assert fills and fitted
    columns = _positions(inputs, table.variables)
    names = [encoding.name for encoding in preparation.encodings]
    present = [column.name for column in table.categorical]
    categorical = [table.categorical[position] for position in _positions(names, present)]
    original = matrices.take(table.values, columns=columns)
    if not TRANSFORMS[fitted.name].keeps_zeros:
        original = matrices.dense(original)
    audit.refuse_unusable(table, original, inputs)
    audit.refuse_unloggable(table.ids, original, inputs, fitted.name, fitted.applies)

    rows = np.arange(len(table.ids))
    by_row, by_column = filling.count_missing(original, categorical, rows)
    if preparation.missing == "error":
        filling.refuse_missing(table.ids, inputs + names, by_row, by_column)
    unfit = by_row > 0 if preparation.missing == "drop" else by_row == len(by_column)
    if TRANSFORMS[fitted.name].uses_totals and inputs:
        unfit |= transforms.totals_of(original) == 0
    if preparation.min_total:
        unfit |= transforms.totals_of(original) < preparation.min_total

    values = transforms.transformed(filling.filled(original, fills, fitted.name), fitted)
    matrix = matrices.computed(matrices.lazy_columns(values, preparation.kept), threads)
    removed = batch_effects.removed_from_new_rows(table, preparation.effects)
    design = batch_effects.design_of([*removed.values()], preparation.effects) if removed else None
    if design is not None and preparation.slopes is not None:
        batch_effects.subtract(matrix, design, preparation.slopes)
    scaling.apply_scale(matrix, preparation.scale, preparation.centre, preparation.spread)
    for correction in preparation.local:
        apply_correction(matrix, removed[correction.name], correction)
    matrix = scaling.with_categories(matrix, table, rows, preparation.encodings)
    unfit |= ~matrices.finite_rows(matrix)
    if preparation.distance != "euclidean":
        absent = pcoa.skipped_values(original, preparation.kept, preparation.missing)
        matrix = pcoa.place(matrix, absent, table, preparation, design)
    matrix[unfit] = np.nan
    return matrix


def _apply_blocks(table: Table, preparation: Preparation) -> Floats:
    blocks, parts = preparation.blocks, {part.name: part for part in table.parts}
    assert preparation.filling and preparation.filling.donors is not None
    matrix = np.full((len(table.ids), preparation.filling.donors.shape[1]), np.nan)
    unfit = np.zeros(len(matrix), bool)
    for block in blocks:
        if block.name in parts and len((alone := table_alone(table, parts[block.name]))[1]):
            with naming(block.name):
                values = apply_preparation(alone[0], block.preparation)
            place_block(matrix, alone[1], values, block)
            unfit[alone[1]] |= np.isnan(values[:, 0])
        if block.preparation.missing in ("drop", "error"):
            unfit |= np.isnan(matrix[:, block.columns[0]])
    fill_blocks(matrix, blocks, preparation.filling.donors)
    matrix[unfit] = np.nan
    return matrix


def original_values(
    table: Table, prepared: Prepared, variables: Ints | slice, rows: Ints | None = None
) -> Floats:
    """Part of the prepared matrix as it was in the table: NaN if missing, 0 or 1 for a level."""
    wanted = np.arange(len(prepared.variables))[variables]
    table_rows = prepared.rows if rows is None else prepared.rows[rows]
    block = np.empty((len(table_rows), len(wanted)), order="F")
    start = len(prepared.columns)
    measured = wanted < start
    columns = prepared.columns[wanted[measured]]
    block[:, measured] = matrices.part(table.values, table_rows, columns)

    by_name = {column.name: column for column in table.categorical}
    for encoding in prepared.preparation.encodings:
        inside = (wanted >= start) & (wanted < start + len(encoding.levels))
        if inside.any():
            levels = scaling.indicators(by_name[encoding.name], table_rows, encoding.levels)
            block[:, inside] = levels[:, wanted[inside] - start]
        start += len(encoding.levels)
    return block


def _positions(needed: list[str], present: list[str]) -> Ints:
    """Where a table of new rows has the variables that are needed."""
    position = {name: index for index, name in enumerate(present)}
    absent = [name for name in needed if name not in position]
    if absent:
        guess = nearest(absent[0], set(present) - set(needed))
        raise UserError(
            f"the new table lacks {counted(len(absent), 'variable')} that the clusters"
            f" were made from: {listed(absent)}. Add {'it' if len(absent) == 1 else 'them'}"
            + (f", or rename {guess} to {absent[0]}." if guess else ".")
        )
    return np.array([position[name] for name in needed], dtype=np.intp)
