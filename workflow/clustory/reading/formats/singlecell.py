"""h5ad and 10x files: a matrix, which stays sparse if it is, with names and annotations."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyarrow as pa
from scipy import sparse

from clustory.analysis.numerics import matrices
from clustory.errors import UserError, import_extra, listed
from clustory.reading.columns import roles
from clustory.reading.columns.annotations import as_annotation, as_category
from clustory.reading.columns.ids import checked_ids
from clustory.reading.columns.names import Names, distinct_names
from clustory.reading.columns.wishes import Wishes, wishes_of
from clustory.reading.formats import decompress, format_of
from clustory.reading.formats.stored_matrices import MatrixMarket, StoredRows
from clustory.reading.formats.typed import columns_of
from clustory.reading.layout.frame import Column, typed_column
from clustory.reading.layout.spelling import Missing
from clustory.reading.problems import damaged_as
from clustory.reading.sources import companion, matrices_in
from clustory.records.base import Floats, Note
from clustory.records.data import ColumnRole, Table
from clustory.settings import Reading
from clustory.wording import counted, told_apart

GENES = "Gene Expression"
MAP_NAME = re.compile("umap|tsne", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
    """A matrix of observations by variables, with the names and annotations beside it."""

    values: matrices.Matrix
    ids: list[str]
    variables: list[str]
    how_read: dict[str, str]
    described: list[Column] = field(default_factory=list)
    feature_types: list[str] = field(default_factory=list)
    feature_ids: list[str] = field(default_factory=list)
    from_10x: bool = False
    maps: dict[str, Floats] = field(default_factory=dict)


def read_hdf5(path: Path, settings: Reading) -> Table:
    """The table of an h5ad file or of a 10x `.h5` file."""
    with _open_hdf5(path) as file:
        cells = _read_h5ad(file, settings) if "obs" in file else _read_10x_hdf5(file)
        return _as_table(cells, settings)


def read_mtx(path: Path, settings: Reading) -> Table:
    """The table of a 10x folder, or of a `.mtx` file with its barcodes and features."""
    return _as_table(_read_10x_mtx(path), settings)


def read_10x(path: Path, kind: str) -> Cells | None:
    """All that a 10x file or folder holds. None if it is an h5ad file."""

    def whole(cells: Cells) -> Cells:
        return replace(cells, values=cells.values[slice(0, cells.values.shape[0])])

    if kind == "mtx":
        return whole(_read_10x_mtx(path))
    with _open_hdf5(path) as file:
        return None if "obs" in file else whole(_read_10x_hdf5(file))


def without_matrices(path: Path) -> Any:
    """An AnnData of only an h5ad file's `obs` and `var`. None for 10x, and for an old layout."""
    if format_of(path) != "hdf5":
        return None
    with _open_hdf5(path) as file, warnings.catch_warnings(action="ignore"):
        if "encoding-type" not in file.attrs:
            return None
        anndata = import_extra("anndata", "anndata", "Reading h5ad")
        return anndata.AnnData(**{key: anndata.io.read_elem(file[key]) for key in ("obs", "var")})


@contextmanager
def _open_hdf5(path: Path) -> Iterator[Any]:
    with damaged_as("HDF5", OSError, KeyError), h5py.File(path, "r") as file:
        yield file


def _read_h5ad(file: Any, settings: Reading) -> Cells:
    """Only the wanted layer is loaded, except in an old layout, which can only be loaded whole."""
    anndata = import_extra("anndata", "anndata", "Reading h5ad")
    stored = ["X"] * ("X" in file) + list(file.get("layers", []))
    layers = list(dict.fromkeys(stored + ["raw"] * ("raw.X" in file or "raw/X" in file)))
    layer = _chosen_layer(layers, settings)
    how_read = {"Format": "h5ad", "Layer": layer, "Layers in the file": ", ".join(layers)}
    with warnings.catch_warnings(action="ignore"):  # about old layouts and repeated names
        if "encoding-type" not in file.attrs:
            parts = _parts_of(anndata.read_h5ad(file.filename), layer, settings)
        else:
            place = "X" if layer == "X" else f"layers/{layer}"
            keys = (place, "obs", "var") if layer in stored else ("raw/X", "obs", "raw/var")
            beside = file.get(_beside(settings), {})
            values, *others = (file[key] for key in keys)
            parts = [_by_observation(values, settings), *map(anndata.io.read_elem, others), beside]
    return _annotate(parts, how_read, settings)


def _by_observation(stored: Any, settings: Reading) -> Any:
    """An h5ad file's matrix, with a row for each observation."""
    turned = settings.observations == "columns"
    if not isinstance(stored, h5py.Group):
        return stored[:].T if turned else stored
    is_csc = stored.attrs["encoding-type"] == "csc_matrix"
    rows = StoredRows(stored, tuple(stored.attrs["shape"].tolist()[:: -1 if is_csc else 1]))
    return rows if is_csc == turned else rows.transposed()


def from_anndata(data: Any, settings: Reading) -> Table:
    """The table of an AnnData, which is left as it is."""
    layers = ["X"] * (data.X is not None) + [name for name in data.layers if name]
    layer = _chosen_layer(layers + ["raw"] * (data.raw is not None), settings)
    how_read = {"Format": "AnnData", "Layer": layer}
    return _as_table(_annotate(_parts_of(data, layer, settings), how_read, settings), settings)


def _parts_of(data: Any, layer: str, settings: Reading) -> list[Any]:
    """An AnnData's matrix by observation, obs, var, and the arrays beside its observations."""
    source = data if layer == "X" or layer in data.layers else data.raw
    values = data.layers[layer] if layer != "X" and source is data else source.X
    values = values.to_memory() if hasattr(values, "to_memory") else values  # in backed mode
    values = values.T if settings.observations == "columns" else values
    return [values, data.obs, source.var, getattr(data, _beside(settings))]


def from_array(data: Any, settings: Reading) -> Table:
    """The table of a dense or sparse array of numbers, whose rows and columns count from 1."""
    values = data.T if settings.observations == "columns" else data
    ids = [str(number) for number in range(1, values.shape[0] + 1)]
    noun = "row" if settings.observations == "columns" else "column"
    variables = [f"{noun} {number}" for number in range(1, values.shape[1] + 1)]
    table = _as_table(Cells(values, ids, variables, {"Format": "array"}), settings)
    return replace(table, numbered=settings.id is None)


def _chosen_layer(layers: list[str], settings: Reading) -> str:
    wanted = settings.layer or "X"
    layer = next(iter(Names(layers).spelled_out(wanted)), None)
    if layer is None:
        raise UserError(f"there is no layer {wanted}. Set `layer` to one of {listed(layers, 10)}.")
    return layer


def _beside(settings: Reading) -> str:
    return "varm" if settings.observations == "columns" else "obsm"


@contextmanager
def arrays_beside(
    data: Any, path: Path, settings: Reading
) -> Iterator[tuple[list[str], Callable[[str], Any]]]:
    """The names in the `obsm` of an AnnData, or else of this h5ad file, and what reads one."""
    anndata, key = import_extra("anndata", "anndata", "Reading h5ad"), _beside(settings)
    if data is None:
        with _open_hdf5(path) as file, warnings.catch_warnings(action="ignore"):
            if "encoding-type" in file.attrs:
                yield list(file.get(key, [])), lambda name: anndata.io.read_elem(file[key][name])
                return
            data = anndata.read_h5ad(path)
    yield list(getattr(data, key)), getattr(data, key).get


def _maps(beside: Any, rows: int) -> dict[str, Floats]:
    """The arrays of two numbers for each observation, and the plane of a t-SNE or UMAP in three."""
    return {
        name: np.array(each, float)[:, :2]
        for name, each in sorted(beside.items())
        if getattr(each, "shape", None) in [(rows, 2), (rows, 3 if MAP_NAME.search(name) else 2)]
        and not sparse.issparse(each)
        and np.asarray(each).dtype.kind in "iuf"
    }


def _annotate(parts: list[Any], how_read: dict[str, str], settings: Reading) -> Cells:
    values, obs, var, beside = parts
    if settings.observations == "columns":
        obs, var = var, obs
    names = told_apart(map(str, obs.columns))
    described = columns_of(names, [column for _, column in obs.items()], settings)
    ids, variables = list(map(str, obs.index)), list(map(str, var.index))
    return Cells(values, ids, variables, how_read, described, maps=_maps(beside, len(ids)))


def _read_10x_hdf5(file: Any) -> Cells:
    groups = [group for group in file.values() if hasattr(group, "keys") and "barcodes" in group]
    if len(groups) != 1:
        raise UserError(
            "this HDF5 file is neither h5ad nor a 10x matrix of one genome"
            f" (it holds {listed(list(file))}). Export the table as h5ad, Parquet or CSV."
        )
    (group,) = groups

    def texts(name: str) -> list[str]:
        return [text.decode() for text in group[name][:]] if name in group else []

    # 10x stores genes by cells, column after column, which is cells by genes row after row.
    values = StoredRows(group, tuple(group["shape"][:][::-1].tolist()))
    genes = texts("features/name") or texts("gene_names")
    kinds, codes = texts("features/feature_type"), texts("features/id") or texts("genes")
    how_read = {"Format": "10x HDF5"}
    return Cells(values, texts("barcodes"), genes, how_read, [], kinds, codes, from_10x=True)


def _read_10x_mtx(path: Path) -> Cells:
    found = matrices_in(path) if path.is_dir() else [path]
    if len({file.name.removesuffix(".gz") for file in found}) != 1:
        raise UserError(
            f"this folder holds {len(found)} .mtx files, where a 10x folder has one. Set `path` to"
            " a table, a matrix.mtx file, or the folder that holds one."
        )
    matrix = found[0]

    def lines(kind: str) -> list[list[str]]:
        if not (file := companion(matrix, kind)):
            name = matrix.name.split(".mtx")[0].replace("matrix", kind)
            name = name if kind in name else kind
            raise UserError(f"there is no {name}.tsv beside {matrix.name}. Put it there.")
        text = decompress(file).decode("utf-8-sig")
        return [line.split("\t") for line in text.splitlines() if line]

    with damaged_as("a Matrix Market file", UnicodeError):
        features, barcodes = lines("features"), lines("barcodes")
    stored = MatrixMarket(matrix)
    if (shape := stored.shape) not in permutations([len(features), len(barcodes)]):
        raise UserError(
            f"{matrix.name} is {shape[0]:,} x {shape[1]:,}, but there are"
            f" {len(features):,} features and {len(barcodes):,} barcodes. Use three files from the"
            " same run, without header lines."
        )
    values = stored.read(transposed=shape[0] == len(features))
    genes = [feature[:2][-1] for feature in features]
    kinds = [feature[2] for feature in features if len(feature) > 2]
    ids = [barcode[0] for barcode in barcodes]
    codes, how_read = [feature[0] for feature in features], {"Format": "10x Matrix Market"}
    return Cells(values, ids, genes, how_read, [], kinds, codes, from_10x=True)


def _as_table(cells: Cells, settings: Reading) -> Table:
    if cells.values.dtype.kind not in "biuf":
        raise UserError(f"the matrix holds {cells.values.dtype} values. Give real numbers.")
    if 0 in cells.values.shape:
        raise UserError("the matrix is empty: it has no data. Export it again.")
    if settings.ordinal or isinstance(settings.pivot, list):
        raise UserError("`ordinal` and `pivot` are for tables, and this is a matrix. Remove them.")
    missing = Missing(settings.missing_values)
    genes, notes = distinct_names(cells.variables, "variable name")
    names = told_apart(genes + [column.name for column in cells.described])[len(genes) :]
    described = {n: replace(c, name=n) for n, c in zip(names, cells.described, strict=True)}
    wishes = wishes_of(settings, genes + names)
    if settings.observations == "columns" and cells.from_10x:
        notes.append(Note("read", "In a 10x matrix the cells are always the observations."))

    kinds = cells.feature_types if GENES in cells.feature_types else [GENES] * len(genes)
    gene_roles = [_gene_role(name, kind, wishes) for name, kind in zip(genes, kinds, strict=True)]
    other_roles = [wishes.role(name) or ColumnRole(name, "annotation", "in obs") for name in names]
    values = _compact(cells.values, missing)
    for position, role in enumerate(gene_roles):
        if role.role not in ("measurement", "left out"):
            numbers = matrices.dense(matrices.take(values, columns=np.array([position]))).ravel()
            described[role.name] = typed_column(role.name, pa.chunked_array([numbers]), missing)
    measured = np.flatnonzero([role.role == "measurement" for role in gene_roles])
    if not len(measured):
        raise UserError("`columns` and `exclude` leave no variable of the matrix. Widen them.")
    ids = described[wishes.id].texts.to_pylist() if wishes.id else cells.ids
    advice = "Make them unique, as AnnData's obs_names_make_unique() does, or set `id`."
    every = other_roles + gene_roles

    def having(role: str) -> list[Column]:
        return [described[each.name] for each in every if each.role == role]

    storage = f"sparse, {counted(values.nnz, 'value')}" if matrices.is_sparse(values) else "dense"
    return Table(
        ids=checked_ids(ids, "the matrix", np.arange(1, len(ids) + 1), "row", advice),
        variables=[genes[position] for position in measured],
        values=matrices.take(values, columns=measured),
        categorical=[as_category(column, missing) for column in having("categorical")],
        annotations=[as_annotation(column, missing) for column in having("annotation")],
        how_read=cells.how_read | {"Storage": storage},
        roles=every,
        maps=cells.maps,
        notes=notes + roles.left_out(gene_roles),
    )


def _gene_role(name: str, kind: str, wishes: Wishes) -> ColumnRole:
    if role := wishes.role(name):
        return role
    if wishes.columns is not None and name not in wishes.columns:
        return ColumnRole(name, "left out", "not under `columns`", "columns")
    if wishes.columns is None and kind != GENES:  # antibody counts would outweigh the genes'
        return ColumnRole(name, "left out", kind)
    return ColumnRole(name, "measurement", "in the matrix")


def _compact(values: Any, missing: Missing) -> matrices.Matrix:
    """A copy, by blocks of rows: floats, CSR if sparse, in the smallest types that lose nothing."""
    if sparse.issparse(values):
        values = sparse.csr_array(values)

    def copy(rows: slice) -> matrices.Matrix:
        block = values[rows]
        if np.ma.isMaskedArray(block):
            block = np.ma.filled(block.astype(float), np.nan)
        if sparse.issparse(block):
            block = block.copy() if block is values else block
            block.sum_duplicates()
        entries = block.data if sparse.issparse(block) else np.array(block)
        largest = entries.dtype.kind != "f" and np.abs(entries, dtype=float).max(initial=0)
        is_small = entries.dtype == np.float32 or (entries.dtype.kind != "f" and largest < 2**24)
        entries = missing.without_codes(entries.astype("f4" if is_small else "f8", copy=False))
        if not sparse.issparse(block):
            return entries
        return sparse.csr_array((entries, block.indices, block.indptr), shape=block.shape)

    pieces = matrices.blocks(values.shape[0], values.size // values.shape[0])
    return matrices.stack(map(copy, pieces), 4 * values.size)
