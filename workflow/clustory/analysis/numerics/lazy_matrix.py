"""A matrix that is never stored: each block of rows is computed when it is read.

Writing a large matrix takes longer than transforming it again, so only the last one is written.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from clustory.analysis.numerics.sparse import run_of_rows
from clustory.records.base import Ints

Rows = slice | Ints


@dataclass(frozen=True)
class LazyMatrix:
    """The passes of `matrices` take it, and `matrices.computed` stores it."""

    source: Any  # an array, a csr_array or another of these
    make: Callable[[Any, Rows], Any]  # from a block of the source, and which rows those are
    shape: tuple[int, int]
    size: int  # how many values it holds
    dtype: np.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Rows) -> Any:
        """A new array or csr_array, which may be changed."""
        if isinstance(self.source, csr_array) and isinstance(rows, slice):
            return self.make(run_of_rows(self.source, rows), rows)
        return self.make(self.source[rows], rows)

    def then(self, change: Callable[[Any, Rows], object]) -> "LazyMatrix":
        """With each block changed in place as well."""

        def make(block: Any, rows: Rows) -> Any:
            change(block, rows)
            return block

        return LazyMatrix(self, make, self.shape, self.size, self.dtype)
