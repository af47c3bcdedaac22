"""Simulated tables with a known answer: one population, or planted groups."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from clustory.records.base import Floats

Family = Callable[[Generator, int, int], Floats]

FACTORS = 12
FACTOR_DECAY = 0.7


def _gaussian(rng: Generator, rows: int, columns: int) -> Floats:
    """Correlated variables of unit variance, driven by factors of falling strength."""
    strengths = FACTOR_DECAY ** np.arange(min(columns, FACTORS))
    factors = rng.normal(size=(rows, len(strengths))) * strengths
    values = rng.normal(factors @ rng.normal(size=(len(strengths), columns)), 0.3)
    return values / values.std(axis=0)


def _uniform(rng: Generator, rows: int, columns: int) -> Floats:
    return rng.uniform(size=(rows, columns))


def _log_normal(rng: Generator, rows: int, columns: int) -> Floats:
    return rng.lognormal(0.7 * _gaussian(rng, rows, columns), 0)


def _heavy_tailed(rng: Generator, rows: int, columns: int) -> Floats:
    """Student's t with three degrees of freedom."""
    return _gaussian(rng, rows, columns) * rng.gamma(1.5, 1 / 1.5, (rows, 1)) ** -0.5


def _curve(rng: Generator, rows: int, columns: int) -> Floats:
    """Nearly half of an ellipse: each variable is a wave with its own amplitude and phase."""
    phases = rng.uniform(0, 3, (rows, 1)) + rng.uniform(0, 2 * np.pi, columns)
    return rng.normal(rng.rayleigh(size=columns) * np.cos(phases), 0.1)


def _embed(plane: Floats, rng: Generator, columns: int) -> Floats:
    """A shape in two dimensions, turned at random into all the variables, with some noise."""
    axes = np.linalg.qr(rng.normal(size=(columns, 2)))[0].T * np.sqrt(columns / 2)
    return rng.normal(plane / plane.std() @ axes, rng.uniform(0.03, 0.12))


def _s_curve(rng: Generator, rows: int, columns: int) -> Floats:
    along = rng.uniform(-1.5 * np.pi, 1.5 * np.pi, rows)
    return _embed(np.c_[np.sin(along), np.sign(along) * (np.cos(along) - 1)], rng, columns)


def _spiral(rng: Generator, rows: int, columns: int) -> Floats:
    """One and a half turns, which are sampled more thinly as they widen."""
    angles = rng.uniform(1.5 * np.pi, 4.5 * np.pi, (rows, 1))
    return _embed(angles * np.c_[np.cos(angles), np.sin(angles)], rng, columns)


def _gradient(rng: Generator, rows: int, columns: int) -> Floats:
    """Each variable peaks somewhere along one gradient, as species do along a slope."""
    peaks = (np.arange(columns) + rng.random(columns)) / columns
    width = rng.uniform(0.1, 0.3) + 1 / columns  # a few narrow peaks would be groups
    responses = np.exp(-(((rng.random((rows, 1)) - peaks) / width) ** 2))
    return rng.normal(responses, rng.uniform(0.05, 0.3))


def _censored(rng: Generator, rows: int, columns: int) -> Floats:
    """From 10 to 40% of the values lie at a detection limit, as `<9.0` is read."""
    values = _gaussian(rng, rows, columns)
    return np.maximum(values, np.quantile(values, rng.uniform(0.1, 0.4)))


def _likert(rng: Generator, rows: int, columns: int) -> Floats:
    thresholds = np.array([-1.5, -0.5, 0.5, 1.5]) / 1.1
    return 1.0 + np.digitize(_gaussian(rng, rows, columns), thresholds)


def _logged_counts(rng: Generator, rows: int, columns: int) -> Floats:
    """Over-dispersed counts, after log1p."""
    return np.log1p(rng.poisson(np.e * np.exp(0.6 * _gaussian(rng, rows, columns))))


def _replicates(rng: Generator, rows: int, columns: int) -> Floats:
    """Subjects who were measured twice or, if there are at least 25, up to 6 times."""
    repeats = rng.integers(2, max(2, min(6, rows // 25)), endpoint=True)
    return rng.normal(_gaussian(rng, rows, columns)[np.arange(rows) // repeats], 0.05)


def _answers(traits: Floats, rng: Generator) -> Floats:
    """Each trait cut into 2 to 4 levels of unequal shares, which are numbered in no order."""
    answers = []
    for trait in traits.T:
        thresholds = np.sort(rng.normal(0, 0.7, rng.integers(1, 4)))
        answers.append(rng.permutation(len(thresholds) + 1)[np.digitize(trait, thresholds)])
    return np.array(answers, float).T


def _categories(rng: Generator, rows: int, columns: int) -> Floats:
    return _answers(_gaussian(rng, rows, columns), rng)


def _half_categories(rng: Generator, rows: int, columns: int) -> Floats:
    values = _gaussian(rng, rows, columns)
    values[:, : columns // 2] = _answers(values[:, : columns // 2], rng)
    return values


def _counts_at(depths: Floats, rng: Generator, columns: int) -> Floats:
    means = np.outer(depths, rng.lognormal(rng.uniform(-1, 4), 1.5, columns))
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape)).astype(float)


def _two_depths(rng: Generator, rows: int, columns: int) -> Floats:
    """Raw counts, with half of the rows sequenced from 2 to 10 times as deeply."""
    return _counts_at(rng.uniform(2, 10) ** (np.arange(rows) % 2), rng, columns)


def _varying_depth(rng: Generator, rows: int, columns: int) -> Floats:
    return _counts_at(rng.lognormal(0, 0.7, rows), rng, columns)


RAW_COUNTS = {"Raw counts, varying depth": _varying_depth, "Raw counts, two depths": _two_depths}
FAMILIES: dict[str, Family] = {
    "Gaussian": _gaussian,
    "Uniform": _uniform,
    "Log-normal": _log_normal,
    "Heavy-tailed": _heavy_tailed,
    "Curved continuum": _curve,
    "S-curve": _s_curve,
    "Spiral": _spiral,
    "Gradient": _gradient,
    "Censored values": _censored,
    "Likert scores": _likert,
    "Logged counts": _logged_counts,
    "Technical replicates": _replicates,
    "Categories": _categories,
    "Half categories": _half_categories,
    **RAW_COUNTS,
}
# The share of a family's columns, from the first, that are declared categorical.
CATEGORICAL_SHARES = {"Categories": 1.0, "Half categories": 0.5}


def two_groups(rng: Generator, rows: int, columns: int, separation: float, share: float) -> Floats:
    """Unit Gaussians whose centres are `separation` apart; the first holds `share` of the rows.

    The shift is spread evenly over the variables, or over a twentieth of them in a wide table.
    """
    values = rng.normal(size=(rows, columns))
    shifted = columns if columns < 100 else columns // 20
    values[: round(share * rows), :shifted] += separation / np.sqrt(shifted)
    return values
