"""Threads that never change a result: fixed pieces of work, gathered in a fixed order."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from clustory.records.base import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_BETWEEN_REPORTS = 5


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count` positions."""
    return [slice(start, min(start + size, count)) for start in range(0, count, max(size, 1))]


def with_progress(items: Iterable[Item], total: int, task: str) -> Iterator[Item]:
    """Pass the items on, and log the share done if they take long."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if task and time.monotonic() - last > SECONDS_BETWEEN_REPORTS:
            logging.getLogger("clustory").info("%s: %d%%", task, 100 * done // total)
            last = time.monotonic()
        yield item


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int, task: str = ""
) -> list[Result]:
    """`work` on each item, with the results in the items' order. `task` names it in the log."""
    if threads == 1 or len(items) < 2:
        return list(with_progress(map(work, items), len(items), task))
    with ThreadPoolExecutor(threads) as pool:
        return list(with_progress(pool.map(work, items), len(items), task))


def streamed(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """As `in_threads`, for results too large to hold: the threads keep only a little ahead."""
    if threads == 1 or len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(work, item) for item in items[: threads + 1])
        for item in items[threads + 1 :]:
            yield ahead.popleft().result()
            ahead.append(pool.submit(work, item))
        while ahead:
            yield ahead.popleft().result()


def sample_rows(count: int, most: int, seed: int = 0) -> Ints:
    """All positions if they are few enough, else a sorted random sample."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng([seed, count]).choice(count, most, replace=False))
