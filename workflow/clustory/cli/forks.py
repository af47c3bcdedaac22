"""Share one analysis among forks, since threads can neither import nor draw side by side.

Only for a process of our own on Linux, where forking is safe.
"""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from clustory.pipeline import warming
from clustory.pipeline.recipes import is_work
from clustory.pipeline.run import Run, by_content
from clustory.records.encoding import as_if_stored

# Up to here the records are quick to hand over, and the analysis is too short to show progress.
SMALL_ROWS, SMALL_VALUES = 2000, 2_000_000

_run: Run  # in a fork, where it is inherited and not copied


def write_in_forks(run: Run, paths: list[str], folder: Path) -> None:
    """As `run.read` and then `run.write`."""
    needed = {each for path in paths for each in run.recipes[path].needs if is_work(each)}
    # The slowest comes last, as few figures need it.
    records = sorted((path for path in run.recipes if path in needed), key="work/stability".__eq__)
    figures = by_content(path for path in paths if path.startswith("figures/"))
    with _forks(replace(run, threads=run.threads - 1, done={}), 1) as helper:
        helper.submit(warming.load, warming.ANALYSING)
        try:
            warming.keep_arrow_from_importing_pandas()
            shape = run.read()
        except BaseException:
            for child in multiprocessing.active_children():  # a refusal need not wait for it
                child.terminate()
            raise
        if shape.rows <= SMALL_ROWS and shape.stored_values <= SMALL_VALUES:
            figures = _draw_while_computing(run, helper, records, figures, folder)
    for path in records:
        run.record(path)
    warming.load(warming.DRAWING)  # once, and not in each fork
    last = [path for path in paths if run.recipes[path].files]
    others = [path for path in paths if path not in last and not path.startswith("figures/")]
    with _forks(run, min(run.threads, len(figures) + 1)) as painters:
        drawn = [painters.submit(_write, files, folder) for files in figures]
        run.write(others, folder)
        warming.load(warming.REPORTING)
        for files, drawing in zip(figures, drawn, strict=True):
            run.announce(files[0])
            drawing.result()
    run.write(last, folder)


def _draw_while_computing(
    run: Run,
    helper: ProcessPoolExecutor,
    records: list[str],
    figures: list[list[str]],
    folder: Path,
) -> list[list[str]]:
    """Fill `run` with the helper's records, and return the figures that are still to be drawn."""
    run.of_stage("annotations")  # while the helper is still loading
    helper.submit(_adopt, dict(run.done))
    coming = {path: helper.submit(_record, path) for path in records if path not in run.done}

    def computed(path: str) -> Any:
        if path not in coming:
            return None
        run.announce(path)
        return as_if_stored(coming[path].result())

    receiving, waiting = replace(run, stored=computed), list(figures)
    warming.load(warming.DRAWING + warming.REPORTING)  # until the helper has the clusters
    while waiting and not all(each.done() for each in coming.values()):
        receiving.write(waiting.pop(0), folder)
    for path in coming:
        receiving.record(path)
    return waiting


@contextmanager
def _forks(run: Run, count: int) -> Iterator[ProcessPoolExecutor]:
    gc.freeze()  # or each fork's collector would copy the pages of all that is imported
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _inherit, (run,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _inherit(run: Run) -> None:
    global _run
    _run = run
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    logging.getLogger("clustory").disabled = True  # the parent shows the progress


def _end_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _adopt(records: dict[str, Any]) -> None:
    _run.done.update(as_if_stored(records))


def _record(path: str) -> Any:
    return _run.record(path)


def _write(files: list[str], folder: Path) -> None:
    _run.write(files, folder)
