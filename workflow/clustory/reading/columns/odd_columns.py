"""Columns of numbers that are made from the others, or describe the rows, in any tool's table."""

import re
from collections import Counter
from itertools import groupby

import numpy as np

from clustory.reading.columns import blocks, vocabulary
from clustory.reading.layout.frame import Column
from clustory.reading.layout.summaries import TOTAL, find_summaries

MIN_SAMPLES = MIN_PARTS = 3
MIN_BLOCK_AGREEMENT, MAX_ODD_AGREEMENT = 0.7, 0.3
FAR_FACTOR = 4
CHECKED_ROWS = 200


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(^|[\W_])({pattern})($|[\W_])", re.IGNORECASE)


_CENTRE = _word("mean|average|avg|median")
_SPREAD = _word("sd|se|sem|std|stdev|cv|rsd")
_COMPOSITE = re.compile(rf"{_word(TOTAL + '|tot|mean|average|avg|score').pattern}|total", re.I)
_MEASURE = _word("|".join([*blocks.QUANTITIES, r"norm(ali[sz]ed)?", "log2", "vst", "rlog", "frac"]))


def among_samples(numeric: list[Column], neighbours: list[str]) -> dict[str, str]:
    """The columns that are no samples, and what they are. `neighbours` is the whole header."""
    found = dict.fromkeys(_of_groups([c.name for c in numeric]), "a statistic of the samples")
    again = _measured_again([c.name for c in numeric if c.name not in found])
    found |= dict.fromkeys(again, "another measure of a sample")
    rest = [column for column in numeric if column.name not in found]
    unlike = _cut_off(rest, neighbours)
    unlike |= _at_the_ends([column for column in rest if column.name not in unlike])
    return found | dict.fromkeys(unlike, "unlike the samples in name and values")


def totals_of_samples(samples: list[Column]) -> set[str]:
    """Those that are named as the total, and whose numbers bear that out."""
    samples = [column for column in samples if column.count]
    labels = {p: c.name for p, c in enumerate(samples) if re.fullmatch(TOTAL, c.name, re.I)}
    if not labels:
        return set()
    summary = find_summaries(np.array([column.numbers[:1000] for column in samples]), labels)
    return {samples[position].name for position in np.flatnonzero(summary)}


def totals_of_variables(columns: list[Column]) -> set[str]:
    """Those named like a total or score that are the sum or mean of the variables next to them."""
    named = [place for place, column in enumerate(columns) if _COMPOSITE.search(column.name)]
    if not named or len(named) * 2 >= len(columns) or len(named) > blocks.MIN_BLOCK:
        return set()
    step = 1 + len(columns[0].numbers) // CHECKED_ROWS
    values = np.array([column.numbers[::step] for column in columns])
    others = np.delete(np.arange(len(columns)), named)
    return {
        columns[place].name
        for place in named
        for side in (others[others < place][::-1], others[others > place])
        if _is_made_from(values[place], values[side])
    }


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


def _of_groups(names: list[str]) -> set[str]:
    """Such as `ctrl_mean` beside the replicates. `SD_1` is a sample unless there is a `mean_1`."""
    centres = {name for name in names if _CENTRE.search(name)}
    groups = {_CENTRE.sub("", name) for name in centres}
    spreads = {name for name in names if _SPREAD.search(name) and _SPREAD.sub("", name) in groups}
    others = len(names) - len(centres | spreads)
    return spreads | (centres if others >= max(MIN_SAMPLES, len(centres) + 1) else set())


def _measured_again(names: list[str]) -> set[str]:
    """Such as `S1 (norm)` or `TPM_S1`, where `S1` is there too."""
    bare = set(names)
    again = {
        name
        for name in names
        if _MEASURE.search(name) and _MEASURE.sub("", name, count=1).strip() in bare
    }
    return again if len(again) >= MIN_SAMPLES else set()


def _cut_off(columns: list[Column], neighbours: list[str]) -> set[str]:
    """Runs that descriptions part from the main block, and that differ from it in size or order."""
    by_name = {column.name: column for column in columns}
    runs = [
        [by_name[name] for name in names]
        for is_numeric, names in groupby(neighbours, by_name.__contains__)
        if is_numeric
    ]
    block = max(runs, key=len, default=[])
    if len(runs) < 2 or len(block) < MIN_SAMPLES or len(block[0].numbers) < 20:
        return set()
    if len(block) * 2 <= len(columns):  # each sample then has columns of its own between them
        return set()
    stems = {vocabulary.stem(column.name) for column in block}
    found: set[str] = set()
    for run in runs:
        names = [column.name for column in run]
        are_replicates = len(names) > 1 and all(name[-1].isdigit() for name in names)
        if are_replicates or stems.intersection(map(vocabulary.stem, names)):
            continue
        if (_are_far(block, run) | _disagree(block, run)).all():
            found.update(names)
    return found


def _at_the_ends(columns: list[Column]) -> set[str]:
    """With nothing to part them from the block, they must differ in name, size and order alike."""
    if len(columns) < 5 or len(columns[0].numbers) < 20:
        return set()
    stems = Counter(vocabulary.stem(column.name) for column in columns)
    ends = [c for c in columns[:3] + columns[3:][-3:] if stems[vocabulary.stem(c.name)] == 1]
    block = [column for column in columns if column not in ends]
    if not ends or len(block) <= len(ends):
        return set()
    other_kind = np.array([c.is_whole != block[0].is_whole for c in ends])
    odd = _disagree(block, ends) & (_are_far(block, ends) | other_kind)
    return {column.name for column, is_odd in zip(ends, odd, strict=True) if is_odd}


def _are_far(block: list[Column], others: list[Column]) -> np.ndarray:
    usual, own = blocks.sizes(block), blocks.sizes(others)
    return np.asarray(
        (own > FAR_FACTOR * usual.max()) | ((own < usual.min() / FAR_FACTOR) & (own > 0))
    )


def _disagree(block: list[Column], others: list[Column]) -> np.ndarray:
    """Only where the samples agree with each other. A column of zeros is a failed sample."""
    is_telling = np.median(blocks.agreement(block)) >= MIN_BLOCK_AGREEMENT
    unrelated = np.abs(blocks.agreement(block, others)) < MAX_ODD_AGREEMENT
    return np.asarray(is_telling & unrelated & (blocks.sizes(others) > 0))
