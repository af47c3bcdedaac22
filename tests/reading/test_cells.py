"""Flags, limits, codes for missing, and answers in words."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from clustory.analysis.assessment.formulas import Column, Condition
from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.errors import UserError
from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.records.model import Template
from clustory.settings import Reading

NAN = np.nan


def of(data, **settings):
    return read_table(Reading(path="data", **settings), pd.DataFrame(data))


@pytest.mark.parametrize(
    "cells, numbers",
    [
        (["<LOD", "4", "6", "n.d.", "BDL"], [2, 4, 6, 2, 2]),
        (["<0.5", "4.5", "> 100", ">ULOQ", "7"], [0.5, 4.5, 100, 7, 7]),
        (["<0,5", "4,5", "7,25"], [0.5, 4.5, 7.25]),
        (["<LOD"] * 4 + ["0.3"], [0.3] * 5),
        (["ND (0.5)", "4.5", "nd<2", "<LOD (3)", "7", "8"], [0.5, 4.5, 2, 3, 7, 8]),
        (["-1.5", "<LOD", "2"], [-1.5, -1.5, 2]),
        (["24.5", "Undetermined", "31", "ND"], [24.5, 40, 31, 40]),
        (["2450", "Undetermined", "310", "failed"], [2450, NAN, 310, NAN]),
        (["*0.8", "12", "OOR <"], [0.8, 12, 0.8]),
        (["125 b", "130", ":", ": c", "7.5 ep", "9*"], [125, 130, NAN, NAN, 7.5, 9]),
    ],
)
def test_words_that_stand_for_numbers(read, cells, numbers):
    rows = "".join(f"r{i};{cell};{i * i}\n" for i, cell in enumerate(cells))
    table = read("id;x;y\n" + rows)
    assert_array_equal(table.values[:, 0], numbers)
    assert table.notes


def test_a_trailing_minus_needs_decimals(read, refusal):
    table = read("id;x;y\na;1.234,50-;1\nb;2,25;4\nc;0,5-;9\n")
    assert_array_equal(table.values[:, 0], [-1234.5, 2.25, -0.5])
    assert '"2-"' in refusal("id;x;y\na;2-;1\nb;3;4\nc;1;9\n")


def test_a_cycle_of_999_is_no_amplification():
    cycles = [24.5, 999, 31.25, 28.5, 999, 22.5]
    wide = {"IL6 Ct": cycles, "ACTB Ct": np.arange(6) + 17.5}
    assert_array_equal(of(wide).values[:, 0], [24.5, 40, 31.25, 28.5, 40, 22.5])
    assert np.isnan(of(wide, missing_codes={"IL6*": 999}).values[1, 0])
    new = read_new_rows(
        Reading(path="new"), template_of(of(wide), Reading(path="data")), pd.DataFrame(wide)
    )
    assert_array_equal(new.values, of(wide).values)


def test_a_cycle_of_999_is_not_averaged_with_its_replicate():
    wells = [(sample, target) for sample in "abc" for target in ("IL6", "ACTB") for _ in range(2)]
    long = pd.DataFrame(wells, columns=["Sample", "Target"])
    long["Well"] = [f"A{number}" for number in range(1, 13)]
    long["Cq"] = [24.5, 999, 18, 19, 999, 999, 17, 18, 30, 31, 20, 21]
    assert_array_equal(of(long).values, [[24.5, 18.5], [40, 17.5], [30.5, 20.5]])


def test_a_turned_table_is_filled_by_variable(read):
    table = read(
        "gene,a,b,c\nu,<LOD,<LOD,8\nv,100,<LOD,300\nw,<LOD,<LOD,<LOD\nx,1,2,3\n",
        observations="columns",
    )
    assert_array_equal(table.values.T, [[8, 8, 8], [100, 100, 300], [NAN] * 3, [1, 2, 3]])
    assert not table.annotations


def test_missing_values_outrank_a_limit():
    assert np.isnan(of({"x": ["<LOD", 4, 6]}, missing_values="<LOD").values[0, 0])


def test_new_rows_get_the_tables_fills_and_codes():
    table = of({"x": ["<LOD", 4.5, 6] * 7, "y": [8, 10.5, 12] * 7, "z": [1, 2, 3, 4, 5, 99, 2] * 3})
    like = template_of(table, Reading(path="old"))
    new = read_new_rows(
        Reading(path="new"), like, pd.DataFrame({"x": ["<LOD"], "y": ["<LOD"], "z": [99]})
    )
    assert_array_equal(new.values, [[4.5, 8, NAN]])


def test_stated_limits_are_halved_only_for_a_model_that_was_made_so():
    like, new = template_of(of({"x": [9.5, 11, 12]}), Reading(path="old")), {"x": ["<9", "<-2"]}
    older = Template(**{key: x for key, x in vars(like).items() if key != "share_of_limit"})
    for template, filled in (like, [9, -2]), (older, [4.5, -2]):
        found = read_new_rows(Reading(path="new"), template, pd.DataFrame(new))
        assert_array_equal(found.values[:, 0], filled)


@pytest.mark.parametrize("mean", [0, 10, 1000])
def test_the_tail_of_a_population_is_filled_close_and_an_absent_substance_apart(mean):
    values = mean + np.random.default_rng(0).normal(size=400)
    for censored, least, most in (values < mean - 0.7, 0, 0.5), (np.arange(400) < 160, 1.5, 4):
        filled = of({"x": pd.Series(values, dtype=object).mask(censored, "<LOD")}).values[:, 0]
        assert least < values[~censored].min() - filled[censored].max() < most


RNG = np.random.default_rng(0)
RATINGS = RNG.integers(1, 6, (60, 4)).astype(float)


@pytest.mark.parametrize("code", [99, 98, 9, -9, -1, -99, 999, 88])
def test_a_code_among_ratings_is_missing(code):
    values = RATINGS.copy()
    values[[3, 9, 20, 31], [0, 1, 2, 2]] = code
    scores = np.r_[99, 98, 88, RNG.integers(40, 101, 57)]
    table = of(np.c_[values, scores])
    assert_array_equal(table.values, np.c_[np.where(values == code, NAN, values), scores])
    assert not np.isnan(of(values, missing_codes={}).values).any()


@pytest.mark.parametrize(
    "others, code, is_missing",
    [
        (RNG.integers(18, 80, 60), 888888, True),
        (RNG.integers(18, 80, 60), 999, True),
        (RNG.integers(18, 80, 60), 99, False),
        (RNG.integers(18, 31, 60), 77, False),
        (RNG.uniform(100, 90000, 60), -99, True),
        (RNG.uniform(100, 90000, 60), 99999, False),
        (RNG.normal(0, 60, 60), -99, False),
        (RNG.uniform(0.5, 30, 60), -9, False),
        (RNG.integers(0, 2, 60), -1, False),
        (RNG.integers(10, 90, 60), 777, False),
    ],
)
def test_a_code_must_be_impossible_as_a_value(others, code, is_missing):
    assert np.isnan(of({"x": np.r_[code, others]}).values[0, 0]) == is_missing


@pytest.mark.parametrize("shape", [(12, 3000), (300, 300), (200, 8)])
def test_long_tailed_counts_have_no_codes(shape):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        counts = rng.poisson(rng.lognormal(0, 2, shape[1]) * rng.lognormal(0, 1.5, shape))
        assert not np.isnan(read_table(Reading(path="counts"), counts).values).any()


def test_a_9_among_shallow_counts_is_a_count():
    counts = RNG.poisson(0.6, (200, 400))
    counts[[5, 6, 7, 8], [1, 2, 3, 4]] = 9
    assert not np.isnan(read_table(Reading(path="counts"), counts).values).any()


def test_zero_is_missing_among_logged_intensities_but_not_among_logged_counts():
    absent = RNG.random((10, 50)) < 0.2
    logged = np.where(absent, 0, RNG.normal(25, 2, absent.shape))
    assert_array_equal(np.isnan(of(logged).values), absent)
    shallow = RNG.poisson(1.2, (30, 300))
    assert not np.isnan(of(np.log2(1 + 1e6 * shallow / shallow.sum(1)[:, None])).values).any()
    assert not np.isnan(of(np.log1p(RNG.poisson(RNG.lognormal(2, 2, absent.shape)))).values).any()


WORDS = np.array(["never", "Sometimes", "ALWAYS", "Don't know"])[RNG.integers(0, 4, (40, 3))]
STEPS = np.select([WORDS == "never", WORDS == "Sometimes", WORDS == "ALWAYS"], [1, 2, 3], NAN)


def test_a_usual_scale_is_read_in_order():
    assert_array_equal(of(WORDS).values, STEPS)
    assert len(of(WORDS, categorical="*").categorical) == 3


def test_a_stray_answer_is_named():
    data = pd.DataFrame(WORDS).assign(last=["sometmes", *["never"] * 39])
    with pytest.raises(UserError, match='last has the answer "sometmes"'):
        of(data)


def test_ordinal_gives_any_order():
    data = {"Q1": ["S", "L", "M", ""], "Q2": ["m", "no", "s", "l"], "Q3": [2.5, 1, 7, 3]}
    table = of(data, ordinal={"Q*": [False, "s", "m", "l"]})
    assert_array_equal(table.values.T, [[2, 4, 3, NAN], [3, 1, 2, 4], data["Q3"]])
    with pytest.raises(UserError, match='Q2 has the answer "no"'):
        of(data, ordinal={"Q*": ["s", "m", "l"]})
    with pytest.raises(UserError, match="Spell them"):
        of(data, ordinal={"Q*": ["big", "small"]})


def categories(*sets):
    return {f"c{i}": RNG.choice(list(letters), 40) for i, letters in enumerate(sets)}


def test_which_categories_are_analysed():
    numbers = {f"x{i}": RNG.normal(size=40) for i in range(4)}
    varied, votes = categories("ab", "cde", "fg", "hi", "jk"), categories(*["yn"] * 5)
    assert len(of(varied).categorical) == 5
    assert len(of(votes | numbers | {"party": varied["c0"]}).categorical) == 5
    assert not of(categories(*["yn"] * 3) | numbers).categorical
    assert not of(votes | {"class": RNG.integers(0, 2, 40)}).variables
    offered = of(varied | numbers)
    assert not offered.categorical and offered.notes[-1].items == list(varied)


@pytest.mark.parametrize("observations", ["rows", "columns"])
def test_values_filled_at_a_limit_do_not_count_as_detected(read, observations):
    rows = [["id", "x", "y", "z"], ["a", "<LOD", "<0.5", "3"], ["b", "2", ">9", "NA"]]
    rows += [["c", "4", "1", "2"], ["d", "5", "2", "1"]]
    rows = rows if observations == "rows" else zip(*rows, strict=True)
    quality = measure_quality(read("\n".join(map(",".join, rows)), observations=observations))
    assert list(quality.detected) == [1, 2, 3, 3] and list(quality.total) == [3, 11, 7, 8]


@pytest.mark.parametrize(
    "lowest, highest, codes", [(1, 5, [7, 8, 9]), (0, 3, [7, 9]), (1, 4, [-1, -2, -4, -5])]
)
def test_the_codes_of_survey_archives_are_missing(lowest, highest, codes):
    rng = np.random.default_rng(0)
    answers = rng.integers(lowest, highest + 1, (200, 6)).astype(float)
    answers[1:, 0] = answers[1:, 0].clip(max=highest - 1)  # its top answer is too rare to tell
    answers[0, 0] = highest
    absent = rng.random(answers.shape) < 0.08
    table = of(np.where(absent, rng.choice(codes, answers.shape), answers))
    assert_array_equal(table.values, np.where(absent, NAN, answers))


def test_a_two_sided_scale_with_no_middle_keeps_its_negative_answers():
    shares = [0.04, 0.05, 0.06, 0.25, 0.3, 0.3]
    answers = np.random.default_rng(0).choice([-3, -2, -1, 1, 2, 3], (300, 6), p=shares)
    assert_array_equal(of(answers).values, answers)


def test_seven_stays_where_it_ends_the_scale():
    answers = np.random.default_rng(0).integers(1, 8, (60, 8))
    answers[:, :3][answers[:, :3] == 6] = 5
    assert_array_equal(of(answers).values, answers)


def test_a_scale_with_words_only_at_its_ends():
    words = np.array(["Strongly disagree 1", "2", "3", "4", "Strongly agree 5"])
    assert_array_equal(of(words[RATINGS.astype(int) - 1]).values, RATINGS)


@pytest.mark.parametrize("mark, blank", [("Apples", ""), ("x", "NA"), ("1.0", "")])
def test_tick_boxes_are_0_or_1(read, save, mark, blank):
    ticks = RATINGS > 3
    cells = pd.DataFrame(np.where(ticks, mark, blank), columns=list("abcd"))
    text = cells.assign(age=np.arange(60) % 40 + 18).to_csv(index=False)
    table = read(text)
    assert_array_equal(table.values[:, :4], ticks)
    assert_array_equal(read(text.replace(mark, mark.upper(), 1)).values, table.values)
    new = read_new_rows(Reading(path=save(text)), template_of(table, Reading(path="old")))
    assert_array_equal(new.values, table.values)
    as_pandas_reads_it = pd.read_csv(io.StringIO(text))
    for bound, expected in (({"low": 0.5}, ticks[:, 0]), ({"high": 0.5}, ~ticks[:, 0])):
        rule = str(Condition(Column("a", table.spellings["a"]), **bound))
        assert_array_equal(as_pandas_reads_it.eval(rule), expected)


def test_a_few_marks_beside_many_measurements_describe_the_rows():
    marks = dict(zip("abc", np.where(RATINGS.T[:3] > 3, "x", ""), strict=True))
    assert of(marks | dict(zip("wxyz", RATINGS.T + 0.5, strict=True))).variables == list("wxyz")
