"""The workflow as users meet it: its files, its reruns and its last lines."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

import clustory

TABLES = [f"results/iris/tables/{name}.csv" for name in ("observations", "clusters")]


@pytest.fixture(scope="module")
def settings(checkout):
    iris = pd.read_csv(checkout / "data/iris.csv")
    iris.insert(0, "flower", [f"{number:03}" for number in range(150)])
    sheet = pd.DataFrame({"flower": iris.flower, "bed": ["north", "south"] * 75})
    sheet = sheet.assign(days=range(150), wilted=["yes", "no", "yes"] * 50)
    return {
        "path": iris,
        "observations": "rows",
        "id": "flower",
        "scale": "none",
        "metadata": sheet,
        "outcomes": "bed",
        "survival": {"time": "days", "event": "wilted"},
        "contrasts": [1, 2],
        "assign": checkout / "data/iris.csv",
    }


@pytest.fixture(scope="module")
def finished(project, settings):
    made = project({"iris": settings})
    made.terminal = made.run("--cores", "2")
    return made


def planned(project):
    """The rules that a dry run would start."""
    return set(re.findall(r"^ *(?:local)?rule (\w+):", project.run("--dry-run"), re.M)) - {"all"}


def test_a_run_ends_with_the_verdict_and_the_report(finished):
    last = "\n".join(finished.terminal.splitlines()[-25:])
    assert "iris: distinct groups" in last and "results/iris/report.html" in last


@pytest.mark.parametrize("name", ["report.html", "provenance.json"])
def test_what_is_sent_on_names_files_but_not_their_folders(finished, checkout, name):
    text = finished.file("iris", name).read_text(encoding="utf-8")
    assert "iris.csv" in text and str(checkout) not in text


def test_one_process_writes_the_same_bytes(finished, checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(finished.folder)
    given = yaml.safe_load(Path("config.yaml").read_text())["datasets"]["iris"]
    clustory.analyse(given.pop("path"), threads=1, **given).save(tmp_path / "iris")

    def published(folder):
        parts = ["*.*", "tables/*", "figures/*"]
        return {file.name: file.read_bytes() for part in parts for file in folder.glob(part)}

    ours, theirs = published(tmp_path / "iris"), published(finished.file("iris", ""))
    assert set(ours) == set(theirs) > {"report.html", "results.xlsx", "assigned.csv", "scree.pdf"}
    assert not [name for name in ours if ours[name] != theirs[name]]


def test_the_tables_keep_ids_and_order(finished):
    clusters, verdict = finished.table("iris", "clusters"), finished.json("iris", "verdict.json")
    assert list(clusters.id[:2]) == ["000", "001"]
    assert list(clusters.cluster) == list(clusters[verdict["partition"]])
    assert list(finished.table("iris", "assigned").cluster) == list(clusters.cluster)
    assert {"species", "bed"} <= set(finished.table("iris", "associations").annotation)


def test_provenance_names_the_input_and_the_versions(finished):
    provenance = finished.json("iris", "provenance.json")
    digest = hashlib.sha256((finished.folder / "iris_path.csv").read_bytes()).hexdigest()
    assert provenance["inputs"]["iris_path.csv"] == digest
    assert provenance["packages"]["pandas"] == pd.__version__
    assert provenance["settings"]["scale"] == "none"


def test_cores_and_shards_change_no_byte(project, settings, finished):
    sharded = project({"iris": settings}, shards=2)
    sharded.run(*TABLES, "--cores", "1")
    tables = sharded.tables("iris")
    assert {"clusters.csv", "tsne.csv", "stability.csv", "k_search.csv"} <= set(tables)
    assert tables.items() <= finished.tables("iris").items()


@pytest.mark.parametrize(
    "change, reruns, spared",
    [
        (
            {"tsne": {"perplexity": 10}},
            {"tsne", "report"},
            {"neighbours", "candidates", "scale"},
        ),
        ({"k": 4}, {"kmeans", "candidates"}, {"tree", "neighbours", "tsne", "scale"}),
        ({"k": 777}, {"kmeans"}, {"scale", "tree"}),
        (
            {"figures": {"formats": "svg"}},
            {"figures", "report"},
            {"kmeans", "tsne", "scale"},
        ),
        ({"metadata": None}, {"annotations", "rand"}, {"read", "kmeans", "tsne"}),
        ({"scale": "zscore"}, {"scale", "tree"}, {"read"}),
    ],
)
def test_a_change_reruns_only_its_branch(finished, settings, change, reruns, spared):
    rules = planned(finished.configure({"iris": settings | change}))
    finished.configure({"iris": settings})
    assert reruns <= rules and not spared & rules


def test_a_new_dataset_reruns_nothing_old(finished, settings):
    finished.configure({"iris": settings, "new": {"path": "iris_path.csv"}})
    planned_for = set(re.findall(r"wildcards: dataset=(\w+)", finished.run("--dry-run")))
    finished.configure({"iris": settings})
    assert planned_for == {"new"}


def test_each_dataset_may_have_its_own_figures_and_formats(project, checkout):
    cars = {"path": checkout / "data/cars.csv"}
    others = {"b": {"distance": "cosine"}, "c": {"figures": {"formats": "svg"}}}
    made = project({"a": cars} | {name: cars | own for name, own in others.items()})
    assert {"figures", "figures_2", "figures_3"} <= planned(made)


def test_a_file_replaced_by_an_older_one_is_read_again(project, settings):
    made = project({"d": {"path": settings["path"]}})
    made.run("results/d/tables/matrix.csv")
    made.configure({"d": {"path": settings["path"][:100]}})
    os.utime(made.folder / "d_path.csv", (0, 0))
    made.run("results/d/tables/matrix.csv")
    assert len(made.table("d", "matrix")) == 100


def test_bad_datasets_get_a_line_each_and_do_not_stop_the_good_one(project, checkout):
    cars = {"path": checkout / "data/cars.csv"}
    made = project({"good": cars, "greedy": cars | {"k": 77}, "lost": {"path": "nowhere.csv"}})
    done = made.attempt("verdicts")
    last = "\n".join(done.stdout.splitlines()[-10:])
    assert done.returncode != 0 and made.file("good", "verdict.json").exists()
    assert "greedy: k is 77, but there are only 9" in last and re.search(
        "lost: .*nowhere.csv", last
    )
    assert "Traceback" not in done.stdout and list(made.tables("greedy")) == ["quality.csv"]


def test_a_mistaken_setting_is_one_line_before_any_job(project):
    made = project({"d": {"path": "a.csv", "scael": "none"}})
    done = made.attempt()
    assert done.returncode != 0 and "Did you mean 'scale'?" in done.stdout.splitlines()[-1]
    assert not (made.folder / "results").exists()


def test_a_storage_provider_is_refused_in_one_line(project):
    made = project({"d": {"path": "a.csv"}})
    done = made.attempt("--default-storage-provider", "fs", "--default-storage-prefix", "far")
    assert done.returncode and "storage provider cannot" in done.stdout.splitlines()[-1]


def test_one_file_needs_no_config(project, checkout):
    made = project()
    made.run("results/cars/tables/pca_variance.csv", "--config", f"data={checkout}/data/cars.csv")
    variance = list(made.table("cars", "pca_variance").variance)
    assert variance == pytest.approx([3.003031, 0.819505, 0.574486, 0.102977], abs=1e-6)


def test_as_a_module_on_a_table_that_the_host_makes(project, checkout):
    made = project()
    (made.folder / "Snakefile").write_text(f"""
rule mine:
    output: touch("mine.txt")

module clustory:
    snakefile: "{checkout}/Snakefile"
    config: {{"results": "clustered", "datasets": {{"cars": {{"path": "made.csv"}}}}}}

use rule * from clustory as clustory_*

rule make_table:
    output: "made.csv"
    shell: "cp '{checkout}/data/cars.csv' {{output}}"

import psutil
assert not psutil.Process().children(), "a module's jobs cannot use the preloader"
""")
    command = [sys.executable, "-m", "snakemake", "clustered/cars/tables/pca_scores.csv", "-c1"]
    subprocess.run(command, cwd=made.folder, check=True)
    assert len(pd.read_csv(made.folder / "clustered/cars/tables/pca_scores.csv")) == 9
    again = subprocess.run(command, cwd=made.folder, check=True, capture_output=True, text=True)
    assert "Nothing to be done" in again.stderr + again.stdout
    subprocess.run([sys.executable, "-m", "snakemake", "-c1"], cwd=made.folder, check=True)
    assert (made.folder / "mine.txt").exists() and not (
        made.folder / "clustered/cars/report.html"
    ).exists()
