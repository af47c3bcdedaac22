"""Which row names the columns, judged from the top of a grid."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from clustory.reading.formats.grid import Grid
from clustory.reading.layout.spelling import ERROR_CELLS, Missing, is_number, spelled
from clustory.reading.problems import NeedsSetting
from clustory.reading.vocabulary import among, is_a
from clustory.records.base import Floats

VIEW_ROWS, VIEW_COLUMNS = 100, 60
ALWAYS_COMMENT = r"^\s*(![A-Za-z]+_|##+ ?[A-Za-z]|# [A-Za-z]|//|```)"
COMMENT = re.compile(r"[#!%]")
NUMBER_OR_DATE = re.compile(r"\d[-\d.,:/ T]*")
WIDEST_PREAMBLE = 4  # cells, as in "Instrument, X200, Operator, Jane"


@dataclass(frozen=True)
class View:
    """The first rows that are not empty or plainly comments, by their position in the grid."""

    grid: Grid
    rows: dict[int, list[str]]
    missing: Missing

    @cached_property
    def usual_fill(self) -> int:
        """How many cells of a typical row are not empty."""
        counts = sorted(map(filled, self.rows.values()))
        return counts[len(counts) * 2 // 3]

    @cached_property
    def usual_fields(self) -> int:
        """How many fields a typical full row has."""
        counts = sorted(self.grid.fields[p] for p, row in self.rows.items() if self.is_full(row))
        return int(counts[len(counts) // 2])

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that hold mostly numbers."""
        full = [row for row in self.rows.values() if self.is_full(row)]
        numeric = []
        for position, cells in enumerate(zip(*(full[1:] or full), strict=True)):
            numbers = sum(map(is_number, cells))
            if numbers and numbers >= len({cell for cell in cells if self.is_word(cell)}):
                numeric.append(position)
        return numeric

    def is_full(self, row: list[str]) -> bool:
        """Whether a row has about as many cells as a typical one."""
        return filled(row) >= self.usual_fill or filled(row) > max(2, self.usual_fill / 2)

    def is_word(self, cell: str) -> bool:
        """Whether a cell is neither a number nor missing."""
        return not self.missing.as_number(cell) and not is_number(cell)

    def stands_for_number(self, cell: str) -> bool:
        """Whether a cell is a number, or a limit such as <LOD."""
        return is_number(cell) or is_a(cell, "below_limit", "above_limit", "undetermined")

    def numbers(self, row: list[str]) -> int:
        """How many numbers a row has in the numeric columns."""
        return sum(is_number(row[position]) for position in self.numeric)

    def words(self, row: list[str]) -> int:
        """How many words a row has in the numeric columns."""
        return sum(self.is_word(row[position]) for position in self.numeric)

    def is_data(self, row: list[str]) -> bool:
        """Whether a row is full, and mostly numbers where numbers belong."""
        limits = sum(self.stands_for_number(row[p]) for p in self.numeric) - self.numbers(row)
        is_plain = self.numbers(row) >= max(1, self.words(row) - limits)
        return self.is_full(row) and (is_plain or limits == self.words(row) > len(set(row[1:])))

    def is_comment(self, row: list[str]) -> bool:
        """An id may well start with #, so a row of numbers is never a comment."""
        marked = COMMENT.match(row[0]) and row[0].lower() not in ERROR_CELLS
        return bool(marked) and not self.is_data(row)


def filled(row: list[str]) -> int:
    """How many cells are not empty."""
    return len(row) - row.count("")


def view_of(grid: Grid, candidates: np.ndarray, missing: Missing) -> View:
    """The view of the first of the `candidates`, which are positions of rows."""
    first = grid.columns[0].slice(0, 5000)
    comments = np.flatnonzero(pc.match_substring_regex(first, ALWAYS_COMMENT).to_numpy())
    positions = np.setdiff1d(candidates[: len(comments) + VIEW_ROWS], comments)
    rows = grid.rows(positions, VIEW_COLUMNS)
    return View(grid, dict(zip(positions.tolist(), rows, strict=True)), missing)


def find_header(view: View) -> int | None:
    """The position of the row that names the columns, or None if no row does."""
    rows = {position: row for position, row in view.rows.items() if not view.is_comment(row)}
    start = _first_data_row(view, rows)
    if start is None:
        return _header_of_words(view, rows or view.rows)
    above = [p for p, row in rows.items() if p < start and _could_name(view, p, row)]
    block = [p for p in above if _in_one_header(view, p, above[-1])]
    # Rows of dashes or other blanks may lie between a commented header and the data.
    blank = {p for p, row in rows.items() if all(map(view.missing.as_number, row))}
    before = max(set(range(block[0] if block else start)) - blank, default=None)
    if before is not None and _is_commented_header(view, before):
        block.append(before)  # last, so that it loses a tie
    if block:
        # Of several, group labels have empty cells or repeats, and units come second.
        return max(block, key=lambda position: _merit(view, position))
    below = [row for position, row in rows.items() if position > start and view.is_data(row)]
    return start if _numbers_are_names(view, start, below) else None


def _in_one_header(view: View, upper: int, lower: int) -> bool:
    """An empty line sets a preamble apart, unless that is words right across a wide table."""
    between = [view.rows[p] for p in range(upper, lower) if p in view.rows]
    if len(between) == lower - upper:
        return True
    is_wide = view.usual_fill > WIDEST_PREAMBLE or _merit(view, upper) > _merit(view, lower)
    return is_wide and all(
        filled(row[1:]) >= max(2, view.usual_fill - 1)
        and not any(map(NUMBER_OR_DATE.fullmatch, row))
        for row in between
    )


def _first_data_row(view: View, rows: dict[int, list[str]]) -> int | None:
    data = [position for position, row in rows.items() if view.is_data(row)]
    # Export details such as "Rows, 50" can pass for data, until an empty row and a header follow.
    for position, row in rows.items():
        before = sum(other < position for other in data)
        names = view.is_full(row) and len(set(row) - {""}) == filled(row) and not view.numbers(row)
        fresh_start = position - 1 not in view.rows and names and _could_name(view, position, row)
        if fresh_start and 0 < before <= 5 and before * 2 < len(data) and view.usual_fill <= 3:
            return data[before]
    return data[0] if data else None


def _is_short(view: View, position: int) -> bool:
    """R writes no name above its row names."""
    return bool(view.grid.fields[position] == view.usual_fields - 1)


def _merit(view: View, position: int) -> tuple[int, int, bool]:
    (row,), short = view.grid.rows([position], VIEW_COLUMNS), _is_short(view, position)
    names = row[:-1] if short else row[1:]
    is_detail = short and filled(row) == 2  # such as "Exported, 1 May"
    return filled(names), len(set(names)), not is_detail


def _could_name(view: View, position: int, row: list[str]) -> bool:
    if _is_short(view, position) and filled(row) >= min(len(row), view.usual_fields - 1):
        row = ["", *row]
    labels = sum(bool(row[column]) for column in view.numeric)
    wide = filled(row) * 2 >= view.usual_fill and (filled(row) > 1 or not row[0])
    return (
        (wide or view.usual_fill == 1) and view.words(row) > 0 and labels * 2 >= len(view.numeric)
    )


def _header_of_words(view: View, rows: dict[int, list[str]]) -> int:
    """With no numbers to go by, the first row that is as wide as the table."""
    for position, row in rows.items():
        lacks_corner = not row[0] or (_is_short(view, position) and filled(row) > 1)
        if filled(row) + lacks_corner >= view.usual_fill:
            if position and _is_commented_header(view, position - 1):
                return position - 1
            return position
    return next(iter(rows))


def _is_commented_header(view: View, position: int) -> bool:
    """As in `#OTU ID` or NumPy's `# x,y,z`."""
    (row,) = view.grid.rows([position], VIEW_COLUMNS)
    as_wide = view.grid.fields[position] == view.usual_fields and view.is_full(row)
    return row[0].startswith("#") and bool(as_wide) and view.usual_fill > 1


def _numbers_are_names(view: View, position: int, below: list[list[str]]) -> bool:
    """Years, doses and wavelengths name columns too."""
    row = view.rows[position]
    if not below:
        return False
    # An empty cell in a first column of measurements says nothing.
    labels = {other[0] for other in below}
    counts_rows = len(labels) == len(below) and all(map(str.isdigit, labels))
    if (
        _is_short(view, position)
        or (not row[0] and "" not in labels and (counts_rows or 0 not in view.numeric))
        or (among(row, "id") and len(set(row)) >= filled(row))
        or any(view.is_word(row[column]) and row[column][0].isalpha() for column in view.numeric)
    ):
        return True

    columns = [column for column in view.numeric if is_number(row[column])]
    first = _values([row], columns)[0]
    rest = _values(below, columns)
    rest = rest[np.isfinite(rest).all(axis=1)]
    if not len(first) or not len(rest) or not np.isfinite(first).all():
        return False
    whole = not (first % 1).any() and len(set(first)) == len(first)
    low, high = rest.min(axis=0), rest.max(axis=0)
    far = len(rest) >= 5 and np.mean((first < 2 * low - high) | (first > 2 * high - low)) > 0.7
    unlike = far or (whole and np.mean(rest % 1 != 0) > 0.8)
    if whole and unlike and list(first) == list(range(len(first))):  # as pandas names them
        return len(first) > 1 or row[columns[0]] == "0"
    ordered = len(first) > 1 and bool(_ordered(first))
    regular = len(first) >= 3 and _regular(first) and np.mean(_regular(rest)) < 0.2
    years = whole and _in_years(first).all() and np.mean(_in_years(rest)) < 0.5
    if (
        (ordered and (years or (unlike and len(first) >= 3)))
        or (ordered and len(first) >= 8 and np.mean(_ordered(rest)) < 0.2)
        or (regular and len(first) >= 5)
    ):
        return True
    if len(rest) >= 5 and (regular or (unlike and len(first) >= 3)):
        raise NeedsSetting(
            f"row {position + 1} ({', '.join(row[:4])}...) could be the columns' names or the first"
            f" observation. Add `header_row: {position + 1}` for names, or `header_row: 0` if the"
            " file has none.",
            "header_row",
            choices=(position + 1, 0),
        )
    return False


def _values(rows: list[list[str]], columns: list[int]) -> Floats:
    numbers = [[spelled(row[column]) for column in columns] for row in rows]
    return np.array([[min(n.values.values()) if n else np.nan for n in row] for row in numbers])


def _ordered(values: Floats) -> np.ndarray:
    steps = np.diff(values)
    return np.asarray((steps > 0).all(axis=-1) | (steps < 0).all(axis=-1))


def _regular(values: Floats) -> np.ndarray:
    steps = np.diff(values)
    return np.asarray(_ordered(values) & np.isclose(steps, steps[..., :1], atol=0).all(axis=-1))


def _in_years(values: Floats) -> np.ndarray:
    return (values >= 1800) & (values <= 2100)
