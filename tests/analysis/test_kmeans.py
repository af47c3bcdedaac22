from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.preprocessing import scale

from clustory.analysis.agreement import rand_indices
from clustory.analysis.kmeans import fit_kmeans, quick_kmeans, run_restarts
from clustory.analysis.kmeans import restarts as kmeans
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.pca import leading_scores
from clustory.errors import UserError


def wcss(points, labels):
    return sum(
        ((points[labels == c] - points[labels == c].mean(0)) ** 2).sum() for c in set(labels)
    )


def test_every_seed_finds_the_best_split_of_the_cars(checkout):
    cars = pd.read_csv(checkout / "data/cars.csv", index_col=0).to_numpy()
    cars = (cars - cars.mean(0)) / cars.std(0)
    best = min(wcss(cars, np.array([0, *rest])) for rest in product([0, 1], repeat=8))
    found = [fit_kmeans(cars, 2, seed=seed).wcss for seed in range(200)]
    assert found == pytest.approx([best] * 200)


@pytest.mark.parametrize("k, optimum", [(2, 152.348), (3, 78.8514), (5, 46.4462), (10, 25.8340)])
def test_iris_reaches_the_proven_optimum(k, optimum):
    assert fit_kmeans(load_iris().data, k).wcss == pytest.approx(optimum, rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_no_worse_than_scikit_learn_and_reports_its_own_wcss(blobs, seed):
    points, _ = blobs(600, 3 + seed, 15, seed, apart=2)
    fit = fit_kmeans(points, 15, seed=seed)
    assert fit.wcss == pytest.approx(wcss(points, fit.labels))
    assert fit.wcss <= KMeans(15, n_init=20, random_state=0).fit(points).inertia_ * (1 + 1e-9)
    assert fit.wcss <= fit.restart_wcss.min() * (1 + 1e-9)


def test_threads_shards_and_offsets_change_nothing(blobs):
    points, _ = blobs(300, 4, 5)
    alone = fit_kmeans(points, 5)
    shared = fit_kmeans(points, 5, threads=2, done=run_restarts(points, 5, range(1, 20, 3), 0))
    assert np.array_equal(alone.labels, shared.labels)
    assert np.array_equal(alone.restart_wcss, shared.restart_wcss)
    assert np.array_equal(alone.labels, fit_kmeans(points + 1e9, 5).labels)


def test_a_search_in_components_ends_at_an_optimum_of_the_full_space(blobs):
    points, _ = blobs(400, 120, 4, apart=0.2)
    labels = fit_kmeans(points, 4, search_in=leading_scores(points, 2)).labels
    centres = np.array([points[labels == c].mean(0) for c in range(1, 5)])
    assert np.array_equal(((points[:, None] - centres) ** 2).sum(2).argmin(1) + 1, labels)


def test_a_distant_handful_is_found_when_the_search_samples(blobs, monkeypatch):
    monkeypatch.setattr(kmeans, "SEARCHED_ROWS", 100)
    points, truth = blobs(5000, 3, 2, apart=10)
    points[:3], truth[:3] = points[:3] + 1000, 3
    fit = fit_kmeans(points, 3)
    assert rand_indices(fit.labels, truth)[1] == 1
    assert "100 random rows" in fit.notes[0].text


def test_repeated_rows():
    points = np.repeat(np.random.default_rng(0).normal(size=(4, 3)), 50, axis=0)
    assert fit_kmeans(points, 4).wcss == pytest.approx(0)
    assert quick_kmeans(points, 6, 0)[0].max() == 4
    with pytest.raises(UserError, match="only 4 different"):
        fit_kmeans(points, 5)


def test_clusters_are_numbered_by_size_then_first_row():
    assert list(by_size(np.array([7, 3, 3, 9, 9, 5, 5, 5]))) == [4, 2, 2, 3, 3, 1, 1, 1]


def test_without_refining_the_best_restart_is_kept_and_the_seed_matters():
    points = scale(load_iris().data)
    fits = [fit_kmeans(points, 3, restarts=1, seed=seed, refine=False) for seed in range(10)]
    assert len({round(fit.wcss, 6) for fit in fits}) > 1
    for fit in [*fits, fit_kmeans(points, 8, restarts=5, refine=False)]:
        assert not fit.refined
        assert fit.wcss == pytest.approx(fit.restart_wcss.min())
