"""Single-cell input with its clusters and maps, as an AnnData."""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from clustory.errors import UserError, import_extra, listed
from clustory.reading.formats import format_of, singlecell, typed
from clustory.reading.loading import MATRIX_FORMATS
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import Input, Source
from clustory.reading.stacking import OWN_SOURCE, SOURCE, source_names, stacked_ids
from clustory.records.base import Ints
from clustory.records.data import Table
from clustory.records.dataset import Records
from clustory.settings import Reading
from clustory.wording import told_apart

PREFIX = "clustory_"


def labelled_anndata(records: Records, inputs: list[Input]) -> Any:
    """A copy of the input, or of a subset's cells, with columns in `obs` and maps in `obsm`.

    Files that were stacked come back as one. Of several tables, it is the first that has cells.
    """
    given = cells_among(inputs)
    table = next((x.table for x in records.table.parts if x.name == given.name), records.table)
    contents, ids, is_turned = [], [], False
    for source in given.sources:
        with naming_the_file(source.path), warnings.catch_warnings(action="ignore"):
            content, is_turned = _content(source, given.reading)
        contents.append(content)
        ids.append(_ids(content.var if is_turned else content.obs, table, given.reading))
    content, every = contents[0], ids[0]
    if len(contents) > 1:
        content, every = _stack(contents, ids, source_names(given.sources), is_turned)
    if gone := sorted(set(table.ids) - set(every)):
        raise UserError(
            f"{given.reading.path}: it no longer has {listed(gone, 3)}, which it had when it was"
            " analysed. Analyse it again."
        )
    kept = pd.Index(every).isin(table.ids)
    if not kept.all():
        content = content[:, kept] if is_turned else content[kept]
    if content is given.sources[0].data or content.is_view:
        content = content.to_memory(copy=True)
    rows = pd.Index(records.prepared.ids).get_indexer(pd.Index(every)[kept])  # -1 if not analysed
    columns, matrices = (content.var, content.varm) if is_turned else (content.obs, content.obsm)

    clusterings = records.clusterings
    for name, partition in {"cluster": clusterings.selected, **clusterings.levels}.items():
        numbers = [str(number + 1) for number in range(partition.k)]
        columns[PREFIX + name] = _categories(partition.labels, rows, numbers)
        if name == "cluster":
            names = _categories(partition.labels, rows, clusterings.names)
            columns[PREFIX + "cluster_name"] = names
    places = {each.name: each.points for each in records.maps} | {"pca": records.pca.scores}
    for name, points in places.items():
        matrices[f"X_{PREFIX}{name}"] = np.where(rows[:, None] >= 0, points[rows], np.nan)
    return content


def write_labelled_h5ad(records: Records, inputs: list[Input], file: Path) -> None:
    """A single h5ad that keeps all its cells is copied and added to, so no matrix is held."""
    given, anndata = cells_among(inputs), import_extra("anndata", "anndata", "labelled.h5ad")
    source, *others = given.sources
    if not others and (bare := singlecell.without_matrices(Path(source.path))) is not None:
        cells = labelled_anndata(records, [replace(given, sources=[replace(source, data=bare)])])
        if cells.shape == bare.shape:
            with h5py.File(shutil.copyfile(source.path, file), "r+") as copy:
                for axis in ("obs", "var"):
                    anndata.io.write_elem(copy, axis, getattr(cells, axis))
                    if f"{axis}m" not in copy:
                        anndata.io.write_elem(copy, f"{axis}m", {})
                    for name, points in getattr(cells, f"{axis}m").items():
                        anndata.io.write_elem(copy[f"{axis}m"], name, points)
            return
    labelled_anndata(records, inputs).write_h5ad(file)


def cells_among(inputs: list[Input]) -> Input:
    """The first table that labelled.h5ad can be made from. Only the files' first bytes are read."""
    for given in inputs:
        if all(map(_holds_cells, given.sources)):
            return given
    raise UserError(
        f"{inputs[0].reading.path}: labelled.h5ad is made from h5ad, AnnData or 10x input, and this"
        " is a table. Its rows and clusters are in tables/labelled.csv."
    )


def _holds_cells(source: Source) -> bool:
    if source.data is not None:
        return hasattr(source.data, "obs_names")
    with naming_the_file(source.path):
        return format_of(Path(source.path)) in MATRIX_FORMATS


def _stack(
    contents: list[Any], ids: list[list[str]], names: list[str], is_turned: bool
) -> tuple[Any, list[str]]:
    """With every variable and annotation that any file has, and the stacked table's ids."""
    anndata, every = import_extra("anndata", "anndata", "labelled.h5ad"), stacked_ids(names, ids)
    parts = [(each.T if is_turned else each).to_memory(copy=True) for each in contents]
    for part in parts:
        part.var_names = told_apart(part.var_names)
        part.obs = part.obs.rename(columns={SOURCE: OWN_SOURCE})
    with warnings.catch_warnings(action="ignore"):  # of the ids that repeat
        whole = anndata.concat(parts, join="outer", label=SOURCE, keys=names, merge="first")
    whole.obs_names = every
    return whole.T if is_turned else whole, every


def _content(source: Source, reading: Reading) -> tuple[Any, bool]:
    """The whole input, and whether its observations are in `var`."""
    path, is_turned = Path(source.path), reading.observations == "columns"
    if hasattr(source.data, "obs_names"):
        return source.data, is_turned
    anndata = import_extra("anndata", "anndata", "labelled.h5ad")
    cells = singlecell.read_10x(path, format_of(path))
    return (
        (anndata.read_h5ad(path), is_turned) if cells is None else (_of_10x(cells, anndata), False)
    )


def _of_10x(cells: singlecell.Cells, anndata: ModuleType) -> Any:
    """With the names that scanpy gives to the features' columns."""
    about = {"gene_ids": cells.feature_ids, "feature_types": cells.feature_types}
    about = {name: each for name, each in about.items() if len(each) == len(cells.variables)}
    values = sparse.csr_matrix(cells.values) if sparse.issparse(cells.values) else cells.values
    features = pd.DataFrame(about, told_apart(cells.variables))
    return anndata.AnnData(values, obs=pd.DataFrame(index=cells.ids), var=features)


def _ids(described: pd.DataFrame, table: Table, reading: Reading) -> list[str]:
    """The input's ids, as the reader took them."""
    name = next((role.name for role in table.roles if role.role == "id"), None)
    ids = list(map(str, described.index))
    if name and name in described:
        ids = typed.columns_of([name], [described[name]], reading)[0].texts.to_pylist()
    return ids


def _categories(labels: Ints, rows: Ints, names: list[str]) -> pd.Categorical:
    """Clusters of the same name are one category."""
    codes, distinct = pd.factorize(pd.Index(names))
    return pd.Categorical.from_codes(np.where(rows >= 0, codes[labels[rows] - 1], -1), distinct)
