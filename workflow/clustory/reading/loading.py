"""Hands an input to the reader of its format."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from clustory.errors import UserError
from clustory.reading.formats import FORMATS, format_of, typed
from clustory.reading.formats.grid import Grid
from clustory.reading.formats.workbook import read_sheets
from clustory.reading.layout.frame import Frame, from_grid
from clustory.records.data import Table
from clustory.settings import Reading

MATRIX_FORMATS = ("hdf5", "mtx")


def load(settings: Reading, data: object, optional_sheet: bool = False) -> Frame | Table:
    """Named columns, or a finished table if the format says what its numbers are.

    With `optional_sheet`, `sheet` may be meant for another file, so a lone sheet is read anyway.
    """
    if data is not None:
        return _from_memory(data, settings)
    path = Path(settings.path)
    if optional_sheet and format_of(path) == "workbook" and len(grids := read_sheets(path)) == 1:
        return from_grid(next(iter(grids.values())), settings)
    content = read_file(path, settings)
    return from_grid(content, settings) if isinstance(content, Grid) else content


def read_file(path: Path, settings: Reading) -> Grid | Frame | Table:
    """What the reader of the file's format makes of it."""
    reader = resolve_name(f"clustory.reading.formats.{FORMATS[format_of(path)].reader}")
    content: Grid | Frame | Table = reader(path, settings)
    return content


def _from_memory(data: Any, settings: Reading) -> Frame | Table:
    from clustory.reading.formats import singlecell  # a CSV file need not wait for HDF5 to load

    if isinstance(data, pd.DataFrame):
        return typed.from_dataframe(data, settings)
    if "anndata" in sys.modules and isinstance(data, sys.modules["anndata"].AnnData):
        return singlecell.from_anndata(data, settings)
    if not (isinstance(data, np.ndarray) or issparse(data)):
        raise UserError(
            f"a {type(data).__name__} cannot be read as a table. Give a path, a pandas DataFrame,"
            " a 2-D NumPy or SciPy array, or an AnnData."
        )
    if data.ndim != 2:
        raise UserError(
            f"the array has the shape {data.shape}. Give one with two axes: observations by"
            " variables."
        )
    if data.dtype.kind in "OU":
        return typed.from_dataframe(pd.DataFrame(data, columns=[""] * data.shape[1]), settings)
    return singlecell.from_array(data, settings)
