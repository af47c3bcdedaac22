"""Only the answers in a survey's export are analysed."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.settings import Reading
from made_up_exports import NAMES, RATINGS, SMALL, text


def questions(words=None):
    cells = RATINGS if words is None else np.array(words)[RATINGS - 1]
    return {f"Q1_{i + 1}": column for i, column in enumerate(cells.T)}


def qualtrics(words=None):
    columns = {"StartDate": "2025-01-02 10:00:00", "Status": 0 if words is None else "IP Address"}
    columns |= {"IPAddress": [f"192.0.2.{i}" for i in range(30)], "Progress": 100}
    columns |= {"Duration (in seconds)": SMALL[:30] * 9, "ResponseId": NAMES[:30]}
    columns |= {
        "LocationLatitude": SMALL[:30] / 7,
        **questions(words),
        "Q2_Page Submit": SMALL[:30] / 3,
    }
    texts = [f'"Tell us, please: {name}"' for name in columns]
    imports = [json.dumps({"ImportId": name}).replace('"', '""').join('""') for name in columns]
    return text(columns, ",", below_header=[texts, imports])


def surveymonkey(words):
    header = "Respondent ID,Collector ID,Start Date,Email Address,How is it?,,,,\n,,,,a,b,c,d,e\n"
    columns = {"id": 10**10 + SMALL[:30].cumsum(), "collector": 4021, "start": "1/2/25", "mail": ""}
    return header + text(columns | questions(words), ",").split("\n", 1)[1]


AGREEMENT = [
    "Strongly disagree",
    "Somewhat disagree",
    "Neither agree nor disagree",
    "Somewhat agree",
    "Strongly agree",
]
FREQUENCY = ["Never", "Rarely", "Sometimes", "Often", "Always"]
SAME_ANSWERS = {
    "Qualtrics": qualtrics(),
    "Qualtrics in words": qualtrics(AGREEMENT),
    "SurveyMonkey": surveymonkey(None),
    "SurveyMonkey in words": surveymonkey(FREQUENCY),
    "words below questions": text(questions(FREQUENCY), ",", "", [[f"Why {c}?" for c in "abcde"]]),
    "numbered words": text(questions(["1 - awful", "2", "3", "4", "5 - superb"]), ","),
    "unknown bookkeeping": text({"Duration (s)": SMALL[:30] * 9, **questions()}, ","),
    "a logger": text({"Time (s)": np.arange(30) / 2, **questions()}),
    "REDCap": text({"record_id": range(1, 31), **questions(), "form_complete": SMALL[:30] % 3}),
    "Orange": text(
        {**questions(), "weight": SMALL[:30], "grade": SMALL[:30] % 3},
        below_header=[[*"cccccc", "0 1 2"], [*[""] * 5, "meta", "class"]],
    ),
    "CellProfiler": text(
        {"ImageNumber": np.arange(30) // 9, "ObjectNumber": np.arange(30) % 9, **questions()}
        | {"Location_Center_X": SMALL[:30] / 3, "Metadata_Site": 2}
    ),
}


@pytest.mark.parametrize("kind", SAME_ANSWERS)
def test_only_the_answers_are_analysed(save, kind):
    path = save(SAME_ANSWERS[kind])
    table = read_table(Reading(path=path))
    again = read_table(Reading(path=path, **{each.setting: each.value for each in table.choices}))
    like = template_of(table, Reading(path=path))
    for each in (table, again, read_new_rows(Reading(path=path), like)):
        assert_allclose(each.values, RATINGS)
        assert not each.categorical


def test_items_are_named_after_their_question(read):
    assert read(surveymonkey(None)).variables[:2] == ["How is it?: a", "How is it?: b"]
