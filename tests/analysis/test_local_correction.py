"""Batches that a linear removal leaves apart."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import clustory
from clustory import UserError
from clustory.analysis.prepare import apply_preparation, prepare
from clustory.analysis.prepare.local_correction import mixing
from clustory.pipeline.model_file import model_bytes
from in_memory import as_table


def study(counts, local=5, overall=6, width=40):
    """Rows of each kind (columns of `counts`) in each batch, which shifts each kind its own way."""
    rng, (batches, kinds) = np.random.default_rng(0), np.shape(counts)
    batch, kind = np.divmod(np.repeat(np.arange(batches * kinds), np.ravel(counts)), kinds)
    shifts = rng.normal(size=(3, batches, kinds, width)) / np.sqrt(2 * width)
    values = (
        14 * shifts[0, 0, kind] + local * shifts[1, batch, kind] + overall * shifts[2, batch, 0]
    )
    frame = pd.DataFrame(values + rng.normal(size=values.shape)).add_prefix("x")
    return frame.assign(batch=np.array(list("abcdefgh"))[batch]), batch, kind


def corrected(frame):
    return prepare(as_table(frame), remove=["batch"], scale="center", transform="none")


def neighbours(points):
    return NearestNeighbors(n_neighbors=15).fit(points).kneighbors(return_distance=False)


@pytest.mark.parametrize(
    "counts",
    [
        [[100, 100, 100]] * 2,
        [[300, 100, 25], [25, 100, 300]],
        [[100, 100, 100, 0], [100, 100, 100, 30]],
        [[120, 0], [120, 200]],
        [[100, 100, 100, 0], [100, 100, 0, 100]],
        [[250, 150, 50, 0], [50, 50, 50, 0], [20, 100, 150, 80], [25, 15, 20, 0]],
        [[200, 0], [0, 200], [100, 100]],
    ],
    ids=["even", "uneven", "rare private", "large private", "two private", "four", "bridged"],
)
def test_batches_mix_within_each_kind_and_the_kinds_stay_apart(counts):
    frame, batch, kind = study(counts)
    near, counts = neighbours(corrected(frame).matrix), np.array(counts)
    best = 1 - ((counts**2).sum(axis=0) / counts.sum(axis=0)).sum() / counts.sum()
    assert (batch[near] != batch[:, None]).mean() > 0.85 * best
    assert pd.Series((kind[near] == kind[:, None]).mean(axis=1)).groupby(kind).mean().min() > 0.95


@pytest.mark.parametrize(
    "counts, local, overall",
    [
        ([[100] * 3] * 2, 0, 0),
        ([[100] * 3] * 2, 0, 20),
        ([[40] * 3] * 2, 5, 6),
        (np.eye(2, dtype=int) * 200, 5, 6),
    ],
    ids=["no effect", "additive", "few rows", "confounded"],
)
def test_otherwise_the_linear_removal_is_all(counts, local, overall):
    frame = study(counts, local, overall)[0]
    found = corrected(frame)
    assert not found.preparation.local
    assert np.allclose(found.matrix, frame.iloc[:, :-1] - frame.groupby("batch").transform("mean"))


def test_ratings_that_the_removal_moved_off_their_grid_are_left_alone():
    rng = np.random.default_rng(0)
    batch = np.arange(1000) % 2
    ratings = (rng.normal(3, 1, (1000, 1)) + rng.normal(0.4 * batch, 0.6, (3, 1000)).T).round()
    frame = (
        pd.DataFrame(ratings.clip(1, 5)).add_prefix("q").assign(batch=np.array(["a", "b"])[batch])
    )
    assert not corrected(frame).preparation.local


def test_old_rows_are_prepared_again_as_they_were_in_any_order():
    frame = study([[100, 100, 100]] * 2)[0]
    frame.loc[::50, "batch"] = None
    found = corrected(frame)
    assert found.preparation.local
    assert np.allclose(
        apply_preparation(as_table(frame[400:]), found.preparation), found.matrix[400:]
    )
    assert np.allclose(corrected(frame[::-1].reset_index(drop=True)).matrix[::-1], found.matrix)


def test_mixing_skips_rows_with_no_batch():
    assert mixing(np.array([[1, 2], [0, 3], [0, 1], [0, 1]]), np.array([0, 0, 1, -1])) == (
        pytest.approx((3 / 5, 2 / 3))
    )


def test_the_findings_say_what_is_left_and_a_saved_model_places_a_new_batch(tmp_path):
    frame, batch, kind = study(
        [[100, 100, 100, 0], [100, 100, 100, 80], [90, 10, 0, 0]], overall=25
    )
    found = clustory.analyse(frame[batch < 2], remove="batch", k=4, embeddings=[], resamples=2)
    assert adjusted_rand_score(kind[batch < 2], found.labels) > 0.99
    assert "corrected within each population" in str(found)
    assert "80 of the 80 in cluster 4 are “b”, against 56% of all" in str(found)
    assert "batch" in set(found.table("associations").annotation)

    (tmp_path / "model").write_bytes(model_bytes(found._analysis.model))
    with pytest.warns(UserWarning, match="never saw batch c"):
        placed = clustory.assign(tmp_path / "model", frame).cluster
    assert list(placed[batch < 2]) == list(found.labels)
    assert placed[batch == 2].notna().mean() > 0.9
    assert adjusted_rand_score(kind[placed.notna()], placed.dropna()) > 0.99
    with pytest.raises(UserError, match="takes 30 rows"):
        found.assign(frame[-5:])
