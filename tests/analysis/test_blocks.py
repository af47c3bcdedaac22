"""A table that is kept in a file and read by blocks gives what one in memory does."""

import errno
import re
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import clustory
from clustory.analysis.assessment import markers
from clustory.analysis.numerics import mapped, matrices, moments
from clustory.analysis.prepare import filling, prepare
from clustory.errors import UserError
from clustory.pipeline import csv_files
from clustory.reading import read_table, stacking
from clustory.reading.formats import typed
from clustory.settings import Reading


@pytest.fixture
def in_blocks(monkeypatch):
    def switch():
        monkeypatch.setattr(mapped, "MIN_MAPPED_BYTES", 100)
        monkeypatch.setattr(matrices, "BLOCK_CELLS", 5000)

    return switch


@pytest.fixture(scope="module")
def cells():
    anndata, rng = pytest.importorskip("anndata"), np.random.default_rng(0)
    rates = rng.lognormal(-0.5, 1, 150) * rng.lognormal(0, 0.7, (3, 150))
    counts = rng.poisson(rates[np.arange(360) % 3])
    counts[5] = 0
    return anndata.AnnData(sparse.csr_array(counts), {"batch": rng.choice(["a", "b"], 360)})


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_any_rows_and_columns_are_taken(in_blocks, form):
    in_blocks()
    rng = np.random.default_rng(0)
    values = rng.normal(size=(900, 40)) * (rng.random((900, 40)) < 0.4)
    held = matrices.stack(map(form, np.array_split(values, 7)), values.nbytes)
    assert mapped.is_mapped(matrices.stored(held))
    for rows, columns in product(
        (rng.integers(900, size=300), np.arange(0), np.arange(900)),
        (rng.integers(40, size=9), np.arange(5, 12)),
    ):
        expected = values[np.ix_(rows, columns)]
        assert_array_equal(matrices.dense(matrices.take(held, rows, columns)), expected)
        assert_array_equal(matrices.part(held, rows, columns), expected)
    expected = [f(values, axis=0) for f in (np.min, np.max, np.mean, np.var)]
    assert_allclose(moments.summary(held), expected)
    assert_array_equal(moments.summary(held, threads=3), moments.summary(held))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_lazy_matrix_is_its_steps_in_turn_and_leaves_its_source(in_blocks, form):
    in_blocks()
    rng = np.random.default_rng(0)
    values = rng.normal(size=(900, 40)) * (rng.random((900, 40)) < 0.4)
    source, columns, shifts = form(values.copy()), rng.integers(40, size=9), rng.random((900, 1))
    doubled = matrices.lazy_copy(source).then(lambda x, _: matrices.stored(x).__imul__(2))
    lazy = matrices.lazy_columns(doubled, columns).then(lambda x, rows: x.__isub__(shifts[rows]))
    expected, rows = 2 * values[:, columns] - shifts, rng.integers(900, size=50)
    assert_array_equal(matrices.computed(lazy, threads=2), expected)
    assert_array_equal(matrices.take(lazy, rows), expected[rows])
    assert_allclose(moments.variances(lazy), expected.var(axis=0))
    assert_array_equal(matrices.dense(source), values)


def test_a_later_block_of_a_wider_type_loses_nothing(in_blocks, tmp_path):
    in_blocks()
    blocks = [np.ones((30, 2), np.float32), np.full((30, 2), 2.0**24 + 1)]
    with mapped.scratch_in(tmp_path / "scratch"):
        mapped.save(matrices.stack(blocks, 1000), tmp_path / "kept.npy")
    assert_array_equal(np.load(tmp_path / "kept.npy"), np.vstack(blocks))
    assert [file.name for file in tmp_path.iterdir()] == ["kept.npy"]


@pytest.mark.parametrize("form", ["csr", "csc", "dense"])
def test_a_whole_analysis_is_the_same(in_blocks, cells, tmp_path, form):
    stored = cells.copy()
    stored.X = cells.X.toarray() if form == "dense" else cells.X.asformat(form)
    stored.write_h5ad(tmp_path / "cells.h5ad")
    settings = {"k": 3, "resamples": 2, "embeddings": [], "remove": "batch", "top_variables": 120}
    names = ["matrix", "quality", "pca_scores", "profiles", "permanova", "module_scores", "rules"]
    whole = clustory.analyse(cells, **settings)
    expected = list(map(whole.table, names))
    in_blocks()
    found = clustory.analyse(tmp_path / "cells.h5ad", **settings)
    assert mapped.is_mapped(found._analysis.prepared.matrix)
    for name, table in zip(names, expected, strict=True):
        pd.testing.assert_frame_equal(found.table(name), table, rtol=1e-6, atol=1e-9)


def test_columns_are_fetched_and_searched_a_few_at_a_time(in_blocks, monkeypatch):
    in_blocks()
    monkeypatch.setattr(matrices, "HELD_CELLS", 1000)
    values = np.random.default_rng(0).poisson(2.0, (300, 80)) * 1.0
    held, wanted = matrices.stack([values], values.nbytes), np.arange(1, 80, 5)
    assert mapped.is_mapped(held)
    assert_array_equal(list(matrices.each_column(held, wanted)), values.T[wanted])
    assert_array_equal(matrices.columns_with(held, 8), np.unique(np.nonzero(values == 8)[1]))


@pytest.mark.parametrize("transform", ["vst", "clr"])
def test_a_sparse_table_is_not_made_dense_beyond_the_memory(monkeypatch, cells, transform):
    monkeypatch.setattr(filling, "usable_memory_gb", lambda: 1e-4)
    with pytest.raises(UserError, match="leaves no zeros"):
        prepare(read_table(Reading(path="cells"), cells), transform=transform)


def test_missing_codes_are_found_in_a_large_array_of_mostly_zeros(in_blocks):
    in_blocks()
    rng = np.random.default_rng(0)
    counts = 1.0 * rng.poisson(0.15, (3000, 80)) * rng.integers(1, 6, (3000, 80))
    coded = rng.random(counts.shape) < 0.005
    table = read_table(Reading(path="cells"), np.where(coded, -999, counts))
    assert_array_equal(table.values, np.where(coded, np.nan, counts))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_stacked_files_share_what_may_be_held(monkeypatch, cells, tmp_path, form):
    files = [tmp_path / f"{name}.h5ad" for name in "abc"]
    for number, file in enumerate(files):
        part = cells[120 * number : 120 * (number + 1), number:].copy()
        part.X = form(part.X.toarray())
        part.write_h5ad(file)
    monkeypatch.setattr(mapped, "MIN_MAPPED_BYTES", 100_000)  # more than any one file's values
    held, stack = [], stacking._stack_values

    def noting(values, columns):
        held.extend(mapped.is_mapped(matrices.stored(each)) for each in values)
        return stack(values, columns)

    monkeypatch.setattr(stacking, "_stack_values", noting)
    table = clustory.analyse(files, k=3)._analysis.table
    assert held == [True] * 3
    assert_array_equal(matrices.dense(table.values), cells.X.toarray()[:, 2:])


def mixed_frame(width):
    rng, labels = np.random.default_rng(0), np.arange(301) % 3
    frame = pd.DataFrame(rng.normal(size=(301, width)) + 3 * labels[:, None]).add_prefix("a.")
    frame["single"], frame["small"] = rng.random(301, "f4"), rng.integers(99, size=301, dtype="i1")
    frame["gappy"] = pd.array(np.where(labels, rng.integers(900, size=301), None), "Int16")
    frame.loc[7, "a.1"] = np.nan
    frame["site"] = np.array(list("xyz"))[np.sort(labels)]
    return frame.set_axis(pd.Index(2**60 + np.arange(301), name="id"))


@pytest.mark.parametrize("width", [4, 120])
@pytest.mark.parametrize("layout", [{"row_group_size": 70}, {"partition_cols": ["site"]}])
def test_parquet_in_a_file_is_read_as_in_memory(in_blocks, monkeypatch, tmp_path, width, layout):
    frame = mixed_frame(width)
    frame.to_parquet(path := tmp_path / "rows.parquet", **layout)
    whole = clustory.analyse(path, k=3, resamples=2, embeddings=[]).table("labelled")
    in_blocks()
    monkeypatch.setattr(typed, "VALUES_AT_ONCE", 700)
    table = read_table(Reading(path=str(path), columns=list(frame.columns[:-1])))
    assert mapped.is_mapped(table.values) and table.ids == list(map(str, frame.index))
    assert_array_equal(table.values, frame.drop(columns="site").astype(float))
    found = clustory.analyse(path, k=3, resamples=2, embeddings=[])
    pd.testing.assert_frame_equal(found.table("labelled"), whole)


@pytest.mark.parametrize("name", ["rows.parquet", "cells.h5ad"])
def test_a_full_disk_is_not_called_a_damaged_file(in_blocks, monkeypatch, cells, tmp_path, name):
    def refuse():
        raise OSError(errno.ENOSPC, "No space left on device")

    mixed_frame(4).to_parquet(tmp_path / "rows.parquet")
    cells.write_h5ad(tmp_path / "cells.h5ad")
    in_blocks()
    monkeypatch.setattr(mapped, "_new_file", refuse)
    with pytest.raises(UserError, match="the disk is full"):
        read_table(Reading(path=str(tmp_path / name)))


def test_a_table_is_written_alike_in_any_blocks_and_threads(monkeypatch, tmp_path):
    columns = {
        "id": [f"={n}" for n in range(50)],
        "x": np.r_[np.nan, -np.inf, np.arange(48) / -7e9],
    }
    cells = [pa.chunked_array([each]) for each in columns.values()]
    for threads in (1, 3):
        csv_files.write_csv(tmp_path / f"own{threads}", columns, threads)
        csv_files.write_cells(tmp_path / f"users{threads}", list(columns), cells, threads)
        monkeypatch.setattr(csv_files, "MIN_ROWS_AT_ONCE", 7)
        monkeypatch.setattr(csv_files, "CELLS_AT_ONCE", 1)
    for name in ("own", "users"):
        assert (tmp_path / f"{name}1").read_bytes() == (tmp_path / f"{name}3").read_bytes()
        assert_allclose(pd.read_csv(tmp_path / f"{name}3").x[2:].astype(float), columns["x"][2:])
    assert "'-inf" in (tmp_path / "users3").read_text()


@pytest.mark.parametrize(
    ("is_dense", "settings"),
    [(False, {}), (True, {}), (True, {"scale": "rows"}), (True, {"missing": "low"})],
)
def test_ranks_of_a_sample_leave_the_means_exact(monkeypatch, cells, is_dense, settings):
    if is_dense:
        cells = cells.X.toarray().astype(float)
        cells[np.random.default_rng(0).random(cells.shape) < 0.02] = np.nan

    def profiles():
        found = clustory.analyse(cells, k=3, resamples=2, embeddings=[], **settings)
        return found.table("profiles").sort_values(["cluster", "variable"]), found

    exact, _ = profiles()
    monkeypatch.setattr(markers, "MAX_RANKED_VALUES", 0)
    monkeypatch.setattr(markers, "RANKED_ROWS", 180)
    monkeypatch.setattr(markers, "MIN_RANKED_MEMBERS", 5)
    sampled, found = profiles()
    columns = exact.columns.intersection(["mean", "mean_elsewhere", "mean_as_read", "detected"])
    assert_allclose(sampled[columns], exact[columns], rtol=1e-9, atol=1e-12)
    assert 0 < np.abs(sampled.auc.to_numpy() - exact.auc.to_numpy()).mean() < 0.04
    assert re.search(r"AUCs.* from 1[78]\d observations", " ".join(found.notes))
