"""Markers against their definitions, for dense and sparse tables alike."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import sparse, stats

import clustory
from clustory.analysis.assessment import marker_values
from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.assessment.markers import profile_clusters, specificity
from clustory.analysis.prepare import prepare
from clustory.figures.view import View
from clustory.records.data import Table
from clustory.settings.figures import Figures

QUICK = {"embeddings": [], "resamples": 2}


def table_of(values):
    ids, names = (
        [f"{x}{n}" for n in range(size)] for x, size in zip("rv", values.shape, strict=True)
    )
    return Table(ids, names, values, [], [], {}, [], [])


def profiled(values, labels, **settings):
    table = table_of(values)
    prepared = prepare(table, **{"transform": "none", "min_total": None, **settings})
    return profile_clusters(MarkerValues(table, prepared), labels[prepared.rows])


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("seed", range(3))
def test_every_measure_matches_its_definition(store, seed, monkeypatch):
    monkeypatch.setattr(marker_values, "BLOCK_VALUES", 150)
    rng = np.random.default_rng(seed)
    labels = rng.permutation(61) % 4 + 1
    values = (rng.normal(size=(61, 12)) * 2 + labels[:, None] * (seed - 1)).round()
    values *= rng.random(values.shape) < np.linspace(0, 1.2, 12)
    values[rng.random(values.shape) < 0.05] = np.nan
    found = profiled(store(values), labels, top_variables=3, missing="median")
    for cluster, variable in np.ndindex(4, 12):
        a, b = (values[(labels == cluster + 1) == side, variable] for side in (True, False))
        a, b = a[~np.isnan(a)], b[~np.isnan(b)]
        expected = {"auc": 0.5 + np.sign(a[:, None] - b).mean() / 2, "known": len(a)}
        for name, measure in [("mean", np.mean), ("median", np.median)]:
            expected |= {name: measure(a), f"{name}_elsewhere": measure(b)}
        expected |= {"detected": (a != 0).mean(), "detected_elsewhere": (b != 0).mean()}
        if a.std() and b.std():
            t = stats.ttest_ind(a, b).statistic
            expected["cohens_d"] = t * np.sqrt(1 / len(a) + 1 / len(b))
        got = {name: getattr(found, name)[cluster, variable] for name in expected}
        assert got == pytest.approx(expected)
    assert (np.diff(np.take_along_axis(found.specificity, found.markers, 1)) <= 0).all()


def sparse_counts():
    """v0 is abundant and always a little higher in cluster 1, and v1 is found only there."""
    rng, labels = np.random.default_rng(0), np.arange(300) % 3 + 1
    rates = np.full((300, 80), 0.5)
    rates[:, 0], rates[:, 1] = np.where(labels == 1, 300, 200), labels == 1
    return rng.poisson(rates).astype(float), labels


def test_a_specific_marker_comes_before_an_abundant_one():
    found = profiled(*sparse_counts())
    assert found.auc[0, 0] > found.auc[0, 1] and found.leading(0, 3) == [1, 0]


def test_among_counts_a_clear_difference_is_named_however_small_its_fold():
    counts, labels = sparse_counts()
    found = profiled(np.delete(counts, 1, axis=1), labels)
    assert found.are_counts and [found.leading(cluster, 3) for cluster in range(3)] == [[0]] * 3


def test_the_ranking_of_merged_clusters_follows_from_their_sums():
    counts, labels = sparse_counts()
    members = labels[:, None] == [1, 2, 3]
    sums = [
        each.T @ members for each in (np.ones_like(counts), counts, stats.rankdata(counts, axis=0))
    ]
    merged = specificity(*(each @ [[1, 0], [1, 0], [0, 1]] for each in sums), unit=1)
    assert pytest.approx(profiled(counts, np.maximum(labels - 1, 1)).specificity) == merged.T


def test_gaps_neither_hide_a_marker_nor_make_one():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2 + 1
    values = rng.normal(size=(200, 3)) + np.outer(labels, [1, 2.5, 9])
    values[80:, 1], values[3:, 2] = np.nan, np.nan
    assert list(profiled(values, labels, missing="median").markers[0]) == [1, 0, 2]


def test_text_table_and_figures_share_their_markers_and_draw_mine():
    table = pd.DataFrame(sparse_counts()[0]).add_prefix("g").assign(kind=list("abc") * 100)
    table = table.assign(age=np.arange(300) // 60 + 20, absent=0)
    settings = {"use": "kind", "annotations": "age", "transform": "log1p", **QUICK}
    found = clustory.analyse(table, **settings)
    assert found.table("profiles").variable[0] == "g1" and "high g1" in str(found)
    slide = [text.get_text() for text in found.figure("summary").findobj(Text)]
    assert (
        f"in {(table.g1[::3] > 0).mean():.0%}" in slide and f"{table.g0[::3].mean():.0f}" in slide
    )
    for figure in ("markers", "profiles", "heatmap_kmeans", "heatmap_tree"):
        assert "g1" in {text.get_text() for text in found.figure(figure).findobj(Text)}, figure

    def drawn(figure, *names):
        found._analysis.view = View(
            found._analysis.view._fetch, Figures(markers={"variables": names})
        )
        return found.figure(figure)

    (ax, _) = drawn("markers", "G1", "absent", "age").axes
    assert [each.get_text() for each in ax.get_xticklabels()] == ["g1", "absent", "age"]
    areas = ax.collections[1].get_sizes()
    assert areas[:3] / areas[2] == pytest.approx([(table.g1[::3] > 0).mean(), 0, 1])
    with pytest.raises(clustory.UserError, match="Did you mean 'absent'"):
        drawn("markers", "absnet")
    with pytest.raises(clustory.UserError, match="not read as an amount"):
        drawn("markers", "kind")


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_depth_cannot_make_a_mean_contradict_its_rank(store):
    rng, labels = np.random.default_rng(0), np.arange(80) % 2 + 1
    rates = np.ones((80, 30))
    rates[labels == 1, 0] = 3
    counts = rng.poisson(rates * np.where(labels == 1, 5, 50)[:, None]).astype(float)
    counts[7] = 0
    found = profiled(store(counts), labels, transform="lognorm", top_variables=5)
    counts, first = np.delete(counts, 7, 0), np.delete(labels, 7) == 1
    scaled = counts / counts.sum(axis=1, keepdims=True) * np.median(counts.sum(axis=1))
    assert found.mean[0] == pytest.approx(scaled[first].mean(axis=0))
    assert found.mean_as_read[0] == pytest.approx(counts[first].mean(axis=0))
    assert found.mean_as_read[0, 0] < found.mean_as_read[1, 0] and found.are_counts
    assert found.auc[0, 0] > 0.99 and found.mean[0, 0] > found.mean_elsewhere[0, 0]
    t = stats.ttest_ind(np.log1p(scaled[first]), np.log1p(scaled[~first])).statistic
    assert found.cohens_d[0] == pytest.approx(t * np.sqrt(1 / 40 + 1 / 39))
    assert found.d_heading.startswith("Cohen's d of log(1 + x)")


def test_standardised_rows_are_marked_by_their_shape_not_their_level():
    rng, labels = np.random.default_rng(0), np.arange(60) % 2 + 1
    values = rng.normal(size=(60, 5)) + 1000 * rng.random((60, 1))
    values[labels == 1, 2] += 20
    found = profiled(values, labels, scale="rows")
    assert found.mean[0] == pytest.approx(stats.zscore(values, 1, 1)[labels == 1].mean(axis=0))
    assert found.auc[0, 2] > 0.95


def test_a_sparse_table_is_never_made_dense(monkeypatch):
    table = table_of(sparse.random_array((300, 2000), density=0.02, format="csr", rng=0))
    prepared = prepare(table, transform="none", top_variables=10)
    monkeypatch.setattr(sparse.csr_array, "toarray", None)
    found = profile_clusters(MarkerValues(table, prepared), np.arange(300) % 3 + 1)
    assert found.auc.shape == (3, 2000) and np.isfinite(found.auc).all()


def test_a_skewed_amount_shows_its_median():
    rng, group = np.random.default_rng(0), np.arange(200) % 2
    table = pd.DataFrame({"age": rng.normal(40 + 20 * group), "spend": rng.lognormal(group, 1.5)})
    found = clustory.analyse(table, k=2, **QUICK)
    median = table.spend[found.labels.to_numpy() == 1].median()
    (grid, *_) = found.figure("profiles").axes
    assert {each.get_text() for each in grid.get_yticklabels()} == {"age", "spend †"}
    assert f"{median:.3g}" in {each.get_text() for each in grid.texts}


def test_an_observation_that_was_mostly_filled_in_is_never_typical():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(20, 1, (12, 40)), [f"s{n}" for n in range(12)]).add_prefix("p")
    table.iloc[:3] += 6
    table.iloc[5, 4:] = np.nan
    found = clustory.analyse(table, k=2, missing="median", observations="rows", **QUICK)
    typical = "; ".join(found.table("cluster_summary").typical_members).split("; ")
    assert "s5" in found.labels.index and "s5" not in typical and len(typical) == 8


def test_among_few_samples_a_large_change_comes_before_a_single_read():
    counts = np.random.default_rng(0).poisson(200, (8, 60))
    counts[:, 0] = [1, 1, 1, 1, 0, 0, 0, 0]
    counts[:, 1] = [90, 300, 150, 40, 4, 9, 2, 6]
    table = pd.DataFrame(counts).add_prefix("g").assign(group=list("aaaabbbb"))
    found = clustory.analyse(table, observations="rows", use="group", transform="lognorm")
    assert list(found.table("profiles").groupby("cluster").variable.first()) == ["g1", "g1"]


def test_values_that_single_precision_cannot_tell_apart_are_ranked():
    rng, labels = np.random.default_rng(0), np.arange(80) % 2 + 1
    steps = rng.integers(0, 20, (80, 3)) + labels[:, None] * 3
    values = steps * [1, 1e-60, 1] + [1e12, 0, 0]
    found = profiled(values, labels)
    expected = stats.mannwhitneyu(steps[labels == 1], steps[labels == 2]).statistic / 40**2
    assert found.auc[0] == pytest.approx(expected)
