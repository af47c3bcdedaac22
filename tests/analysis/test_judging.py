"""Labels against the data: cohesion, merges, and mislabelled or swapped observations."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from clustory.analysis.assessment.label_checks import judge_labels
from clustory.analysis.neighbour_graph import neighbour_graph


def judge(points, labels, unlabelled=None):
    return judge_labels(np.asarray(labels), unlabelled, points, neighbour_graph(points))


def test_cohesion_is_the_share_of_neighbours_with_the_same_label(blobs):
    points, labels = blobs(150, 3, 3, apart=1)
    found, apart = judge(points, labels), cdist(points, points)
    np.fill_diagonal(apart, np.inf)
    apart[:, found.suspects.rows] = np.inf
    same = labels[np.argsort(apart)[:, :10]] == labels[:, None]
    expected = [same[labels == label].mean() for label in (1, 2, 3)]
    assert found.cohesion == pytest.approx(expected)


@pytest.mark.parametrize("size", [3, 4, 30])
def test_a_swap_is_found_even_among_three_replicates(size):
    truth = np.repeat([1, 2, 3], size)
    points = np.random.default_rng(size).normal(size=(3 * size, 3)) + 10 * np.eye(3)[truth - 1]
    assert not len(judge(points, truth).suspects.rows)
    labels = truth.copy()
    labels[[0, size]] = 2, 1
    found = judge(points, labels)
    assert dict(zip(found.suspects.rows, found.suspects.partner, strict=True)) == {0: size, size: 0}
    assert list(found.suspects.suggested) == list(truth[found.suspects.rows]) and not found.merges


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_labels_that_share_one_group_merge_and_accuse_nobody(blobs, share):
    points, labels = blobs(600, 5, 2, apart=20)
    labels[(labels == 2) & (np.random.default_rng(1).random(600) < share)] = 3
    found = judge(points, labels)
    assert [(each.first, each.second) for each in found.merges] == [(2, 3)]
    assert not len(found.suspects.rows)
    stray = np.argmax(labels == 2)
    labels[stray] = 1
    assert list(judge(points, labels).suspects.rows) == [stray]


def test_a_few_labels_among_many_unlabelled_are_judged_by_each_other(blobs):
    points, labels = blobs(1000, 5, 2, apart=20)
    labels[20:] = 3
    labels[0] = 3 - labels[0]
    found = judge(points, labels, unlabelled=3)
    assert list(found.suspects.rows) == [0] and np.isnan(found.cohesion[2])
