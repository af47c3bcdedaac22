import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

from clustory.analysis import pca
from clustory.analysis.pca import principal_components
from clustory.analysis.space import components_used


def test_iris_matches_r():
    found = principal_components(load_iris().data)
    assert np.sqrt(found.variance) == pytest.approx([2.0563, 0.49262, 0.2797, 0.15439], abs=1e-4)


@pytest.mark.parametrize("iterative", [False, True])
@pytest.mark.parametrize("shape", [(3000, 8), (20, 500), (900, 150), (150, 900)])
def test_every_solver_matches_a_full_svd_despite_an_offset(blobs, monkeypatch, shape, iterative):
    if iterative:
        monkeypatch.setattr(pca, "CROSS_PRODUCT_UP_TO", 100)
    matrix = blobs(*shape, 7)[0]
    found = principal_components(matrix + 1e7, 10)
    expected = PCA(len(found.variance), svd_solver="full").fit(matrix)
    np.testing.assert_allclose(found.variance, expected.explained_variance_, rtol=1e-4)
    np.testing.assert_allclose(found.proportion, expected.explained_variance_ratio_, rtol=1e-4)
    np.testing.assert_allclose(found.scores[:, :6], expected.transform(matrix)[:, :6], atol=1e-4)


@pytest.mark.parametrize("unit, first_column", [(1, 1), (1, 1e5), (1e25, 1), (1e-25, 1)])
def test_a_large_product_loses_nothing_to_single_precision(blobs, monkeypatch, unit, first_column):
    monkeypatch.setattr(pca, "MAX_DOUBLE_PRODUCTS", 0)
    matrix = (blobs(900, 150, 7)[0] + 1e4) * unit
    matrix[:, 0] *= first_column
    found, expected = principal_components(matrix, 10), PCA(10, svd_solver="full").fit(matrix)
    np.testing.assert_allclose(found.variance, expected.explained_variance_, rtol=1e-5)
    np.testing.assert_allclose(found.loadings[:, :6].T, expected.components_[:6], atol=1e-5)


def test_threads_change_no_bit(blobs, monkeypatch):
    monkeypatch.setattr(pca, "BLOCK_VALUES", 1)
    matrix = blobs(4000, 120, 3)[0]
    one, three = (principal_components(matrix, threads=threads).scores for threads in (1, 3))
    assert np.array_equal(one, three)


def test_small_components_survive_columns_in_very_different_units():
    matrix = np.random.default_rng(0).normal(size=(5000, 3)) * [1e10, 1, 1e-2]
    assert principal_components(matrix).variance == pytest.approx([1e20, 1, 1e-4], rel=0.1)


def test_signs_do_not_depend_on_the_order_even_with_tied_loadings(blobs):
    matrix = blobs(50, 2, 2)[0]
    matrix = (matrix - matrix.mean(0)) / matrix.std(0)
    forwards, backwards = (principal_components(x).loadings for x in (matrix, matrix[::-1]))
    np.testing.assert_allclose(forwards, backwards)
    np.testing.assert_allclose(principal_components(matrix[:, ::-1]).loadings[::-1], forwards)


@pytest.mark.parametrize("shape", [(200, 30), (4000, 150)])
@pytest.mark.parametrize("factors", [0, 3])
def test_components_above_noise_are_the_planted_ones(shape, factors):
    rng = np.random.default_rng(1)
    signal = rng.normal(size=(shape[0], factors)) @ rng.normal(size=(factors, shape[1]))
    assert principal_components(signal + rng.normal(size=shape)).above_noise == factors


@pytest.mark.parametrize(
    "rows, columns, setting, expected",
    [
        (2000, 500, "auto", None),
        (300, 900, "auto", None),
        (301, 501, "auto", 50),
        (9000, 50, "auto", None),
        (2001, 51, "auto", 50),
        (9000, 900, "full", None),
        (9, 4, 20, 4),
    ],
)
def test_the_space_analysed(rows, columns, setting, expected):
    assert components_used(rows, columns, setting) == expected
