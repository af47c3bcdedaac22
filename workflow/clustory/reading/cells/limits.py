"""Measured columns as a matrix, with values beyond a limit filled on that side of it."""

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.analysis.numerics import mapped
from clustory.analysis.numerics.matrices import blocks
from clustory.analysis.numerics.moments import known_extremes
from clustory.analysis.space import SEARCH_COLUMNS
from clustory.reading.columns.names import Names
from clustory.reading.columns.strays import refuse_strays
from clustory.reading.layout import spelling
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.notes import noted
from clustory.reading.vocabulary import is_a
from clustory.records.base import Flags, Floats, Note
from clustory.records.model import Template
from clustory.settings import Reading
from clustory.wording import counted

LAST_CYCLE = 40  # of a usual qPCR run
HIGHEST_CYCLE = 50
NO_AMPLIFICATION = 999  # as Fluidigm's software writes it
STATED_LIMIT = re.compile(r"[<>≤≥]=? ?([-+\d.,eE]+) ?%?|([\d.,]+) U")
CYCLES_NAME = re.compile(r"(^|[\W_])C[tTq]($|[\W_])")


class Side(IntEnum):
    """What a word among numbers says about the value, named as its kind in words.yaml."""

    STRAY = 0
    BELOW_LIMIT = 1
    ABOVE_LIMIT = 2
    UNDETECTED = 3  # below, except in qPCR
    UNDETERMINED = 4  # above in qPCR, and otherwise missing
    FAILED = 5


@dataclass(frozen=True)
class Measured:
    """Observations by variables, and what was filled."""

    values: Floats
    notes: list[Note] = field(default_factory=list)
    low_fills: dict[str, float] = field(default_factory=dict)
    undetected: Flags | None = None


def measure(
    columns: list[Column],
    frame: Frame,
    missing_values: list[str],
    like: Template | None,
    row_names: list[str] | None = None,
) -> Measured:
    """The numbers of `columns`, once nothing about them is in doubt.

    With `row_names`, the variables are the frame's rows. New rows are filled as `like` was.
    """
    for column in columns:
        if column.doubt:
            raise column.doubt
    cells = _as_matrix(columns, len(frame.lines), by_rows=row_names is None)
    values = cells if row_names is None else cells.T
    worded = {p: _meanings(column) for p, column in enumerate(columns) if len(column.words)}
    if not worded:
        return Measured(values)
    strays = [
        replace(columns[p], words=columns[p].words[sides == Side.STRAY])
        for p, (sides, _) in worded.items()
        if Side.STRAY in sides
    ]
    if strays:
        refuse_strays(strays, frame.lines, missing_values)

    rows = np.concatenate([columns[p].words for p in worded])
    places = np.repeat(list(worded), [len(columns[p].words) for p in worded])
    sides, bounds = (np.concatenate(parts) for parts in zip(*worded.values(), strict=True))
    names = [column.name for column in columns] if row_names is None else row_names
    variables = places if row_names is None else rows
    censored = variables[np.isin(sides, [Side.BELOW_LIMIT, Side.UNDETECTED]) & np.isnan(bounds)]
    low, high, low_fills = _fills(values, names, censored, like)
    sides = _resolved(sides, high, names, variables)
    high = np.where(
        sides == Side.UNDETERMINED, np.fmax(high, LAST_CYCLE)[variables], high[variables]
    )
    below, stated = sides == Side.BELOW_LIMIT, ~np.isnan(bounds)
    # At the limit itself: a value further out would open a gap that the data may not have.
    bounds = np.where(below & (bounds > 0), bounds * (like.share_of_limit if like else 1), bounds)
    fills = np.where(stated, bounds, np.where(below, low[variables], high))
    cells[rows, places] = np.where(sides == Side.FAILED, np.nan, fills)

    used = {
        names[v]: low_fills[names[v]]
        for v in np.unique(variables[below & ~stated])
        if names[v] in low_fills
    }
    sides[np.isnan(fills)] = Side.FAILED
    undetected = np.zeros(cells.shape, bool)
    undetected[rows, places] = np.isin(sides, [Side.BELOW_LIMIT, Side.UNDETERMINED])
    undetected = undetected if row_names is None else undetected.T
    return Measured(values, _notes(sides, variables, names), used, undetected)


def _as_matrix(columns: list[Column], height: int, by_rows: bool) -> Floats:
    """Rows by columns. A pass over some rows of a wide file of columns would map all of it."""
    size = 8 * height * len(columns)
    by_rows &= mapped.is_large(size) and len(columns) > SEARCH_COLUMNS
    spool = mapped.Spool(size, turned=not by_rows)
    if by_rows:
        for rows in blocks(height, len(columns)):
            spool.append(np.array([column.numbers[rows].copy() for column in columns]).T)
    else:
        for some in [slice(None)] if spool.is_held else blocks(len(columns), height):
            spool.append(np.reshape([column.numbers for column in columns[some]], (-1, height)))
    return spool.finish()


def with_undetermined(frame: Frame, settings: Reading) -> Frame:
    """A cycle of 999 as the word that it stands for, unless `missing_codes` lists it."""
    codes = settings.missing_codes if isinstance(settings.missing_codes, dict) else {}
    coded = [pattern for pattern, own in codes.items() if NO_AMPLIFICATION in own]

    def worded(column: Column) -> Column:
        if not CYCLES_NAME.search(column.name) or any(map(Names([column.name]).matching, coded)):
            return column
        failed = column.numbers == NO_AMPLIFICATION
        if not failed.any() or (column.numbers[~failed] > HIGHEST_CYCLE).any():
            return column
        return column.with_word("Undetermined", failed)

    return replace(frame, columns=list(map(worded, frame.columns)))


def is_never_detected(column: Column) -> bool:
    """Whether a column has no numbers, and only words such as <LOD."""
    if column.count or not is_a(column.texts[column.words[0]].as_py(), "not_measured"):
        return False
    sides = set(_meanings(column)[0].tolist())
    return sides != {Side.FAILED} and not sides & {Side.STRAY, Side.ABOVE_LIMIT}


def _meanings(column: Column) -> tuple[np.ndarray, Floats]:
    """For each word, its side, and the limit if it states one."""
    sides, bounds = [], []
    for word in column.distinct_words:
        side = next((side for side in Side if side and is_a(word, side.name.lower())), Side.STRAY)
        stated = STATED_LIMIT.fullmatch(word) or spelling.NAMED_LIMIT.fullmatch(word)
        bound = spelling.number_in(stated[1] or stated[2], column.mark) if stated else None
        sides.append(side)
        bounds.append(np.nan if bound is None else bound)
    which = pc.index_in(column.texts.take(column.words), pa.array(column.distinct_words)).to_numpy()
    return np.array(sides, dtype=np.int8)[which], np.array(bounds)[which]


def _fills(
    values: Floats, names: list[str], censored: np.ndarray, like: Template | None
) -> tuple[Floats, Floats, dict[str, float]]:
    """Each variable's value below and above an unstated limit, and the former by name.

    `censored` holds the variable of each value below one. They are filled as far under the lowest
    value as half as many measured ones reach above it: close if they continue those, else apart.
    """
    if like is None or like.low is None or like.high is None:
        low, high = known_extremes(values)
        for v, count in zip(*np.unique(censored, return_counts=True), strict=True):
            mirrored = 2 * low[v] - np.fmax.reduce(np.sort(values[:, v])[: count // 2 + 1])
            low[v] = max(mirrored, low[v] / 2) if low[v] >= 0 else mirrored
    else:
        known, place = Names(like.variables), {name: p for p, name in enumerate(like.variables)}
        order = [place[found[0]] if (found := known.spelled_out(name)) else -1 for name in names]
        low, high = np.append(like.low, np.nan)[order], np.append(like.high, np.nan)[order]
    return low, high, {n: v for n, v in zip(names, low.tolist(), strict=True) if np.isfinite(v)}


def _resolved(
    sides: np.ndarray, high: Floats, names: list[str], variables: np.ndarray
) -> np.ndarray:
    """In qPCR, less of a target takes more cycles, so what was not detected lies above."""
    could_be_cycles = ~((high < 8) | (high > HIGHEST_CYCLE))[variables]
    named = np.array([bool(CYCLES_NAME.search(name)) for name in names])[variables]
    is_qpcr = could_be_cycles & (named | (Side.UNDETERMINED in sides))
    resolved = sides.copy()
    resolved[sides == Side.UNDETECTED] = Side.BELOW_LIMIT
    resolved[sides == Side.UNDETERMINED] = Side.FAILED
    resolved[is_qpcr & np.isin(sides, [Side.UNDETECTED, Side.UNDETERMINED])] = Side.UNDETERMINED
    return resolved


def _notes(sides: np.ndarray, variables: np.ndarray, names: list[str]) -> list[Note]:
    sentences = {
        Side.BELOW_LIMIT: "Filled {} below a limit with that limit, or from the variable's lowest"
        " values where no limit is stated",
        Side.ABOVE_LIMIT: "Filled {} above a limit with that limit, or with the variable's highest"
        " value where no limit is stated",
        Side.UNDETERMINED: f"Filled {{}} without amplification with cycle {LAST_CYCLE}, or with the"
        " variable's highest if that is later",
        Side.FAILED: 'Took {} as missing, for a word such as "failed" in place of a number',
    }
    notes = []
    for side, sentence in sentences.items():
        items = [names[variable] for variable in np.unique(variables[sides == side])]
        what = sentence.format(counted((sides == side).sum(), "value"))
        notes += noted("read" if side == Side.FAILED else "filled", what, items)
    return notes
