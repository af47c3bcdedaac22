"""Delimited text to a grid: the encoding, the separator and the quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clustory.errors import UserError, listed
from clustory.reading.formats import decompress
from clustory.reading.formats.grid import Grid, from_rows, stack
from clustory.reading.layout.spelling import is_number
from clustory.reading.problems import NeedsSetting, quoted
from clustory.records.base import Choice
from clustory.settings import Reading

# Strictest first, since a table has too few words to show its language.
ENCODINGS = {"utf_16": "UTF-16", "utf_8": "UTF-8", "cp1252": "Windows-1252"}
# Almost any bytes are valid Windows-1252, but no Western text has the pairs of UTF-8, or
# the bytes and runs of Cyrillic and East Asian encodings.
NOT_WESTERN = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80|[\x82\x83]|[\x80-\xff]{4}")
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t ]*\n', re.IGNORECASE)
MARKUP = re.compile(rb"\s*<(!doctype|html|table|\?xml|meta|head)", re.IGNORECASE)
LINE = re.compile(rb"[^\n]*\n|[^\n]+")
BULK_BYTES, BULK_ROWS = 1_000_000, 100  # anything smaller gains nothing from Arrow's parser
EDGE = 50_000  # the bytes at each end that may hold titles and footnotes

csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, settings: Reading) -> Grid:
    """The cells of a text file."""
    text, encoding = as_utf8(decompress(path), settings.encoding)
    if MARKUP.match(text):
        raise UserError(
            "this is a web page or XML, not a table. Open it in a spreadsheet and save it as xlsx"
            " or CSV; if it was downloaded, check that you got the raw file."
        )
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    declared = SEPARATOR_LINE.match(text)
    if declared:
        text = text[declared.end() - 1 :]  # its line stays, so that the rows keep their numbers
    if settings.separator is not None:
        separator = _named_separator(settings.separator)
    else:
        separator = declared[1].decode() if declared else detect_separator(text)
    grid = _split(text, separator)
    if len(grid.columns) == 1 and text.startswith(b'"') and settings.separator is None:
        # A spreadsheet that failed to split the lines saves each as one quoted cell.
        text = "\n".join(grid.columns[0].to_pylist()).encode()
        separator = detect_separator(text)
        grid = _split(text, separator)
    if b'"' in text and len(grid.fields) < text.count(b"\n"):
        _refuse_open_quote(grid, separator)
    how_read = {
        "Format": "delimited text",
        "Encoding": encoding,
        "Separator": SEPARATORS.get(separator, separator),
    }
    if encoding == ENCODINGS["cp1252"] and settings.encoding is None:
        reason = "the text is not UTF-8; if its accents look wrong, try another, such as cp1250"
        grid = replace(grid, choices=[Choice("encoding", "cp1252", reason)])
    return replace(grid, how_read=how_read, separator=separator)


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Arrow parses bytes, so the text is kept as bytes. Also gives the encoding's name."""
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode(), encoding
        except (LookupError, UnicodeError) as error:
            raise UserError(
                f"`encoding: {encoding}` does not fit ({error}). Correct or remove that setting."
            ) from None
    matches = charset_normalizer.from_bytes(
        content[:EDGE] if content.isascii() else content,  # decoding a large file is slow
        cp_isolation=list(ENCODINGS),
        threshold=10,
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda each: list(ENCODINGS).index(each.encoding), default=None)
    if (
        match is None
        or (not match.bom and content.count(b"\0", 0, 200) > 10)
        or (match.encoding == "cp1252" and NOT_WESTERN.search(content))
    ):
        raise _undecodable(content)
    is_utf8 = match.encoding == "utf_8" and not match.bom  # then a large file need not be copied
    return content if is_utf8 else str(match).encode(), ENCODINGS[match.encoding]


def _undecodable(content: bytes) -> NeedsSetting:
    lines = enumerate(content.splitlines(), 1)
    rows = [f"row {row}" for row, line in lines if line.decode(errors="ignore").encode() != line]
    return NeedsSetting(
        f"the text is not UTF-8{f' in {listed(rows, 3)}' if rows else ''}. If a character there is"
        " damaged, type it again. If the whole file is in another `encoding`, name it, such as"
        " cp1252, cp1251, gbk or utf-16-le.",
        "encoding",
        choices=("utf-16-le", "gbk", "shift_jis", "cp1251"),
    )


def detect_separator(text: bytes) -> str:
    """The one that gives rows of equal length, and the most cells that are numbers."""
    lines = (line for line in _lines(text) if line.strip() and line[0] not in "#!")
    sample = list(islice(lines, 5))
    sample += islice(lines, min(200, EDGE // max(map(len, sample), default=1)))
    if len(sample) > 1 and "," not in sample[0] and all(is_number(x.strip()) for x in sample[1:]):
        return "\t"  # a single column, whose commas are decimal
    fits = {separator: _fit(sample, separator) for separator in SEPARATORS}
    # Commas may be decimal, so they must divide the header evenly too.
    if max(fits[separator][0] for separator in "\t;|") > 0.7 or fits[","][0] == 1 > fits[" "][0]:
        del fits[" "]  # names such as "Sample 1" would count in its favour
    return max(fits, key=lambda separator: sum(fits[separator]))


def _fit(lines: list[str], separator: str) -> tuple[float, float]:
    """The share of cells that are in rows of the usual length, and the share of numbers there."""
    rows = list(_records(lines, separator))
    cells: Counter[int] = Counter()
    for row in rows:
        cells[len(row)] += len(row)
    width = max(cells, key=cells.__getitem__, default=0)
    if width < 2:
        return 0, 0
    usual = [cell.strip() for row in rows if len(row) == width for cell in row[:30]]
    return cells[width] / cells.total(), sum(map(is_number, usual)) / len(usual)


def _named_separator(setting: str) -> str:
    by_name = {name: separator for separator, name in SEPARATORS.items()} | {"\\t": "\t"}
    separator = by_name.get(setting.lower(), setting)
    if len(separator) != 1 or separator in '"\r\n':
        raise UserError(
            f"`separator: {quoted(setting)}` must be one character, or tab or space. Correct it."
        )
    return separator


def _lines(text: bytes, start: int = 0, stop: int | None = None) -> Iterator[str]:
    lines = LINE.finditer(text, start, len(text) if stop is None else stop)
    return (line[0].decode() for line in lines)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":  # any run of blanks separates, and "# x y" names two columns
        lines = (re.sub(r"^# +", "#", line.replace("\t", " ").strip()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(text: bytes, separator: str) -> Grid:
    """Python's parser takes rows of any length. Arrow's is faster, for a large regular middle."""
    start = text.find(b"\n", EDGE) + 1
    stop = text.rfind(b"\n", 0, max(0, len(text) - EDGE)) + 1
    quotes = b'"' in text
    if (
        stop - start > BULK_BYTES
        and text.count(b"\n", start, start + 20 * BULK_BYTES) > BULK_ROWS
        and separator.isascii()
        and text.count(b'"', 0, start) % 2 == text.count(b'"', stop) % 2 == 0
        and not (quotes and f'{separator} "'.encode() in text)
        and not (separator == " " and b"  " in text)
    ):
        head = list(_records(_lines(text, 0, start), separator))
        width = len(next(_records(_lines(text, start), separator)))
        if middle := _split_in_bulk(memoryview(text)[start:stop], separator, width, quotes):
            tail = list(_records(_lines(text, stop), separator))
            return stack([from_rows(head), middle, from_rows(tail)])

    records = _records(_lines(text), separator)
    parts = [from_rows(list(islice(records, 1000)))]
    while batch := list(islice(records, 1 + 2_000_000 // max(1, len(parts[0].columns)))):
        parts.append(from_rows(batch))
    return stack(parts) if len(parts) > 1 else parts[0]


def _split_in_bulk(content: memoryview, separator: str, width: int, quotes: bool) -> Grid | None:
    """None if the rows differ in length."""
    names = [str(position) for position in range(max(1, width))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=quotes, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return Grid(table.columns, np.full(len(table), len(names)))


def _refuse_open_quote(grid: Grid, separator: str) -> None:
    """A quote that is never closed joins the rows after it into one cell."""
    separators = max(1, int(np.median(grid.fields)) - 1)
    for column in grid.columns:
        for row in np.flatnonzero(pc.match_substring(column, "\n").to_numpy()):
            first, rest = column[row].as_py().split("\n", 1)
            if rest.count(separator) < separators or not (separator in first or "\n" in rest):
                continue
            # Paragraphs of free text have commas too, but not a row's number of them on each line.
            like_rows = [line.count(separator) == separators for line in rest.splitlines() if line]
            ends_the_file = row == len(column) - 1 and rest.endswith("\n")
            is_whole = grid.fields[row] == separators + 1 and not ends_the_file
            if not is_whole or 2 * sum(like_rows) >= len(like_rows):
                raise UserError(
                    f"row {row + 1:,} opens a quotation mark before {quoted(first[:30])} that runs"
                    " on into the rows below. Close it or remove it."
                )
