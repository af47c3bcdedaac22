"""Variables and samples that are sums or parts of others, and would be counted twice."""

import re

import numpy as np

from clustory.reading.columns.blocks import EDGE, spaced
from clustory.reading.layout.frame import Column
from clustory.reading.vocabulary import is_a

MIN_PARTS, MAX_COMPOSITES = 3, 20
MAX_CHECKED_ROWS, MAX_CHECKED_COLUMNS = 200, 2_000
LINEAGE = re.compile("[kd]__")


def totals_of_samples(samples: list[Column]) -> set[str]:
    """By both name and numbers: `Total`, or `TMT 1` beside `TMT 1 A` and `TMT 1 B`."""
    by_name = {column.name: column for column in samples}
    parts: dict[str, list[Column]] = {}
    for column in samples if len(samples) <= MAX_CHECKED_COLUMNS else []:
        for cut in re.finditer(r"[\W_]+(?=.)", column.name):
            if (whole := column.name[: cut.start()]) in by_name:
                parts.setdefault(whole, []).append(column)
    named = [c for c in samples[:EDGE] + samples[-EDGE:] if is_a(c.name, "total")]
    largest = np.fmax.reduce(_heads(samples)) if named else 0
    return {c.name for c in named if np.mean(_heads([c]) >= largest) > 0.5} | {
        name
        for name, own in parts.items()
        if np.allclose(np.nansum(_heads([by_name[name]]), 0), np.nansum(_heads(own), 0), 1e-3)
    }


def totals_of_variables(columns: list[Column]) -> set[str]:
    """Those named like a total or score that are the sum or mean of the variables next to them."""
    named = [place for place in spaced(len(columns)) if is_a(columns[place].name, "composite")]
    if not named or len(named) * 2 >= len(columns) or len(named) > MAX_COMPOSITES:
        return set()
    values, others = _heads(columns), np.delete(np.arange(len(columns)), named)
    return {
        columns[place].name
        for place in named
        for side in (others[others < place][::-1], others[others > place])
        if _is_made_from(values[place], values[side])
    }


def counted_twice(names: list[str]) -> dict[str, str]:
    """By their names, the variables that are sums of others, parts of others, or no feature.

    Of a lineage such as MetaPhlAn's the lowest rank is kept, and of a function such as HUMAnN's
    its total over the species.
    """
    every = set(names)
    found = {n: "reads that were not assigned" for n in names[:10] if is_a(n, "unassigned")}
    for name in (name for name in names if "|" in name):
        parent = name.rpartition("|")[0]
        if parent in every and LINEAGE.match(name):
            found[parent] = "a higher rank, which is the sum of lower ones"
        elif parent in every or is_a(parent, "unassigned"):
            found[name] = "one species' part of a total"
    return found if len(found) < len(names) else {}


def _heads(columns: list[Column]) -> np.ndarray:
    step = 1 + len(columns[0].numbers) // MAX_CHECKED_ROWS
    return np.array([column.numbers[::step] for column in columns])


@np.errstate(all="ignore")
def _is_made_from(own: np.ndarray, parts: np.ndarray) -> bool:
    """Whether it is the sum or mean of the first few `parts`, or of all, but for rounding."""
    rows = np.isfinite(own) & (own != 0)
    if rows.sum() < 5 or len(parts) < MIN_PARTS:
        return False
    own, parts = own[rows], parts[:, rows]
    sums = np.nancumsum(parts, axis=0)
    made = np.stack([sums, sums / np.cumsum(~np.isnan(parts), axis=0)])[:, MIN_PARTS - 1 :]
    return bool((np.abs(made - own) <= 0.02 * own.std()).mean(axis=2).max() > 0.9)
