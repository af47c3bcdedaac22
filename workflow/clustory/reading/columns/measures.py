"""Tables with several measures of each sample, such as counts and TPM, of which one is used."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from clustory.reading.columns import blocks
from clustory.reading.columns.names import as_globs
from clustory.reading.exports import bookkeeping
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.vocabulary import among, fits, patterns_of
from clustory.records.base import Choice

MIN_SAMPLES = 3
MAX_SETS_TRIED = 20
MAX_WIDTH = 500  # of a table with few rows, which can then be no list of features
OTHER_SIZE, OTHER_SPREAD = 30, 10  # by such factors two measures differ, and two groups do not
TOKEN = re.compile(r"[^\W\d_]+|\d+")
Blocks = dict[str, dict[str, Column]]  # by what the names share, and then by the rest of each


@dataclass(frozen=True)
class Measure:
    """The best of several blocks that repeat one set of sample names."""

    columns: dict[str, Column]  # by the sample's name, in lower-case words
    known: int  # how many of the blocks are named as measures


def choose_block(frame: Frame, numeric: list[Column]) -> Choice | None:
    """The `columns` that hold one measure of every sample. `numeric` could be samples."""
    names = frame.names
    if frame.export and frame.export.blocks:
        skipped = bookkeeping(frame.export, names)
        names = [name for name in names if name not in skipped]
        found = ([name for name in names if fits(name, block)] for block in frame.export.blocks)
        chosen = next(filter(None, found), [])
        reason = f"these hold one measure of each sample in a table from {frame.export.tool}"
    else:
        measure = find_measure(numeric)
        chosen = [column.name for column in measure.columns.values()] if measure else []
        reason = "the file has several measures of each sample"
    return Choice("columns", as_globs(chosen, names), reason) if chosen else None


def find_measure(numeric: list[Column]) -> Measure | None:
    """The block to use, if the names are mostly one set of samples, each with several affixes."""
    if not numeric or len(numeric) > max(MAX_WIDTH, 5 * len(numeric[0].numbers)):
        return None
    starts: Blocks = defaultdict(dict)
    ends: Blocks = defaultdict(dict)
    for column in numeric:
        words = TOKEN.findall(column.name.casefold())
        for cut in range(len(words)):
            starts[" ".join(words[:cut])][" ".join(words[cut:])] = column
            ends[" ".join(words[cut + 1 :])][" ".join(words[: cut + 1])] = column
    grids = [grid for side in (starts, ends) for grid in _grids(side, len(numeric))]
    grids.sort(key=lambda grid: -len(next(iter(grid.values()))))
    named = (grid for grid in grids if _count_known(grid))
    grid = next(named, None) or next(filter(_differ_in_kind, grids), None)
    if not grid:
        return None
    best = min(grid, key=lambda affix: _unfitness(affix, grid[affix]))
    return Measure(grid[best], _count_known(grid))


def _grids(side: Blocks, total: int) -> list[Blocks]:
    """Each set of samples that two or more blocks have, and that takes up half of the columns."""
    side = {affix: block for affix, block in side.items() if len(block) > 1 or total <= 12}
    sets = Counter(map(frozenset, side.values()))
    likely = sorted(sets, key=lambda samples: -len(samples) * sets[samples])[:MAX_SETS_TRIED]
    grids = []
    for samples in likely:
        grid = {
            affix: {rest: column for rest, column in block.items() if rest in samples}
            for affix, block in side.items()
            if len(block) >= len(samples) and block.keys() >= samples
        }
        is_enough = len(samples) >= MIN_SAMPLES or _count_known(grid) > 1
        if len(grid) > 1 and is_enough and len(grid) * len(samples) * 2 >= total:
            grids.append(grid)
    return grids


def _count_known(grid: Blocks) -> int:
    return len(among(grid, "measure"))


def _rank(affix: str) -> int:
    """Bare names come first, then the known measures in their order."""
    patterns = ["", *patterns_of("measure")]
    return next((r for r, pattern in enumerate(patterns) if fits(affix, pattern)), len(patterns))


def _profile(block: dict[str, Column]) -> tuple[float, float, float]:
    """A typical row's log size and log spread over the samples, and whether all are whole."""
    traits = blocks.traits_of(blocks.sample_of(list(block.values())).T)
    if not traits.varies.any():
        return 0, -np.inf, 0
    size, spread = (np.median(trait[traits.varies]) for trait in (traits.size, traits.spread))
    return float(size), float(spread), float(traits.whole.all())


def _unfitness(affix: str, block: dict[str, Column]) -> tuple[bool, int, float]:
    """Retention times and masses hardly differ between samples. Of unknown others, the largest."""
    size, spread, _ = _profile(block)
    return spread < np.log(0.01), _rank(affix), -size


def _differ_in_kind(grid: Blocks) -> bool:
    """Whether the blocks are measures, and not groups of samples such as gut1... and skin1..."""
    if among(grid, "reference_sample"):
        return False
    if not all(blocks.are_alike(blocks.sample_of(list(b.values()))) for b in grid.values()):
        return False
    profiles = np.nan_to_num([_profile(block) for block in grid.values()], neginf=-99)
    return bool((np.ptp(profiles, axis=0) > [np.log(OTHER_SIZE), np.log(OTHER_SPREAD), 0]).any())
