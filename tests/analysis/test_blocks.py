"""A table that is kept in a file and read by blocks gives what one in memory does."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import clustory
from clustory.analysis.assessment import markers
from clustory.analysis.numerics import mapped, matrices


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
    for rows in (rng.integers(900, size=300), np.arange(0), np.arange(900)):
        columns = rng.integers(40, size=9)
        expected = values[np.ix_(rows, columns)]
        assert_array_equal(matrices.dense(matrices.take(held, rows, columns)), expected)
        assert_array_equal(matrices.part(held, rows, columns), expected)
    expected = [f(values, axis=0) for f in (np.min, np.max, np.mean, np.var)]
    assert_allclose(matrices.summary(held), expected)
    assert_array_equal(matrices.summary(held, threads=3), matrices.summary(held))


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
    assert_allclose(matrices.variances(lazy), expected.var(axis=0))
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


def test_ranks_of_a_sample_leave_the_means_exact(monkeypatch, cells):
    def profiles():
        found = clustory.analyse(cells, k=3, resamples=2, embeddings=[])
        return found.table("profiles").sort_values(["cluster", "variable"]), found

    exact, _ = profiles()
    monkeypatch.setattr(markers, "MAX_RANKED_VALUES", 0)
    monkeypatch.setattr(markers, "RANKED_ROWS", 180)
    monkeypatch.setattr(markers, "MIN_RANKED_MEMBERS", 5)
    sampled, found = profiles()
    columns = ["mean", "mean_elsewhere", "mean_as_read", "detected"]
    assert_allclose(sampled[columns], exact[columns], rtol=1e-9)
    assert 0 < np.abs(sampled.auc.to_numpy() - exact.auc.to_numpy()).mean() < 0.04
    assert any("AUCs" in note and "179 observations" in note for note in found.notes)
