"""Only groupings, amounts and plain ids reach a report, unless the user names more."""

import numpy as np
import pandas as pd
import pytest

from clustory.reading import read_table
from clustory.reading.metadata import gather_annotations
from clustory.reading.sources import Source
from clustory.settings import Reading

ROWS = np.arange(60)
WORDS = [f"Qz{a}{b}" for a in "aeiouy" for b in "bcdfghklmn"]
PEOPLE = [f"{first} {last}" for first, last in zip(WORDS, WORDS[::-1], strict=True)]
HANZI = [chr(0x5F20 + i) + chr(0x4F1F + i) for i in ROWS]
NEVER_IDS = {
    "names": PEOPLE,
    "capitals": [name.upper() for name in PEOPLE],
    "small letters": [name.lower() for name in PEOPLE],
    "family first": [name.replace(" ", ", ") for name in PEOPLE],
    "initial": [f"{word[2].upper()}. {word}" for word in WORDS],
    "Cyrillic": [f"Иван{word} Петров" for word in WORDS],
    "e-mail": [f"qz{i}@example.org" for i in ROWS],
    "IPv4": [f"192.0.2.{i}" for i in ROWS],
    "IPv6": [f"2001:db8::{i}" for i in ROWS],
    "link": [f"https://example.org/qz{i}" for i in ROWS],
    "phone": [f"07700900{i:03}" for i in ROWS],
    "phone in groups": [f"06.39.98.00.{i:02}" for i in ROWS],
    "phone abroad": [f"+44 20 7946 0{i:03}" for i in ROWS],
    "local phone": [f"555-01{i:02}" for i in ROWS],
    "street first": [f"Qzstraße {i}, Berlin" for i in ROWS],
    "number first": [f"{i + 1} Qz Lane" for i in ROWS],
    "Chinese address": [f"北京市朝阳区建国路{i}号" for i in ROWS],
    "sentences": [f"call qz{i} about the bill" for i in ROWS],
    "Japanese sentences": [f"{word}さんは来週また来院する予定です" for word in HANZI],
}
NEVER_SHOWN = NEVER_IDS | {
    **{f"{kind} over visits": np.repeat(cells[:15], 4) for kind, cells in NEVER_IDS.items()},
    "six people": np.repeat(PEOPLE[:6], 10),
    "surnames": np.repeat(WORDS[:20], 3),
    "Chinese names": np.repeat(HANZI[:20], 3),
    "birthdays": np.repeat([f"19{50 + i}-03-14" for i in range(20)], 3),
    "two phones": ["(415) 555-0100", "(415) 555-0101"] * 30,
    "notes": ["pregnant", "moving out", "moving out"] + [""] * 57,
    "a note among none": ["none"] * 59 + ["tested positive"],
    "tickets": [f"qz-{min(i, 50)}" for i in ROWS],
    "long numbers": 4155550100 + 7 * ROWS,
    "some with a country's code": 4155550100 + ROWS + 10**10 * (ROWS % 2),
}
GROUPINGS = {
    "words": ["north_wing", "south_wing"] * 30,
    "answers": ["Agree", "Neither agree nor disagree", "Strongly Agree"] * 20,
    "islands": ["Biscoe", "Dream", "Torgersen"] * 20,
    "lines": ["ADA_wt", "ADA_ko", "ADA_het"] * 20,
    "wards": ["North Ward", "South Ward"] * 30,
    "towns": ["New York", "Los Angeles"] * 30,
    "species": ["Adelie Penguin (Pygoscelis adeliae)", "Gentoo penguin (Pygoscelis papua)"] * 30,
    "months": list(pd.date_range("2024-01", periods=12, freq="MS").month_name()) * 5,
    "donors": [f"donor{i // 2}" for i in ROWS],
    "plots": [f"Plot {i // 3}" for i in ROWS],
    "days": ["2024-01-31", "14.02.2024", "20240301"] * 20,
    "ranges": ["1000-1999", "2000-2999"] * 30,
    "doses": ["0.0000001", "0.3333333", "none"] * 20,
    "a rare type": ["T cell", "B cell", "NK cell"] * 19 + ["T cell", "B cell", "plasma cell"],
    "Chinese": ["对照组", "治疗组"] * 30,
    "reads": 900_000 + 10_007 * ROWS,
}
IDS = {
    "codes": [f"TCGA-AB-{i:04}-01" for i in ROWS],
    "numbered": [f"Sample {i}" for i in ROWS],
    "places": WORDS[:30] + PEOPLE[:30],
    "species": [name.capitalize() for name in PEOPLE],
    "Chinese": HANZI,
    "times": [f"2024-01-31 10:{i:02}:00" for i in ROWS],
    "American times": [f"3/12/2025 10:{i:02}:00" for i in ROWS],
    "variants": [f"1:{1234567 + i}:A:C" for i in ROWS],
}


def table_with(cells, heading="Feld", **settings):
    frame = pd.DataFrame({heading: cells, "x": ROWS / 7, "y": ROWS**2 / 11})
    return read_table(Reading(path="t", **settings), frame)


def shown(table, metadata=None, named=()):
    return [each.name for each in gather_annotations(table, ROWS, metadata, named).columns]


def described_by(columns, **settings):
    ids = [f"s{i}" for i in ROWS]
    about = Source("about", pd.DataFrame(columns, ids))
    data = pd.DataFrame({"x": ROWS / 3}, ids)
    return read_table(Reading(path="t", **settings), data, about), about


@pytest.mark.parametrize("heading", ["Feld", "Name"])
@pytest.mark.parametrize("kind", NEVER_IDS)
def test_private_text_is_not_the_id(kind, heading):
    table = table_with(NEVER_IDS[kind], "Mobile no." if kind.endswith("phone") else heading)
    assert table.numbered and table.variables == ["x", "y"] and not shown(table)
    assert any("set `id: " in note.text for note in table.notes)


@pytest.mark.parametrize("kind", IDS)
def test_plain_labels_are_the_id(kind):
    assert table_with(IDS[kind]).ids == IDS[kind]


def test_a_heading_that_announces_ids_allows_long_numbers_and_phrases():
    for cells in ([f"0{2024000100 + 3 * i}" for i in ROWS], [f"WT liver day {i}" for i in ROWS]):
        assert table_with(cells, "sample").ids == cells and table_with(cells).numbered


def test_lone_words_are_names_beside_contact_details_or_under_such_a_heading(read):
    assert not table_with(WORDS).numbered and table_with(WORDS, "Last name").numbered
    assert read("who,x,mail\nAnn,1.5,a@b.org\nBo,4,\nCy,2,\n").numbered
    assert not read("who,x,mail\nC1,1.5,a@b.org\nC2,4,\nC3,2,\n").numbered


GIVEN = ["Anna", "Jürgen", "Fatima", "Qzab", "Piotr", "Qzoc"]
SURNAMES = ["GARCÍA", "Qzib", "Lindqvist", "Kowalski", "O'Qzed", "Nguyen"]
PLACES = ["Jordan", "Georgia", "Chad", "Washington", "Victoria", "Sierra Leone"]


@pytest.mark.parametrize(
    "names", [GIVEN, SURNAMES, ["王伟", "李娜", "张敏", "欧阳修", "김민준", "陈静"]]
)
def test_common_names_are_kept_out_under_any_heading(names):
    assert not shown(table_with(names * 10))
    assert read_table(Reading(path="t"), pd.DataFrame({"Feld": names, "x": ROWS[:6] / 7})).numbered


def test_places_stay_and_so_do_counties_named_after_people():
    assert shown(table_with(PLACES * 10)) and shown(table_with(SURNAMES * 10, "County"))


def test_a_few_full_names_are_shown_only_if_large_alike_or_headed_as_things():
    assert not shown(table_with(PEOPLE[:3] * 20)) and not shown(
        table_with(["Ann Qz", "Ben Qy"] * 30)
    )
    assert shown(table_with(PEOPLE[:3] * 20, "Town"))
    assert shown(table_with(["North Wing", "South Wing", "East Wing"] * 20))


@pytest.mark.parametrize("detail", ["phone abroad", "birthdays", "e-mail"])
def test_a_word_that_goes_with_one_persons_details_is_a_name(detail):
    details = np.resize(list(dict.fromkeys(NEVER_SHOWN[detail]))[::3][:5], 60)
    columns = {"a": WORDS[:5] * 12, "b": details, "c": [f"P{i % 5}" for i in ROWS]}
    names = shown(*described_by(columns | {"d": WORDS[:4] * 15}))
    assert "a" not in names and {"c", "d"} <= set(names)


def test_lone_words_beside_a_sex_are_names():
    frame = pd.DataFrame({"Feld": WORDS, "s": ["F", "M"] * 30, "x": ROWS / 7})
    assert read_table(Reading(path="t"), frame).numbered
    assert not read_table(Reading(path="t"), frame.assign(Feld=IDS["numbered"])).numbered


def test_an_index_is_the_users_choice_but_for_people():
    def ids(index, **settings):
        return read_table(Reading(path="t", **settings), pd.DataFrame({"x": ROWS / 7}, index)).ids

    phrases = [f"the {word} sample" for word in WORDS]
    assert ids(phrases) == phrases and ids(PEOPLE, id="index") == PEOPLE
    assert ids(PEOPLE)[0] == ids(NEVER_IDS["e-mail"])[0] == "1"


def test_people_in_a_header_are_numbered_and_still_meet_their_sample_sheet():
    values = np.random.default_rng(0).lognormal(5, 1, (30, 60))
    data = pd.DataFrame(values, pd.Index([f"g{i}" for i in range(30)], name="gene"), PEOPLE)
    sheet = pd.DataFrame({"who": [*PEOPLE[1:], "Qz Else"], "arm": ["b", "a"] * 30})
    table = read_table(Reading(path="t"), data, Source("about", sheet))
    found = gather_annotations(table, ROWS, Source("about", sheet))
    assert table.ids[:2] == ["1", "2"] and table.annotations[0].levels == PEOPLE
    assert found.columns[0].values[:3].tolist() == [-1, 1, 0]
    assert "Qz" not in str([table.notes, table.roles, table.choices, found])
    assert read_table(Reading(path="t", id="header"), data).ids == PEOPLE


def test_only_groupings_and_amounts_are_shown():
    table, about = described_by(NEVER_SHOWN | GROUPINGS | {"Postcode": 10115 + ROWS})
    assert shown(table, about) == list(GROUPINGS)
    assert "qz" not in str(gather_annotations(table, ROWS, about).notes).lower()


def test_the_user_may_name_them():
    assert table_with(PEOPLE, id="Feld").ids == PEOPLE
    visits = np.repeat(PEOPLE[:20], 3)
    assert shown(table_with(visits, annotations="feld")) == ["Feld"]
    assert shown(table_with(visits), named=["Feld"]) == ["Feld"]
    assert shown(
        *described_by({"who": visits, "mail": NEVER_IDS["e-mail"]}, annotations="who")
    ) == ["who"]


def test_skipped_rows_are_not_quoted(read):
    table = read("Patients of Dr Qzed\nid,x,y\na,1.5,2\nb,4,1\nc,2,7\n\nQzod moved to ward 3\n")
    assert len(table.notes) == 2 and "Qz" not in str(table.notes)


def test_dates_label_a_series_but_are_no_id_further_right():
    days = pd.DataFrame({"Tag": pd.date_range("1980-01-01", periods=60, freq="97D"), "x": ROWS / 7})
    assert read_table(Reading(path="t"), days).ids[0] == "1980-01-01"
    assert read_table(Reading(path="t"), days[["x", "Tag"]]).numbered


@pytest.mark.parametrize("keys", [["who"], ["who", "visit"]])
def test_people_do_not_label_a_pivoted_table(keys):
    values = np.random.default_rng(0).normal(size=180) + [5, 50, 500] * 60
    long = pd.DataFrame({"who": np.repeat(PEOPLE, 3), "test": list("abc") * 60, "value": values})
    if "visit" in keys:
        long = long.assign(who=np.repeat(PEOPLE[:30], 6), visit=np.repeat([1, 2] * 30, 3))
    table = read_table(Reading(path="t", pivot=[*keys, "test", "value"]), long)
    assert table.numbered and table.values.shape == (60, 3) and shown(table) == keys[1:]


def test_a_refusal_quotes_no_contact_details(refusal):
    said = refusal("mail,tel,x\na@qz.org,1,2\nb@qz.org,+44 20 7946 0001,1234567,8\nc@qz.org,3,4\n")
    assert "row 3" in said and "qz.org" not in said and "7946" not in said
