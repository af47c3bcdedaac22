"""A large table is prepared in single precision, and gives what double precision would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import clustory
from clustory.analysis import pca
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.sparse import by_column, cut_rows
from clustory.analysis.prepare import prepare
from clustory.reading import read_table
from clustory.settings import Reading


@pytest.mark.parametrize("seed", range(5))
def test_passes_over_a_sparse_matrix_equal_those_over_the_array(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(40, 9)) + rng.choice([0, -5, 1e8], 9)
    values *= rng.random(values.shape) < np.linspace(0, 1.2, 9)
    held = sparse.csr_array(values)
    assert_array_equal(moments.summary(held)[:2], [values.min(axis=0), values.max(axis=0)])
    assert_allclose(moments.variances(held), values.var(axis=0), rtol=1e-7)
    rows, columns = rng.integers(40, size=12), rng.integers(9, size=7)
    assert_array_equal(matrices.dense_part(held, rows, columns), values[np.ix_(rows, columns)])
    values[rng.random(values.shape) < 0.1] = np.nan
    absent = np.isnan(values)
    expected = np.nansum(values, axis=1), ((values != 0) & ~absent).sum(axis=1), absent.sum(axis=1)
    for each in (values, sparse.csr_array(values)):
        assert_allclose(matrices.row_sums(each), expected, rtol=1e-12)


@pytest.mark.parametrize("first, last", [(0, 7), (150, 420), (590, 600)])
def test_a_run_of_columns_is_found_however_unevenly_rows_are_filled(first, last):
    rng = np.random.default_rng(0)
    filled = rng.random((30, 600)) < np.repeat(rng.random((30, 3)) ** 3, 200, axis=1)
    values, rows = rng.normal(size=filled.shape) * filled, rng.permutation(30)[:20]
    held, expected = sparse.csr_array(values), sparse.csc_array(values[rows, first:last])
    edges = np.array([0, first, last, 600])
    places, counts = cut_rows(held.data, held.indices, held.indptr, rows, edges)
    starts = np.r_[0, counts[first:last].cumsum()]
    begins, ends = held.indptr[rows] + places[1:3]
    found = starts, *by_column(held.data, held.indices, begins, ends, first, starts)
    for ours, theirs in zip(found, (expected.indptr, expected.indices, expected.data), strict=True):
        assert_array_equal(ours, theirs)


def counts_from(rng):
    rates = rng.lognormal(-0.5, 1, 150) * rng.lognormal(0, 0.7, (3, 150))
    return rng.poisson(rates[np.arange(360) % 3]).astype(np.float32)


def prepared_matrix(values, **settings):
    return prepare(read_table(Reading(path="d"), values), **settings).matrix


def test_dense_counts_are_prepared_as_sparse_ones(monkeypatch):
    monkeypatch.setattr(matrices, "MAX_DOUBLE_ROWS", 100)
    counts = counts_from(np.random.default_rng(0))
    dense, held = prepared_matrix(counts), prepared_matrix(sparse.csr_array(counts))
    assert dense.dtype == held.dtype == np.float32
    assert_allclose(dense, held, atol=1e-6)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("unit", [1e-25, 1e-10, 1e7, 1e25])
def test_values_of_any_size_keep_their_components(monkeypatch, store, unit):
    monkeypatch.setattr(matrices, "MAX_DOUBLE_ROWS", 100)
    monkeypatch.setattr(pca, "CROSS_PRODUCT_UP_TO", 200)
    values = counts_from(np.random.default_rng(0)) * np.float32(unit)
    matrix = prepared_matrix(store(values), transform="none", scale="center")
    expected = np.linalg.eigvalsh(np.cov(values.astype(float).T))[::-1]
    assert_allclose(pca.principal_components(matrix, 5).variance, expected[:5], rtol=1e-4)


def test_the_log_of_an_offset_keeps_its_digits(monkeypatch):
    monkeypatch.setattr(matrices, "MAX_DOUBLE_ROWS", 100)
    values = counts_from(np.random.default_rng(0)) + np.float32(1e6)
    found = prepared_matrix(values, transform="log1p", scale="none")
    assert_allclose(found, np.log1p(values.astype(float)), rtol=1e-12)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("settings", [{}, {"remove": "batch", "scale": "zscore", "space": "full"}])
def test_the_results_agree_with_double_precision(monkeypatch, store, settings):
    anndata = pytest.importorskip("anndata")
    rng = np.random.default_rng(0)
    cells = anndata.AnnData(store(counts_from(rng)), {"batch": rng.choice(["a", "b"], 360)})
    settings = settings | {"k": 3, "resamples": 2, "embeddings": [], "threads": 1}
    names = ["clusters", "pca_variance", "profiles", "permanova", "module_scores", "stability"]
    double = clustory.analyse(cells, **settings)
    # The finer levels slice noise, which the last digits may do otherwise.
    expected = [double.table(name).drop(columns="fine", errors="ignore") for name in names]
    expected[-1] = expected[-1].query("not partition.str.startswith('level')")

    monkeypatch.setattr(matrices, "MAX_DOUBLE_ROWS", 100)
    monkeypatch.setattr(pca, "CROSS_PRODUCT_UP_TO", 200)
    single = clustory.analyse(cells, **settings)
    assert single._analysis.prepared.matrix.dtype == np.float32
    for name, table in zip(names, expected, strict=True):
        found = (
            single.table(name).loc[table.index, table.columns].select_dtypes("number").astype(float)
        )
        assert_allclose(found, table.select_dtypes("number").astype(float), atol=1e-3, rtol=1e-3)
    assert_array_equal(single.assign(cells).cluster, double.assign(cells).cluster)
