import numpy as np
import pytest
from sklearn import metrics

from clustory.analysis.agreement import agreements
from clustory.analysis.assessment import bootstrap
from clustory.analysis.assessment.bootstrap import Spaces, assess_stability, run_resamples
from clustory.analysis.assessment.outliers import flag_outliers
from clustory.analysis.assessment.shapes import measure_shapes
from clustory.analysis.hierarchy import build_tree
from clustory.analysis.kmeans import fit_kmeans
from clustory.analysis.neighbour_graph import neighbour_graph
from clustory.analysis.numerics import silhouette
from clustory.analysis.partitions.constructors import from_gaps, from_kmeans, from_tree_at_k
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.partitions.sweeps import run_method
from clustory.records.answers import Clusterings, Recommendation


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


def clusterings_of(points, k):
    partitions = [
        from_kmeans(fit_kmeans(points, k)),
        from_tree_at_k(build_tree(points), k),
        run_method("leiden", PartitionInputs(points), {"resolution": 1}),
        run_method("mixture", PartitionInputs(points), {"k": k}),
    ]
    return Clusterings(partitions, Recommendation(partitions[0].name, "", {}), [])


def test_real_groups_are_stable_and_slices_of_noise_are_not(blobs):
    def assess(points):
        return assess_stability(Spaces(*[points] * 4), clusterings_of(points, 4), 15, 0)

    real, noise = assess(blobs(160, 10, 4)[0]), assess(blobs(160, 10, 1)[0])
    assert min(map(min, real.jaccard.values())) > 0.95 and real.confidence.min() == 1
    assert max(map(np.mean, noise.jaccard.values())) < 0.6 and noise.confidence.mean() < 0.8


def test_shards_and_threads_do_not_change_stability(blobs):
    points = blobs(150, 3, 3, apart=1)[0]
    spaces, clusterings = Spaces(*[points] * 4), clusterings_of(points, 3)
    done = run_resamples(spaces, clusterings, [5, 1], 0)
    alone = assess_stability(spaces, clusterings, 8, 0)
    shared = assess_stability(spaces, clusterings, 8, 0, threads=2, done=done)
    np.testing.assert_equal(vars(alone), vars(shared))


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


def test_gaps_that_need_many_rows_are_resampled_with_many(monkeypatch):
    monkeypatch.setattr(bootstrap, "POOL_ROWS", 60)
    monkeypatch.setattr(bootstrap, "GAP_RESAMPLES", 2)  # fewer than are asked for
    side = np.arange(3000) % 2
    points = np.random.default_rng(0).normal(size=(3000, 2)) + 4 * np.c_[side, 0 * side]
    gaps = from_gaps(1 + (points[:, 0] > 2))
    clusterings = Clusterings([gaps], Recommendation(gaps.name, "", {}), [])
    assert (
        assess_stability(Spaces(*[points] * 4), clusterings, 3, 0).jaccard[gaps.name].min() > 0.85
    )
