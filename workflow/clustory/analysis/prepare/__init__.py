"""From the table as read to the one matrix that is analysed, and the same steps for new rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustory.analysis.arguments import check_number, check_whole
from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.prepare import (
    arguments,
    audit,
    choosing,
    filling,
    locating,
    removal,
    scaling,
    suiting,
    transforms,
)
from clustory.analysis.prepare.variables import choose_variables
from clustory.analysis.space import SEARCH_COLUMNS
from clustory.errors import UserError, listed
from clustory.limits import ANGULAR, NO_NEW_ROWS, check_distance_rows, most_variables
from clustory.records.base import Choice, Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Preparation, Prepared
from clustory.wording import counted, told_apart

BY_SPREAD = ("zscore", "robust")  # a constant variable has none to be divided by


def dense_bytes(table: Table, top_variables: int | str | None) -> int:
    """The size of the prepared matrix, at most."""
    width = len(table.variables)
    if matrices.is_sparse(table.values):  # many genes are never seen, and will be dropped
        seen = np.zeros(width, dtype=bool)
        values: Matrix = table.values
        for block in matrices.blocks(values.nnz, 1):
            seen[values.indices[block]] = True
        width = int(seen.sum())
    levels = sum(len(column.levels or []) for column in table.categorical)
    return 8 * len(table.ids) * (most_variables(width, top_variables) + levels)


def prepare(
    table: Any,
    *,
    missing: str = "auto",
    min_total: float | str | None = "auto",
    transform: str = "auto",
    transform_only: Sequence[str] = (),
    top_variables: int | str | None = "auto",
    scale: str = "auto",
    category_weight: float | None = None,
    remove: Sequence[str] = (),
    distance: str = "euclidean",
    annotations: Sequence[Annotation] | None = None,
    threads: int = 1,
) -> Prepared:
    """Deal with missing values, transform, choose variables, scale, and encode categories.

    Whatever is left at "auto" is chosen from the values, and recorded in the result's `choices`.

    Args:
        table: A `Table` from `read_table`, or a DataFrame or 2-D array of observations by
            variables. It is never changed.
        missing: "median", "neighbours" or "low" to fill missing values; "drop" or "error";
            or with Gower's distance "pairwise", which skips them.
        min_total: Observations whose values sum to less are set aside. None keeps all.
        transform: "none", "log1p", "log2", "lognorm", "logcpm", "vst", "clr", "hellinger",
            "proportions" or "arcsinh".
        transform_only: The names of the variables to transform. By default, all.
        top_variables: How many of the most variable to keep. None keeps all.
        scale: "zscore", "center", "robust", "rows" or "none".
        category_weight: What the 0 and 1 of a categorical column are multiplied by. By default it
            follows `scale`.
        remove: The names of the annotations whose effect is taken out.
        distance: Any value of that setting. Unless it is "euclidean", the result also has
            `distances`, and their principal coordinates as `points`.
        annotations: Where to look up `remove`, for all rows of the table. By default, its own.
        threads: How many processors to use.
    """
    arguments.check_arguments(
        missing, min_total, transform, transform_only, top_variables, scale, distance
    )
    if category_weight is not None:
        check_number("category_weight", category_weight, 0)
    check_whole("threads", threads, 1)
    table = arguments.as_table(table)
    check_distance_rows(distance, len(table.ids))
    remove = [remove] if isinstance(remove, str) else remove
    removed = removal.named(remove, table.annotations if annotations is None else annotations)
    if distance == "precomputed":
        return locating.of_given_distances(table, removed, missing)
    audit.refuse_unusable(table, table.values, table.variables)
    audit.refuse_distances(table)
    choices: list[Choice] = []

    def chosen(choice: Choice) -> Any:
        choices.append(choice)
        return choice.value

    usable = filling.usable_part(table, missing)
    rows, notes = removal.rows_with_values(removed, usable.rows, table.ids, missing)
    notes = [*usable.notes, *notes]
    names = [table.variables[column] for column in usable.columns]
    original = matrices.take(table.values, rows, usable.columns)
    if transform == "auto":
        suited = suiting.choose_transform(distance, original)
        found = [suited] if suited else choosing.choose_transform(original, names)
        transform, *only = map(chosen, found)
        transform_only = only[0] if only else ()
    applies = arguments.flagged(transform_only, table.variables)[usable.columns]
    audit.refuse_unloggable([table.ids[row] for row in rows], original, names, transform, applies)

    uses_totals, set_aside = transform in transforms.USES_TOTALS and bool(names), []
    least = None if isinstance(min_total, str) else min_total
    if uses_totals or least:
        totals = transforms.totals_of(original)
        if min_total == "auto":
            least = chosen(choosing.choose_min_total(totals))
        empty = (totals == 0) & uses_totals
        failed = (totals < (least or 0)) & ~empty
        set_aside = [table.ids[row] for row in rows[failed]]
        notes += filling.dropped(
            [table.ids[r] for r in rows[empty]], "observation", "with no counts"
        )
        notes += _set_aside(set_aside, least, totals)
        stay = np.flatnonzero(~empty & ~failed)
        rows, original = rows[stay], matrices.take(original, stay)
    ids = [table.ids[row] for row in rows]
    _refuse_too_few(ids, set_aside)

    _, unknown = matrices.count_missing(original)
    if missing == "auto":
        missing = chosen(
            suiting.choose_missing(distance, int(unknown.sum()))
            or choosing.choose_missing(original, unknown)
        )
    fills = filling.fit_filling(
        original, missing, unknown, applies & (transform in transforms.LOGS)
    )
    is_copy = original is not table.values
    values = transforms.working_copy(original, transform, is_copy, threads)
    absent = _absent(original, missing)
    del original
    if unknown.any():
        filling.fill(values, fills, transform)
        notes += filling.filled(names, unknown, filling.FILLED_WITH[missing])
    fitted = transforms.fit_transform(values, transform, applies)
    transforms.apply_transform(values, fitted)

    suiting.refuse_unsuitable(distance, values, names, [each.name for each in usable.categorical])
    removed = [column.at(rows) for column in removed]
    effects, design, doubts = removal.fit_design(removed, ids)
    # The other distances need the values as they were measured, so the removal follows them.
    before_scaling = design if distance in ("euclidean", *ANGULAR) else None

    low, high, variances = matrices.summary(values)
    varies = scaling.varies(low, high)
    if top_variables == "auto":
        top_variables = chosen(
            suiting.choose_top_variables(distance)
            or choosing.choose_top_variables(int(varies.sum()))
        )
    counting = varies | (suiting.constants_that_count(distance, low) & (scale not in BY_SPREAD))
    most = most_variables(len(names), top_variables)
    kept, is_cut, left_out = choose_variables(
        values, variances, names, counting, most, before_scaling
    )
    kept_names = [names[column] for column in kept]
    # A narrow matrix is clustered as it is, and one with categories is joined to them.
    precision = values.dtype if len(kept) > SEARCH_COLUMNS and not usable.categorical else float
    wanted = kept
    if is_copy:  # free the other columns before the dense matrix takes its room
        values, wanted = matrices.take(values, columns=kept), np.arange(len(kept))
    matrix = matrices.dense_part(values, np.arange(len(rows)), wanted, precision, threads)
    del values
    slopes = None if before_scaling is None else removal.take_out(matrix, before_scaling)
    if scale == "auto":
        transformed = applies[kept] & (transform != "none")
        usual = choosing.choose_scale(matrix, transformed, bool(usable.categorical))
        scale = chosen(suiting.choose_scale(distance, matrix, usual))
        if category_weight is None and usable.categorical and scale == "zscore":
            category_weight = chosen(choosing.choose_category_weight())
    centre, spread, scaled = scaling.fit_scale(matrix, scale, kept_names)
    scaling.apply_scale(matrix, scale, centre, spread)
    encodings, encoded = scaling.fit_categories(
        usable.categorical, rows, scale, category_weight, distance
    )
    if not varies[kept].any() and not encodings:
        raise UserError(
            f"no variable varies: every observation has the same values in {listed(names)}."
            " Choose other `columns`."
        )
    if scale == "rows" and kept_names:
        scaled += scaling.check_row_scaling(matrix, ids)

    needs_all = uses_totals or least or fills.donors is not None
    inputs = np.arange(len(names)) if needs_all else kept
    preparation = Preparation(
        missing,
        transform,
        scale,
        top_variables=len(kept) if is_cut else None,
        min_total=least,
        category_weight=category_weight,
        inputs=[names[column] for column in inputs],
        filling=replace(fills, constants=fills.constants[inputs]),
        fitted_transform=replace(
            fitted, applies=applies[inputs], cofactors=fitted.cofactors[inputs]
        ),
        kept=np.searchsorted(inputs, kept),
        centre=centre,
        spread=spread,
        encodings=encodings,
        effects=effects,
        slopes=slopes,
        distance=distance,
    )
    levels = [f"{each.name}={level}" for each in encodings for level in each.levels]
    prepared = Prepared(
        ids=ids,
        variables=told_apart(kept_names + levels),
        matrix=scaling.with_categories(matrix, table, rows, encodings),
        rows=rows,
        one_hot=np.arange(len(kept) + len(levels)) >= len(kept),
        preparation=preparation,
        notes=[
            *audit.warnings(table, kept_names, transform, distance),
            *notes,
            *doubts,
            *left_out,
            *scaled,
            *encoded,
        ],
        columns=usable.columns[kept],
        choices=choices,
        filled=int(unknown.sum()),
        set_aside=set_aside,
        totals=totals[stay] if uses_totals else np.empty(0),
        removed=removed,
        removed_slopes=np.empty(0) if slopes is None else slopes / spread,
    )
    if distance == "euclidean":
        return prepared
    absent = None if absent is None else absent[:, kept]
    return locating.locate(prepared, absent, table, design if before_scaling is None else None)


def apply_preparation(table: Table, preparation: Preparation) -> Floats:
    """New rows in the units of `Prepared.points`. A row that cannot be prepared is all NaN."""
    if preparation.distance == "precomputed":
        raise UserError(NO_NEW_ROWS)
    fills, fitted, inputs = preparation.filling, preparation.fitted_transform, preparation.inputs
    assert fills and fitted
    columns = arguments.positions(inputs, table.variables)
    names = [encoding.name for encoding in preparation.encodings]
    present = [column.name for column in table.categorical]
    categorical = [table.categorical[position] for position in arguments.positions(names, present)]
    original = matrices.take(table.values, columns=columns)
    if fitted.name in (
        "log2",
        *transforms.LEAVES_NO_ZEROS,
    ):  # a sparse matrix cannot hold the logs of its zeros
        original = matrices.dense(original)
    audit.refuse_unusable(table, original, inputs)
    audit.refuse_unloggable(table.ids, original, inputs, fitted.name, fitted.applies)

    rows = np.arange(len(table.ids))
    by_row, by_column = filling.count_missing(original, categorical, rows)
    if preparation.missing == "error":
        filling.refuse_missing(table.ids, inputs + names, by_row, by_column)
    unfit = by_row > 0 if preparation.missing == "drop" else by_row == len(by_column)
    if fitted.name in transforms.USES_TOTALS and inputs:
        unfit |= transforms.totals_of(original) == 0
    if preparation.min_total:
        unfit |= transforms.totals_of(original) < preparation.min_total

    values = matrices.writable(original)
    filling.fill(values, fills, fitted.name)
    transforms.apply_transform(values, fitted)
    matrix = matrices.dense_part(values, rows, preparation.kept)
    design = removal.design_of_new_rows(table, preparation.effects)
    if design is not None and preparation.slopes is not None:
        removal.subtract(matrix, design, preparation.slopes)
    scaling.apply_scale(matrix, preparation.scale, preparation.centre, preparation.spread)
    matrix = scaling.with_categories(matrix, table, rows, preparation.encodings)
    unfit |= np.isnan(matrix.sum(axis=1))
    if preparation.coordinates:
        absent = _absent(matrices.take(original, columns=preparation.kept), preparation.missing)
        matrix = locating.place(matrix, absent, table, preparation, design)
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


def _absent(original: Matrix, missing: str) -> Flags | None:
    return np.isnan(matrices.dense(original)) if missing == "pairwise" else None


def _set_aside(ids: list[str], least: float | None, totals: Floats) -> list[Note]:
    if not ids:
        return []
    which = f"{counted(len(ids), 'observation')} with a total under {least:,.6g}"
    text = (
        f"Set aside {which}, where the"
        f" median is {np.median(totals):,.6g}: {listed(ids)}. The clusters were found without"
        f" {'it' if len(ids) == 1 else 'them'}. To keep all, set `min_total: null`."
    )
    return [Note("warning", text, ids, which)]


def _refuse_too_few(ids: list[str], set_aside: list[str]) -> None:
    if len(ids) < 2 and set_aside:
        raise UserError(f"`min_total` leaves {counted(len(ids), 'observation')}. Lower it.")
    if len(ids) < 2:
        raise UserError(
            f"the table has {counted(len(ids), 'observation')} with values, and clustering needs"
            " at least 2. If the observations are in its columns, set `observations: columns`."
        )
