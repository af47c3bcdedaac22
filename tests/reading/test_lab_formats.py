"""SPSS, Stata, FCS, ADAT and GEO files."""

import gzip
from pathlib import Path

import flowio
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clustory
from clustory.reading.sizes import reading_megabytes

RANDOM = np.random.default_rng(0)
SIDE = np.arange(40) % 2
AGREEMENT = {1: "nie", 2: "selten", 3: "manchmal", 4: "oft", 5: "immer"}
QUESTIONS = ["q1", "q2", "q3"]
SURVEY = pd.DataFrame(
    {
        "id": [f"r{row}" for row in range(40)],
        "age": (30.5 + 30 * SIDE + RANDOM.normal(size=40)).round(1),
        **{name: 1.0 + 3 * SIDE + RANDOM.integers(0, 2, 40) for name in QUESTIONS},
        "trust": 1.0 + 6 * SIDE,
        "region": 1.0 + np.arange(40) % 3,
        "seen": pd.date_range("2024-01-01", periods=40).date,
    }
)
LABELS = dict.fromkeys(QUESTIONS, AGREEMENT | {8: "Don't know"}) | {
    "trust": {1: "none", 7: "complete"},
    "region": {1: "north", 2: "south", 3: "west"},
}


def write_spss(path):
    data = SURVEY.copy()
    data.loc[0, ["age", "q1", "region"]] = [-7, 8, 9]
    pyreadstat.write_sav(
        data,
        str(path),
        variable_value_labels=LABELS | {"region": LABELS["region"] | {9: "abroad"}},
        missing_ranges={"age": [{"lo": -9, "hi": -1}], "region": [9]},
    )


def write_stata(path):
    data = SURVEY.astype({"age": object, "region": object})
    data.loc[0, ["age", "q1", "region"]] = ["a", 8, "b"]
    pyreadstat.write_dta(
        data,
        str(path),
        variable_value_labels=LABELS | {"region": LABELS["region"] | {"b": "abroad"}},
        missing_user_values={"age": ["a"], "region": ["b"]},
    )


@pytest.mark.parametrize("write", [write_spss, write_stata])
def test_labels_and_declared_missing_values(read, refusal, save, tmp_path, write):
    path = tmp_path / "survey"
    write(path)
    table = read(path)
    assert table.ids == list(SURVEY.id) and table.variables == ["age", *QUESTIONS, "trust"]
    expected = SURVEY[table.variables].to_numpy(copy=True)
    expected[0, :2] = np.nan
    assert_array_equal(table.values, expected)
    region = table.annotations[0]
    assert region.levels == ["north", "south", "west"] and list(region.values[:3]) == [-1, 1, 2]
    assert reading_megabytes(path) > 0 and "damaged" in refusal(Path(save(path.read_bytes()[:400])))

    found = clustory.analyse(path, k=2, threads=1)
    own = found.table("labelled")
    assert list(own.loc[0, ["q1", "region"]]) == [8, "abroad"]
    assert list(own.seen.dt.date) == list(SURVEY.seen)
    assert list(found.assign(path).cluster[1:]) == list(own.cluster[1:])


@pytest.mark.parametrize("version", [114, 118])
def test_stata_files_of_another_writer(read, tmp_path, version):
    result = pd.Categorical(["pass", "fail", "fail", "pass"] * 10)
    data = pd.DataFrame({"x": SURVEY.age.astype("f4"), "n": SIDE.astype("i2") * 7, "exam": result})
    data.to_stata(tmp_path / "a.dta", write_index=False, version=version)
    table = read(tmp_path / "a.dta")
    assert_array_equal(table.values, data[["x", "n"]])
    assert table.annotations[0].levels == ["fail", "pass"]


def write_fcs(path, events, **keywords):
    with path.open("wb") as file:
        channels, stains = ["FSC-A", "FL1-A", "FL2-A", "Time"], ["", "CD3", "CD19", ""]
        flowio.create_fcs(file, events.ravel().tolist(), channels, stains, keywords)
    return path


def test_events_are_compensated_and_named_by_their_stains(read, refusal, save, tmp_path):
    true = np.c_[
        RANDOM.normal(500, 20, (40, 3)) + np.outer(SIDE, [0, 900, -400]), np.arange(40) / 3
    ]
    seen = true.copy()
    seen[:, 2] += 0.2 * true[:, 1]
    path = write_fcs(tmp_path / "a.fcs", seen, spillover="2,FL1-A,FL2-A,1,0.2,0,1")
    table = read(path)
    assert table.variables == ["FSC-A", "CD3", "CD19"] and table.annotations[0].name == "Time"
    assert_allclose(table.values, true[:, :3], rtol=1e-5)
    assert_allclose(read(write_fcs(tmp_path / "b", seen)).values, seen[:, :3], rtol=1e-6)
    assert "damaged" in refusal(Path(save(path.read_bytes()[:-50])))
    found = clustory.analyse(path, k=2, threads=1)
    assert found.assign(path).drop(columns="confidence").equals(found.table("labelled"))


def adat(values):
    """As SomaLogic lays it out: a short header row, and a blank column before the values."""
    samples = ["PlateId", "SlideId", "SampleId", "SampleType", "NormScale_20"]
    gap = [""] * len(samples)
    rows = [
        ["!Checksum", "0123abcd" * 5],
        ["^HEADER"],
        ["!Version", "1.2"],
        ["^COL_DATA"],
        ["!Name", "SeqId", "Target", "Dilution"],
        ["^ROW_DATA"],
        ["!Name", *samples],
        ["^TABLE_BEGIN"],
        [*gap, "SeqId", "10000-28", "10001-7_3", "2182-54"],
        [*gap, "Target", "CRBB2", "c-Raf", "5'-Nucleotidase"],
        [*gap, "Dilution", "20", "20", "0.5"],
        samples,
    ]
    for n, row in enumerate(values):
        kind = "Sample" if n > 1 else "Calibrator"
        rows.append(["P1", 258495800010 + n // 8, max(n, 1), kind, 1 + n / 70, "", *row])
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def test_adat(read, refusal, save):
    values = RANDOM.uniform(400, 9000, (20, 3)).round(1)
    for path in (save(adat(values)), save(gzip.compress(adat(values).encode()), "a.adat.gz")):
        table = read(Path(path))
        assert table.variables == ["seq.10000.28", "seq.10001.7", "seq.2182.54"]
        assert table.ids == [str(n) for n in range(2, 20)]
        assert_array_equal(table.values, values[2:])
    assert "SeqIds" in refusal(adat(values).partition("^TABLE")[0])
    assert "row 32" in refusal(adat(values)[:-12])


def test_geo_characteristics_are_split_by_their_keys(read):
    rows = [
        ["!Series_title", "A study"],
        ["!Sample_characteristics_ch1", "sex: f", "sex: m", "age: 31.5", "sex: f"],
        ["!Sample_characteristics_ch1", "age: 40", "age: 22", "", "age: 57"],
        ["!series_matrix_table_begin"],
        ["ID_REF", "GSM1", "GSM2", "GSM3", "GSM4"],
        *([f"{n}_at", *RANDOM.normal(7, 1, 4).round(2)] for n in range(9)),
    ]
    sex, age = read("".join("\t".join(map(str, row)) + "\n" for row in rows)).annotations
    assert (sex.name, sex.levels, list(sex.values)) == ("sex", ["f", "m"], [0, 1, -1, 0])
    assert (age.name, list(age.values)) == ("age", [40, 22, 31.5, 57])
