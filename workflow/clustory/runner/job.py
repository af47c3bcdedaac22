"""What goes round every script: a log, the folder's books, and one line if it fails."""

import logging
import os
import resource
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from clustory.analysis.numerics import mapped
from clustory.errors import ERROR_PREFIX, UserError, explain
from clustory.files import KNOWN_CHECKSUMS
from clustory.logs import start_log
from clustory.machine import ONE_LIBRARY_THREAD, one_blas_thread, tune_memory
from clustory.pipeline import feasibility
from clustory.pipeline.folder import Folder
from clustory.pipeline.plan import NOT_ASKED_FOR, Plan
from clustory.reading.sources import sources_among
from clustory.runner.resources import UNREAD, load_shape


class Snakemake(Protocol):
    """The object that Snakemake gives a script, with what the script's rule names."""

    input: Any
    output: Any
    params: Any
    wildcards: Any
    resources: Any
    log: Any
    threads: int
    rule: str


@contextmanager
def job() -> Iterator[Snakemake]:
    """Run a script's step. A failure prints one line, and its traceback goes to the rule's log."""
    snakemake: Snakemake = sys.modules["__main__"].snakemake
    where = snakemake.wildcards.get("dataset") or snakemake.rule
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(f"{where}: %(message)s"))
    os.environ.update(ONE_LIBRARY_THREAD)  # for the libraries that are still to be loaded
    tune_memory()
    log, started = logging.getLogger("clustory"), time.perf_counter()
    try:
        start_log(Path(snakemake.log[0]), terminal)
        log.debug("%s started, with %d threads", snakemake.rule, snakemake.threads)
        with _in_its_folder(snakemake), one_blas_thread():
            yield snakemake
    except Exception as error:
        prefix = ERROR_PREFIX if snakemake.wildcards.get("dataset") else "Error in "
        line = f"{prefix}{where}: {explain(error, snakemake.rule, snakemake.log[0])}"
        log.debug("failed\n%s%s", traceback.format_exc(), line)
        sys.exit(line)
    costs = time.perf_counter() - started, _peak_mb(), snakemake.resources.get("mem_mb")
    log.debug("finished in %.2f s, peak %.0f MB, %s MB declared", *costs)


@contextmanager
def _in_its_folder(snakemake: Snakemake) -> Iterator[None]:
    """Refuse what the machine cannot do, and leave the job's trace. See runner/reruns.py."""
    if not (config := snakemake.params.get("job_config")):  # it covers several datasets
        yield
        return
    KNOWN_CHECKSUMS.update(config["checksums"])
    plan, folder = Plan.from_json(config["plan"]), Folder(Path(config["folder"]))
    if any(param == NOT_ASKED_FOR for param in snakemake.params):
        raise UserError(f"its settings do not ask for {snakemake.output[-1]}.")
    if config["stale"] is not None:
        with folder.lock(wait=True):
            folder.open(plan, config["stale"])
    for source in sources_among(snakemake.params):
        feasibility.check_reading(source, plan)
    if (shape := load_shape(folder.path)) != UNREAD:
        feasibility.check_analysis(shape, plan)
    trace = {
        "output": [os.path.relpath(path, folder.path) for path in snakemake.output],
        "input": config["input"],
        "wildcards": dict(snakemake.wildcards.items()),
        "digest": snakemake.params.digest,
        "started": time.time(),
    }
    # Snakemake deletes the outputs of a job that fails, so the trace never vouches for those.
    folder.note(Path(snakemake.log[0]).stem, trace)
    with mapped.scratch_in(folder.path / f"work/.{Path(snakemake.log[0]).stem}"):
        yield
    folder.drop_replaced()


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    users = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return max(resource.getrusage(user).ru_maxrss for user in users) * unit / 1e6
