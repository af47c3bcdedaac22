"""Principal coordinates (Gower 1966): points whose Euclidean distances imitate other distances."""

import numpy as np
from scipy.linalg import eigh

from clustory.analysis.numerics import designs, matrices
from clustory.analysis.pca import (
    COMPLETE_UP_TO,
    count_above_noise,
    principal_components,
    with_stable_signs,
)
from clustory.errors import UserError
from clustory.records.base import Floats
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca

ZERO_EIGENVALUE = 1e-10  # as a share of the largest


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
        raise UserError(
            "every distance between the observations is zero. Choose another `distance`."
        )
    count = int((values > ZERO_EIGENVALUE * values[0]).sum())
    points = with_stable_signs(vectors[:, :count])
    points *= np.sqrt(values[:count])
    return points, values[np.abs(values) > ZERO_EIGENVALUE * values[0]]


def leading_axes(prepared: Prepared, count: int, threads: int = 1) -> Pca:
    """The first `count` principal components or, for another distance, principal coordinates.

    Coordinates are no sums of variables, so their loadings are the variables' correlations.
    """
    if prepared.preparation.coordinates is None:
        return principal_components(prepared.matrix, count, threads)
    points, rows = prepared.points, len(prepared.ids)
    axes = points.shape[1]
    variance = np.einsum("ij,ij->j", points, points) / (rows - 1)
    total = float(variance.sum())
    scores = np.ascontiguousarray(points[:, : axes if axes <= COMPLETE_UP_TO else count])
    variance = variance[: scores.shape[1]]
    # The expected lengths of the pieces of a stick that is broken at random.
    noise = (total / axes * np.cumsum(1 / np.arange(axes, 0, -1))[::-1])[: len(variance)]
    covariances = (prepared.matrix - prepared.matrix.mean(axis=0)).T @ scores / (rows - 1)
    spreads = np.sqrt(np.outer(matrices.variances(prepared.matrix) * rows / (rows - 1), variance))
    varies = np.ptp(prepared.matrix, axis=0)[:, None] > 0
    correlations = np.divide(covariances, spreads, out=np.zeros(spreads.shape), where=varies)
    above = count_above_noise(variance, noise)
    distance = prepared.preparation.distance
    return Pca(np.zeros(axes), correlations, scores, variance, total, noise, above, [], distance)
