"""Passes that shards share, and the reference rows of a very large table."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from clustory.analysis import neighbour_graph as graphs
from clustory.analysis import pca
from clustory.analysis.assessment import marker_values, markers
from clustory.analysis.assessment.label_checks import judge_labels
from clustory.analysis.maps import MapInputs, make_map, mapping
from clustory.analysis.numerics import inverted_lists, passes
from clustory.analysis.prepare import prepare
from clustory.reading import read_table
from clustory.records.encoding import as_if_stored
from clustory.settings import Reading


def shared(work, shards):
    """All pieces, as so many jobs would store them."""
    assert work.count > 3
    jobs = [work.pieces(range(number, work.count, shards), 1) for number in range(shards)]
    return [piece for job in jobs for piece in map(as_if_stored, job)]


def test_pieces_that_are_done_are_not_made_again():
    made = []
    work = passes.Pass("", 5, lambda number: made.append(number) or {"n": np.array([number])})
    done = work.pieces([3, 1], 1)
    assert [each["n"][0] for each in work.results(1, done)] == [0, 1, 2, 3, 4]
    assert made == [3, 1, 0, 2, 4]


@pytest.mark.parametrize("shards", [2, 5, 40])
@pytest.mark.parametrize("most_in_double", [0, np.inf])
def test_the_pca_is_the_same_from_any_shards(blobs, monkeypatch, shards, most_in_double):
    monkeypatch.setattr(pca, "BLOCK_VALUES", 1)
    monkeypatch.setattr(pca, "MAX_DOUBLE_PRODUCTS", most_in_double)
    monkeypatch.setattr(passes, "MAX_SUMMED_PIECES", 4)
    points = blobs(4000, 110, 6)[0] + 1e4
    found = pca.principal_components(points, 5, 1, shared(pca.products_pass(points), shards))
    assert_array_equal(found.scores, pca.principal_components(points, 5, 2).scores)
    exact = PCA(5, svd_solver="full").fit(points).explained_variance_
    assert_allclose(found.variance, exact, rtol=1e-9 if most_in_double else 1e-5)


@pytest.mark.parametrize("most_ranked", [0, np.inf])
def test_the_markers_are_the_same_from_any_shards(monkeypatch, most_ranked):
    for name in ("SUMMED_VALUES", "SPARSE_BLOCK_VALUES"):
        monkeypatch.setattr(marker_values, name, 3000)
    monkeypatch.setattr(markers, "MAX_RANKED_VALUES", most_ranked)
    monkeypatch.setattr(markers, "RANKED_ROWS", 300)
    rng, labels = np.random.default_rng(0), np.arange(900) % 3 + 1
    counts = sparse.csr_array(rng.poisson(rng.lognormal(-0.5, 1, (4, 60))[labels]))
    table = read_table(Reading(path="cells"), counts)
    values = marker_values.MarkerValues(table, prepare(table, transform="lognorm"))
    alone = markers.profile_clusters(values, labels, 2)
    found = markers.profile_clusters(
        values, labels, 1, shared(markers.markers_pass(values, labels), 3)
    )
    for name in ("auc", "mean", "detected", "markers"):
        assert_array_equal(getattr(found, name), getattr(alone, name))


@pytest.fixture
def thinned(blobs, monkeypatch):
    """Three groups and a rare, distant one, of which a sixth of the rows can be neighbours."""
    monkeypatch.setattr(graphs, "EXACT_NEIGHBOUR_ROWS", 100)
    monkeypatch.setattr(graphs, "REFERENCE_ROWS", 1000)
    monkeypatch.setattr(inverted_lists, "QUERIES_PER_PIECE", 1000)
    monkeypatch.setattr(inverted_lists, "MIN_LISTS", inverted_lists.MAX_LISTS)
    points, labels = blobs(6000, 5, 3, apart=8)
    points[:12], labels[:12] = points[:12] - points[:12].mean(axis=0), 4
    points[:12] = points[:12] / 10 + 60
    return points, labels, graphs.neighbour_graph(points, 15)


def test_the_neighbours_are_the_same_from_any_shards(thinned):
    points, _, alone = thinned
    found = graphs.neighbour_graph(points, 15, 2, shared(graphs.search_pass(points, 15, 1), 4))
    assert_array_equal(found.indices, alone.indices)


def test_neighbours_are_the_nearest_reference_rows_and_a_rare_group_is_among_them(thinned):
    points, _, found = thinned
    assert len(found.among) == 1000 and "among 1,000 rows" in found.notes[0].text
    exact = cdist(points, points[found.among])
    assert_allclose(found.distances, np.sort(np.where(exact, exact, np.inf))[:, :15], rtol=1e-6)
    assert (found.indices[:12, :11] < 12).all()


def test_every_row_is_mapped_with_its_own_group(thinned):
    points, labels, neighbours = thinned
    found = make_map("tsne", "tsne", MapInputs(points, points, neighbours), perplexity=5)
    on_map = cdist(found.points, found.points[neighbours.among]).argsort(axis=1)[:, 1]
    assert_array_equal(labels[neighbours.among[on_map]], labels)
    assert found.recall.mean() > 0.4 and "made from 1,000 observations" in found.notes[-1].text


def test_a_row_whose_neighbours_are_torn_apart_lies_beside_some_of_them():
    places = np.array([[[0, 40], [0.2, 40], [40, 0], [40.5, 0], [-30, -30]]], float)
    assert_allclose(mapping._amid(places), [[0.1, 40]], atol=0.1)  # their median is (0.2, 0)


def test_a_label_needs_no_more_votes_than_it_has_reference_rows(thinned):
    points, labels, neighbours = thinned
    left_out = np.setdiff1d(neighbours.among, np.arange(4, 12))
    near = cdist(points, points[left_out])
    indices = left_out[np.where(near, near, np.inf).argsort(axis=1)[:, :15]]
    fewer = type(neighbours)(indices, neighbours.distances, [], left_out)
    assert judge_labels(labels, None, points, fewer).cohesion[3] == 1
