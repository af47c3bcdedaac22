import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from threadpoolctl import threadpool_limits

CHECKOUT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


class Project:
    """A user's folder, driven through the command line."""

    def __init__(self, folder):
        self.folder = folder

    def configure(self, datasets, **top_level):
        """A `path`, `metadata` or `assign` may be a frame, which is saved first."""
        saved = {}
        for name, settings in datasets.items():
            saved[name] = dict(settings)
            for key in {"path", "metadata", "assign"} & set(settings):
                saved[name][key] = self._saved(settings[key], f"{name}_{key}.csv")
        text = yaml.safe_dump({**top_level, "datasets": saved})
        (self.folder / "config.yaml").write_text(text, encoding="utf-8")
        return self

    def _saved(self, content, name):
        if not isinstance(content, pd.DataFrame):
            return str(content)
        text, file = content.to_csv(index=False).encode(), self.folder / name
        if not file.exists() or file.read_bytes() != text:
            file.write_bytes(text)
        return name

    def command(self, *arguments):
        where = ["-s", CHECKOUT / "Snakefile", "-d", self.folder]
        return [str(part) for part in (sys.executable, "-m", "snakemake", *arguments, *where)]

    def attempt(self, *arguments):
        return subprocess.run(
            self.command(*arguments), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def run(self, *arguments):
        """Returns what the terminal showed."""
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout[-4000:]
        return done.stdout

    def file(self, dataset, name):
        return self.folder / "results" / dataset / name

    def table(self, dataset, name):
        return pd.read_csv(self.file(dataset, f"tables/{name}.csv"), converters={"id": str})

    def json(self, dataset, name):
        return json.loads(self.file(dataset, name).read_text(encoding="utf-8"))

    def tables(self, dataset):
        return {file.name: file.read_bytes() for file in self.file(dataset, "tables").glob("*.csv")}


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Makes a project, in a folder with a space in its name, from its datasets' settings."""

    def make(datasets=None, **top_level):
        made = Project(tmp_path_factory.mktemp("my project "))
        return made.configure(datasets, **top_level) if datasets else made

    return make


@pytest.fixture(scope="session")
def blobs():
    """Makes points round `k` centres, and their labels from 1."""

    def make(rows, columns, k, seed=0, apart=4.0):
        rng = np.random.default_rng(seed)
        labels = rng.permutation(rows) % k
        points = rng.normal(size=(rows, columns)) + apart * rng.normal(size=(k, columns))[labels]
        return points, labels + 1

    return make


@pytest.fixture(params=["all pairs", "pruned"])
def either_search(request, monkeypatch):
    """The exact search of a small table, and then that of a large one."""
    if request.param == "pruned":
        monkeypatch.setattr("clustory.analysis.numerics.pruning.MIN_ROWS", 4)
        monkeypatch.setattr("clustory.analysis.numerics.pruning.MIN_PAIRS", 0)
        monkeypatch.setattr("clustory.analysis.numerics.pruning.MAX_SHARE", 0.9)
        monkeypatch.setattr("clustory.analysis.numerics.screening.POINTS_PER_TILE", 70)


@pytest.fixture(scope="session", autouse=True)
def one_library_thread():
    """As in a job."""
    with threadpool_limits(1):
        yield
