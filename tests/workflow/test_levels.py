"""The nested levels, `split` and `merge`, from the settings to all that follows from them."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as ari

import clustory
from clustory import UserError

QUICK = {"embeddings": [], "resamples": 2}


@pytest.fixture(scope="module")
def table():
    """Two families of two pairs of groups."""
    places = np.repeat([0, 9, 40, 49, 150, 159, 190, 199], np.arange(20, 28))
    values = np.random.default_rng(0).normal(size=(len(places), 4)) + places[:, None] / 2
    return pd.DataFrame(values, columns=list("abcd")).rename(index="r{}".format)


@pytest.fixture(scope="module")
def whole(table):
    return clustory.analyse(table, **QUICK)


def levels_of(found):
    return found.table("levels").set_index("id")


def level_with(found, k):
    return next(labels for _, labels in levels_of(found).items() if labels.max() == k)


def test_the_levels_nest_and_hold_the_recommendation_coarse_and_fine(whole):
    levels, clusters = levels_of(whole), whole.table("clusters")
    assert {2, 4, 8} <= set(levels.nunique()) and levels.nunique().is_unique
    assert all(levels.groupby(b)[a].nunique().max() == 1 for a, b in pairwise(levels))
    for name in ("cluster", "coarse", "fine"):
        assert any(list(clusters[name]) == list(levels[level]) for level in levels)


def test_any_level_is_described_with_kmeans_and_the_cut_at_its_k(table, whole):
    level = level_with(whole, 4)
    found = clustory.analyse(table, use=level.name, **QUICK)
    assert list(found.labels) == list(level)
    beside = [p.k for p in found._analysis.view.partitions if p.method in ("kmeans", "tree")]
    assert beside.count(4) == 2
    assert set(whole.table("clusters")) <= set(found.table("clusters"))
    assert "kmeans_k4" not in clustory.analyse(table, use=level.name, kmeans={"k": 3}).table(
        "clusters"
    )


def test_a_child_is_taken_from_any_level(whole):
    part = clustory.analyse(parent=whole, subset={"level_1": 2})
    assert list(part.table("quality").id) == list(levels_of(whole).query("level_1 == 2").index)
    few = clustory.analyse(pd.DataFrame({"x": [0.1, 0.2, 5.1, 5.3], "y": [1.5, 1.1, 7.2, 7.4]}))
    with pytest.raises(UserError, match="parent has only level_1"):
        clustory.analyse(parent=few, subset={"level_6": 1})


def test_edits_follow_the_next_level_and_reach_the_model_and_the_children(table, whole):
    before, finer = level_with(whole, 4), level_with(whole, 8)
    settings = {"use": before.name, "split": 1, "merge": [2, 4], "names": {1: "joined"}}
    found = clustory.analyse(table, assign=table, **settings, **QUICK)
    expected = before.replace(4, 2).mask(before == 1, -finer)
    assert ari(expected, found.labels) == 1 and found.verdict["picked_by"] == "edits"
    assert list(found.table("assigned").cluster) == list(found.labels)
    assert (found.table("stability").partition == "edited_k4").sum() == 4
    assert "clusters 2 and 4 were merged into the present 1" in repr(found).replace("\n", " ")
    child = clustory.analyse(parent=found, subset={"cluster": "joined"}, **QUICK)
    assert list(child.labels.index) == list(before.index[before.isin([2, 4])])


def test_a_cluster_that_no_level_divides_is_split_afresh(table, whole):
    name, before = list(levels_of(whole).items())[-1]
    after = clustory.analyse(table, use=name, split=[1]).labels
    assert after[before == 1].nunique() == 2 and ari(before[before > 1], after[before > 1]) == 1
    scores = whole.table("pca_scores").set_index("id")[before == 1]
    lloyd = KMeans(2, init=scores.groupby(after).mean().to_numpy()).fit(scores)
    assert ari(lloyd.labels_, after[before == 1]) == 1


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"split": [4]}, "numbered from 1 to 3"),
        ({"merge": [[1]]}, "at least two"),
        ({"merge": [[1, 2, 3]]}, "joins all 3"),
        ({"split": [1], "merge": [[1, 2]]}, "1 is named twice"),
        ({"split": [1]}, "all the same"),
        ({"split": [1], "use": "kind"}, "your own labels"),
        ({"use": "level_6"}, "have only level_1"),
    ],
)
def test_an_impossible_edit_is_refused(settings, words):
    copies = pd.DataFrame(np.repeat(np.eye(3) * [1.5, 2.5, 3.5], 4, axis=0), columns=list("xyz"))
    with pytest.raises(UserError, match=words):
        clustory.analyse(copies.assign(kind=list("ab") * 6), k=3, **settings).table("clusters")
