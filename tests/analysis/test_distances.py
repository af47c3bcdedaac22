"""Distances other than the Euclidean, against SciPy and brute force."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA, KernelPCA
from sklearn.metrics import adjusted_rand_score

import clustory
from clustory import UserError
from clustory.analysis.numerics.dissimilarities import between
from clustory.analysis.prepare import prepare
from clustory.analysis.prepare.pcoa import distances_among
from clustory.pipeline.model_file import model_bytes, open_model
from clustory.settings.distance_table import DISTANCES
from in_memory import as_table

OF_NUMBERS = ["braycurtis", "jaccard", "correlation", "cosine"]


def analyse(data, **settings):
    return clustory.analyse(data, **{"resamples": 2, "embeddings": [], "threads": 1} | settings)


def abundances(rows=40, seed=0):
    """Two habitats, a species that is the same everywhere, and one that is nowhere."""
    rng, means = np.random.default_rng(seed), np.random.default_rng(9).gamma(0.7, 3, (2, 20))
    counts = rng.poisson(means[np.arange(rows) % 2])
    return pd.DataFrame(np.c_[counts, np.full(rows, 3), np.zeros(rows)]).add_prefix("species")


def mixed(rows=40, seed=0):
    rng, group = np.random.default_rng(seed), np.arange(rows) % 2
    table = pd.DataFrame(
        {
            "height": rng.normal(170 + 30 * group, 6),
            "income": rng.lognormal(10, 1, rows),
            "dose": rng.normal(5 * group),
            "colour": rng.choice(["red", "green", "blue"], rows),
            "town": np.array(["Bern", "Graz"])[group],
        }
    )
    return table.mask(rng.random(table.shape) < 0.06)


def by_scipy(table, distance):
    return pdist(table > 0 if distance == "jaccard" else table, distance)


def gower(table):
    def term(name, a, b):
        if table[name].dtype.kind != "f":
            return a != b
        return abs(a - b) / (table[name].max() - table[name].min())

    return [
        np.mean([term(x, a[x], b[x]) for x in table if pd.notna(a[x]) and pd.notna(b[x])])
        for a, b in itertools.combinations(table.to_dict("records"), 2)
    ]


@pytest.mark.parametrize("distance", OF_NUMBERS)
@pytest.mark.parametrize("kind", [np.asarray, csr_array])
def test_with_no_other_setting_the_distances_are_scipys(distance, kind):
    table = abundances(150).mask(np.random.default_rng(0).random((150, 22)) < 0.2, 0)
    table["species20"] = 3.0
    found = prepare(as_table(kind(table.to_numpy())), distance=distance)
    assert found.preparation.scale == "none"
    distances = distances_among(found, np.arange(150))
    assert np.allclose(distances, by_scipy(table, distance), rtol=0, atol=1e-12)


def test_gower_takes_text_and_skips_missing_values_but_not_the_outcome():
    table = mixed()
    found = analyse(table.assign(label=list("xy") * 20), distance="gower")
    assert np.allclose(found._analysis.prepared.distances, gower(table))
    assert list(found.table("permanova").annotation) == ["label"]
    assert any("`categorical: [colour, town]`" in note for note in found.notes)


def test_gower_fills_missing_values_if_that_is_asked_for():
    table = mixed().iloc[:, :3]
    found = prepare(as_table(table), distance="gower", missing="median")
    assert np.allclose(found.distances, gower(table.fillna(table.median())))


def test_a_pair_with_nothing_in_common_gets_the_mean_distance():
    table = pd.DataFrame({"a": [1, np.nan, 3.5, 4, 8], "b": [np.nan, 2, 5.5, 1, 3]})
    found = prepare(as_table(table), distance="gower")
    assert found.distances[0] == pytest.approx(found.distances[1:].mean())
    assert any("1 pair of observations" in note.text for note in found.notes)


@pytest.mark.parametrize("words", [(False, True), ("no", "yes"), ("absent", "present"), (0, 1)])
def test_jaccard_takes_presence_however_it_is_written(words):
    present = pd.DataFrame(np.random.default_rng(0).random((40, 12)) < 0.3).add_prefix("sign")
    found = analyse(present.map(lambda flag: words[flag]), distance="jaccard")
    assert np.allclose(found._analysis.prepared.distances, pdist(present, "jaccard"))


def test_reads_become_proportions_so_that_depth_does_not_decide():
    rng, group = np.random.default_rng(0), np.arange(40) % 2
    shares = rng.dirichlet(np.ones(30), 2)[group]
    reads = rng.poisson(shares * np.repeat([2000, 40_000], 20)[:, None])
    found = prepare(as_table(reads), distance="braycurtis")
    assert np.allclose(found.distances, pdist(reads / reads.sum(axis=1)[:, None], "braycurtis"))
    cut = fcluster(linkage(found.distances, "average"), 2, "maxclust")
    assert adjusted_rand_score(group, cut) == 1


@pytest.mark.parametrize(
    "method, distance",
    [("ward", "cosine"), *itertools.product(["ward", "average", "complete"], ["braycurtis"])],
)
def test_trees_take_the_distances_themselves(method, distance):
    table = abundances() + np.random.default_rng(0).random((40, 22))
    found = analyse(table, distance=distance, scale="none", hierarchy={"linkage": method}, k=6)
    expected = linkage(pdist(table, distance), method)
    assert np.allclose(found.table(f"tree_{method}").height, expected[:, 2])


@pytest.mark.parametrize("metric, name", [("manhattan", "cityblock"), ("euclidean", "euclidean")])
def test_the_trees_own_metric_overrides_the_distance(metric, name):
    table = abundances() + np.random.default_rng(0).random((40, 22))
    found = analyse(table, distance="braycurtis", hierarchy={"linkage": "single", "metric": metric})
    assert np.allclose(found.table("tree_single").height, linkage(table, "single", name)[:, 2])


def test_the_coordinates_of_euclidean_distances_are_the_components(blobs):
    points = blobs(50, 4, 3)[0]
    found, expected = analyse(squareform(pdist(points)), distance="precomputed"), PCA().fit(points)
    assert np.allclose(found.table("pca_variance").variance, expected.explained_variance_)
    assert np.allclose(found.table("pca_scores").iloc[:, 1:].abs(), abs(expected.transform(points)))
    assert any("kept exactly by their 4 principal coordinates" in note for note in found.notes)


@pytest.mark.parametrize("distance", ["cosine", "correlation"])
def test_the_coordinates_of_an_angle_are_the_components_of_unit_rows(distance):
    table = abundances()
    found = analyse(table, distance=distance, scale="none")
    scores = found.table("pca_scores").iloc[:, 1:]
    assert np.allclose(pdist(scores, "sqeuclidean") / 2, pdist(table, distance))
    assert np.allclose(np.corrcoef(scores.T), np.eye(scores.shape[1]))
    loadings = found.table("pca_loadings").set_index("variable").PC2
    assert loadings["species3"] == pytest.approx(np.corrcoef(table.species3, scores.PC2)[0, 1])


def test_negative_eigenvalues_are_left_out_and_reported():
    table = abundances()
    found, square = analyse(table, distance="braycurtis"), squareform(pdist(table, "braycurtis"))
    centring = np.eye(40) - 1 / 40
    values = np.linalg.eigvalsh(centring @ (-(square**2) / 2) @ centring)[::-1]
    positive = values[values > 1e-9]
    assert np.allclose(found.table("pca_variance").proportion, positive / positive.sum())
    share = 100 * values[values < 0].sum() / -np.abs(values).sum()
    assert any(f"({(values < -1e-9).sum()}) make up {share:.2g}%" in note for note in found.notes)
    scores = found.table("pca_scores")
    expected = KernelPCA(2, kernel="precomputed").fit_transform(-(square**2) / 2)
    assert np.allclose(scores[["PC1", "PC2"]].abs(), np.abs(expected))
    loadings = found.table("pca_loadings").set_index("variable").PC1
    assert loadings["species3"] == pytest.approx(np.corrcoef(table.species3, scores.PC1)[0, 1])
    assert loadings["species20"] == 0


@pytest.mark.parametrize("distance", [*OF_NUMBERS, "gower"])
def test_new_rows_are_placed_by_the_distance(distance, tmp_path):
    make = mixed if distance == "gower" else abundances
    old, fresh = make(80), make(40, seed=1)
    odd = fresh[:1].map(lambda value: 0 if distance != "gower" else value)
    odd.iloc[0, [0, 1] if distance == "gower" else [-1]] = 1e7
    found = analyse(
        old,
        distance=distance,
        scale="none",
        k=2,
        assign=pd.concat([old, fresh, odd], ignore_index=True),
    )
    placed, labels = found.table("assigned"), found.labels.to_numpy()
    assert np.allclose(placed.PC1[:80], found.table("pca_scores").PC1)
    assert list(placed.cluster[:80]) == list(labels)
    assert (placed.cluster[80:120] == labels[:40]).mean() >= 0.85
    assert pd.isna(placed.cluster[120])
    (tmp_path / "model").write_bytes(content := model_bytes(found._analysis.model))
    assert model_bytes(open_model(tmp_path / "model")) == content


def test_a_subset_of_a_matrix_keeps_its_own_distances(blobs):
    points, labels = blobs(30, 3, 2)
    ids = [f"s{number}" for number in range(30)]
    matrix = pd.DataFrame(squareform(pdist(points)), ids, ids).assign(
        site=np.array(list("-xy"))[labels]
    )
    found = analyse(matrix, distance="precomputed", subset={"site": "x"})
    assert np.allclose(found.table("tree_ward").height, linkage(points[labels == 1], "ward")[:, 2])


@pytest.mark.parametrize(
    "data, settings, words",
    [
        (abundances(), {"distance": "braycurtis", "scale": "zscore"}, "Set scale to auto or none"),
        (abundances(), {"distance": "jaccard", "transform": "clr"}, "leaves no zeros"),
        (abundances() - 1, {"distance": "braycurtis"}, "species0.* negative"),
        (mixed(), {"distance": "cosine", "categorical": "town"}, "not defined on categories"),
        (mixed(), {"missing": "pairwise"}, "needs distance to be gower"),
        (np.eye(9)[:, 1:], {"distance": "cosine"}, "undefined for 1: .*another `distance`"),
        (np.outer(np.arange(1, 9), [1.5, 2, 4]), {"distance": "jaccard"}, "every distance .* zero"),
        (
            np.outer(np.arange(1, 9), [1.5, 2, 4]),
            {"distance": "correlation", "scale": "none"},
            "every distance",
        ),
        (1 - np.eye(4), {"distance": "precomputed", "assign": mixed()}, "cannot be placed"),
        (1 - np.eye(4), {"distance": "precomputed", "scale": "zscore"}, "no variables"),
        (1 - np.eye(4), {}, "Set `distance: precomputed`"),
    ],
)
def test_what_a_distance_cannot_do_is_refused(data, settings, words):
    with pytest.raises(UserError, match=words):
        analyse(data, **settings).table("pca_scores")


def test_a_model_keeps_only_the_coordinates_that_it_uses(tmp_path):
    old = abundances(450).assign(day=["Mon", "Tue", "Wed"] * 150)
    found = analyse(old, distance="braycurtis", remove="day", space=5, k=2)
    (tmp_path / "model").write_bytes(model_bytes(found._analysis.model))
    assert found._analysis.prepared.points.shape[1] > 100
    assert open_model(tmp_path / "model").preparation.coordinates.points.shape == (450, 50)
    odd = (old[:1] * 0).assign(species0=1e7, day="Mon")
    placed = clustory.assign(tmp_path / "model", pd.concat([old, odd], ignore_index=True))
    assert list(placed.cluster[:450]) == list(found.labels) and pd.isna(placed.cluster[450])


@pytest.mark.parametrize("name", sorted(set(DISTANCES) - {"euclidean", "precomputed"}))
def test_each_distance_of_the_table_is_symmetric_and_zero_for_copies(name):
    rows = np.random.default_rng(0).poisson(1, (12, 20)).astype(float)
    square = between(rows, rows, name)
    assert np.allclose(square, square.T) and not square.diagonal().any() and square.any()
