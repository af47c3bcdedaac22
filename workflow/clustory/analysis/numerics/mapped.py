"""Arrays too large to hold: each is a file that is mapped, and read a block at a time.

They are ordinary arrays, so any code works on them. Code that goes through `matrices` also lets go
of each block that it has read, and so its memory does not follow the file.
"""

import mmap
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import pairwise
from pathlib import Path
from typing import IO, Any
from uuid import uuid4
from weakref import WeakSet

import numpy as np
from numpy.lib import format as npy
from numpy.lib.array_utils import byte_bounds

from clustory.files import remove
from clustory.limits import MAX_SHARES, MIN_MAPPED_BYTES

MAPPED_AHEAD = 2**22  # a system maps the pages round each one that is read
_scratch: list[Path] = []
_shares = ContextVar("shares", default=1)
_kept: WeakSet[mmap.mmap] = WeakSet()
_read_bytes = 0


@contextmanager
def scratch_in(folder: Path) -> Iterator[None]:
    """Keep new files here for a while, where `save` can link to them, and not in TMPDIR."""
    remove(folder)
    _scratch.append(folder)
    try:
        yield
    finally:
        shutil.rmtree(_scratch.pop(), ignore_errors=True)  # NFS keeps a file while it is mapped


@contextmanager
def shared_among(count: int) -> Iterator[None]:
    """For a while, so many arrays are held at once, and each is large at its share of the limit."""
    before = _shares.set(min(count, MAX_SHARES))
    try:
        yield
    finally:
        _shares.reset(before)


def is_large(size: float) -> bool:
    """Whether an array of so many bytes is too large to hold."""
    return size * _shares.get() >= MIN_MAPPED_BYTES


class Spool:
    """Joins blocks of rows: in memory, or in a file if about `expected_bytes` are too many.

    If it is `turned`, the blocks' rows are the result's columns.
    """

    def __init__(self, expected_bytes: float, turned: bool = False) -> None:
        self._blocks: list[np.ndarray] = []
        # What a job makes is mostly saved, and is then best written only once.
        self._file = _new_file() if is_large(expected_bytes * (8 if _scratch else 1)) else None
        self._rows, self._turned = 0, turned
        self._writer = ThreadPoolExecutor(1)  # it writes one block while the next is made
        self._writing: Future[int] | None = None

    @property
    def is_held(self) -> bool:
        """If so, a single block is not copied."""
        return self._file is None

    def append(self, block: np.ndarray) -> None:
        """Add rows. The result has the widest of the blocks' types."""
        if self._file is None:
            self._blocks.append(block)
            return
        if not self._blocks:
            self._blocks.append(block[:0].copy())
            self._write_header(self._file)
        if not np.can_cast(block.dtype, self._blocks[0].dtype):
            before = self._joined()
            self._file, self._blocks, self._rows = _new_file(), [], 0
            for some in np.array_split(before, before.nbytes // MAPPED_AHEAD + 1):
                self.append(some.astype(block.dtype))
                release(some)
        self._wait()
        content = np.ascontiguousarray(block, self._blocks[0].dtype).data
        self._writing = self._writer.submit(self._file.write, content)
        self._rows += len(block)

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def finish(self) -> np.ndarray:
        """All the rows, which may be changed in place."""
        with self._writer:
            return self._joined().T if self._turned else self._joined()

    def _joined(self) -> np.ndarray:
        if self._file is None:
            return self._blocks[0] if len(self._blocks) == 1 else np.concatenate(self._blocks)
        with self._file as file:
            self._wait()
            shape, order = self._write_header(file), "CF"[self._turned]
            whole = np.memmap(file, self._blocks[0].dtype, "r+", file.tell(), shape, order)  # type: ignore[call-overload]
            return np.asarray(whole.T if self._turned else whole)

    def _write_header(self, file: IO[bytes]) -> tuple[int, ...]:
        """That of a .npy file, whose length does not depend on the number of rows."""
        shape = (self._rows, *self._blocks[0].shape[1:])[:: -1 if self._turned else 1]
        file.seek(0)
        header = npy.header_data_from_array_1_0(self._blocks[0])
        npy.write_array_header_1_0(file, header | {"shape": shape, "fortran_order": self._turned})
        file.flush()
        return shape


def kept_together(arrays: Iterable[np.ndarray], expected_bytes: float) -> list[np.ndarray]:
    """The same one-dimensional arrays: as parts of one file, if they are too many to hold.

    Arrow hides which file a buffer is in, so whoever reads these reports that to `have_read`.
    """
    if not is_large(expected_bytes):
        return list(arrays)
    spool, kinds, ends = Spool(expected_bytes), [], [0]
    for array in arrays:
        spool.append(np.ascontiguousarray(array).view(np.uint8))
        spool.append(np.zeros(-array.nbytes % 8, np.uint8))  # so that the next one is aligned
        kinds.append((array.dtype, len(array)))
        ends.append(ends[-1] + array.nbytes + -array.nbytes % 8)
    _kept.add(_mapping_of(whole := spool.finish()).base)
    parts = zip(pairwise(ends), kinds, strict=True)
    return [whole[start:end].view(dtype)[:length] for (start, end), (dtype, length) in parts]


def have_read(count: int) -> None:
    """Let go of all that `kept_together` has mapped, each time that enough bytes have been read."""
    global _read_bytes
    _read_bytes += count
    if _read_bytes > MIN_MAPPED_BYTES / 2:
        _read_bytes = 0
        for mapping in list(_kept):
            mapping.madvise(mmap.MADV_DONTNEED)


def _new_file() -> IO[bytes]:
    if not _scratch:
        return tempfile.TemporaryFile()
    _scratch[-1].mkdir(parents=True, exist_ok=True)
    return (_scratch[-1] / f"{uuid4().hex}.npy").open("x+b")


def _mapping_of(array: np.ndarray) -> Any:
    """The `np.memmap` of which this is a view, if any."""
    base: Any = array
    while isinstance(base, np.ndarray) and not isinstance(base.base, mmap.mmap):
        base = base.base
    return base if isinstance(base, np.memmap) else None


def is_mapped(array: np.ndarray) -> bool:
    """Whether it is part of a file that is too large to hold."""
    whole = _mapping_of(array)
    return whole is not None and is_large(whole.nbytes)


def release(view: np.ndarray) -> None:
    """Stop holding these values in memory, if they are mapped. They can be read again."""
    if view.size and is_mapped(view):
        whole = _mapping_of(view)
        low, high = (each - byte_bounds(whole)[0] + whole.offset for each in byte_bounds(view))
        start = max(low // MAPPED_AHEAD - 1, 0) * MAPPED_AHEAD
        whole.base.madvise(mmap.MADV_DONTNEED, start, high + MAPPED_AHEAD - start)


def save(array: np.ndarray, file: Path) -> None:
    """As `np.save`. An array that is a whole .npy file already gets a link to that."""
    whole = _mapping_of(array)
    is_whole = whole is not None and whole.__array_interface__ == array.__array_interface__
    if is_whole and whole.filename:
        with suppress(OSError):  # some file systems have no links
            file.hardlink_to(whole.filename)
    if not file.exists():
        np.save(file, array, allow_pickle=False)
