"""The annotations of the prepared rows: the file's own, and a sample sheet's, joined by id."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustory.errors import listed
from clustory.reading.columns.names import Names
from clustory.reading.columns.privacy import private_names
from clustory.reading.problems import naming_the_file
from clustory.reading.sample_sheet import join_sample_sheet
from clustory.reading.sources import Source
from clustory.records.base import Ints, Note
from clustory.records.data import Annotation, Annotations, Table
from clustory.wording import told_apart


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
    withheld: list[str] = []

    def shown(annotations: list[Annotation]) -> list[Annotation]:
        private = Names(sorted(private_names(annotations)))
        hidden = set(private.names).difference(*map(private.matching, [*table.named, *named]))
        withheld.extend(column.name for column in annotations if column.name in hidden)
        return [column.at(rows) for column in annotations if column.name not in hidden]

    columns = shown(table.annotations)
    notes: list[Note] = []
    if metadata is not None:
        with naming_the_file(metadata.path):
            joined, notes = join_sample_sheet(table, rows, metadata)
        own = {column.name: column for column in columns}
        analysed = {column.name for column in table.categorical}
        for column in shown(joined):
            if column.name in own and same_values(column, own[column.name]):
                continue
            if column.name in own or column.name in analysed:
                name = f"{column.name} (sample sheet)"
                text = f"The table has its own {column.name}, so the other is called {name}."
                notes.append(Note("adjusted", text, [column.name]))
                column = replace(column, name=name)
            columns.append(column)
    columns = [column for column in columns if _has_values(column)]
    if withheld:
        text = (
            "Kept out of the report, which shows only amounts and a few short, recurring levels:"
            f" {listed(withheld)}. To show one, name it under `annotations`."
        )
        notes.append(Note("read", text, withheld))
    names = told_apart(column.name for column in columns)
    columns = [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
    return Annotations(columns, notes, withheld)


def with_annotations(table: Table, needed: list[str], metadata: Source | None) -> Table:
    """The table, with the sample sheet's annotations too if its own lack one that is needed."""
    own = Names([column.name for column in table.annotations])
    if metadata is None or all(map(own.spelled_out, needed)):
        return table
    found = gather_annotations(table, np.arange(len(table.ids)), metadata, needed)
    return replace(table, annotations=found.columns)


def same_values(one: Annotation, other: Annotation) -> bool:
    """Whether two annotations say the same of every observation."""
    return one.levels == other.levels and np.array_equal(one.values, other.values, equal_nan=True)


def _has_values(column: Annotation) -> bool:
    return bool(np.isfinite(column.values).any() if column.levels is None else column.levels)
