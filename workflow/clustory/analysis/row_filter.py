"""Keep some of a table's observations, by their annotations or by a parent's clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from clustory.analysis.numerics import matrices
from clustory.errors import UserError, listed, nearest
from clustory.records.base import Flags, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.settings.subsetting import LEVELS
from clustory.wording import counted


def by_id(name: str, values: Ints, levels: list[str], own: list[str], ids: list[str]) -> Annotation:
    """A grouping of the observations `own`, for the observations `ids`. Others have no level."""
    code_of = dict(zip(own, values.tolist(), strict=True))
    return Annotation(name, np.array([code_of.get(each, -1) for each in ids]), levels)


def keep_subset(
    table: Table, wanted: Mapping[str, list[str]], columns: Sequence[Annotation], allowed: Flags
) -> Table:
    """The rows that are `allowed`, and have one of the wanted values in each column named."""
    keep, conditions = allowed.copy(), []
    for typed, values in wanted.items():
        column = _column(typed, columns, table.variables)
        keep &= _has_one_of(column, values)
        conditions.append(f"{column.name} is {' or '.join(values)}")
    rows, where = np.flatnonzero(keep), " and ".join(conditions)
    if len(rows) < 2:
        raise UserError(
            f"`subset` leaves {counted(len(rows), 'observation')} ({where}), and clustering needs"
            " at least 2. Give it more values, or fewer conditions."
        )
    if len(rows) == len(keep):
        return table
    which = f"where {where}" if where else "that the parent has"
    text = f"Kept the {len(rows):,} of {len(keep):,} observations {which} (`subset`)."
    others = f"{counted(len(keep) - len(rows), 'observation')} outside the subset {which}"
    notes = [*table.notes, Note("dropped", text, left_out=others)]
    return replace(take_rows(table, rows), notes=notes)


def take_rows(table: Table, rows: Ints) -> Table:
    """The observations at these ascending positions alone."""
    ids = [table.ids[row] for row in rows]
    parts = [
        replace(x, table=take_rows(x.table, np.flatnonzero(pd.Index(x.table.ids).isin(ids))))
        for x in table.parts
    ]
    own = table.embedding
    return replace(
        table,
        ids=ids,
        embedding=own and replace(own, table=take_rows(own.table, rows)),
        values=matrices.take(table.values, rows),
        undetected=None if table.undetected is None else table.undetected[rows],
        maps={name: layout[rows] for name, layout in table.maps.items()},
        distances=None if table.distances is None else table.distances[np.ix_(rows, rows)],
        categorical=[column.at(rows) for column in table.categorical],
        annotations=[column.at(rows) for column in table.annotations],
        origin=table.origin and table.origin.at(rows),
        parts=parts,
    )


def _column(typed: str, columns: Sequence[Annotation], variables: list[str]) -> Annotation:
    names = [each.name for each in columns]
    if typed.casefold() not in map(str.casefold, names):
        if typed.casefold() in map(str.casefold, variables):
            raise UserError(
                f"`subset` names {typed}, which is a measurement. To select by it, list it under"
                " `annotations`."
            )
        if typed in LEVELS:
            raise UserError(
                f"`subset` names {typed}, but there are no clusters yet. Name the dataset whose"
                " clusters you mean as `parent`."
            )
    return columns[_position(typed, names, "`subset` names", "annotations")]


def _has_one_of(column: Annotation, values: list[str]) -> Flags:
    if column.levels is not None:
        start = f"`subset` gives {column.name} the value"
        return np.isin(
            column.values, [_position(v, column.levels, start, "values") for v in values]
        )
    try:
        return np.isin(column.values, [float(value) for value in values])
    except ValueError:
        raise UserError(
            f"{column.name} holds numbers, but `subset` gives it {listed(values)}. Give numbers."
        ) from None


def _position(typed: str, known: list[str], start: str, kind: str) -> int:
    """Exactly, or else in another letter case if that leaves no doubt."""
    alike = [place for place, each in enumerate(known) if each.casefold() == typed.casefold()]
    if typed in known or len(alike) == 1:
        return known.index(typed) if typed in known else alike[0]
    guess = None if typed.isdigit() else nearest(typed, known)
    advice = (
        f"Did you mean {guess}?" if guess else f"The {kind} are: {listed(known, 12) or 'none'}."
    )
    raise UserError(f"{start} {typed}, which no observation has. {advice}")
