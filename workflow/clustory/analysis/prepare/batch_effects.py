"""Take the effect of annotations out, by least squares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustory.analysis.numerics import designs, matrices, moments
from clustory.analysis.numerics.matrices import Matrix
from clustory.errors import UserError, listed, nearest
from clustory.limits import MAX_REMOVED_CELLS, MAX_REMOVED_LEVELS
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Effect
from clustory.wording import counted

MIN_LEFT = 1e-10  # of a variable's variance; any less is rounding
COSTLY_SHARE = 0.1  # of the degrees of freedom
MIN_BATCH_ROWS = 30  # to correct a batch locally, or to learn a new one's effect


def find_annotations(wanted: Sequence[str], annotations: Sequence[Annotation]) -> list[Annotation]:
    """The annotations that `remove` names, in any letter case."""
    exact = {each.name: each for each in annotations}
    folded = {each.name.casefold(): each for each in reversed(annotations)}
    found = {}
    for name in wanted:
        if not (column := exact.get(name) or folded.get(name.casefold())):
            guess = nearest(name, exact)
            known = f"The annotations are: {listed(list(exact), 12) or 'none'}."
            raise UserError(
                f"`remove` names {name}, which is no annotation of the table or its sample sheet. "
                + (f"Did you mean {guess}?" if guess else known)
            )
        found[column.name] = column
    return list(found.values())


def rows_with_values(
    columns: list[Annotation], rows: Ints, ids: list[str], missing: str
) -> tuple[Ints, list[Note]]:
    """Those of the table's `rows` that stay, if `missing` is drop or error."""
    notes = []
    for column in columns if missing in ("drop", "error") else []:
        has_value = designs.known(column)[rows]
        if lacking := [ids[row] for row in rows[~has_value]]:
            which = f"{counted(len(lacking), 'observation')} with no {column.name} to remove"
            if missing == "error":
                raise UserError(
                    f"the table has {which}: {listed(lacking)}. Fill it in, or change"
                    " `missing: error` to auto or drop."
                )
            notes.append(Note("dropped", f"Dropped {which}: {listed(lacking)}.", lacking, which))
        rows = rows[has_value]
    return rows, notes


def fit_design(
    columns: list[Annotation], ids: list[str]
) -> tuple[list[Effect], Floats | None, list[Note]]:
    """How these annotations enter the model, its design if it has one, and what to be wary of."""
    if not columns:
        return [], None, []
    width = sum(len(column.levels or [0]) for column in columns)
    if width > min(MAX_REMOVED_LEVELS, MAX_REMOVED_CELLS // len(ids)):
        raise UserError(
            f"`remove` gives {width:,} levels, and the limit for {len(ids):,} observations is"
            f" {min(MAX_REMOVED_LEVELS, MAX_REMOVED_CELLS // len(ids)):,}. Merge the rare ones."
        )
    effects, notes = [], []
    for column in columns:
        if not designs.known(column).any():
            raise UserError(f"no observation has a {column.name}. Take it out of `remove`.")
        values = designs.columns_of(column)
        spread = float(np.nanstd(values)) if column.levels is None else 1.0
        effects.append(Effect(column.name, column.levels, np.nanmean(values, axis=0), spread or 1))
        notes += _doubts(column, ids)
    design = design_of(columns, effects)
    return effects, design, notes + _check_enough_left(design, effects)


def _doubts(column: Annotation, ids: list[str]) -> list[Note]:
    has_value, name, notes = designs.known(column), f"“{column.name}”", []
    if not np.ptp(column.values[has_value]):
        notes.append(Note("adjusted", f"{name} has a single value, so it has no effect to remove."))
    if lacking := [ids[row] for row in np.flatnonzero(~has_value)]:
        text = (
            f"{name} is missing for {counted(len(lacking), 'observation')}, where its effect was"
            f" left in and may decide the cluster: {listed(lacking)}. Fill it in, or set"
            " `missing: drop`."
        )
        notes.append(Note("warning", text, lacking))
    if column.levels:
        alone = np.flatnonzero(np.bincount(column.values[has_value]) == 1)
        if lone := [ids[row] for row in np.flatnonzero(np.isin(column.values, alone))]:
            text = (
                f"Removing {name} moves an observation that is alone in its level to the centre of"
                f" the data, so its cluster means nothing: {listed(lone)}."
            )
            notes.append(Note("warning", text, lone))
    return notes


def design_of(columns: list[Annotation], effects: list[Effect]) -> Floats:
    """Observations by centred columns. A missing value is 0, so nothing is taken from that row."""
    pairs = zip(columns, effects, strict=True)
    parts = [(designs.columns_of(column) - each.centre) / each.spread for column, each in pairs]
    return np.nan_to_num(np.hstack(parts))


def _check_enough_left(design: Floats, effects: list[Effect]) -> list[Note]:
    """Refuse a model that leaves nothing to analyse, and warn of one that takes much."""
    used, free = designs.basis_of(design).shape[1], len(design) - 1
    names = listed([f"“{each.name}”" for each in effects])
    if used >= free:
        raise UserError(
            f"removing {names} leaves no difference between the {len(design):,} observations,"
            " since each has values of its own there. Remove only what several of them share."
        )
    text = (
        f"Removing {names} used {used:,} of the {free:,} degrees of freedom, which pushes the"
        " observations of one level apart. The tests of annotations allow for that. The test for"
        " groups does not, so its p may be far too small."
    )
    return [Note("warning", text)] if used > COSTLY_SHARE * free else []


def variances_left(values: Matrix, before: Floats, design: Floats) -> tuple[Floats, Flags]:
    """Each variable's variance after the removal, and whether it has any. Sparse stays sparse."""
    basis = designs.basis_of(design)
    weights = np.column_stack([basis, np.full(len(design), 1 / len(design))])
    sums = np.zeros((values.shape[1], weights.shape[1]))
    for rows in matrices.row_blocks(values):
        sums += values[rows].T @ weights[rows]
    # The basis is centred only up to rounding, which a large offset would magnify.
    explained = sums[:, :-1] - np.outer(sums[:, -1], basis.sum(axis=0))
    left = before - (explained**2).sum(axis=1) / len(design)
    return left, left > MIN_LEFT * before


def fit_slopes(matrix: Floats, design: Floats) -> Floats:
    """The least-squares coefficients, as the design's columns by the matrix's."""
    inverse = np.linalg.pinv(design.T @ design, rtol=designs.NO_VARIANCE, hermitian=True)
    products = matrices.weighted_sums(design.T, matrix)
    products -= np.outer(design.sum(axis=0), moments.means(matrix))
    return np.asarray(inverse @ products)


def subtract(matrix: Floats, design: Floats, slopes: Floats) -> None:
    """Take the fitted effects out of `matrix`, in place. Each variable keeps its mean."""
    for rows in matrices.row_blocks(matrix):
        matrix[rows] -= design[rows] @ slopes


def take_out(matrix: Floats, design: Floats) -> Floats:
    """Fit the effects and subtract them in place. Gives their slopes."""
    slopes = fit_slopes(matrix, design)
    subtract(matrix, design, slopes)
    return slopes


def removed_from_new_rows(table: Table, effects: list[Effect]) -> dict[str, Annotation]:
    """By name, the new rows' annotations in the old levels. A new batch counts as missing."""
    by_name = {each.name.casefold(): each for each in table.annotations}
    columns = {}
    for effect in effects:
        if not (column := by_name.get(effect.name.casefold())):
            raise UserError(
                f"the effect of {effect.name} was removed before clustering, so the new rows need"
                f" it too. Add a column {effect.name} to their table, or give a sample sheet that"
                " has it as `metadata`."
            )
        columns[effect.name] = _like(column, effect)
    return columns


def new_batches(table: Table, effects: list[Effect]) -> dict[str, Flags]:
    """The rows of each batch that only the new rows have, by its annotation's name and its own."""
    by_name = {each.name.casefold(): each for each in table.annotations}
    found: dict[str, Flags] = {}
    for effect in effects:
        if effect.levels and (column := by_name.get(effect.name.casefold())):
            texts, codes = _as_levels(column)
            unseen = (code for code, text in enumerate(texts) if text not in effect.levels)
            found |= {f"{effect.name} {texts[code]}": codes == code for code in unseen}
    return found


def _as_levels(column: Annotation) -> tuple[list[str], Ints]:
    if column.levels is not None:
        return column.levels, column.values
    numbers, inverse = np.unique(column.values, return_inverse=True)  # NaN comes last
    texts = [repr(each).removesuffix(".0") for each in numbers[~np.isnan(numbers)].tolist()]
    return texts, np.where(designs.known(column), inverse, -1)


def _like(column: Annotation, effect: Effect) -> Annotation:
    """A few rows cannot show whether numbers are codes or amounts, so the effect decides."""
    if column.levels is None and effect.levels is None:
        return column
    texts, codes = _as_levels(column)
    if effect.levels is None:
        try:
            return Annotation(column.name, np.array([*map(float, texts), np.nan])[codes])
        except ValueError:
            raise UserError(
                f"{effect.name} was removed as a number, but the new rows have {listed(texts)}."
                " Give numbers."
            ) from None
    position = {level: code for code, level in enumerate(effect.levels)}
    sizes = zip(texts, np.bincount(codes[codes >= 0], minlength=len(texts)), strict=True)
    if unseen := [text for text, size in sizes if text not in position and size < MIN_BATCH_ROWS]:
        raise UserError(
            f"the effect of {effect.name} was removed before clustering, and that of"
            f" {listed(unseen)} is unknown, since only the new rows have it. To learn it takes"
            f" {MIN_BATCH_ROWS} rows. Give more, or analyse the old and the new rows together."
        )
    positions = np.array([*(position.get(text, -1) for text in texts), -1])
    return replace(column, values=positions[codes], levels=effect.levels)
