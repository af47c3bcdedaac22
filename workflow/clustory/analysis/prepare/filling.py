"""Missing values: which observations and variables stay, and what fills the rest."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.prepare.knn_impute import NEIGHBOURS, choose_donors, fill_from_donors
from clustory.errors import UserError, listed
from clustory.machine import usable_memory_gb
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Filling
from clustory.settings.transform_table import TRANSFORMS
from clustory.wording import counted

MEDIAN_SAMPLE = 2_000
FILLED_WITH = {
    "median": "the variable's median",
    "neighbours": f"the median of the {NEIGHBOURS} most similar observations that have a value",
    "low": "the variable's lowest value (halved, if it is then logged)",
    "pairwise": "the variable's median, except in the distances, which skip them",
}


@dataclass(frozen=True)
class Usable:
    """The part of a table that has enough values to be analysed."""

    rows: Ints
    columns: Ints
    categorical: list[Annotation]
    notes: list[Note]


def count_missing(values: Matrix, categorical: list[Annotation], rows: Ints) -> tuple[Ints, Ints]:
    """Missing values in each of these rows, and in each variable (the categorical ones last)."""
    values = matrices.take(values, rows)
    by_row, by_column = matrices.count_missing(values)
    unknown = [column.values[rows] < 0 for column in categorical]
    return by_row + sum(unknown), np.append(by_column, [u.sum() for u in unknown]).astype(int)


def refuse_missing(ids: list[str], names: list[str], by_row: Ints, by_column: Ints) -> None:
    """Stop if any value is missing, and say where."""
    if by_row.any():
        raise UserError(
            f"the table has {counted(by_row.sum(), 'missing value')},"
            f" in {listed(_names_where(names, by_column > 0))},"
            f" for {listed(_names_where(ids, by_row > 0))}."
            " Fill them in, or change `missing: error` to auto or drop."
        )


def usable_part(table: Table, missing: str) -> Usable:
    """Leave out empty observations and mostly empty variables, then follow `missing`."""
    width = len(table.variables)
    names = table.variables + [column.name for column in table.categorical]
    rows = np.arange(len(table.ids))
    by_row, by_column = count_missing(table.values, table.categorical, rows)
    if not by_row.any():
        return Usable(rows, np.arange(width), table.categorical, [])
    if missing == "error":
        refuse_missing(table.ids, names, by_row, by_column)

    empty = by_row == len(names)
    mostly_missing = (by_column - empty.sum()) * 2 > (~empty).sum()
    if empty.all() or mostly_missing.all():
        raise UserError(
            f"every variable ({listed(names)}) is more than half missing."
            " Remove the emptiest observations, or choose other `columns`."
        )
    columns = np.flatnonzero(~mostly_missing[:width])
    categorical = [
        c for c, out in zip(table.categorical, mostly_missing[width:], strict=True) if not out
    ]
    values = matrices.take(table.values, columns=columns)
    by_row, _ = count_missing(values, categorical, rows)
    # In a table of answers alone, one who gave none still took part. Its quality is doubted.
    empty = (by_row == len(columns) + len(categorical)) & (len(columns) > 0)
    incomplete = (by_row > 0) & ~empty & (missing == "drop")
    rows = rows[~empty & ~incomplete]
    if len(rows) < 2 and incomplete.any():
        raise UserError(
            f"`missing: drop` leaves {counted(len(rows), 'observation')} of {len(table.ids):,}."
            " Use `missing: auto`, or exclude the variables with the most missing values."
        )
    notes = [
        *drop_notes(_names_where(names, mostly_missing), "variable", "with more than half missing"),
        *drop_notes(_names_where(table.ids, empty), "observation", "with no values"),
        *drop_notes(_names_where(table.ids, incomplete), "observation", "with a missing value"),
    ]
    return Usable(rows, columns, categorical, notes)


def fit_filling(values: Matrix, missing: str, counts: Ints, logged: Flags) -> Filling:
    """`counts` is each variable's number of missing values, and `logged` flags those to log."""
    if missing == "low":
        lowest = np.nan_to_num(moments.known_extremes(values)[0])
        return Filling(np.where(logged, lowest / 2, lowest))
    medians = np.nan_to_num(_medians(values, counts > 0))
    if missing == "neighbours":
        return Filling(medians, choose_donors(values, int(counts.sum())))
    return Filling(medians)


def _medians(values: Matrix, incomplete: Flags) -> Floats:
    """Exact for incomplete variables. The others only serve new rows, so a sample will do."""
    height = values.shape[0]
    if height <= MEDIAN_SAMPLE:
        return moments.medians(values)
    sample = np.sort(np.random.default_rng(0).choice(height, MEDIAN_SAMPLE, replace=False))
    medians = moments.medians(matrices.take(values, sample))
    if incomplete.any():
        medians[incomplete] = moments.medians(values[:, np.flatnonzero(incomplete)])
    return medians


def filled(values: Matrix, filling: Filling, transform: str) -> Matrix:
    """Ready for this transform: complete, and sparse only if it can stay so. It may be no copy."""
    keeps_zeros, has_missing = TRANSFORMS[transform].keeps_zeros, matrices.has_missing(values)
    if keeps_zeros and not has_missing:
        return values
    copy = matrices.lazy_copy(values)
    if not (matrices.is_sparse(values) and keeps_zeros):
        gigabytes = 8e-9 * values.shape[0] * values.shape[1]
        if matrices.is_sparse(values) and gigabytes > usable_memory_gb():
            raise UserError(
                f"`transform: {transform}` leaves no zeros, so this sparse table would take"
                f" {gigabytes:,.1f} GB, more than there is memory. Set `transform: lognorm`."
            )
        copy = matrices.lazy_columns(copy, np.arange(values.shape[1]))
    values = matrices.computed(copy)
    if has_missing:
        if filling.donors is not None:
            fill_from_donors(values, filling.donors, long_tailed=transform != "none")
        is_missing = np.isnan(entries := matrices.stored(values))
        entries[is_missing] = filling.constants[matrices.locate(values, is_missing)[1]]
    return values


def fill_notes(names: list[str], counts: Ints, with_what: str) -> list[Note]:
    """A note on how many values of each variable were filled, if any were."""
    items = [f"{names[column]} ({counts[column]:,})" for column in np.flatnonzero(counts)]
    text = f"Filled {counted(counts.sum(), 'missing value')} with {with_what}: {listed(items)}."
    return [Note("filled", text, items)] if items else []


def drop_notes(names: list[str], noun: str, why: str) -> list[Note]:
    """A note that names what was dropped, if anything was."""
    which = f"{counted(len(names), noun)} {why}".strip()
    return [Note("dropped", f"Dropped {which}: {listed(names)}.", names, which)] if names else []


def _names_where(names: list[str], flags: Flags) -> list[str]:
    return [names[position] for position in np.flatnonzero(flags)]
