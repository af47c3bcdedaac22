"""Sparse matrices in files, which give any block of their rows without being held whole."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse
from scipy.io import mminfo, mmread
from xopen import xopen

from clustory.analysis.numerics import mapped
from clustory.analysis.numerics.parallel import blocks
from clustory.analysis.numerics.sparse import run_of_rows
from clustory.reading.problems import damaged_as

PARTS = "data", "indices", "indptr"
PIECE_VALUES, LINE_BYTES = 2**22, 14
BLANK_LINE = re.compile(rb"\n[ \t\r]*(?=\n)")


class StoredRows:
    """A CSR matrix in an HDF5 group, as both h5ad and 10x store it, which is read when sliced."""

    def __init__(self, group: Any, shape: tuple[int, ...]) -> None:
        self.data, self.indices, self.indptr = group["data"], group["indices"], group["indptr"][:]
        self.shape, self.dtype, self.size = shape, self.data.dtype, self.data.size

    def __getitem__(self, rows: slice) -> sparse.csr_array:
        return run_of_rows(self, rows)

    def transposed(self) -> "Scattered":
        """With its columns as rows."""
        shape, step = (
            self.shape[::-1],
            _piece_values(self.shape) * self.shape[0] // (self.size or 1),
        )

        def piece(rows: slice) -> sparse.csr_array:
            own = self[rows].T.tocsr()
            return sparse.csr_array((own.data, own.indices + rows.start, own.indptr), shape)

        return Scattered(map(piece, blocks(self.shape[0] or 1, step + 1)), shape, self.size)


class Scattered:
    """The sum of `pieces`, each of which has some of the `size` entries, from any of the rows."""

    def __init__(self, pieces: Iterable[sparse.csr_array], shape: tuple[int, ...], size: int):
        arrays = (getattr(piece, name) for piece in pieces for name in PARTS)
        kept = iter(mapped.kept_together(arrays, 12 * size))
        groups = (dict(zip(PARTS, x, strict=True)) for x in zip(kept, kept, kept, strict=True))
        self._pieces = [StoredRows(group, shape) for group in groups]
        self.shape, self.dtype = shape, self._pieces[0].dtype
        self.size = sum(piece.size for piece in self._pieces)

    def __getitem__(self, rows: slice) -> sparse.csr_array:
        found = []
        for piece in self._pieces:
            own = piece[rows].tocoo(copy=True)
            found.append((own.data, own.row, own.col))
            mapped.have_read(len(PARTS) * mapped.MAPPED_AHEAD)
        data, *places = map(np.concatenate, zip(*found, strict=True))
        return sparse.csr_array((data, places), own.shape)


def _piece_values(shape: tuple[int, ...]) -> int:
    """Each piece has a pointer for every row, and those should not outweigh its values."""
    return max(PIECE_VALUES, 4 * max(shape))


class MatrixMarket:
    """A `.mtx` file. SciPy reads only whole ones, so it gets each run of lines as a file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._opened() as (_, head):
            height, width, self.size, layout, *_ = mminfo(io.BytesIO(b"".join(head)))
        self.shape, self.is_dense = (height, width), layout == "array"

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], tuple[bytes, bytes]]]:
        """The file at its first value, with its banner and its line of sizes."""
        # Each decompressor has its own errors.
        with damaged_as("a Matrix Market file", Exception), xopen(self._path, "rb", threads=0) as x:
            yield x, (x.readline(), next((y for y in x if y.strip()[:1] not in b"%"), b""))

    def read(self, transposed: bool) -> Any:
        """An array if the file lists every value, and otherwise a `Scattered`."""
        order = -1 if transposed else 1
        with self._opened() as (file, head):
            if self.is_dense:
                return mmread(io.BytesIO(b"".join([*head, file.read()]))).transpose((0, 1)[::order])
            pieces = ((x.T if transposed else x).tocsr() for x in self._pieces(file, head[0]))
            return Scattered(pieces, self.shape[::order], self.size)

    def _pieces(self, file: IO[bytes], banner: bytes) -> Iterator[sparse.coo_array]:
        """The last must have all the entries that are left, so a file that was cut is refused."""
        left, wanted, is_last = self.size, LINE_BYTES * _piece_values(self.shape), False
        while not is_last:
            text = file.read(wanted) + file.readline()
            is_last = len(text) < wanted
            count = left if is_last else _lines_with_text(text)
            sizes = b"%d %d %d\n" % (*self.shape, count)
            yield mmread(io.BytesIO(banner + sizes + text), spmatrix=False)
            left -= count


def _lines_with_text(text: bytes) -> int:
    return text.count(b"\n") + 1 - len(BLANK_LINE.findall(b"\n" + text + b"\n"))
