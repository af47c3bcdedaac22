"""How new rows differ from a model's own: what they lack, and what has shifted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.analysis.prepare import batch_effects, filling, scaling
from clustory.analysis.prepare.blocks import table_alone
from clustory.errors import listed
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Table
from clustory.records.model import Baseline
from clustory.records.prepared import Preparation, Prepared
from clustory.settings.distance_table import DISTANCES
from clustory.wording import counted

MIN_COMPARED_ROWS, MAX_COMPARED_ROWS, MAX_COMPARED_VALUES = 200, 1000, 1_000_000
BLOCK_ROWS = 512
QUANTILES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
FALSE_ALARMS = 0.01  # of files, however many variables they have
MIN_MOVED = 0.15  # the share of the rows that must have passed a quantile
SLACK = 0.05  # around a quantile, as a share of the range of the middle values
LOCAL_SLACK = 0.25  # in standard deviations, for what a local correction moves


class Alone(NamedTuple):
    """The table, or one of several, with its own steps and its place in the prepared matrix."""

    name: str
    table: Table
    steps: Preparation
    rows: Ints
    columns: Ints


def _tables_of(table: Table, steps: Preparation) -> Iterator[Alone]:
    if not steps.blocks:
        yield Alone("", table, steps, np.arange(len(table.ids)), np.arange(_width_of(steps)))
    parts = {part.name: part for part in table.parts}
    for block in (block for block in steps.blocks if block.name in parts):
        own, rows = table_alone(table, parts[block.name])
        if len(rows):
            yield Alone(block.name, own, block.preparation, rows, block.columns)


def _width_of(steps: Preparation) -> int:
    return len(steps.kept) + sum(len(each.levels) for each in steps.encodings)


def as_read(table: Table, steps: Preparation, rows: Ints, low: float = np.nan) -> Floats:
    """Ascending rows by the prepared variables, in original units. What is not known is NaN.

    So is a level that the old rows lacked. Under `missing: low`, a missing value becomes `low`.
    """
    found = np.full((len(rows), _width_of(steps)), np.nan)
    for _, own, own_steps, own_rows, columns in _tables_of(table, steps):
        _, here, there = np.intersect1d(rows, own_rows, True, return_indices=True)
        position = {name: place for place, name in enumerate(own.variables)}
        kept = np.array([position[own_steps.inputs[each]] for each in own_steps.kept], int)
        values = [matrices.part(own.values, there, kept)]
        if own_steps.missing == "low":
            values[0] = np.where(np.isnan(values[0]), low, values[0])
        by_name = {column.name: column for column in own.categorical}
        for each in own_steps.encodings:
            levels = scaling.indicators(by_name[each.name], there, each.levels)
            values.append(np.where(levels.any(axis=1, keepdims=True), levels, np.nan))
        found[np.ix_(here, columns)] = np.hstack(values)
    return found


def incomplete_rows(table: Table, steps: Preparation) -> Iterator[tuple[Ints, Flags]]:
    """Those that lack a prepared variable, some at a time, with the flags of what they have."""
    doubtful = matrices.count_missing(table.values)[0] > 0
    candidates = np.flatnonzero(doubtful | bool(steps.encodings or steps.blocks))
    for some in blocks(len(candidates), BLOCK_ROWS):
        known = ~np.isnan(as_read(table, steps, candidates[some], low=0))
        if (lacks := ~known.all(axis=1)).any():
            yield candidates[some][lacks], known[lacks]


def fit_baseline(table: Table, prepared: Prepared, labels: Ints) -> Baseline:
    """Sum up the old rows, whose clusters from 1 are `labels`."""
    steps, rows = prepared.preparation, _compared_rows(prepared.matrix)
    matrix = matrices.take(prepared.matrix, rows).astype(float)
    original = as_read(table, steps, prepared.rows[rows])
    present = np.unique(labels[rows], return_inverse=True)[1] + 1
    separation = sizes_of(present) @ (centres_of(matrix, present) - matrix.mean(axis=0)) ** 2
    if DISTANCES[steps.distance].mixed:  # it takes each variable in units of its range
        separation /= np.where((ranges := np.ptp(matrix, axis=0)) > 0, ranges, 1) ** 2
        separation[prepared.one_hot] /= 2  # another level changes two columns, and counts once
    spread, known = matrix.std(axis=0), (~np.isnan(original)).sum(axis=0)
    slack = 1e-4 * spread
    if prepared.removed_slopes.size:
        design = batch_effects.design_of(prepared.removed, steps.effects)[rows]
        effects, measured = design @ prepared.removed_slopes, slice(len(steps.kept))
        # A removal moves each batch's tied values its own way, so one batch is unlike them all.
        slack[measured] += np.minimum(np.ptp(effects, axis=0), spread[measured])
        slack += LOCAL_SLACK * spread
        if steps.coordinates and steps.slopes is None:  # new rows lose it only in their distances
            matrix[:, measured] += effects
    matrix[np.isnan(original)] = np.nan
    places = np.outer(QUANTILES, np.maximum(known - 1, 0)).round().astype(int)
    quantiles = np.take_along_axis(np.sort(matrix, axis=0), places, axis=0)
    slack += SLACK * (quantiles[-3] - quantiles[2])
    summary = _means(original), quantiles, slack, known
    return Baseline(prepared.variables, sizes_of(labels), separation, *summary)


def _compared_rows(matrix: Floats) -> Ints:
    affordable = max(MIN_COMPARED_ROWS, MAX_COMPARED_VALUES // max(1, matrix.shape[1]))
    return sample_rows(len(matrix), min(MAX_COMPARED_ROWS, affordable))


def _means(values: Floats) -> Floats:
    sums = np.nansum(values, axis=0)
    sums[np.abs(sums) < 1e-9 * np.nansum(np.abs(values), axis=0)] = 0  # as of centred values
    return np.asarray(sums / (~np.isnan(values)).sum(axis=0).clip(1))


def shift_notes(table: Table, steps: Preparation, matrix: Floats, old: Baseline) -> list[Note]:
    """A warning that names the variables whose prepared values, in `matrix`, have moved.

    It is Kolmogorov and Smirnov's test at a few quantiles, which needs no shape of distribution.
    """
    rows = _compared_rows(matrix)
    original = as_read(table, steps, rows)
    values = np.where(np.isnan(original), np.nan, matrices.take(matrix, rows))
    known, moved = (~np.isnan(values)).sum(axis=0).clip(1), np.zeros(values.shape[1])
    for share, quantile in zip(QUANTILES, old.quantiles, strict=True):
        below = (values < quantile - old.slack).sum(axis=0) / known - share
        above = (values > quantile + old.slack).sum(axis=0) / known - (1 - share)
        moved = np.max([moved, below, above], axis=0)
    tests = np.log(2 * len(moved) / FALSE_ALARMS)
    by_chance = np.sqrt(tests / 2 * (1 / known + 1 / old.known.clip(1)))
    order, means = np.argsort(-moved, kind="stable"), _means(original)
    items = [
        f"{old.variables[each]} (mean {old.means[each]:,.4g} before, {means[each]:,.4g} now)"
        for each in order[(moved > by_chance.clip(MIN_MOVED))[order]]
    ]
    text = (
        f"In the new rows, {counted(len(items), 'variable')} shifted or changed unit:"
        f" {listed(items)}. Check that before you rely on their clusters."
    )
    return [Note("warning", text, items)] if items else []


def missing_notes(table: Table, steps: Preparation) -> list[Note]:
    """Notes on the tables, values and levels of new rows for which something else stood in."""
    present = {each.name: each for each in _tables_of(table, steps)}
    notes = [note for each in present.values() for note in _missing_in(each.table, each.steps)]
    for name in (block.name for block in steps.blocks):
        if lacking := len(table.ids) - (len(present[name].rows) if name in present else 0):
            notes.append(Note("filled", f"Found no {name} for {counted(lacking, 'new row')}."))
    return notes


def _missing_in(table: Table, steps: Preparation) -> list[Note]:
    needed, by_name = set(steps.inputs), {column.name: column for column in table.categorical}
    counts = matrices.count_missing(table.values)[1] * [name in needed for name in table.variables]
    blanks, unknown = [], []
    for each in steps.encodings:
        column = by_name[each.name]
        blank, *sizes = np.bincount(column.values + 1, minlength=len(column.levels or []) + 1)
        blanks.append(blank)
        pairs = zip(column.levels or [], sizes, strict=True)
        unknown += [f"“{x}” in {each.name} ({n:,})" for x, n in pairs if n and x not in each.levels]
    text = (
        f"The new rows have {counted(len(unknown), 'level')} that the old ones lacked:"
        f" {listed(unknown)}. Such a value says nothing of the cluster. If a level was renamed,"
        " give it its old name."
    )
    notes = [Note("warning", text, unknown)] if unknown else []
    if how := filling.FILLED_WITH.get(steps.missing):
        notes += filling.fill_notes(table.variables, counts, f"{how}, in the new rows")
        names = [each.name for each in steps.encodings]
        notes += filling.fill_notes(names, np.array(blanks, int), "old shares, in the new rows")
    return notes
