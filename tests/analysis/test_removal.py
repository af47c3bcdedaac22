"""`remove` and PERMANOVA, against least squares and the textbook formulas."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from scipy.stats import f_oneway, linregress
from sklearn.linear_model import LinearRegression
from sklearn.metrics import adjusted_rand_score

import clustory
from clustory import UserError
from clustory.analysis.assessment.confounding import confounding
from clustory.analysis.assessment.permanova import permanova
from clustory.analysis.coordinates import leading_axes
from clustory.analysis.prepare import prepare
from clustory.records.data import Annotation
from in_memory import as_table


def analyse(data, **settings):
    return clustory.analyse(data, **{"resamples": 2, "embeddings": [], "threads": 1} | settings)


def plates(rows=60, seed=0):
    """Two kinds, hidden behind three plates and an age."""
    rng, effects = np.random.default_rng(seed), np.random.default_rng(9).normal(size=(5, 12))
    kind, plate, age = np.arange(rows) % 2, np.arange(rows) * 3 // rows, rng.uniform(20, 80, rows)
    values = 40 + rng.normal(size=(rows, 12)) + 5 * effects[plate] + 6 * np.outer(kind, effects[3])
    table = pd.DataFrame(values + np.outer(age / 10, effects[4])).add_prefix("v")
    return table.assign(
        plate=np.array(list("abc"))[plate], age=age, kind=np.array(["x", "y"])[kind]
    )


def residuals(values, table, names):
    design = pd.get_dummies(table[names], dtype=float)
    return np.asarray(values) - LinearRegression().fit(design, values).predict(design)


def groups(name, codes):
    return Annotation(name, np.asarray(codes), [str(n) for n in range(max(codes) + 1)])


def test_categories_and_numbers_are_removed_together_and_are_not_analysed():
    table = plates()
    found = analyse(table, remove=["PLATE", "age"], scale="zscore")
    left = residuals(table.filter(like="v"), table, ["plate", "age"])
    assert np.allclose(found.table("matrix").iloc[:, 1:], left / left.std(axis=0))
    assert adjusted_rand_score(table.kind, found.labels) == 1


def test_the_annotation_may_come_from_the_sample_sheet_for_new_rows_too():
    table = plates(120).rename(index="s{}".format)
    values, sample_sheet = table.filter(like="v"), table[["plate", "age"]][::-1]
    old = np.arange(120) % 4 < 2
    found = analyse(
        values[old], metadata=sample_sheet, remove=["plate", "age"], assign=values[~old]
    )
    assert adjusted_rand_score(table.kind[old], found.labels) == 1
    assert (found.table("assigned").cluster == found.labels.to_numpy()).mean() > 0.9


@pytest.mark.parametrize("kind", [np.asarray, csr_array])
def test_the_most_variable_are_chosen_after_the_removal(kind):
    rng, batch = np.random.default_rng(0), np.arange(40) % 2
    values = np.c_[rng.normal(size=(40, 3)) * [1, 3, 2] + np.outer(batch, [50, 0, 0]), 9.5 * batch]
    found = prepare(
        as_table(kind(values)), remove="b", annotations=[groups("b", batch)], top_variables=2
    )
    assert list(found.columns) == [1, 2]
    assert any("1 variable of which `remove` leaves nothing" in note.text for note in found.notes)


def test_removal_from_euclidean_distances_equals_that_from_their_points():
    table = plates().rename(index="s{}".format)
    values = table.filter(like="v")
    matrix = pd.DataFrame(squareform(pdist(values)), table.index, table.index)
    found = analyse(matrix, distance="precomputed", metadata=table, remove=["plate", "age"])
    expected = pdist(residuals(values, table, ["plate", "age"]))
    assert np.allclose(found._analysis.prepared.distances, expected)


@pytest.mark.parametrize("distance", ["euclidean", "braycurtis", "gower", "correlation", "cosine"])
def test_each_distance_finds_the_kinds_and_places_new_rows(distance):
    table = plates()
    new = pd.concat([table, plates(seed=1)], ignore_index=True)
    found = analyse(
        table, remove=["plate", "age"], annotations="kind", distance=distance, k=2, assign=new
    )
    assert adjusted_rand_score(table.kind, found.labels) == 1
    placed = found.table("assigned")
    assert np.allclose(placed.PC1[:60], found.table("pca_scores").PC1)
    assert (placed.cluster[60:] == found.labels.to_numpy()).mean() > 0.85


def test_new_rows_need_what_was_removed_and_a_known_level():
    table = plates().assign(plate=lambda table: table.plate.map({"a": 1, "b": 2, "c": 3}))

    def placed(new):
        return analyse(table, remove=["plate", "age"], assign=new).table("assigned")

    assert np.allclose(placed(table[18:22].reset_index(drop=True)).PC1, placed(table).PC1[18:22])
    with pytest.raises(UserError, match="Add a column plate"):
        placed(table.drop(columns="plate"))
    with pytest.raises(UserError, match="that of 4 is unknown"):
        placed(table[:20].assign(plate=4))
    assert placed(table.assign(plate=4)).PC1.mean() == pytest.approx(0, abs=1e-9)


def test_a_missing_value_is_left_in_dropped_or_refused():
    table = plates().drop(columns="age")
    table.loc[5, "plate"] = None
    kept = prepare(as_table(table), remove="plate", scale="none")
    values, others = table.filter(like="v"), table.index != 5
    assert np.array_equal(kept.matrix[5], values.loc[5])
    left = residuals(values[others], table[others], ["plate"])
    assert np.allclose(kept.matrix[others] - kept.matrix[others].mean(axis=0), left)
    assert [note.items for note in kept.notes if note.kind == "warning"] == [["6"]]
    assert "6" not in prepare(as_table(table), remove="plate", missing="drop").ids
    with pytest.raises(UserError, match="1 observation with no plate"):
        prepare(as_table(table), remove="plate", missing="error")


@pytest.mark.parametrize("name, words", [("plates", "Did you mean plate"), ("own", "leaves no")])
def test_what_cannot_be_removed_is_refused(name, words):
    known = [groups("plate", np.arange(6) % 2), groups("own", np.arange(6))]
    with pytest.raises(UserError, match=words):
        prepare(
            as_table(np.random.default_rng(0).normal(size=(6, 3))), remove=name, annotations=known
        )


def test_confounding_is_told_from_balance_and_from_chance():
    rng, plate = np.random.default_rng(0), np.arange(120) // 30
    mostly = np.where(np.arange(120) % 10 == 0, 1 - plate // 2, plate // 2)
    others = [
        groups("nested", plate // 2),
        groups("mostly", mostly),
        groups("donor", np.arange(120) // 5),
        Annotation("age", plate + rng.normal(0, 0.7, 120)),
        groups("balanced", np.arange(120) % 2),
        *(groups(f"random{n}", rng.integers(2 + n, size=120)) for n in range(20)),
    ]
    whole, partly = confounding(others, [groups("plate", plate)])
    assert whole.items == ["“nested”"] and "entirely confounded" in whole.text
    share = np.corrcoef(mostly, plate // 2)[0, 1] ** 2
    assert len(partly.items) == 3 and f"“mostly” ({share:.0%})" in partly.items
    assert "“donor” (13%)" in partly.items


def test_the_removed_is_tested_for_what_is_left_but_not_what_went_with_it():
    table = plates().assign(day=lambda table: table.plate.map({"a": "Mon", "b": "Mon", "c": "Tue"}))
    found = analyse(table, remove=["plate", "age"])
    assert set(found.table("permanova").annotation) == {"kind"}
    assert set(found.table("associations").annotation) == {"kind", "plate", "age"}
    assert any("entirely confounded with “day”" in note for note in found.notes)


def run_permanova(values, tested, **settings):
    prepared = prepare(as_table(values), **{"scale": "none", "transform": "none"} | settings)
    return permanova(prepared, leading_axes(prepared, 50), tested)


def pseudo_f(square, labels):
    """Anderson's, from the sums of squared distances within the groups."""
    within = sum(
        (square[labels == x][:, labels == x] ** 2).sum() / 2 / (labels == x).sum()
        for x in set(labels)
    )
    between, k = (square**2).sum() / 2 / len(labels) - within, len(set(labels))
    return between / (k - 1) / (within / (len(labels) - k))


@pytest.mark.parametrize(
    "distance, width", [("braycurtis", 5), ("euclidean", 5), ("euclidean", 30)]
)
def test_permanova_agrees_with_trying_every_permutation(distance, width):
    values, codes = (
        np.random.default_rng(3).gamma(2, size=(11, width)),
        np.r_[-1, np.arange(10) % 2],
    )
    (found,) = run_permanova(values, [groups("g", codes)], distance=distance)
    square = squareform(pdist(values[1:], distance))
    every = [pseudo_f(square, np.isin(range(10), x)) for x in itertools.combinations(range(10), 5)]
    assert found.f == pytest.approx(pseudo_f(square, codes[1:])) and found.observations == 10
    assert found.p == pytest.approx(np.mean(np.array(every) >= found.f - 1e-9), rel=0.25)


@pytest.mark.parametrize("rows", [80, 20_000])
def test_permanova_of_one_variable_is_anova_and_regression(rows):
    rng = np.random.default_rng(1)
    codes, amount = rng.integers(3, size=rows), rng.normal(size=rows)
    values = rng.normal(size=rows) + (codes + amount) / np.sqrt(rows)
    grouped, sloped = run_permanova(
        1e8 + values[:, None], [groups("g", codes), Annotation("x", amount)]
    )
    anova, line = f_oneway(*(values[codes == x] for x in range(3))), linregress(amount, values)
    assert (grouped.f, sloped.r2) == pytest.approx((anova.statistic, line.rvalue**2), rel=1e-4)
    assert (grouped.p, sloped.p) == pytest.approx((anova.pvalue, line.pvalue), abs=0.07)
    assert grouped.permuted == (rows == 80)


def test_permanova_holds_the_removed_constant_and_keeps_its_level():
    rng, donor = np.random.default_rng(0), groups("donor", np.arange(12) // 2)
    treated, tests = groups("treated", np.arange(12) % 2), []
    for _ in range(60):
        values = rng.normal(size=(12, 20)) + 3 * rng.normal(size=(6, 20))[donor.values]
        tests += run_permanova(values, [treated], remove="donor", annotations=[donor])
    differences = values[1::2] - values[::2]  # the F of a paired t test, summed over the variables
    expected = 6 * (differences.mean(axis=0) ** 2).sum() / differences.var(axis=0, ddof=1).sum()
    assert (tests[-1].f, tests[-1].residual_df) == (pytest.approx(expected), 5)
    assert np.mean([each.p < 0.05 for each in tests]) <= 0.12
