"""Nothing out of date looks current, and nothing of the user's is overwritten."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
import scipy.io
import scipy.sparse

from clustory.errors import UserError
from clustory.pipeline.folder import Folder
from clustory.pipeline.plan import Plan
from clustory.reading.sources import files_in
from clustory.runner import store
from clustory.runner.project import Project
from clustory.settings import Dataset

QUICK = {"embeddings": [], "resamples": 2, "k": 2, "figures": {"formats": "png"}}


@pytest.fixture(scope="module")
def cars(checkout):
    return pd.read_csv(checkout / "data/cars.csv")


@pytest.fixture(scope="module")
def original(project, cars):
    made = project({"a": {"path": cars, **QUICK, "hierarchy": {"linkage": ["ward", "single"]}}})
    made.run()
    return made


@pytest.fixture
def copied(project, original):
    made = project()
    ignored = shutil.ignore_patterns(".snakemake")
    shutil.copytree(original.folder, made.folder, ignore=ignored, dirs_exist_ok=True)
    return made


def test_a_copy_reruns_only_what_changed_and_sets_removed_tables_aside(copied, cars):
    assert "Nothing to be done" in copied.run()
    (copied.file("a", "tables") / "mine.csv").write_text("kept")
    untouched = copied.file("a", "tables/pca_scores.csv").stat().st_mtime_ns
    copied.configure({"a": {"path": cars, **QUICK, "k": 3}}).run()
    assert copied.table("a", "clusters").cluster.nunique() == 3
    assert copied.file("a", "tables/pca_scores.csv").stat().st_mtime_ns == untouched
    assert "tree_single.csv" not in copied.tables("a") and copied.tables("a")["mine.csv"] == b"kept"
    assert [file.name for file in copied.file("a", "outdated").rglob("*.*")] == ["tree_single.csv"]
    shutil.rmtree(copied.file("a", "work"))
    assert "Nothing to be done" in copied.run()


def test_a_failed_dataset_keeps_no_current_looking_file_and_the_index_says_so(copied, cars):
    shutil.copytree(copied.file("a", ""), copied.file("b", ""))
    same = {"path": cars, **QUICK, "hierarchy": {"linkage": ["ward", "single"]}}
    copied.configure({"a": same, "b": same | {"path": cars.replace(cars.hp[1], "some")}})
    done = copied.attempt()
    assert done.returncode and "Error in dataset b: b_path.csv" in done.stdout
    assert "b: too few" not in done.stdout and "Report: results/a/report.html" in done.stdout
    assert not [*copied.file("b", "").glob("*.*"), *copied.tables("b")]
    assert copied.file("b", "outdated/report.html").exists()
    index = (copied.folder / "results/index.html").read_text(encoding="utf-8")
    assert "a/report.html" in index and "b/report.html" not in index and ">failed<" in index


def _content(file):
    with contextlib.suppress(FileNotFoundError):
        return file.read_bytes()
    return b""


@pytest.mark.parametrize("stopped", ["run", "job"])
def test_a_stopped_run_says_that_the_dataset_failed(copied, cars, stopped):
    copied.configure({"a": {"path": cars[:8], **QUICK}})
    command = [sys.executable, "-m", "clustory", "run", "--cores", "1"]
    process = subprocess.Popen(
        command, cwd=copied.folder, stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    before = copied.file("a", "logs/read.log").read_bytes()
    while _content(copied.file("a", "logs/read.log")) in (before, b""):
        time.sleep(0.01)
    if stopped == "run":
        os.killpg(process.pid, signal.SIGINT)
    while stopped == "job" and process.poll() is None:
        for child in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
        time.sleep(0.01)
    said = process.communicate()[1]
    assert process.returncode and "recommended" not in said
    assert said.splitlines()[-1].startswith("Error in dataset a: it failed to finish")
    assert not copied.file("a", "verdict.json").exists()


def test_another_file_of_the_same_name_is_refused_but_an_edited_or_moved_one_is_not(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.csv": "1", "2024/a.csv": "2", "moved/a.csv": "1"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    first = Project({"data": "a.csv"})
    first.open_folders(["a"], {"a": {}})
    first.folders["a"].note("job", {"output": ["report.html"]})

    for config in ({"data": "2024/a.csv"}, {"datasets": {"a": "2024/a.csv"}}):
        with pytest.raises(UserError, match=r"results of another file \(a\.csv\).*results=other"):
            Project(config).check_folders()
    Project({"data": "moved/a.csv"}).check_folders()
    (tmp_path / "a.csv").write_text("3")
    Project({"data": str(tmp_path / "a.csv")}).check_folders()


@pytest.mark.parametrize("config", [{"data": "d.csv"}, {"datasets": {"d": "d.csv"}}])
def test_the_same_name_in_another_working_folder_is_another_file(tmp_path, config):
    def project_in(month):
        (tmp_path / month).mkdir(exist_ok=True)
        (tmp_path / month / "d.csv").write_text(str(time.time_ns()))
        return Project(config | {"results": "../results"})

    (tmp_path / "jan").mkdir()
    (tmp_path / "feb").mkdir()
    with contextlib.chdir(tmp_path / "jan"):
        first = project_in("jan")
        first.open_folders(["d"], {"d": {}})
        first.folders["d"].note("job", {"output": ["report.html"]})
        project_in("jan").check_folders()
    with contextlib.chdir(tmp_path / "feb"), pytest.raises(UserError, match="another file"):
        project_in("feb").check_folders()


def test_touch_moves_nothing_and_vouches_for_nothing(copied, cars):
    copied.configure({"a": {"path": cars, **QUICK, "k": 3}})
    done = copied.attempt("--touch")
    assert done.returncode and "Nothing was touched" in done.stdout
    assert copied.file("a", "report.html").exists() and not copied.file("a", "outdated").exists()
    assert "rule kmeans" in copied.run("--dry-run")


@pytest.mark.parametrize("options", [[], ["--rerun-triggers", "mtime"]])
def test_one_table_is_never_made_beside_a_stale_report(project, original, cars, options):
    made = project()
    shutil.copytree(original.folder, made.folder, dirs_exist_ok=True)
    made.configure({"a": {"path": cars, **QUICK, "k": 3}})
    made.run("results/a/tables/kmeans.csv", *options)
    assert list(made.table("a", "kmeans").k) == [3] and "pca_scores.csv" in made.tables("a")
    assert "clusters.csv" not in made.tables("a") and not made.file("a", "report.html").exists()


def test_a_copy_heeds_a_setting_that_only_adds_an_input(copied, cars):
    trees = {"hierarchy": {"linkage": ["ward", "single"]}}
    copied.configure({"a": {"path": cars, **QUICK, **trees, "leiden": {"resolution": 2}}})
    copied.run("results/a/tables/clusters.csv")
    assert "leiden_r2" in copied.table("a", "clusters")


def test_a_workflow_is_refused_while_another_run_holds_the_folder(copied, cars):
    copied.configure({"a": {"path": cars, **QUICK, "k": 3}})
    with Folder(copied.file("a", "")).lock():
        done = copied.attempt()
    assert done.returncode and "another run is writing" in done.stdout
    assert copied.file("a", "report.html").exists()


def test_a_folder_of_format_2_is_made_again_and_loses_nothing(copied):
    folder, before = copied.file("a", ""), copied.table("a", "clusters")
    for file in folder.glob("made_from/*.json"):
        content = json.loads(file.read_text())
        if file.stem == "folder":
            file.write_text(json.dumps(content | {"format": 2, "project": None}))
        else:
            file.write_text(json.dumps(dict.fromkeys(content["output"], "a fingerprint")))
    (folder / "made_from/map_umap.json").write_text('{"tables/umap.csv": "a fingerprint"}')
    (folder / "tables/umap.csv").write_text("old")
    copied.run("verdicts")
    assert copied.table("a", "clusters").equals(before)
    assert (folder / "outdated/tables/umap.csv").exists() and (
        folder / "outdated/report.html"
    ).exists()


@pytest.mark.parametrize(
    "mine",
    ["a/report.html", "a/tables/clusters.csv", "a/notes.txt", "index.html", "comparison.csv"],
)
def test_files_that_no_run_made_are_refused(project, cars, mine):
    made = project({"a": {"path": cars}, "b": {"path": cars}})
    file = made.folder / "results" / mine
    file.parent.mkdir(parents=True)
    file.write_text("mine")
    with contextlib.chdir(made.folder), pytest.raises(UserError, match=r"Move .* `results`"):
        Project({}).check_folders()


def test_a_folder_of_format_1_is_made_again_and_loses_nothing(copied, cars):
    folder = copied.file("a", "")
    shutil.rmtree(folder / "made_from")
    for record in folder.glob("work/*/record.json"):
        record.write_text(json.dumps({"format": 1, "record": {"type": "data.Prepared"}}))
    with pytest.raises(UserError, match="another version"):
        store.load(folder / "work/table")
    (folder / "tables/umap.csv").write_text("old")
    (folder / "tables/mine.csv").write_text("mine")
    before = copied.table("a", "clusters")
    copied.run()
    assert copied.table("a", "clusters").equals(before) and (folder / "report.html").exists()
    assert (folder / "outdated/tables/umap.csv").read_text() == "old"
    assert (folder / "tables/mine.csv").exists()


def test_a_folder_of_a_later_format_is_refused(copied):
    about = copied.file("a", "made_from/folder.json")
    about.write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="later clustory"):
        Folder(about.parents[1]).check_free_for(Plan("a", Dataset(path="a.csv")))


@pytest.mark.parametrize("companion", ["barcodes.tsv", "features.tsv"])
def test_the_files_beside_a_matrix_count_as_its_input(tmp_path, companion):
    scipy.io.mmwrite(tmp_path / "matrix.mtx", scipy.sparse.coo_array(np.eye(2)))
    for name in ("barcodes.tsv", "features.tsv"):
        (tmp_path / name).write_text("a\nb\n")
    assert tmp_path / companion in files_in(str(tmp_path / "matrix.mtx"))
