"""A Gaussian mixture in the leading components, fitted by EM from cuts of Ward's tree.

A run fits dozens of small mixtures, for which scikit-learn's checks take several times longer
than the fit. A test holds the two to the same BIC.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.special import softmax

from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.parallel import blocks, in_threads, sample_rows
from clustory.records.base import Floats, Ints

MAX_COMPONENTS, ROWS_PER_COMPONENT = 10, 10
MAX_FITTED_ROWS = 1500
MIN_WEIGHT = 0.01
RIDGE = 1e-3  # added to each variance, in units of the first component's
PRIOR_ROWS = 2  # more than there are variables, as in mclust
MAX_STEPS, MIN_GAIN = 60, 1e-3  # of the mean log-likelihood


@dataclass(frozen=True)
class Mixture:
    """Gaussians, with their shares of the rows."""

    shares: Floats
    means: Floats  # Gaussians by variables
    covariances: Floats  # Gaussians by variables by variables

    def log_densities(self, points: Floats) -> Floats:
        """Gaussians by rows: the log of each one's share times its density."""
        whitening = np.linalg.inv(np.linalg.cholesky(self.covariances))
        white = whitening @ points.T - whitening @ self.means[:, :, None]
        volumes = np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
        constants = np.log(self.shares) + volumes - points.shape[1] / 2 * np.log(2 * np.pi)
        return np.asarray(constants[:, None] - np.einsum("kdn,kdn->kn", white, white) / 2)


@dataclass(frozen=True)
class Fit:
    """A mixture of k Gaussians, as one among others."""

    k: int
    labels: Ints  # each row's likeliest Gaussian
    weight: float  # from its BIC; those of all fits sum to 1


def fit_mixtures(components: Floats, ks: Sequence[int], seed: int, threads: int = 1) -> list[Fit]:
    """The best fit at each k, and any other of some weight, with the best of all first.

    They start from cuts of a tree, which one row changes less than it does a random start. Only
    whitened components show groups that differ in the small ones. k-means on those is tried too,
    since it can find what a tree misses, but has no weight.
    """
    count = np.clip(len(components) // ROWS_PER_COMPONENT, 2, MAX_COMPONENTS)
    scores = components[:, :count] / (components[:, 0].std() or 1)
    fitted = scores[sample_rows(len(scores), MAX_FITTED_ROWS, seed)]
    whitened = fitted / np.sqrt(fitted.var(axis=0) + 1e-12)
    trees = ward(fitted), ward(whitened)
    starts = [(k, fcluster(tree, k, "maxclust")) for k in ks for tree in trees]
    runs = [(k, start, tied) for k, start in starts for tied in (True, False)]
    weighed = len(runs)
    runs += [(k, quick_kmeans(whitened, k, seed, improve=False)[0], True) for k in ks]
    fits = in_threads(lambda run: fit_mixture(fitted, *run[1:]), runs, threads)
    bics, kept = np.array([bic for _, bic in fits]), list[Fit]()
    # Chance moves a difference in BIC by about the root of the number of rows (Vuong 1989).
    weights = np.zeros(len(runs))
    weights[:weighed] = softmax(-bics[:weighed] / np.sqrt(len(fitted))) if ks else 0
    for place in bics.round(6).argsort(kind="stable"):
        k, mixture = runs[place][0], fits[place][0]
        if weights[place] >= MIN_WEIGHT or k not in [each.k for each in kept]:
            parts = (mixture.log_densities(scores[rows]) for rows in blocks(len(scores), 4096))
            labels = by_size(np.concatenate([part.argmax(axis=0) for part in parts]))
            kept.append(Fit(k, labels, float(weights[place])))
    return kept


def fit_mixture(points: Floats, start: Ints, tied: bool) -> tuple[Mixture, float]:
    """The mixture that EM reaches from these labels (from 1), and its BIC: lower is better."""
    rows, columns = points.shape
    memberships = (np.arange(1, start.max() + 1)[:, None] == start).astype(float)
    products = (points[:, :, None] * points[:, None, :]).reshape(rows, -1)
    previous = -np.inf
    for _ in range(MAX_STEPS):
        sizes = memberships.sum(axis=1) + 1e-10
        means = memberships @ points / sizes[:, None]
        squares = (memberships @ products).reshape(-1, columns, columns) / sizes[:, None, None]
        covariances = squares - means[:, :, None] * means[:, None, :]
        # A prior worth a few rows keeps a small Gaussian from collapsing onto its members.
        own = (not tied) * (sizes / (sizes + columns + PRIOR_ROWS))[:, None, None]
        covariances = own * covariances + (1 - own) * np.tensordot(sizes / rows, covariances, 1)
        mixture = Mixture(sizes / rows, means, covariances + RIDGE * np.eye(columns))
        logs = mixture.log_densities(points)
        highest = logs.max(axis=0)
        memberships = np.exp(logs - highest)
        totals = memberships.sum(axis=0)
        memberships /= totals
        likelihood = float((highest + np.log(totals)).mean())
        if likelihood - previous < MIN_GAIN:
            break
        previous = likelihood
    k = len(sizes)
    parameters = k - 1 + k * columns + (1 if tied else k) * columns * (columns + 1) / 2
    return mixture, -2 * rows * likelihood + parameters * np.log(rows)
