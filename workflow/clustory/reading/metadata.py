"""The annotations of the prepared rows: the file's own, and a sample sheet's, joined by id."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from clustory.errors import UserError, listed
from clustory.reading.columns.names import Names
from clustory.reading.columns.privacy import private_names
from clustory.reading.problems import naming_the_file
from clustory.reading.sample_sheet import join_sample_sheet
from clustory.reading.sources import Source
from clustory.reading.stacking import other_keys
from clustory.records.base import Ints, Note
from clustory.records.data import Annotation, Annotations, Table
from clustory.wording import told_apart

OF_THE_SHEET = " (sample sheet)"


def gather_annotations(
    table: Table, rows: Ints, metadata: Source | None, named: Sequence[str] = ()
) -> Annotations:
    """The annotations that may be shown: groupings, amounts, and those that the user named.

    Args:
        table: It has its own annotations, and the names under `annotations` and `remove`.
        rows: The positions in `table` that are wanted.
        metadata: The sample sheet, if there is one.
        named: The names or globs that other settings give, such as `use`.
    """
    columns, notes = all_annotations(table, rows, metadata)
    private = Names(sorted(private_names(columns)))
    typed = [name + ending for name in [*table.named, *named] for ending in ("", OF_THE_SHEET)]
    hidden = set(private.names).difference(*map(private.matching, typed))
    if withheld := [column.name for column in columns if column.name in hidden]:
        text = (
            "Kept out of the report, which shows only amounts and a few short, recurring levels:"
            f" {listed(withheld)}. To show one, name it under `annotations`."
        )
        notes.append(Note("read", text, withheld))
    shown = (column.at(rows) for column in columns if column.name not in hidden)
    return Annotations(list(filter(_has_values, shown)), notes, withheld)


def all_annotations(
    table: Table, rows: Ints, metadata: Source | None
) -> tuple[list[Annotation], list[Note]]:
    """The table's and the sample sheet's, private ones too, for every row of the table.

    The notes tell which of `rows`, the positions that are analysed, the sample sheet lacks.
    """
    columns = list(table.annotations)
    if metadata is None:
        return columns, []
    with naming_the_file(metadata.path):
        joined, notes = _join_by_any_key(table, rows, metadata)
    own = {column.name: column for column in table.annotations + table.categorical}
    analysed = {column.name for column in table.categorical}
    for column in joined:
        if column.name not in own:
            columns.append(column)
        elif column.name in analysed or not _are_equal(column.at(rows), own[column.name].at(rows)):
            name = column.name + OF_THE_SHEET
            text = f"The table has its own {column.name}, so the other is called {name}."
            notes.append(Note("adjusted", text, [column.name]))
            columns.append(replace(column, name=name))
    names = told_apart(column.name for column in columns)
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)], notes


def _join_by_any_key(
    table: Table, rows: Ints, sheet: Source
) -> tuple[list[Annotation], list[Note]]:
    try:
        return join_sample_sheet(table, rows, sheet)
    except UserError:
        for keys in other_keys(table):
            with suppress(UserError):
                return join_sample_sheet(replace(table, ids=keys, numbered=False), rows, sheet)
        raise


def with_annotations(table: Table, needed: list[str], metadata: Source | None) -> Table:
    """The table, with the sample sheet's annotations too if its own lack one that is needed."""
    own = Names([column.name for column in table.annotations])
    if metadata is None or all(map(own.spelled_out, needed)):
        return table
    found = gather_annotations(table, np.arange(len(table.ids)), metadata, needed)
    return replace(table, annotations=found.columns)


def _are_equal(one: Annotation, other: Annotation) -> bool:
    return one.levels == other.levels and np.array_equal(one.values, other.values, equal_nan=True)


def _has_values(column: Annotation) -> bool:
    return bool(np.isfinite(column.values).any() if column.levels is None else column.levels)
