"""`clustory assign`, and the same in a notebook."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clustory
from clustory import UserError
from clustory.cli.assign import assign_file
from clustory.files import write_file
from clustory.pipeline.model_file import model_bytes

FORMAT_1 = Path(__file__).parent / "model_format_1"


@pytest.fixture(scope="module")
def penguins(checkout):
    return pd.read_csv(checkout / "data/penguins.csv", dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def found(checkout):
    return clustory.analyse(checkout / "data/penguins.csv", k=3, names={2: "=Gentoo"})


@pytest.fixture
def model(found, tmp_path):
    return saved(found, tmp_path)


def saved(found, folder):
    write_file(folder / "model.clustory", model_bytes(found._analysis.model))
    return folder / "model.clustory"


def test_the_command_gives_the_rows_back_with_numbers_and_names(found, model, penguins, tmp_path):
    new = penguins.iloc[::-1, ::-1].rename(columns=str.upper).assign(code="007", cluster="mine")
    new.to_csv(tmp_path / "new.txt", sep="\t", index=False)
    words = ["assign", "model.clustory", "new.txt", "--output", "out/new.csv", "separator=tab"]
    shown = subprocess.check_output([sys.executable, "-m", "clustory", *words], cwd=tmp_path)
    assert shown.startswith(b"Wrote 344 rows to out/new.csv, 342 of them in a cluster.")
    assert b"=Gentoo: 36.0% (36.0%)" in shown
    out = pd.read_csv(tmp_path / "out/new.csv", dtype=str, keep_default_na=False)
    assert list(out) == [
        *new.columns[:-1],
        "cluster (original)",
        "cluster",
        "cluster_name",
        "confidence",
    ]
    assert np.array_equal(out.iloc[:, :-3], new)
    assert [int(label) for label in out.cluster[::-1] if label] == list(found.labels)
    names = dict(zip(out.cluster, out.cluster_name, strict=True))
    assert names == {"": "", "1": "1", "2": "'=Gentoo", "3": "3"}


@pytest.mark.parametrize(
    "settings",
    [{"k": 3}, {}, {"use": "species"}, {"k": 3, "distance": "gower"}, {"k": 3, "space": 2}],
)
def test_the_file_the_results_and_the_setting_agree(checkout, tmp_path, settings):
    birds = pd.read_csv(checkout / "data/penguins.csv").sample(frac=1, random_state=0)
    old, new = birds[::2].reset_index(drop=True), birds[1::2].reset_index(drop=True)
    new.loc[0, "body_mass_g"] = 40_000
    found = clustory.analyse(old, assign=new, **settings)
    placed = clustory.assign(saved(found, tmp_path), new)
    pd.testing.assert_frame_equal(placed, found.assign(new))
    pd.testing.assert_frame_equal(placed.iloc[:, :-3], new)
    assert placed.cluster.astype(float).equals(found.table("assigned").cluster)
    assert pd.isna(placed.cluster[0]) and placed.cluster.notna().mean() > 0.9


def test_new_samples_in_columns_get_a_row_each(tmp_path):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(2, 50, size=(300, 2))[:, np.arange(24) % 2])
    genes = pd.DataFrame(counts, [f"g{n}" for n in range(300)]).add_prefix("mouse")
    found = clustory.analyse(genes.iloc[:, :21], k=2, observations="columns", exclude="mouse20")
    new = genes.iloc[::-1, 20:].rename(index=str.upper)
    placed = clustory.assign(saved(found, tmp_path), new)
    assert placed[["id", "cluster"]].values.tolist() == [
        ["mouse21", 2],
        ["mouse22", 1],
        ["mouse23", 2],
    ]
    assert "mouse" not in repr(found._analysis.model)


def test_a_removed_batch_comes_from_the_new_rows_sample_sheet(tmp_path):
    group, plate = np.arange(60) % 2, np.arange(60) % 3
    values = np.random.default_rng(0).normal(size=(60, 4)) + np.c_[group, group, plate, plate] * 20
    data = pd.DataFrame(values, [f"s{n}" for n in range(60)], list("abcd"))
    about = pd.DataFrame({"plate": np.array(list("xyz"))[plate]}, data.index)
    found = clustory.analyse(data[:48], metadata=about, remove="plate", scale="none", k=2)
    placed = clustory.assign(saved(found, tmp_path), data[48:], metadata=about)
    assert list(placed.cluster) == [1, 2] * 6
    with pytest.raises(UserError, match="effect of plate was removed"):
        found.assign(data[48:])


def test_a_precomputed_matrix_places_no_rows(tmp_path):
    line = np.arange(12.0) ** 2
    found = clustory.analyse(abs(line - line[:, None]), distance="precomputed", k=2)
    assert list(found.table("labelled").cluster) == list(found.labels)
    with pytest.raises(UserError, match="precomputed"):
        clustory.assign(saved(found, tmp_path), pd.DataFrame({"x": [1.0]}))


def test_new_rows_may_repeat_an_id(tmp_path, checkout):
    iris = (
        pd.read_csv(checkout / "data/iris.csv").rename(index="f{}".format).reset_index(names="id")
    )
    found = clustory.analyse(iris, k=3)
    placed = found.assign(iris.iloc[[0, 0, 120]].reset_index(drop=True))
    assert list(placed.cluster) == list(found.labels[["f0", "f0", "f120"]])


def test_a_model_of_format_1_always_opens(tmp_path):
    """Never make this model again: it stands for those that users have kept."""
    assign_file(FORMAT_1 / "model.clustory", FORMAT_1 / "new.csv", tmp_path / "out.csv", [], 1)
    out = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert list(out.cluster_name) == list(out.expected)
    assert list(out.cluster) == ["1", "2", "1", "2", "1", "", ""]
    assert list(out.confidence.astype(float) > 0.5) == list(out.cluster != "")


def test_the_output_never_replaces_an_input_or_a_folder(model, penguins, tmp_path):
    new, link = tmp_path / "new.csv", tmp_path / "link.csv"
    penguins.to_csv(new, index=False)
    link.symlink_to(new)
    before = new.read_bytes(), model.read_bytes()
    for output in (new, model, link, tmp_path / "." / "absent" / ".." / "new.csv"):
        with pytest.raises(UserError, match="is an input"):
            assign_file(model, new, output, [], 1)
    for output in (tmp_path, tmp_path / "absent" / "..", tmp_path / "out.xlsx"):
        with pytest.raises(UserError, match="not a CSV file"):
            assign_file(model, new, output, [], 1)
    with pytest.raises(UserError, match="cannot be written"):
        assign_file(model, new, new / "out.csv", [], 1)
    assert (new.read_bytes(), model.read_bytes()) == before


@pytest.mark.parametrize(
    "mistake, words",
    [
        (lambda model, new: clustory.assign(model, new.drop(columns="body_mass_g")), "lacks 1 v"),
        (lambda model, new: clustory.assign(model, new, k=2), "should be one of"),
        (lambda model, new: clustory.assign(model, new, decimal="x"), "decimal"),
        (lambda model, new: clustory.assign(model, "absent.csv"), "no such file"),
        (lambda model, new: clustory.assign(new, model), "path of a model"),
        (lambda model, new: clustory.assign(model, None), "DataFrame"),
    ],
)
def test_a_mistake_is_refused_with_advice(model, penguins, mistake, words):
    with pytest.raises(UserError, match=words):
        mistake(model, penguins)
