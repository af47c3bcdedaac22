"""A sheet of an xlsx, xls or ods workbook as a grid."""

import datetime
from dataclasses import replace
from pathlib import Path

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from clustory.errors import UserError, listed
from clustory.reading.formats.cell_forms import forms_of, number_formats
from clustory.reading.formats.grid import Grid, from_rows
from clustory.reading.layout.frame import known_header_row
from clustory.reading.layout.spelling import is_number
from clustory.reading.problems import damaged_as
from clustory.reading.sizes import workbook_cells
from clustory.records.base import Choice, Note
from clustory.settings import Reading

MAX_SHEET_CELLS = 200_000_000


def read_workbook(path: Path, settings: Reading) -> Grid:
    """The sheet that was asked for, or else the largest table of numbers."""
    grids = read_sheets(path, settings.sheet)
    if len(grids) <= 1:
        return next(iter(grids.values()), from_rows([]))
    numbers = {name: _count_numbers(grid) for name, grid in grids.items()}
    largest = max(numbers, key=numbers.__getitem__)
    tables = [name for name, count in numbers.items() if count >= 4]
    if len(tables) > 1:
        known = [name for name in tables if known_header_row(grids[name])]
        name = max(known or tables, key=numbers.__getitem__)
        what = "holds the results" if known else "is the largest"
        reason = f"it {what} among {len(tables)} sheets with numbers ({listed(tables, 10)})"
        return replace(grids[name], choices=[Choice("sheet", name, reason)])
    others = [name for name in grids if name != largest]
    text = f"Read the sheet {largest}. The others hold no table of numbers: {listed(others)}."
    return replace(grids[largest], notes=[Note("read", text, others)])


def read_sheets(path: Path, only: str | None = None) -> dict[str, Grid]:
    """One sheet, or every visible one that is not empty."""
    if (cells := workbook_cells(path)) > MAX_SHEET_CELLS:
        raise UserError(
            f"a sheet spans {cells:,} cells, and the limit is {MAX_SHEET_CELLS:,}. Delete any stray"
            " cell far from the table (Ctrl+End finds it), or save the table as CSV."
        )
    with damaged_as("a workbook", CalamineError), path.open("rb") as file:
        try:
            book = CalamineWorkbook.from_filelike(file)
        except PasswordError:
            raise UserError("the workbook has a password. Save a copy without one.") from None
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if only is not None:
            names = [_find_sheet(only, book.sheet_names)]
        formats = number_formats(path, names)
        grids = {name: _read_sheet(book, name, formats.get(name, {})) for name in names}
    return {name: grid for name, grid in grids.items() if grid.columns}


def _find_sheet(wanted: str, names: list[str]) -> str:
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.strip().casefold(): name for name in names}
    if wanted.strip().casefold() not in known:
        raise UserError(f"there is no sheet {wanted}. Set `sheet` to one of {listed(names, 10)}.")
    return known[wanted.strip().casefold()]


def _read_sheet(book: CalamineWorkbook, name: str, formats: dict[int, str]) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # in ods
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False)
    # A label that is merged down several rows belongs to each of them.
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    # One stray cell far down makes a million empty rows, which are not converted one by one.
    filled = [position for position, row in enumerate(rows) if row.count("") < len(row)]
    if not filled:
        return from_rows([])
    forms = forms_of([rows[position] for position in filled], formats)
    for place in (place for place, form in forms.items() if form.kind == "code"):
        for row in (row for row in rows if type(row[place]) in (int, float)):
            row[place] = _as_text(row[place]).zfill(len(forms[place].number_format))
    stored = np.full((len(rows), len(rows[0])), np.nan)
    stored[filled] = [[c if type(c) in (int, float) else np.nan for c in rows[p]] for p in filled]
    texts = from_rows([[], *([_as_text(cell) for cell in rows[position]] for position in filled)])
    order = np.zeros(len(rows), dtype=int)
    order[filled] = np.arange(1, len(filled) + 1)
    return Grid(
        [column.take(order) for column in texts.columns],
        np.full(len(rows), len(rows[0])),
        how_read={"Format": "workbook", "Sheet": name},
        stored=stored,
        forms=forms,
    )


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _count_numbers(grid: Grid) -> int:
    rows = grid.rows(np.arange(min(200, len(grid.fields))), 200)
    share = np.mean([is_number(cell) for row in rows for cell in row])
    return round(share * len(grid.fields) * len(grid.columns))
