"""Principal components, by the solver that suits the matrix's shape."""

from collections.abc import Callable

import numpy as np

from clustory.analysis.arguments import as_points, check_whole
from clustory.analysis.numerics.matrices import means
from clustory.analysis.numerics.parallel import blocks, in_threads, with_progress
from clustory.errors import UserError
from clustory.records.base import Floats, Note
from clustory.records.structure import Pca

COMPLETE_UP_TO = 100  # a matrix with so few rows or columns gets all of its components
CROSS_PRODUCT_UP_TO = 4000  # beyond this side, an iterative solver is quicker
BLOCK_VALUES = 2**23
CACHED_VALUES = 2**18  # a block this small is still in the cache for its second product
MAX_DOUBLE_PRODUCTS = 2e10
SMALLEST_SINGLE_SHARE = 1e-4  # of the first component's variance
SHUFFLES = 19
SHUFFLE_WORK = 1e8


def principal_components(matrix: Floats, count: int = 50, threads: int = 1) -> Pca:
    """The leading principal components, without those of no variance.

    Args:
        matrix: Observations by variables, as an array or DataFrame. It is centred, but not scaled.
        count: How many components. A matrix with at most 100 rows or columns gets all of them.
        threads: How many processors to use.
    """
    matrix = as_points(matrix, "matrix", single=True)
    # Only the products of a large, tall matrix gain from single precision.
    if not COMPLETE_UP_TO < matrix.shape[1] <= CROSS_PRODUCT_UP_TO < len(matrix):
        matrix = np.asarray(matrix, float)
    check_whole("count", count, 1)
    check_whole("threads", threads, 1)
    if (matrix[0] == matrix[-1]).all() and not np.ptp(matrix, axis=0).any():
        raise UserError("matrix has the same values in every row, so it has no components.")
    rows = len(matrix)
    if min(matrix.shape) <= COMPLETE_UP_TO:
        count = COMPLETE_UP_TO
    mean, loadings, scores = _decompose(matrix, count, threads)
    variance = np.einsum("ij,ij->j", scores, scores) / (rows - 1)
    squares = _summed(lambda part: np.einsum("ij,ij->j", part, part), matrix, mean, threads)
    column_variance = squares / (rows - 1)
    noise = _noise_variance(matrix, column_variance)[: len(variance)]
    above_noise = int(np.cumprod(variance > noise * (1 + 1e-9)).sum())
    notes = []
    if min(matrix.shape) > COMPLETE_UP_TO and above_noise == count:
        text = f"All {count} components computed are above noise, so later ones may be too."
        notes.append(Note("approximated", text))
    total = float(column_variance.sum())
    return Pca(mean, loadings, scores, variance, total, noise, above_noise, notes)


def leading_scores(matrix: Floats, count: int) -> Floats:
    """Only the scores of the first `count` components, as observations by components."""
    return _decompose(matrix, count, threads=1)[2]


def _decompose(matrix: Floats, count: int, threads: int) -> tuple[Floats, Floats, Floats]:
    rows, columns = matrix.shape
    count = max(1, min(count, rows - 1, columns))
    mean = means(matrix)
    if min(rows, columns) <= COMPLETE_UP_TO:
        loadings = _by_svd(matrix, mean, threads)
    elif min(rows, columns) > CROSS_PRODUCT_UP_TO:
        loadings = _by_lanczos(matrix, mean, count, threads)
    elif rows >= columns:
        loadings = _by_cross_product(matrix, mean, count, threads)
    else:
        loadings = _by_gram_matrix(matrix, mean, count, threads)
    loadings = with_stable_signs(loadings[:, :count])
    alike = loadings.astype(matrix.dtype)
    scores = np.vstack(_by_block(lambda x: x @ alike, matrix, mean, threads), dtype=float)
    return mean, loadings, scores


def _row_blocks(matrix: Floats) -> list[slice]:
    return blocks(len(matrix), max(512, BLOCK_VALUES // matrix.shape[1]))


def _centring(matrix: Floats, mean: Floats) -> Callable[[slice], Floats]:
    """Centre one block at a time: a large offset then costs no accuracy, and no copy is made."""
    mean = mean.astype(matrix.dtype)
    rounding = 10 * np.finfo(matrix.dtype).eps * np.ptp(matrix[:1000], axis=0)
    if (np.abs(mean) <= rounding).all():  # as a prepared matrix mostly is
        return lambda rows: matrix[rows]
    return lambda rows: matrix[rows] - mean


def _by_block(
    work: Callable[[Floats], Floats], matrix: Floats, mean: Floats, threads: int
) -> list[Floats]:
    centred = _centring(matrix, mean)
    return in_threads(lambda rows: work(centred(rows)), _row_blocks(matrix), threads)


def _summed(work: Callable[[Floats], Floats], matrix: Floats, mean: Floats, threads: int) -> Floats:
    pieces, centred = _row_blocks(matrix), _centring(matrix, mean)
    total: Floats = np.zeros(1)  # so the sum is in double precision
    rounds = blocks(len(pieces), 4 * threads)  # bounds the results held at once
    for some in with_progress(rounds, len(rounds), "PCA"):
        total = sum(in_threads(lambda rows: work(centred(rows)), pieces[some], threads), total)
    return total


def _by_svd(matrix: Floats, mean: Floats, threads: int) -> Floats:
    """Keeps the small components of columns in very different units, which squaring would lose."""
    if len(matrix) > matrix.shape[1]:
        reduced = np.vstack(
            _by_block(lambda x: np.asarray(np.linalg.qr(x, mode="r")), matrix, mean, threads)
        )
    else:
        reduced = matrix - mean
    _, singular, directions = np.linalg.svd(reduced, full_matrices=False)
    return directions[singular >= singular[0] * 1e-13].T


def _leading_vectors(symmetric: Floats, count: int, smallest_share: float = 1e-13) -> Floats:
    from scipy.linalg import eigh

    size = len(symmetric)
    values, vectors = eigh(symmetric, subset_by_index=(size - count, size - 1), check_finite=False)
    return np.asarray(vectors[:, values >= values[-1] * smallest_share][:, ::-1])


def _by_cross_product(matrix: Floats, mean: Floats, count: int, threads: int) -> Floats:
    """Single precision halves the time of a large one, and serves if no component is very small."""

    def in_single(block: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            block = block.astype(np.float32, copy=False)
            return block.T @ block

    if matrix.size * matrix.shape[1] > MAX_DOUBLE_PRODUCTS:
        product = _summed(in_single, matrix, mean, threads)
        if 1e-20 < product.trace() < 1e20:
            vectors = _leading_vectors(product.astype(np.float32), count, SMALLEST_SINGLE_SHARE)
            if vectors.shape[1] == count:
                return vectors.astype(float)
    return _leading_vectors(_summed(lambda x: x.T @ x, matrix, mean, threads), count)


def _by_gram_matrix(matrix: Floats, mean: Floats, count: int, threads: int) -> Floats:
    pieces = blocks(matrix.shape[1], 4096)

    def gram(columns: slice) -> Floats:
        part = matrix[:, columns] - mean[columns]
        return part @ part.T

    total: Floats = np.zeros(())
    for some in blocks(len(pieces), threads):
        total = sum(in_threads(gram, pieces[some], threads), total)
    left = _leading_vectors(total, count)
    loadings = np.vstack([(matrix[:, columns] - mean[columns]).T @ left for columns in pieces])
    return np.asarray(loadings / np.linalg.norm(loadings, axis=0))


def _by_lanczos(matrix: Floats, mean: Floats, count: int, threads: int) -> Floats:
    """ARPACK needs only products with the covariance matrix, which is never formed."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    columns = matrix.shape[1]
    pieces = blocks(len(matrix), max(16, CACHED_VALUES // columns))

    def covariance_times(vector: Floats) -> Floats:
        def part(rows: slice) -> Floats:
            scores = matrix[rows] @ vector - mean @ vector
            return scores @ matrix[rows] - scores.sum() * mean

        return np.asarray(sum(in_threads(part, pieces, threads)))

    covariance = LinearOperator((columns, columns), covariance_times, dtype=float)
    start = np.random.default_rng(0).normal(size=columns)
    values, vectors = eigsh(covariance, min(count, columns - 1), v0=start, tol=1e-4)
    return np.asarray(vectors[:, values >= values[-1] * 1e-13][:, ::-1])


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
    rng, centred = np.random.default_rng(0), matrix - matrix.mean(axis=0)
    shuffled = (rng.permuted(centred, axis=0) for _ in range(SHUFFLES))
    products = (x.T @ x if rows > side else x @ x.T for x in shuffled)
    spectra = np.array([np.linalg.eigvalsh(product)[::-1] for product in products])
    return np.asarray(spectra.max(axis=0) / (rows - 1))
