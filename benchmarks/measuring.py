"""Time a call or a whole run, and print the results."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from threadpoolctl import threadpool_limits

from clustory.cli.run import snakefile

Result = TypeVar("Result")

CORES = os.cpu_count() or 1
FINISHED = re.compile(r"finished in ([\d.]+) s, peak (\d+) MB, (\d+) MB declared")


@dataclass(frozen=True)
class Step:
    seconds: float  # without the job's start-up
    peak_mb: int
    declared_mb: int


@dataclass(frozen=True)
class Run:
    seconds: float
    steps: dict[str, Step]
    results: Path

    @property
    def peak_gb(self) -> float:
        return max(step.peak_mb for step in self.steps.values()) / 1000


def timed(work: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def timed_as_a_job(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """On every core, through our own threads alone."""
    with threadpool_limits(1):
        return timed(work, *arguments, threads=CORES)


def whole_run(folder: Path, table: Path, most_gb: float | None = None, **settings: Any) -> Run:
    """From the raw file to the finished report, in an empty folder."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    datasets = {"d": {"path": str(table.resolve()), **settings}}
    config = {"datasets": datasets, "max_memory_gb": most_gb}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "-s", snakefile(), "-d", folder]
    done, seconds = timed(subprocess.run, command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    steps = {
        log.stem: Step(float(found[1]), int(found[2]), int(found[3]))
        for log in sorted(folder.glob("results/d/logs/*.log"))
        if (found := FINISHED.search(log.read_text()))
    }
    return Run(seconds, steps, folder / "results/d")


def show(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
