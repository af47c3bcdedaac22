import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_circles
from sklearn.decomposition import KernelPCA
from sklearn.manifold import TSNE

from clustory import limits
from clustory.analysis.agreement import rand_indices
from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.maps import MapInputs, make_map, repulsion, tsne
from clustory.analysis.maps.affinities import _conditional, joint_probabilities
from clustory.analysis.maps.mapping import neighbour_recall
from clustory.analysis.neighbour_graph import neighbour_graph
from clustory.analysis.pca import leading_scores


def inputs_for(points, threads=1):
    return MapInputs(points, leading_scores(points, 50), neighbour_graph(points), 0, threads)


def similarities_of(points):
    graph = neighbour_graph(points)
    return joint_probabilities(graph.indices, graph.distances, 30)


def divergence(similarities, layout):
    p, w = similarities.toarray().astype(float), 1 / (1 + cdist(layout, layout, "sqeuclidean"))
    np.fill_diagonal(w, 0)
    return (p[p > 0] * np.log(p[p > 0] * w.sum() / w[p > 0])).sum()


def gradient(similarities, layout):
    points = layout.astype(np.float32)
    pull, push = np.empty_like(points), np.empty_like(points)
    total = tsne.forces(similarities, points, pull, push)
    return 4 * (pull - push / total)


def test_each_row_has_the_perplexity_asked_for(blobs):
    squared = neighbour_graph(blobs(300, 5, 3)[0]).distances.astype(float) ** 2
    weights = np.empty(squared.shape, np.float32)
    _conditional(squared, np.log(12), weights)
    entropy = -(weights * np.log(np.maximum(weights, 1e-30))).sum(axis=1)
    np.testing.assert_allclose(np.exp(entropy), 12, rtol=1e-3)


def test_the_gradient_is_the_slope_of_the_divergence(blobs):
    similarities, layout = similarities_of(blobs(120, 5, 3)[0]), blobs(120, 2, 3, seed=1)[0]
    for row, axis in [(0, 0), (57, 1), (119, 0)]:
        step = np.zeros_like(layout)
        step[row, axis] = 1e-4
        rise = divergence(similarities, layout + step) - divergence(similarities, layout - step)
        assert gradient(similarities, layout)[row, axis] == pytest.approx(rise / 2e-4, rel=1e-3)


@pytest.mark.parametrize("size", [0.01, 1, 5])
def test_the_mesh_is_within_two_percent_of_the_exact_repulsion(blobs, size):
    points = (blobs(3000, 2, 10)[0] * size).astype(np.float32)
    exact, mesh = np.empty_like(points), np.empty_like(points)
    total = repulsion.exact_repulsion(points, exact)
    assert repulsion.mesh_repulsion(points, mesh) == pytest.approx(total, rel=2e-3)
    assert np.linalg.norm(mesh - exact) < 0.02 * np.linalg.norm(exact)


def test_the_mesh_stays_bounded_when_a_point_flies_far(blobs):
    points = blobs(100, 2, 2)[0].astype(np.float32)
    points[0], force = 1e6, np.empty_like(points)
    repulsion.mesh_repulsion(points, force)
    assert np.isfinite(force).all()


@pytest.mark.parametrize("exact_rows", [0, 4000])
def test_tsne_is_as_good_as_scikit_learn(monkeypatch, exact_rows):
    monkeypatch.setattr(tsne, "EXACT_ROWS", exact_rows)
    digits = load_digits().data[:600]
    inputs, similarities = inputs_for(digits), similarities_of(digits)
    ours, theirs = make_map("tsne", "tsne", inputs), TSNE(random_state=0).fit_transform(digits)
    assert divergence(similarities, ours.points) < 1.03 * divergence(similarities, theirs)
    assert ours.recall.mean() > neighbour_recall(theirs, inputs, 10).mean() - 0.01


def test_the_shorter_descent_of_a_large_map_is_as_good_as_the_usual_one(monkeypatch):
    digits = load_digits().data
    inputs, similarities = inputs_for(digits), similarities_of(digits)
    usual = make_map("tsne", "tsne", inputs)
    for module in (tsne, limits):
        monkeypatch.setattr(module, "LARGE_MAP_ROWS", 0)
    shorter = make_map("tsne", "tsne", inputs)
    assert "30 nearest" in shorter.notes[0].text and not usual.notes
    assert divergence(similarities, shorter.points) < 1.1 * divergence(similarities, usual.points)
    assert shorter.recall.mean() > usual.recall.mean() - 0.01


def test_threads_change_no_bit_of_tsne(blobs):
    points = blobs(4200, 6, 5)[0]
    one, two = (tsne.embed(inputs_for(points, threads)).points for threads in (1, 2))
    assert np.array_equal(one, two)


def test_tsne_keeps_groups_apart_despite_copies_and_a_far_outlier(blobs):
    points, truth = blobs(600, 5, 3)
    points[truth == 1], points[0] = points[truth == 1][0], 1e9
    layout = tsne.embed(inputs_for(points)).points[1:]
    distances = cdist(layout, layout) + np.diag(np.full(599, np.inf))
    assert np.array_equal(truth[1:][distances.argmin(axis=1)], truth[1:])


@pytest.mark.parametrize("method", ["pca", "tsne", "umap", "kernel_pca", "ica"])
def test_every_map_survives_tiny_tables(blobs, method):
    for shape in [(2, 3), (3, 2), (9, 4), (30, 1)]:
        drawn = make_map(method, method, inputs_for(blobs(*shape, 2)[0]))
        assert drawn.points.shape == (shape[0], 2) and np.isfinite(drawn.points).all()


def test_a_lowered_perplexity_is_noted(blobs):
    assert "from 30 to 2" in tsne.embed(inputs_for(blobs(9, 4, 2)[0])).notes[0].text


def test_umap_separates_groups_and_keeps_copies_together(blobs):
    points, truth = blobs(150, 6, 3)
    points[1:40], truth[1:40] = points[0], truth[0]
    layout = make_map("umap", "umap", inputs_for(points)).points
    assert (layout[:40] == layout[0]).all()
    distances = cdist(layout, layout) + np.diag(np.full(150, np.inf))
    assert np.array_equal(truth[distances.argmin(axis=1)], truth)


def test_kernel_pca_matches_the_exact_one():
    points = make_circles(1200, noise=0.05, random_state=0)[0] * [2, 1]
    width = np.median(cdist(points, points, "sqeuclidean"))
    exact = KernelPCA(1, kernel="rbf", gamma=1 / width).fit_transform(points)[:, 0]
    ours = make_map("kernel_pca", "kernel_pca", inputs_for(points)).points[:, 0]
    assert abs(np.corrcoef(ours, exact)[0, 1]) > 0.999


def test_ica_finds_the_hidden_two_humped_direction():
    rng = np.random.default_rng(0)
    side = rng.integers(2, size=1000)
    sources = np.c_[side + 0.1 * rng.normal(size=1000), rng.normal(size=(1000, 3))]
    layout = make_map("ica", "ica", inputs_for(sources @ rng.normal(size=(4, 4)))).points
    assert rand_indices(quick_kmeans(layout[:, :1], 2, 0)[0], side)[1] > 0.99


def test_recall_matches_a_count_by_hand(blobs):
    points, layout = blobs(100, 4, 2)[0], blobs(100, 2, 2)[0]
    true, shown = (np.argsort(cdist(x, x), axis=1)[:, 1:11] for x in (points, layout))
    expected = [len(set(a) & set(b)) / 10 for a, b in zip(true, shown, strict=True)]
    assert neighbour_recall(layout, inputs_for(points), 10) == pytest.approx(expected)
