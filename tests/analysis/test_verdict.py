import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_circles, make_s_curve
from sklearn.metrics import adjusted_rand_score

import clustory
from clustory.analysis.pca import leading_scores
from clustory.analysis.prepare import prepare
from clustory.analysis.verdict import judge
from clustory.analysis.verdict.depth import allowing_for_depth
from clustory.calibration.populations import CATEGORICAL_SHARES, FAMILIES, RAW_COUNTS, two_groups
from clustory.calibration.rates import default_verdict
from clustory.errors import UserError
from in_memory import as_table

CLAIMS = {"distinct groups", "overlapping groups"}


def z_scores(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def verdict_of(values, one_hot=(), threads=1):
    matrix = np.array(values, float)
    matrix.flags.writeable = False
    flags = np.isin(np.arange(matrix.shape[1]), one_hot)
    return judge(matrix, leading_scores(matrix, 50), matrix, flags, seed=0, threads=threads)


def blobs(rng, centres, size):
    labels = np.repeat(np.arange(len(centres)), size)
    return rng.normal(np.asarray(centres, float)[labels]), labels


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("family", FAMILIES)
def test_one_population_is_rarely_called_groups(family, rng):
    shapes = (
        [(60, 300)] * 8 if family in RAW_COUNTS else [(30, 4), (200, 4), (300, 12), (60, 120)] * 2
    )
    share = CATEGORICAL_SHARES.get(family, 0)
    verdicts = [default_verdict(FAMILIES[family](rng, *s), int(share * s[1])) for s in shapes]
    assert sum(verdict.verdict in CLAIMS for verdict in verdicts) <= 1
    assert all((v.verdict in CLAIMS) == (v.p is not None and v.p <= 0.05) for v in verdicts)


def test_groups_that_touch_overlap_whatever_the_seed_and_the_row_order(rng):
    values = z_scores(blobs(rng, 2.9 * np.eye(7), 14)[0])
    verdict = verdict_of(values)
    assert verdict.verdict == "overlapping groups" and verdict.groups is None
    assert verdict.p == verdict.overlap_p < 0.05 < verdict.gap_p
    assert "modularity" in verdict.method and "The groups that gaps" not in verdict.method
    for seed in (1, 2):
        frame = pd.DataFrame(z_scores(rng.permutation(values)))
        again = judge(frame, leading_scores(frame.to_numpy(), 50), frame, [False] * 7, seed)
        assert (again.gap_p, again.overlap_p) == pytest.approx((verdict.gap_p, verdict.overlap_p))


def test_a_cycle_is_not_overlapping_groups(rng):
    angles = rng.uniform(0, 2 * np.pi, 300)
    cycle = np.c_[np.cos(angles), np.sin(angles)] @ rng.normal(size=(2, 30))
    assert verdict_of(rng.normal(cycle, 0.3)).verdict == "no clear gaps"


@pytest.mark.parametrize("repeats", [2, 3, 6])
@pytest.mark.parametrize("columns", [5, 500])
def test_replicates_are_no_groups_and_hide_none(repeats, columns, rng):
    subjects = rng.normal(size=(50, columns))
    verdict = verdict_of(rng.normal(subjects.repeat(repeats, axis=0), 0.05))
    assert verdict.verdict == "no clear gaps" and "replicates" in verdict.notes[0].text
    subjects[:25] += 4
    assert verdict_of(rng.normal(subjects.repeat(repeats, axis=0), 0.05)).verdict in CLAIMS


@pytest.mark.parametrize("conditions, size", [(3, 8), (4, 6), (6, 4)])
def test_a_few_tight_conditions_are_groups(conditions, size, rng):
    values, _ = blobs(rng, rng.normal(0, 2, (conditions, 500)), size)
    assert verdict_of(values).verdict == "distinct groups"


def test_types_among_categories_are_found_and_one_trait_is_none(rng):
    typical = rng.integers(4, size=(3, 12))[rng.integers(3, size=300)]
    types = np.where(rng.random((300, 12)) < 0.7, typical, rng.integers(4, size=(300, 12)))
    verdict = default_verdict(types, categorical=12)
    assert verdict.verdict == "overlapping groups" and verdict.gap_p is None
    trait = rng.normal(rng.normal(size=(300, 1)), 0.6, (300, 12)) > 0
    for categorical in (12, 0):
        assert default_verdict(trait * 1.0, categorical).verdict == "no clear gaps"


def test_two_depths_are_no_groups_but_conditions_of_two_depths_are(rng):
    means = np.outer([1, 10] * 30, rng.lognormal(0, 1.5, 300))
    verdict = clustory.analyse(rng.poisson(means)).verdict
    assert verdict["verdict"] == "no clear gaps"
    assert "thinned" in default_verdict(rng.poisson(means) * 1.0).method
    means[::2, :60] *= 5
    assert default_verdict(rng.poisson(means) * 1.0).verdict == "distinct groups"


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("setting", [{"transform": "vst"}, {"transform": "clr"}, {"scale": "rows"}])
def test_counts_that_cannot_be_recovered_keep_their_verdict(setting, rng):
    prepared = prepare(
        as_table(rng.poisson(np.outer([1, 30] * 30, rng.lognormal(0, 1.5, 300)))), **setting
    )
    scores = leading_scores(prepared.matrix, 50)
    verdict = judge(prepared.matrix, scores, prepared.matrix, prepared.one_hot)
    assert verdict.verdict in CLAIMS and allowing_for_depth(verdict, prepared, scores, 0) is verdict


@pytest.mark.parametrize(
    "change, message",
    [
        ({"matrix": np.full((30, 2), np.nan)}, "matrix holds nan"),
        ({"scores": np.ones((29, 2))}, "scores has 29"),
        ({"one_hot": [False]}, "each of the 2 variables"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_arguments_are_named(change, message, rng):
    values = rng.normal(size=(30, 2))
    good = {"matrix": values, "scores": values, "points": values, "one_hot": [False, False]}
    with pytest.raises(UserError, match=message):
        judge(**good | change)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_any_small_table_of_few_values_gets_a_verdict(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([3, 9, 21, 45]), rng.choice([1, 2, 3, 12])
    values = rng.binomial(rng.choice([1, 2, 30], columns), rng.choice([0.03, 0.5]), (rows, columns))
    values[0], values[1] = 0, 1
    verdict = default_verdict(values * 1.0, rng.choice([0, columns // 2, columns]))
    assert verdict.p is None or 0 < verdict.p <= 1


def test_two_groups_are_found_and_the_evidence_shows_their_valley(rng):
    values, labels = blobs(rng, [[0, 0, 0], [7, 0, 0]], 150)
    verdict = verdict_of(values)
    assert verdict.verdict == "distinct groups" and verdict.p < 1e-4
    assert adjusted_rand_score(labels, verdict.groups) > 0.97
    assert "The groups that gaps" in verdict.method and "modularity" not in verdict.method
    evidence = verdict.evidence
    assert evidence.ends[0] < evidence.valley < evidence.ends[1]
    left, right, valley = (
        (abs(evidence.positions - place) < 0.2).sum() for place in [*evidence.ends, evidence.valley]
    )
    assert valley < min(left, right) / 3


def test_setosa_stands_apart_in_iris():
    values, species = load_iris(return_X_y=True)
    assert adjusted_rand_score(species == 0, verdict_of(z_scores(values)).groups) > 0.95


def test_nested_rings_are_two_groups_and_one_ring_is_one():
    values, labels = make_circles(800, noise=0.04, factor=0.4, random_state=0)
    assert adjusted_rand_score(labels, verdict_of(values).groups) == 1
    assert verdict_of(values[labels == 0]).verdict == "no clear gaps"


def test_groups_that_hide_each_other_in_every_projection_are_found(rng):
    corners = 1.7 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    assert verdict_of(blobs(rng, corners, 200)[0]).verdict == "distinct groups"


@pytest.mark.parametrize("share", [0.5, 0.25])
def test_a_small_wide_table_has_power(share, rng):
    assert verdict_of(z_scores(two_groups(rng, 24, 2000, 22, share))).verdict == "distinct groups"


def test_four_conditions_of_six_samples_are_found(rng):
    values, _ = blobs(rng, rng.normal(0, 0.7, (4, 2000)), 6)
    assert verdict_of(values).verdict == "distinct groups"


@pytest.mark.parametrize("rows, tested", [(2, False), (7, False), (12, True)])
def test_a_handful_of_rows_is_too_few(rows, tested, rng):
    verdict = verdict_of(rng.normal(size=(rows, 3)))
    assert verdict.verdict == "too few observations" and (verdict.p is not None) == tested


def test_one_hot_columns_neither_make_gaps_nor_hide_them(rng):
    levels = z_scores(np.eye(3)[rng.integers(3, size=400)])
    plain = verdict_of(np.c_[levels, rng.normal(size=(400, 2))], one_hot=[0, 1, 2])
    assert plain.verdict == "no clear gaps" and "categorical" in plain.notes[0].text
    assert verdict_of(levels, one_hot=[0, 1, 2]).verdict == "no clear gaps"
    values, labels = blobs(rng, [[0, 0], [9, 0]], 200)
    groups = verdict_of(np.c_[levels, values], one_hot=[0, 1, 2]).groups
    assert adjusted_rand_score(labels, groups) == 1


def test_steps_of_a_scale_are_no_gaps_but_a_gap_in_the_scale_is(rng):
    assert verdict_of(rng.integers(4, size=(3000, 2))).verdict == "no clear gaps"
    assert verdict_of(blobs(rng, [[0, 0], [9, 9]], 200)[0].round()).groups.max() == 2


def test_filled_in_medians_are_no_group(rng):
    values = rng.lognormal(size=(2000, 2))
    filled = np.where(rng.random(values.shape) < 0.3, np.median(values, axis=0), values)
    assert verdict_of(z_scores(filled)).verdict == "no clear gaps"


def test_cycles_that_were_cut_off_and_filled_with_40_are_no_group(rng):
    cycles = rng.normal(rng.normal(34, 0.7, (1000, 1)), 1.5, (1000, 3))
    assert verdict_of(np.where(cycles > 35, 40, cycles)).verdict == "no clear gaps"


@pytest.mark.parametrize("family, shape", [("Gradient", (1000, 4)), ("Spiral", (80, 3))])
def test_thick_and_sparse_curves_are_seldom_parted(family, shape, rng):
    verdicts = [default_verdict(FAMILIES[family](rng, *shape)).verdict for _ in range(8)]
    assert verdicts.count("distinct groups") <= 1


def test_copies_of_rows_are_no_evidence(rng):
    verdict = verdict_of(np.repeat(rng.normal(size=(60, 3)), 20, axis=0))
    assert verdict.verdict == "no clear gaps" and "1,140 left out" in verdict.notes[0].text
    assert verdict_of(np.ones((50, 3))).verdict == "no clear gaps"


def test_a_far_outlier_is_no_group(rng):
    assert verdict_of(np.r_[rng.normal(size=(300, 3)), [[1e6, 0, 0]]]).verdict == "no clear gaps"


def test_units_and_offsets_change_nothing(rng):
    values, _ = blobs(rng, [[0, 0], [8, 0], [0, 8]], 80)
    groups = verdict_of(values).groups
    assert np.array_equal(verdict_of(values * 1e-12).groups, groups)
    assert np.array_equal(verdict_of(values + 1e9).groups, groups)


def test_a_large_table_is_sampled_yet_every_row_gets_its_group(rng):
    values, labels = blobs(rng, 12 * np.eye(4), 2500)
    one, two = verdict_of(values), verdict_of(values, threads=2)
    assert adjusted_rand_score(labels, one.groups) == 1
    assert "8,000 of the 10,000" in one.notes[0].text
    assert one.p == two.p and np.array_equal(one.groups, two.groups)


def test_eight_groups_in_thirty_variables_are_all_told_apart(rng):
    values, labels = blobs(rng, rng.normal(0, 2.5, (8, 30)), 100)
    verdict = verdict_of(values)
    assert adjusted_rand_score(labels, verdict.groups) > 0.98
    assert (verdict.group_ps[np.triu_indices(8, 1)] <= 0.05).all()


@pytest.mark.parametrize("rows, columns, rare", [(100, 5, 7), (1100, 5, 11), (30_000, 3, 20)])
def test_a_small_group_beyond_a_wide_gap_is_found_exactly(rows, columns, rare, rng):
    groups = verdict_of(two_groups(rng, rows, columns, 15, rare / rows)).groups
    assert list(np.flatnonzero(groups == 2)) == list(range(rare)) and groups.max() == 2


@pytest.mark.parametrize(
    "family, shape, categorical",
    [
        ("Gaussian", (60, 150), 0),
        ("Likert scores", (90, 8), 0),
        ("Logged counts", (700, 5), 0),
        ("Half categories", (90, 8), 4),
        ("Categories", (90, 6), 6),
    ],
)
def test_the_order_of_rows_and_columns_changes_nothing(family, shape, categorical, rng):
    values = FAMILIES[family](rng, *shape)
    columns = np.r_[rng.permutation(categorical), rng.permutation(range(categorical, shape[1]))]
    shuffled = rng.permutation(values)[:, columns.astype(int)]
    one, two = (default_verdict(table, categorical) for table in (values, shuffled))
    assert [one.gap_p or 0, one.overlap_p] == pytest.approx([two.gap_p or 0, two.overlap_p], 1e-4)


def test_one_row_fewer_moves_p_little(rng):
    values = two_groups(rng, 150, 4, 4, 0.5)
    ps = [verdict_of(np.delete(values, row, axis=0)).gap_p for row in range(0, 150, 15)]
    assert np.log(ps).std() < 0.5


def test_twelve_tight_conditions_are_groups_and_said_to_be_sets(rng):
    verdict = verdict_of(blobs(rng, rng.normal(0, 3.5, (12, 200)), 4)[0])
    assert verdict.verdict == "distinct groups" and "12 tight sets" in verdict.explanation


def test_rare_types_among_many_are_each_found_once(rng):
    types = np.repeat(np.arange(15), [2500] * 12 + [60, 45, 30])
    values = rng.normal(size=(len(types), 20)) + 7 * np.eye(20)[types]
    groups = verdict_of(values).groups
    assert groups.max() == 15 and np.mean(groups[-135:] == types[-135:] + 1) > 0.97


def test_copies_of_an_outlier_are_no_rare_group(rng):
    values = np.vstack([rng.normal(size=(3000, 5)), np.full((12, 5), 9.0)])
    assert verdict_of(values).groups is None


def test_the_end_of_a_long_curve_is_no_rare_group():
    curves = (make_s_curve(2000, noise=0.05, random_state=seed)[0][:, [0, 2]] for seed in range(4))
    assert all(verdict_of(curve).groups is None for curve in curves)
