"""A DataFrame as it was when it was read, for handing back later."""

import numpy as np
import pandas as pd

from clustory.limits import MAX_LABELLED_COLUMNS
from clustory.records.data import Table


def snapshot(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """A copy that the caller's later changes do not reach, in as little memory as may be.

    The table has its own copy of each measurement, and a column that equals one shares it.
    """
    if frame.shape[1] > MAX_LABELLED_COLUMNS:  # its cells are never handed back
        return frame
    read = dict(zip(table.variables, table.values.T, strict=True))
    columns = {}
    for place, (name, column) in enumerate(frame.items()):
        own = read.get(str(name))
        is_same = (
            own is not None
            and column.dtype == own.dtype
            and np.array_equal(own, column, equal_nan=True)
        )
        columns[place] = pd.Series(
            own if is_same else column.array, dtype=column.dtype, copy=not is_same
        )
    kept = pd.DataFrame(columns, copy=False)
    kept.index, kept.columns = frame.index.copy(), frame.columns.copy()
    return kept
