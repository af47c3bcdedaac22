"""Numbers, ids and the role of each column."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from clustory.analysis.prepare.fitting import prepare
from clustory.errors import UserError
from clustory.pipeline.stages import data
from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.settings import Reading

NAN = np.nan


def with_column(cells, separator=";"):
    rows = [["name", "x", "y"], *([f"r{i}", cell, str(i * i)] for i, cell in enumerate(cells))]
    return "".join(separator.join(row) + "\n" for row in rows)


def roles(table):
    return {column.name: column.role for column in table.roles}


@pytest.mark.parametrize(
    "cells, numbers",
    [
        (["58.1%", "3 %", "-2%"], [58.1, 3, -2]),
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["1.200,50 €", "3 €", "1.000 €"], [1200.5, 3, 1000]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1\u00a0234,5", "12 000", "−7"], [1234.5, 12000, -7]),
        (["1'234.5", "+2", "１２"], [1234.5, 2, 12]),
        (["1,5E-3", "2e2", ",5"], [0.0015, 200, 0.5]),
        (["1,234", "0,5", "7"], [1.234, 0.5, 7]),
        (["#DIV/0!", "n/a", "2", "", "-", "NULL", "5"], [NAN, NAN, 2, NAN, NAN, NAN, 5]),
    ],
)
def test_spellings_of_numbers(read, cells, numbers):
    assert_array_equal(read(with_column(cells)).values[:, 0], numbers)


@pytest.mark.parametrize("mark, other", [",.", ".,"])
def test_a_mark_before_three_digits_is_never_guessed(read, refusal, mark, other):
    text = with_column([f"1{mark}234", "870", f"22{mark}500"])
    assert f'"1{mark}234" in column x' in refusal(text) and "decimal:" in refusal(text)
    assert read(text, decimal=mark).values[0, 0] == 1.234
    assert read(text, decimal=other).values[0, 0] == 1234


def test_other_columns_settle_the_decimal_mark(read):
    assert read("id;x;y\na;1.234;0,5\nb;2.500;1,25\n").values[:, 0].tolist() == [1234, 2500]
    assert read(with_column(["1.234", "2.500"], ",")).values[:, 0].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    "cells, words",
    [
        (["1.5", "about 10", "3"], ['"about 10" in row 3', 'missing_values: ["about 10"]']),
        (["1.5", "2.5", "3,5"], ['"3,5" in row 4']),
        (["$5", "€6", "$7"], ["mixes units"]),
        (["58%", "0.61", "70%"], ["mixes units"]),
    ],
)
def test_doubtful_numbers_stop_the_run(refusal, cells, words):
    said = refusal(with_column(cells))
    assert all(word in said for word in ["column x", *words]), said


def test_own_spellings_of_missing(read):
    table = read(with_column(["<0.5", "-999.0", "BDL", "4.5"]), missing_values=["<*", -999, "bdl"])
    assert_array_equal(table.values[:, 0], [NAN, NAN, NAN, 4.5])


@pytest.mark.parametrize("ids", [["001", "01", "1e3", "7"], ["NA", "nan", "TRUE", "a  b"]])
@pytest.mark.parametrize("settings", [{}, {"id": "SAMPLE"}])
def test_ids_are_never_altered(read, ids, settings):
    text = "x,sample\n" + "".join(f"{i * i}.5,{label}\n" for i, label in enumerate(ids))
    assert read(text, **settings).ids == ids


@pytest.mark.parametrize(
    "text, ids, variables",
    [
        ("n,x\n1,5.5\n2,3\n3,4\n", ["1", "2", "3"], ["x"]),
        (",town,x\n0,a,5.5\n1,b,3\n2,c,4\n", ["a", "b", "c"], ["x"]),
        ("patient_id,x\n907,5.5\n12,3\n55,4\n", ["907", "12", "55"], ["x"]),
        ("well,x\n11,5.5\n12a,3\n13,4\n", ["11", "12a", "13"], ["x"]),
        ("age,x\n31,5.5\n12,3\n55,4\n", ["1", "2", "3"], ["age", "x"]),
        ("id,x,zip\na,5.5,02134\nb,3,90210\nc,4,10001\n", ["a", "b", "c"], ["x"]),
    ],
)
def test_labels_are_not_measured(read, text, ids, variables):
    table = read(text)
    assert (table.ids, table.variables) == (ids, variables)


def test_repeated_ids_are_named(read, refusal):
    text = "gene,x\n" + "".join(f"{g},{i * i}\n" for i, g in enumerate("abcdefgb"))
    assert "b (rows 3, 9)" in refusal(text, id="gene")
    table = read(text)
    assert table.numbered and table.notes[0].items == ["row 3", "row 9"]
    assert "no id in row 4" in refusal(text.replace("c,", ","), id="gene")


MIXED = """\
Name,Mass [g],len_a,len_b,batch,site,age,blank
p,1.5,2,3,1,NA,31.5,
q,2.5,4,1,2,EU,40,
r,0.5,3,3,1,SA,22,
s,4.5,9,2,2,EU,57,
"""


def test_settings_give_roles_in_any_letter_case(read):
    table = read(MIXED, exclude="LEN_B", categorical="Site", annotations=["Batch", "age"])
    assert table.variables == ["Mass [g]", "len_a"] and roles(table)["blank"] == "left out"
    assert table.categorical[0].levels == ["EU", "NA", "SA"]
    assert [column.levels for column in table.annotations] == [["1", "2"], None]
    assert read(MIXED, columns=["mass [g]", "len*"]).variables == ["Mass [g]", "len_a", "len_b"]


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"columns": ["len_a", "bach"]}, "Did you mean batch"),
        ({"columns": ["len_a", "site"]}, "`categorical`"),
        ({"categorical": "site", "annotations": "site"}, "both"),
        ({"exclude": "*"}, "no column of numbers"),
    ],
)
def test_mistaken_settings(refusal, settings, words):
    assert words in refusal(MIXED, **settings)


def test_text_that_deserves_a_look_is_pointed_out(read):
    rows = "".join(f"r{i},{i * i},{i + 50} kg,{'Wild' if i else 'wild'}\n" for i in range(8))
    table = read("id,x,mass,type\n" + rows)
    notes = data.annotations(table, prepare(table), None, ["mass"], [], None).notes + table.notes
    assert [note.items for note in notes] == [["wild / Wild in type"], ["mass"]]


COUNTS = """\
# Program:featureCounts v2
Geneid\tChr\tStart\tEnd\tStrand\tLength\t01\t02\tS3\tTotal
group\t\t\t\t\t\tctrl\tdrug\tdrug\t
TP53\t1;1\t5;9\t7;20\t+;+\t900\t10\t20\t5\t35
MYC\tX\t30\t90\t-\t61\t0\t7\t1\t8
TP53\t2\t11\t19\t+\t9\t3\t4\t50\t57
__no_feature\t\t\t\t\t\t99\t98\t97\t294
"""


def test_a_turned_table(read):
    table = read(COUNTS, observations="columns")
    assert (table.ids, table.variables) == (["01", "02", "S3"], ["TP53", "MYC", "TP53 (2)"])
    assert_array_equal(table.values, [[10, 0, 3], [20, 7, 4], [5, 1, 50]])
    (group,) = table.annotations
    assert [group.levels[code] for code in group.values] == ["ctrl", "drug", "drug"]
    assert ["TP53 (2)"] in [note.items for note in table.notes]


def test_settings_of_a_turned_table_name_columns_or_rows(read, refusal):
    table = read(COUNTS, observations="columns", exclude=["s3", "myc"], categorical="group")
    assert table.values.shape == (2, 2) and table.categorical[0].name == "group"
    assert "01 (columns 7, 9)" in refusal(COUNTS.replace("S3", "01"), observations="columns")
    assert '"low" in row 5' in refusal(COUNTS.replace("\t7\t", "\tlow\t"), observations="columns")


def test_new_rows_take_their_roles_from_the_clustered_table(read, save):
    settings = {"columns": ["len*"], "categorical": ["site"], "annotations": ["age"]}
    like = template_of(read(MIXED, **settings), Reading(path="old", **settings))
    path = save("extra,LEN_B,site,len_a,name\n1 or 2,,EU,007,new\n")
    new = read_new_rows(Reading(path=path), like)
    assert (new.ids, new.variables) == (["new"], ["len_b", "len_a"])
    assert_array_equal(new.values, [[NAN, 7]])
    with pytest.raises(UserError, match="none of the 3 variables"):
        read_new_rows(Reading(path=save("u,v\n1,2\n")), like)


def test_a_single_new_column_of_a_turned_table(read, save):
    turned = Reading(path="old", observations="columns")
    like = template_of(read(COUNTS, observations="columns"), turned)
    path = save("gene,new\nmyc,4\nTP53,1\nTP53,2\n")
    new = read_new_rows(Reading(path=path), like)
    assert (new.ids, new.variables) == (["new"], ["MYC", "TP53", "TP53 (2)"])


def test_a_new_row_without_values_keeps_its_place(read, save):
    like = template_of(read("id,x,y\na,1,2.5\nb,4,1\n"), Reading(path="old"))
    new = read_new_rows(Reading(path=save("id,x,y\nfull,1,2\nempty,,\n")), like)
    assert new.ids == ["full", "empty"] and np.isnan(new.values[1]).all()


def test_columns_that_share_a_large_offset_are_measured():
    table = pd.DataFrame({"a": np.arange(60) % 6, "b": np.arange(60) % 5}) + 5e8
    assert read_table(Reading(path="table"), table).variables == ["a", "b"]
