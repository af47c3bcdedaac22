"""Write a table as CSV, so that a spreadsheet runs none of it."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clustory.analysis.numerics.mapped import MAPPED_AHEAD, have_read
from clustory.analysis.numerics.parallel import blocks, streamed
from clustory.files import atomic_write

# Spreadsheets start a formula at these characters, but read a signed number as a number.
# A formula already behind apostrophes gets one more, or `=1` and `'=1` would become the same.
# The report's script uses this pattern too, so it must mean the same in JavaScript.
NEEDS_APOSTROPHE = re.compile(
    r"^'*(?![+-][0-9.]*(e[+-]?[0-9]+)?$(?!\n))\s*[=+\-@\t\r]", re.IGNORECASE
)
# All text that needs quotes or an apostrophe, and little else, in a form that Arrow can search for.
# Some spreadsheets split a line at a tab or a semicolon too.
MAY_NEED_CARE = r"""[",;\t\r\n]|^[\pC\pZ'=@]|^[+-][0-9.]*[^0-9.]"""
CELLS_AT_ONCE, MIN_ROWS_AT_ONCE = 1_000_000, 2048


def escape_formula(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it. Different texts stay so."""
    # A letter or a digit starts no formula, and is quicker to rule out than the pattern.
    return "'" + text if not text[:1].isalnum() and NEEDS_APOSTROPHE.match(text) else text


def _as_column(values: Any) -> Any:
    if len(values) and isinstance(values[0], str):
        return _changed(pa.array(values, pa.large_string()), escape_formula)
    return np.asarray(values, getattr(values, "dtype", float))  # converted a few rows at a time


def _changed(texts: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """With each text that may need care changed."""
    needs_a_look = pc.match_substring_regex(texts, MAY_NEED_CARE)
    if not needs_a_look.true_count:
        return texts
    odd = texts.filter(needs_a_look).dictionary_encode()
    changed = pa.array(map(change, odd.dictionary.to_pylist()), texts.type)
    return pc.replace_with_mask(texts, needs_a_look, changed.take(odd.indices))


def write_csv(path: str | Path, columns: dict[str, Any], threads: int = 1) -> None:
    """Write columns, each an array or a list, with NaN and None as empty cells."""
    titles, whole = list(map(escape_formula, columns)), list(map(_as_column, columns.values()))

    def text_of(rows: slice) -> pa.Buffer:
        some, text = [pa.array(x[rows], from_pandas=True) for x in whole], pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=not rows.start)
        pyarrow.csv.write_csv(pa.Table.from_arrays(some, titles), text, options)
        return text.getvalue()

    _write(path, streamed(text_of, _blocks(len(whole[0]) or 1, len(whole)), threads))


def write_cells(
    path: str | Path, titles: list[str], columns: list[pa.ChunkedArray], threads: int = 1
) -> None:
    """Write the user's own columns. Arrow's writer would quote each cell that was read as text."""
    header = [pa.chunked_array([[title]], pa.string()) for title in titles]
    parts = _blocks(len(columns[0]), len(columns))
    rows = streamed(lambda some: _lines([column[some] for column in columns]), parts, threads)
    _write(path, chain([_lines(header)], rows))


def _blocks(height: int, width: int) -> list[slice]:
    return blocks(height, max(MIN_ROWS_AT_ONCE, CELLS_AT_ONCE // width))


def _write(path: str | Path, parts: Iterable[pa.Buffer]) -> None:
    with atomic_write(path) as partial, partial.open("wb") as file:
        file.writelines(parts)


def _lines(columns: list[pa.ChunkedArray]) -> pa.Buffer:
    *fields, last = map(_fields, columns)
    lines = pc.binary_join_element_wise(*fields, pc.binary_join_element_wise(last, "", "\n"), ",")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _fields(cells: pa.ChunkedArray) -> pa.Array:
    texts = cells.cast(pa.string()).fill_null("").combine_chunks()
    have_read(MAPPED_AHEAD)  # however few its rows, a column maps the pages round them
    if pa.types.is_floating(cells.type):  # the pattern takes long, and could find only this
        return pc.replace_substring(texts, "-inf", escape_formula("-inf"))
    return _changed(texts, lambda text: '"' + escape_formula(text).replace('"', '""') + '"')
