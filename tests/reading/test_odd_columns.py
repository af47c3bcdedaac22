"""Samples by features, with something odd beside them that must not be measured."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clustory.reading import read_table
from clustory.settings import Reading

RNG = np.random.default_rng(0)
SAMPLES, N = ["liver_a", "liver_b", "liver_c", "brain_a", "brain_b", "brain_c"], 30
NAMES, OTHER = [f"f{i}x" for i in range(N)], RNG.permutation(N) + 200
VALUES = RNG.lognormal(7, 1, (6, N)).round()


def by_sample(pattern="{}", values=VALUES):
    return {pattern.format(name): row for name, row in zip(SAMPLES, values, strict=True)}


def by_feature(pattern="f{}x"):
    return {pattern.format(number): column for number, column in enumerate(VALUES.T)}


def csv(*parts, end=""):
    return pd.DataFrame({k: v for part in parts for k, v in part.items()}).to_csv(index=False) + end


AXIS = np.arange(N) * 2.5 + 400
FILES = {
    "Cuffdiff": csv(
        {"tracking_id": NAMES, "class_code": "-"},
        by_sample("{}_FPKM"),
        by_sample("{}_conf_lo", VALUES / 2),
    ),
    "Bracken": csv(
        {"name": NAMES, "taxonomy_id": OTHER, "taxonomy_lvl": "S"},
        by_sample("{}_num"),
        by_sample("{}_frac", VALUES / 1e5),
    ),
    "NanoString": csv(
        {"Code Class": "Endogenous", "Name": NAMES, "Accession": "NM_1"},
        by_sample(),
        end="Positive,POS_A,ERCC_1,9,9,9,9,9,9\n",
    ),
    "Compound Discoverer": csv(
        {"Name": NAMES, "RT [min]": OTHER / 9, "Area (Max.)": VALUES.max(0)}, by_sample("Area: {}")
    ),
    "SomaScan": csv(
        {"SlideId": OTHER[:6], "SampleId": SAMPLES, "NormScale_20": OTHER[:6] / 200},
        by_feature("seq.10{}.1"),
    ),
    "PLINK": csv(
        {"FID": "a", "IID": SAMPLES, "PAT": 0, "MAT": 0, "SEX": 1, "PHENOTYPE": -9}, by_feature()
    ),
    "numeric ids": csv({"pid": OTHER[:6]}, by_feature()),
    "an axis last": csv(by_sample("x{}y"), {"Wavelength (nm)": AXIS}),
    "a gap in the axis": csv({"Wavelength (nm)": [None, *AXIS[1:]]}, by_sample("x{}y")),
    "labels last": csv(by_feature(), {"Assay": SAMPLES}, end="2," * N + "LOD\n"),
    "dashes for units": csv(by_feature()).replace("\n", "\n" + ",".join("-" * N) + "\n", 1),
}


@pytest.mark.parametrize("kind", FILES)
def test_only_the_block_is_measured(read, kind):
    assert_allclose(read(FILES[kind]).values, VALUES)


def test_statas_kinds_of_missing(read):
    assert_allclose(read("x,y\n1.5,.a\n.b,2\n3,4\n").values, [[1.5, np.nan], [np.nan, 2], [3, 4]])


def test_a_question_with_a_frequent_unknown_answer_is_not_dropped(refusal):
    answers = np.resize(["Disagree", "Neutral", "Agree"], 12)
    odd = np.char.replace(answers, "Neutral", "Meh")
    assert '"Meh"' in refusal(csv(dict.fromkeys(["Q1", "Q2", "Q3"], answers), {"Q4": odd}))


def test_a_frame_keeps_a_respondent_with_no_answers():
    answers = pd.DataFrame({key: ["y", "n", None, *"ynynynyn"] for key in ["Q1", "Q2", "Q3"]})
    assert len(read_table(Reading(path="t"), answers).ids) == len(answers)


@pytest.mark.parametrize(
    "name, first, is_date",
    [
        ("Date Egg", 39_397, True),
        ("orderDate", 45_000.25, True),
        ("Date of flowering", 120, False),
        ("Candidate votes", 39_397, False),
    ],
)
def test_a_spreadsheets_day_numbers_are_not_measured(read, name, first, is_date):
    table = read(csv({"id": NAMES, name: OTHER - 200 + first, "a": VALUES[0], "b": VALUES[1]}))
    assert table.variables == [name] * (not is_date) + ["a", "b"]
