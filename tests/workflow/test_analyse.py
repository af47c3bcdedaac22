"""`clustory.analyse`, as a notebook uses it."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import anndata
import numpy as np
import pandas as pd
import pyarrow.csv
import pytest
from matplotlib.figure import Figure
from threadpoolctl import threadpool_info, threadpool_limits

import clustory
from clustory import UserError
from clustory.library.lazy import STAGES
from clustory.pipeline.folder import Folder

QUICK = {"embeddings": [], "resamples": 2}
LEAVES_NO_TRACE = """
import os, random, sys, warnings
import clustory
assert not {"numpy", "pandas", "pydantic"} & set(sys.modules)
import matplotlib, numpy as np, pyarrow, scipy.linalg, sklearn.cluster, threadpoolctl

def state():
    pools = {each["filepath"]: each["num_threads"] for each in threadpoolctl.threadpool_info()}
    randoms = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    return pools, randoms, dict(os.environ), dict(matplotlib.rcParams), pyarrow.cpu_count()

threadpoolctl.threadpool_limits(2)
matplotlib.use("svg")
matplotlib.rcParams["font.size"] = 31
before = state()
clustory.analyse(sys.argv[1], resamples=2, embeddings=["tsne", "ica"]).save(sys.argv[2])
assert state() == before and matplotlib.get_backend() == "svg"
"""


@pytest.fixture(scope="module")
def iris(checkout):
    return pd.read_csv(checkout / "data/iris.csv")


@pytest.fixture(scope="module")
def found(iris):
    return clustory.analyse(iris.rename(index="{:03}".format), k=3, scale="none", **QUICK)


def test_the_parts_have_their_documented_forms(found):
    assert found.verdict["k"] == 3 and list(found.labels.index[:2]) == ["000", "001"]
    assert found.table("kmeans").wcss[0] == pytest.approx(78.8514, abs=1e-4)
    assert found.table("matrix").shape == (150, 5) and isinstance(found.figure("scree"), Figure)
    assert found.notes and all(isinstance(note, str) for note in found.notes)


def test_every_kind_of_input_gives_the_files_answer_and_stays_as_it_was(iris, checkout):
    numbers = iris.drop(columns="species").rename(index=str)
    expected = list(clustory.analyse(checkout / "data/iris.csv", k=3).labels)
    for data in (numbers.copy(), numbers.to_numpy().copy(), anndata.AnnData(numbers.copy())):
        assert list(clustory.analyse(data, k=np.int64(3)).labels) == expected
        assert np.array_equal(getattr(data, "X", data), numbers)


def test_later_changes_to_the_inputs_do_not_reach_the_results(iris):
    table = iris.rename(index="f{}".format)
    sheet, new = pd.DataFrame({"bed": ["north", "south"] * 75}, table.index), table.copy()
    found = clustory.analyse(table, metadata=sheet, assign=new, k=range(2, 3), **QUICK)
    for frame in (table, sheet, new):
        frame.iloc[:, 0] = frame.iloc[0, 0]
    assert list(found.table("assigned").cluster) == list(found.labels)
    assert "bed" in set(found.table("associations").annotation)
    assert found.table("matrix").sepal_length.nunique() > 1


def test_each_part_is_computed_when_first_asked_for_and_once(iris):
    found = clustory.analyse(iris, k=3)
    found.table("pca_scores").iloc[:, 1] = 0
    assert found.table("pca_scores").PC1.std() > 1
    assert [name for name in STAGES if name in vars(found._analysis)] == [
        "table",
        "prepared",
        "pca",
    ]


def test_a_notebook_shows_the_findings_with_names_as_text(iris):
    found = clustory.analyse(iris.rename(columns={"species": "<b>$kind\x1b"}), k=3, **QUICK)
    assert "distinct groups" in repr(found) and "<b>$kind" in repr(found)
    assert "&lt;b&gt;$kind" in found._repr_html_() and "\x1b" not in repr(found)


@pytest.mark.parametrize(
    "mistake, words",
    [
        (lambda iris: clustory.analyse(iris, scale="z", kk=3), r"(?s)scale is 'z'.*kk .* 'k'"),
        (lambda iris: clustory.analyse(iris, k=777), "k is 777, but there are only 150"),
        (lambda iris: clustory.analyse(iris, results="x"), "setting of the workflow"),
        (lambda iris: clustory.analyse(iris, threads=0), "threads is 0"),
        (lambda iris: clustory.analyse(), "path"),
        (lambda iris: clustory.analyse({"a": 1}), "DataFrame"),
        (lambda iris: clustory.analyse("absent.csv"), "no such file"),
        (lambda iris: clustory.analyse(iris).table("profile"), "Did you mean 'profiles'"),
        (lambda iris: clustory.analyse(iris).figure("assigned"), "should be one of"),
    ],
)
def test_a_mistake_is_refused_with_advice(iris, mistake, words):
    with pytest.raises(UserError, match=words):
        mistake(iris)


def test_saving_replaces_our_files_and_never_the_users(found, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UserError, match=r"no run of clustory made \(report\.html\)"):
        found.save(tmp_path)
    (tmp_path / "report.html").rename(tmp_path / "notes.txt")
    found.save(tmp_path)
    one_variable = pd.DataFrame({"x": np.random.default_rng(0).normal(size=9)})
    clustory.analyse(one_variable, hierarchy={"linkage": "single"}, **QUICK).save(tmp_path)
    assert len(pd.read_csv(tmp_path / "tables/clusters.csv")) == 9
    assert [file.name for file in (tmp_path / "outdated").rglob("*.*")] == ["tree_ward.csv"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_callers_threads_random_state_and_matplotlib_stay_as_they_were(checkout, tmp_path):
    command = [sys.executable, "-c", LEAVES_NO_TRACE, checkout / "data/cars.csv", tmp_path]
    subprocess.run(command, check=True, cwd=checkout / "workflow")


def test_calls_from_two_threads_leave_the_callers_blas_threads(found):
    def limits():
        return [each["num_threads"] for each in threadpool_info()]

    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = limits()
        list(pool.map(found.figure, ["scree", "biplot"] * 3))
        assert limits() == before


def test_a_folder_that_another_run_holds_is_refused(found, tmp_path):
    with Folder(tmp_path).lock(), pytest.raises(UserError, match="another run is writing"):
        found.save(tmp_path)
    assert not (tmp_path / "tables").exists()


@pytest.mark.parametrize(
    "code, words", [(errno.ENOSPC, "the disk is full"), (errno.EROFS, "cannot write to there")]
)
def test_a_full_or_read_only_disk_is_one_line(found, tmp_path, monkeypatch, code, words):
    def fail(*_, **__):
        raise OSError(code, "no", "there")

    monkeypatch.setattr(pyarrow.csv, "write_csv", fail)
    with pytest.raises(UserError, match=words):
        found.save(tmp_path)
