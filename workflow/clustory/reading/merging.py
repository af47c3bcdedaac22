"""What stacking and joining share: putting annotations, notes and the user's cells together."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clustory.limits import MAX_LABELLED_COLUMNS
from clustory.reading.columns.annotations import as_annotation, as_groups
from clustory.reading.formats.typed import columns_of
from clustory.reading.layout.spelling import Missing
from clustory.reading.own_cells import as_bytes, own_cells
from clustory.records.base import Ints
from clustory.records.data import Annotation, Table
from clustory.records.origin import Form, Origin
from clustory.settings import Reading


@dataclass(frozen=True)
class Piece:
    """One of several files or tables, with what it was read from."""

    name: str
    table: Table
    reading: Reading
    data: Any = None


@dataclass(frozen=True)
class OwnColumn:
    """One of the user's columns, and the rows of the whole that its cells go to."""

    title: str
    cells: pa.ChunkedArray
    rows: Ints
    decimal: str = ""
    form: Form | None = None


def known_values(column: Annotation, rows: Ints) -> pd.Series:
    """Its numbers or texts, without the missing ones, by the `rows` that they go to."""
    values = column.values
    if column.levels is not None:
        values = np.array([*column.levels, None], object)[values]
    return pd.Series(values, rows).dropna()


def merge_annotations(placed: Iterable[tuple[Annotation, Ints]], height: int) -> list[Annotation]:
    """One annotation for each name. Each part comes with the rows that it goes to."""
    by_name: dict[str, list[tuple[Annotation, Ints]]] = {}
    for column, rows in placed:
        by_name.setdefault(column.name, []).append((column, rows))
    merged = []
    for name, parts in by_name.items():
        values = pd.concat([known_values(*part) for part in parts])
        values = values[~values.index.duplicated()].reindex(range(height))
        (cells,) = columns_of([name], [values], Reading(path=name, decimal="."))
        are_groups = all(part.levels is not None for part, _ in parts)
        merged.append((as_groups if are_groups else as_annotation)(cells, Missing([])))
    return merged


def have_own_rows(pieces: list[Piece]) -> bool:
    """Whether each has rows to hand back, and is narrow enough for that."""
    origins = [piece.table.origin for piece in pieces]
    return all(origin and len(origin.titles) <= MAX_LABELLED_COLUMNS for origin in origins)


def own_columns(piece: Piece, rows: Ints) -> list[OwnColumn]:
    """A piece's columns as they came. `rows` has a place for each row of its origin, or -1."""
    origin = piece.table.origin
    assert origin
    columns = zip(origin.titles, own_cells(origin, piece.reading, piece.data), strict=True)
    return [
        OwnColumn(title, cells, rows, origin.decimals[place], origin.forms.get(place))
        for place, (title, cells) in enumerate(columns)
    ]


def merge_origins(keyed: Iterable[tuple[Hashable, OwnColumn]], observations: Ints) -> Origin:
    """Columns with one key become one. `observations` has each row's position in the table."""
    by_key: dict[Hashable, list[OwnColumn]] = {}
    for key, column in keyed:
        by_key.setdefault(key, []).append(column)
    columns = [_merge_column(parts, len(observations)) for parts in by_key.values()]
    titles = [each.title for each in columns]
    return Origin(
        rows=np.arange(len(observations)),
        observations=observations,
        titles=titles,
        decimals=[each.decimal for each in columns],
        cells=as_bytes(pa.Table.from_arrays([each.cells for each in columns], titles)),
        checksums=[],
        forms={place: each.form for place, each in enumerate(columns) if each.form},
    )


def _merge_column(parts: list[OwnColumn], height: int) -> OwnColumn:
    kinds = {each.cells.type for each in parts}
    kind = kinds.pop() if len(kinds) == 1 else pa.string()
    cells = pa.chunked_array([x for each in parts for x in each.cells.cast(kind).chunks], kind)
    rows = np.concatenate([each.rows for each in parts])
    taken = np.full(height + 1, -1)  # the last is for the rows that go nowhere
    taken[rows] = np.arange(len(rows))
    cells = cells.take(pa.array(taken[:-1], mask=taken[:-1] < 0))
    decimals = {each.decimal for each in parts}
    return replace(parts[0], cells=cells, decimal=decimals.pop() if len(decimals) == 1 else "")
