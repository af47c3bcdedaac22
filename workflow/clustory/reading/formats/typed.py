"""Tables whose columns have types: a DataFrame, and Parquet."""

import datetime
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from clustory.analysis.numerics.mapped import kept_together
from clustory.analysis.numerics.parallel import blocks
from clustory.errors import UserError
from clustory.reading.columns.names import tidy
from clustory.reading.exports import find_export
from clustory.reading.formats.cell_forms import FORMS
from clustory.reading.layout.frame import (
    Column,
    Frame,
    column_names,
    is_numeric,
    text_columns,
    typed_column,
)
from clustory.reading.layout.numbers import NO_WORDS
from clustory.reading.layout.spelling import Missing
from clustory.reading.problems import damaged_as
from clustory.reading.sources import parquet_parts
from clustory.records.origin import Form
from clustory.settings import Reading

VALUES_AT_ONCE = 2**23


def read_parquet(path: Path, settings: Reading) -> Frame:
    """A Parquet file or folder. What pandas saved as the index is the index again."""
    with damaged_as("Parquet", pa.ArrowException, OSError):
        table = _joined_parts(path) if path.is_dir() else _one_part(path)
        data = table.to_pandas(types_mapper=pd.ArrowDtype)
    return replace(from_dataframe(data, settings), how_read={"Format": "Parquet"})


def from_dataframe(data: pd.DataFrame, settings: Reading) -> Frame:
    """The index, unless it is the default counter, and then the columns."""
    if 0 in data.shape:
        raise UserError("there are no data rows or no columns. Give a table with its values.")
    levels = _index_columns(data.index)
    titles = [tidy(_title(name)) for name in [*(level.name for level in levels), *data.columns]]
    titles[: len(levels)] = [title or "index" for title in titles[: len(levels)]]
    # An index that is also kept as a column leaves that column its name.
    names, renamed = column_names(titles[len(levels) :] + titles[: len(levels)], len(levels))
    names = names[data.shape[1] :] + names[: data.shape[1]]
    series = [*levels, *(column for _, column in data.items())]
    columns = columns_of(names, series, settings)
    headings = [each.name if isinstance(each.name, str) else None for each in series]
    columns = [
        replace(column, title=title, heading=heading)
        for column, title, heading in zip(columns, titles, headings, strict=True)
    ]
    lines = np.arange(1, len(data) + 1)
    index = tuple(names[: len(levels)])
    export = find_export(titles, [column.text_at(0) for column in columns[:2]])
    forms = {name: form for name, each in zip(names, series, strict=True) if (form := _form(each))}
    how_read = {"Format": "DataFrame"}
    return Frame(columns, lines, True, how_read, renamed, index, export, forms=forms)


def columns_of(names: list[str], series: list[pd.Series], settings: Reading) -> list[Column]:
    """Numbers stay numbers and categories labels. Other text is parsed as a file's cells are."""
    missing = Missing(settings.missing_values)
    cells = dict(zip(names, map(_cells, series), strict=True))
    texts = {name: column for name, column in cells.items() if column.type == pa.string()}
    parsed, _ = text_columns([*texts.values()], [*texts], [*texts], settings)
    read = {column.name: column for column in parsed}
    # A whole array of doubles serves as it is. Other numbers are converted, which may take a file.
    copied = [
        name
        for name, each in cells.items()
        if is_numeric(each.type) and (each.type != pa.float64() or each.null_count)
    ]
    converted = (typed_column(name, cells[name], missing).numbers for name in copied)
    numbers = kept_together(converted, sum(8 * len(cells[name]) for name in copied))
    read |= {n: Column(n, n, cells[n], x, NO_WORDS) for n, x in zip(copied, numbers, strict=True)}
    return [read.get(name) or typed_column(name, cells[name], missing) for name in names]


def _cells(series: pd.Series) -> pa.ChunkedArray:
    """Numbers, labels as a dictionary of strings, or strings."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if series.dtype.kind in "iuf":
        numbers = series.astype(float) if series.dtype in (np.float16, np.longdouble) else series
        return pa.chunked_array(pa.array(numbers, from_pandas=True))
    kind = getattr(series.dtype, "pyarrow_dtype", pa.null())
    if kind in (pa.string(), pa.large_string()):
        return pa.chunked_array(pa.array(series)).cast(pa.string())
    if series.dtype.kind == "M":  # in NumPy's dtype, a date is spelled without a time of zeros
        texts = pa.array(series).to_pandas().astype(str)
    else:
        texts = map(str, series.astype(object))
    cells = pa.array(list(texts), pa.string(), mask=series.isna().to_numpy())
    labels = isinstance(series.dtype, pd.CategoricalDtype) or pa.types.is_dictionary(kind)
    return pa.chunked_array([cells.dictionary_encode() if labels else cells])


def _form(series: pd.Series) -> Form | None:
    if series.dtype.kind in "iuf" or not len(known := series.head(1000).dropna()):
        return None
    if isinstance(known.iloc[0], pd.Timestamp):
        are_days = all(each == pd.Timestamp(each).normalize() for each in known)
        return FORMS[datetime.date if are_days else datetime.datetime]
    return FORMS.get(bool if series.dtype.kind == "b" else type(known.iloc[0]))


def _title(name: object) -> str:
    parts = name if isinstance(name, tuple) else () if name is None else (name,)
    return "_".join(str(part) for part in parts if part != "")


def _index_columns(index: pd.Index) -> list[pd.Series]:
    """Each level. If it takes several to tell the rows apart, their combination comes first."""
    if index.nlevels == 1 and index.name is None and np.array_equal(index, np.arange(len(index))):
        return []
    levels = [pd.Series(index.get_level_values(level)) for level in range(index.nlevels)]
    if len(levels) > 1 and not any(level.is_unique for level in levels):
        name = "_".join(_title(level.name) or "index" for level in levels)
        levels.insert(0, pd.Series(map(_title, index), name=name))
    return levels


def _one_part(file: Path) -> pa.Table:
    source = pyarrow.parquet.ParquetFile(file, pre_buffer=False)  # or it is held twice
    return _by_blocks(source.schema_arrow, source.metadata.num_rows, source.read)


def _by_blocks(schema: pa.Schema, height: int, read: Callable[..., pa.Table]) -> pa.Table:
    """The whole table. Its numbers come a few columns at a time, and many go to a file."""
    if not height or len(set(schema.names)) < len(schema):
        return read()
    numeric, validity = [field.name for field in schema if is_numeric(field.type)], {}

    def values() -> Iterator[np.ndarray]:
        for some in blocks(len(numeric), VALUES_AT_ONCE // height + 1):
            block = read(columns=numeric[some])
            for name in numeric[some]:
                validity[name], data = pa.concat_arrays(block[name].chunks).buffers()
                yield np.frombuffer(data, np.uint8)

    others = read(columns=[field.name for field in schema if not is_numeric(field.type)])
    kept = dict(zip(numeric, kept_together(values(), 8 * height * len(numeric)), strict=True))
    columns = [
        pa.Array.from_buffers(
            each.type, height, [validity[each.name], pa.py_buffer(kept[each.name])]
        )
        if each.name in kept
        else others[each.name]
        for each in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def _joined_parts(folder: Path) -> pa.Table:
    """Every column of every part, and the keys in the folders' names as labels."""
    from pyarrow.dataset import dataset  # slow to load, and only a folder needs it

    files = [str(file) for file in parquet_parts(folder)]
    parts = dataset(files, partitioning="hive", partition_base_dir=str(folder))
    stored = [part.physical_schema for part in parts.get_fragments()]
    schema = pa.unify_schemas([parts.schema, *stored], promote_options="permissive")
    table = _by_blocks(schema, parts.count_rows(), parts.replace_schema(schema).to_table)
    for key in set(schema.names).difference(*(each.names for each in stored)):
        labels = table[key].cast(pa.string()).dictionary_encode()
        table = table.set_column(schema.get_field_index(key), key, labels)
    if about := schema.pandas_metadata:  # a stored range counts the rows before they were split
        about["index_columns"] = [name for name in about["index_columns"] if isinstance(name, str)]
        table = table.replace_schema_metadata({"pandas": json.dumps(about)})
    return table
