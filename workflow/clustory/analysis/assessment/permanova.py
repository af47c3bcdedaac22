"""PERMANOVA (Anderson 2001): how much of the squared distances each annotation accounts for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from clustory.analysis.coordinates import inner_products
from clustory.analysis.numerics import designs, matrices
from clustory.analysis.numerics.row_order import shuffled_rows
from clustory.analysis.prepare.pcoa import distances_among
from clustory.limits import MAX_DISTANCE_ROWS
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
DRAWN_TERMS = 50  # of each sum in the large-sample null; the smaller ones add up to a Gaussian


@dataclass(frozen=True)
class Products:
    """The observations' inner products, or points that have them."""

    values: Floats
    are_points: bool

    @cached_property
    def lengths(self) -> Floats:
        """Each observation's product with itself."""
        values = self.values
        own = (
            matrices.squared_lengths(values, np.zeros(1)) if self.are_points else values.diagonal()
        )
        return np.asarray(own, float)

    def along(self, weights: Any) -> Floats:
        """The squared length of each weighted sum. `weights` is sums by observations."""
        sums = matrices.weighted_sums(weights, self.values)
        return np.asarray((sums * (sums if self.are_points else weights)).sum(axis=1))

    def against(self, weights: Floats) -> Floats:
        """Each weighted sum's product with each observation."""
        sums = matrices.weighted_sums(weights, self.values)
        return matrices.project(self.values, np.zeros(1), sums.T).T if self.are_points else sums

    def among(self, rows: Ints) -> Floats:
        """The square matrix of these observations' products."""
        if not self.are_points:
            return self.values[np.ix_(rows, rows)]
        points = np.asarray(matrices.take(self.values, rows), float)
        return points @ points.T


def permanova(
    prepared: Prepared,
    pca: Pca,
    annotations: Sequence[Annotation],
    seed: int = 0,
    derived: Collection[str] = (),
) -> list[Permanova]:
    """Test each annotation on its own, on the observations that have it.

    What was removed is held constant, so an annotation is credited only with what it adds. Those
    named in `derived` get no p.
    """
    if not (testable := [each for each in annotations if designs.is_testable(each)]):
        return []
    if pca.of_distances:
        found = _tests_of_distances(prepared, pca, testable, seed)
    else:
        is_far = pca.mean @ pca.mean > LARGE_OFFSET**2 * pca.total_variance
        products = Products(prepared.matrix - pca.mean if is_far else prepared.matrix, True)
        found = partial_tests(products, testable, prepared.removed, seed)
    tested = {name: each.p for name, each in found.items() if name not in derived}
    q = scipy.stats.false_discovery_control(list(tested.values()))
    adjusted = dict(zip(tested, q.tolist(), strict=True))
    return [
        replace(each, p=tested.get(name, np.nan), p_adjusted=adjusted.get(name, np.nan))
        for name, each in found.items()
    ]


def _tests_of_distances(
    prepared: Prepared, pca: Pca, annotations: Sequence[Annotation], seed: int
) -> dict[str, Permanova]:
    """As `partial_tests`, on the distances among all rows or, of a large table, a random sample.

    Annotations share a sample, but one that most rows lack gets one of the rows that have it.
    """
    count, by_sample = len(prepared.ids), defaultdict(list)
    found: dict[str, Permanova] = {}
    is_large = count > MAX_DISTANCE_ROWS
    order = shuffled_rows(pca.scores) if is_large else np.arange(count)
    for each in annotations:
        known = designs.known(each)[order]
        rows = order[known] if is_large and known.mean() < 0.5 else order
        by_sample[np.sort(rows[:MAX_DISTANCE_ROWS]).tobytes()].append(each)
    for key, alike in by_sample.items():
        rows = np.frombuffer(key, order.dtype)
        products = Products(inner_products(squareform(distances_among(prepared, rows))), False)
        tested, removed = ([each.at(rows) for each in some] for some in (alike, prepared.removed))
        found |= partial_tests(products, [*filter(designs.is_testable, tested)], removed, seed)
    return {each.name: found[each.name] for each in annotations if each.name in found}


def partial_tests(
    products: Products, annotations: Sequence[Annotation], removed: Sequence[Annotation], seed: int
) -> dict[str, Permanova]:
    """By name, each annotation's test with `removed` held constant, and no adjustment of p.

    One that adds nothing to what was removed, or leaves nothing unexplained, is left out.
    """
    by_rows = defaultdict(list)
    found: dict[str, Permanova | None] = {}
    for each in annotations:
        by_rows[designs.known(each).tobytes()].append(each)
    for alike in by_rows.values():
        rows = np.flatnonzero(designs.known(alike[0]))
        model = _ReducedModel(products, rows, removed, seed)
        found |= {each.name: model.test(each.at(rows)) for each in alike}
    return {each.name: test for each in annotations if (test := found[each.name])}


class _ReducedModel:
    """Some observations, and what their mean and the removed annotations leave of them."""

    def __init__(
        self, products: Products, rows: Ints, removed: Sequence[Annotation], seed: int
    ) -> None:
        self.products, self.rows, self.seed = products, rows, seed
        held = designs.standardised(removed, len(products.values))[rows]
        self.basis = designs.basis_of(np.column_stack([np.ones(len(rows)), held]))
        # A removal ties the rows of a level to each other, so they are shuffled among themselves.
        grouped = [each for each in removed if each.levels]
        finest = max(grouped, key=lambda each: len(each.levels or []), default=None)
        self.strata = finest.values[rows] if finest else np.zeros(len(rows), int)
        self.permuted = len(rows) <= MAX_PERMUTED_ROWS
        if self.permuted:
            if products.are_points and products.values.shape[1] < len(rows):
                self.products = Products(np.asarray(products.values[rows], float), True)
            else:
                self.products = Products(products.among(rows), False)
            self.rows = np.arange(len(rows))
        self.fitted = self.products.along(self._padded(self.basis).T).sum()
        self.total = self.products.lengths[self.rows].sum() - self.fitted

    def test(self, own: Annotation) -> Permanova | None:
        """`own` has a value for each of the rows."""
        count, used = self.basis.shape
        groups, columns = own.values, self.basis
        if own.levels is None:
            groups = np.zeros(count, int)
            columns = np.hstack([columns, designs.standardised([own], count) / np.sqrt(count)])
        sizes = np.bincount(groups)
        shape = len(sizes), len(self.products.values)
        members = csr_array((sizes[groups] ** -0.5, (groups, self.rows)), shape=shape)
        # Whatever the groups' means fit of a column is already counted.
        padded = self._padded(columns) * np.sqrt(count)
        within = designs.basis_of(padded - members.T @ (members @ padded))
        df = len(sizes) + within.shape[1] - used
        left = count - used - df
        if df < 1 or left < 1 or self.total <= 1e-12 * (self.total + self.fitted):
            return None
        fitted = sum(self.products.along(each).sum() for each in (members, within.T))
        r2 = float(np.clip((fitted - self.fitted) / self.total, 0, 1))
        rng, observed = np.random.default_rng(self.seed), r2 * self.total * (1 - 1e-9)
        if self.permuted:
            null = self._permutation_null(own, observed, rng)
        else:
            leverage = 1 / sizes[groups] + (within[self.rows] ** 2).sum(axis=1)
            null = self._asymptotic_null(leverage - (self.basis**2).sum(axis=1), df, rng)
        f = (r2 / df) / ((1 - r2) / left) if r2 < 1 else np.inf
        p = float((1 + np.count_nonzero(null >= observed)) / (1 + len(null)))
        return Permanova(own.name, r2, f, p, p, df, left, count, len(null), self.permuted)

    def _padded(self, columns: Floats) -> Floats:
        """With zeros for the other observations, which saves a copy of a large matrix."""
        padded = np.zeros((len(self.products.values), columns.shape[1]))
        padded[self.rows] = columns
        return padded

    def _permutation_null(
        self, own: Annotation, observed: float, rng: np.random.Generator
    ) -> Floats:
        """Sums of squares for shuffles of what the removed annotations leave of this one."""
        count, held = len(self.rows), self.basis
        columns = designs.standardised([own], count)
        basis = designs.basis_of(columns - held @ (held.T @ columns))
        work = DRAWS * self.products.values.size * basis.shape[1]
        draws, found = DRAWS if work <= PERMUTING_WORK else MIN_DRAWS, np.empty(0)
        places = np.argsort(np.argsort(self.strata, kind="stable"))
        while len(found) < draws and (found >= observed).sum() < ENOUGH_AS_EXTREME:
            keys = self.strata + rng.random((min(DRAWS_AT_ONCE, draws - len(found)), count))
            shuffled = basis[np.argsort(keys)[:, places]]
            if np.abs(overlap := held.T @ shuffled).max() > 1e-9:
                directions, sizes, _ = np.linalg.svd(shuffled - held @ overlap, False)
                shuffled = directions * (sizes > 1e-6)[:, None]
            squares = self.products.along(shuffled.transpose(0, 2, 1).reshape(-1, count))
            found = np.r_[found, squares.reshape(len(keys), -1).sum(axis=1)]
        return found

    @cached_property
    def _residuals(self) -> tuple[Floats, Floats]:
        """Their squared lengths, and the signed eigenvalues of their products with each other.

        The latter come from rows drawn by those lengths, so that no outlier is missed.
        """
        basis, rows = self.basis, self.rows
        crossed = self.products.against(self._padded(basis).T)[:, rows].T
        crossed -= basis @ (basis.T @ crossed) / 2
        lengths = self.products.lengths[rows] - 2 * np.einsum("ij,ij->i", basis, crossed)
        chances = np.abs(lengths) + np.abs(lengths).mean() / 4
        chances /= chances.sum()
        drawn = np.random.default_rng(self.seed).choice(len(rows), MAX_PERMUTED_ROWS, p=chances)
        fitted = basis[drawn] @ crossed[drawn].T
        among = self.products.among(rows[drawn]) - fitted - fitted.T
        among[drawn[:, None] == drawn] = 0
        weights = (len(drawn) * chances[drawn]) ** -0.5
        return lengths, np.linalg.eigvalsh(among * weights * weights[:, None])

    def _asymptotic_null(self, leverage: Floats, df: int, rng: np.random.Generator) -> Floats:
        """Sums of squares as permutations give them among many rows.

        Pairs of rows add a chi-squared term for each eigenvalue. Single rows add their squared
        length times their `leverage`, which decides for a rare level.
        """
        lengths, eigenvalues = self._residuals
        free = len(lengths) - self.basis.shape[1]
        in_pairs = np.sqrt(max(0.0, 1 - float(leverage @ leverage) / df))
        terms: list[tuple[Floats, Floats]] = [
            (eigenvalues * in_pairs / free, rng.chisquare(df, (DRAWS, DRAWN_TERMS))),
            (leverage - leverage.mean(), rng.choice(lengths, (DRAWS, DRAWN_TERMS))),
        ]
        moments = (df, np.sqrt(2 * df)), (lengths.mean(), lengths.std())
        null = np.full(DRAWS, self.total * df / free)
        for (weights, draws), (mean, spread) in zip(terms, moments, strict=True):
            order = np.argpartition(-np.abs(weights), DRAWN_TERMS)
            largest, rest = np.split(weights[order], [DRAWN_TERMS])
            null += (draws - mean) @ largest
            null += rng.normal(0, spread * np.linalg.norm(rest), DRAWS)
        return null
