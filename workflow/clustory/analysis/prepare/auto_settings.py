"""What each `auto` comes to, judged from a sample of the table's values."""

import numpy as np
import pandas as pd

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.parallel import sample_rows
from clustory.limits import AUTO_TOP_VARIABLES
from clustory.records.base import Choice, Flags, Floats, Ints

SAMPLE_CELLS, MIN_SAMPLED_ROWS = 1_000_000, 100
# So many variables are taken to come from one assay, and are transformed alike.
WIDE_VARIABLES = 50
# Only over this many variables does an observation's total of amounts measure its loading.
LOADING_VARIABLES = 200
# The 99th percentile of the positive values, in medians. Counts need less, as whole numbers
# whose spread grows with their mean are further evidence.
AMOUNTS_TAIL, COUNTS_TAIL = 10, 3
SPREAD_FOLLOWS_MEAN = 0.7  # as a rank correlation over the variables
MAD_TO_SD = 1.4826  # a normal population's standard deviation, in median absolute deviations
STRONG_SKEW = 2  # that of the exponential distribution
MIN_ROWS_FOR_SKEW, MIN_VALUES_FOR_SKEW = 20, 6
# A wide table has one unit if nine in ten spreads are under this many medians, and no variable
# holds more than this share of the variance. In a narrower one, all spreads are within this ratio.
ONE_UNIT_SPREAD, ONE_UNIT_SHARE = 3, 0.1
MIN_VARIABLES_OF_ONE_UNIT = 10  # fewer can have like spreads by chance
# Variables of over this many median spreads may rule it only with this share of the usual r².
LOUD_SPREAD, MIN_SHARED, CORRELATED_ROWS = 2, 0.75, 300
MISSING_WHEN_LOW = -0.3  # the rank correlation of the variables' levels with their missing shares
# A failed observation's total is this many times under the median, and an outlier as well. If more
# than a tenth are so low, they are a batch and not failures.
FAILED_RATIO, MAX_FAILED = 10, 0.1
OUTLIER_DEVIATIONS = 3.5  # Iglewicz and Hoaglin's modified z-score


def sample_of(values: Matrix) -> Floats:
    """Random rows as a dense array, enough to judge the table by."""
    height, width = values.shape
    rows = sample_rows(height, max(MIN_SAMPLED_ROWS, SAMPLE_CELLS // max(1, width)))
    return np.asarray(matrices.dense(matrices.take(values, rows)), dtype=np.float64)


def choose_missing(values: Matrix, missing_counts: Ints) -> Choice:
    """`missing_counts` is each variable's number of missing values."""
    if not missing_counts.any():
        return Choice("missing", "median", "no measurement is left to fill")
    if matrices.is_sparse(values) or values.shape[1] < 2:
        return Choice("missing", "median", "too few values are present to compare observations by")
    if values.shape[1] >= WIDE_VARIABLES and (missing_counts > 0).sum() >= WIDE_VARIABLES / 5:
        levels = np.nan_to_num(moments.medians(sample_of(values)))
        # Under a detection limit the counts vary by degrees. A batch lacks its variables alike.
        by_degrees = np.bincount(missing_counts)[2:].max(initial=0) * 2 < (missing_counts > 0).sum()
        if by_degrees and _rank_correlation(levels, missing_counts) < MISSING_WHEN_LOW:
            reason = "the lowest variables are missing most often, as under a detection limit"
            return Choice("missing", "low", reason)
    return Choice("missing", "neighbours", "a median would make incomplete observations look alike")


def choose_transform(values: Matrix, names: list[str]) -> list[Choice]:
    """The choice of `transform`, followed by `transform_only` if it is for some variables only."""
    sample = sample_of(values)
    if values.shape[1] >= WIDE_VARIABLES:
        lowest = matrices.bounds(values)[0]
        if matrices.is_sparse(values):
            lowest = min(lowest, 0)
        if lowest >= 0 and (choice := _for_amounts(sample, has_zeros=lowest == 0)):
            return [choice]
        return [Choice("transform", "none", "the values are not counts or long-tailed amounts")]
    skewed = [names[column] for column in np.flatnonzero(_flag_skewed(sample))]
    if not skewed:
        return [Choice("transform", "none", "no variable is strongly skewed")]
    return [
        Choice("transform", "arcsinh", "a few large values would outweigh all the others"),
        Choice("transform_only", skewed, "these variables are strongly skewed"),
    ]


def are_counts(sample: Floats) -> bool:
    """Whole numbers from zero, with a long tail, and a spread that grows with a variable's mean.

    Ratings and pixels have no such tail. `sample` is some rows of the table.
    """
    positive = sample[sample > 0]
    if not positive.size or (sample < 0).any() or (positive % 1).any():
        return False
    typical, high = np.percentile(positive, [50, 99])
    known = _with_medians(sample)
    has_tail = high >= COUNTS_TAIL * typical or positive.max() >= AMOUNTS_TAIL * typical
    follows = _rank_correlation(known.mean(axis=0), known.std(axis=0))
    return bool(has_tail and follows > SPREAD_FOLLOWS_MEAN)


def _for_amounts(sample: Floats, has_zeros: bool) -> Choice | None:
    """The transform for a wide table without negative values, if it has a long tail."""
    known = _with_medians(sample)
    positive = known[known > 0]
    if not positive.size:
        return None
    typical, high = np.percentile(positive, [50, 99])
    is_counts = are_counts(sample)
    if not is_counts and high < AMOUNTS_TAIL * typical:
        return None
    # Scaled to their own total, deep libraries' noisy counts near 1 would be the most variable.
    if is_counts and has_zeros and np.median(known.sum(axis=1)) > 1e6:
        return Choice("transform", "logcpm", "the values look like raw counts, in deep libraries")
    if is_counts and has_zeros:
        return Choice("transform", "lognorm", "the values look like raw counts")
    # Adding 1 before the log suits only values that are mostly above 1.
    if (
        typical > 1
        and (is_counts or known.shape[1] >= LOADING_VARIABLES)
        and _totals_are_loadings(known)
    ):
        return Choice("transform", "lognorm", "the values are long-tailed and their totals differ")
    if not has_zeros:
        return Choice("transform", "log2", "the values are long-tailed amounts")
    name = "log1p" if typical > 1 else "arcsinh"
    return Choice("transform", name, "the values are long-tailed amounts, with zeros")


def _with_medians(sample: Floats) -> Floats:
    unknown = np.isnan(sample)
    return (
        np.where(unknown, np.nan_to_num(moments.medians(sample)), sample)
        if unknown.any()
        else sample
    )


def _totals_are_loadings(known: Floats) -> bool:
    """Whether equal totals make the observations more alike. A few huge variables may rule them."""
    totals = known.sum(axis=1, keepdims=True)
    scaled = known * (np.median(totals) / np.where(totals > 0, totals, 1))
    return bool(np.log1p(scaled).var(axis=0).sum() < np.log1p(known).var(axis=0).sum())


def _flag_skewed(sample: Floats) -> Flags:
    """Which variables have a long upper tail, and not only one stray value or two long tails."""
    skewed = np.zeros(sample.shape[1], dtype=bool)
    for position, column in enumerate(sample.T):
        known = column[~np.isnan(column)]
        if len(known) < MIN_ROWS_FOR_SKEW or len(np.unique(known)) < MIN_VALUES_FOR_SKEW:
            continue
        low, middle, high = np.percentile(known, [2.5, 50, 97.5])
        deviations = (known - known.mean()) / np.ptp(known)
        skew = (deviations**3).mean() / deviations.std() ** 3
        skewed[position] = skew > STRONG_SKEW and high - middle > 2 * (middle - low)
    return skewed


def low_fence(logs: Floats, ratio: float) -> float:
    """The value under which one is `ratio` times below the median, and an outlier in `logs`."""
    spread = MAD_TO_SD * np.median(np.abs(logs - np.median(logs)))
    return float(np.exp(np.median(logs) - max(np.log(ratio), OUTLIER_DEVIATIONS * spread)))


def choose_min_total(totals: Floats) -> Choice:
    """A total that only failed observations fall under, or None."""
    logs = np.log(totals[totals > 0])
    if len(logs) > 3:
        limit = float(f"{low_fence(logs, FAILED_RATIO):.3g}")
        if 0 < (logs < np.log(limit)).sum() <= max(1, MAX_FAILED * len(logs)):
            return Choice("min_total", limit, "a few totals are far below all the others")
    return Choice("min_total", None, "no small set of totals lies far below the others")


def choose_top_variables(varying: int) -> Choice:
    """`varying` is the number of variables that are not constant."""
    if varying <= AUTO_TOP_VARIABLES:
        return Choice("top_variables", None, f"at most {AUTO_TOP_VARIABLES:,} variables vary")
    reason = f"{varying:,} variables vary, and those that vary least add mostly noise"
    return Choice("top_variables", AUTO_TOP_VARIABLES, reason)


def choose_scale(
    matrix: Matrix, spreads: Floats, transformed: Flags, has_categories: bool
) -> Choice:
    """`matrix` holds the kept variables, of which `transformed` flags those that were."""
    if not matrix.shape[1]:
        return Choice("scale", "center", "every variable is categorical")
    if not has_categories and _share_a_unit(matrix, spreads, transformed):
        reason = "the variables share a unit, and z-scores would inflate the noisy ones"
        return Choice("scale", "center", reason)
    return Choice("scale", "zscore", "the variables may have different units")


def _share_a_unit(matrix: Matrix, spreads: Floats, transformed: Flags) -> bool:
    if len(transformed) < MIN_VARIABLES_OF_ONE_UNIT or transformed.any() != transformed.all():
        return False
    if len(spreads) < WIDE_VARIABLES:
        return bool(spreads.max() < ONE_UNIT_SPREAD * spreads.min())
    typical, high = np.percentile(spreads, [50, 90])
    is_shared = spreads.max() ** 2 < ONE_UNIT_SHARE * (spreads**2).sum()
    are_alike = transformed.all() or (is_shared and high < ONE_UNIT_SPREAD * typical)
    return bool(are_alike and not _are_drowned(matrix, spreads))


def _are_drowned(matrix: Matrix, spreads: Floats) -> bool:
    """Whether a few variables hold most of the variance, and little of what the variables share.

    In one unit, a variable varies much because it holds much of what they all measure. It then
    correlates with the others at least as a typical one does.
    """
    variances = spreads**2
    if 2 * variances[spreads > LOUD_SPREAD * np.median(spreads)].sum() < variances.sum():
        return False
    sample = np.array(matrices.take(matrix, sample_rows(len(matrix), CORRELATED_ROWS)), float)
    sample -= sample.mean(axis=0)
    varies = np.ptp(sample, axis=0) > 0
    sample = sample[:, varies] / np.linalg.norm(sample[:, varies], axis=0)
    # Each variable's sum of squared correlations with the others, beyond chance.
    shared = np.einsum("ij,ij->j", (sample @ sample.T) @ sample, sample)
    shared -= 1 + (varies.sum() - 1) / (len(sample) - 1)
    weights = variances[varies] / variances[varies].sum()
    return bool(len(shared) * (weights @ shared) < MIN_SHARED * shared.sum())


def choose_category_weight() -> Choice:
    """For categorical columns beside z-scores."""
    reason = "another level then counts as one standard deviation, however rare the level is"
    return Choice("category_weight", 0.7, reason)


def _rank_correlation(a: Floats | Ints, b: Floats | Ints) -> float:
    """Spearman's, and 0 if either is constant. Reading does not wait for `scipy.stats` to load."""
    return float(np.nan_to_num(pd.DataFrame({"a": a, "b": b}).corr("spearman").to_numpy()[0, 1]))
