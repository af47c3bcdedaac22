from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.impute import KNNImputer

from clustory.analysis.pca import principal_components
from clustory.analysis.prepare import apply_preparation, dense_bytes, knn_impute, prepare
from clustory.errors import UserError
from clustory.records.data import Annotation, Table

UNSCALED = {"top_variables": None, "scale": "none"}


def table(values):
    rows, columns = values.shape
    ids, variables = [f"r{i}" for i in range(rows)], [f"v{i}" for i in range(columns)]
    return Table(ids, variables, values, [], [], {}, [], [])


def counts(depths, genes=300, level=3):
    rng = np.random.default_rng(0)
    return rng.poisson(np.outer(depths, rng.lognormal(level, 1.5, genes))).astype(float)


def kinds_of_table():
    rng = np.random.default_rng(0)
    normal = rng.normal(size=(60, 300))
    amounts = np.exp(normal * 0.3 + rng.normal(14, 3, 300))
    censored = np.where(amounts < np.exp(rng.normal(11, 1.5, amounts.shape)), np.nan, amounts)
    by_batch = normal.copy()
    by_batch[:20, :50] = np.nan
    shares = counts(np.ones(60), level=0)
    grouped = 20 + normal[:, :70] + 2 * rng.normal(size=(3, 70))[np.arange(60) % 3]
    markers = normal + 0.4 * normal[:, :1] + 9 * np.outer(np.arange(60) % 2, np.arange(300) < 30)
    return {
        "two units": (np.c_[grouped, 500 * np.exp(normal[:, -8:])], "median", "log2", "zscore"),
        "strong markers": (markers, "median", "none", "center"),
        "counts": (counts(rng.uniform(0.5, 2, 60)), "median", "lognorm", "center"),
        "deep counts": (
            counts(rng.uniform(0.5, 2, 60), level=9) * (normal > -2),
            "median",
            "logcpm",
            "center",
        ),
        "failed library": (counts([0.01] + [1] * 23), "median", "lognorm", "center"),
        "cells": (sparse.csr_array(counts([1] * 99, 2600, -1)), "median", "lognorm", "center"),
        "intensities": (amounts, "median", "log2", "center"),
        "censored": (censored, "low", "log2", "center"),
        "shares": (shares / shares.sum(axis=1, keepdims=True), "median", "arcsinh", "center"),
        "logged": (normal + 8, "median", "none", "center"),
        "missing by batch": (by_batch, "neighbours", "none", "center"),
        "pixels": (rng.integers(0, 256, (60, 300)) * 1.0, "median", "none", "center"),
        "yes or no": ((normal > 1) * 1.0, "median", "none", "center"),
        "many units": (normal * rng.lognormal(0, 2, 300), "median", "none", "zscore"),
        "one large unit": (normal * np.r_[99, np.ones(299)], "median", "none", "zscore"),
        "ratings": (rng.integers(1, 6, (60, 12)) * 1.0, "median", "none", "center"),
        "measurements": (normal[:, :5], "median", "none", "zscore"),
        "skewed": (np.c_[normal[:, :2], np.exp(2 * normal[:, 2])], "median", "arcsinh", "zscore"),
    }


KINDS = kinds_of_table()


@pytest.mark.parametrize("kind", KINDS)
def test_auto_follows_the_values_and_its_choices_repeat_it(kind):
    values, *expected = KINDS[kind]
    found = prepare(table(values))
    steps = found.preparation
    assert [steps.missing, steps.transform, steps.scale] == expected
    again = prepare(table(values), **{choice.setting: choice.value for choice in found.choices})
    assert not again.choices
    assert_array_equal(again.matrix, found.matrix)
    assert_allclose(apply_preparation(table(values), steps)[found.rows], found.matrix, atol=1e-9)
    assert found.matrix.nbytes <= dense_bytes(table(values), "auto") <= 8 * values.shape[0] * 2000


@pytest.mark.parametrize("width, top", [(2, None), (8, None), (120, 50)])
def test_the_order_of_the_columns_changes_neither_the_matrix_nor_its_components(width, top):
    rng = np.random.default_rng(0)  # few distinct values, so donors and variances tie
    values = np.where(rng.random((40, width)) < 0.05, np.nan, rng.integers(3, size=(40, width)))
    source, order = table(values), rng.permutation(width)[:: -1 if width == 2 else 1]
    shuffled = replace(source, values=values[:, order], variables=[f"v{i}" for i in order])
    a, b = (prepare(each, top_variables=top) for each in (source, shuffled))
    assert_allclose(a.matrix, b.matrix[:, [*map(b.variables.index, a.variables)]], atol=1e-9)
    first, second = principal_components(a.matrix), principal_components(b.matrix)
    assert_allclose(first.scores, second.scores, atol=1e-7)
    assert_allclose(first.noise_variance, second.noise_variance)


def test_only_the_skewed_variables_are_transformed():
    values = KINDS["skewed"][0]
    found = prepare(table(values), **UNSCALED)
    assert_array_equal(found.matrix[:, :2], values[:, :2])
    assert_allclose(found.matrix[:, 2], np.arcsinh(values[:, 2] / np.median(values[:, 2])))


def test_the_logs_match_their_definitions():
    values = np.array([[1.0, 3], [4, 4], [30, 10]])
    assert_allclose(prepare(table(values), transform="log2", **UNSCALED).matrix, np.log2(values))
    found = prepare(table(values), transform="lognorm", **UNSCALED)
    assert_allclose(found.matrix, np.log1p([[2, 6], [4, 4], [6, 2]]))


def test_a_failed_library_is_set_aside_and_named_but_a_shallow_batch_is_not():
    source = table(KINDS["failed library"][0])
    found = prepare(source)
    assert found.set_aside == ["r0"] and "r0" not in found.ids
    assert [note.items for note in found.notes if note.kind == "warning"] == [["r0"]]
    assert np.isnan(apply_preparation(source, found.preparation)[0]).all()
    assert len(prepare(source, min_total=None).ids) == 24
    assert len(prepare(table(counts([0.02] * 6 + [1] * 18))).ids) == 24


def test_neighbours_lend_what_scikit_learn_would(monkeypatch):
    monkeypatch.setattr(knn_impute, "NEIGHBOURS", 2)  # the median of two is their mean
    rng = np.random.default_rng(0)
    values = np.where(rng.random((80, 12)) < 0.1, np.nan, rng.normal(size=(80, 12)))
    values /= np.nanstd(values, axis=0)
    found = prepare(table(values), missing="neighbours", transform="none", **UNSCALED)
    assert_allclose(found.matrix, KNNImputer(n_neighbors=2).fit_transform(values))
    assert found.filled == np.isnan(values).sum()


def test_low_is_the_lowest_value_and_half_of_it_before_a_log():
    source = table(np.array([[4.0, 1], [np.nan, 2], [16, 4]]))
    assert prepare(source, missing="low", transform="none", **UNSCALED).matrix[1, 0] == 4
    assert prepare(source, missing="low", transform="log2", **UNSCALED).matrix[1, 0] == 1


def test_only_a_table_is_taken():
    with pytest.raises(UserError, match="what read_table"):
        prepare(pd.DataFrame({"a": [1.5, 2, 4]}))


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"scale": "z-score"}, "Did you mean 'zscore'"),
        ({"missing": "mean"}, "one of auto, median"),
        ({"transform": "log"}, "one of auto, none"),
        ({"top_variables": 0}, "greater than or equal to 1"),
        ({"min_total": "low"}, "'auto' or be a valid number"),
        ({"min_total": 99}, "leaves 0 observations"),
        ({"transform": "log2"}, "log of zero"),
        ({"transform": "lognorm", "transform_only": ["v0"]}, "not lognorm"),
        ({"transform": "log1p", "transform_only": ["V1"]}, "Did you mean 'v1'"),
    ],
)
def test_a_wrong_argument_is_refused(settings, words):
    with pytest.raises(UserError, match=words):
        prepare(table(np.array([[0.0, 1], [2, 5], [3, 3]])), **settings)


def test_beside_z_scores_another_level_counts_as_one_standard_deviation():
    rare = Annotation("c", (np.arange(60) < 3) * 1, ["common", "rare"])
    source = replace(table(KINDS["measurements"][0]), categorical=[rare])
    found = prepare(source)
    levels = found.matrix[:, found.one_hot]
    assert np.linalg.norm(levels[0] - levels[-1]) == pytest.approx(1, abs=0.02)
    again = prepare(source, **{choice.setting: choice.value for choice in found.choices})
    assert_array_equal(again.matrix, found.matrix)
