from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons

from clustory.analysis.assessment import stability
from clustory.analysis.assessment.stability import assess_stability, draw_pool, run_resamples
from clustory.analysis.pca import principal_components
from clustory.analysis.prepare import prepare
from clustory.records.answers import Clusterings, Partition, Recommendation
from clustory.records.data import Table


def pooled(values, groups, **others):
    ids, names = ([str(i) for i in range(size)] for size in values.shape)
    prepared = prepare(Table(ids, names, values * 1.0, [], [], {}, [], []))
    partition = Partition("p", "annotation", "", {}, np.asarray(groups) + 1, np.nan)
    clusterings = replace(Clusterings([partition], Recommendation("p", "", {}), []), **others)
    pca = principal_components(prepared.matrix)
    return draw_pool(prepared, pca, clusterings, "auto", 0), clusterings


def assess(values, groups, **others):
    found = assess_stability(*pooled(values, groups, **others), 20, 0)
    return found.jaccard["p"], found.confidence


def apart(sizes, columns, distance):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(groups), columns))
    return noise + distance * np.eye(columns)[groups], groups


def replicates(conditions, each):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(conditions), each)
    return rng.normal(size=(conditions, 200))[groups] + rng.normal(size=(len(groups), 200)), groups


def cigars():
    values, groups = apart([100, 100], 5, 6)
    values[:, 4] *= 30
    return values @ np.linalg.qr(np.random.default_rng(1).normal(size=(5, 5)))[0], groups


CLEAR = {
    "one in a hundred": apart([600, 390, 10], 5, 11),
    "twenty among many": apart([7000, 4980, 20], 5, 11),
    "triplicates": replicates(8, 3),
    "two of four": replicates(2, 4),
    "rings": make_circles(160, noise=0.04, factor=0.5, random_state=0),
    "moons": make_moons(300, noise=0.06, random_state=0),
    "two variables in forty": apart([150, 150], 40, 7),
    "cigars": cigars(),
}


@pytest.mark.parametrize("name", CLEAR)
def test_a_clear_group_is_stable_whatever_its_size_or_shape(name):
    jaccard, confidence = assess(*CLEAR[name])
    least = 0.8 if name == "rings" else 0.9  # the outer one has gaps of its own, by chance
    assert jaccard.min() > least and confidence.mean() > least + 0.03


@pytest.mark.parametrize("k", [2, 5])
@pytest.mark.parametrize("kind", ["normal", "flat", "plane", "wide", "yes or no"])
def test_slices_of_noise_are_not(kind, k):
    rng = np.random.default_rng(0)
    values = {
        "normal": rng.normal(size=(300, 8)),
        "flat": rng.random((300, 3)),
        "plane": np.random.default_rng(1).normal(size=(100, 2)),
        "wide": rng.normal(size=(60, 500)),
        "yes or no": rng.integers(2, size=(300, 12)),
    }[kind]
    jaccard, confidence = assess(values, KMeans(k, random_state=0).fit_predict(values))
    assert np.nanmean(jaccard) < 0.7 and np.nanmean(confidence) < 0.85


def test_a_label_is_not_stable_for_being_common():
    assert assess(apart([300], 5, 0)[0], np.arange(300) % 10 == 0)[0].max() < 0.6


@pytest.mark.parametrize("size", [100, 2000])
def test_a_mislabelled_row_has_no_confidence_and_unlabelled_ones_do_not_count(size):
    values, groups = apart([size, size], 4, 12)
    groups[1::3], groups[[0, 3, 6]] = 2, 1
    jaccard, confidence = assess(values, groups, unlabelled=3)
    assert jaccard[:2].min() > 0.9 and np.isnan(jaccard[2]) and np.isnan(confidence[1::3]).all()
    assert confidence[[0, 3, 6]].max() < 0.1 and np.nanmean(confidence) > 0.95


def test_a_lone_row_is_untested_and_leaves_the_rest_stable():
    jaccard, confidence = assess(*apart([50, 1], 3, 30))
    assert jaccard[0] > 0.95 and np.isnan([jaccard[1], confidence[-1]]).all()


def test_shards_and_threads_change_nothing():
    given = pooled(*apart([50, 50, 50], 3, 2))
    shared = assess_stability(*given, 8, 0, threads=2, done=run_resamples(*given, [5, 1], 0))
    np.testing.assert_equal(vars(assess_stability(*given, 8, 0)), vars(shared))


@pytest.mark.parametrize("pool", [100, 2000])
def test_the_order_of_rows_and_columns_changes_nothing(pool, monkeypatch):
    monkeypatch.setattr(stability, "RANDOM_ROWS", pool)
    monkeypatch.setattr(stability, "MAX_ADDED_ROWS", 20)
    values, groups = apart([90, 60, 10], 4, 2)
    order = np.random.default_rng(0).permutation(160)
    first, second = assess(values, groups), assess(values[order, ::-1], groups[order])
    np.testing.assert_equal((first[0], first[1][order]), second)


def test_the_consensus_is_sharp_only_where_a_level_has_groups():
    values, groups = apart([60, 40], 5, 12)
    sliced = np.where((groups == 0) & (values[:, 3] > 0), 3, groups + 1)
    fine = Partition("f", "derived", "", {}, sliced, np.nan)
    found = assess_stability(*pooled(values, groups, fine=fine), 30, 0)
    rows = found.paired_rows
    np.testing.assert_allclose(found.consensus["p"], groups[rows, None] == groups[rows], atol=0.1)
    first, second, third = (sliced[rows] == cluster for cluster in (1, 2, 3))
    consensus = found.consensus["f"]
    assert consensus[np.ix_(first, third)].mean() > 0.1 > consensus[np.ix_(first, second)].max()
    assert found.jaccard["f"][1] > 0.95 > 0.75 > found.jaccard["f"][[0, 2]].max()
