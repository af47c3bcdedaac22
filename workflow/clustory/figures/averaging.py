"""A matrix of any size, averaged down to the cells that a heatmap has room for."""

from collections.abc import Callable

import numpy as np

from clustory.records.base import Floats, Ints

HEATMAP_COLUMNS = 400
MAX_VALUES_READ = 16_000_000
COLUMNS_AT_ONCE = 20


def even_sample(count: int, most: int) -> Ints:
    """One at random from each of so many runs. A fixed step would miss what repeats in a cycle."""
    starts = _starts(count, min(count, most))
    return np.random.default_rng(0).integers(starts, np.append(starts[1:], count))


def run_length(items: int, runs: int) -> str:
    """How many items each run holds, such as `4` or `4 or 5`."""
    return f"{items // runs}" if items % runs == 0 else f"{items // runs} or {items // runs + 1}"


def _starts(items: int, runs: int) -> Ints:
    """Long and short runs take turns, so that each stays under its place in the tree."""
    return np.arange(runs) * items // runs


def means_of_runs(values: Floats, runs: int) -> Floats:
    """The means of adjacent rows, leaving out what is missing."""
    starts, known = _starts(len(values), runs), ~np.isnan(values)
    sums = np.add.reduceat(np.where(known, values, 0), starts, dtype=float)
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / np.add.reduceat(known, starts, dtype=np.int32))


def columns_of(
    fetch: Callable[[Ints], Floats], order: Ints, variables: int
) -> tuple[Floats, list[str]]:
    """Variables by columns, for observations in this order, and a sentence on what that took."""
    if len(order) < 2 * HEATMAP_COLUMNS:
        return fetch(order).T, []
    read = order[even_sample(len(order), min(MAX_VALUES_READ // variables, 100 * HEATMAP_COLUMNS))]
    batches = np.split(read, _starts(len(read), HEATMAP_COLUMNS // COLUMNS_AT_ONCE)[1:])
    values = np.vstack([means_of_runs(fetch(batch), COLUMNS_AT_ONCE) for batch in batches])
    source = f", from an even sample of {len(read):,}" if len(read) < len(order) else ""
    each = run_length(len(read), HEATMAP_COLUMNS)
    return values.T, [f"Each column is the mean of {each} adjacent observations{source}."]
