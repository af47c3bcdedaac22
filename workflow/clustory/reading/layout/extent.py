"""Where the table lies in a grid: its names, its rows, and what only surrounds it."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from clustory.errors import UserError, listed
from clustory.reading.columns.names import tidy
from clustory.reading.columns.privacy import without_contacts
from clustory.reading.formats.grid import Grid
from clustory.reading.layout.header import VIEW_COLUMNS, View, filled, find_header, view_of
from clustory.reading.layout.spelling import BLANKS, Missing, is_number
from clustory.reading.notes import noted
from clustory.reading.problems import quoted
from clustory.reading.vocabulary import is_a
from clustory.records.base import Ints, Note
from clustory.wording import counted


@dataclass(frozen=True)
class Layout:
    """The positions of a grid's header and data rows."""

    header: int | None
    names: list[str]  # for each column of the grid; empty where it has none
    rows: Ints
    above: Ints  # the rows before the header
    notes: list[Note]


def find_layout(grid: Grid, header_row: int | None, missing: Missing) -> Layout:
    """Find the header, unless `header_row` gives it, and the data rows."""
    cells_in_row = _count_to_two(grid)
    rows = np.flatnonzero(cells_in_row)
    if not len(rows):
        raise UserError("the file is empty: it has no data. Export the table again.")
    if header_row and header_row - 1 not in rows:
        raise UserError(f"`header_row: {header_row}` names an empty row. Count the rows from 1.")
    view = view_of(grid, rows[rows >= (header_row or 1) - 1], missing)
    if not view.rows:
        raise UserError("the file has only comments, and no data rows. Export the table again.")
    header = find_header(view) if header_row is None else header_row - 1 if header_row else None

    uncommented = {p: row for p, row in view.rows.items() if not view.is_comment(row)}
    filled_rows = (p for p, row in uncommented.items() if view.is_full(row) or view.numbers(row))
    start = next(filled_rows, min(view.rows)) if header is None else header + 1
    above = rows[(rows < start) & (rows != header)]
    notes = _skipped(above, "above the header")
    rows = rows[rows >= start]
    around = _footer(view, rows)
    notes += _skipped(around, "below the table")
    rows = rows[: len(rows) - len(around)]
    inside = _comments_inside(view, rows)
    notes += _skipped(inside, "of comments")
    rows = np.setdiff1d(rows, inside, assume_unique=True)

    names = [""] * len(grid.columns)
    if header is None:
        text = "No row names the columns, so they are numbered. If one does, set `header_row`."
        notes.append(Note("read", text))
    else:
        names = _names(grid, header, rows)
        repeats = _repeats(grid, header, rows)
        notes += _skipped(repeats, "repeating the header")
        rows = np.setdiff1d(rows, repeats, assume_unique=True)
    if not len(rows):
        advice = "Export the table again, with its values."
        if names[0] == "ID_REF":
            advice = "This GEO series keeps its values in a supplementary file: use that."
        header_names = listed([name for name in names if name])
        raise UserError(f"there are no data rows below the header ({header_names}). {advice}")
    # Further rows of the header may be short, and a lone cell is a remark.
    first = next((p for p in rows[:5] if p in view.rows and view.numbers(view.rows[p])), rows[0])
    is_judged = (rows >= first) | (grid.fields[rows] > view.usual_fields)
    _refuse_uneven_rows(view, names, header, rows[is_judged & (cells_in_row[rows] > 1)])
    return Layout(header, names, rows, above, notes)


def _count_to_two(grid: Grid) -> Ints:
    """Whether each row has no cell, one, or more. The first few columns usually tell."""
    counts = np.zeros(len(grid.fields), dtype=int)
    for position, column in enumerate(grid.columns):
        undecided = np.flatnonzero((counts < 2) & (grid.fields > position))
        if not len(undecided):
            break
        cells = column if len(undecided) == len(counts) else column.take(undecided)
        counts[undecided] += pc.binary_length(pc.utf8_trim(cells, BLANKS + "\x1a")).to_numpy() > 0
    return counts


def _footer(view: View, rows: Ints) -> Ints:
    """The last rows, as far up as they are remarks and not observations."""
    last = rows[-30:]
    cells = view.grid.rows(last, VIEW_COLUMNS)
    count = 0
    for index in reversed(range(len(last))):
        row = cells[index]
        if view.numbers(row) and not (is_a(row[0], "footnote") and not view.is_full(row)):
            break
        first = next((cell for cell in row if cell), "")
        alone = filled(row) == 1 < view.usual_fill
        after_empty_row = index > 0 and last[index] - last[index - 1] > 1
        cut_short = view.grid.fields[last[index]] < view.usual_fields
        misplaced = view.words(row) > 0 or first.count(" ") >= 3
        if (
            view.is_comment(row)
            or (is_a(first, "footnote") and (view.numeric or not view.is_full(row)))
            or (alone and (cut_short or misplaced))
            or (after_empty_row and not view.is_full(row))
        ):
            count = len(last) - index
        elif view.is_full(row):
            break
    return last[len(last) - count :]


def _comments_inside(view: View, rows: Ints) -> Ints:
    marked = pc.match_substring_regex(view.grid.columns[0], r"^\s*(#([^!q]|$)|#q[^2]|//)")
    candidates = rows[marked.to_numpy()[rows]]
    cells = view.grid.rows(candidates, VIEW_COLUMNS)
    return candidates[[not view.is_full(row) and not view.numbers(row) for row in cells]]


def _names(grid: Grid, header: int, rows: Ints) -> list[str]:
    names = [tidy(column[header].as_py()) for column in grid.columns]
    names[0] = names[0].removeprefix("# ")
    in_quotes = [re.fullmatch("#?'(.*)'", name) for name in names]  # as deepTools writes them
    if sum(map(bool, in_quotes)) * 2 > filled(names):
        names = [inner[1] if inner else name for name, inner in zip(names, in_quotes, strict=True)]
    count = int(grid.fields[header])
    longer = len(rows) and np.median(grid.fields[rows]) == count + 1 and names[count - 1]
    # With its ids named, the extra field is rather a comma inside a number.
    if grid.separator == "," and is_a(names[0], "id") and len(rows):
        longer = longer and is_number(grid.columns[0][rows[0]].as_py())
    if longer and any(cell.strip() for cell in grid.columns[count].take(rows[:1000]).to_pylist()):
        return ["", *names[:-1]]  # R writes no name above its row names
    return names


def _repeats(grid: Grid, header: int, rows: Ints) -> Ints:
    """Files that were joined end to end keep their headers."""
    for column in grid.columns:
        rows = rows[pc.equal(column, column[header]).to_numpy()[rows]]
        if not len(rows):
            break
    names = grid.rows([header], VIEW_COLUMNS)[0]
    return rows[:0] if all(is_number(name) for name in names if name) else rows


def _refuse_uneven_rows(view: View, names: list[str], header: int | None, rows: Ints) -> None:
    """A cell too many or too few puts all that follow it in the wrong columns."""
    grid = view.grid
    last_named = max((position + 1 for position, name in enumerate(names) if name), default=0)
    width = view.usual_fields if header is None else max(last_named, int(grid.fields[header]))
    needed = min(width, max(view.numeric, default=-1) + 1)
    if width > VIEW_COLUMNS:
        needed = last_named or width
    uneven = rows[grid.fields[rows] < needed][:1].tolist()
    longer = rows[grid.fields[rows] > width]
    for column in grid.columns[width:] if len(longer) else []:
        lengths = pc.binary_length(pc.utf8_trim(column.take(longer), BLANKS)).to_numpy()
        uneven += longer[lengths > 0][:1].tolist()
    if uneven:
        row = min(uneven)
        advice = (
            "Put quotes around any value that contains the separator, or correct `separator`."
            if grid.fields[row] > width
            else "Complete the row, with an empty field for each missing value."
        )
        raise UserError(
            f"row {row + 1:,} ({quoted(_excerpt(grid.rows([row], 4)[0]))}) has"
            f" {counted(grid.fields[row], 'field')}, where the table has {width:,}. {advice}"
        )


def _excerpt(row: list[str]) -> str:
    text = without_contacts(" ".join(" ".join(row).split()))
    return text if len(text) <= 60 else f"{text[:57]}..."


def _skipped(rows: Ints, what: str) -> list[Note]:
    items = [f"row {row + 1}" for row in rows]  # not quoted, since the report is passed on
    return noted("read", f"The data does not include {counted(len(rows), 'row')} {what}", items)
