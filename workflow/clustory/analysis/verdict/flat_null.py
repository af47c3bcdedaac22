"""A single population of measurements that is shaped like the table, and as flat as one can be.

Of all shapes with one peak, flat ones fall into communities most easily, and a bent one more easily
than its variances suggest. So rows are drawn evenly along and around a fitted parabola.
"""

from dataclasses import dataclass

import numpy as np

from clustory.records.base import Floats

BEND_DIRECTIONS = 12  # every 15 degrees in the plane of the first two components


@dataclass(frozen=True)
class FlatPopulation:
    """A parabola through the components, and how the rows scatter around it."""

    parabola: Floats  # three coefficients by components
    scatter: Floats  # axes by components; an axis' length is the standard deviation along it

    def draw(self, rows: int, rng: np.random.Generator) -> Floats:
        """So many rows by the components."""
        flat = decorrelate(rng.random((rows, 1 + len(self.scatter))))
        return np.asarray(np.vander(flat[:, 0], 3) @ self.parabola + flat[:, 1:] @ self.scatter)


def decorrelate(values: Floats) -> Floats:
    """The columns with a mean of exactly 0, a variance of 1 and no correlation."""
    axes, triangle = np.linalg.qr(values - values.mean(axis=0))
    return np.asarray(axes * np.sign(triangle.diagonal()) * np.sqrt(len(values)))


def _parabola_terms(scores: Floats, angle: float) -> Floats:
    along = scores[:, :2] @ [np.cos(angle), np.sin(angle)]
    return np.vander(along / along.std(), 3)


def flat_population(scores: Floats) -> FlatPopulation:
    """Fit one to these rows by at least two principal components."""

    def misfit(terms: Floats) -> float:
        return float(((scores - terms @ np.linalg.lstsq(terms, scores)[0]) ** 2).sum())

    angles = np.linspace(0, np.pi, BEND_DIRECTIONS, endpoint=False)
    terms = min((_parabola_terms(scores, angle) for angle in angles), key=misfit)
    parabola = np.linalg.lstsq(terms, scores)[0]
    residuals = scores - terms @ parabola
    axes = np.linalg.svd(residuals, full_matrices=False)[2]
    axes *= np.where(axes @ residuals[0] < 0, -1, 1)[:, None]  # or rounding would set the signs
    across = residuals @ axes.T
    # A component that a few outliers make is narrower for most rows than its variance says.
    typical = np.abs(across - np.median(across, axis=0)).mean(axis=0) * np.sqrt(np.pi / 2)
    return FlatPopulation(parabola, np.minimum(across.std(axis=0), typical)[:, None] * axes)
