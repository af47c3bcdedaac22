"""The warning that one variable decides the clusters."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import clustory
from clustory.analysis.partitions.dominance import dominance_warnings
from clustory.analysis.prepare import prepare
from clustory.reading import read_table
from clustory.records.verdict import Verdict
from clustory.settings import Reading
from in_memory import as_table

DATA = Path(__file__).parents[2] / "data"
PENGUINS = pd.read_csv(DATA / "penguins.csv").filter(regex="_mm$|_g$").dropna()


def warnings_on(prepared, labels=None, verdict="no clear gaps", groups=None):
    if labels is None:
        labels = KMeans(2, n_init=3, random_state=0).fit_predict(prepared.points) + 1
    return dominance_warnings(prepared, labels, Verdict(verdict, None, "", "", None, groups, []))


def warned(table, **settings):
    prepared = prepare(as_table(np.asarray(table, float)), **{"transform": "none", **settings})
    return [prepared.variables.index(name) for note in warnings_on(prepared) for name in note.items]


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
    (note,) = warnings_on(prepare(as_table(table), transform="none", scale="center"))
    assert f"holds {table.var(axis=0)[1] / table.var(axis=0).sum():.0%} of" in note.text


def test_in_a_wide_table_the_variable_must_outweigh_all_others_together():
    assert warned(noise(30, *[1] * 300), scale="center") == [0]
    assert warned(noise(10, *[1] * 300), scale="center") == []


def test_bray_curtis_can_be_decided_by_many_small_variables():
    table = abs(noise(30, *[1] * 300))
    table[:100, 1:150] *= 3
    assert warned(table, distance="braycurtis") == []


def test_robust_scaling_leaves_a_long_tail_its_weight():
    table = noise(1, 1, 1)
    table[:10, 2] += 100
    assert warned(table, scale="robust") == [2]


def test_a_table_that_auto_does_not_scale_is_checked_too():
    shared = noise(1) * np.r_[[0.01] * 60, 3]  # so that the loud variable is no other unit
    table = np.exp(shared + noise(*[0.01] * 61)[::-1] + np.linspace(0, 12, 61))
    assert prepare(as_table(table), transform="log2").preparation.scale == "center"
    assert warned(table, transform="log2") == [60]


def test_a_scaled_variable_is_named_for_the_clusters_or_the_gaps_that_it_makes():
    table = noise(1, 1, 1)
    table[:, 1] = churn = np.arange(200) % 2 + 1
    prepared = prepare(as_table(table), transform="none", scale="zscore")
    name, across = prepared.variables[1], 1 + (table[:, 0] + table[:, 2] > 0)
    (both,) = warnings_on(prepared, churn, "distinct groups", churn)
    assert both.text.startswith(f"“{name}” alone makes the clusters and the gaps")
    (gaps,) = warnings_on(prepared, across, "distinct groups", churn)
    assert gaps.text.startswith(f"“{name}” alone makes the gaps")
    assert not warnings_on(prepared, across, "distinct groups", across)
    assert warnings_on(prepared, churn) and not warnings_on(prepared, 1 + (table[:, 0] > 0))


@pytest.mark.parametrize("distance", ["euclidean", "gower"])
def test_a_categorical_variable_counts_as_one(distance):
    plan = np.arange(200) % 3
    data = pd.DataFrame(noise(1, 1)).assign(plan=np.array(list("abc"))[plan])
    table = read_table(Reading(path="t", categorical=["plan"]), data)
    (note,) = warnings_on(prepare(table, distance=distance), plan + 1, "distinct groups")
    assert note.items == ["plan"]


def test_an_outcome_that_the_clusters_follow_exactly_is_named_though_others_go_with_it():
    churn = np.arange(200) % 2
    table = np.c_[churn, noise(1, 1, 1) + 1.5 * churn[:, None]]
    prepared = prepare(as_table(table), transform="none")
    (note,) = warnings_on(prepared, churn + 1)
    assert note.items == prepared.variables[:1] and "exactly" in note.text
