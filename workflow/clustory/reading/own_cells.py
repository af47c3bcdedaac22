"""The user's cells as they came, before any of them was interpreted."""

import numpy as np
import pyarrow as pa

from clustory.errors import UserError
from clustory.files import checksum
from clustory.limits import MAX_LABELLED_COLUMNS
from clustory.reading.columns.strays import is_zero_padded
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.loading import load
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import files_in
from clustory.reading.vocabulary import extended_by
from clustory.records.data import Table
from clustory.records.origin import Origin
from clustory.settings import Reading

MAX_KEPT_CELLS = 2_000_000


def origin_of(loaded: Frame, rows: Frame, final: Frame, table: Table, path: str | None) -> Origin:
    """Trace a table's observations back to its input.

    Args:
        loaded: The input as it was loaded.
        rows: The same columns, without further header rows, totals and the like.
        final: `rows`, pivoted if they are long. Each of its rows is an observation.
        table: What `final` became.
        path: The file, or None for a table in memory, all of whose rows are handed back.
    """
    observations = np.full(len(loaded.lines), -1, dtype=np.int32)
    owners = np.arange(len(rows.lines)) if final.pivoted_into is None else final.pivoted_into
    observations[np.searchsorted(loaded.lines, rows.lines)] = owners
    kept = np.flatnonzero(~np.isin(loaded.lines, rows.caption_lines if path else []))
    ids = {role.name for role in table.roles if role.role == "id"}
    width = len(loaded.columns)
    is_small = width <= MAX_LABELLED_COLUMNS and width * len(loaded.lines) <= MAX_KEPT_CELLS
    return Origin(
        rows=kept,
        observations=observations[kept],
        titles=[column.title if rows.has_header else column.name for column in rows.columns],
        decimals=[c.mark if c.name not in ids and _holds_numbers(c) else "" for c in rows.columns],
        cells=as_bytes(_cells_of(loaded)) if is_small else None,
        checksums=[] if is_small or not path else list(map(checksum, files_in(path))),
        forms={p: loaded.forms[n] for p, n in enumerate(loaded.names) if n in loaded.forms},
    )


def own_cells(origin: Origin, settings: Reading, data: object) -> list[pa.ChunkedArray]:
    """Each column's cells in the origin's rows. `settings` and `data` are those that were read."""
    if origin.cells is not None:
        cells = pa.ipc.open_file(pa.py_buffer(origin.cells)).read_all()
    else:
        with naming_the_file(settings.path), extended_by(settings.vocabulary):
            if data is None and list(map(checksum, files_in(settings.path))) != origin.checksums:
                raise UserError(
                    "it has changed or moved since it was analysed, so its rows cannot be"
                    " labelled. Put it back, or analyse it again."
                )
            loaded = load(settings, data, optional_sheet=True)
        assert isinstance(loaded, Frame)
        cells = _cells_of(loaded)
    return list((cells if len(origin.rows) == len(cells) else cells.take(origin.rows)).columns)


def _holds_numbers(column: Column) -> bool:
    return column.count > len(column.words) and not (column.doubt or is_zero_padded(column))


def _cells_of(frame: Frame) -> pa.Table:
    cells = [frame.originals.get(column.name, column.cells) for column in frame.columns]
    return pa.Table.from_arrays(cells, frame.names)


def as_bytes(cells: pa.Table) -> np.ndarray:
    """The cells as an Arrow file, which a record can hold."""
    file = pa.BufferOutputStream()
    with pa.ipc.new_file(file, cells.schema) as writer:
        writer.write_table(cells.combine_chunks())
    return np.frombuffer(file.getvalue(), np.uint8)
