"""The block of measurements: columns alike in name, type and size, and the few outside it.

Any large block has its odd members, so it takes two signs, or one clear one, to be outside.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustory.reading.columns.names import stem
from clustory.reading.layout.frame import Column
from clustory.reading.vocabulary import among, is_a, spellings
from clustory.records.base import Flags, Floats, Ints

MAX_SAMPLED, EDGE = 400, 25  # of more columns, those at the ends are judged against a sample
MIN_OBSERVATIONS = 8  # fewer say nothing of a variable's type or size
# A block has so many variables of one name, or else so many of one type or of a few names.
MIN_NAMED_ALIKE, MIN_ALIKE = 12, 20
MIN_SPARSE, MIN_SPARSE_SPREAD = 8, 0.7  # or so many with zeros and such a relative spread, as taxa
MIN_WIDE = 50  # among so many, another type alone puts a variable outside
MAX_MIXED, MAX_SPREADS = 100, np.log(5)  # fewer variables must also be alike in relative spread
MIN_FAMILY, MIN_PATTERNED_SHARE = 4, 0.75
MAX_ODD = 12  # a trait that more columns have is no oddity
MAX_CODES = 12
FAR_SIZE, FAR_SPREAD = 8, 4  # as multiples of the median sample's
MIN_AGREEMENT = 0.7  # samples of one experiment rank its features much alike
MAX_ODD_AGREEMENT = 0.3

TOKEN = re.compile(r"[^\W\d_]+")
NUMBER_AS_NAME = re.compile(r"([Xx](?=\d{3}))?[\d.,_ -]+")


@dataclass(frozen=True)
class Block:
    """Which variables lie outside a block, and which surely inside. The rest may be labels."""

    outside: set[str]
    inside: set[str]


@dataclass(frozen=True)
class Traits:
    """What the values show of each column."""

    size: Floats  # the log of the mean absolute value
    spread: Floats  # the log of the standard deviation over that mean
    whole: Flags
    coded: Flags  # it has a few recurring values
    levels: Ints
    has_zero: Flags

    @property
    def varies(self) -> Flags:
        """Whether it has two values or more."""
        return self.levels > 1


def spaced(count: int) -> Ints:
    """Some hundreds of so many positions: those at the ends, and others evenly between."""
    every = np.arange(count)
    return np.unique(np.r_[every[:EDGE], every[-EDGE:], every[:: 1 + count // MAX_SAMPLED]])


def sample_of(columns: list[Column]) -> Floats:
    """Some rows of these columns, as rows by columns, with NaN for what is not finite."""
    rows = spaced(len(columns[0].numbers))
    values = np.array([column.numbers[rows] for column in columns], dtype=float).T
    return np.where(np.isfinite(values), values, np.nan)


@np.errstate(all="ignore")
def traits_of(values: Floats) -> Traits:
    """`values` is observations by columns."""
    count = (~np.isnan(values)).sum(axis=0)
    size = np.nansum(np.abs(values), axis=0) / count
    deviations = values - np.nansum(values, axis=0) / count
    spread = np.sqrt(np.nansum(deviations**2, axis=0) / count) / size
    levels = 1 + (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)
    coded = (levels > 1) & (levels <= np.minimum(MAX_CODES, count / 3))
    whole = np.asarray(~(values % 1 > 0).any(axis=0))
    has_zero = np.asarray((values == 0).any(axis=0))
    return Traits(np.log(size), np.log(spread), whole, coded, levels, has_zero)


def find_block(columns: list[Column]) -> Block | None:
    """The block that these variables form, if any."""
    every, places = [column.name for column in columns], spaced(len(columns))
    names, values = [every[place] for place in places], sample_of([columns[p] for p in places])
    family, traits = _family_sizes(names), traits_of(values)
    has_one_family = family.max() >= max(MIN_NAMED_ALIKE, 0.8 * len(names))
    is_patterned = _has_pattern(family >= MIN_FAMILY)
    is_clear = has_one_family or _could_be_block(traits, is_patterned)
    if not (is_clear or _are_abundances(values, traits)):
        return None

    other_name = is_patterned & (family == 1) & ~_flag(names, "remainder")
    is_label = _flag(names, "label")
    named = _flag(names, "covariate") | np.array(list(map(ends_like_label, names)))
    beyond = _beyond(traits, ~(other_name | named | _of_other_type(traits)), has_one_family)
    by_values = _count_signs(traits, beyond, is_label | (named & ~traits.has_zero))
    by_values *= len(values) >= MIN_OBSERVATIONS
    is_series = NUMBER_AS_NAME.fullmatch(names[int(family.argmax())]) and has_one_family
    is_member = family >= min(MIN_NAMED_ALIKE, len(names) / 2)
    is_judged = (places < EDGE) | (places >= len(every) - EDGE) | (len(names) == len(every))
    signs = by_values + named + other_name * (1 + bool(is_series))
    outside = is_judged & np.where(is_member, named & (by_values > 1), signs > 1)
    # Beside indicators or a few counts, an amount is a description only if it is named as one.
    if np.mean(traits.levels == 2) > 1 / 3 or not is_clear:
        outside &= named
    # Among many, some variable is bound to look like a year or a code.
    is_exposed = (len(names) < MIN_WIDE) | (places < 3) | (places >= len(every) - 3)
    doubtful = is_judged & ((by_values > 0) | other_name | (is_exposed & ~is_member))
    return Block(_chosen(names, outside), set(every) - _chosen(names, doubtful | (not is_clear)))


def beside_samples(columns: list[Column]) -> dict[str, str]:
    """Among columns of numbers that would be samples, those that are not, and what they are."""
    judged = columns if len(columns) <= MAX_SAMPLED else [columns[p] for p in spaced(len(columns))]
    names = [column.name for column in judged]
    in_main = _family_sizes(names) * 2 > len(names)
    stems = Counter(stem(column.name) for column in columns)
    hinted, averaged = (_minority(_flag(names, kind)) for kind in ("feature_hint", "average"))
    alone = (hinted | ~in_main) & np.array([stems[stem(name)] == 1 for name in names])
    averages = _chosen(names, averaged)
    found = dict.fromkeys(statistics(names) | averages, "a statistic of the samples")
    found |= dict.fromkeys(among(names, "description"), "a description of the variables")
    rest = np.array([name not in found for name in names])
    if rest.sum() < MIN_FAMILY:
        return found if rest.any() else {}

    signs = hinted.astype(int)
    signs += _has_pattern(~alone[rest]) & ~_flag(names, "reference_sample")
    if len(columns[0].numbers) >= 20:
        values = sample_of(judged)
        traits = traits_of(values)
        core = traits.varies & (rest & ~alone if (~alone[rest]).mean() > 0.5 else rest)
        if core.any():
            size, spread = (np.abs(t - np.median(t[core])) for t in (traits.size, traits.spread))
            alike = agreement(values, core)
            is_telling = np.median(alike[core]) >= MIN_AGREEMENT
            share_whole = traits.whole[core].mean()
            # A column of zeros is a failed sample.
            signs += np.isfinite(traits.size) * (
                ((size > np.log(FAR_SIZE)) | (spread > np.log(FAR_SPREAD))).astype(int)
                + (np.abs(traits.whole - share_whole) > 0.7)
                + (is_telling & (np.abs(alike) < MAX_ODD_AGREEMENT))
            )
    unlike = _chosen(names, rest & alone & (signs > 1))
    return found | dict.fromkeys(unlike, "unlike the samples in name and values")


def statistics(names: list[str]) -> set[str]:
    """The names of a test's results, such as log2FoldChange and padj."""
    found = set(among(names, "test_statistic"))
    if len(found) >= 2 and sum(len(name) == 1 for name in names) <= 3:
        found.update(among(names, "short_statistic"))
    return found


def ends_like_label(name: str) -> bool:
    """Such as `Class` or `treatment_group`, but not `n_sites`."""
    first, *rest = spellings(name)[0].split(" ")
    is_count = first in ("n", "no", "num", "number")
    return is_a(name, "label") or (bool(rest) and not is_count and is_a(rest[-1], "label"))


def are_alike(values: Floats) -> bool:
    """Whether most columns have values of about the same size."""
    sizes = traits_of(values).size
    sizes = sizes[np.isfinite(sizes)]
    return bool(len(sizes)) and bool(np.mean(np.abs(sizes - np.median(sizes)) < np.log(10)) > 0.7)


@np.errstate(all="ignore")
def agreement(values: Floats, core: Flags | slice = slice(None)) -> Floats:
    """Each column's rank correlation with the mean rank of the `core` columns."""
    ranks = pd.DataFrame(np.nan_to_num(values)).rank(method="min").to_numpy()
    usual = pd.Series(ranks[:, core].mean(axis=1)).rank(method="min")
    return np.nan_to_num(np.corrcoef(usual, ranks.T)[0, 1:])


def _could_be_block(traits: Traits, is_patterned: bool) -> bool:
    """Without one name, it takes more columns, and more alike than a mixed table's are."""
    spreads = traits.spread[traits.varies]
    has_one_type = _of_other_type(traits).any() or len(set(traits.whole[traits.varies])) == 1
    if len(spreads) < MIN_ALIKE or not (is_patterned or has_one_type):
        return False
    is_even = np.ptp(np.quantile(spreads, [0.15, 0.85])) <= MAX_SPREADS
    return bool(is_even or len(traits.spread) >= MAX_MIXED)


def _are_abundances(values: Floats, traits: Traits) -> bool:
    """Whether most are sparse counts of one size, or shares, as even a few taxa are."""
    is_uneven = (traits.spread > np.log(MIN_SPARSE_SPREAD)) & (traits.levels > 2)
    is_share = (np.nan_to_num(values) >= 0).all(axis=0) & (traits.size < 0) & ~traits.whole
    taxa = is_uneven & (traits.has_zero if traits.whole.all() else is_share)
    is_most = taxa.sum() >= max(MIN_SPARSE, MIN_PATTERNED_SHARE * len(taxa))
    return bool(is_most) and are_alike(values[:, taxa])


def _of_other_type(traits: Traits) -> Flags:
    return _rare(traits.varies & (traits.whole != (traits.whole.mean() > 0.5)))


def _count_signs(traits: Traits, beyond: Flags, named_as_codes: Flags) -> Ints:
    """Another type, a few levels, and another size or spread. A clear one counts twice."""
    is_wide, with_zeros = len(beyond) >= MIN_WIDE, traits.has_zero.mean()
    # Where most variables have zeros, as counts of taxa do, few levels are usual and none unusual.
    is_sparse = with_zeros > 0.8
    # Small counts have few levels too, so these are a clear sign only among other values.
    are_small = traits.whole & ~traits.coded & (traits.size < np.log(2 * MAX_CODES))
    is_count = traits.has_zero & (is_sparse | (are_small.any() & (traits.levels > 2)))
    coded = (traits.coded & named_as_codes) | (_rare(traits.coded) & ~is_count)
    levels_are_odd = is_wide and with_zeros < 0.05 and are_small.mean() < 0.02
    is_steady = is_sparse & ~traits.has_zero & (traits.spread < np.log(0.5))
    by_type = _of_other_type(traits) * (1 + is_wide)
    return np.asarray(by_type + coded * (1 + levels_are_odd) + beyond * (1 + is_steady))


def _family_sizes(names: list[str]) -> Ints:
    """For each name, how many start or end with the same word. Numbers are one family."""
    words = [
        [""] if NUMBER_AS_NAME.fullmatch(name) else TOKEN.findall(name.casefold()) or [""]
        for name in names
    ]
    starts, ends = (Counter(own[side] for own in words) for side in (0, -1))
    return np.array([max(starts[own[0]], ends[own[-1]]) for own in words])


def _has_pattern(in_family: Flags) -> bool:
    return bool(in_family.mean() >= MIN_PATTERNED_SHARE)


def _minority(flags: Flags) -> Flags:
    return flags & (flags.mean() < 0.5)


def _rare(flags: Flags) -> Flags:
    return flags & (flags.sum() <= min(MAX_ODD, len(flags) / 4))


def _beyond(traits: Traits, core: Flags, is_strict: bool) -> Flags:
    """In size or spread. The more the `core` columns differ, the further out one must lie."""
    found, core = np.zeros(len(core), dtype=bool), core & traits.varies
    for trait in (traits.size, traits.spread) if core.any() else ():
        low, high = np.quantile(trait[core], [0, 1] if is_strict else [0.02, 0.98])
        margin = np.log(1.25) if is_strict else max(np.log(2), (high - low) / 2)
        found |= traits.varies & ((trait < low - margin) | (trait > high + margin))
    return found


def _flag(names: list[str], kind: str) -> Flags:
    return np.array([is_a(name, kind) for name in names])


def _chosen(names: list[str], flags: Flags) -> set[str]:
    return {names[place] for place in np.flatnonzero(flags)}
