import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine, make_circles
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

import clustory
from clustory.analysis.kmeans import fit_kmeans
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.partitions import algorithms, mixture, sample
from clustory.analysis.partitions.choice import choose
from clustory.analysis.partitions.constructors import from_kmeans
from clustory.analysis.partitions.graph import edges_per_row
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.partitions.nesting import divide_within
from clustory.analysis.partitions.recommend import consensus, gather_candidates
from clustory.analysis.partitions.scores import agreements, score
from clustory.analysis.pca import principal_components
from clustory.analysis.prepare import prepare
from clustory.records.verdict import Verdict
from in_memory import as_table


def chosen(points, k, groups=None, verdict="distinct groups", fixed=False, threads=1):
    """The choice among the usual candidates, k-means at k, and `groups` as the gap groups."""
    prepared = prepare(as_table(points), transform="none", scale="none")
    judged = Verdict(verdict, 0.01, "", "", None, None if groups is None else by_size(groups), [])
    found = from_kmeans(fit_kmeans(points, k, restarts=3))
    asked = ([found.name], [k]) if fixed else ([], [])
    scores = principal_components(points).scores
    return choose(prepared, scores, "auto", judged, [found], *asked, threads)


def blobs(positions, size=100):
    labels = np.repeat(np.arange(len(positions)), size)
    centres = np.c_[positions, np.zeros(len(positions))]
    return np.random.default_rng(0).normal(centres[labels]), labels


def test_gaps_win_where_the_best_score_cuts_through_rings():
    points, rings = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    found = chosen(points, 9, rings)
    assert (
        found.selected.name == "gaps_k2"
        and "separate these 2 groups" in found.recommendation.reason
    )


def test_a_fixed_k_is_respected_and_the_gaps_are_mentioned():
    points, rings = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    found = chosen(points, 9, rings, fixed=True)
    assert found.selected.k == 9 and "2 groups that gaps separate" in found.recommendation.reason


def test_with_a_fixed_k_another_method_can_beat_kmeans():
    points, rings = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    assert ari(rings, chosen(points, 2, fixed=True).selected.labels) == 1


def test_groups_that_gaps_separate_are_not_joined():
    points, labels = blobs([0, 9, 90])
    assert ari(labels, chosen(points, 2, labels).selected.labels) == 1


def test_touching_groups_that_the_gaps_missed_are_parted():
    points, labels = blobs([0, 5.5, 13])
    assert ari(labels, chosen(points, 3, labels == 2).selected.labels) > 0.95


def test_no_cluster_straddles_a_gap_however_poorly_it_scores():
    points, labels = blobs([0, 12, 24])
    groups = (labels == 0) & (points[:, 1] > 0.3)
    assert ari(labels + 3 * groups, chosen(points, 3, groups).selected.labels) == 1


def test_kmeans_lends_its_name_to_the_same_clusters():
    points, labels = blobs([0, 12, 24])
    found = chosen(points, 3, labels)
    assert found.selected.name == "kmeans_k3"
    assert [each.method for each in found.partitions][:3] == ["kmeans", "gaps", "leiden"]
    assert list(found.recommendation.runners_up.values())[:2] == ["It gives the same clusters."] * 2
    assert found.selected.silhouette == pytest.approx(silhouette_score(points, labels))


@pytest.mark.parametrize("fixed", [False, True])
def test_an_outlier_is_named_and_does_not_replace_the_groups(fixed):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(24, 100))
    points[::2, :30] += 3
    points[5] = 20 * rng.normal(size=100)
    found = chosen(points, 2, fixed=fixed)
    assert np.bincount(found.partitions[0].labels).tolist() == [0, 23, 1]
    assert ari(np.delete(np.arange(24) % 2, 5), np.delete(found.selected.labels, 5)) == 1
    assert [note.items for note in found.notes if note.kind == "warning"] == [["6"]]


@pytest.mark.parametrize("columns, verdict", [(2, "no clear gaps"), (40, "distinct groups")])
def test_a_small_distant_group_beats_slices_of_the_large_one(columns, verdict):
    rare = np.arange(500) < 10
    points = np.random.default_rng(0).normal(size=(500, columns))
    points[rare, 0] += 16
    found = chosen(points, 2, rare if verdict == "distinct groups" else None, verdict)
    assert ari(rare, found.selected.labels) == 1


@pytest.mark.parametrize("columns", [1, 2])
def test_groups_that_overlap_in_a_line_or_a_plane_are_not_sliced(columns):
    points, labels = blobs([0, 4], size=200)
    found = chosen(points[:, :columns], 2, verdict="overlapping groups")
    assert ari(labels, found.selected.labels) > 0.8


def test_random_answers_get_few_slices():
    answers = (np.random.default_rng(0).random((400, 8)) < 0.2) * 1.0
    found = chosen(answers, 40, verdict="no clear gaps")
    assert found.selected.k <= 6 and "slices of one population" in found.recommendation.reason


def test_plain_groups_are_not_split_whatever_the_other_levels():
    truth = np.arange(150) % 3
    found = chosen(np.random.default_rng(0).normal(size=(150, 4)) + 8 * np.eye(4)[truth], 3)
    assert ari(truth, found.selected.labels) == 1


def test_nested_groups_give_both_levels():
    points, labels = blobs([0, 8, 60, 68, 120, 128], size=50)
    found = chosen(points, 3)
    offered = [each.labels for each in (found.selected, *found.levels.values())]
    assert max(ari(labels, each) for each in offered) == 1
    assert max(ari(labels // 2, each) for each in offered) == 1
    assert found.levels["coarse"].k <= found.selected.k <= found.levels["fine"].k


@pytest.mark.parametrize("distinct, copies", [(2, 1), (3, 1), (4, 1), (2, 30), (5, 20), (30, 5)])
def test_copies_share_a_cluster_in_any_partition(distinct, copies):
    points = np.repeat(np.random.default_rng(0).normal(size=(distinct, 4)), copies, axis=0)
    found = chosen(points, 2, verdict="too few observations")
    for each in [*found.partitions, *found.levels.values()]:
        assert not np.ptp(each.labels.reshape(distinct, copies), axis=1).any()


def test_a_sample_is_extended_to_all_rows_whatever_the_threads(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLED_ROWS", 150)
    monkeypatch.setattr(sample, "MAX_COMPARISONS", 10_000)
    points, labels = blobs([0, 12, 24], size=300)
    found, threaded = chosen(points, 2), chosen(points, 2, threads=2)
    assert ari(labels, found.selected.labels) == 1
    np.testing.assert_equal([*map(vars, found.partitions)], [*map(vars, threaded.partitions)])


def test_neither_the_seed_nor_the_row_order_decides():
    wine = pd.DataFrame(load_wine().data).add_prefix("v").rename(index="r{}".format)
    first, second = (
        clustory.analyse(wine.sample(frac=1, random_state=seed), seed=seed) for seed in (0, 1)
    )
    assert ari(first.labels[wine.index], second.labels[wine.index]) == 1
    assert ari(load_wine().target, first.labels[wine.index]) > 0.8


def test_digits_are_found_better_than_by_kmeans_told_k():
    digits = load_digits()
    clusters = clustory.analyse(digits.data, k=10, mixture={"k": 7}).table("clusters")
    assert list(clusters)[:4] == ["id", "cluster", "coarse", "fine"] and "mixture_k7" in clusters
    assert clusters.cluster.nunique() == 10
    assert ari(digits.target, clusters.cluster) > ari(digits.target, clusters.kmeans_k10) + 0.05


def test_the_scores_match_scikit_learn():
    points, labels = blobs([0, 3, 6], size=40)
    labelings = [by_size(labels), by_size(points[:, 1] > 0), by_size(labels)]
    weights = np.array([0.75, 0.25, 0])
    mixtures = list(zip(labelings, weights, strict=True))
    found = score(PartitionInputs(points), labelings, np.ones(120, int), mixtures).measures
    assert found["silhouette"] == pytest.approx([silhouette_score(points, x) for x in labelings])
    assert found["mixture"] == pytest.approx(
        [weights @ [ari(a, b) for b in labelings] for a in labelings]
    )
    assert found["imbalance"][0] == pytest.approx(0)


def test_shared_neighbours_are_weighted_by_their_jaccard_index():
    inputs = PartitionInputs(blobs([0], size=60)[0])
    sets = [{row, *near} for row, near in enumerate(inputs.neighbours.indices)]
    expected = np.array([[len(a & b) / len(a | b) for a in sets] for b in sets]) - np.eye(60)
    assert len(sets[0]) == edges_per_row(60) + 1
    np.testing.assert_allclose(inputs.shared_graph.toarray(), expected * (expected >= 1 / 15))


@pytest.mark.parametrize("shape", ["tied", "full"])
def test_without_its_prior_the_mixture_reaches_scikit_learns_fit(shape, monkeypatch):
    monkeypatch.setattr(mixture, "PRIOR_ROWS", -2)  # with two variables, a prior of no rows
    points, labels = blobs([0, 4, 8])
    points[labels == 1] *= [1, 3]
    _, bic = mixture.fit_mixture(points, labels + 1, tied=shape == "tied")
    theirs = GaussianMixture(3, covariance_type=shape, reg_covar=mixture.RIDGE)
    theirs.set_params(means_init=[[0, 0], [4, 0], [8, 0]], random_state=0, tol=1e-6)
    assert bic == pytest.approx(theirs.fit(points).bic(points), rel=2e-3)


def test_no_gaussian_collapses_onto_a_few_rows():
    points = np.r_[blobs([0])[0], [[9, 9], [9, 9.01], [9.01, 9]]]
    fitted, _ = mixture.fit_mixture(points, np.repeat([1, 2], [100, 3]), tied=False)
    assert np.linalg.eigvalsh(fitted.covariances).min() > 0.3


def test_the_vote_returns_the_rows_that_only_the_winner_misplaces():
    truth = np.repeat([1, 2, 3], [12, 10, 8])
    labelings = [np.where(np.arange(30) % 15 == slip, truth % 3 + 1, truth) for slip in range(3)]
    assert list(consensus(labelings[0], labelings, np.array([0.4, 0.3, 0.3]))) == list(truth)


def test_groups_of_replicated_subjects_are_recommended_and_the_subjects_are_a_level():
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(48), 3)
    means = rng.normal(size=(48, 10)) + 4 * (np.arange(48) % 2)[:, None] * (np.arange(10) < 4)
    found = clustory.analyse(rng.normal(means[subjects], 0.1))
    assert ari(subjects % 2, found.labels) == 1
    assert found.table("levels").iloc[:, -1].nunique() == 48


def test_the_mixture_separates_groups_of_unlike_spread():
    points, labels = blobs([0, 0], size=200)
    points[labels == 1] *= 20
    assert ari(labels, algorithms.mixture(PartitionInputs(points), 2)) > 0.8


def test_agreements_match_scikit_learn():
    rng = np.random.default_rng(0)
    labelings = [by_size(rng.integers(k, size=50)) for k in (1, 2, 3, 20)]
    expected = [[ari(a, b) for b in labelings] for a in labelings[:3]]
    np.testing.assert_allclose(agreements(labelings[:3], labelings), expected, atol=1e-12)


def test_a_crumb_joins_the_nearest_piece_of_its_own_group():
    groups, labels = np.repeat([1, 2], [12, 8]), np.repeat([1, 2, 3], [7, 4, 9])
    pieces = divide_within(groups, labels, np.arange(20.0)[:, None])
    assert ari(pieces, np.repeat([1, 2, 3], [7, 5, 8])) == 1


def test_a_rare_group_is_a_cluster_though_a_random_sample_would_miss_it(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLED_ROWS", 200)
    points, labels = blobs([0, 14], size=1000)
    points[:4], labels[:4] = points[:4] + 30, 2
    assert ari(labels, chosen(points, 2, labels).selected.labels) == 1


@pytest.mark.parametrize("conditions, replicates", [(7, 3), (19, 4)])
def test_tight_conditions_are_clusters_without_a_verdict(conditions, replicates):
    rng, truth = np.random.default_rng(1), np.repeat(np.arange(conditions), replicates)
    points = rng.normal(size=(conditions, 120))[truth] + rng.normal(0, 0.3, (len(truth), 120))
    assert ari(truth, chosen(points, 2, verdict="no clear gaps").selected.labels) == 1


def test_no_order_of_rows_or_columns_changes_a_candidate_of_tied_values():
    rng = np.random.default_rng(0)
    points, rows = (rng.random((120, 12)) < 0.3) * 1.0, rng.permutation(120)
    first, second = (
        gather_candidates(sample.draw_sample(each), np.ones(120, int), [], [], [])
        for each in (points, points[rows, ::-1])
    )
    np.testing.assert_equal([*map(vars, first.partitions)], [*map(vars, second.partitions)])
