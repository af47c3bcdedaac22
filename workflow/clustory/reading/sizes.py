"""The memory that reading a file will take, judged without reading it.

The Snakefile imports this module, so a format's library is imported only for a file that needs it.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

from xopen import xopen

from clustory.limits import MAX_HELD_BYTES, MAX_SHARES
from clustory.reading.formats import FORMATS, format_of

SAMPLE_BYTES = 2**18
ENOUGH_TEXT, MAX_TEXT = 2**23, 2**30  # how much is decompressed to learn the ratio
SEPARATOR = re.compile(rb"[,;\t|\n]| +")
COLUMN_BYTES = 5_000  # the objects that stand for one column, however short it is
ROW_BYTES = 200  # its id, or in a long table the codes that pivot it
SHEET_CELL_BYTES = 64  # even for an empty cell between the first and the last that is used


@cache
def reading_megabytes(file: Path, stacked: int = 1) -> float:
    """That of one among so many `stacked` files, which share what may be held.

    A damaged file is judged by its size alone; the job that reads it will say what is wrong.
    """
    most = MAX_HELD_BYTES / min(stacked, MAX_SHARES)
    estimates: dict[str, Callable[[Path], float]] = {
        "parquet": partial(_parquet_bytes, most),
        "hdf5": partial(_hdf5_bytes, most),
        "mtx": partial(_mtx_bytes, most),
        "workbook": _workbook_bytes,
    }
    with suppress(Exception):  # each format's library has its own errors
        kind = format_of(file)
        if growth := FORMATS[kind].growth:
            return growth * file.stat().st_size / 1e6
        return estimates.get(kind, _text_bytes)(file) / 1e6
    return 10 * file.stat().st_size / 1e6


def workbook_cells(file: Path) -> int:
    """How many cells the largest sheet of an xlsx file spans, or 0 if the file does not say."""
    spans = [0]
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(file) as book:
        for name in (name for name in book.namelist() if name.startswith("xl/worksheets/")):
            with book.open(name) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                width = reduce(lambda total, letter: 26 * total + letter - 64, corner[1], 0)
                spans.append(width * int(corner[2]))
    return max(spans)


def _text_bytes(file: Path) -> float:
    """The text is held a few times over, and each cell as an offset and as a number."""
    with file.open("rb") as raw:
        start = io.BytesIO(raw.read(ENOUGH_TEXT))
    with xopen(start, "rb", threads=0) as text:
        head = sample = text.read(SAMPLE_BYTES)
        size, before = len(head), start.tell()
        expansion = 0.0
        # A decompressor reads ahead. When it reads again, all that it had before has come out.
        with suppress(EOFError):
            while not expansion and size < MAX_TEXT and (piece := text.read(SAMPLE_BYTES)):
                size, sample = size + len(piece), piece
                head += piece if head.count(b"\n") < 3 and size <= ENOUGH_TEXT else b""
                if start.tell() > before and size > ENOUGH_TEXT:
                    expansion = size / before
                before = start.tell()
    expansion = expansion or size / max(before, 1)
    held = 18 * len(SEPARATOR.findall(sample)) + ROW_BYTES * sample.count(b"\n")
    per_byte = 3 + held / max(len(sample), 1)
    columns = max(len(SEPARATOR.findall(line)) for line in head.split(b"\n", 50)[:50])
    return file.stat().st_size * expansion * per_byte + columns * COLUMN_BYTES


def _parquet_bytes(most: float, file: Path) -> float:
    import pyarrow.parquet

    about = pyarrow.parquet.read_metadata(file)
    kinds = [about.schema.column(n).physical_type for n in range(about.num_columns)]
    numeric = sum(kind in ("DOUBLE", "FLOAT", "INT32", "INT64") for kind in kinds)
    groups = map(about.row_group, range(about.num_row_groups))
    texts = [place for place, kind in enumerate(kinds) if kind == "BYTE_ARRAY"]
    text = sum(group.column(n).total_uncompressed_size for group in groups for n in texts)
    # Numbers are held as stored, as doubles and as a matrix, until they are so many that files take
    # them. A few columns are then read at once.
    numbers = min(32 * about.num_rows * numeric, most + 8 * 16 * about.num_rows)
    others = about.num_rows * (24 * (len(kinds) - numeric) + numeric / 8 + ROW_BYTES)
    return float(numbers + others + 2 * text + 2 * COLUMN_BYTES * len(kinds))


def _hdf5_bytes(most: float, file: Path) -> float:
    """The largest array stands for the matrix. Only one in an old layout is read whole."""
    import h5py

    def note(name: str, item: Any) -> None:
        size = 24.0 * (getattr(item, "size", 0) or 0)
        rows = ROW_BYTES * len(item) if name.endswith(("indptr", "barcodes")) else 0
        sizes.append((size if is_old else min(size, most)) + 3 * rows)

    sizes = [0.0]
    with h5py.File(file) as content:
        is_old = "obs" in content and "encoding-type" not in content.attrs
        content.visititems(note)
    return max(sizes)


def _mtx_bytes(most: float, file: Path) -> float:
    """Unless it lists every value, it is read in pieces."""
    from clustory.reading.formats.stored_matrices import MatrixMarket

    matrix = MatrixMarket(file)
    held = 32 * matrix.size if matrix.is_dense else min(64 * matrix.size, most)
    return float(held + 3 * ROW_BYTES * max(matrix.shape))


def _workbook_bytes(file: Path) -> float:
    with zipfile.ZipFile(file) as book:
        unpacked = sum(part.file_size for part in book.infolist())
    return 6.0 * unpacked + SHEET_CELL_BYTES * workbook_cells(file)
