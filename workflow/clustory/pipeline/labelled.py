"""The user's own rows with their clusters, as a CSV file, a DataFrame or a workbook's sheet."""

import datetime
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustory.limits import MAX_LABELLED_COLUMNS
from clustory.pipeline.csv_files import write_cells
from clustory.reading.layout.spelling import BLANKS, Missing
from clustory.reading.metadata import all_annotations
from clustory.reading.own_cells import own_cells
from clustory.reading.sources import Source
from clustory.records.base import Floats, Ints
from clustory.records.data import Annotation, Table
from clustory.records.dataset import Records
from clustory.records.origin import Form, Origin
from clustory.settings import Reading
from clustory.wording import told_apart

MAX_SHEET_CELLS = 500_000  # a workbook takes some seconds for each million
# No leading zero, and no more digits before the mark than a float holds: either would be lost.
PLAIN_NUMBER = r"^-?((0|[1-9][0-9]{0,14})(MARK[0-9]*)?|MARK[0-9]+)([eE][-+]?[0-2]?[0-9]{1,2})?$"
PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: bool(["FALSE", "TRUE"].index(text.upper())),
    "date": datetime.datetime.fromisoformat,
    "time": datetime.time.fromisoformat,
    "code": int,
    "number": float,
}


class Formatted(NamedTuple):
    """A sheet's cell with the number format that shows it."""

    value: Any
    number_format: str


@dataclass(frozen=True)
class Labelled:
    """The user's columns, and each row's cluster."""

    titles: list[str]
    cells: list[pa.ChunkedArray]
    decimals: list[str]  # each column's decimal mark; "" if its text is never a number
    labels: Ints  # 0 for a row in no cluster
    names: list[str]  # of the clusters
    frame: pd.DataFrame | None = None  # the same rows, if the user gave a DataFrame
    forms: dict[int, Form] = field(default_factory=dict)  # by the column's position
    confidence: Floats | None = None  # for new rows

    def write_csv(self, path: str | Path, threads: int = 1) -> None:
        """Every cell is written as it came."""
        write_cells(
            path,
            [*self._make_room(self.titles), *self._added],
            [*self.cells, *self._added.values()],
            threads,
        )

    def as_frame(self) -> pd.DataFrame:
        """A DataFrame keeps its index and dtypes. A file's cells get their types back."""
        if self.frame is None:
            columns = map(_restore_type, self.cells, self.decimals, self._forms)
            frame = pa.Table.from_arrays(list(columns), self._distinct_titles).to_pandas()
        else:
            frame = self.frame.copy()
            own = list(frame.columns)
            if (renamed := self._make_room(own)) != own:
                frame.columns = pd.Index(renamed, name=frame.columns.name)
        for title, column in self._added.items():
            frame[title] = column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get).array
        return frame

    def as_columns(self) -> dict[str, list[Any]]:
        """For a sheet, where one column can hold both numbers and text such as <LOD."""
        columns = [*map(_cell_by_cell, self.cells, self.decimals, self._forms)]
        columns += [column.to_pylist() for column in self._added.values()]
        return dict(zip([*self._distinct_titles, *self._added], columns, strict=True))

    @property
    def _forms(self) -> list[Form | None]:
        return list(map(self.forms.get, range(len(self.cells))))

    @cached_property
    def _added(self) -> dict[str, pa.ChunkedArray]:
        numbers = pa.chunked_array([pa.array(self.labels, pa.int64(), mask=self.labels == 0)])
        names = pa.chunked_array([["", *self.names]], pa.string()).take(numbers)
        added = {"cluster": numbers, "cluster_name": names}
        if self.confidence is not None:
            added["confidence"] = pa.chunked_array([self.confidence])
        return added

    def _make_room(self, titles: list[Any]) -> list[Any]:
        """A column with the name of one of ours becomes `cluster (original)`."""
        taken = [title for title in titles if isinstance(title, str)]
        renamed = list(titles)
        for place, title in enumerate(titles):
            if title in self._added:
                taken = told_apart([*taken, f"{title} (original)"])
                renamed[place] = taken[-1]
        return renamed

    @property
    def _distinct_titles(self) -> list[str]:
        titles = enumerate(self._make_room(self.titles), 1)
        return told_apart(title or f"column {number}" for number, title in titles)


def _narrow_origin(table: Table) -> Origin | None:
    """The table's origin, unless only its ids and annotations are to be handed back."""
    origin = table.origin
    widths = len(table.variables), len(origin.titles) if origin else 0
    return origin if max(widths) <= MAX_LABELLED_COLUMNS else None


def labelled_table(
    records: Records, reading: Reading, source: Source, sample_sheet: Source | None
) -> Labelled:
    """A dataset's observations, those that were not analysed too."""
    table, rows, names = records.table, records.prepared.rows, records.clusterings.names
    every = np.zeros(len(table.ids), dtype=np.int64)
    every[rows] = records.clusterings.selected.labels
    if origin := _narrow_origin(table):
        return own_rows(origin, every, names, reading, source.data)
    return annotated_ids(table, every, names, source, sample_sheet)


def labelled_sheet(
    records: Records, reading: Reading, source: Source, sample_sheet: Source | None
) -> dict[str, list[Any]]:
    """The same as a sheet's columns or, if they are too many, where to find them."""
    origin = _narrow_origin(records.table)
    if not origin or len(origin.rows) * len(origin.titles) <= MAX_SHEET_CELLS:
        found = labelled_table(records, reading, source, sample_sheet)
        if len(found.labels) * len(found.titles) <= MAX_SHEET_CELLS:
            return found.as_columns()
    size = f"This table has over {MAX_SHEET_CELLS:,} cells."
    return {"note": [f"{size} Open tables/labelled.csv, beside this file."]}


def own_rows(
    origin: Origin, labels: Ints, names: list[str], reading: Reading, data: Any
) -> Labelled:
    """The input's rows as they came. `labels` has each observation's cluster, or 0."""
    frame = None
    if data is not None and not isinstance(data, np.ndarray):
        frame = data if len(data) == len(origin.rows) else data.iloc[origin.rows]
    cells, of_row = own_cells(origin, reading, data), np.append(labels, 0)[origin.observations]
    return Labelled(origin.titles, cells, origin.decimals, of_row, names, frame, origin.forms)


def annotated_ids(
    table: Table, labels: Ints, names: list[str], source: Source, sample_sheet: Source | None
) -> Labelled:
    """Each observation's id and annotations and, of a narrow array, its values."""
    is_narrow = isinstance(source.data, np.ndarray) and len(table.variables) <= MAX_LABELLED_COLUMNS
    columns = list(map(Annotation, table.variables, table.values.T)) if is_narrow else []
    columns += table.categorical + all_annotations(table, np.arange(len(labels)), sample_sheet)[0]
    cells = [pa.array(table.ids, pa.string())] + [
        pa.array(each.values, from_pandas=True)
        if each.levels is None
        else pa.array(each.levels, pa.string()).take(pa.array(each.values, mask=each.values < 0))
        for each in columns
    ]
    titles = told_apart(["id", *(each.name for each in columns)])
    decimals = ["", *("." if _are_numbers(each.levels or []) else "" for each in columns)]
    return Labelled(titles, [pa.chunked_array([each]) for each in cells], decimals, labels, names)


def _pattern(mark: str) -> str:
    return PLAIN_NUMBER.replace("MARK", re.escape(mark))


def _are_numbers(texts: list[str]) -> bool:
    return all(map(re.compile(_pattern(".")).match, texts))


def _numbers_in(texts: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Null for each cell that is not a plain number."""
    texts = pc.utf8_trim(texts, BLANKS)
    plain = pc.if_else(pc.match_substring_regex(texts, _pattern(mark)), texts, pa.NA)
    is_whole = not pc.any(pc.match_substring_regex(plain, "[.,eE]")).as_py()
    return pc.replace_substring(plain, mark, ".").cast(pa.int64() if is_whole else pa.float64())


def _parse(text: str | None, form: Form) -> Any:
    """The value that the text came from. A cell of another type stays text."""
    with suppress(ValueError):
        return PARSERS[form.kind](text) if text else None
    return text


def _restore_type(cells: pa.ChunkedArray, mark: str, form: Form | None) -> pa.ChunkedArray:
    if cells.type != pa.string():
        return cells
    if form and form.kind in ("boolean", "date"):
        values = [_parse(text, form) for text in cells.to_pylist()]
        if not any(isinstance(value, str) for value in values):
            return pa.chunked_array([values])
    if mark:
        numbers = _numbers_in(cells, mark)
        others = cells.filter(numbers.is_null())
        if Missing([]).nulled(others).null_count == len(others):
            return numbers
    return pc.if_else(pc.equal(cells, ""), pa.NA, cells)


def _cell_by_cell(cells: pa.ChunkedArray, mark: str, form: Form | None) -> list[Any]:
    texts = cells.cast(pa.string())
    if form:
        return [_sheet_cell(text, form) for text in texts.to_pylist()]
    if pa.types.is_floating(cells.type):
        numbers = texts.cast(pa.float64())  # by way of text, so that a float32 0.1 stays 0.1
        numbers = pc.if_else(pc.is_finite(numbers), numbers, pa.NA)
    elif mark:
        numbers = _numbers_in(texts, mark if cells.type == pa.string() else ".")
    else:
        numbers = pa.nulls(len(texts))
    pairs = zip(numbers.to_pylist(), texts.to_pylist(), strict=True)
    return [text or None if number is None else number for number, text in pairs]


def _sheet_cell(text: str | None, form: Form) -> Any:
    value = _parse(text, form)
    if getattr(value, "tzinfo", None) or getattr(value, "year", 1900) < 1900:
        return text  # a spreadsheet has no such dates
    if isinstance(value, float) and not math.isfinite(value):
        return text
    return value if isinstance(value, str | bool | None) else Formatted(value, form.number_format)
