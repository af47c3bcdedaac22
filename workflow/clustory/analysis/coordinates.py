"""Principal coordinates (Gower 1966): points whose Euclidean distances imitate other distances."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from clustory.analysis.numerics import designs, matrices, moments
from clustory.analysis.pca import (
    COMPLETE_UP_TO,
    count_above_noise,
    principal_components,
    with_stable_signs,
)
from clustory.errors import UserError
from clustory.records.base import Floats
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca, Piece

ZERO_EIGENVALUE = 1e-10  # as a share of the largest
ALL_ALIKE = "every distance between the observations is zero. Choose another `distance`."


def inner_products(square: Floats) -> Floats:
    """Gower's centred matrix: the inner products that a square matrix of distances implies."""
    products = np.square(square)
    products *= -0.5
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    return np.asarray(products)


def regress_out(products: Floats, design: Floats) -> Floats:
    """Take a design's effects out of `inner_products` in place, and give the distances then left.

    That covers the axes of negative eigenvalues too. A square that falls below zero becomes zero.
    """
    basis = designs.basis_of(design)
    products -= basis @ (basis.T @ products)
    products -= (products @ basis) @ basis.T
    squares = products.diagonal() - products
    squares += squares.T
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def principal_coordinates(products: Floats) -> tuple[Floats, Floats]:
    """The points on the axes of positive eigenvalues, and all eigenvalues that are not zero.

    `products` is the matrix of `inner_products`, and is overwritten. The largest comes first.
    """
    values, vectors = eigh(products.T, overwrite_a=True, check_finite=False)
    values, vectors = values[::-1], vectors[:, ::-1]
    if values[0] <= 0:
        raise UserError(ALL_ALIKE)
    count = int((values > ZERO_EIGENVALUE * values[0]).sum())
    points = with_stable_signs(vectors[:, :count])
    points *= np.sqrt(values[:count])
    return points, values[np.abs(values) > ZERO_EIGENVALUE * values[0]]


def leading_axes(
    prepared: Prepared, count: int, threads: int = 1, shards: Sequence[list[Piece]] = ()
) -> Pca:
    """The first `count` principal components or, for another distance, principal coordinates.

    Coordinates, and an embedding's components, are no sums of variables, so their loadings are the
    variables' correlations. `shards` hold pieces of the `products_pass` of the points.
    """
    done = [piece for shard in shards for piece in shard]
    distance, found = prepared.preparation.distance, prepared.preparation.coordinates
    if distance == "euclidean" and not prepared.embedded:
        return principal_components(prepared.matrix, count, threads, done)
    points, rows = prepared.points, len(prepared.ids)
    axes = int((found.eigenvalues > 0).sum()) if found else min(rows - 1, points.shape[1])
    mean: Floats
    directions: Floats
    if prepared.placed is None and not prepared.embedded:  # they are principal axes already
        kept = axes if axes <= COMPLETE_UP_TO else min(count, axes)
        mean, directions = np.zeros(axes), np.eye(axes, kept)
        scores = np.ascontiguousarray(points[:, :kept])
        total = float(np.einsum("ij,ij->", points, points)) / (rows - 1)
    else:
        pca = principal_components(points, count, threads, done)
        mean, directions, scores = pca.mean, pca.loadings, pca.scores
        total = pca.total_variance / prepared.placed_share
    variance = np.einsum("ij,ij->j", scores, scores) / (rows - 1)
    # The expected lengths of the pieces of a stick that is broken at random.
    noise = (total / axes * np.cumsum(1 / np.arange(axes, 0, -1))[::-1])[: len(variance)]
    above, loadings = count_above_noise(variance, noise), _correlations(prepared.matrix, scores)
    return Pca(mean, loadings, scores, variance, total, noise, above, [], distance, directions)


def _correlations(matrix: Floats, scores: Floats) -> Floats:
    """Variables by the columns of `scores`, which are centred. A constant variable gets 0."""
    units = scores / np.linalg.norm(scores, axis=0)
    low, high, mean, variances = moments.summary(matrix)
    centre, units = mean.astype(matrix.dtype), units.astype(matrix.dtype)
    sums = sum((matrix[some] - centre).T @ units[some] for some in matrices.row_blocks(matrix))
    return np.asarray(
        sums / np.where(low < high, np.sqrt(variances * len(matrix)), np.inf)[:, None], float
    )
