"""Draw many figures into their files, side by side where processes can be forked."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from clustory.figures.drawing import draw, save
from clustory.figures.view import View

_view: View  # in a fork, which inherits it and needs no copy


def draw_figures(view: View, files: Iterable[str | Path], processes: int = 1) -> None:
    """Write each file, whose stem names its figure. A figure is drawn once for all its formats."""
    by_name: dict[str, list[Path]] = {}
    for file in map(Path, files):
        by_name.setdefault(file.stem, []).append(file)
    if processes == 1 or sys.platform != "linux":  # only Linux forks these libraries safely
        for name, paths in by_name.items():
            save(draw(name, view), paths)
        return
    gc.freeze()  # or each fork's collector would copy the pages of all that is imported
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(processes, len(by_name)), context, _start, (view,)) as pool:
        list(pool.map(_draw, by_name, by_name.values()))


def _start(view: View) -> None:
    global _view
    _view = view
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw(name: str, paths: list[Path]) -> None:
    save(draw(name, _view), paths)
