"""Conditions on the user's columns, written as pandas' `eval` reads them."""

import keyword
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from clustory.records.base import Flags, Floats
from clustory.records.data import BLANK_CELLS, Spelling

# Every version of pandas reads these names. Any other is tried out.
PLAIN_NAME = re.compile(r"(?![iI]nf$)[A-Za-z_][A-Za-z0-9_ .-]*")


@dataclass(frozen=True)
class Column:
    """A variable that a rule may use."""

    name: str
    spelling: Spelling
    is_categorical: bool = False
    codes: list[float] = field(default_factory=list)  # that stand for missing in the user's table
    has_missing: bool = False  # looked for only where a formula depends on it

    @property
    def heading(self) -> str:
        """What a formula calls it, before any backticks."""
        return self.spelling.heading or self.name


@dataclass(frozen=True)
class Condition:
    """A value above `low` and up to `high`, or else one of `levels`. A missing one is neither."""

    column: Column
    low: float = -math.inf
    high: float = math.inf
    levels: tuple[int, ...] = ()

    def holds(self, values: Floats) -> Flags:
        """For each of the column's values, or levels from 0."""
        if self.levels:
            return np.isin(values, self.levels)
        return (values > self.low) & (values <= self.high)

    @property
    def is_negated(self) -> bool:
        """pandas reads a blank as missing, which equals nothing, so the other cells are named."""
        spelling = self.column.spelling
        passes = self.holds(np.array(spelling.values))
        return any(spelling.cells[place] in BLANK_CELLS for place in np.flatnonzero(passes))

    def __str__(self) -> str:
        column, spelling = self.column, self.column.spelling
        name = column.heading
        if not name.isidentifier() or keyword.iskeyword(name):
            name = f"`{name.replace('`', '``')}`"
        if spelling.cells:
            passes, negated = self.holds(np.array(spelling.values)), self.is_negated
            in_order = sorted(np.flatnonzero(passes != negated), key=spelling.values.__getitem__)
            cells = list(dict.fromkeys(_literal(spelling.cells[place]) for place in in_order))
            if len(cells) == 1:
                return f"{name} {'!=' if negated else '=='} {cells[0]}"
            return f"{name} {'not in' if negated else 'in'} [{', '.join(cells)}]"
        low, high = _literal(self.low), _literal(self.high)
        text = f"{name} > {low}" if math.isinf(self.high) else f"{name} <= {high}"
        if math.isfinite(self.low) and math.isfinite(self.high):
            text = f"{low} < {text}"
        codes = [code for code in column.codes if self.low < code <= self.high]
        return " and ".join([text, *(f"{name} != {_literal(code)}" for code in codes)])


def formula(conditions: Sequence[Condition]) -> str:
    """All the conditions together, with the two bounds of one column as one range."""
    joined: dict[str, Condition] = {}
    for each in conditions:
        other = joined.get(each.column.name, each)
        levels = tuple(level for level in each.levels if level in other.levels)
        bounds = max(each.low, other.low), min(each.high, other.high)
        joined[each.column.name] = Condition(each.column, *bounds, levels)
    return " and ".join(map(str, joined.values()))


def is_readable(conditions: Sequence[Condition]) -> bool:
    """Whether pandas can read their formula. Before version 3 it fails on names with # or ²."""
    if any(each.column.spelling.heading is None for each in conditions):
        return False
    if any(each.column.has_missing and each.is_negated for each in conditions):
        return False  # it would pick the missing cells too
    headings = tuple(dict.fromkeys(each.column.heading for each in conditions))
    text = formula(conditions)
    if all(map(PLAIN_NAME.fullmatch, headings)) and "\\" not in text:
        return True
    return _evaluates(text, headings)


@cache
def _evaluates(text: str, headings: tuple[str, ...]) -> bool:
    try:
        return isinstance(pd.DataFrame(0.0, [0], list(headings)).eval(text), pd.Series)
    except Exception:  # Its parser raises errors of many kinds.
        return False


def _literal(cell: str | float | bool) -> str:
    """Text goes in double quotes, which pair with no apostrophe of a column's name."""
    if isinstance(cell, str):
        plain = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in cell)
        return f'"{"".join(plain)}"'
    return repr(cell).removesuffix(".0")
