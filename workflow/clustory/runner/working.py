"""The work of one job: its dataset's plan and records, its log, and one line if it fails."""

import logging
import resource
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from clustory.errors import ERROR_PREFIX, explain
from clustory.files import KNOWN_CHECKSUMS
from clustory.machine import collect_less_garbage
from clustory.pipeline import feasibility
from clustory.pipeline.folder import Folder
from clustory.pipeline.plan import Plan
from clustory.pipeline.recipes import Recipes
from clustory.pipeline.run import Run
from clustory.runner import store
from clustory.runner.job import Job
from clustory.runner.resources import load_shape


def work(job: Job) -> int:
    """Make the job's outputs, and return its exit status."""
    where = job["dataset"] or job["rule"]
    log = _start_log(job["log"], where)
    collect_less_garbage()
    started = time.perf_counter()
    try:
        log.debug("%s started, with %d threads", job["rule"], job["threads"])
        _make_outputs(job) if job["dataset"] else _make_index(job)
        costs = time.perf_counter() - started, _peak_mb(), job["mem_mb"]
        log.debug("finished in %.2f s, peak %.0f MB, %s MB declared", *costs)
    except Exception as error:
        line = f"{ERROR_PREFIX}{where}: {explain(error, job['rule'], job['log'])}"
        log.debug("failed\n%s%s", traceback.format_exc(), line)
        print(line, file=sys.stderr, flush=True)
        return 1
    return 0


def _make_outputs(job: Job) -> None:
    orders, log = job["orders"], Path(job["log"])
    KNOWN_CHECKSUMS.update(orders["checksums"])
    plan, folder = Plan.from_json(orders["plan"]), Folder(log.parents[1])
    # The Snakefile has done this, unless it is a module, whose handlers Snakemake ignores.
    folder.open(plan, orders["fingerprints"])
    recipes = Recipes(plan)
    outputs = [Path(file).relative_to(folder.path).as_posix() for file in job["outputs"]]
    records = [path for path in outputs if recipes[path].stage in job["stages"]]
    if "work/table" not in records and (shape := load_shape(folder.path)):
        feasibility.check_analysis(shape, plan)

    def stored(path: str) -> Any:
        return None if path in records else store.load(folder.path / path)

    run = Run(recipes, job["threads"], stored)
    folder.note_made(log.stem, dict.fromkeys(outputs, ""))  # in case this job is killed
    with ThreadPoolExecutor(1) as saver:  # a large record is written while the next is made
        saves = [
            saver.submit(store.save, folder.path / path, run.record(path), run.threads)
            for path in records
        ]
        run.write([path for path in outputs if path not in records], folder.path)
    for each in saves:
        each.result()
    folder.note_made(log.stem, {path: orders["fingerprints"][path] for path in outputs})
    folder.drop_replaced()


def _make_index(job: Job) -> None:
    from clustory.report.index import write_index

    write_index(Path(job["outputs"][0]).parent, job["orders"])


def _start_log(path: str, where: str) -> logging.Logger:
    """Everything goes to the file, and progress to the terminal as well."""
    logging.raiseExceptions = False  # on a full disk, logging would hide the job's own error
    logging.basicConfig(
        filename=path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.captureWarnings(True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(f"{where}: %(message)s"))
    log = logging.getLogger("clustory")
    log.setLevel(logging.DEBUG)
    log.addHandler(terminal)
    return log


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
