"""Roles follow from the values, whatever the columns are called and whichever script saved them."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clustory.errors import UserError
from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.settings import Reading

RNG = np.random.default_rng(0)
N = 48
IDS = {"unit": [f"u{row}" for row in range(N)]}
THREE = {name: RNG.normal(50, 9, N).round(1) for name in ("alpha", "beta", "gamma")}
TOWNS = RNG.integers(0, 6, N)


def made_up(count):
    syllables = [a + b for a in "bdfgklmnprvz" for b in "aeiou"]
    return list(dict.fromkeys("".join(RNG.choice(syllables, 4)) for _ in range(count)))


def block(names, values):
    return dict(zip(names, values.T, strict=True))


def read(table, **settings):
    return read_table(Reading(path="data", **settings), pd.DataFrame(table))


GENERA, COMPOUNDS = made_up(40), made_up(90)
TAXA = RNG.poisson(RNG.lognormal(2, 1, 40) * RNG.gamma(0.6, 1, (N, 40)))
AMOUNTS = (RNG.lognormal(3, 2, 90) * RNG.lognormal(0, 0.4, (N, 90))).round(3)
LINEAGES = [f"k__Bacteria;g__{name}" + "_group" * (p % 9 == 0) for p, name in enumerate(GENERA)]
# The measurements, and what stands beside them.
IN_ROWS = {
    "a code for a name": (THREE, {"w": TOWNS * 37 + 11, "Ort": np.array(GENERA)[TOWNS]}),
    "a shuffled counter": (THREE, {"urut": RNG.permutation(N) + 1}),
    "a counter with gaps": (THREE, {"k": RNG.permutation(60)[:N] + 101}),
    "years": (THREE, {"Jahrgang": RNG.integers(1960, 2004, N)}),
    "months": (THREE, {"Periode": RNG.integers(1, 13, N) + 202300}),
    "receipts": (THREE, {"Bon": RNG.integers(0, 20, N) + 536365}),
    "invoices": (THREE, {"Factura": RNG.integers(0, 15, N) * 91 + 510_003}),
    "document numbers": (THREE, {"Belegnummer": RNG.integers(1000, 9999, N)}),
    "long numbers": (THREE, {"Kontakt": RNG.integers(6 * 10**8, 7 * 10**8, N)}),
    "a map": (THREE, block(["UMAP_1", "UMAP_2"], RNG.normal(5, 2, (N, 2)).round(2))),
    "components": (THREE, block(["Dim.1", "Dim.2"], RNG.normal(0, 2, (N, 2)).round(2))),
    "degrees": (THREE, block(["Latitud", "Longitud"], RNG.normal(40, 1, (N, 2)).round(3))),
    "a grid's metres": (THREE, block("XY", RNG.normal(5e5, 4e3, (N, 2)).round())),
    "a trait among lineages": (block(LINEAGES, TAXA), {"Lebensjahre": RNG.integers(20, 70, N)}),
    "age among genera": (block(GENERA, TAXA), {"Age": RNG.integers(20, 70, N)}),
    "age among ten genera": (block(GENERA[:10], TAXA[:, :10]), {"AGE": TAXA[:, 11] % 50 + 20}),
    "acidity among genera": (block(GENERA, TAXA), {"Saeure": RNG.normal(7, 0.4, N).round(1)}),
    "a design before intensities": (
        block(COMPOUNDS, (AMOUNTS * 1e4).round()),
        {"Dag": RNG.integers(1, 4, N) * 7, "Kjonn": RNG.integers(1, 3, N)},
    ),
    "a design before compounds": (
        block(COMPOUNDS, AMOUNTS),
        {"Tid": RNG.integers(0, 4, N) * 30, "Kon": RNG.integers(1, 3, N)},
    ),
    "a property beside a spectrum": (
        block([str(900 + 2 * step) for step in range(30)], RNG.normal(1, 0.1, (N, 30)).round(3)),
        {"moisture": RNG.normal(1, 0.1, N).round(3)},
    ),
}
MEASURED = {
    "sales": {"Mobile": RNG.integers(10_000, 19_000, N), "Phone": RNG.integers(1000, 9000, N)},
    "pressures": {"pa": RNG.normal(101_325, 8, N).round(), "count": RNG.poisson(900, N)},
    "ranks": block("abc", np.argsort(RNG.random((N, 3)), axis=0) + 1),
    "components alone": block(["PC1", "PC2", "PC3"], RNG.normal(size=(N, 3))),
    "places alone": block(["lat", "lon"], RNG.normal(40, 1, (N, 2))),
    "lipids": THREE | block(["PC1", "PC2"], RNG.uniform(1, 9, (N, 2))),
    "intensities": block("abcd", RNG.integers(10**7, 10**8, (N, 4))),
    "genera that end like labels": block([f"{n}_group" for n in GENERA[:3]] + GENERA[3:], TAXA),
}

SAMPLES = [f"{organ}{number}" for organ in ("Leber", "Niere") for number in (1, 2, 3, 4)]
FEATURES = {"Stoff": COMPOUNDS[:60]}
LEVELS = (RNG.lognormal(9, 1.5, (60, 1)) * RNG.lognormal(0, 0.2, (60, 8))).round(1)
TIMES = (RNG.uniform(2, 30, (60, 1)) + RNG.normal(0, 0.01, (60, 8))).round(3)


def samples(pattern="{}", values=LEVELS):
    return block(map(pattern.format, SAMPLES), values)


CHANNELS = [f"Reporter intensity corrected {n} {run}" for run in "AB" for n in range(1, 5)]
TOTALS = block([name[:-2] for name in CHANNELS[:4]], LEVELS[:, :4] + LEVELS[:, 4:])
IN_COLUMNS = {
    "unknown descriptions": FEATURES
    | {"Treffer": RNG.integers(1, 90, 60), "Guete": RNG.random(60).round(3)}
    | samples(),
    "unknown measures": FEATURES | samples("Zeit {}", TIMES) | samples("Menge {}"),
    "Proline": {"accession": COMPOUNDS[:60]}
    | samples("psm_count_{}", LEVELS.round() % 20)
    | samples("raw_abundance_{}", LEVELS * 2)
    | samples("abundance_{}"),
    "LFQ and raw": FEATURES | samples("Intensity {}", LEVELS * 3) | samples("LFQ intensity {}"),
    "TMT": {"Protein IDs": COMPOUNDS[:60], "Peptides": RNG.integers(1, 9, 60)}
    | TOTALS
    | block(CHANNELS, LEVELS),
    "Proteome Discoverer": {"Accession": COMPOUNDS[:60], "# PSMs": RNG.integers(1, 90, 60)}
    | samples("Abundance: F1: {}", LEVELS * 3)
    | samples("Abundances (Normalized): F1: {}"),
    "MZmine": {"id": np.arange(60) * 3 + 2, "mz": TIMES[:, 0] * 20, "area": LEVELS.max(axis=1)}
    | samples("datafile:{}.mzML:rt", TIMES)
    | samples("datafile:{}.mzML:area"),
    "spectra": {"Wellenlänge [nm]": 400 + 2.5 * np.arange(60)} | samples("p{}x"),
}


def make_names(table):
    dotted = (re.sub(r"[^\w.]", ".", name) for name in table)
    return table.set_axis([name if name[0].isalpha() else f"X{name}" for name in dotted], axis=1)


def clean_names(table):
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", n.replace("#", "number ")) for n in table)
    names = (re.sub(r"\W+", "_", name).strip("_").lower() for name in spaced)
    return table.set_axis([name if name[0].isalpha() else f"x{name}" for name in names], axis=1)


RENAMINGS = [lambda table: table, make_names, clean_names, lambda t: t.rename(columns=str.upper)]
SAVINGS = [
    lambda table: table.to_csv(index=False),
    lambda table: table.to_csv(),  # pandas
    lambda table: table.set_axis(range(1, len(table) + 1)).to_csv(quoting=2),  # R's write.csv
    lambda table: pd.read_csv(io.StringIO(table.to_csv())).to_csv(),  # pandas, twice
    lambda table: table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
]


def resaved(table, save, seed):
    """The table as read after each renaming, with random savings and orders of its columns."""
    rng = np.random.default_rng(seed)
    for rename, saving in zip(RENAMINGS, rng.permutation(SAVINGS), strict=False):
        renamed = rename(pd.DataFrame(table))
        order = [renamed.columns[0], *rng.permutation(renamed.columns[1:])]
        found = read_table(Reading(path=save(saving(renamed[order]))))
        yield found, dict(zip(renamed, table, strict=True))


@pytest.mark.parametrize("kind", IN_ROWS)
def test_the_same_variables_are_measured_after_any_script(save, kind):
    measured, beside = IN_ROWS[kind]
    for table, original in resaved(IDS | beside | measured, save, len(kind)):
        names = [original[name] for name in table.variables]
        assert sorted(names) == sorted(measured)
        assert_allclose(table.values, pd.DataFrame(measured)[names])
        assert original.keys() <= {role.name for role in table.roles if role.reason}


@pytest.mark.parametrize("kind", IN_COLUMNS)
def test_the_same_samples_are_clustered_after_any_script(save, kind):
    for table, original in resaved(IN_COLUMNS[kind], save, len(kind)):
        order = np.argsort([list(original).index(name) for name in table.ids])
        assert_allclose(table.values[order], LEVELS.T)


@pytest.mark.parametrize("kind", MEASURED)
def test_measurements_that_resemble_labels_stay(kind):
    assert read(IDS | MEASURED[kind]).variables == list(MEASURED[kind])


@pytest.mark.parametrize(
    "table",
    [
        block([f"{what}_{n}" for what in ("weight", "height") for n in range(4)], LEVELS),
        block([f"{what}_{n}" for what in ("area", "yield") for n in GENERA[:4]], LEVELS),
    ],
)
def test_repeated_measures_of_the_rows_are_no_samples(table):
    assert read({"farm": COMPOUNDS[:60]} | table).values.shape == (60, 8)


def test_groups_of_samples_are_no_measures():
    deep = LEVELS * np.repeat([1, 8], 4)
    assert read({"gene": COMPOUNDS[:60]} | samples(values=deep)).ids == SAMPLES


def test_curves_along_an_unknown_axis_are_spectra_and_along_years_are_not():
    curves = block([f"M{n}" for n in range(8)], np.sin(np.arange(60) / 8)[:, None] + TIMES[0] / 9)
    assert read({"Golfgetal": 4000 - 7.7 * np.arange(60)} | curves).values.shape == (8, 60)
    assert read({"Ano": 1960 + np.arange(60)} | curves).values.shape == (60, 8)


def test_individuals_in_a_design_are_no_long_table():
    cells = RNG.permutation(np.repeat(np.arange(16), [2, 3, 3, 4] * 4))
    design = {"Wurf": np.array(list("ABIJ"))[cells // 4], "Amme": np.array(list("KLMN"))[cells % 4]}
    assert read(design | {"g": THREE["beta"]}).values.shape == (N, 1)


def turned(rows):
    return pd.DataFrame(rows, [f"S{number}" for number in range(N)]).T.reset_index(names="taxon")


def test_a_row_outside_the_block_is_an_annotation():
    table = read(turned({"bmi": RNG.normal(25, 3, N).round(1)} | block(LINEAGES, TAXA)))
    assert (table.variables, table.annotations[0].name) == (LINEAGES, "bmi")


@pytest.mark.parametrize("kind", ["a shuffled counter", "years", "invoices", "a map", "degrees"])
def test_labels_are_not_measured_in_a_turned_table_either(kind):
    measured, beside = IN_ROWS[kind]
    table = read(turned(measured | beside), observations="columns")
    assert table.variables == list(measured)
    assert [each.name for each in table.annotations] == list(beside)


def test_the_rarest_genes_are_no_codes():
    counts = np.random.default_rng(0).poisson(np.geomspace(2, 9000, 300), (N, 300))
    genes = [f"{name}{number % 9}" for number, name in enumerate(made_up(300))]
    assert (
        read(turned(block(genes, counts[:, : len(genes)])), observations="columns").variables
        == genes
    )


def test_probe_is_also_german_for_a_sample():
    assert read({"Probe": IDS["unit"]} | THREE).ids == IDS["unit"]


def test_a_row_of_words_ends_the_annotation_rows():
    above = {"Stufe": TAXA[:, 0] + 1, "Art": np.resize(["wild", "zahm"], N)}
    table = read(turned(above | block(GENERA, TAXA)).rename(columns={"taxon": "what"}))
    assert table.variables == GENERA and [each.name for each in table.annotations] == list(above)


@pytest.mark.parametrize("lay_out", [pd.DataFrame, turned])
def test_humanns_totals_are_analysed_without_their_parts(lay_out):
    totals = [f"PWY-{number}: synthesis" for number in range(15)]
    names = ["READS_UNMAPPED", *totals, *(f"{name}|s__Aa_bb" for name in totals)]
    data = lay_out(block(names, AMOUNTS[:, :31]))
    assert read(data).variables == totals
    everything = {"columns": names, "observations": "columns" if lay_out is turned else "rows"}
    like = template_of(read(data, **everything), Reading(path="old", **everything))
    assert read_new_rows(Reading(path="new"), like, data).variables == names


@pytest.mark.parametrize("code", [-200, 32767, -999.25])
def test_a_value_that_recurs_far_outside_several_columns_is_missing(code):
    values, absent = pd.DataFrame(THREE), RNG.random((N, 3)) < 0.12
    assert_allclose(read(values.mask(absent, code)).values, values.mask(absent))


@pytest.mark.parametrize("end", [0, 100])
def test_a_floor_or_a_ceiling_is_no_code(end):
    values = pd.DataFrame(THREE).mask(RNG.random((N, 3)) < 0.12, end)
    assert_allclose(read(values).values, values)


@pytest.mark.parametrize("cell", ["12.05.00", "3:15", "04. Mai", "Jan-25", "2025-03-07 00:00:00"])
def test_numbers_that_became_dates_stop_the_run(cell):
    damaged = np.where(np.arange(N) % 4, cell, THREE["alpha"].astype(str))
    with pytest.raises(UserError, match=r"column rain .* date or time"):
        read(IDS | THREE | {"rain": damaged})


def test_a_column_that_became_times_throughout_stops_the_run_and_true_times_do_not():
    with pytest.raises(UserError, match="date or time"):
        read(THREE | {"rain": [f"{20 + row}.{10 + row}.00" for row in range(N)]})
    assert read(IDS | THREE | {"at": [f"{row % 24}:{10 + row}:00" for row in range(N)]}).annotations


def test_codes_that_are_mostly_numbers_are_pointed_out():
    tickets = [f"PC {row}" if row % 5 == 0 else str(row**2) for row in range(N)]
    assert read(IDS | THREE | {"ticket": tickets}).notes[-1].items == ["ticket"]


def panel():
    table = pd.MultiIndex.from_product([range(8), range(2015, 2021)]).to_frame(False, ["c", "Ano"])
    table = table.assign(c=table.c * 7 + 12, Cidade=np.array(GENERA)[table.c], IDH=THREE["beta"])
    return table.assign(linha=np.arange(N) * 11 % N + 1)


def test_one_number_beside_recurring_keys_is_pivoted_or_refused():
    table = read(panel())
    assert table.ids == GENERA[:8]
    assert_allclose(table.values, THREE["beta"].reshape(8, 6))
    again = panel().assign(IDH=THREE["alpha"])
    with pytest.raises(UserError, match="repeats 48 pairs"):
        read(pd.concat([panel(), again], ignore_index=True).drop(columns="linha"))


def test_subjects_may_be_numbers_under_any_heading():
    long = {"Tier": np.repeat(np.arange(12) + 3, 4), "Organ": GENERA[:4] * 12, "g": THREE["beta"]}
    assert_allclose(read(long).values, THREE["beta"].reshape(12, 4))


@pytest.mark.parametrize("name, spread", [("Windrichtung", 120), ("phi", 20)])
def test_an_angle_is_a_sine_and_a_cosine_in_new_rows_too(name, spread):
    degrees = np.r_[359, 1, RNG.normal(0, spread, N - 2).round() % 360]
    table = read({name: degrees} | THREE)
    expected = np.c_[pd.DataFrame(THREE), np.sin(np.radians(degrees)), np.cos(np.radians(degrees))]
    assert_allclose(table.values, expected)
    first = pd.DataFrame({name.upper(): degrees} | THREE)[:2]
    new = read_new_rows(Reading(path="new"), template_of(table, Reading(path="old")), first)
    assert new.variables == table.variables
    assert_allclose(new.values, expected[:2])
    plain = read({name: degrees} | THREE, angles=[])
    like = template_of(plain, Reading(path="old"))  # as in a model from before there were angles
    assert read_new_rows(Reading(path="new"), like, first).variables == [name, *THREE]


ANSWERS = block([f"q{number}" for number in range(4)], RNG.integers(1, 6, (N, 4)))


@pytest.mark.parametrize(
    "before, after, variables",
    [
        ({"pnr": np.repeat(np.arange(24) ** 2, 2), "redcap_event_name": ["a", "b"] * 24}, {}, []),
        ({"pnr": np.arange(N) ** 2}, {"mood_complete": TOWNS % 3}, []),
        (
            {"submitdate": "2025-01-02", "lastpage": 3, "screentime": THREE["alpha"]},
            {"interviewtime": THREE["beta"], "groupTime7": TOWNS, "screentimeTime": TOWNS / 3},
            ["screentime"],
        ),
    ],
    ids=["REDCap's events", "REDCap's forms", "LimeSurvey"],
)
def test_only_a_surveys_questions_are_analysed(before, after, variables):
    assert read(before | ANSWERS | after).variables == [*variables, *ANSWERS]


@pytest.mark.parametrize("status", [12, 40, "Imported Spam", "Offline Survey Preview"])
def test_qualtrics_spam_and_previews_are_left_out(status):
    about = {"StartDate": "2025-01-02", "ResponseId": IDS["unit"], "Status": [status, 16] * 24}
    assert read(about | ANSWERS).ids == IDS["unit"][1::2]


def test_olinks_controls_are_neither_samples_nor_assays():
    ids = ["CONTROL_SAMPLE_AS 1", "Neg Ctrl 1", *IDS["unit"][2:]]
    table = read({"Assay": ids} | THREE | {"Inc Ctrl 1": AMOUNTS[:, 0], "Plate ID": "p1"})
    assert (table.ids, table.variables) == (ids[2:], list(THREE))


@pytest.mark.parametrize("value", ["PG.Normalised", "Precursor.Normalised"])
def test_diann_without_maxlfq(value):
    names = np.repeat(COMPOUNDS[:60], 8)
    long = {"Run": SAMPLES * 60, "Protein.Group": names, "Precursor.Id": names, "RT": TIMES.ravel()}
    assert_allclose(read(long | {value: LEVELS.ravel()}).values, LEVELS.T)


def test_the_vocabulary_can_be_extended_and_holds_for_new_rows():
    steps = np.array(["nie", "manchmal", "immer"])
    vocabulary = {
        "words": {"label": "kelas", "below_limit": r"u\.NG"},
        "tools": [{"tool": "Messomat", "header": ["lauf nr", "drift"], "bookkeeping": "drift"}],
        "scales": [list(steps)],
    }
    data = {"Lauf-Nr.": IDS["unit"], "Drift": THREE["alpha"], "Kelas": TOWNS}
    data |= {"lead": ["u.NG", *THREE["beta"][1:]]} | block("abc", steps[TAXA[:, :3] % 3])
    table = read(data, vocabulary=vocabulary)
    assert table.variables == ["lead", "a", "b", "c"] and table.how_read["Layout"] == "Messomat"
    like = template_of(table, Reading(path="old", vocabulary=vocabulary))
    new = read_new_rows(Reading(path="new"), like, pd.DataFrame(data))
    assert_allclose(new.values, table.values)
    with pytest.raises(UserError, match=r"u\.NG"):
        read(data)
    with pytest.raises(UserError, match="no kind lable"):
        read(data, vocabulary={"words": {"lable": "kelas"}})
