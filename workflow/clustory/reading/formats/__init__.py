"""The table of file formats, and which of them a file has.

A new format is a function in this package and a line in `FORMATS`. The function takes
`(path: Path, settings: Reading)` and returns one of these:

- a `Grid` of text cells (`grid.from_rows`), in which the table is then looked for;
- a `Frame` of named columns (`typed.from_dataframe`), which are then given roles;
- a finished `Table`, if the format says what its numbers are.
"""

import io
import re
from dataclasses import dataclass
from pathlib import Path

from xopen import xopen

from clustory.errors import UserError, nearest
from clustory.reading.problems import damaged_as
from clustory.reading.sources import MTX_NAME, parquet_parts

SIGNATURE_BYTES = 128


@dataclass(frozen=True)
class Format:
    """How a format is recognised and read.

    Attributes:
        reader: `module:function` in this package. It is named and not imported, since the
            Snakefile needs this table and must start without pandas or Arrow.
        signature: A regular expression for a file's first bytes.
        name: A regular expression for a file's whole name, in any letter case.
        growth: The memory that reading takes for each byte of the file, if it is neither text nor
            has an estimate of its own in `sizes.py`.
    """

    reader: str
    signature: bytes = b"(?!)"
    name: str = "(?!)"
    growth: int | None = None


# The first that matches decides, so signatures stand before names, which may be wrong.
FORMATS = {
    "workbook": Format("workbook:read_workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    # Without the control byte, PAR1 is a gene.
    "parquet": Format("typed:read_parquet", rb"PAR1[\x00-\x08\x0e-\x1f]"),
    "hdf5": Format("singlecell:read_hdf5", rb"\x89HDF"),
    "spss": Format("statistical:read_spss", rb"\$FL[23]@", growth=150),
    "stata": Format("statistical:read_stata", rb"<stata_dta>", r".*\.dta", growth=60),
    "fcs": Format("cytometry:read_fcs", rb"FCS[23]\.\d {4}", growth=20),
    "adat": Format("adat:read_adat", rb"(!Checksum\t\w+\s+)?\^HEADER", r".*[._]adat(\.txt)?\.gz"),
    "mtx": Format("singlecell:read_mtx", name=MTX_NAME.pattern),
    "text": Format("delimited:read_delimited"),  # any other file
}
UNSUPPORTED = {
    ".rds": "an R object",
    ".rdata": "an R workspace",
    ".rda": "an R workspace",
    ".sas7bdat": "a SAS file",
    ".pkl": "a pickle",
    ".npy": "a NumPy array",
    ".json": "JSON",
    ".feather": "a Feather file",
    ".numbers": "a Numbers document",
    ".pdf": "a PDF",
    ".zip": "a zip archive",
    ".tar": "a tar archive",
}


def format_of(path: Path) -> str:
    """The key in `FORMATS` of a file or folder."""
    if path.is_dir():
        return "parquet" if parquet_parts(path) else "mtx"
    try:
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
    except FileNotFoundError:
        guess = nearest(path.name, [other.name for other in path.parent.glob("*")])
        advice = f"Did you mean {guess}?" if guess else "Check the path."
        raise UserError(f"there is no such file. {advice}") from None
    except OSError as error:
        raise UserError(f"cannot be opened ({error.strerror}). Check its permissions.") from None
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    named = [kind for kind, each in FORMATS.items() if re.fullmatch(each.name, path.name, re.I)]
    if suffix in UNSUPPORTED and not named:
        raise UserError(
            f"this is {UNSUPPORTED[suffix]}, which clustory does not read."
            " Unpack it, or export the table as CSV, xlsx or Parquet."
        )
    found = (
        kind for kind, each in FORMATS.items() if kind in named or re.match(each.signature, start)
    )
    return next(found, "text")


def decompress(path: Path) -> bytes:
    """A file's bytes, decompressed if its content is gzip, bzip2, xz or Zstandard."""
    content = io.BytesIO(path.read_bytes())
    # Each decompressor has its own errors.
    with damaged_as("a compressed file", Exception), xopen(content, "rb", threads=0) as file:
        return file.read()
