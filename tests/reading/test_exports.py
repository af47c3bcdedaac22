"""Made-up tables, laid out as each tool writes them, need no settings."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clustory.reading.metadata import gather_annotations
from clustory.reading.sources import Source
from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.settings import Reading

RNG = np.random.default_rng(0)
SAMPLES = ["liver_a", "liver_b", "liver_c", "brain_a", "brain_b", "brain_c"]
GROUPS = [name[:5] for name in SAMPLES]
N = 60
NAMES = [f"f{i}x" for i in range(N)]
# Features by samples.
VALUES = (RNG.lognormal(9, 1.5, (N, 1)) * RNG.lognormal(0, 0.2, (N, 6))).round()
SMALL = RNG.integers(2, 40, N)
RATINGS = RNG.integers(1, 6, (30, 5))


def block(pattern="{}", values=VALUES):
    return {pattern.format(name): column for name, column in zip(SAMPLES, values.T, strict=True)}


def text(columns, separator="\t", above="", below_header=(), end=()):
    header, body = pd.DataFrame(columns).to_csv(sep=separator, index=False).split("\n", 1)

    def lines(rows):
        return "".join(separator.join(map(str, row)) + "\n" for row in rows)

    return f"{above}{header}\n{lines(below_header)}{body}{lines(end)}"


def long(observation, variable, value, **more):
    pairs = pd.MultiIndex.from_product([NAMES, SAMPLES]).to_frame(False, [variable, observation])
    return pairs.assign(**{value: VALUES.ravel()}, **more)


def geo():
    about = ["!Sample_title", *SAMPLES], ["!Sample_source_name_ch1", *GROUPS]
    above = '!Series_title\t"A study"\n\n' + "".join("\t".join(row) + "\n" for row in about)
    table = text({"ID_REF": NAMES, **block()}, above=above + "!series_matrix_table_begin\n")
    return table + "!series_matrix_table_end\n"


def olink_wide():
    columns = {"Assay": SAMPLES, **dict(zip(NAMES, VALUES, strict=True)), "Plate ID": "p1"}
    columns |= {"QC Warning": "Pass", "Inc Ctrl": RNG.normal(size=6).round(2)}
    above = "study,Olink NPX Manager 3.0\nNPX data\nPanel" + ",Olink Inflammation" * (N + 3) + "\n"
    below = [["Uniprot ID", *(f"P{i:05}" for i in range(N)), "", "", ""], [""] * (N + 4)]
    below.insert(1, ["OlinkID", *(f"OID{i:05}" for i in range(N)), "", "", ""])
    labels = {"LOD": 1.5, "Missing Data freq.": "3%", "Normalization": "IPC Normalized"}
    end = [[""] * (N + 4), *([label, *[cell] * N, "", "", ""] for label, cell in labels.items())]
    return text(columns, ",", above, below, end)


def maxquant():
    columns = {"Protein IDs": NAMES, "Majority protein IDs": NAMES, "Peptides": SMALL}
    columns |= block("Peptides {}", VALUES % 9) | {"Score": SMALL * 1.5, "Intensity": VALUES.sum(1)}
    columns |= block("Intensity {}", VALUES * 3) | block("LFQ intensity {}") | {"id": range(N)}
    tail = [7] * 21 + [N]
    end = [["REV__a", "REV__a", *tail, "+", ""], ["b", "b", *tail, "", "+"]]
    return text(columns | {"Reverse": "", "Potential contaminant": ""}, end=end)


def metaphlan():
    clades = [f"k__Bacteria|g__G{i // 10}|s__{name}" for i, name in enumerate(NAMES)]
    table = pd.DataFrame(block(), clades)
    genera = table.groupby(lambda clade: clade.rpartition("|")[0]).sum()
    table = pd.concat([genera.groupby(lambda _: "k__Bacteria").sum(), genera, table])
    return "#mpa_vJan21\n" + table.to_csv(sep="\t", index_label="clade_name")


def quantstudio():
    wells = long("Sample Name", "Target Name", "CT", Task="UNKNOWN", Omit="false")
    wells = pd.concat([wells.assign(CT=wells.CT - 1), wells.assign(CT=wells.CT + 1)])
    wells.insert(0, "Well", range(1, len(wells) + 1))
    above = "* Block Type = 384-Well Block\n* Chemistry = TAQMAN\n\n[Results]\n"
    return text(wells, above=above, end=[[999, "f0x", "", "Undetermined", "NTC", "false"]])


STATISTICS = {"logFC": SMALL / 9, "AveExpr": SMALL / 3, "t": SMALL / 2, "P.Value": 1 / SMALL}
SAME_MATRIX = {
    "limma": text({"": NAMES, **STATISTICS, "adj.P.Val": 2 / SMALL, "B": -SMALL, **block()}),
    "entrez beside symbols": text({"symbol": NAMES, "entrezgene_id": SMALL * 977, **block()}),
    "an unknown odd column": text({"gene": NAMES, **block(), "quality": 1 / SMALL}),
    "counts and TPM": text({"gene": NAMES, **block("{}_TPM", VALUES / 7), **block("{}_count")}),
    "peaks": text({"chr": "chr1", "start": SMALL.cumsum(), "end": SMALL.cumsum() + 1, **block()}),
    "gene symbols": text(
        {"": [f"{a}{b}K{len(a)}" for a in "ABCDEFGHIJ" for b in "LMNRST"], **block()}
    ),
    "long under a tool's names": text(
        long("sample", "Protein.Group", "x")[["sample", "Protein.Group", "x"]]
    ),
    "files": text({"name": NAMES, **block("/runs/{}.mzML")}),
    "spectra": text({"Raman shift (cm-1)": np.linspace(3000, 200, N).round(1), **block()}, ","),
    "older HTSeq": text(
        {"gene": NAMES, **block()}, end=[[name, *[5] * 6] for name in ("no_feature", "ambiguous")]
    ),
    "MetaboAnalyst": text({"Sample": NAMES, **block()}, ",", "", [["Label", 0, 0, 0, 1, 1, 1]]),
    "GCT 1.2": text({"Name": NAMES, "Description": "na", **block()}, above=f"#1.2\n{N}\t6\n"),
    "GCT 1.3": text(
        {"id": NAMES, "pr_lincs": SMALL * 500, **block()},
        above=f"#1.3\n{N}\t6\t1\t2\n",
        below_header=[["dose", "na", 1, 2, 5, 1, 2, 5], ["organ", "na", *GROUPS]],
    ),
    "Perseus": text(
        {**block(), "Odd": SMALL * 500, "Kind": SMALL % 2, "Name": NAMES},
        below_header=[
            ["#!{Type}E", *"EEEEENCT"],
            ["#!{C:organ}liver", *GROUPS[1:], "", "", ""],
            ["#!{N:dose}1", 2, 5, 1, 2, 5, "", "", ""],
        ],
    ),
    "GEO": geo(),
    "MaxQuant": maxquant(),
    "DIA-NN": text(
        {"Protein.Group": NAMES, "Genes": "", "N.Sequences": SMALL, **block("D:\\ms\\{}.d")}
    ),
    "FragPipe": text(
        {"Protein": NAMES, "Protein ID": NAMES, "Entry Name": NAMES, "Protein Probability": 1}
        | block("{} Spectral Count", VALUES % 9)
        | block("{} Intensity", VALUES * 3)
        | block("{} MaxLFQ Intensity")
    ),
    "Proteome Discoverer": text(
        {"Accession": NAMES, "# PSMs": SMALL, "calc. pI": 7, **block("Abundance: F1: {}")}
    ),
    "Spectronaut": text({"PG.ProteinGroups": NAMES, **block("[1] {}.raw.PG.Quantity")}),
    "MZmine": text(
        {"row ID": range(1, N + 1), "row m/z": SMALL * 9.1, **block("{}.mzML Peak area")}, ","
    ),
    "MS-DIAL": text(
        {
            "Alignment ID": range(N),
            "Average Mz": SMALL * 9.1,
            "Metabolite name": NAMES,
            "Formula": "null",
            "Fill %": 1,
            **block(),
            "liver": SMALL,
        },
        above="\t\t\t\tClass\t"
        + "\t".join(GROUPS)
        + "\tNA\n\t\t\t\tBatch ID"
        + "\t1" * 6
        + "\tAverage\n",
    ),
    "MetaPhlAn": metaphlan(),
    "BIOM": text(
        {"#OTU ID": range(N), **block(), "taxonomy": "k__Bacteria; p__A"},
        above="# Constructed from biom file\n",
    ),
    "mothur": text(
        {"label": 0.03, "Group": SAMPLES, "numOtus": N, **dict(zip(NAMES, VALUES, strict=True))}
    ),
    "Olink, wide": olink_wide(),
    "Olink, long": text(
        long("SampleID", "Assay", "NPX", LOD=SMALL.repeat(6), OlinkID=np.repeat(NAMES, 6)), ";"
    ),
    "QuantStudio": quantstudio(),
    "tidyr": text(long("id", "name", "value"), ","),
    "long with unknown names": text(long("organ", "thing", "x")[["organ", "thing", "x"]], ","),
    "long with more columns": text(
        long("sample", "gene", "count", group=GROUPS * N, age=[3, 9, 4, 7, 5, 8] * N), ","
    ),
}


@pytest.mark.parametrize("kind", SAME_MATRIX)
def test_the_samples_are_clustered_on_the_features(read, kind):
    table = read(SAME_MATRIX[kind])
    assert all(sample in name for sample, name in zip(SAMPLES, table.ids, strict=True))
    assert_allclose(table.values, VALUES.T)


@pytest.mark.parametrize("kind", SAME_MATRIX)
def test_the_choices_repeat_the_run_and_new_rows_are_read_alike(save, kind):
    path = save(SAME_MATRIX[kind])
    table = read_table(Reading(path=path))
    again = read_table(Reading(path=path, **{each.setting: each.value for each in table.choices}))
    assert not again.choices
    like = template_of(table, Reading(path=path))
    for other in (again, read_new_rows(Reading(path=path), like)):
        assert (other.ids, other.variables) == (table.ids, table.variables)
        assert_allclose(other.values, table.values)


@pytest.mark.parametrize("kind", ["MaxQuant", "Perseus", "MetaboAnalyst", "tidyr", "limma"])
def test_a_dataframe_of_an_export_is_read_as_the_file_is(kind):
    data = pd.read_csv(io.StringIO(SAME_MATRIX[kind]), sep=None, engine="python")
    assert_allclose(read_table(Reading(path="data"), data).values, VALUES.T)


@pytest.mark.parametrize(
    "kind, name",
    [
        ("Perseus", "organ"),
        ("GCT 1.3", "organ"),
        ("MS-DIAL", "Class"),
        ("GEO", "source_name_ch1"),
        ("MetaboAnalyst", "Label"),
        ("long with more columns", "group"),
    ],
)
def test_rows_of_groups_become_annotations(read, kind, name):
    (groups,) = [each.values for each in read(SAME_MATRIX[kind]).annotations if each.name == name]
    assert len(set(groups[:3])) == len(set(groups[3:])) == 1 and groups[0] != groups[3]


@pytest.mark.parametrize("kind", ["MaxQuant", "DIA-NN", "files", "counts and TPM"])
def test_a_sample_sheet_may_have_the_short_names(read, kind):
    about = pd.DataFrame({"sample": SAMPLES, "organ": GROUPS})[::-1].reset_index(drop=True)
    joined = gather_annotations(read(SAME_MATRIX[kind]), np.arange(6), Source("about", about))
    assert [joined.columns[0].levels[code] for code in joined.columns[0].values] == GROUPS


def test_a_setting_is_never_overruled(read):
    table = read(SAME_MATRIX["MaxQuant"], observations="rows")
    assert_allclose(table.values, VALUES)
    assert_allclose(read(SAME_MATRIX["MaxQuant"], columns="Intensity *").values, 3 * VALUES.T)
    assert read(SAME_MATRIX["tidyr"], pivot="none").values.shape == (6 * N, 1)
    assert read(SAME_MATRIX["tidyr"], categorical="name").values.shape == (6 * N, 1)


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


def test_qiimes_row_of_types_is_no_sample(read, save):
    about = "sample-id\tcage\tmass\n#q2:types\tcategorical\tnumeric\n"
    about += "".join(f"{name}\t{i + 11}\t{i}.5\n" for i, name in enumerate(SAMPLES[:4]))
    joined = gather_annotations(read(geo()), np.arange(4), Source(save(about)))
    assert [each.levels for each in joined.columns[-2:]] == [["11", "12", "13", "14"], None]


STAYS_IN_ROWS = {
    "ids that start with GENE": {"": [f"GENEVA{i}" for i in range(N)], **block()},
    "patients like accessions": {"": [f"P1{i:04}" for i in range(N)], **block()},
    "properties of genes": {
        "gene": NAMES,
        "gc": 1 / SMALL,
        "exons": SMALL,
        "size": VALUES[:, 0],
        "depth": SMALL * 1e6,
    },
    "visits of patients": {"patient": NAMES, **{f"rep{i}": VALUES[:, i] for i in range(6)}},
    "years": {"place": NAMES, **{2000 + i: VALUES[:, i] for i in range(6)}},
    "two factors": {"sex": ["f", "m"] * 30, "diet": list("abc") * 20, "mass": VALUES[:, 0]},
    "scales of items": {f"{s}{i}": RNG.integers(1, 6, N) for s in "ACE" for i in (1, 2, 3)},
}


@pytest.mark.parametrize("kind", STAYS_IN_ROWS)
def test_a_plain_table_is_neither_turned_nor_pivoted(read, kind):
    assert len(read(text(STAYS_IN_ROWS[kind])).ids) == N


def test_repeated_pairs_are_named(read, refusal):
    table = long("sample", "gene", "count", visit="v1")
    twice = text(pd.concat([table, table[7:8].assign(visit="v2")]))
    said = refusal(twice)
    assert "liver_b with f1x (rows 9, 362)" in said and '"sample", "visit", "gene"' in said
    assert read(twice, pivot=["sample", "visit", "gene", "count"]).ids[-1] == "liver_b_v2"


def test_absent_pairs_are_zero_only_for_counts(read, refusal):
    assert read(text(long("site", "taxon", "count")[:-1])).values[-1, -1] == 0
    table = long("site", "analyte", "value").astype({"value": object})
    assert np.isnan(read(text(table[:-1])).values[-1, -1])
    table.loc[20, "value"] = "spilt"
    assert '"spilt" in row 22' in refusal(text(table))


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
