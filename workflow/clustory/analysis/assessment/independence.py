"""Effect sizes and tests of independence whose p also holds for few rows and sparse tables.

Where the large-sample formula does not apply, the statistic is compared with its values in random
cross tables that have the same margins, which is the same as shuffling one of the two columns.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import chdtrc, gammaln

from clustory.analysis.numerics.labels import cross_table
from clustory.records.base import Floats, Ints

# Cochran's rule asks for 5, at which a 2 x 2 table's chi-squared p is still too small.
MIN_EXPECTED_COUNT = 10
MAX_ROWS_ALWAYS_SHUFFLED = 30
# A small table gets the larger number of random tables, and a large one what the cells allow.
MIN_RANDOM_TABLES, MAX_RANDOM_TABLES, RANDOM_CELLS = 999, 9999, 10**6
MAX_SHUFFLED_LEVELS = 40  # on each side; more are pooled, which bounds the time
FIRST_TABLES, ENOUGH_AS_EXTREME = 499, 100  # sampling stops here if p is plainly large
NEGLIGIBLE_P = 1e-20
MAX_CELLS = 10**7
CRAMERS_V, RANK_ETA = "bias-corrected Cramér's V", "bias-corrected rank eta"


@dataclass(frozen=True)
class Link:
    """How closely two columns go together."""

    measure: str  # the name of the effect size
    effect: float  # from 0 to 1
    p: float
    smallest_p: float = 0.0  # that any arrangement of these two columns could have given


def cramers_v(a: Ints, b: Ints, seed: int = 0) -> Link | None:
    """Two groupings, numbered from 1. Bergsma's correction stops many levels from inflating V."""
    rows, shape = len(a), np.array([a.max(), b.max()], float)
    if shape.max() == rows or shape.prod() > MAX_CELLS:
        return None
    table = cross_table(a, b)
    statistic, freedom = float(_chi_squared(table[None])[0]), (shape - 1).prod()
    excess = max(0, statistic / rows - freedom / (rows - 1))
    most = (shape - (shape - 1) ** 2 / (rows - 1) - 1).min()
    effect = float(min(1, np.sqrt(excess / most)))
    if table.sum(axis=1).min() * table.sum(axis=0).min() >= MIN_EXPECTED_COUNT * rows:
        return Link(CRAMERS_V, effect, float(chdtrc(freedom, statistic)))
    pooled = cross_table(_pool_rare(a), _pool_rare(b))
    if log_bound_on_exact_p(pooled) < np.log(NEGLIGIBLE_P):  # no random table would come near
        least = 1 / (_table_count(pooled) + 1)
        return Link(CRAMERS_V, effect, least, least)
    return Link(CRAMERS_V, effect, *_permutation_p(pooled, _chi_squared, seed))


def rank_eta(groups: Ints, values: Floats, seed: int = 0) -> Link | None:
    """Kruskal-Wallis, with the root of the ranks' explained variance, corrected for chance."""
    ranks, rows, sizes = scipy.stats.rankdata(values), len(values), np.bincount(groups)[1:]
    if len(sizes) == rows:
        return None
    centred = ranks - ranks.mean()  # kruskal would rank again, and the ranks are needed below
    explained = (np.bincount(groups, centred)[1:] ** 2 / sizes).sum()
    statistic = (rows - 1) * explained / (centred @ centred)
    effect = float(np.sqrt(np.clip((statistic - len(sizes) + 1) / (rows - len(sizes)), 0, 1)))
    untied = _untied_share(ranks)
    # Without heavy ties, ranks have short tails, so the formula is safe for a small group too.
    if rows > MAX_ROWS_ALWAYS_SHUFFLED and (
        untied > 0.75 or sizes.min() * untied >= MIN_EXPECTED_COUNT
    ):
        return Link(RANK_ETA, effect, float(chdtrc(len(sizes) - 1, statistic)))
    table = cross_table(_pool_rare(groups), _rank_bins(ranks))
    return Link(RANK_ETA, effect, *_permutation_p(table, _between_groups, seed))


def spearman(a: Floats, b: Floats, seed: int = 0) -> Link:
    """The size of the rank correlation of two numeric columns, with its two-sided p."""
    a, b = scipy.stats.rankdata(a), scipy.stats.rankdata(b)
    test = scipy.stats.pearsonr(a, b)
    measure, size = "absolute Spearman correlation", abs(float(test.statistic))
    if len(a) * _untied_share(a) * _untied_share(b) > MAX_ROWS_ALWAYS_SHUFFLED:
        return Link(measure, size, float(test.pvalue))
    table = cross_table(_rank_bins(a), _rank_bins(b))
    return Link(measure, size, *_permutation_p(table, _rank_covariance, seed))


def _untied_share(ranks: Floats) -> float:
    """The share of the rows that do not hold the commonest value."""
    return float(1 - np.bincount(ranks.astype(np.int64)).max() / len(ranks))


def _pool_rare(labels: Ints) -> Ints:
    """The labels renumbered by size, with the rarest pooled if there are too many."""
    places = np.argsort(np.argsort(-np.bincount(labels)[1:], kind="stable"))
    return np.minimum(places[labels - 1] + 1, MAX_SHUFFLED_LEVELS)


def _rank_bins(ranks: Floats) -> Ints:
    """Each distinct value's number from 1, with neighbours pooled if there are too many."""
    distinct, numbers = np.unique(ranks, return_inverse=True)
    bins = min(len(distinct), MAX_SHUFFLED_LEVELS)
    # The commonest value keeps a bin of its own, since it may hold nearly every row.
    side = np.sign(numbers - np.bincount(numbers).argmax())
    return np.unique(numbers * bins // len(distinct) + side, return_inverse=True)[1] + 1


def _centred_ranks(counts: Ints) -> Floats:
    return np.asarray(counts.cumsum() - (counts + counts.sum()) / 2)


def _chi_squared(tables: Ints) -> Floats:
    expected = scipy.stats.contingency.expected_freq(tables[0])
    return np.asarray(((tables - expected) ** 2 / expected).sum(axis=(1, 2)))


def _between_groups(tables: Ints) -> Floats:
    sums = tables @ _centred_ranks(tables[0].sum(axis=0))
    return np.asarray((sums**2 / tables[0].sum(axis=1)).sum(axis=1))


def _rank_covariance(tables: Ints) -> Floats:
    down, across = (_centred_ranks(tables[0].sum(axis=axis)) for axis in (1, 0))
    return np.asarray(np.abs(tables @ across @ down))


def log_bound_on_exact_p(table: Ints) -> float:
    """For Fisher's test: this table's probability, times more tables than have its margins."""
    rows, free = table.sum(), (table.shape[0] - 1) * (table.shape[1] - 1)
    log_probability = scipy.stats.random_table.logpmf(table, table.sum(axis=1), table.sum(axis=0))
    return float(log_probability + gammaln(rows + free + 1) - gammaln(rows + 1) - gammaln(free + 1))


def _table_count(table: Ints) -> int:
    return int(np.clip(RANDOM_CELLS // table.size, MIN_RANDOM_TABLES, MAX_RANDOM_TABLES))


def _permutation_p(
    table: Ints, statistic: Callable[[Ints], Floats], seed: int
) -> tuple[float, float]:
    """The p from random tables, and the p of the most extreme of them. Neither is ever 0."""
    rng = np.random.default_rng(seed)
    null = scipy.stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=rng)
    observed, tied = statistic(table[None])[0], 1 - 1e-9
    values = statistic(null.rvs(FIRST_TABLES))
    if np.count_nonzero(values >= observed * tied) < ENOUGH_AS_EXTREME:
        values = np.r_[values, statistic(null.rvs(_table_count(table) - FIRST_TABLES))]
    values = np.r_[values, observed]
    return float(np.mean(values >= observed * tied)), float(np.mean(values >= values.max() * tied))
