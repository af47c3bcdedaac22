"""Categories and ratings, and the single population that could have given them.

In that population each answer is a step of an unseen Gaussian trait, and the traits are correlated
(a Gaussian copula). It has the table's share of each level and its correlations, but no groups.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from numpy.polynomial.polynomial import polyval
from scipy.special import factorial, ndtri

from clustory.analysis.verdict.flat_null import decorrelate
from clustory.analysis.verdict.tested_rows import MAX_TESTED_VARIABLES
from clustory.analysis.verdict.ties import MAX_RATING_LEVELS
from clustory.records.base import Flags, Floats, Ints

SERIES_TERMS = 30  # of a series in the correlation, whose remainder at 0.9 is under 1%


def category_codes(matrix: Floats, one_hot: Flags) -> list[Ints]:
    """The categorical columns behind the one-hot variables: levels from 0, or -1 if missing."""
    columns: list[Ints] = []
    for level in np.flatnonzero(one_hot):
        variable = np.ascontiguousarray(matrix[:, level])
        members = variable == variable.max()
        if not columns or (columns[-1][members] >= 0).any():  # one column's levels share no row
            columns.append(np.full(len(variable), -1, np.int32))
        columns[-1][members] = level
    return [_renumber(codes) for codes in columns]


def rating_columns(matrix: Floats, one_hot: Flags) -> Flags:
    """Which measured variables take only a few values, as ratings and yes/no answers do.

    A wide table is tested in its components, so there it is all of the variables or none.
    """
    distinct = 1 + np.count_nonzero(np.diff(np.sort(matrix, axis=0), axis=0), axis=0)
    rated = (distinct <= min(MAX_RATING_LEVELS, len(matrix) // 2)) & ~one_hot
    is_wide = np.count_nonzero(~one_hot) > MAX_TESTED_VARIABLES
    return np.asarray(rated & (not is_wide or (rated | one_hot).all()))


def _renumber(codes: Ints) -> Ints:
    present = np.bincount(codes + 1) > 0
    present[0] = True  # so that a missing answer keeps its -1
    return np.asarray((np.cumsum(present, dtype=np.int32) - 2)[codes + 1])


def _indicators(codes: Ints) -> Floats:
    """One-hot variables, weighted as in correspondence analysis. A missing answer gives zeros."""
    members = codes[:, None] == np.arange(codes.max() + 1)
    shares = members.sum(axis=0) / members.sum()
    return np.asarray((members - shares) / np.sqrt(shares) * (codes >= 0)[:, None])


def _in_order(columns: Sequence[Ints]) -> list[Ints]:
    """By their values, since the simulations follow this order."""
    return sorted(columns, key=lambda column: column.tolist())


def as_steps(categories: list[Ints], ratings: Floats) -> Ints:
    """Rows by variables of ordered levels from 0, or -1 if missing, without constant variables.

    A category's levels are put in the order that goes best with the other variables.
    """
    categories = [codes for codes in map(_renumber, categories) if codes.max() > 0]
    rated = [np.unique(column, return_inverse=True)[1] for column in ratings.T if np.ptp(column)]
    columns = [*_in_order(categories), *_in_order(rated)][:MAX_TESTED_VARIABLES]
    blocks = [_indicators(codes) for codes in columns]
    for place in range(min(len(categories), len(columns))):
        others = np.hstack([np.zeros((len(ratings), 1)), *blocks[:place], *blocks[place + 1 :]])
        weights = np.linalg.svd(blocks[place].T @ others, full_matrices=False)[0][:, 0]
        codes = columns[place]
        scores = weights / np.sqrt(np.bincount(codes[codes >= 0]))
        columns[place] = np.r_[np.argsort(np.argsort(scores)), -1][codes]
    return np.array(columns, np.int64).reshape(-1, len(ratings)).T


def centred_steps(steps: Ints) -> Floats:
    """Each variable less its mean, with 0 for a missing answer."""
    known = steps >= 0
    return np.asarray((steps - steps.mean(axis=0, where=known)) * known)


def _trait_correlations(steps: Ints, thresholds: list[Floats]) -> Floats:
    """The correlations of traits whose steps would have these covariances (Mehler's formula)."""
    known, centred = (steps >= 0).astype(float), centred_steps(steps)
    covariances = centred.T @ centred / np.maximum(known.T @ known, 1)
    terms = np.array([np.exp(-(t**2) / 2) @ hermevander(t, SERIES_TERMS - 1) for t in thresholds])
    terms = (terms / np.sqrt(2 * np.pi * factorial(np.arange(1, SERIES_TERMS + 1)))).T
    products, correlations = terms[:, :, None] * terms[:, None, :], np.zeros_like(covariances)
    for step in 0.5 ** np.arange(1, 11):  # bisection
        reached = correlations * polyval(correlations, products, tensor=False)
        correlations += np.where(reached < covariances, step, -step)
    np.fill_diagonal(correlations, 1)
    return correlations


def latent_population(steps: Ints) -> Callable[[np.random.Generator], Ints]:
    """A function that draws a table like `steps`, with the same answers missing."""
    counts = [np.bincount(column[column >= 0]) for column in steps.T]
    thresholds = [ndtri(count.cumsum()[:-1] / count.sum()) for count in counts]
    variances, axes = np.linalg.eigh(_trait_correlations(steps, thresholds))
    # Pairwise correlations imply some negative variances, and so too much in the other axes.
    variances, axes = variances[::-1], axes[:, ::-1]
    kept = min(len(steps) - 1, 1 + int(np.argmax(variances.cumsum() > 0.999 * len(axes))))
    loadings = axes[:, :kept] * np.sqrt(np.maximum(variances[:kept], 0))
    explained = (loadings**2).sum(axis=1, keepdims=True)
    loadings /= np.sqrt(np.maximum(explained, 1))

    def draw(rng: np.random.Generator) -> Ints:
        shared = loadings @ decorrelate(rng.normal(size=(len(steps), kept))).T
        traits = rng.normal(shared, np.sqrt(np.maximum(1 - explained, 0)))
        answers = [np.digitize(*pair) for pair in zip(traits, thresholds, strict=True)]
        return np.where(steps >= 0, np.column_stack(answers), -1)

    return draw
