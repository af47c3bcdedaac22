"""Datasets that hold the same observations are compared, and no others."""

import json

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, rand_score

from clustory.pipeline.comparison import compare_datasets


def compared(results, *datasets):
    """Each dataset is its ids, its file's checksum, and whether its rows were numbered."""
    for name, (ids, checksum, numbered) in zip("ab", datasets, strict=True):
        (results / name / "tables").mkdir(parents=True)
        clusters = pd.DataFrame({"id": ids, "cluster": [1 + len(str(each)) % 3 for each in ids]})
        clusters.to_csv(results / name / "tables/clusters.csv", index=False)
        about = {"inputs": {"f": checksum}, "settings": {"sheet": None}, "numbered": numbered}
        (results / name / "provenance.json").write_text(json.dumps(about))
    return compare_datasets(results, "ab")["observations"]


NAMES = ["NA", "001", "1", *(f"s{number}" for number in range(17))]


@pytest.mark.parametrize(
    "a, b, shared",
    [
        ((NAMES, "x", False), (NAMES[::-1], "y", False), [20]),
        ((NAMES, "x", False), ([*NAMES[2:], "other"], "y", False), [18]),
        ((NAMES[:12], "x", False), (NAMES[9:], "y", False), []),
        ((range(1, 21), "x", True), (range(1, 21), "y", True), []),
        ((range(1, 21), "x", True), (range(4, 9), "x", True), [5]),
        ((range(1, 21), "x", False), (range(1, 21), "y", False), [20]),
        ((range(1, 21), "x", False), (range(1, 25), "y", False), []),
    ],
)
def test_which_datasets_share_their_observations(tmp_path, a, b, shared):
    assert compared(tmp_path, a, b) == shared


def test_two_scalings_are_set_side_by_side_until_one_changes(project, checkout):
    both = {"path": checkout / "data/iris.csv", "k": 3, "use": "kmeans_k3"}
    datasets = {"raw": both | {"scale": "none"}, "scaled": both | {"scale": "zscore"}}
    made = project(datasets)
    made.run("results/comparison.csv")
    file = made.folder / "results/comparison.csv"
    (row,) = pd.read_csv(file).itertuples()
    labels = [made.table(name, "clusters").cluster for name in datasets]
    assert (row.a, row.b, row.observations) == ("raw", "scaled", 150)
    assert row.rand == pytest.approx(rand_score(*labels))
    assert row.adjusted_rand == pytest.approx(adjusted_rand_score(*labels))

    made.configure(datasets | {"raw": both | {"scale": "robust"}})
    made.run("results/raw/tables/matrix.csv")
    assert not file.exists()
