"""Each feature through each door, at two sizes. A plain table of that size is the yardstick."""

import json
import logging
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import clustory
from benchmarks.inputs import counts_file
from benchmarks.measuring import show, timed
from clustory.cli.run import snakefile

VARIABLES, GENES, WARM_UP_ROWS = 30, 1000, 200
CELLS = "results/d/labelled.h5ad"
FEATURES: dict[str, dict[str, Any]] = {
    "plain": {"path": "plain.csv"},
    "categories": {"path": "mixed.csv", "categorical": "q*"},
    "missing": {"path": "gaps.csv"},
    "knn_impute": {"path": "gaps.csv", "missing": "neighbours"},
    "cosine": {"path": "plain.csv", "distance": "cosine"},
    "correlation": {"path": "plain.csv", "distance": "correlation"},
    "braycurtis": {"path": "amounts.csv", "distance": "braycurtis"},
    "jaccard": {"path": "amounts.csv", "distance": "jaccard"},
    "gower": {"path": "mixed.csv", "distance": "gower", "categorical": "q*"},
    "tables": {"tables": {"a": "plain.csv", "b": "amounts.csv"}},
    "remove": {"path": "plain.csv", "remove": "site"},
    "subset": {"path": "plain.csv", "subset": {"site": ["north", "south", "east"]}},
    "assign": {"path": "plain.csv", "assign": "gaps.csv"},
    "xlsx": {"path": "plain.xlsx"},  # every run writes one too
    "h5ad": {"path": "cells.h5ad"},  # with labelled.h5ad
}


def _write_inputs(folder: Path, rows: int) -> None:
    """Six groups of unequal size, with correlated variables and a small shift for each site."""
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(rows)
    group, site = rng.choice(6, rows, p=np.arange(1, 7) / 21), rng.integers(4, size=rows)
    factors = 2 * rng.normal(size=(6, 8))[group] + rng.normal(size=(rows, 8))
    values = factors @ rng.normal(size=(8, VARIABLES)) / 3 + rng.normal(size=(rows, VARIABLES))
    values += rng.normal(0, 0.5, (4, VARIABLES))[site]
    ids = pd.Index([f"s{row}" for row in range(rows)], name="id")
    numbers = pd.DataFrame(values.round(3), ids).add_prefix("x")
    words = pd.DataFrame(np.array([*"abcde"])[np.digitize(values, [-2, -1, 1, 2])], ids)
    tables = {
        "plain": numbers,
        "gaps": numbers.mask(rng.random(values.shape) < 0.1),
        "mixed": numbers.iloc[:, :20].join(words.iloc[:, 20:].add_prefix("q")),
        "amounts": pd.DataFrame(rng.poisson(np.exp(values / 2)), ids).add_prefix("taxon"),
    }
    for name, table in tables.items():
        table["site"] = np.array(["north", "south", "east", "west"])[site]
        table.to_csv(folder / f"{name}.csv")
    tables["plain"].to_excel(folder / "plain.xlsx")
    counts_file(folder, rows, GENES).replace(folder / "cells.h5ad")


def _call_library(settings: dict[str, Any], targets: list[str]) -> None:
    others = {name: value for name, value in settings.items() if name != "path"}
    found = clustory.analyse(settings.get("path"), **others)
    found.save("results/d")
    for target in targets:
        found.anndata().write_h5ad(target)


def _call_command(settings: dict[str, Any], targets: list[str]) -> None:
    """`clustory analyse`, or `clustory run` for a file that only the workflow makes."""
    if targets:
        return _run_module("clustory", "run", "all", *targets)
    words = [x if name == "path" else f"{name}={json.dumps(x)}" for name, x in settings.items()]
    return _run_module("clustory", "analyse", *words)


def _call_snakemake(_settings: dict[str, Any], targets: list[str]) -> None:
    _run_module("snakemake", "all", *targets, "--snakefile", str(snakefile()))


def _run_module(*words: str) -> None:
    done = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])


DOORS: dict[str, Callable[[dict[str, Any], list[str]], None]] = {
    "library": _call_library,
    "command": _call_command,
    "snakemake": _call_snakemake,
}


def _measure(folder: Path, feature: str, door: str) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds, and through the library the three steps that took most CPU."""
    starts = [("Read the table", time.process_time())]

    def note_step(record: logging.LogRecord) -> bool:
        if hasattr(record, "is_step"):
            starts.append((record.getMessage().partition(": ")[2], time.process_time()))
        return False

    log, settings = logging.getLogger("clustory"), FEATURES[feature]
    log.setLevel(logging.INFO)
    log.addFilter(note_step)
    with chdir(folder):
        for earlier in "results", ".snakemake":
            shutil.rmtree(earlier, ignore_errors=True)
        Path("config.yaml").write_text(json.dumps({"datasets": {"d": settings}}))
        before = sum(os.times()[:4])
        wall = timed(DOORS[door], settings, [CELLS] if feature == "h5ad" else [])[1]
        cpu = sum(os.times()[:4]) - before
    log.removeFilter(note_step)
    steps = pairwise([*starts, ("", time.process_time())]) if door == "library" else []
    slowest = sorted(((end - start, name) for (name, start), (_, end) in steps), reverse=True)
    return wall, cpu, "; ".join(f"{name} {seconds:.1f}" for seconds, name in slowest[:3])


def time_each(folder: Path, features: list[str], doors: list[str], rows: int) -> None:
    """On `rows` rows and on ten times as many, after a tiny run that loads what they need."""
    sizes, lines = (WARM_UP_ROWS, rows, 10 * rows), []
    for size in sizes:
        _write_inputs(folder / f"features_{size}", size)
    for feature, door in product(features, doors):
        _, small, large = (_measure(folder / f"features_{size}", feature, door) for size in sizes)
        pairs = zip(small[:2], large[:2], strict=True)
        lines.append(
            [feature, door, *(f"{a:.1f}, {b:.1f} ({b / a:.1f}x)" for a, b in pairs), large[2]]
        )
    both = f"at {rows:,} and {10 * rows:,} rows"
    show(["Feature", "Door", f"Seconds {both}", "CPU seconds", "Slowest steps"], lines)
    print("\nThe workflow's CPU seconds lack its last jobs, which no process waits for.")
