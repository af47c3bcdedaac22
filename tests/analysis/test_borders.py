import numpy as np
import pandas as pd
import pytest

import clustory
from clustory.calibration.populations import two_groups


def blobs(centres, size, seed=0):
    labels = np.repeat(np.arange(len(centres)), size)
    return np.random.default_rng(seed).normal(np.asarray(centres, float)[labels]), labels


@pytest.mark.parametrize("k", [3, 6])
def test_gaps_are_told_from_the_cuts_between_slices(k):
    found = clustory.analyse(two_groups(np.random.default_rng(k), 400, 5, 12, 0.25), k=k)
    side = pd.Series(np.arange(400) < 100).groupby(found.labels.to_numpy()).mean()
    borders = found.table("borders")
    across = side[borders.a].to_numpy() != side[borders.b].to_numpy()
    assert list(borders.evidence) == list(np.where(across, "gap", "none"))
    assert across.any() and list(borders.p <= 0.05) == list(across)
    assert borders.density[across].max() < 0.1 and borders.density[~across].min() > 0.5


@pytest.mark.parametrize(
    "centres, verdict, kinds",
    [
        (np.zeros((7, 7)), "no clear gaps", {"none"}),
        (2.9 * np.eye(7), "overlapping groups", {"overlap"}),
        (9 * np.eye(7), "distinct groups", {"gap"}),
    ],
)
def test_the_verdict_sums_up_the_borders(centres, verdict, kinds):
    found = clustory.analyse(blobs(centres, 14)[0])
    borders = found.table("borders")
    assert found.verdict["verdict"] == verdict and set(borders.evidence) - {"none"} <= kinds
    assert kinds <= set(borders.evidence) and {*borders.a, *borders.b} == set(found.labels)


def test_groups_that_overlap_are_seen_beside_a_gap():
    centres = np.r_[2.9 * np.eye(7), np.full((1, 7), 12)]
    values, labels = blobs(centres, 14)
    table = pd.DataFrame(values).add_prefix("v").assign(kind=[f"k{n}" for n in labels])
    borders = clustory.analyse(table, use="kind", scale="none").table("borders")
    assert set(borders.evidence[borders.b == 8]) == {"gap"}
    assert borders.evidence[borders.b < 8].mode().item() == "overlap"


def test_each_two_tight_conditions_have_a_gap():
    values, _ = blobs(np.random.default_rng(1).normal(0, 3.5, (12, 200)), 4)
    borders = clustory.analyse(values, k=12).table("borders")
    assert set(borders.evidence) == {"gap"} and len({*borders.a, *borders.b}) == 12


def test_only_neighbours_have_a_border():
    borders = clustory.analyse(blobs(np.outer(range(4), [12, 12]), [70, 60, 50, 40])[0], k=4)
    assert borders.table("borders")[["a", "b"]].to_numpy().tolist() == [[1, 2], [2, 3], [3, 4]]
