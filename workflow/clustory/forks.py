"""Calls in forks of this process, which share what it has imported and computed."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Result = TypeVar("Result")

_calls: Sequence[Callable[[], Any]]  # in a fork, which inherits them and needs no copy


@contextmanager
def in_forks(calls: Sequence[Callable[[], Result]], processes: int) -> Iterator[list[Result]]:
    """Make the calls while the block runs. When it has ended, the list holds their results.

    With no `processes`, or on any system but Linux, where alone these libraries fork safely, the
    calls are made here after the block.
    """
    results: list[Result] = []
    if not processes or sys.platform != "linux":
        yield results
        results += [call() for call in calls]
        return
    gc.freeze()  # or each fork's collector would copy the pages of all that is imported
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(processes, len(calls)), context, _start, (calls,))
    try:
        coming = pool.map(_call, range(len(calls)))
        yield results
        results += coming
    finally:
        pool.shutdown(cancel_futures=True)


def _start(calls: Sequence[Callable[[], Any]]) -> None:
    global _calls
    _calls = calls
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(position: int) -> Any:
    result = _calls[position]()
    gc.collect()  # so that the next call reuses this one's memory
    gc.freeze()  # what is left stays, so later collections need not visit it
    return result
