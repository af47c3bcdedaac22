"""Variables and samples that are sums or parts of others, and would be counted twice."""

import re

import numpy as np

from clustory.reading.columns.blocks import EDGE, sample_of, spaced
from clustory.reading.layout.frame import Column
from clustory.reading.vocabulary import is_a

MIN_PARTS, MAX_COMPOSITES = 3, 20
MAX_CHECKED_COLUMNS = 2_000
LINEAGE = re.compile("[kd]__")


def totals_of_samples(samples: list[Column]) -> set[str]:
    """By both name and numbers: `Total`, or `TMT 1` beside `TMT 1 A` and `TMT 1 B`."""
    by_name = {column.name: column for column in samples}
    parts: dict[str, list[Column]] = {}
    for column in samples if len(samples) <= MAX_CHECKED_COLUMNS else []:
        for cut in re.finditer(r"[\W_]+(?=.)", column.name):
            if (whole := column.name[: cut.start()]) in by_name:
                parts.setdefault(whole, []).append(column)
    sums = {name: np.nansum(sample_of(own), axis=1) for name, own in parts.items()}
    found = {n for n in sums if np.allclose(np.nansum(sample_of([by_name[n]]), 1), sums[n], 1e-3)}
    named = [c for c in samples[:EDGE] + samples[-EDGE:] if is_a(c.name, "total")]
    largest = np.fmax.reduce(sample_of(samples), axis=1, keepdims=True) if named else 0
    return found | {c.name for c in named if np.mean(sample_of([c]) >= largest) > 0.9}


def totals_of_variables(columns: list[Column]) -> set[str]:
    """Those named like a total or score that are the sum or mean of the variables next to them."""
    named = [place for place in spaced(len(columns)) if is_a(columns[place].name, "composite")]
    if not named or len(named) * 2 >= len(columns) or len(named) > MAX_COMPOSITES:
        return set()
    values, others = sample_of(columns).T, np.delete(np.arange(len(columns)), named)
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
