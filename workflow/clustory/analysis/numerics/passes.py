"""A pass over a large table in numbered pieces, which one job makes or several share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.parallel import blocks, in_threads, streamed, with_progress
from clustory.records.structure import Piece

Arrays = dict[str, np.ndarray]

MAX_SUMMED_PIECES = 32  # each is as large as the sum, and a shard stores it


@dataclass(frozen=True)
class Pass:
    """No piece depends on the others, or on which job or thread makes it."""

    task: str  # for the log
    count: int
    work: Callable[[int], Arrays]

    def pieces(self, numbers: Sequence[int], threads: int) -> list[Piece]:
        """Only these."""
        return in_threads(lambda n: Piece(n, self.work(n)), numbers, threads, self.task)

    def results(self, threads: int, done: Sequence[Piece] = ()) -> Iterator[Arrays]:
        """All pieces in their order, a few at a time. Those that are `done` are not made again."""
        known = {each.number: each.arrays for each in done}
        made = streamed(lambda n: known.get(n) or self.work(n), range(self.count), threads)
        return with_progress(made, self.count, self.task)

    def total(self, threads: int, done: Sequence[Piece] = ()) -> np.ndarray:
        """Of a pass made by `summing`, in double precision."""
        results = self.results(threads, done)
        total = next(results)["sum"].astype(float)
        for each in results:
            total += each["sum"]
        return total


def summing(task: str, parts: Sequence[slice], term: Callable[[slice], np.ndarray]) -> Pass:
    """The pass that adds up the `term` of each part."""
    runs = blocks(len(parts), -(-len(parts) // MAX_SUMMED_PIECES))

    def add(number: int) -> Arrays:
        first, *others = parts[runs[number]]
        total = term(first)
        for each in others:
            total += term(each)
        return {"sum": total}

    return Pass(task, len(runs), add)


NOTHING = Pass("", 0, lambda _: {})
