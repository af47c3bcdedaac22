"""How the user's own table writes its columns and cells, so that a rule can be run on it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.reading.layout.frame import Column, Frame
from clustory.reading.missing_codes import plain_number
from clustory.records.base import Floats
from clustory.records.data import BLANK_CELLS, Annotation, Spelling

TYPED_FORMATS = ("DataFrame", "Parquet")  # their text stays text, even if it spells a number


def spellings_of(
    frame: Frame, measured: list[Column], ordered: set[str], categorical: list[Annotation]
) -> dict[str, Spelling]:
    """By name, the analysed columns that are not plain numbers under that very name.

    `ordered` names those of `measured` that hold ordered words.
    """
    is_typed = frame.how_read.get("Format") in TYPED_FORMATS
    found = {}
    for each in categorical:
        column, codes = frame[each.name], np.where(each.values >= 0, each.values, np.nan)
        cells, places = _cells(column, codes, is_typed)
        levels = each.levels or []
        found[each.name] = Spelling(_heading(column), cells, [levels[int(p)] for p in places])
    for column in measured:
        if column.name in ordered:
            cells, steps = _cells(column, column.numbers, is_typed)
            found[column.name] = Spelling(_heading(column), cells, list(steps))
        elif len(column.words) or column.unit or (is_typed and column.cells.type == pa.string()):
            found[column.name] = Spelling(None)
        elif (heading := _heading(column)) != column.name:
            found[column.name] = Spelling(heading)
    return found


def _heading(column: Column) -> str | None:
    """A repeated or empty title cannot name its column."""
    if column.title and column.title != column.name:
        return None
    return column.heading or column.name


def _cells(
    column: Column, values: Floats, is_typed: bool
) -> tuple[list[str | float | bool], list[float]]:
    """The distinct cells that have a value, in the types that pandas gives them, and each value."""
    distinct = pc.unique(column.cells)
    first = pc.index_in(distinct, column.cells.combine_chunks()).to_numpy()
    known = ~np.isnan(values[first])
    cells = [
        c if isinstance(c, int | float) else "" if c is None else str(c)
        for c in distinct.filter(known).to_pylist()
    ]
    if not is_typed and all(isinstance(cell, str) for cell in cells):
        written = [str(cell) for cell in cells if cell not in BLANK_CELLS]
        typed: dict[str, float | bool] = {}
        if {text.casefold() for text in written} <= {"true", "false"}:
            typed = {text: text.casefold() == "true" for text in written}
        elif None not in map(plain_number, written):
            typed = {text: float(text) for text in written}
        cells = [typed.get(str(cell), cell) for cell in cells]
    return cells, values[first][known].tolist()
