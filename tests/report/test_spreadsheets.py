"""What a spreadsheet program makes of the workbook and the CSV files."""

import csv
import shutil
import subprocess
from itertools import product

import openpyxl
import pytest

from clustory.pipeline.csv_files import write_csv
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
