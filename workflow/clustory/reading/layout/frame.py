"""Named columns with their numbers and their text, from any tabular format."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.analysis.numerics.mapped import have_read
from clustory.errors import UserError
from clustory.reading.columns.names import distinct_names, tidy
from clustory.reading.exports import find_export
from clustory.reading.formats.geo import split_characteristics
from clustory.reading.formats.grid import Grid, pick
from clustory.reading.layout.extent import find_layout
from clustory.reading.layout.header import VIEW_COLUMNS, VIEW_ROWS, filled
from clustory.reading.layout.numbers import NO_WORDS, parse_columns
from clustory.reading.layout.spelling import BLANKS, Missing, is_number
from clustory.reading.vocabulary import is_a
from clustory.records.base import Choice, Flags, Floats, Ints, Note
from clustory.records.origin import Form
from clustory.settings import Reading
from clustory.settings.vocabulary import Export
from clustory.wording import told_apart

MAX_ROWS_ABOVE = 60
DECIMAL_MARKS = {".": "point", ",": "comma", ".,": "point in some columns, comma in others"}


@dataclass(frozen=True, eq=False)
class Column:
    """One column's cells, both as they were written and as numbers."""

    name: str
    title: str  # as the file has it: perhaps empty, or repeated
    cells: pa.ChunkedArray
    numbers: Floats  # NaN where a cell is missing or a word
    words: Ints  # the cells that are neither numbers nor missing
    unit: str = ""
    doubt: UserError | None = None  # why the numbers cannot be trusted
    mark: str = "."  # the decimal mark
    is_label: bool = False  # the file says that it measures nothing, even if it holds numbers
    lines: Ints | None = None  # each cell's row in the file, where pivoting has moved the cells
    heading: str | None = None  # the title with its own spaces and line breaks

    def __getattribute__(self, name: str) -> Any:
        value = object.__getattribute__(self, name)
        if name == "numbers":  # those of a large table are in a file
            have_read(value.nbytes)
        return value

    @cached_property
    def count(self) -> int:
        """How many cells are numbers."""
        return len(self.numbers) - int(np.count_nonzero(np.isnan(self.numbers)))

    @cached_property
    def texts(self) -> pa.ChunkedArray:
        """The cells as text, without surrounding blanks."""
        return pc.utf8_trim(self.cells.cast(pa.string()).fill_null(""), BLANKS)

    @cached_property
    def distinct(self) -> int:
        """How many different texts there are."""
        return int(pc.count_distinct(self.texts).as_py())

    @cached_property
    def codes(self) -> Ints:
        """A number for each cell's text, from 0 in order of appearance."""
        return np.asarray(pc.index_in(self.texts, pc.unique(self.texts)).to_numpy())

    @cached_property
    def levels(self) -> Floats:
        """The different numbers, in ascending order."""
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def distinct_words(self) -> list[str]:
        """The different cells that are neither numbers nor missing."""
        return list(pc.unique(self.texts.take(self.words)).to_pylist())

    @cached_property
    def distinct_texts(self) -> list[str]:
        """The different texts, in the order of `codes`."""
        return list(pc.unique(self.texts).to_pylist())

    def text_at(self, row: int) -> str:
        """One cell of `texts`, without converting the others."""
        return (self.cells[int(row)].cast(pa.string()).as_py() or "").strip(BLANKS)

    @property
    def is_text(self) -> bool:
        """Whether it has more words than numbers."""
        return len(self.words) > self.count

    @property
    def is_empty(self) -> bool:
        """Whether every cell is missing."""
        return not self.count and not len(self.words)

    @property
    def is_complete(self) -> bool:
        """Whether no cell is empty."""
        return bool(pc.min(pc.binary_length(self.texts)).as_py() > 0)

    @property
    def is_key(self) -> bool:
        """Whether every row has a text of its own."""
        return self.is_complete and self.distinct == len(self.numbers)

    @property
    def recurs(self) -> bool:
        """Whether it has at most half as many different texts as rows."""
        return self.distinct * 2 <= len(self.numbers)

    @cached_property
    def is_whole(self) -> bool:
        """Whether its numbers, if any, are all integers."""
        return not any((part > np.floor(part)).any() for part in (self.numbers[:99], self.numbers))

    def with_word(self, word: str, where: Flags) -> "Column":
        """The column with this word in place of the flagged cells."""
        return replace(
            self,
            cells=pc.if_else(where, word, self.texts),
            numbers=np.where(where, np.nan, self.numbers),
            words=np.union1d(self.words, np.flatnonzero(where)),
        )

    def take(self, rows: Ints) -> "Column":
        """Only the rows at these ascending positions."""
        words = np.flatnonzero(np.isin(rows, self.words)) if len(self.words) else NO_WORDS
        lines = None if self.lines is None else self.lines[rows]
        return replace(
            self, cells=pick(self.cells, rows), numbers=self.numbers[rows], words=words, lines=lines
        )


@dataclass(frozen=True)
class Caption:
    """A further row of the header, such as each column's group or question."""

    label: str
    cells: dict[str, str]  # by the column's name
    is_above: bool = False  # it lies above the names


@dataclass(frozen=True)
class Frame:
    """The data rows of a table, before its columns have roles."""

    columns: list[Column]
    lines: Ints  # each row's number in the file, from 1
    has_header: bool
    how_read: dict[str, str]
    notes: list[Note]
    index: tuple[str, ...] = ()  # the columns that were a pandas index
    export: Export | None = None
    captions: list[Caption] = field(default_factory=list)
    caption_lines: list[int] = field(default_factory=list)  # below the names, and with no data
    declared_counts: tuple[int, int] = (0, 0)  # of descriptive columns and rows, as in GCT
    choices: list[Choice] = field(default_factory=list)
    pivoted_into: Ints | None = None  # for each row of the long table, its row here
    # For handing the rows back: by name, the columns' types, and cells that were since changed.
    forms: dict[str, Form] = field(default_factory=dict)
    originals: dict[str, pa.ChunkedArray] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        """The columns' names, in order."""
        return [column.name for column in self.columns]

    @cached_property
    def own(self) -> list[Column]:
        """The columns without the row numbers that a script has put in front of them."""
        for place, column in enumerate(self.columns[:-1]):
            unnamed = column.title.casefold() in ("", "x", "...1")
            is_index = self.has_header and (unnamed or is_a(column.title, "index"))
            if not (is_index and column.numbers[0] < 3 and (np.diff(column.numbers) >= 1).all()):
                return self.columns[place:]
        return self.columns[-1:]

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.names.index(name)]

    def noting(self, *notes: Note) -> "Frame":
        """The frame with more notes."""
        return replace(self, notes=[*self.notes, *notes])

    def choosing(self, choice: Choice) -> "Frame":
        """The frame with one more choice."""
        return replace(self, choices=[*self.choices, choice])

    def take(self, rows: Ints) -> "Frame":
        """Only the rows at these ascending positions."""
        if len(rows) == len(self.lines):
            return self
        return replace(self, columns=[c.take(rows) for c in self.columns], lines=self.lines[rows])

    def with_titles(self, titles: list[str]) -> "Frame":
        """The frame with these titles, and with the distinct names that follow from them."""
        names, notes = column_names(titles)
        parts = zip(self.columns, names, titles, strict=True)
        columns = [replace(column, name=name, title=title) for column, name, title in parts]
        return replace(self, columns=columns).noting(*notes)

    def without(self, rows: Flags | Ints, notes: list[Note]) -> "Frame":
        """The frame without these rows, and with the notes that say so."""
        return self.take(np.delete(np.arange(len(self.lines)), rows)).noting(*notes)


def from_grid(grid: Grid, settings: Reading) -> Frame:
    """Find the table in a grid, and parse its numbers."""
    missing = Missing(settings.missing_values)
    header_row = settings.header_row
    layout = find_layout(
        grid, known_header_row(grid) if header_row is None else header_row, missing
    )
    names, renamed = column_names(layout.names)
    columns, marks = grid_columns(grid, layout.rows, names, layout.names, settings)
    for place, column in enumerate(columns if layout.header is not None else []):
        heading = (grid.columns[place][layout.header].as_py() or "").lstrip("\ufeff")
        if heading != column.title == tidy(heading):
            columns[place] = replace(column, heading=heading)
    columns = [column for column in columns if column.title or not column.is_empty]
    markers = [grid.columns[0][0].as_py().strip(), columns[0].text_at(0)] if columns else []
    export = find_export(layout.names, markers)
    how_read = grid.how_read | {
        "Header": "none" if layout.header is None else f"row {layout.header + 1}"
    }
    if marks:
        how_read["Decimal mark"] = DECIMAL_MARKS[marks]
    notes = grid.notes + layout.notes + renamed
    frame = Frame(
        columns,
        layout.rows + 1,
        layout.header is not None,
        how_read,
        notes,
        export=export,
        choices=grid.choices,
        forms={names[place]: form for place, form in grid.forms.items()},
    )
    if export and export.counts_in_row_2:
        counts = [int(cell) for cell in grid.rows([1], 4)[0] if cell.isdigit()]
        return replace(
            frame, declared_counts=(counts[2], counts[3]) if len(counts) == 4 else (1, 0)
        )
    wide = layout.above[grid.fields[layout.above] >= max(3, len(grid.columns) - 1)]
    keyed, others = split_characteristics(grid.rows(wide[-MAX_ROWS_ABOVE:]) if len(wide) else [])
    above = [Caption(_label_of(row), dict(zip(names, row, strict=True)), True) for row in others]
    above += [Caption(key, dict(zip(names, row, strict=True))) for key, row in keyed.items()]
    return replace(frame, captions=above)


def grid_columns(
    grid: Grid, rows: Ints, names: list[str], titles: list[str], settings: Reading
) -> tuple[list[Column], str]:
    """These rows of a grid as columns, and the decimal marks that were found."""
    cells = [pick(column, rows) for column in grid.columns]
    if grid.stored is None:
        return text_columns(cells, names, titles, settings, grid.separator)
    # What a workbook holds as a number needs no interpreting.
    stored = np.ascontiguousarray(grid.stored[rows].T)
    written = [pc.if_else(np.isnan(own), c, pa.NA) for own, c in zip(stored, cells, strict=True)]
    columns, marks = text_columns(written, names, titles, settings, grid.separator)
    parts = zip(columns, cells, Missing(settings.missing_values).without_codes(stored), strict=True)
    return [replace(c, cells=t, numbers=np.fmax(c.numbers, own)) for c, t, own in parts], marks


def known_header_row(grid: Grid) -> int | None:
    """The header's row, from 1, if a known tool's signature is in the grid."""
    top = np.arange(min(len(grid.fields), VIEW_ROWS))
    for position, row in enumerate(grid.rows(top, VIEW_COLUMNS)):
        names = [cell for cell in row if not is_number(cell)] if filled(row) > 1 else []
        if export := find_export(names, row[:1] if position == 0 else []):
            return export.header_row or position + 1
    return None


def _label_of(row: list[str]) -> str:
    """The text that opens a row, as in GEO's `!Sample_source_name_ch1`, or else MS-DIAL's Class."""
    first = next((cell for cell in row if cell), "")
    return tidy(first).removeprefix("!Sample_") if row[0] or is_a(first, "group_row") else ""


def is_numeric(kind: pa.DataType) -> bool:
    """Whether it is a type of integer or float."""
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def typed_column(name: str, cells: pa.ChunkedArray, missing: Missing) -> Column:
    """A column whose file says what it holds: numbers, or else labels."""
    if is_numeric(cells.type):
        numbers = cells.cast(pa.float64(), safe=False).to_numpy()
        return Column(name, name, cells, missing.without_codes(numbers), NO_WORDS)
    cells = cells.cast(pa.string())
    words = np.flatnonzero(cells.is_valid().to_numpy())
    return Column(name, name, cells, np.full(len(cells), np.nan), words)


def column_names(titles: list[str], unnoted: int = 0) -> tuple[list[str], list[Note]]:
    """A distinct name for each column. The last `unnoted` are renamed without a note."""
    names = [title or f"column {number}" for number, title in enumerate(titles, 1)]
    return told_apart(names), distinct_names(names[: len(names) - unnoted], "column name")[1]


def text_columns(
    cells: list[pa.ChunkedArray],
    names: list[str],
    titles: list[str],
    settings: Reading,
    separator: str | None = ",",
) -> tuple[list[Column], str]:
    """Columns of text with the numbers in them, and the decimal marks that were found."""
    missing = Missing(settings.missing_values)
    parsed, marks = parse_columns(cells, names, missing, settings.decimal, separator)
    parts = zip(names, titles, cells, parsed, strict=True)
    return [Column(name, title, text, *found) for name, title, text, found in parts], marks
