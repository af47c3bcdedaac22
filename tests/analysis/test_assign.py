import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

from clustory.analysis.assessment import placement
from clustory.analysis.kmeans import fit_kmeans
from clustory.analysis.neighbour_graph import neighbour_graph
from clustory.analysis.partitions.constructors import from_gaps, from_kmeans
from clustory.analysis.pca import principal_components
from clustory.analysis.prepare import prepare
from clustory.analysis.space import analysed_points
from clustory.reading.template import template_of
from clustory.settings import Reading
from in_memory import as_table


def fitted(values, divide, space="full"):
    """The model of `values`, and the partition that `divide` makes of their points."""
    table = as_table(values)
    prepared = prepare(table, transform="none", scale="none")
    pca = principal_components(prepared.matrix)
    points = analysed_points(prepared.matrix, pca.scores, space)
    partition = divide(points)
    template, names = template_of(table, Reading(path="old")), list("abcdef")[: partition.k]
    graph = neighbour_graph(points)
    return placement.fit_model(template, prepared, pca, space, partition, names, graph), partition


@pytest.mark.parametrize("space", ["full", 3])
def test_new_rows_join_their_group_and_strangers_none(blobs, space):
    everything, truth = blobs(400, 30, 3)
    model, partition = fitted(everything[:300], lambda x: from_kmeans(fit_kmeans(x, 3)), space)
    new = everything[300:].copy()
    new[0] += 200 * model.loadings[:, 0]  # far within the leading components
    new[1] += 40 * model.loadings[:, -1]  # far where they cannot see
    new[2] = np.nan
    placed = placement.assign_rows(as_table(new), model)
    assert not placed.labels[:3].any() and (placed.labels[3:] > 0).mean() > 0.95
    both = np.r_[partition.labels, placed.labels]
    assert adjusted_rand_score(both[both > 0], truth[both > 0]) == 1


def test_without_centres_the_nearest_member_decides():
    old, new = np.random.default_rng(0).normal(size=(2, 300, 2))
    model, partition = fitted(old, lambda x: from_gaps(1 + (np.hypot(*x.T) > 1)))
    expected = KNeighborsClassifier(1).fit(old, partition.labels).predict(new)
    placed = placement.assign_rows(as_table(new), model).labels
    assert (placed > 0).mean() > 0.9 and (placed == expected)[placed > 0].all()


@pytest.mark.parametrize("limit", [{"MAX_MODEL_ROWS": 200}, {"MAX_MODEL_VALUES": 2000}])
def test_a_sample_of_a_large_table_keeps_every_cluster(monkeypatch, limit):
    monkeypatch.setattr(placement, *limit.popitem())
    rng = np.random.default_rng(0)
    truth = np.repeat([1, 2, 3], [3000, 970, 30])
    old, new = rng.normal(size=(2, 4000, 10)) + 12 * np.eye(10)[truth]
    model, _ = fitted(old, lambda _: from_gaps(truth))
    assert list(np.bincount(model.members.labels)) == [0, 150, 48, 20]
    new[0] += 8
    placed = placement.assign_rows(as_table(new), model).labels
    assert placed[0] == 0
    assert all((placed[truth == cluster] == cluster).mean() > 0.95 for cluster in (1, 2, 3))
