"""Other distances in a large table, against the exact answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import KernelPCA

import clustory
from clustory.analysis.assessment import permanova
from clustory.analysis.coordinates import leading_axes
from clustory.analysis.prepare import apply_preparation, prepare
from clustory.analysis.prepare.pcoa import distances_among
from clustory.limits import LANDMARKS
from clustory.pipeline.model_file import model_bytes
from clustory.pipeline.parameters import Distance
from clustory.pipeline.stages import structure
from clustory.records.data import Annotation
from in_memory import as_table

ROWS = LANDMARKS + 200
GROUP = np.arange(ROWS) % 3


def counts(group, seed=0):
    means = np.random.default_rng(9).gamma(1, 3, (3, 12))
    return np.random.default_rng(seed).poisson(means[group]).astype(float)


def levels(name, codes):
    return Annotation(name, codes, list("abc"))


@pytest.fixture(scope="module")
def placed():
    prepared = prepare(as_table(counts(GROUP)), distance="braycurtis")
    return prepared, leading_axes(prepared, 50)


@pytest.fixture
def few_pairs(monkeypatch):
    for module in (permanova, structure):
        monkeypatch.setattr(module, "MAX_DISTANCE_ROWS", 150)


def test_the_coordinates_and_their_shares_are_nearly_the_exact_ones(placed):
    prepared, pca = placed
    distances = pdist(counts(GROUP), "braycurtis")
    exact = KernelPCA(kernel="precomputed", n_components=2, random_state=0)
    products = -(squareform(distances) ** 2) / 2
    scores = exact.fit_transform(products)
    assert np.abs(np.abs(pca.scores[:, :2]) - np.abs(scores)).max() < 0.01
    centring = np.eye(ROWS) - 1 / ROWS
    values = np.linalg.eigvalsh(centring @ products @ centring)[::-1]
    assert pca.proportion[:2] == pytest.approx(values[:2] / values[values > 0].sum(), rel=0.05)
    assert np.allclose(distances_among(prepared, np.arange(ROWS)), distances)
    assert any("1,000 landmarks" in note.text for note in prepared.notes)


def test_no_order_of_rows_or_columns_and_no_number_of_threads_changes_them(placed):
    order = np.random.default_rng(0).permutation(ROWS)
    other = prepare(as_table(counts(GROUP)[order, ::-1]), distance="braycurtis", threads=2)
    assert np.allclose(leading_axes(other, 50).scores[:, :20], placed[1].scores[order, :20])


def test_groups_of_a_few_rows_in_a_variable_of_their_own_are_kept_apart():
    group = np.r_[np.repeat([1, 2, 3, 4], 5), np.zeros(11_980, int)]
    own = 40.0 * (group[:, None] == [1, 2, 3, 4])
    table = as_table(np.c_[counts(np.zeros_like(group)), own])
    prepared = prepare(table, distance="braycurtis")
    assert (np.count_nonzero(prepared.preparation.coordinates.rows[:, -4:], axis=0) >= 3).all()
    square = squareform(pdist(prepared.points[:2000])) + 9 * np.eye(2000)
    assert list(group[square[:20].argmin(axis=1)]) == list(group[:20])


def test_a_few_far_rows_do_not_upset_the_shares_of_the_variance():
    present = np.tile([1.0, 1, 0, 0, 1], (6000, 1))
    present[:3] = [0, 0, 1, 1, 1]
    pca = leading_axes(prepare(as_table(present), distance="jaccard"), 2)
    assert pca.proportion == pytest.approx([1])


def test_a_removal_holds_for_the_points_the_distances_and_new_rows():
    rng, day = np.random.default_rng(0), np.arange(ROWS) // 400
    values = rng.normal(size=(ROWS, 4)) + 3 * np.eye(4)[day]
    values[rng.random(values.shape) < 0.1] = np.nan
    values[:2] = [[1, 1, np.nan, np.nan], [np.nan, np.nan, 1, 1]]
    table = as_table(values)
    table.annotations.append(levels("day", day))
    prepared = prepare(table, distance="gower", remove=["day"])
    centres = pd.DataFrame(prepared.points).groupby(day[prepared.rows]).mean()
    assert np.abs(centres - centres.mean()).max(axis=None) < 1e-9
    again = apply_preparation(table, prepared.preparation)[prepared.rows]
    assert np.allclose(again, prepared.points)
    rows = np.arange(0, len(prepared.ids), 4)
    square = squareform(distances_among(prepare(table, distance="gower"), rows))
    days = np.eye(3)[day[prepared.rows][rows]]
    residual = np.eye(len(rows)) - days @ np.linalg.pinv(days)
    left = residual @ (-(square**2) / 2) @ residual
    expected = np.maximum(left.diagonal() + left.diagonal()[:, None] - 2 * left, 0)
    assert np.allclose(squareform(distances_among(prepared, rows) ** 2), expected)
    assert any("no variable in common" in note.text for note in prepared.notes)


@pytest.mark.parametrize("distance", ["braycurtis", "cosine"])
def test_permanova_samples_the_distances_and_keeps_its_error_rate(distance, few_pairs):
    prepared = prepare(as_table(counts(GROUP)), distance=distance, scale="none")
    rng, few = np.random.default_rng(0), np.where(np.arange(ROWS) < 60, GROUP, -1)
    chance = [levels(f"chance{n}", rng.integers(3, size=ROWS)) for n in range(100)]
    annotations = [levels("group", GROUP), levels("few", few), *chance]
    whole, part, *rest = permanova.permanova(prepared, leading_axes(prepared, 50), annotations)

    def share(count):
        squares, same = pdist(counts(GROUP)[:count], distance) ** 2, pdist(GROUP[:count, None]) == 0
        return 1 - 3 * squares[same].sum() / squares.sum()

    assert (whole.observations, whole.r2) == (150, pytest.approx(share(ROWS), abs=0.05))
    assert (part.observations, part.r2) == (60, pytest.approx(share(60)))
    assert whole.p == 0.001 and sum(each.p <= 0.05 for each in rest) <= 10


def test_too_many_pairs_give_a_tree_of_the_coordinates(placed, few_pairs):
    tree = structure.tree(*placed, "ward", Distance(5, None, None), 1)
    assert np.allclose(tree.merges[:, 2], linkage(placed[1].scores[:, :5], "ward")[:, 2])
    assert tree.of_coordinates and "in place of the Bray-Curtis distances" in tree.notes[0].text
    values = np.random.default_rng(0).random((200, 6))
    angles = prepare(as_table(values), distance="cosine", scale="none")
    tree = structure.tree(
        angles, leading_axes(angles, 6), "average", Distance("auto", None, None), 1
    )
    assert np.allclose(tree.merges[:, 2], linkage(values, "average", "cosine")[:, 2])


def test_the_model_keeps_only_the_landmarks_and_places_rows_as_the_run_did(tmp_path):
    old, fresh = (pd.DataFrame(counts(GROUP, seed)).add_prefix("species") for seed in (0, 1))
    found = clustory.analyse(old, distance="braycurtis", k=3, use="kmeans_k3", space=10, threads=1)
    model = found._analysis.model
    assert model.preparation.coordinates.points.shape == (LANDMARKS, 100)
    (tmp_path / "model").write_bytes(model_bytes(model))
    new = pd.concat([old, fresh[:200], (old[:1] * 0).assign(species0=1e7)], ignore_index=True)
    labels = clustory.assign(tmp_path / "model", new).cluster
    assert list(labels[:ROWS]) == list(found.labels) and pd.isna(labels.iloc[-1])
    assert (labels[ROWS:-1].fillna(0).to_numpy() == found.labels[:200]).mean() > 0.95
