"""Principal components, and how many of them are above noise."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg import eigh, qr, svd
from scipy.sparse.linalg import svds

from clustory.analysis.arguments import as_points, check
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.analysis.numerics.passes import NOTHING, Pass, summing
from clustory.errors import UserError
from clustory.records.base import Floats, Note
from clustory.records.structure import Pca, Piece
from clustory.settings.base import Count

COMPLETE_UP_TO = 100  # a matrix with so few rows or columns gets all of its components
CROSS_PRODUCT_UP_TO = 4000  # beyond this side, an iterative solver is quicker
BLOCK_VALUES = 2**23
MAX_DOUBLE_PRODUCTS = 2e10
# Shares of the first component's variance, under which a component is lost in rounding.
MIN_SHARE, MIN_SINGLE_SHARE = 1e-13, 1e-4
ORIGIN_ROWS = 1000
SHUFFLES = 19
SHUFFLE_WORK = 1e8


def principal_components(
    matrix: Floats, count: int = 50, threads: int = 1, done: Sequence[Piece] = ()
) -> Pca:
    """The leading principal components, without those of no variance.

    Args:
        matrix: Observations by variables, as an array or DataFrame. It is centred, but not scaled.
        count: How many components. A matrix with at most 100 rows or columns gets all of them.
        threads: How many processors to use.
        done: The pieces of `products_pass` that other jobs have made.
    """
    matrix = _in_its_precision(matrix)
    check(Count, count=count, threads=threads)
    if (matrix[0] == matrix[-1]).all() and not np.ptp(matrix, axis=0).any():
        raise UserError("matrix has the same values in every row, so it has no components.")
    rows = len(matrix)
    if min(matrix.shape) <= COMPLETE_UP_TO:
        count = COMPLETE_UP_TO
    _, _, mean, column_variance = moments.summary(matrix, threads)
    loadings, scores = _decompose(matrix, mean, count, threads, done)
    variance = np.einsum("ij,ij->j", scores, scores) / (rows - 1)
    column_variance = column_variance * rows / (rows - 1)
    noise = _noise_variance(matrix, column_variance)[: len(variance)]
    above_noise = count_above_noise(variance, noise)
    notes = []
    if min(matrix.shape) > COMPLETE_UP_TO and above_noise == count:
        text = f"All {count} components computed are above noise, so later ones may be too."
        notes.append(Note("approximated", text))
    total = float(column_variance.sum())
    return Pca(mean, loadings, scores, variance, total, noise, above_noise, notes)


def _in_its_precision(matrix: Floats) -> Floats:
    """Only the products of a large, tall matrix gain from single precision."""
    matrix = as_points(matrix, "matrix", single=True)
    is_tall = COMPLETE_UP_TO < matrix.shape[1] <= CROSS_PRODUCT_UP_TO < len(matrix)
    return matrix if is_tall else np.asarray(matrix, float)


def products_pass(matrix: Floats) -> Pass:
    """The cross product, if the PCA takes one. It is most of the work."""
    if not COMPLETE_UP_TO < min(matrix.shape) <= CROSS_PRODUCT_UP_TO:
        return NOTHING
    matrix = _in_its_precision(matrix)
    return _products(matrix, np.float32 if _is_costly(matrix) else matrix.dtype)


def leading_scores(matrix: Floats, count: int) -> Floats:
    """Only the scores of the first `count` components, as observations by components."""
    return _decompose(matrix, moments.means(matrix), count, threads=1)[1]


def count_above_noise(variance: Floats, noise: Floats) -> int:
    """How many of the leading axes, without a break, have more variance than noise gives them."""
    return int(np.cumprod(variance > noise * (1 + 1e-9)).sum())


def _decompose(
    matrix: Floats, mean: Floats, count: int, threads: int, done: Sequence[Piece] = ()
) -> tuple[Floats, Floats]:
    """The loadings and the scores."""
    count = max(1, min(count, len(matrix) - 1, matrix.shape[1]))
    centre = mean.astype(matrix.dtype)
    if min(matrix.shape) <= COMPLETE_UP_TO:
        # An SVD does not square, and so keeps small components beside columns in huge units.
        _, values, vectors = svd(_few_rows(matrix, centre), full_matrices=False, overwrite_a=True)
        loadings = _drop_tiny(values, vectors, MIN_SHARE**2)
    elif min(matrix.shape) > CROSS_PRODUCT_UP_TO:
        wanted = min(count, min(matrix.shape) - 1)
        _, values, vectors = svds(matrix - centre, wanted, tol=1e-2, rng=0)
        loadings = _drop_tiny(values[::-1], vectors[::-1], MIN_SHARE)
    else:
        loadings = _cross_product_loadings(matrix, mean, count, threads, done)
    loadings = with_stable_signs(loadings[:, :count])
    scores = matrices.project(matrix, centre, loadings, threads)
    # Where opposite loadings tie, as of two z-scores, the scores' longer tail is made the upper.
    for axis in np.flatnonzero(np.isclose(loadings.max(axis=0), -loadings.min(axis=0), 1e-6, 0)):
        cubes = (scores[:, axis] / (np.abs(scores[:, axis]).max() or 1)) ** 3
        if cubes.sum() < -1e-6:
            loadings[:, axis] *= -1
            scores[:, axis] *= -1
    return loadings, scores


def _few_rows(matrix: Floats, centre: Floats) -> Floats:
    """With the singular values and right vectors of the centred matrix, which is never held."""
    rows = matrix[:0]
    for some in matrices.row_blocks(matrix):
        rows = np.vstack([rows, matrix[some] - centre])
        if len(rows) > rows.shape[1]:
            rows = qr(rows, overwrite_a=True, mode="raw", check_finite=False)[1]
    return rows


def _drop_tiny(singular_values: Floats, vectors: Floats, min_share: float) -> Floats:
    return np.asarray(vectors[singular_values**2 >= singular_values[0] ** 2 * min_share].T)


def _is_costly(matrix: Floats) -> bool:
    return matrix.size * min(matrix.shape) > MAX_DOUBLE_PRODUCTS


def _origin(matrix: Floats) -> Floats:
    """Near enough to the mean that an offset costs no accuracy, and known without a pass."""
    rows = sample_rows(len(matrix), max(ORIGIN_ROWS, matrix.shape[1]))
    return moments.means(matrices.take(matrix, rows)).astype(matrix.dtype)


def _products(matrix: Floats, precision: DTypeLike) -> Pass:
    """The shorter side's cross product about `_origin`, summed block by block."""
    origin, is_tall = _origin(matrix), len(matrix) >= matrix.shape[1]

    def square(some: slice) -> Floats:
        part, zero = (matrix[some], origin) if is_tall else (matrix[:, some].T, origin[some, None])
        with np.errstate(over="ignore", invalid="ignore"):
            block = np.subtract(part, zero, out=np.empty_like(part, precision))
            matrices.release(matrix, some)
            return np.asarray(block.T @ block)

    size = max(512, BLOCK_VALUES // min(matrix.shape))
    return summing("PCA", blocks(max(matrix.shape), size), square)


def _cross_product_loadings(
    matrix: Floats, mean: Floats, count: int, threads: int, done: Sequence[Piece]
) -> Floats:
    """From the leading eigenvectors of the cross product.

    scikit-learn's exact solvers take two to five times as long here and cannot use our threads.
    Its `covariance_eigh` also squares the values as they are, which a large offset ruins.
    """
    is_tall, shift = len(matrix) >= matrix.shape[1], mean - _origin(matrix)

    def cross_product(precision: DTypeLike, done: Sequence[Piece]) -> Floats:
        product = _products(matrix, precision).total(threads, done)
        if is_tall:  # a wide matrix's origin is its mean
            product -= np.outer(len(matrix) * shift, shift)
        return product

    vectors: Floats = np.empty((0, 0))
    # Single precision halves the time of a large product, and serves if no component is tiny.
    if _is_costly(matrix):
        product, done = cross_product(np.float32, done), ()
        if 1e-20 < product.trace() < 1e20:
            vectors = _leading_vectors(product.astype(np.float32), count, MIN_SINGLE_SHARE)
    if vectors.shape[1] < count:
        vectors = _leading_vectors(cross_product(matrix.dtype, done), count, MIN_SHARE)
    if is_tall:
        return vectors
    parts = matrices.blocks(matrix.shape[1], len(matrix))
    loadings = np.vstack([(matrix[:, some] - mean[some]).T @ vectors for some in parts])
    return np.asarray(loadings / np.linalg.norm(loadings, axis=0))


def _leading_vectors(symmetric: Floats, count: int, min_share: float) -> Floats:
    size = len(symmetric)
    values, vectors = eigh(symmetric, subset_by_index=(size - count, size - 1), check_finite=False)
    return np.asarray(vectors[:, values >= values[-1] * min_share][:, ::-1], float)


def with_stable_signs(loadings: Floats) -> Floats:
    """The largest loading is positive; among loadings equal but for rounding, the first."""
    size = np.abs(loadings)
    leader = (size >= size.max(axis=0) * (1 - 1e-6)).argmax(axis=0)
    return np.ascontiguousarray(loadings * np.sign(loadings[leader, np.arange(len(leader))]))


def _noise_variance(matrix: Floats, column_variance: Floats) -> Floats:
    """What each component would hold if the columns were independent (parallel analysis)."""
    rows, side = len(matrix), min(matrix.shape)
    if matrix.size * (side + 50) > SHUFFLE_WORK:
        # The upper edge of the Marchenko-Pastur law, which shuffling approaches at this size.
        relative = column_variance / column_variance.max()
        steps = 1 - np.geomspace(1e-5, 0.999, 200)
        edge = min(1 / step + (relative / (1 - relative * step)).sum() / rows for step in steps)
        return np.full(side, edge * column_variance.max())
    # Sorted both ways, so that the table's order does not change the shuffles.
    rng, centred = np.random.default_rng(0), np.sort(matrix - matrix.mean(axis=0), axis=0)
    centred = centred[:, np.argsort(np.linspace(0, 1, rows) ** 2 @ centred)]
    shuffled = (rng.permuted(centred, axis=0) for _ in range(SHUFFLES))
    products = (x.T @ x if rows > side else x @ x.T for x in shuffled)
    spectra = np.array([np.linalg.eigvalsh(product)[::-1] for product in products])
    return np.asarray(spectra.max(axis=0) / (rows - 1))
