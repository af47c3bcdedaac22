"""The warning that one variable decides the clusters."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clustory
from clustory.analysis.partitions.dominance import dominance_warnings
from clustory.analysis.prepare import prepare
from in_memory import as_table

DATA = Path(__file__).parents[2] / "data"
PENGUINS = pd.read_csv(DATA / "penguins.csv").filter(regex="_mm$|_g$").dropna()


def warned(table, **settings):
    prepared = prepare(as_table(np.asarray(table, float)), **{"transform": "none", **settings})
    notes = dominance_warnings(prepared)
    return [prepared.variables.index(name) for note in notes for name in note.items]


def noise(*spreads, rows=200):
    return np.random.default_rng(0).normal(size=(rows, len(spreads))) * spreads


def test_body_mass_is_named_in_the_findings():
    found = clustory.analyse(DATA / "penguins.csv", scale="none", embeddings=[], resamples=2)
    (said,) = [note for note in found.notes if "decides the clusters" in note]
    assert "“body_mass_g” holds over 99% of the variance" in said and "`scale: zscore`" in said
    assert said in " ".join(str(found).split())


@pytest.mark.parametrize(
    "settings",
    [
        {"scale": "none"},
        {"scale": "center"},
        {"scale": "none", "distance": "correlation"},
        {"scale": "center", "distance": "cosine"},
        {"distance": "braycurtis"},
    ],
)
def test_body_mass_decides_unless_it_is_scaled(settings):
    assert warned(PENGUINS, **settings) == [3]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scale": "zscore"},
        {"scale": "robust"},
        {"scale": "none", "transform": "log1p"},
        {"scale": "none", "distance": "gower"},
    ],
)
def test_scaled_penguins_get_no_warning(settings):
    assert warned(PENGUINS, **settings) == []


def test_iris_and_a_single_variable_get_no_warning():
    assert warned(pd.read_csv(DATA / "iris.csv").select_dtypes(float), scale="none") == []
    assert warned(noise(1000), scale="none") == []
    assert warned(noise(1000, 0), scale="none") == []
    assert warned(noise(1000, 900, 1), scale="none") == []


def test_the_share_is_that_of_the_variance():
    table = noise(1, 4, 1, 1)
    (note,) = dominance_warnings(prepare(as_table(table), transform="none", scale="center"))
    assert f"holds {table.var(axis=0)[1] / table.var(axis=0).sum():.0%} of" in note.text


def test_in_a_wide_table_the_variable_must_outweigh_all_others_together():
    assert warned(noise(30, *[1] * 300), scale="center") == [0]
    assert warned(noise(10, *[1] * 300), scale="center") == []


def test_bray_curtis_can_be_decided_by_many_small_variables():
    assert warned(abs(noise(30, *[1] * 300)), distance="braycurtis") == []


def test_robust_scaling_leaves_a_long_tail_its_weight():
    table = noise(1, 1, 1)
    table[:10, 2] += 100
    assert warned(table, scale="robust") == [2]


def test_a_table_that_auto_does_not_scale_is_checked_too():
    table = np.exp(noise(*[0.01] * 60, 3) + np.linspace(0, 12, 61))
    assert prepare(as_table(table), transform="log2").preparation.scale == "center"
    assert warned(table, transform="log2") == [60]
