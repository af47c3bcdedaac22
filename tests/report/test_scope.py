"""The findings say what was clustered, on what, and what was not used."""

import numpy as np
import pandas as pd
import pytest

import clustory

ROWS = np.arange(40)
PLAIN = pd.DataFrame(np.random.default_rng(0).normal(9, 1, (40, 3)), columns=["ph", "tds", "cl"])
PLAIN.insert(0, "well", [f"w{row}" for row in ROWS])
NOTHING = "Nothing was dropped or filled in."


def said(table, **settings):
    return str(clustory.analyse(table, embeddings=[], resamples=2, threads=1, **settings))


def test_a_table_that_was_used_whole():
    expected = "Clustered 40 observations (well: w0, w1, …) on 3 variables: ph, tds and cl."
    assert f"{expected} {NOTHING}" in said(PLAIN.assign(zone=list("ab") * 20))


@pytest.mark.parametrize(
    "more, settings, sentence",
    [
        ({"batch": ROWS % 2}, {}, "Numbers that were not analysed: batch."),
        ({"depth": ROWS / 7}, {"annotations": "depth"}, "Numbers that were not analysed: depth."),
        ({"depth": ROWS / 7}, {"exclude": "depth"}, "Left out: depth."),
        ({"depth": ROWS / 7}, {"columns": ["ph", "cl"]}, "Left out: tds, depth."),
        ({"depth": np.nan}, {}, "Left out: depth."),
        ({"depth": 1.5}, {}, ": depth."),
    ],
)
def test_every_column_of_numbers_is_accounted_for(more, settings, sentence):
    text = said(PLAIN.assign(**more), **settings)
    assert sentence in text and text.count("Left out") <= 1 and NOTHING not in text


def test_samples_in_columns_with_many_variables():
    text = said(PLAIN, observations="columns", exclude="w7")
    assert "3 observations (columns: ph, tds, …) on 39 variables, such as w0, w1 and w2." in text
    assert NOTHING not in text


def test_a_private_column_is_named_as_withheld_unless_use_or_subset_asks_for_it():
    people = [f"{first} {last}" for first in ("Ann", "Bo", "Cy") for last in ("Qz", "Xq")]
    table = PLAIN.assign(who=np.resize(people, 40))
    assert "Not shown here, for privacy: who." in said(table) and "Qz" not in said(table)
    assert "Ann Qz" in said(table, use="who")
    assert "Clustered 14 observations" in said(table, subset={"who": people[:2]})
