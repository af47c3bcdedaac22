"""Delimited text as people save it."""

import bz2
import gzip
import lzma
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clustory.reading.formats import delimited

CLEAN = """\
town,rain,sun,area,region
Genève,13.2,236,1200.5,west
Bern,10,263,480.25,middle
Chur,8.1,294,2800,east
Sion,8.8,190,350.75,west
Zug,9,276,910,middle
Basel,7.9,204,1780,north
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
IDS = [row.split(",")[0] for row in ROWS]
VALUES = np.array([row.split(",")[1:4] for row in ROWS], dtype=float)

SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between spaces": CLEAN.replace(",", " ").replace(".", ","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode(), 1),
    "xz": lzma.compress(CLEAN.encode()),
    "spaces round cells": CLEAN.replace(",", " , "),
    "space before quotes": CLEAN.replace(",west", ', "west"'),
    "whole lines in quotes": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "remarks at the side": CLEAN.replace("\n", ",,\n").replace("east,,", "east,,ask Ann"),
    "totals without a label": CLEAN + ",57,1463,7521.5,\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Weather, by town\n\n" + CLEAN,
    "padded title": "Weather,,,,\n2024,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported,2024-03-01\nRows,6\n" + CLEAN,
    "comments": "# made by me\n#v2\n" + HEADER + ROWS[0] + "# checked\n" + "".join(ROWS[1:]),
    "commented header": "# made by me\n# " + CLEAN,
    "group labels": ",weather,,land,\n" + CLEAN,
    "units": HEADER + ",mm,h,km²,\n" + BODY,
    "units in brackets": HEADER + "(name),(mm),(h),(ha),(text)\n" + BODY,
    "dashes for units": HEADER + ",-,-,-,\n" + BODY,
    "footnotes": CLEAN + "\nSource: the survey, 2024\n* provisional\n",
    "padded footnote": CLEAN + "All figures are yearly means,,,,\n",
    "totals": CLEAN + "Total,57,1463,7521.5,\n",
    "totals first": HEADER + "Total,57,1463,7521.5,\n" + BODY,
    "totals with another label": CLEAN + "Switzerland,57,1463,7521.5,\n",
    "totals and means": CLEAN + "Sum,57,1463,7521.5,\nMean,9.5,243.8,1253.6,\n",
    "subtotal": HEADER + "".join(ROWS[:2]) + "Subtotal,23.2,499,1680.75,\n" + "".join(ROWS[2:]),
    "formulas filled down": CLEAN + ",#DIV/0!,#DIV/0!,#DIV/0!,\n",
    "empty rows and columns": ",,\n" + "".join(f",{line},,\n\n" for line in CLEAN.splitlines()),
    "separator after data rows": HEADER + BODY.replace("\n", ",\n"),
    "header one short": CLEAN.removeprefix("town,"),
    "repeated header": HEADER + "".join(ROWS[:3]) + HEADER + "".join(ROWS[3:]),
    "last text cell left off": CLEAN.replace(",north", ""),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_same_table(read, form):
    table = read(SAME_TABLE[form])
    assert (table.ids, table.variables) == (IDS, ["rain", "sun", "area"])
    assert_array_equal(table.values, VALUES)
    assert [column.name for column in table.annotations] == ["region"]


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_parser_for_large_files_agrees(read, form, monkeypatch):
    monkeypatch.setattr(delimited, "EDGE", 40)
    monkeypatch.setattr(delimited, "BULK_BYTES", 10)
    monkeypatch.setattr(delimited, "BULK_ROWS", 0)
    assert_array_equal(read(SAME_TABLE[form]).values, VALUES)


@pytest.mark.parametrize("form", ["title", "units", "totals", "footnotes", "repeated header"])
def test_skipped_rows_are_noted(read, form):
    assert [item for note in read(SAME_TABLE[form]).notes for item in note.items if "row" in item]


def test_a_large_file_keeps_its_row_numbers(read, refusal):
    rows = [f'"r,{i}",{i * 7 % 1000}.5,{i % 13}\n' for i in range(80_000)]
    rows[30_000] = "\n"
    table = read("A title\nid,x,y\n" + "".join(rows) + "Source: me\n")
    assert table.values.shape == (79_999, 2) and table.ids[-1] == "r,79999"
    rows[40_000] = "odd,lost,1\n"
    assert '"lost" in row 40,003' in refusal("A title\nid,x,y\n" + "".join(rows))


def test_no_header(read):
    table = read(BODY)
    assert table.ids == IDS and table.variables == ["column 2", "column 3", "column 4"]
    assert read("1.5 2.5\n3.5 1.25\n0.5 7\n").values.shape == (3, 2)


@pytest.mark.parametrize(
    "header", ["town,2019,2020,2021,region", ",5,1,3,", "sample,104,17,58,x", "t,400,450,520,x"]
)
def test_numbers_may_name_the_columns(read, header):
    rows = "".join(f"r{i},{i % 3}.5,{i % 4}.25,{i * i}.1,a\n" for i in range(8))
    assert read(f"{header}\n{rows}").variables == header.split(",")[1:4]


def test_a_first_row_that_could_be_either_is_asked_about(read, refusal):
    text = "1,2,3\n2,5,1\n4,4,2\n5,1,1\n3,3,5\n1,4,2\n"
    assert "header_row: 0" in refusal(text)
    assert len(read(text, header_row=0).ids) == 6
    assert read(text, header_row=1).variables == ["1", "2", "3"]


def test_one_column_with_decimal_commas(read):
    assert read("mass\n1,5\n2,25\n4\n").values.ravel().tolist() == [1.5, 2.25, 4]


def test_an_observation_named_like_a_summary_stays(read):
    assert read(CLEAN.replace("Chur", "Total").replace("Basel", "Max")).values.shape == (6, 3)


def test_a_chance_sum_in_a_small_table_stays(read):
    assert len(read("id,x,y\na,1,2\nb,2,4\nc,3,6\nd,4,8\ne,10,20\n").ids) == 5


def test_ids_may_start_with_a_hash(read):
    assert read("id,x,y\n#1,2,3\n#2,5,1\n#3,4,4\n").ids == ["#1", "#2", "#3"]


@pytest.mark.parametrize(
    "town, encoding",
    [("北京", "gbk"), ("Омск", "cp1251"), ("サンプル", "shift_jis"), ("서울", "euc_kr")],
)
def test_another_encoding_is_refused_until_it_is_named(read, refusal, town, encoding):
    content = CLEAN.replace("Genève", town).encode(encoding)
    assert "`encoding`" in refusal(content)
    assert read(content, encoding=encoding).ids[0] == town


def test_content_decides_the_format(read, save):
    assert read("PAR1,x\n1.5,2\n4,7\n").variables == ["PAR1", "x"]
    assert read(Path(save(CLEAN, "unpacked.csv.gz"))).ids == IDS


@pytest.mark.parametrize(
    "content, settings, words",
    [
        ("", {}, ["empty"]),
        (HEADER, {}, ["no data rows"]),
        (CLEAN.replace("Bern,10,", "Bern,10,5,"), {}, ["row 3", "6 fields", "quotes"]),
        ("name,x,pay\na,1.5,1,200\nb,2.5,3,400\n", {}, ["row 2", "4 fields"]),
        (CLEAN + "Thun,7.5,2", {}, ["row 8", "3 fields"]),
        (CLEAN.replace("Chur", '"Chur'), {}, ["row 4", "quotation mark"]),
        (CLEAN + "Total,9,200,999,\n", {}, ["row 8", "not the sum"]),
        (gzip.compress(CLEAN.encode())[:-20], {}, ["compressed", "incomplete"]),
        ("<html><table><tr><td>1", {}, ["web page"]),
        (CLEAN.replace(",", ":"), {}, ["`separator`"]),
        (CLEAN, {"encoding": "ascii"}, ["encoding: ascii"]),
        (CLEAN.replace("è", "e").encode("utf-16-le"), {}, ["`encoding`", "utf-16-le"]),
        (CLEAN, {"separator": "::"}, ["one character"]),
        (CLEAN, {"header_row": 30}, ["header_row: 30"]),
    ],
)
def test_a_refusal_names_the_cause(refusal, content, settings, words):
    said = refusal(content, **settings)
    assert all(word in said for word in words), said


def test_a_mistyped_path_gets_a_suggestion(save, refusal, tmp_path):
    save(CLEAN, "weather.csv")
    assert "Did you mean weather.csv" in refusal(tmp_path / "wether.csv")


def test_paragraphs_with_many_commas_are_one_cell(read):
    remark = "Well, yes, mostly, I think.\nThe staff, though, were slow, rude, late.\nBye\n"
    table = read(f'id,x,remark\na,1.5,fine\nb,2.5,"{remark}"\nc,4,good\n')
    assert table.ids == ["a", "b", "c"]


def test_a_space_in_every_row_does_not_outweigh_the_commas(read):
    rows = "".join(f"{1990 + i} Q1,{i * i}.5,{i % 7}\n" for i in range(30))
    table = read("quarter,x,y\n" + rows)
    assert (table.ids[0], table.variables) == ("1990 Q1", ["x", "y"])


@pytest.mark.parametrize("town", ["Genève", "北京市", "Łódź", "l’Isle"])
@pytest.mark.parametrize("damage", [b"\x99", b"\x81", b"\xc3", b"\xff"])
def test_a_damaged_byte_is_named_by_its_row(refusal, town, damage):
    content = CLEAN.replace("Genève", town).encode().replace(b"Chur", b"Ch" + damage + b"r")
    assert "not UTF-8 in row 4." in refusal(content)
