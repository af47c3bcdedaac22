"""Made-up tables, laid out as each laboratory tool writes them, need no settings."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clustory.reading.metadata import gather_annotations
from clustory.reading.sources import Source
from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.settings import Reading
from made_up_exports import GROUPS, NAMES, SAMPLES, SMALL, VALUES, N, block, long, text

RNG = np.random.default_rng(1)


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


def test_qiimes_row_of_types_is_no_sample(read, save):
    about = "sample-id\tcage\tmass\n#q2:types\tcategorical\tnumeric\n"
    about += "".join(f"{name}\t{i + 11}\t{i}.5\n" for i, name in enumerate(SAMPLES[:4]))
    joined = gather_annotations(read(geo()), np.arange(4), Source(save(about)))
    assert [each.levels for each in joined.columns[-2:]] == [["11", "12", "13", "14"], None]
