"""Each observation's total, number detected and share missing, and who falls short."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.prepare.audit import look_like_genes
from clustory.analysis.prepare.auto_settings import (
    FAILED_RATIO,
    WIDE_VARIABLES,
    are_counts,
    low_fence,
)
from clustory.analysis.prepare.metric_defaults import MIN_READS
from clustory.errors import listed
from clustory.records.base import Floats, Ints, Note
from clustory.records.data import Table
from clustory.records.quality import Doubt, Quality
from clustory.wording import counted

MIN_COUNT_COLUMNS, MAX_AT_CEILING, JUDGED_ROWS = 10, 0.1, 100
MIN_GENES = 200  # so many counts need no names to be of one assay
MAX_CORRELATED_ROWS, MAX_CORRELATED_COLUMNS, MIN_SHARED_VALUES = 200, 5000, 3
# A doubtful observation is this many times worse than the median one, and an outlier as well.
DETECTED_RATIO, CORRELATION_RATIO = 2, 4
POOR_CORRELATION = 0.8  # above this, an observation is like the others however alike they are


def measure_quality(table: Table) -> Quality:
    """Measure the table's own values, before anything is filtered, filled or transformed."""
    height, width = table.values.shape
    values = table.values if table.undetected is None else table.values * ~table.undetected
    total, detected, missing = matrices.row_sums(values)
    lowest = matrices.bounds(values)[0]
    unknown = sum((column.values < 0 for column in table.categorical), np.zeros(height, int))
    missing_share = (missing + unknown) / max(1, width + len(table.categorical))
    comparable = not table.parts and _are_of_one_assay(table, values)
    correlations, best, used, notes = None, np.full(height, np.nan), "", []
    if height <= MAX_CORRELATED_ROWS and width >= MIN_SHARED_VALUES:
        correlations, count = _correlations(matrices.dense(table.values), comparable)
        best = np.fmax.reduce(np.where(np.eye(height), np.nan, correlations), axis=1)
        used = "all" if count == width else f"the {count:,} most often detected of the"
        used += f" {width:,} variables"
        if comparable and count == MAX_CORRELATED_COLUMNS < width:
            notes.append(Note("approximated", f"Observations were correlated in {used}."))

    # A later check's reason replaces an earlier one's. Values of either sign have no total.
    checks = {
        "total": _low_totals(total) if comparable and lowest >= 0 else None,
        "correlation with the others": _poorly_correlated(best) if comparable else None,
        "share of missing values": _mostly_missing(missing_share) if missing_share.any() else None,
        "number detected": _few_detected(detected, width) if comparable else None,
    }
    parts = {part.name: measure_quality(part.table) for part in table.parts}
    checks = {"quality in any one table": _doubts_of_parts(table, parts)} if parts else checks
    totals = {
        name: pd.Series(each.total, each.ids).reindex(table.ids).to_numpy()
        for name, each in parts.items()
        if "total" in each.checks
    }
    made = {name: found for name, found in checks.items() if found is not None}
    reasons = {row: reason for found in made.values() for row, reason in found.items()}
    doubts = [Doubt(row, reasons[row]) for row in sorted(reasons, key=lambda r: (detected[r], r))]
    notes = _warning(table.ids, doubts) + notes
    measures = total, detected, missing_share, comparable, correlations, best
    return Quality(table.ids, width, *measures, doubts, notes, list(made), used, totals)


def _doubts_of_parts(table: Table, found: dict[str, Quality]) -> dict[int, str] | None:
    """Each of several tables is judged alone, so that to lack one is no doubt."""
    row_of = {name: row for row, name in enumerate(table.ids)}
    reasons = {
        row_of[quality.ids[doubt.row]]: f"in {name}, {doubt.reason}"
        for name, quality in found.items()
        for doubt in quality.doubts
    }
    return reasons if any(quality.checks for quality in found.values()) else None


def _are_of_one_assay(table: Table, values: Matrix) -> bool:
    """Whether the variables are counts or amounts of one kind, so that their total means something.

    Nothing in a few counts, or in small ones, tells reads from purchases, so the names must.
    """
    width = values.shape[1]
    is_named = table.how_read.get("Observations") == "columns" or look_like_genes(table.variables)
    is_narrow = width < WIDE_VARIABLES
    if is_narrow and (width < MIN_COUNT_COLUMNS or not is_named):
        return False
    rows = sample_rows(values.shape[0], JUDGED_ROWS)
    sample = matrices.dense(matrices.take(values, rows)).astype(float)
    if is_narrow or not ((sample % 1 > 0) | (sample < 0)).any():
        are_reads = np.median(np.nansum(sample, axis=1)) >= MIN_READS or width >= MIN_GENES
        return bool(is_named or are_reads) and are_counts(sample)
    highest = np.fmax.reduce(sample, axis=0)  # pixels and scores reach one ceiling
    return bool(np.mean(highest == np.fmax.reduce(highest)) < MAX_AT_CEILING)


def _correlations(values: Floats, comparable: bool) -> tuple[Floats, int]:
    """Of each observation's ranks, where both of a pair have one; and how many variables served."""
    times_detected = (np.nan_to_num(values) != 0).sum(axis=0)
    commonest = np.argsort(-times_detected, kind="stable")[:MAX_CORRELATED_COLUMNS]
    values = values[:, commonest[times_detected[commonest] > 0]]
    ranks = _ranks_by_row(values if comparable else _ranks_by_row(values.T).T)
    known, ranks = np.isfinite(ranks).astype(float), np.nan_to_num(ranks)
    shared, sums = known @ known.T, ranks @ known.T
    spreads = shared * (ranks**2 @ known.T) - sums**2
    defined = (shared >= MIN_SHARED_VALUES) & (np.minimum(spreads, spreads.T) > 1e-9)
    covariances = shared * (ranks @ ranks.T) - sums * sums.T
    scales = np.sqrt(np.where(defined, spreads * spreads.T, np.nan))
    return np.clip(covariances / scales, -1, 1), values.shape[1]


def _ranks_by_row(values: Floats) -> Floats:
    """Between 0 and 1, and NaN where a value is missing."""
    known = (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.asarray(pd.DataFrame(values).rank(axis=1).to_numpy() / (known + 1))


def _far_below(
    values: Floats | Ints, ratio: float, reason: Callable[[int], str]
) -> dict[int, str] | None:
    """The rows at under the median over `ratio`, if on a log scale they are outliers too.

    Each has its `reason`. None if too few values are positive to judge by.
    """
    usable = values > 0
    if usable.sum() * 2 <= len(values):
        return None
    rows = np.flatnonzero(values < low_fence(np.log(values[usable]), ratio)).tolist()
    return {row: text for row in rows if (text := reason(row))}


def _low_totals(total: Floats) -> dict[int, str] | None:
    usual = np.median(total)

    def reason(row: int) -> str:
        return f"its total is {100 * total[row] / usual:.2g}% of the median"

    return _far_below(total, FAILED_RATIO, reason)


def _few_detected(detected: Ints, width: int) -> dict[int, str] | None:
    usual = f"of {width:,} variables detected, against a median of {np.median(detected):,.0f}"
    return _far_below(detected, DETECTED_RATIO, lambda row: f"{detected[row]:,} {usual}")


def _mostly_missing(share: Floats) -> dict[int, str]:
    rows = np.flatnonzero(1 - share < (1 - np.median(share)) / DETECTED_RATIO).tolist()
    return {row: f"{share[row]:.0%} of its values are missing" for row in rows}


def _poorly_correlated(best: Floats) -> dict[int, str] | None:
    def reason(row: int) -> str:
        return (
            f"its best correlation with another is {best[row]:.2f}, against a median of"
            f" {np.nanmedian(best):.2f}"
        ) * bool(best[row] < POOR_CORRELATION)

    return _far_below(1 / np.maximum(1 - best, 1e-6), CORRELATION_RATIO, reason)


def _warning(ids: list[str], doubts: list[Doubt]) -> list[Note]:
    items = [f"{ids[doubt.row]} ({doubt.reason})" for doubt in doubts]
    text = (
        f"{counted(len(items), 'observation')} may have been measured poorly: {listed(items, 3)}."
    )
    return [Note("warning", text, items)] if items else []
