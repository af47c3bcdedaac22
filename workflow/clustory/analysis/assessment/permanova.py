"""PERMANOVA (Anderson 2001): how much of the squared distances each annotation accounts for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from clustory.analysis.assessment.annotation_tests import is_testable
from clustory.analysis.coordinates import inner_products
from clustory.analysis.numerics import designs
from clustory.records.associations import Permanova
from clustory.records.base import Floats, Ints
from clustory.records.data import Annotation
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca

MAX_PERMUTED_ROWS = 500
DRAWS, MIN_DRAWS, DRAWS_AT_ONCE = 999, 99, 50
PERMUTING_WORK = 3e9  # multiplications for one annotation, past which it gets fewer draws
ENOUGH_AS_EXTREME = 100  # permuting stops here, since p is plainly large
LARGE_OFFSET = 100  # in units of the spread; sums about zero would lose digits beyond it


@dataclass(frozen=True)
class _Products:
    """The observations' inner products, or points that have them."""

    values: Floats
    are_points: bool

    def lengths(self) -> Floats:
        """Each observation's product with itself."""
        values = self.values
        own = np.einsum("ij,ij->i", values, values) if self.are_points else values.diagonal()
        return np.asarray(own, float)

    def along(self, weights: Any) -> Floats:
        """The squared length of each weighted sum. `weights` is sums by observations."""
        sums = np.asarray(weights.astype(self.values.dtype) @ self.values, float)
        return np.asarray((sums * (sums if self.are_points else weights)).sum(axis=1))


def permanova(
    prepared: Prepared, pca: Pca, annotations: Sequence[Annotation], seed: int = 0
) -> list[Permanova]:
    """Test each annotation on its own, on the observations that have it.

    What was removed is held constant, so an annotation is credited only with what it adds.
    """
    if not (testable := [each for each in annotations if is_testable(each)]):
        return []
    products, rows = _products(prepared, pca), len(prepared.ids)
    lengths, removed = products.lengths(), designs.standardised(prepared.removed, rows)
    found = [_test(each, products, lengths, removed, pca, seed) for each in testable]
    tested = [each for each in found if each]
    adjusted = scipy.stats.false_discovery_control([each.p for each in tested])
    return [replace(x, p_adjusted=float(q)) for x, q in zip(tested, adjusted, strict=True)]


def _products(prepared: Prepared, pca: Pca) -> _Products:
    if prepared.distances is not None:
        return _Products(inner_products(squareform(prepared.distances)), False)
    matrix, is_small = prepared.matrix, len(prepared.ids) <= MAX_PERMUTED_ROWS
    if is_small or pca.mean @ pca.mean > LARGE_OFFSET**2 * pca.total_variance:
        matrix = matrix - pca.mean
    if is_small and matrix.shape[1] > len(matrix):
        return _Products(matrix @ matrix.T, False)
    return _Products(matrix, True)


def _test(
    annotation: Annotation,
    products: _Products,
    lengths: Floats,
    removed: Floats,
    pca: Pca,
    seed: int,
) -> Permanova | None:
    """None if the annotation adds nothing to what was removed, or leaves nothing unexplained."""
    rows = np.flatnonzero(designs.known(annotation))
    own, held = annotation.at(rows), removed[rows]
    together = np.zeros(len(rows), int)
    before, used = _fitted_squares(products, rows, together, held)
    if own.levels is None:
        columns = np.hstack([held, designs.standardised([own], len(rows))])
        after, needed = _fitted_squares(products, rows, together, columns)
    else:
        after, needed = _fitted_squares(products, rows, own.values, held)
    total, df, left = lengths[rows].sum() - before, needed - used, len(rows) - needed
    if df < 1 or left < 1 or total <= 1e-12 * lengths[rows].sum():
        return None
    r2 = float(np.clip((after - before) / total, 0, 1))
    rng, permuted = np.random.default_rng(seed), len(lengths) <= MAX_PERMUTED_ROWS
    null: Floats
    if permuted:
        null = _permutation_null(products, rows, own, held, r2 * float(total), rng) / total
    else:
        null = _asymptotic_null(pca, df, left, rng)
    f = (r2 / df) / ((1 - r2) / left) if r2 < 1 else np.inf
    p = float((1 + np.count_nonzero(null >= r2 * (1 - 1e-9))) / (1 + len(null)))
    return Permanova(annotation.name, r2, f, p, p, df, left, len(rows), len(null), permuted)


def _fitted_squares(
    products: _Products, rows: Ints, groups: Ints, columns: Floats
) -> tuple[float, int]:
    """The sum of squares that the groups' means and these columns fit, and the model's rank."""
    sizes, count = np.bincount(groups), len(products.values)
    members = csr_array((sizes[groups] ** -0.5, (groups, rows)), shape=(len(sizes), count))
    fitted = products.along(members).sum()
    if not columns.size:
        return float(fitted), len(sizes)
    padded = np.zeros((count, columns.shape[1]))
    padded[rows] = columns
    # Whatever the groups' means fit of a column is already counted.
    within = designs.basis_of(padded - members.T @ (members @ padded))
    return float(fitted + products.along(within.T).sum()), len(sizes) + within.shape[1]


def _permutation_null(
    products: _Products,
    rows: Ints,
    own: Annotation,
    held: Floats,
    observed: float,
    rng: np.random.Generator,
) -> Floats:
    """Sums of squares for shuffles of the part of the annotation that `held` does not predict."""
    constant = designs.basis_of(np.column_stack([np.ones(len(rows)), held]))

    def beyond(columns: Floats) -> Floats:
        return np.asarray(columns - constant @ (constant.T @ columns))

    basis = designs.basis_of(beyond(designs.standardised([own], len(rows))))
    values = products.values[rows] if products.are_points else products.values[np.ix_(rows, rows)]
    among = _Products(values, products.are_points)
    draws = DRAWS if DRAWS * values.size * basis.shape[1] <= PERMUTING_WORK else MIN_DRAWS
    found = np.empty(0)
    while len(found) < draws and (found >= observed).sum() < ENOUGH_AS_EXTREME:
        orders = np.tile(np.arange(len(rows)), (min(DRAWS_AT_ONCE, draws - len(found)), 1))
        shuffled = basis[rng.permuted(orders, axis=1)]
        if held.size:
            directions, sizes, _ = np.linalg.svd(beyond(shuffled), full_matrices=False)
            shuffled = directions * (sizes > 1e-6)[:, None]
        squares = among.along(shuffled.transpose(0, 2, 1).reshape(-1, len(rows)))
        found = np.r_[found, squares.reshape(len(orders), -1).sum(axis=1)]
    return found


def _asymptotic_null(pca: Pca, df: int, left: int, rng: np.random.Generator) -> Floats:
    """R² as permutations give it among many rows, where each axis adds a chi-squared term.

    The axes that were not computed are taken to be as large as the last, which errs to a larger p.
    """
    shares = pca.proportion
    rest = max(1e-9, (1 - shares.sum()) / shares[-1])
    counts, weights = np.r_[np.ones(len(shares)), rest], np.r_[shares, shares[-1]]
    between, within = (
        rng.chisquare(each * counts, (DRAWS, len(counts))) @ weights for each in (df, left)
    )
    return np.asarray(between / (between + within))
