"""Modules: clusters of variables that rise and fall together, and each observation's scores."""

import numpy as np
from scipy.spatial.distance import squareform

from clustory.analysis.cuts import cut_at_k
from clustory.analysis.hierarchy.tree import tree_from_distances
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.labels import by_size, sums_of
from clustory.analysis.numerics.pairwise import pairwise
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.numerics.silhouette import silhouettes_among
from clustory.errors import UserError
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Modules
from clustory.wording import counted

MAX_TREE_VARIABLES = 1000
MAX_CORRELATED_ROWS, MAX_SHUFFLED_VARIABLES = 3000, 300
MAX_AUTO_MODULES = 10
MAX_MOVING_ROUNDS = 10


def find_modules(matrix: Floats, count: int | None = None) -> Modules:
    """Cut Ward's tree of the variables' correlations, then move each to the module that it fits.

    Args:
        matrix: Observations by variables.
        count: The number of modules. By default, that with the best silhouette.
    """
    width = matrix.shape[1]
    if count and count > min(width, MAX_TREE_VARIABLES):
        raise UserError(
            f"`modules` is {count:,}, but {counted(width, 'variable')} can make at most"
            f" {min(width, MAX_TREE_VARIABLES):,}. Lower it."
        )
    rows, notes = correlated_rows(len(matrix))
    sample = matrices.take(matrix, rows)
    profiles = _unit_rows(np.subtract(sample.T, moments.means(sample)[:, None], order="C"))
    if count == 1 or (count is None and width < 3):
        labels: Ints = np.ones(width, np.int32)
    else:
        labels = _spherical_kmeans(profiles, *_cut(profiles, count))
    correlation, chance = _mean_correlation(profiles, labels), _chance(profiles, labels)
    return Modules(labels, correlation, _scores(matrix, labels), notes, chance)


def _mean_correlation(profiles: Floats, labels: Ints) -> Floats:
    """With the module's other variables. That with its score would be high in noise too."""
    if not len(labels):
        return np.empty(0)
    with_all = (profiles @ sums_of(profiles, labels).T)[np.arange(len(labels)), labels - 1]
    others = np.bincount(labels)[labels] - 1
    with_others = with_all - np.einsum("ij,ij->i", profiles, profiles)
    return np.asarray(with_others / np.where(others, others, np.nan)).clip(-1, 1)


def _chance(profiles: Floats, labels: Ints) -> float:
    """The tightest of as many modules of shuffled variables. With few rows, that is far from 0."""
    if (count := labels.max(initial=1)) == 1:
        return 0
    some = sample_rows(len(profiles), max(MAX_SHUFFLED_VARIABLES, 2 * count))
    shuffled = np.random.default_rng(0).permuted(profiles[some], axis=1)
    found = _spherical_kmeans(shuffled, *_cut(shuffled, count))
    correlation = np.nan_to_num(_mean_correlation(shuffled, found))
    return float((np.bincount(found, correlation)[1:] / np.bincount(found)[1:]).max())


def correlated_rows(count: int) -> tuple[Ints, list[Note]]:
    """The rows in which variables are correlated, with a note if they are a sample."""
    rows = sample_rows(count, MAX_CORRELATED_ROWS)
    text = f"Variables are clustered by their correlations in {len(rows):,} random rows."
    return rows, [Note("approximated", text)] if len(rows) < count else []


def _unit_rows(values: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
    values /= np.where(lengths > 0, lengths, 1)
    return values


def _cut(profiles: Floats, count: int | None) -> tuple[Ints, Ints]:
    """Some variables and their modules. They are a random sample, so that no module is favoured."""
    some = sample_rows(len(profiles), MAX_TREE_VARIABLES)
    distances = pairwise(matrices.take(profiles, some), "euclidean")
    square, tree = squareform(distances), tree_from_distances(distances, "ward", "euclidean")
    if count:
        return some, cut_at_k(tree, count)
    cuts = [cut_at_k(tree, k) for k in range(2, min(MAX_AUTO_MODULES, len(some) - 1) + 1)]
    return some, max(cuts, key=lambda cut: silhouettes_among(square, cut).mean())


def _spherical_kmeans(profiles: Floats, some: Ints, start: Ints) -> Ints:
    """Spherical k-means, which stops before it would empty a module."""
    labels = (profiles @ _unit_rows(sums_of(profiles[some], start)).T).argmax(axis=1) + 1
    labels[some] = start
    for _ in range(MAX_MOVING_ROUNDS):
        moved = (profiles @ _unit_rows(sums_of(profiles, labels)).T).argmax(axis=1) + 1
        if np.array_equal(moved, labels) or len(np.unique(moved)) < start.max():
            break
        labels = moved
    return by_size(labels)


def _scores(matrix: Floats, labels: Ints) -> Floats:
    """The mean of each module's z-scores."""
    if not len(labels):
        return matrix
    _, _, mean, variance = moments.summary(matrix)
    spread = np.sqrt(variance * len(matrix) / (len(matrix) - 1))
    members = labels[:, None] == np.arange(1, labels.max() + 1)
    weights = members / members.sum(axis=0) / np.where(spread > 0, spread, np.inf)[:, None]
    return matrices.project(matrix, mean, weights)
