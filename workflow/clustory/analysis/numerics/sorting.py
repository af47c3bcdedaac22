"""Sorting many runs of numbers at once."""

from itertools import pairwise

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Flags, Floats, Ints


def sorted_within(starts: Ints, values: Floats) -> tuple[Ints, Floats]:
    """The stable order that sorts the values from each start to the next, and the sorted values.

    Sorting integers that hold a value and its place is several times faster than `argsort`. They
    have room only for single precision, so a run for which that was too coarse is sorted again.
    """
    order = _as_keys(values)
    for start, end in pairwise(starts.tolist()):
        order[start:end].sort()
    ordered, too_coarse = _unpack(order, starts, values)
    for run in np.flatnonzero(too_coarse):
        part = slice(starts[run], starts[run + 1])
        mended = np.argsort(ordered[part], kind="stable")
        order[part], ordered[part] = order[part][mended], ordered[part][mended]
    return order, ordered


@kernel
def _as_keys(values: Floats) -> Ints:
    bits, keys = values.astype(np.float32).view(np.int32), np.empty(len(values), np.int64)
    for i in range(len(values)):
        # The bits of negative numbers are in reverse order.
        keys[i] = np.int64(bits[i] ^ ((bits[i] >> 31) & (2**31 - 1))) << 32 | i
    return keys


@kernel
def _unpack(keys: Ints, starts: Ints, values: Floats) -> tuple[Floats, Flags]:
    """Leave only the places in `keys`. Returns their values, and which runs are out of order."""
    ordered, falls = np.empty(len(values)), np.zeros(len(starts) - 1, np.bool_)
    for i in range(len(keys)):
        keys[i] &= 2**32 - 1
        ordered[i] = values[np.uintp(keys[i])]
    for run in range(len(falls)):
        part, any_falls = ordered[starts[run] : starts[run + 1]], False
        for i in range(len(part) - 1):
            any_falls |= part[i + 1] < part[i]
        falls[run] = any_falls
    return ordered, falls
