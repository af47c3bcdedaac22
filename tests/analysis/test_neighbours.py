import numpy as np
import pytest
from scipy.spatial.distance import cdist

from clustory.analysis.neighbour_graph import approximate_neighbours
from clustory.analysis.numerics import inverted_lists
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.pruning import neighbourhoods


def brute_force(points, count):
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return order, np.take_along_axis(distances, order, 1)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("either_search")
def test_exact_at_any_scale_and_separation(blobs, seed):
    rng = np.random.default_rng(seed)
    rows, columns, count = rng.integers(2, 900), rng.integers(1, 70), rng.integers(1, 91)
    points = blobs(rows, columns, 3, seed, apart=10.0 ** (seed % 7))[0] * 10.0 ** (6 * seed - 30)
    count = min(count, rows - 1)
    indices, distances = nearest(points, points, count, threads=2, skip_self=True)
    expected = brute_force(points, count)
    assert np.array_equal(indices, expected[0])
    np.testing.assert_allclose(distances, expected[1])


@pytest.mark.parametrize("levels, columns, count", [(1, 2, 5), (3, 2, 90), (4, 5, 7), (900, 1, 1)])
@pytest.mark.usefixtures("either_search")
def test_ties_go_to_the_earlier_row(levels, columns, count):
    points = np.random.default_rng(0).integers(levels, size=(700, columns)) + 1e6
    found = nearest(points, points, count, skip_self=True)[0]
    assert np.array_equal(found, brute_force(points, count)[0])


@pytest.mark.parametrize("spread", [1, 1e3, 1e8])
@pytest.mark.usefixtures("either_search")
def test_other_queries_get_their_nearest(blobs, spread):
    points = blobs(600, 4, 5)[0]
    queries = np.random.default_rng(0).normal(0, spread, (200, 4))
    expected = np.argsort(cdist(queries, points), axis=1)[:, :3]
    assert np.array_equal(nearest(queries, points, 3)[0], expected)


def test_pruning_skips_most_pairs_of_clustered_rows_and_none_within_reach(blobs):
    points = blobs(4000, 10, 12)[0]
    groups = list(neighbourhoods(points, points, lambda rows, *_: np.full(len(rows), 3.0**2), 1))
    assert np.array_equal(np.sort(np.concatenate([rows for rows, _ in groups])), np.arange(4000))
    assert sum(len(rows) * len(among) for rows, among in groups) < 4000**2 / 4
    for rows, among in groups:
        assert cdist(points[rows], np.delete(points, among, axis=0)).min(initial=np.inf) > 3


def test_a_distant_query_still_gets_its_nearest(blobs):
    points, query = blobs(300, 3, 2)[0], np.full((1, 3), 1e6)
    assert nearest(query, points, 1)[0][0, 0] == cdist(query, points).argmin()


def test_the_approximate_search_is_close_says_how_close_and_ignores_threads(blobs):
    points = blobs(6000, 11, 8)[0]
    points[:40] = points[0]
    one, two = (approximate_neighbours(points, 15, threads) for threads in (1, 2))
    assert np.array_equal(one.indices, two.indices)
    assert not (one.indices == np.arange(6000)[:, None]).any()
    exact = nearest(points, points, 15, skip_self=True)[1]
    assert (one.distances <= exact[:, -1:] * 1.0001).mean() > 0.95
    assert "% of the true 15 nearest" in one.notes[0].text


@pytest.mark.parametrize("rows", [400, 3000])
def test_lists_are_short_and_searching_every_point_is_exact(blobs, monkeypatch, rows):
    monkeypatch.setattr(inverted_lists, "MIN_LISTS", inverted_lists.MAX_LISTS)
    points = blobs(rows, 3, 4)[0]
    points[: rows // 2] = points[0]  # more copies than one list may hold
    lists = inverted_lists.divide(points, rows)
    assert np.bincount(lists.numbers).max() < 2.2 * rows**0.5
    (found,) = inverted_lists.search(points, lists, points, 10, 0.5).results(1)
    exact = np.sort(cdist(points[found["rows"]], points), axis=1)[:, :10]
    np.testing.assert_allclose(found["distances"], exact, rtol=1e-6)


def test_more_neighbours_than_the_lists_hold_are_found(blobs):
    points = blobs(300, 3, 4)[0]
    found = approximate_neighbours(points, 90)
    assert np.array_equal(found.indices, brute_force(points, 90)[0])


@pytest.mark.parametrize("apart", [0, 8, 1e6])
def test_a_large_table_finds_nearly_all_its_nearest_in_a_sample(blobs, monkeypatch, apart):
    monkeypatch.setattr(inverted_lists, "EXACT_NEIGHBOUR_ROWS", 100)
    points = blobs(12_000, 12, 5, apart=apart)[0]
    points[::600] = points[::600] / 10 + 40  # a rare group, with four rows in the sample
    found, exact = (
        inverted_lists.nearly_nearest(points, points[:2000], 3, threads=2),
        nearest(points, points[:2000], 3)[0],
    )
    assert (found[:, :, None] == exact[:, None]).any(axis=2).mean() > 0.98
    assert np.array_equal(found[::600], exact[::600])
    assert np.array_equal(found, inverted_lists.nearly_nearest(points, points[:2000], 3))


def test_the_approximate_search_copes_with_long_tails():
    points = np.exp(3 * np.random.default_rng(0).normal(size=(5000, 6)))
    exact = nearest(points, points, 15, skip_self=True)[1]
    assert (approximate_neighbours(points, 15).distances <= exact[:, -1:] * 1.0001).mean() > 0.95
