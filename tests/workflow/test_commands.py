"""What `clustory analyse` and `clustory run` show, and what they rely on in Snakemake."""

import subprocess
import sys

import pandas as pd
import pytest

from clustory.cli.run import settings_among

QUICK = ["embeddings=[]", "resamples=2", "figures.formats=png"]
PROBE = """
import threading
from clustory.runner.internals import Internals

seen = Internals(workflow)
seen.limit_resource("turns", 1)
seen.default_cores(2)

rule all:
    input: "a/done", "b/done"

rule work:
    output: "{dataset}/done"
    resources: turns=1
    shell: "mkdir one && sleep 0.3 && rmdir one && [ {wildcards.dataset} = a ] && touch {output}"

onstart:
    print("own", seen.jobs_have_own_packages, "cluster", seen.uses_cluster(), "cores", seen.cores())
    print("made", seen.is_made_by_a_rule("c/done"), seen.is_made_by_a_rule("c/other"))
    print("plain", seen.is_module, seen.only_touches, seen.has_storage_provider)
    print("before", *sorted(seen.unfinished_datasets()))

onerror:
    print("after", *seen.unfinished_datasets())
    seen.stop_scheduling()
    timers = [each for each in threading.enumerate() if isinstance(each, threading.Timer)]
    print("waiting", sum(not each.finished.is_set() for each in timers))
"""


@pytest.fixture
def clustory(tmp_path, checkout):
    cars = pd.read_csv(checkout / "data/cars.csv")
    cars.assign(**{"010": list("abcdefghi")}).to_csv(tmp_path / "cars.csv", index=False)

    def command(*words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "clustory", *words], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    return command


@pytest.mark.parametrize("start", [["analyse", "cars.csv"], ["run", "--config", "data=cars.csv"]])
def test_a_run_shows_progress_then_the_findings_and_the_report(clustory, tmp_path, start):
    done = clustory(*start, "k=3", "id=010", *QUICK)
    first, *findings, last = done.stdout.splitlines()
    assert first.startswith("cars: too few observations") and "3 clusters" in " ".join(findings)
    assert last == "  Report: results/cars/report.html"
    assert done.stderr and all(" steps" in line for line in done.stderr.splitlines())
    assert list(pd.read_csv(tmp_path / "results/cars/tables/clusters.csv").id) == list("abcdefghi")

    failed = clustory(*start, "k=77", *QUICK, status=1)
    assert failed.stderr.splitlines()[-1].startswith("Error in dataset cars: k is 77")
    assert not failed.stdout and not (tmp_path / "results/cars/report.html").exists()


def test_forks_write_the_same_bytes_as_one_process(clustory, tmp_path):
    for cores in "12":
        clustory("analyse", "cars.csv", f"results={cores}", "-c", cores, "resamples=2")
    files = [file.relative_to(tmp_path / "1") for file in tmp_path.glob("1/cars/[ft]*/*")]
    assert len(files) > 55
    for file in files:
        assert (tmp_path / "1" / file).read_bytes() == (tmp_path / "2" / file).read_bytes(), file


def test_a_sample_sheet_in_parquet_keeps_its_types_beside_a_text_file(clustory, tmp_path):
    ids = pd.Series(list("abcdefghi"), dtype="string[pyarrow]")
    dose = pd.array([1, None, 3, 1, 2, 3, 1, 2, 8], "Int64")
    pd.DataFrame({"id": ids, "dose": dose}).to_parquet(tmp_path / "sheet.parquet")
    clustory("analyse", "cars.csv", "id=010", "metadata=sheet.parquet", "-c", "2", *QUICK)
    assert "dose" in set(pd.read_csv(tmp_path / "results/cars/tables/associations.csv").annotation)


def test_run_passes_options_on_and_says_when_all_is_done(clustory):
    words = ["run", "data=cars.csv", "results/cars/tables/quality.csv"]
    assert "rule read" in clustory(*words, "--dry-run").stdout
    assert "rule read" in clustory(*words, "--verbose").stderr
    assert clustory(*words).stdout == "Everything is up to date.\n"


@pytest.mark.parametrize(
    "words, settings",
    [
        ("k=3 verdicts -n scale=none --cores 2 kmeans.k=4", ["k=3", "scale=none", "kmeans.k=4"]),
        ("--resources mem_mb=900 k=3", ["k=3"]),
        ("--set-threads scale=2 kmeans=2 -n k=3", ["k=3"]),
    ],
)
def test_a_setting_may_follow_an_option(words, settings):
    found, others = settings_among(words.split())
    assert found == settings and others == [word for word in words.split() if word not in settings]


def test_runs_help_is_our_own_and_its_mistakes_come_alone(clustory):
    assert len(clustory("run", "--help").stdout.splitlines()) < 25
    said = clustory("run", "data=cars.csv", "k=1", "scal=none", status=1).stderr.splitlines()
    assert len(said) == 3 and said[0] == "Error: 2 things need a change:"


def test_analyse_leaves_no_folder_for_a_mistyped_file(clustory, tmp_path):
    assert "Did you mean cars.csv?" in clustory("analyse", "car.csv", status=1).stderr
    assert not (tmp_path / "results").exists()


def test_snakemakes_undocumented_attributes_mean_what_we_assume(tmp_path):
    (tmp_path / "Snakefile").write_text(PROBE)
    command = [sys.executable, "-m", "snakemake", "--keep-going"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    said = [
        "own False cluster False cores 2",
        "made True False",
        "plain False False False",
        "before a b",
        "after b",
    ]
    assert done.stdout.splitlines() == [*said, "waiting 0"] and "File exists" not in done.stderr


def test_a_small_table_is_clustered_before_the_late_libraries_are_needed(checkout):
    code = """
import sys
from clustory.cli import analyse as cli
settings = cli.load_settings({"data": sys.argv[1]})
cli.compute_all(cli.Analysis(cli.Plan.of(settings, "iris")), before=cli.FIRST_LATE_STAGE)
assert not {"scipy.stats", "sklearn", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, checkout / "data/iris.csv"], check=True)
