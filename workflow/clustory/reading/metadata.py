"""The annotations of the prepared rows: the file's own, and a sample sheet's, joined by id."""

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


def gather_annotations(table: Table, rows: Ints, metadata: Source | None) -> Annotations:
    """The annotations of `table` and of the sample sheet, for the positions in `rows`.

    Those that could identify a person are left out, unless the user named them.
    """
    private = private_names(table.annotations)
    columns = [c.at(rows) for c in table.annotations if _may_show(c, private, table)]
    withheld = [c.name for c in table.annotations if not _may_show(c, private, table)]
    notes: list[Note] = []
    if metadata is not None:
        with naming_the_file(metadata.path):
            joined, notes = join_sample_sheet(table, rows, metadata)
        private = private_names(joined)
        withheld += [column.name for column in joined if not _may_show(column, private, table)]
        joined = [column for column in joined if _may_show(column, private, table)]
        own = {column.name: column for column in columns}
        analysed = {column.name for column in table.categorical}
        for column in (column.at(rows) for column in joined):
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
            "Kept out of the report, as contact details or text that differs in nearly every row:"
            f" {listed(withheld)}. To show one, name it under `annotations`."
        )
        notes.append(Note("read", text, withheld))
    names = told_apart(column.name for column in columns)
    return Annotations([replace(c, name=n) for c, n in zip(columns, names, strict=True)], notes)


def with_annotations(table: Table, needed: list[str], metadata: Source | None) -> Table:
    """The table, with the sample sheet's annotations too if its own lack one that is needed."""
    own = Names([column.name for column in table.annotations])
    if metadata is None or all(map(own.spelled_out, needed)):
        return table
    found = gather_annotations(replace(table, named=needed), np.arange(len(table.ids)), metadata)
    return replace(table, annotations=found.columns)


def _may_show(column: Annotation, private: set[str], table: Table) -> bool:
    return column.name not in private or any(map(Names([column.name]).matching, table.named))


def same_values(one: Annotation, other: Annotation) -> bool:
    """Whether two annotations say the same of every observation."""
    return one.levels == other.levels and np.array_equal(one.values, other.values, equal_nan=True)


def _has_values(column: Annotation) -> bool:
    return bool(np.isfinite(column.values).any() if column.levels is None else column.levels)
