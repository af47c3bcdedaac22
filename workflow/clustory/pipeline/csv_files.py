"""Write a table as CSV, so that a spreadsheet runs none of it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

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
CELLS_AT_ONCE, MIN_ROWS_AT_ONCE = 1_000_000, 1024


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


def write_csv(path: str | Path, columns: dict[str, Any]) -> None:
    """Write columns, each an array or a list, with NaN and None as empty cells."""
    titles, whole = list(map(escape_formula, columns)), list(map(_as_column, columns.values()))
    step = max(MIN_ROWS_AT_ONCE, CELLS_AT_ONCE // len(columns))
    with atomic_write(path) as partial, partial.open("wb") as file:
        for start in range(0, len(whole[0]) or 1, step):
            some = [pa.array(each[start : start + step], from_pandas=True) for each in whole]
            options = pyarrow.csv.WriteOptions(include_header=not start)
            pyarrow.csv.write_csv(pa.Table.from_arrays(some, titles), file, options)


def write_cells(path: str | Path, titles: list[str], columns: list[pa.ChunkedArray]) -> None:
    """Write the user's own columns. Arrow's writer would quote each cell that was read as text."""
    header = [pa.chunked_array([[title]], pa.string()) for title in titles]
    step = max(1, CELLS_AT_ONCE // len(columns))
    with atomic_write(path) as partial, partial.open("wb") as file:
        file.write(_lines(header))
        for start in range(0, len(columns[0]), step):
            file.write(_lines([column.slice(start, step) for column in columns]))


def _lines(columns: list[pa.ChunkedArray]) -> pa.Buffer:
    *fields, last = map(_fields, columns)
    lines = pc.binary_join_element_wise(*fields, pc.binary_join_element_wise(last, "", "\n"), ",")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _fields(cells: pa.ChunkedArray) -> pa.Array:
    texts = cells.cast(pa.string()).fill_null("").combine_chunks()
    return _changed(texts, lambda text: '"' + escape_formula(text).replace('"', '""') + '"')
