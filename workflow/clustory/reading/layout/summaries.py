"""Totals, means and other rows within a table that are no observations."""

import re
from itertools import islice, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustory.errors import UserError
from clustory.reading.columns.privacy import without_contacts
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.notes import noted
from clustory.reading.problems import quoted
from clustory.reading.vocabulary import fits, is_a, patterns_of
from clustory.records.base import Flags, Floats
from clustory.wording import counted

# What HTSeq and STAR append for the reads that belong to no gene.
UNASSIGNED = (
    r"^((__)?(no_feature|too_low_aQual|not_aligned|alignment_not_unique)|__ambiguous"
    r"|N_(unmapped|multimapping|noFeature|ambiguous))$"
)
STATISTICS = ["mean", "median", "min", "max", "std", "var", "count"]


def without_blank_rows(frame: Frame) -> Frame:
    """Rows with no label and only marks for "missing": dashes, or formulas filled too far down."""
    labels = [column for column in frame.columns if column.is_text]
    if labels:
        blank = np.flatnonzero(pc.is_in(labels[0].texts, pa.array(["", "-"])).to_numpy())
    else:  # only a row of dashes in place of units, since the rows' numbers may be their ids
        blank = np.flatnonzero([len(frame.lines) > 1 and frame.columns[-1].text_at(0) == "-"])
    for column in frame.own:
        if not len(blank):
            return frame
        blank = np.setdiff1d(blank[np.isnan(column.numbers[blank])], column.words)
    if labels and labels[0].recurs:
        # With no labels to lack, an empty row of a DataFrame is a respondent who gave no answer.
        written = [pc.not_equal(c.texts.take(blank), "").to_numpy() for c in frame.columns]
        blank = blank[np.any(written, axis=0)]
    items = [f"row {line}" for line in frame.lines[blank]]
    what = f"Skipped {counted(len(items), 'row')} with no label and no values"
    return frame.without(blank, noted("read", what, items))


def without_limit_rows(frame: Frame) -> Frame:
    """Last rows that give each column's limit of detection or the like."""
    ends = frame.own[0], frame.columns[-1]
    label = next((column for column in ends if column.is_text), ends[0])
    last = map(label.text_at, range(len(frame.lines) - 1, 0, -1))
    items = list(takewhile(lambda text: is_a(text, "limit_row"), last))[::-1]
    if not items or label.distinct * 2 < len(frame.lines):
        return frame
    what = f"Left out {counted(len(items), 'row')} describing the assays"
    return frame.without(np.arange(-len(items), 0), noted("dropped", what, items))


def without_rejects(frame: Frame) -> Frame:
    """Rows that the exporting tool marks as no data: decoys, contaminants, controls, previews."""
    if not frame.export:
        return frame
    rejected, items = np.zeros(len(frame.lines), dtype=bool), []
    for names, cells in frame.export.rejects.items():
        for column in (column for column in frame.columns if fits(column.name, names)):
            found = _cells_matching(column, cells)
            if count := np.count_nonzero(found & ~rejected):
                items.append(f"{count:,} by {column.name}")
            rejected |= found
    what = (
        f"Left out {counted(rejected.sum(), 'row')} that {frame.export.tool} marks as controls,"
        " decoys, tests or unassigned"
    )
    return frame if rejected.all() else frame.without(rejected, noted("dropped", what, items))


def without_summaries(frame: Frame) -> Frame:
    """A label alone is not enough: Total is also a company, and Max a name."""
    height = len(frame.lines)
    enough = 50 if height < 100_000 else 8
    numeric = list(islice((c for c in frame.own if c.count > len(c.words)), enough))
    if not numeric or height < 3:
        return frame
    total, summary_word = "|".join(patterns_of("total")), "|".join(patterns_of("summary"))
    label = rf"(({total})([ (].*)?|.* ({total})|{summary_word})[:.]?"
    labels: dict[int, str] = {}
    unassigned = np.zeros(height, dtype=bool)
    for column in [c for c in frame.columns if len(c.words)][:3]:
        texts = column.texts
        named = _cells_matching(column, label)
        if named.sum() * 3 <= max(height, 9):
            labels |= {int(row): texts[row].as_py() for row in np.flatnonzero(named)}
        unassigned |= pc.match_substring_regex(texts, UNASSIGNED).to_numpy()
        if pc.index(texts, "no_feature").as_py() >= 0:  # HTSeq before 0.5.4 wrote no underscores
            unassigned |= pc.equal(texts, "ambiguous").to_numpy()
    values = np.array([column.numbers for column in numeric]).T
    summary = unassigned | _labelled_summaries(values, labels)
    summary |= _unlabelled_sums(values, summary, frame.own[0].texts[-1].as_py() == "")

    last = labels.get(height - 1, "")
    if is_a(last.removesuffix(":"), "total") and not summary[-1]:
        raise UserError(
            f"row {frame.lines[-1]:,} is labelled {quoted(last)}, but is not the sum of the rows"
            " above. Delete it if it is a summary, or rename it if it is an observation."
        )
    names = {r: labels.get(r) or frame.own[0].text_at(r) for r in np.flatnonzero(summary).tolist()}
    items = [without_contacts(f"row {frame.lines[r]} ({names[r] or 'no label'})") for r in names]
    what = f"Left out {counted(len(items), 'summary row')}"
    return frame.without(summary, noted("dropped", what, items))


def _cells_matching(column: Column, pattern: str) -> Flags:
    try:
        found = pc.match_substring_regex(column.texts, f"^({pattern})$", ignore_case=True)
    except pa.ArrowInvalid as error:  # Arrow's expressions cannot look ahead or behind
        raise UserError(f"a pattern under `vocabulary` must be simpler ({error}).") from None
    return np.asarray(found.to_numpy())


@np.errstate(all="ignore")
def _labelled_summaries(values: Floats, labels: dict[int, str]) -> Flags:
    """The labelled rows whose numbers are the total or statistic that the label says."""
    summary = np.zeros(len(values), dtype=bool)
    if not labels:
        return summary
    others = pd.DataFrame(np.delete(values, list(labels), axis=0))
    total, largest = others.sum().to_numpy(), others.max().to_numpy()
    statistics = [*others.agg(STATISTICS).to_numpy(), others.std(ddof=0).to_numpy()]
    previous = -1
    for row, label in sorted(labels.items()):
        subtotal = np.nansum(values[previous + 1 : row], axis=0)
        adds_up = max(_share_equal(values[row], each, 0.005) for each in (total, subtotal))
        at_end = all(later in labels for later in range(row, len(values)))
        if re.search("|".join(patterns_of("total")), label, re.IGNORECASE):
            # Rates in a totals row are not sums, and the table may be an excerpt.
            plausible = adds_up > 0 or np.mean(values[row] > largest) > 0.5
            summary[row] = adds_up >= 0.5 or (at_end and plausible)
        if at_end or row == 0:
            shares = [
                _share_equal(values[row], each, 0.02) for each in statistics if len(others) > 1
            ]
            summary[row] |= max([adds_up, *shares]) > 0.7
        previous = row
    return summary


@np.errstate(all="ignore")
def _unlabelled_sums(values: Floats, known: Flags, last_is_blank: bool) -> Flags:
    """A first or last row, such as World, that is the exact sum of too much to be chance."""
    sums = np.zeros(len(values), dtype=bool)
    rows = np.flatnonzero(~known)
    if len(rows) < (4 if last_is_blank else 7):
        return sums
    total = np.nansum(values, axis=0, where=~known[:, None])
    for row in rows[[0, -1]]:
        varied = len(set(np.nan_to_num(values[row])) - {0}) >= 2
        if varied and _share_equal(values[row], total - values[row], 1e-5) > 0.7:
            # Rules out a row that merely equals the only other one that is not zero.
            sums[row] = np.mean((np.abs(values[rows]) >= np.abs(values[row])).sum(0) == 1) >= 0.5
    return sums


def _share_equal(row: Floats, expected: Floats, tolerance: float) -> float:
    known = np.isfinite(row) & ((row != 0) | (expected != 0))
    return float(np.isclose(row, expected, tolerance, 0)[known].mean()) if known.any() else 0.0
