"""Headers of several rows, and what stands round them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from made_up_exports import NAMES, RATINGS, text

QUESTIONS = ["Respondent", *(f"How much do you like thing {n}?" for n in range(5))]
ANSWERS = {"id": NAMES[:30], **{f"Q{n}": column for n, column in enumerate(RATINGS.T)}}


@pytest.mark.parametrize("empty_lines", [1, 99], ids=["below the names", "double-spaced"])
def test_an_empty_line_does_not_split_a_header(read, empty_lines):
    table = read(text(ANSWERS, ",", below_header=[QUESTIONS]).replace("\n", "\n\n", empty_lines))
    assert table.variables == list(ANSWERS)[1:]
    assert_allclose(table.values, RATINGS)


@pytest.mark.parametrize(
    "width, preamble",
    [(4, "Instrument,X200,Operator,Jane"), (6, "Tool,X200,By,Jane,On,2024-05-01")],
)
def test_a_preamble_as_wide_as_the_table_is_not_its_header(read, width, preamble):
    columns = dict(list(ANSWERS.items())[:width])
    assert read(text(columns, ",", above=f"{preamble}\n\n")).variables == list(columns)[1:]


@pytest.mark.parametrize("unit", ["-", "mm"])
def test_a_commented_header_may_have_units_below_it(read, unit):
    table = read(text(ANSWERS, ",", above="#", below_header=[["", *[unit] * 5]]))
    assert table.variables == list(ANSWERS)[1:]
    assert_allclose(table.values, RATINGS)


def test_oranges_flags_are_no_observation_beside_an_added_column(read):
    rows = [["string", *["continuous"] * 5, "seen"], ["meta", *[""] * 5, "seen"]]
    assert_allclose(read(text(ANSWERS | {"remark": "seen"}, below_header=rows)).values, RATINGS)


def test_an_infinite_value_does_not_hide_a_code(read):
    table = read(text(ANSWERS | {"Q0": [np.inf, 99, 99, *RATINGS[3:, 0]]}))
    assert np.isnan(table.values[1:3, 0]).all()
