"""SomaScan's ADAT: samples in rows, with the aptamers described in a block above their values."""

import re
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from clustory.errors import UserError
from clustory.reading.formats.delimited import read_delimited
from clustory.reading.formats.grid import Grid
from clustory.settings import Reading


def read_adat(path: Path, settings: Reading) -> Grid:
    """The table under one header, whose aptamers are named as in SomaDataIO: `seq.10000.28`."""
    grid = read_delimited(path, settings.model_copy(update={"separator": "tab"}))
    first = grid.columns[0].to_pylist()
    start = first.index("^TABLE_BEGIN") + 1 if "^TABLE_BEGIN" in first else len(first)
    header = next((row for row in range(start, len(first)) if first[row]), start - 1)
    *described, names = grid.rows(range(start, header + 1)) or [[]]
    aptamers = next((row for row in described if "SeqId" in row), None)
    if aptamers is None:
        raise UserError("this ADAT file has no table with a row of SeqIds. Download it again.")
    left = aptamers.index("SeqId") + 1
    names[left:] = [re.sub(r"(\d+)-(\d+)(_\d+)?", r"seq.\1.\2", each) for each in aptamers[left:]]
    blanks = [""] * header  # so that the rows keep their numbers
    columns = [
        pa.chunked_array([pa.array([*blanks, name]), *column.slice(header + 1).chunks])
        for name, column in zip(names, grid.columns, strict=True)
    ]
    fields = grid.fields.copy()
    fields[header] = fields[start]
    return replace(grid, columns=columns, fields=fields, how_read={"Format": "ADAT"})
