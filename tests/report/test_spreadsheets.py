"""What a spreadsheet program makes of the workbook and the CSV files."""

import csv
import io
import shutil
import subprocess
from datetime import datetime, time
from itertools import product

import openpyxl
import pytest

import clustory
from clustory.pipeline.csv_files import write_csv
from clustory.pipeline.labelled import labelled_sheet
from clustory.report.workbook import workbook_of

FORMULAS = ["=1+1", "'=1+1", "-2+3", "@SUM(A1)"]
TEXTS = [*FORMULAS, "001", "1e3", "MARCH1", "2024-01-31", "TRUE", "Zoë 北京", " a ", "<b>&amp;"]


def test_different_ids_stay_different_in_a_csv(tmp_path):
    ids = ["".join(marks) for size in range(1, 5) for marks in product("'=-1 a", repeat=size)]
    write_csv(tmp_path / "ids.csv", {"id": ids})
    with (tmp_path / "ids.csv").open(newline="") as lines:
        _, *written = (cell for (cell,) in csv.reader(lines))
    assert len(set(written)) == len(ids) and not any(cell.startswith("=") for cell in written)
    assert dict(zip(ids, written, strict=True)).items() >= {"'=1": "''=1", "'a": "'a"}.items()


def test_libreoffice_keeps_ids_and_text(made_up, tmp_path):
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice's soffice is not on PATH")
    results = made_up(rows=len(TEXTS), name="={}")
    results.prepared.ids[:] = TEXTS
    (tmp_path / "results.xlsx").write_bytes(workbook_of("=my", results, {"=own": FORMULAS}))
    write_csv(tmp_path / "ids.csv", {"id": FORMULAS})
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    converting = ["--convert-to", "xlsx", "--outdir", "opened", "results.xlsx", "ids.csv"]
    subprocess.run([program, profile, "--headless", *converting], cwd=tmp_path, check=True)

    book = openpyxl.load_workbook(tmp_path / "opened/results.xlsx")
    _, *rows = book["clusters"].values
    labels = results.selected.labels.tolist()
    assert [row[:2] for row in rows] == list(zip(TEXTS, labels, strict=True))
    assert [cell.value for cell in book["pca_loadings"]["A"][1:]] == results.prepared.variables
    assert book["summary"]["B2"].value == "=my"
    cells = (cell for sheet in book for row in sheet for cell in row)
    formulas = {cell.value for cell in cells if cell.data_type == "f"}
    assert formulas <= {"=TRUE()", "=FALSE()"}  # which is how LibreOffice saves a yes or no
    ids = openpyxl.load_workbook(tmp_path / "opened/ids.xlsx").active["A"][1:]
    assert [cell.value for cell in ids] == ["'" + text for text in FORMULAS]


def test_a_workbooks_cells_keep_their_type_and_form(tmp_path):
    formats = ["00000", "dd/mm/yyyy", "yyyy-mm-dd hh:mm", "h:mm", "General", "0.0%", "General"]
    book = openpyxl.Workbook()
    book.active.append(["code", "day", "stamp", "clock", "paid", "share", "size"])
    for n in range(1, 21):
        day, clock = datetime(2024, 3, n), time(n, 30)
        stamp, size = datetime(2024, 3, 1, n - 1), n % 2 * 9 + n / 8
        book.active.append([3 * n, day if n > 1 else "later", stamp, clock, n > 9, n / 64, size])
        for cell, shown in zip(book.active[n + 1], formats, strict=True):
            cell.number_format = shown
    book.save(tmp_path / "own.xlsx")
    found = clustory.analyse(tmp_path / "own.xlsx", embeddings=[], resamples=2, threads=1)
    run = found._analysis
    own_rows = labelled_sheet(run.view, run.plan.reading, run.plan.source, None)
    sheet = openpyxl.load_workbook(io.BytesIO(workbook_of("own", run.view, own_rows)))["labelled"]
    assert [row[:7] for row in sheet.values] == list(book.active.values)
    assert [cell.number_format for cell in sheet[3][:7]] == formats and sheet["E2"].data_type == "b"
    frame = found.table("labelled")
    assert found.labels.index[0] == frame.code[0] == "00003"
    assert (frame.stamp.dtype.kind, frame.paid.dtype.kind) == ("M", "b")
