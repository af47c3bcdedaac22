import numpy as np
import pytest
from sklearn import metrics

from clustory.analysis.agreement import agreements
from clustory.analysis.assessment.outliers import flag_outliers
from clustory.analysis.assessment.shapes import measure_shapes
from clustory.analysis.neighbour_graph import neighbour_graph
from clustory.analysis.numerics import silhouette


def test_a_missing_label_is_not_a_group():
    (pair,) = agreements({"a": np.array([1, 1, 2, 2, 1, 2]), "b": np.array([0, 0, 1, 1, -1, -1])})
    assert pair.adjusted_rand == 1


def test_silhouettes_match_scikit_learn_and_their_sample_is_close(blobs, monkeypatch):
    points, labels = blobs(2500, 5, 4, apart=1.5)
    labels[0] = 5
    expected = metrics.silhouette_samples(points, labels)
    np.testing.assert_allclose(silhouette.silhouettes(points, [labels])[0], expected, atol=1e-8)
    monkeypatch.setattr(silhouette, "EXACT_ROWS", 100)
    np.testing.assert_allclose(silhouette.silhouettes(points, [labels])[0], expected, atol=0.03)


def test_silhouettes_from_distances_match_scikit_learn(blobs):
    points, labels = blobs(60, 5, 4, apart=1.5)
    labels[0] = 5
    distances = metrics.pairwise_distances(points, metric="manhattan")
    expected = metrics.silhouette_samples(distances, labels, metric="precomputed")
    np.testing.assert_allclose(silhouette.silhouettes_among(distances, labels), expected)


@pytest.mark.parametrize("columns", [2, 10, 200])
def test_planted_outliers_are_flagged_and_few_others(blobs, columns):
    points, labels = blobs(1000, columns, 2)
    points[:2] += 15
    flagged = flag_outliers(neighbour_graph(points), labels)
    assert flagged[:2].all() and flagged.mean() < 0.03


def test_broken_assumptions_are_named(blobs):
    points, labels = blobs(400, 2, 2)
    assert measure_shapes(points, labels).warnings == []
    points[labels == 1] *= [10, 1]
    labels[np.flatnonzero(labels == 2)[:5]] = 3
    said = " ".join(measure_shapes(points, labels).warnings)
    assert "Cluster 1 is elongated" in said and "spread" in said and "from 5 to 200" in said


def test_groupings_that_group_nothing_are_not_said_to_agree():
    same, apart, halves = np.zeros(6, int), np.arange(6), np.arange(6) // 3
    only_one_half = np.where(halves, 0, -1)
    for a, b in [(same, same), (apart, apart), (halves, only_one_half)]:
        assert agreements({"a": a, "b": b}) == []
    assert agreements({"a": halves, "b": halves})[0].adjusted_rand == 1
