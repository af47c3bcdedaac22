"""Rules, run by pandas on the user's own table."""

import numpy as np
import pandas as pd
import pytest

import clustory
from clustory.analysis.assessment.rules import roundest

GROUP = np.arange(240) % 3
QUICK = {"embeddings": [], "resamples": 1, "k": 3, "use": "group", "annotations": "group"}


def checked_rules(data, own, **settings):
    """The rules for the true groups, after checking what each says of itself."""
    found = clustory.analyse(data, **QUICK, **settings)
    rules, labels = found.table("rules"), found.labels.to_numpy()
    assert list(rules.cluster) == [1, 2, 3]
    for row in rules.itertuples():
        picked, member = own.eval(row.rule).fillna(False).to_numpy(bool), labels == row.cluster
        assert (row.precision, row.recall) == pytest.approx(
            (member[picked].mean(), picked[member].mean())
        )
    return rules, found


def signal(seed, values):
    return np.random.default_rng(seed).normal(np.array(values)[GROUP], 1).round(2)


@pytest.mark.parametrize(
    "names",
    [
        ("Income (k$)", "class"),
        (" two  spaces ", "Größe %"),
        ("owner's age", "child's age"),
        ("# of visits", "area m²"),
        ("a`b", "index"),
        ("inf", "2nd (x"),
    ],
)
@pytest.mark.parametrize("from_file", [False, True])
def test_any_column_name_gives_rules_that_run(names, from_file, tmp_path):
    table = pd.DataFrame({"plain": signal(0, [0, 2, 4]), "group": GROUP})
    table[names[0]], table[names[1]] = signal(1, [4, 0, 0]), signal(2, [0, 4, 0])
    table.iloc[::17, 2] = np.nan
    table.to_csv(tmp_path / "my.csv", index=False)
    data = tmp_path / "my.csv" if from_file else table
    rules, _ = checked_rules(data, table, columns=["plain", *names])
    assert "Income" not in names[0] or rules.precision.min() > 0.9


@pytest.mark.parametrize("from_file", [False, True])
def test_categories_ordered_words_and_missing_codes_are_written_as_the_table_has_them(
    from_file, tmp_path
):
    rng = np.random.default_rng(0)
    words = np.array(["never", "Sometimes", "always"])
    cases = {
        "plan": np.array(['a "b"', "c\\d `e`", "it's & @f"], object)[GROUP],
        "code": GROUP + 5,
        "digits": (GROUP + 5).astype(str),
        "answer": words[GROUP],
        "rating": np.where(rng.random(240) < 0.1, 99, GROUP + 1),
    }
    cases["plan"][::9] = None
    settings = {
        "answer": {"ordinal": {"answer": list(words)}},
        "rating": {"missing_codes": {"rating": 99}},
    }
    for name, cells in cases.items():
        own = data = pd.DataFrame({name: cells, "noise": signal(0, [0, 0, 0]), "group": GROUP})
        if from_file:
            data.to_csv(data := tmp_path / f"{name}.csv", index=False)
            own = pd.read_csv(data)
        rules, _ = checked_rules(data, own, **settings.get(name, {"categorical": name}))
        assert rules.precision.min() == 1 and rules.recall.min() > 0.6


def test_a_level_spelled_na_is_not_confused_with_missing_cells(tmp_path):
    region = np.array(["NA", "EU", "AS"], object)[GROUP]
    region[1::12] = ""
    table = pd.DataFrame({"region": region, "x": signal(0, [0, 2, 4]), "group": GROUP})
    table.to_csv(tmp_path / "my.csv", index=False)
    checked_rules(tmp_path / "my.csv", pd.read_csv(tmp_path / "my.csv"), categorical="region")


def test_a_range_is_found_with_round_bounds():
    table = pd.DataFrame({"x": signal(0, [0, 100, 200]), "y": signal(1, [0, 0, 0]), "group": GROUP})
    rules, _ = checked_rules(table, table)
    assert list(rules.rule) == ["x <= 50", "50 < x <= 150", "x > 150"]
    assert rules.precision.min() == rules.recall.min() == 1


@pytest.mark.parametrize(
    "low, high, bound",
    [(0, 1, 0), (1.9, 3.0, 2), (0.1234, 0.1301, 0.13), (-3, 40, 0), (1.0, 1.1, 1.05)],
)
def test_a_bound_has_few_digits(low, high, bound):
    assert roundest(low, high) == bound
