"""The user's own rows, handed back with their clusters."""

import csv
import io

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import io as matrix_market
from scipy import sparse

import clustory
from clustory import UserError
from clustory.library.publishing import table_of
from clustory.pipeline import csv_files, labelled
from clustory.pipeline.labelled_cells import write_labelled_h5ad
from clustory.reading import own_cells
from clustory.report.workbook import workbook_of

QUICK = {"embeddings": [], "resamples": 2, "k": 2}
HEADER = ["id", "zip", "x", "lead", "cluster", "email", "remark", "remark", "y"]


def two_groups(rows=24, columns=3):
    noise = np.random.default_rng(0).normal(size=(rows, columns))
    return (noise + 20 + 12 * (np.arange(rows) % 2)[:, None]).round(2)


@pytest.fixture(scope="module")
def cells():
    """The fifth row has no measurements, and the last is a total."""
    remarks = ['a, "b"', "two\nlines", "", "NA", "=1+1", "-x"]
    rows = [
        [
            f"{n:03}",
            f"0{n % 3}7",
            f"{x:.2f}",
            f"{lead}",
            "ab"[n % 2],
            f"p{n}@example.org",
            remarks[n % 6],
            "r",
            f"{y}",
        ]
        for n, (x, lead, y) in enumerate(two_groups())
    ]
    rows[2][3] = "<LOD"
    rows[4][2:4], rows[4][8] = ["NA", ""], ""
    total = [f"{sum(float(row[p]) for row in rows if row[p][:1].isdigit()):.2f}" for p in (2, 3, 8)]
    return [HEADER, *rows, ["Total", "", *total[:2], "", "", "", "", total[2]]]


@pytest.fixture
def file(cells, tmp_path):
    with (tmp_path / "my.csv").open("w", newline="") as lines:
        csv.writer(lines).writerows([["Exported on Monday"], [], *cells])
    return tmp_path / "my.csv"


def written(found, folder):
    table_of(found._analysis, "labelled").write_csv(folder / "tables/labelled.csv")
    with (folder / "tables/labelled.csv").open(newline="") as lines:
        return list(csv.reader(lines))


@pytest.mark.parametrize("kept_cells", [10**6, 0])
def test_every_cell_comes_back_as_it_came(cells, file, tmp_path, monkeypatch, kept_cells):
    monkeypatch.setattr(own_cells, "MAX_KEPT_CELLS", kept_cells)
    monkeypatch.setattr(csv_files, "CELLS_AT_ONCE", 50)
    found = clustory.analyse(file, exclude="zip", **QUICK)
    header, *rows = written(found, tmp_path)
    assert header == [*HEADER[:4], "cluster (original)", *HEADER[5:], "cluster", "cluster_name"]
    guarded = {"=1+1": "'=1+1", "-x": "'-x"}
    assert [row[:-2] for row in rows] == [[guarded.get(c, c) for c in row] for row in cells[1:]]
    expected = found.labels.astype(str).to_dict() | {"004": "", "Total": ""}
    assert {row[0]: row[-2] for row in rows} == expected == {row[0]: row[-1] for row in rows}


def test_a_files_numbers_are_numbers_in_a_frame_and_a_sheet(file, tmp_path):
    found = clustory.analyse(file, figures={"formats": "png"}, **QUICK)
    file.unlink()
    frame = found.table("labelled")
    assert (frame.id[7], frame.zip[0], frame.lead[2], frame.remark[4]) == (
        "007",
        "007",
        "<LOD",
        "=1+1",
    )
    assert frame.x[0] == two_groups()[0, 0] and list(np.flatnonzero(frame.cluster.isna())) == [
        4,
        24,
    ]

    found.save(tmp_path / "out")
    sheet = openpyxl.load_workbook(tmp_path / "out/results.xlsx")["labelled"]
    header, *rows = sheet.values
    assert header == tuple(frame.columns) and rows[7][:2] == ("007", "017")
    assert [row[3] for row in rows[1:3]] == [two_groups()[1, 1], "<LOD"]
    assert rows[0][5] == "p0@example.org" and sheet["G6"].data_type == "s"
    assert "example.org" not in (tmp_path / "out/report.html").read_text()
    assert (tmp_path / "out/model.clustory").exists() and not (
        tmp_path / "out/labelled.h5ad"
    ).exists()


def test_a_sheet_too_large_points_to_the_csv(file, monkeypatch):
    monkeypatch.setattr(labelled, "MAX_SHEET_CELLS", 100)
    run = clustory.analyse(file, **QUICK)._analysis
    own_rows = labelled.labelled_sheet(run.view, run.plan.reading, run.plan.source, None)
    content = workbook_of("name", run.view, own_rows)
    assert (
        "tables/labelled.csv" in openpyxl.load_workbook(io.BytesIO(content))["labelled"]["A2"].value
    )


def test_a_large_file_that_has_changed_is_refused(file, monkeypatch):
    monkeypatch.setattr(own_cells, "MAX_KEPT_CELLS", 0)
    found = clustory.analyse(file, **QUICK)
    file.write_text(file.read_text().replace("001", "100"))
    with pytest.raises(UserError, match="has changed or moved since"):
        found.table("labelled")


def test_decimal_commas_stay_in_the_csv(tmp_path):
    pd.DataFrame(two_groups(), columns=list("xyz")).to_csv(
        tmp_path / "a.csv", sep=";", decimal=",", index=False
    )
    found = clustory.analyse(tmp_path / "a.csv", **QUICK)
    assert written(found, tmp_path)[1][0] == "20,13"
    assert np.array_equal(found.table("labelled").iloc[:, :3], two_groups())


@pytest.mark.parametrize("kept_cells", [10**6, 0])
def test_a_dataframe_comes_back_equal_whatever_happens_to_it(tmp_path, monkeypatch, kept_cells):
    monkeypatch.setattr(own_cells, "MAX_KEPT_CELLS", kept_cells)
    data = pd.DataFrame(two_groups(), [f"s{n}" for n in range(24)], ["x", "y", 7]).assign(
        y=lambda data: data.y.astype("float32"),
        count=pd.array([None, *range(23)], "Int64"),
        day=pd.date_range("2024-01-01", periods=24, tz="UTC"),
        kind=pd.Categorical(list("abc") * 8, list("cba"), ordered=True),
        ok=[True, False] * 12,
        mixed=["007", 7, None] * 8,
    )
    before = data.copy()
    found = clustory.analyse(data, exclude="count", **QUICK)
    data.iloc[:, 0], data.iloc[0, -1], data["extra"] = 0.0, "changed", 1
    earlier = found.table("labelled")
    earlier.iloc[:, 0] = 0.0
    back = found.table("labelled")
    pd.testing.assert_frame_equal(back.drop(columns=["cluster", "cluster_name"]), before)
    assert back.cluster.to_dict() == found.labels.to_dict()
    assert written(found, tmp_path)[1][:3] == ["s0", "20.13", "19.87"]

    part = clustory.analyse(parent=found, subset={"cluster": [2]})
    own = part.table("labelled")
    pd.testing.assert_frame_equal(own.iloc[:, :-2], before[found.labels == 2])
    assert own.cluster.to_dict() == part.labels.to_dict()


def test_each_row_of_a_long_table_gets_its_observations_cluster():
    wide = pd.DataFrame(two_groups(), [f"s{n}" for n in range(24)], list("xyz"))
    long = wide.rename_axis("sample").reset_index().melt("sample").sample(frac=1, random_state=0)
    found = clustory.analyse(long.reset_index(drop=True), **QUICK)
    back = found.table("labelled")
    assert len(found.labels) == 24 and list(back.cluster) == list(found.labels[long["sample"]])


@pytest.mark.parametrize("turned", [True, False])
def test_a_turned_or_very_wide_table_gives_ids_and_annotations(turned):
    ids = [f"s{n}" for n in range(8)]
    data = pd.DataFrame(two_groups(8, 30 if turned else 1001), ids).add_prefix("g")
    about = pd.DataFrame(
        {"plate": ["01", "02"] * 4, "email": [f"{i}@example.org" for i in ids]}, ids
    )
    found = clustory.analyse(
        data.T if turned else data,
        metadata=about[::-1],
        observations="columns" if turned else "rows",
        **QUICK,
    )
    back = found.table("labelled").set_index("id")
    assert back.iloc[:, :-2].to_dict() == about.to_dict()
    assert back.cluster.to_dict() == found.labels.to_dict()


def test_a_parquet_files_dates_and_tiny_numbers_come_back(tmp_path):
    days = pd.to_datetime(["2024-01-31", None] * 12)
    data = pd.DataFrame(two_groups(), columns=list("xyz")).assign(day=days, p="1e-200")
    data.to_parquet(tmp_path / "a.parquet")
    found = clustory.analyse(tmp_path / "a.parquet", exclude="p", **QUICK)
    assert [row[3] for row in written(found, tmp_path)[1:3]] == ["2024-01-31", ""]
    assert found.table("labelled").p[0] == 1e-200


def test_an_array_comes_back_with_its_values():
    back = clustory.analyse(two_groups(), **QUICK).table("labelled")
    assert np.array_equal(back.iloc[:, 1:4], two_groups()) and list(back.cluster) == [1, 2] * 12


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("'=+-@1.e ,\"\t\r\n\x1c\x85\u3000a", max_size=4), min_size=1, max_size=20))
def test_own_cells_are_guarded_as_in_the_other_files(tmp_path_factory, texts):
    file = tmp_path_factory.getbasetemp() / "guarded.csv"
    csv_files.write_cells(file, ["=a", "b"], [pa.chunked_array([texts])] * 2)
    with file.open(newline="", encoding="utf-8") as lines:
        assert list(csv.reader(lines)) == [["'=a", "b"]] + [
            [csv_files.escape_formula(t)] * 2 for t in texts
        ]


@pytest.fixture(scope="module")
def counts():
    """The first cell has no counts."""
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.gamma(0.6, 4, size=(2, 120))[np.arange(60) % 2])
    values[0] = 0
    obs = pd.DataFrame({"donor": pd.Categorical(list("abc") * 20)}, [f"c{n}" for n in range(60)])
    genes = pd.DataFrame(index=[f"g{n}" for n in range(120)])
    matrix = sparse.csr_matrix(values)
    return anndata.AnnData(matrix, obs, genes, uns={"lab": "ours"}, layers={"twice": matrix * 2})


def test_cells_come_back_whole_and_sparse_with_clusters_and_maps(counts):
    found = clustory.analyse(counts, k=2, names={1: "B cells"})
    back = found.anndata()
    assert (
        list(counts.obs) == ["donor"]
        and not counts.obsm
        and not np.shares_memory(back.X.data, counts.X.data)
    )
    assert (back.layers["twice"] != counts.X * 2).nnz == 0 and back.uns["lab"] == "ours"
    assert back.obs.clustory_cluster.dropna().astype(int).to_dict() == found.labels.to_dict()
    assert list(back.obs.clustory_cluster_name[1:3]) == ["B cells", "2"]
    assert {"clustory_coarse", "clustory_fine"} < set(back.obs)
    assert np.isnan(back.obsm["X_clustory_tsne"][0]).all()
    assert np.array_equal(back.obsm["X_clustory_tsne"][1:], found.table("tsne")[["x", "y"]])
    assert np.array_equal(back.obsm["X_clustory_pca"][1:], found.table("pca_scores").iloc[:, 1:])
    assert list(found.table("labelled")) == ["id", "donor", "cluster", "cluster_name"]

    part = clustory.analyse(counts, subset={"donor": ["b"]}, **QUICK).anndata()
    assert list(part.obs_names) == list(counts.obs_names[1::3]) and not part.is_view
    turned = clustory.analyse(counts.T, observations="columns", **QUICK).anndata()
    assert turned.var.clustory_cluster.equals(back.obs.clustory_cluster)


@pytest.mark.parametrize("options", [{}, {"observations": "columns"}, {"subset": {"donor": ["b"]}}])
def test_the_written_h5ad_is_the_one_in_memory_and_its_input_stays(counts, tmp_path, options):
    cells = counts.T.copy() if "observations" in options else counts.copy()
    cells.obsm["X_umap"], cells.obs["clustory_cluster"] = np.ones((len(cells), 2)), "earlier"
    cells.write_h5ad(source := tmp_path / "cells.h5ad", compression="gzip")
    before, found = source.read_bytes(), clustory.analyse(source, **QUICK, **options)
    write_labelled_h5ad(found._analysis.view, found._analysis.plan.inputs, tmp_path / "out.h5ad")
    back, expected = anndata.read_h5ad(tmp_path / "out.h5ad"), found.anndata()
    for axis in ("obs", "var"):
        pd.testing.assert_frame_equal(getattr(back, axis), getattr(expected, axis))
        np.testing.assert_equal(*(dict(getattr(x, f"{axis}m")) for x in (back, expected)))
    assert (back.layers["twice"] != expected.X * 2).nnz == 0 and back.uns["lab"] == "ours"
    assert (back.X != expected.X).nnz == 0 and source.read_bytes() == before


def test_a_10x_folder_becomes_an_h5ad_as_a_target(counts, project):
    made = project()
    folder = made.folder / "tenx"
    folder.mkdir()
    matrix_market.mmwrite(folder / "matrix.mtx", counts.X.T)
    (folder / "barcodes.tsv").write_text("\n".join(counts.obs_names))
    kinds = ["Gene Expression"] * 119 + ["Antibody Capture"]
    features = (f"E{n}\tg{n}\t{kind}" for n, kind in enumerate(kinds))
    (folder / "features.tsv").write_text("\n".join(features))
    made.configure({"d": {"path": "tenx", **QUICK}}).run("results/d/labelled.h5ad")
    back = anndata.read_h5ad(made.file("d", "labelled.h5ad"))
    assert sparse.issparse(back.X) and (back.X != counts.X).nnz == 0
    assert list(back.var.iloc[-1]) == ["E119", "Antibody Capture"]
    assert list(back.obs.clustory_cluster[1:]) == ["1", "2"] * 29 + ["1"]


def test_a_table_has_no_h5ad(file):
    for data in (file, two_groups()):
        with pytest.raises(UserError, match=r"h5ad, AnnData or 10x input.*labelled\.csv"):
            clustory.analyse(data, **QUICK).anndata()


def test_the_workflow_refuses_a_tables_h5ad_before_any_job(file, project):
    made = project({"d": {"path": file}})
    done = made.attempt("results/d/labelled.h5ad")
    assert done.returncode and "this is a table" in done.stdout and "Traceback" not in done.stdout
    assert not made.file("d", "work").exists()
