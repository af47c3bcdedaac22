"""The variance-stabilising transform of negative binomial counts (Anders and Huber 2010)."""

import numpy as np
import scipy  # loads each part when it is used, and reading need not wait for these

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.parallel import sample_rows
from clustory.errors import UserError
from clustory.records.base import Floats
from clustory.records.prepared import Stabiliser

FITTED_ROWS, FITTED_VARIABLES, MIN_VARIABLES = 200, 1000, 10
LOWEST_MEAN = 5  # lower counts say little about their dispersion
DISPERSIONS = np.geomspace(1e-4, 100, 100)
MIN_COMPLETE = 20  # variables without a zero, to take a median of ratios over
TREND_STEPS, FARTHEST_RATIO = 20, 15


def fit_stabiliser(counts: Floats) -> Stabiliser:
    """Fit the size factors' reference, and the dispersion's trend, to observations by counts."""
    complete = (counts > 0).all(axis=0)
    reference = np.zeros(counts.shape[1])
    if complete.sum() >= MIN_COMPLETE:
        reference[complete] = np.exp(np.log(counts[:, complete]).mean(axis=0))
    total = float(np.exp(np.log(counts.sum(axis=1)).mean()))
    sample = counts[sample_rows(len(counts), FITTED_ROWS)]
    sizes = _size_factors(sample, reference, total)
    means = (sample / sizes[:, None]).mean(axis=0)
    by_mean = np.argsort(means, kind="stable")
    usable = by_mean[means[by_mean] > LOWEST_MEAN]
    chosen = usable[
        np.unique(np.linspace(0, len(usable), FITTED_VARIABLES, False, dtype=int))[: len(usable)]
    ]
    dispersions = _dispersions(sample[:, chosen], sizes[:, None] * means[chosen])
    above_poisson = dispersions > DISPERSIONS[0]
    if above_poisson.sum() < MIN_VARIABLES:
        raise UserError(
            f"`transform: vst` needs at least {MIN_VARIABLES} variables of raw counts that"
            f" average over {LOWEST_MEAN} and vary more than Poisson counts, and the table has"
            f" {above_poisson.sum()}. Set `transform: lognorm`."
        )
    trend = _trend(means[chosen][above_poisson], dispersions[above_poisson])
    return Stabiliser(reference, total, *trend)


def stabilise(counts: Floats, fitted: Stabiliser) -> None:
    """Transform `counts` in place. High counts come out as their log2."""
    a, b = fitted.asymptote, 1 + fitted.extra_poisson
    for rows in matrices.blocks(*counts.shape):
        sizes = _size_factors(counts[rows], fitted.reference, fitted.total)
        scaled = a * counts[rows] / sizes[:, None]
        counts[rows] = np.log2((b + 2 * scaled + 2 * np.sqrt(scaled * (b + scaled))) / (4 * a))


def _size_factors(counts: Floats, reference: Floats, total: float) -> Floats:
    """The median of ratios to the reference. Where zeros leave none, the ratio of totals."""
    used, by_total = reference > 0, counts.sum(axis=1) / total
    with np.errstate(divide="ignore"):
        logs = np.log(counts[:, used] / reference[used])
    sizes = np.exp(np.median(logs, axis=1)) if used.any() else by_total
    return np.where(sizes > 0, sizes, np.where(by_total > 0, by_total, 1))


def _dispersions(counts: Floats, expected: Floats) -> Floats:
    """Each variable's, by the Cox-Reid adjusted likelihood, on a grid."""

    def likelihood(dispersion: float) -> Floats:
        size, growth = 1 / dispersion, np.log1p(dispersion * expected)
        gammas = scipy.special.gammaln(counts + size) - scipy.special.gammaln(size)
        terms = gammas + counts * np.log(dispersion)
        information = (expected / (1 + dispersion * expected)).sum(axis=0)
        return np.asarray((terms - (counts + size) * growth).sum(axis=0) - np.log(information) / 2)

    return np.asarray(DISPERSIONS[np.argmax([likelihood(each) for each in DISPERSIONS], axis=0)])


def _trend(means: Floats, dispersions: Floats) -> tuple[float, float]:
    """dispersion = a + b / mean, by a gamma regression that leaves out those far above it."""
    columns = np.column_stack([np.ones(len(means)), 1 / means])
    coefficients = np.array([dispersions.mean(), 0])
    for _ in range(TREND_STEPS):
        fitted = columns @ coefficients
        near = dispersions < FARTHEST_RATIO * fitted
        weighted = (columns / fitted[:, None])[near], (dispersions / fitted)[near]
        coefficients = scipy.optimize.nnls(*weighted)[0]
        coefficients[0] = max(coefficients[0], DISPERSIONS[0])
    return float(coefficients[0]), float(coefficients[1])
