import numpy as np
from pytest import approx
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from clustory.analysis.verdict.copula_null import as_steps, category_codes, latent_population
from clustory.analysis.verdict.curves import _shortest_path, shape_of
from clustory.analysis.verdict.dense_paths import spanning_tree, watershed
from clustory.analysis.verdict.tested_rows import component_scores, without_replicates
from clustory.analysis.verdict.ties import _steps, jitter_ties, without_copies
from clustory.analysis.verdict.valleys import find_valleys


def test_steps_by_hand():
    assert list(_steps(np.array([1.0, 1, 2, 2, 5, 9, 9]))) == [1, 1, 1, 1, 0, 7, 7]


def test_jitter_leaves_untied_columns_and_every_variance_alone():
    rng = np.random.default_rng(0)
    values = np.c_[rng.normal(size=200), rng.random(200) < 0.05]
    jittered = jitter_ties(values, rng)
    assert jittered[:, 0] == approx(values[:, 0] - values[:, 0].mean())
    assert jittered.std(axis=0) == approx(values.std(axis=0))
    assert len(set(jittered[:, 1])) == 200


def test_twins_on_a_coarse_scale_are_not_copies():
    rng = np.random.default_rng(0)
    assert len(without_copies(rng.integers(5, size=(300, 2)))) == 300
    assert list(without_copies(np.tile(rng.normal(size=(30, 3)), (3, 1)))) == list(range(30))


def test_the_spanning_tree_is_as_short_as_scipys():
    points = np.random.default_rng(0).normal(size=(150, 3))
    parents, lengths = spanning_tree(points)
    assert lengths.sum() == approx(minimum_spanning_tree(cdist(points, points)).sum(), rel=1e-5)
    assert lengths == approx(np.linalg.norm(points - points[parents], axis=1), abs=1e-5)


def test_the_watershed_follows_density_and_not_distance():
    points = np.r_[np.linspace(0, 10, 200), np.linspace(11, 12, 40)][:, None]
    marks = np.full(240, -1)
    marks[[0, 239]] = 0, 1
    assert list(watershed(points, marks)) == [0] * 200 + [1] * 40


def test_a_curve_is_told_from_a_cloud_and_from_groups():
    rng = np.random.default_rng(0)
    angles, noise = rng.uniform(0, 5, 300), rng.normal(0, 0.05, (300, 3))
    curve = np.c_[np.cos(angles), np.sin(angles), angles / 5]
    tables = noise, curve + noise, curve[np.arange(300) % 5] + noise
    assert [shape_of(component_scores(table)).is_curve for table in tables] == [False, True, False]


def test_a_thick_arch_is_bent_and_two_clouds_are_not():
    rng = np.random.default_rng(0)
    angles, noise = rng.uniform(0, 3, 400), rng.normal(0, 0.3, (400, 4))
    arch = np.c_[np.cos(angles), np.sin(angles), np.zeros((400, 2))]
    clouds = np.outer(angles > 1.5, [1.5, 0, 0, 0])
    bent, straight = (shape_of(component_scores(each + noise)).bend for each in (arch, clouds))
    assert bent > 0.5 > straight


def test_the_path_through_knots_on_a_spiral_follows_it():
    angles = np.sqrt(np.linspace(5**2, 14**2, 30))
    knots = angles[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    path = _shortest_path(knots[np.r_[10:30, 0:10]])
    assert np.array_equal(path, knots) or np.array_equal(path, knots[::-1])


def test_a_valley_is_found_across_the_direction_of_least_variance():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(600, 3)) * [8, 4, 0.3]
    points[:300, 2] += 3
    valley = find_valleys(component_scores(points), bend=0)[0]
    assert valley.p < 1e-6 and set(valley.rows[valley.positions > valley.cut] < 300) != {
        True,
        False,
    }


def test_one_row_of_each_set_of_replicates_is_kept():
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(50), rng.integers(1, 7, 50))
    points = rng.normal(rng.normal(size=(50, 20))[subjects], 0.1)
    assert list(subjects[without_replicates(points)]) == list(range(50))
    assert len(without_replicates(rng.normal(size=(300, 2)))) == 300


def test_categorical_columns_are_recovered_from_their_one_hot_variables():
    first, second = np.array([0, 1, 2, 0, -1, 1]), np.array([1, 1, 0, 0, 0, 1])
    one_hot = np.c_[first[:, None] == [0, 1, 2], second[:, None] == [0, 1]].astype(float)
    one_hot[4, :3] = 0.4, 0.4, 0.2
    matrix = np.c_[np.arange(6), 3 * (one_hot - one_hot.mean(axis=0))]
    np.testing.assert_equal(category_codes(matrix, np.arange(6) > 0), [first, second])


def test_the_latent_population_has_the_tables_shares_and_correlations():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(5000, 1)) * [2, 1, -1, 0] + rng.normal(size=(5000, 4))
    truth = np.digitize(traits, [-1, 0.5, 1.5])
    shuffled_levels = np.array([2, 0, 3, 1])[truth[:, 0]]
    steps = as_steps([shuffled_levels], truth[:, 1:])
    assert abs(np.corrcoef(steps[:, 0], truth[:, 0])[0, 1]) == approx(1)
    drawn = latent_population(steps)(rng)
    assert np.corrcoef(drawn.T) == approx(np.corrcoef(steps.T), abs=0.04)
    assert drawn.mean(axis=0) == approx(steps.mean(axis=0), abs=0.04)
