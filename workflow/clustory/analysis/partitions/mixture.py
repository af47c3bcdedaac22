"""A Gaussian mixture in the leading components, fitted by EM from k-means starts.

A run fits dozens of small mixtures, for which scikit-learn's checks take several times longer
than the fit. A test holds the two to the same BIC.
"""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.records.base import Floats, Ints

MAX_COMPONENTS, ROWS_PER_COMPONENT = 10, 10
MAX_FITTED_ROWS = 1500
RIDGE = 1e-3  # added to each variance, in units of the first component's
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


def best_mixture(components: Floats, k: int, seed: int) -> tuple[Ints, float]:
    """Each row's likeliest of k Gaussians, and their BIC, which picks their start and their shapes.

    Only the start from whitened components finds groups that differ in the small ones.
    """
    count = np.clip(len(components) // ROWS_PER_COMPONENT, 2, MAX_COMPONENTS)
    scores = components[:, :count] / (components[:, 0].std() or 1)
    fitted = scores[sample_rows(len(scores), MAX_FITTED_ROWS, seed)]
    whitened = fitted / np.sqrt(fitted.var(axis=0) + 1e-12)
    starts = [quick_kmeans(each, k, seed, improve=False)[0] for each in (fitted, whitened)]
    fits = [fit_mixture(fitted, start, tied) for start in starts for tied in (True, False)]
    mixture, bic = min(fits, key=lambda fit: fit[1])
    parts = (mixture.log_densities(scores[rows]) for rows in blocks(len(scores), 4096))
    return by_size(np.concatenate([part.argmax(axis=0) for part in parts])), bic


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
        if tied:
            covariances[:] = np.tensordot(sizes / rows, covariances, 1)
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
