from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from clustory.analysis.agreement import compare_groupings, rand_indices
from clustory.analysis.assessment import independence
from clustory.analysis.assessment.annotation_tests import associate
from clustory.analysis.assessment.independence import (
    cramers_v,
    log_bound_on_exact_p,
    rank_eta,
    spearman,
)
from clustory.analysis.kmeans import fit_kmeans
from clustory.analysis.partitions.constructors import from_kmeans
from clustory.analysis.pca import principal_components
from clustory.records.answers import Clusterings, Recommendation
from clustory.records.data import Annotation


def compared(points, columns):
    """Two k-means clusters against these annotations: tests, Rand indices and batch effects."""
    annotations = [
        Annotation(name, np.asarray(codes), list(map(str, range(max(codes) + 1))))
        for name, codes in columns.items()
    ]
    partition = from_kmeans(fit_kmeans(points, 2))
    scores = principal_components(points).scores
    found = associate([partition], partition.name, scores, annotations)
    tests = found.tests
    clusterings = Clusterings([partition], Recommendation(partition.name, "", {}), [])
    links = [each for each in tests if each.target == partition.name]
    return links, compare_groupings(clusterings, annotations, tests), found.batch_effects


@pytest.mark.parametrize("rows", [2, 5, 60])
@pytest.mark.parametrize("levels", [(1, 1), (1, 3), (4, 7), (10**9, 10**9), (2, 10**9)])
def test_rand_indices_count_the_pairs(rows, levels):
    a, b = np.random.default_rng(0).integers(levels, size=(rows, 2)).T / 2
    in_a, in_b = ((x[:, None] == x)[np.triu_indices(rows, 1)] for x in (a, b))
    rand = (in_a == in_b).mean()
    chance = in_a.mean() * in_b.mean() + (~in_a).mean() * (~in_b).mean()
    adjusted = (rand - chance) / (1 - chance) if rand < 1 else 1
    assert rand_indices(a, b) == pytest.approx((rand, adjusted), abs=1e-12)


def test_a_small_tables_p_is_that_of_all_its_permutations():
    a, b = np.array([1, 1, 1, 2, 2, 3, 3]), np.array([1, 1, 2, 2, 2, 3, 1])
    statistics = [
        stats.chi2_contingency(stats.contingency.crosstab(a, order).count).statistic
        for order in [b, *set(permutations(b))]
    ]
    exact = np.mean(np.array(statistics[1:]) >= statistics[0] - 1e-9)
    assert cramers_v(a, b).p == pytest.approx(exact, abs=0.05)


def test_the_bound_is_never_under_fishers_exact_p():
    for table in np.random.default_rng(0).integers(1, 9, (50, 2, 2)) ** 2:
        assert np.exp(log_bound_on_exact_p(table)) >= stats.fisher_exact(table).pvalue


def test_a_table_beyond_chance_gets_the_p_that_shuffling_would_give(monkeypatch):
    a = np.random.default_rng(0).choice([1, 2, 3, 4], 400, p=[0.5, 0.3, 0.18, 0.02])
    at_once = cramers_v(a, a)
    monkeypatch.setattr(independence, "log_bound_on_exact_p", lambda table: 0)
    assert at_once == cramers_v(a, a) and at_once.p == 1e-4


def test_large_samples_get_scipys_p_values():
    rng = np.random.default_rng(0)
    a, b = rng.integers(1, 4, (2, 200))
    x, y = rng.normal(size=(2, 200)).round(1)
    chi_squared = stats.chi2_contingency(stats.contingency.crosstab(a, b).count)
    assert cramers_v(a, b).p == pytest.approx(chi_squared.pvalue)
    kruskal = stats.kruskal(*(x[a == group] for group in (1, 2, 3)))
    assert rank_eta(a, x).p == pytest.approx(kruskal.pvalue)
    assert spearman(x, y).p == pytest.approx(stats.spearmanr(x, y).pvalue)


def test_few_samples_get_the_exact_p():
    labels, values = np.repeat([1, 2], 4), np.array([1.0, 2, 3, 5, 4, 6, 7, 8])
    link = cramers_v(labels, labels)
    assert (link.effect, link.p) == pytest.approx((1, 2 / 70), abs=0.005)
    exact = stats.mannwhitneyu(values[:4], values[4:], method="exact").pvalue
    assert rank_eta(labels, values).p == pytest.approx(exact, abs=0.007)
    assert spearman(np.arange(4.0), np.arange(4.0)).p == pytest.approx(2 / 24, abs=0.01)


@pytest.mark.parametrize("rows", [150, 5000])
def test_a_sparse_table_never_gets_less_than_one_over_the_random_tables(rows):
    labels = np.repeat([1, 2], [2, rows - 2])
    assert 1e-4 <= cramers_v(labels, labels).p < 5e-4
    assert 1e-4 <= rank_eta(labels, labels * 1.0).p < 5e-4


def test_many_levels_are_pooled_and_a_link_still_shows():
    donors = np.arange(3000) % 500 + 1
    assert cramers_v(donors, donors % 60 + 1).p <= 0.001


@pytest.mark.parametrize(
    "test, a, b",
    [
        (cramers_v, np.repeat([1, 2], [2, 148]), np.repeat([1, 2], [15, 135])),
        (cramers_v, np.repeat([1, 2], [2, 2998]), np.repeat([1, 2], [300, 2700])),
        (rank_eta, np.repeat([1, 2], [2, 148]), np.r_[np.zeros(135), 1:16]),
        (rank_eta, np.repeat([1, 2], 3), np.arange(6.0)),
        (spearman, np.arange(5.0), np.arange(5.0)),
        (spearman, np.r_[np.zeros(97), 1:4], np.r_[np.zeros(96), 1:5]),
    ],
)
def test_chance_alone_is_significant_at_most_one_time_in_twenty(test, a, b):
    rng = np.random.default_rng(0)
    alarms = sum(test(a, rng.permutation(b), seed).p < 0.05 for seed in range(200))
    assert alarms <= stats.binom.ppf(0.99, 200, 0.05)


def test_a_perfect_match_of_eight_samples_is_significant():
    treatment = np.arange(8) % 2
    points = np.random.default_rng(0).normal(size=(8, 20)) + 5 * treatment[:, None]
    columns = {"treatment": treatment, "drug": 1 - treatment, "donor": np.arange(8) // 2}
    p = {link.annotation: link.p_adjusted for link in compared(points, columns)[0]}
    assert p["treatment"] == p["drug"] == pytest.approx(2 / 70, abs=0.005) and p["donor"] == 1


def test_many_annotations_are_adjusted_for_and_only_the_best_are_paired(blobs):
    points, truth = blobs(200, 4, 2)
    idle = np.random.default_rng(1).integers(2, size=(40, 200))
    columns = {f"idle {i}": codes for i, codes in enumerate(idle)} | {"kind": truth - 1}
    links, agreement, _ = compared(points, columns)
    expected = stats.false_discovery_control([link.p for link in links])
    assert [link.p_adjusted for link in links] == pytest.approx(expected)
    assert len(agreement.pairs) == 41 + 24 * 23 // 2
    assert sum("kind" in (pair.a, pair.b) for pair in agreement.pairs) == 24
    assert len(agreement.notes[0].items) == 17


def test_only_a_technical_annotation_that_matters_is_called_a_batch_effect(blobs):
    points, truth = blobs(100, 4, 2)
    idle = np.random.default_rng(5).integers(2, size=100)
    columns = {"Plate_ID": truth - 1, "platelets": truth - 1, "batch": idle}
    (sentence,) = compared(points, columns)[2]
    assert "Plate_ID" in sentence and "the clusters and PC1" in sentence
