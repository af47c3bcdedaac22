"""A file's cells as text, before anything is known about where its table lies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, zip_longest

import numpy as np
import pyarrow as pa

from clustory.records.base import Choice, Floats, Ints, Note
from clustory.records.origin import Form


@dataclass(frozen=True)
class Grid:
    """Rows count as a spreadsheet would show them. Short ones are padded with empty cells."""

    columns: list[pa.ChunkedArray]
    fields: Ints  # how many cells each row had
    how_read: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    separator: str | None = None
    stored: Floats | None = None  # the cells that a workbook holds as numbers; NaN elsewhere
    forms: dict[int, Form] = field(default_factory=dict)  # by the column's position

    def rows(self, positions: Sequence[int] | Ints, width: int | None = None) -> list[list[str]]:
        """These rows' cells, without the spaces around them."""
        chosen = np.asarray(positions, dtype=np.intp)
        columns = [pick(column, chosen).to_pylist() for column in self.columns[:width]]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


@contextmanager
def arrow_threads(count: int) -> Iterator[None]:
    """Parse with so many threads for a while. The cells do not depend on it."""
    before = pa.cpu_count()
    pa.set_cpu_count(count)
    try:
        yield
    finally:
        pa.set_cpu_count(before)


def from_rows(rows: list[list[str]]) -> Grid:
    """The grid of rows that may differ in length."""
    # One conversion for all cells, since a table may have tens of thousands of columns.
    cells = list(chain.from_iterable(zip_longest(*rows, fillvalue="")))
    joined = pa.chunked_array([cells], pa.string())
    columns = [joined.slice(start, len(rows)) for start in range(0, len(cells), len(rows) or 1)]
    return Grid(columns, np.array([len(row) for row in rows], dtype=int))


def stack(parts: list[Grid]) -> Grid:
    """The grids one below the other."""
    chunks: list[list[pa.Array]] = [[] for _ in range(max(len(part.columns) for part in parts))]
    for part in parts:
        padding = pa.repeat("", len(part.fields))
        for position, column in enumerate(chunks):
            column += part.columns[position].chunks if position < len(part.columns) else [padding]
    columns = [pa.chunked_array(column, pa.string()) for column in chunks]
    return Grid(columns, np.concatenate([part.fields for part in parts]))


def pick(cells: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """The cells at these ascending positions. An unbroken run of them is not copied."""
    if not len(rows):
        return cells.slice(0, 0)
    span = cells.slice(rows[0], rows[-1] - rows[0] + 1)
    return span if len(span) == len(rows) else span.take(rows - rows[0])
