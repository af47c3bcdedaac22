"""From the raw file to the finished report."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.inputs import cells_file, events_file
from benchmarks.measuring import Run, show, timed, whole_run
from clustory.runner import store

# Each stage of the plain script, and the starts of the names of the jobs that do its work.
STAGES = {
    "read": ("read",),
    "prepare": ("scale",),
    "kmeans": ("kmeans",),
    "tree": ("tree",),
    "tsne": ("neighbours", "tsne"),
    "figures": ("figures",),
}
AS_THE_SCRIPT: dict[str, Any] = {
    "k": 20,
    "scale": "zscore",
    "space": "full",
    "hierarchy": {"linkage": "average"},
}


def _plain_script(table: Path) -> dict[str, Any]:
    tree = table.with_suffix(".tree.npy")
    command = [sys.executable, Path(__file__).with_name("plain_script.py"), table, tree]
    output, seconds = timed(subprocess.check_output, command)
    return {**json.loads(output), "seconds": seconds, "tree": np.load(tree)}


def _fill_caches(folder: Path) -> None:
    """Kernels are compiled, and fonts listed, once for each installation."""
    whole_run(folder / "warm", cells_file(folder, 11_000, 60), k=20)


def _by_stage(run: Run) -> list[str]:
    times = [
        sum(step.seconds for name, step in run.steps.items() if name.startswith(jobs))
        for jobs in STAGES.values()
    ]
    rest = sum(step.seconds for step in run.steps.values()) - sum(times)
    return [f"{value:.1f}" for value in (*times, rest, run.seconds, run.peak_gb)]


def _show_stages(columns: dict[str, list[str]]) -> None:
    names = [*STAGES, "all other jobs", "whole run", "peak GB"]
    show(["Seconds", *columns], list(zip(names, *columns.values(), strict=True)))


def against_the_plain_script(folder: Path) -> None:
    _fill_caches(folder)
    table = cells_file(folder, 15_604, 1_951)
    peer = _plain_script(table)
    default = whole_run(folder / "default", table, k=20)
    full = whole_run(folder / "full", table, **AS_THE_SCRIPT)
    theirs = [f"{peer['stages'][stage]:.1f}" for stage in STAGES]
    theirs += ["", f"{peer['seconds']:.1f}", f"{peer['peak_gb']:.1f}"]
    _show_stages({"Plain script": theirs, "Defaults": _by_stage(default), "Full": _by_stage(full)})

    tree = pd.read_csv(full.results / "tables/tree_average.csv").to_numpy()
    wcss = pd.read_csv(full.results / "tables/kmeans.csv").wcss[0]
    print(f"\nFaster by {peer['seconds'] / default.seconds:.1f}x with the defaults.")
    print(f"Faster by {peer['seconds'] / full.seconds:.1f}x in the full space, where the WCSS is")
    print(f"{wcss / peer['wcss']:.4f} of the script's, and the trees' entries differ by at most")
    print(f"{np.abs(tree - peer['tree']).max():.0e}.")


def a_small_table(folder: Path) -> None:
    _fill_caches(folder)
    table = cells_file(folder, 150, 10)
    analyse = [sys.executable, "-m", "clustory", "analyse", table.name]
    ways = {
        "Plain script": lambda: _plain_script(table)["seconds"],
        "clustory analyse": lambda: timed(subprocess.check_output, analyse, cwd=folder)[1],
        "snakemake": lambda: whole_run(folder / "small", table).seconds,
    }
    medians = np.median([[way() for way in ways.values()] for _ in range(3)], axis=0)
    rows = [[x, f"{t:.1f}", f"{t / medians[0]:.2f}"] for x, t in zip(ways, medians, strict=True)]
    show(["Way", "Seconds, median of 3", "Times the script's"], rows)


def a_million_rows(folder: Path) -> None:
    _fill_caches(folder)
    runs = {
        f"{rows:,} x 50": whole_run(
            folder / f"rows_{rows}", cells_file(folder, rows, 50, "parquet")
        )
        for rows in (100_000, 1_000_000)
    }
    _show_stages({name: _by_stage(run) for name, run in runs.items()})
    small, large = runs.values()
    print(f"\nTen times the rows take {large.seconds / small.seconds:.1f}x the time.")
    shares = [step.declared_mb / step.peak_mb for step in large.steps.values()]
    heavy = [step.declared_mb / step.peak_mb for step in large.steps.values() if step.peak_mb > 500]
    print(f"Declared over peak memory: from {min(shares):.1f}x; over 500 MB, to {max(heavy):.1f}x.")
    for name, run in runs.items():
        text = store.load(run.results / "work/neighbours").notes[0].text
        print(
            f"{name}: a page of {(run.results / 'report.html').stat().st_size / 1e6:.1f} MB. {text}"
        )


def ten_million_rows(folder: Path) -> None:
    _fill_caches(folder)
    run = whole_run(folder / "events", events_file(folder, 10, 30), most_gb=8)
    jobs = [[name, *vars(step).values()] for name, step in run.steps.items()]
    show(["Job", "Seconds", "Peak MB", "Declared MB"], jobs)
    found = pd.read_csv(run.results / "tables/labelled.csv", usecols=["type", "cluster"])
    ari = adjusted_rand_score(found["type"].factorize()[0], found["cluster"])
    print(f"\n{run.seconds:.0f} s and {run.peak_gb:.1f} GB, with an ARI of {ari:.2f}.")
