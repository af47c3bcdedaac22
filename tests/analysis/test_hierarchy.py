import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.spatial.distance import pdist

from clustory.analysis.agreement import rand_indices
from clustory.analysis.cuts import cut_at_height, cut_at_k
from clustory.analysis.hierarchy import build_tree
from clustory.analysis.hierarchy.modules import find_modules
from clustory.analysis.hierarchy.variable_tree import cluster_variables
from clustory.analysis.hierarchy.ward import ward_merges
from clustory.analysis.numerics.pairwise import check_directions, of_subset, pairwise
from clustory.analysis.pca import principal_components
from clustory.errors import UserError

METRICS = ["euclidean", "manhattan", "minkowski", "correlation", "cosine"]


@pytest.mark.parametrize("columns", [5, 40])
@pytest.mark.parametrize("metric", METRICS)
def test_distances_match_scipy(blobs, metric, columns):
    points, _ = blobs(300, columns, 3)
    power = {"p": 3} if metric == "minkowski" else {}
    expected = pdist(points, metric.replace("manhattan", "cityblock"), **power)
    np.testing.assert_allclose(pairwise(points, metric, **power, threads=2), expected, rtol=1e-8)


def test_near_copies_keep_their_tiny_distances(blobs):
    points, _ = blobs(50, 40, 2, apart=1e4)
    points[1], points[3] = points[0], points[2] + 1e-7
    np.testing.assert_allclose(pairwise(points, "euclidean"), pdist(points), rtol=1e-9)


def test_distances_of_a_subset(blobs):
    points, rows = blobs(30, 3, 2)[0], np.array([0, 4, 5, 17, 29])
    assert np.array_equal(of_subset(pdist(points), 30, rows), pdist(points[rows]))


@pytest.mark.parametrize("linkage", ["ward", "complete", "single", "average", "centroid"])
def test_trees_and_cuts_match_scipy(blobs, linkage):
    points, _ = blobs(120, 20, 4)
    tree, expected = build_tree(points, linkage), hierarchy.linkage(points, linkage)
    np.testing.assert_allclose(tree.merges, expected, rtol=1e-9)
    assert np.array_equal(tree.order, hierarchy.leaves_list(expected))
    for height in np.quantile(expected[:, 2], [0.2, 0.7, 0.97]):
        theirs = hierarchy.fcluster(expected, height, "distance")
        assert rand_indices(cut_at_height(tree, height), theirs)[0] == 1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.usefixtures("either_search")
def test_ward_without_a_matrix_matches_scipy(blobs, seed):
    points = blobs(200, 1 + 5 * seed, 3, seed, apart=10.0**seed)[0] * 10.0 ** (9 * seed - 24)
    merges = ward_merges(points, np.ones(200, int), threads=2)
    np.testing.assert_allclose(merges[:, 2], hierarchy.linkage(points, "ward")[:, 2], rtol=1e-6)


@pytest.mark.usefixtures("either_search")
def test_a_large_ward_tree_with_repeated_rows_matches_scipy(blobs):
    points = blobs(1500, 4, 5)[0][np.random.default_rng(0).integers(1500, size=3200)]
    tree, expected = build_tree(points), hierarchy.linkage(points, "ward")
    assert hierarchy.is_valid_linkage(tree.merges)
    np.testing.assert_allclose(tree.merges[:, 2], expected[:, 2], rtol=1e-9, atol=1e-12)
    assert rand_indices(cut_at_k(tree, 9), hierarchy.fcluster(expected, 9, "maxclust"))[0] == 1


@pytest.mark.usefixtures("either_search")
def test_ward_on_a_grid_of_ties_accounts_for_all_variance():
    grid = np.indices((12, 12)).reshape(2, -1).T.astype(float)
    heights = ward_merges(grid, np.ones(144, int))[:, 2]
    assert (heights**2).sum() / 2 == pytest.approx(((grid - grid.mean(0)) ** 2).sum())


@pytest.mark.parametrize("linkage", ["single", "centroid", "ward"])
def test_every_cut_gives_exactly_k_despite_ties_and_inversions(linkage):
    points = np.random.default_rng(0).integers(4, size=(40, 3)).astype(float)
    tree = build_tree(points, linkage)
    assert [len(set(cut_at_k(tree, k))) for k in range(1, 41)] == list(range(1, 41))


@pytest.mark.parametrize("linkage, metric", [("ward", "euclidean"), ("average", "cosine")])
def test_a_tree_over_cells_labels_every_row(blobs, linkage, metric):
    points, truth = blobs(2000, 8, 5)
    tree = build_tree(points, linkage, metric, cells=100)
    assert hierarchy.is_valid_linkage(tree.merges)
    assert np.array_equal(tree.order, hierarchy.leaves_list(tree.merges))
    assert rand_indices(cut_at_k(tree, 5), truth)[1] > 0.99
    assert "cells" in tree.notes[0].text


def test_undefined_distances_are_refused():
    with pytest.raises(UserError, match="manhattan"):
        build_tree(np.eye(3), "ward", "manhattan")
    with pytest.raises(UserError, match="undefined for flat"):
        check_directions(np.array([[1.0, 2], [3, 3]]), "correlation", ["fine", "flat"])


def test_correlated_variables_are_clustered_together():
    rng, family = np.random.default_rng(0), np.arange(12) % 3
    matrix = rng.normal(size=(80, 3))[:, family] + 0.3 * rng.normal(size=(80, 12))
    modules = find_modules(matrix)
    assert rand_indices(modules.labels, family)[1] == 1
    found = cluster_variables(matrix, principal_components(matrix), modules.labels)
    assert np.count_nonzero(np.diff(family[found.tree.order])) == 2
    within = 1 - np.corrcoef(matrix.T)[np.triu_indices(12, 1)]
    assert found.tree.merges[:, 2] == pytest.approx(
        scipy_linkage(within, "average")[:, 2], abs=1e-5
    )


def test_modules_cover_all_variables_the_weak_ones_too_and_score_each_observation():
    rng, family = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [1100, 200, 100, 100])
    matrix = rng.normal(size=(60, 4))[:, family] + rng.normal(size=(60, 1500))
    matrix[:, family == 0] *= 10
    found = find_modules(matrix, 4)
    assert rand_indices(found.labels, family)[1] == 1
    z = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0, ddof=1)
    score = z[:, family == 1].mean(axis=1)
    assert found.scores[:, 1] == pytest.approx(score)
    assert found.correlation[1100] == pytest.approx(np.corrcoef(z[:, family == 1].T)[0, 1:].mean())
    assert found.correlation.mean() > 4 * found.chance
    with pytest.raises(UserError, match="3 variables can make at most 3"):
        find_modules(matrix[:, :3], 4)


@pytest.mark.parametrize("shape", [(300, 8), (60, 200), (8, 1500)])
def test_modules_of_noise_are_about_as_tight_as_chance(shape):
    found = find_modules(np.random.default_rng(1).normal(size=shape))
    assert np.nanmean(found.correlation) < found.chance + 0.05 < 0.1 + 2 / np.sqrt(shape[0])
