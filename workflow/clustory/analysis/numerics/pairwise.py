"""All pairwise distances, as SciPy's condensed vector."""

import numpy as np
from scipy.spatial.distance import pdist

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.matrices import row_blocks
from clustory.analysis.numerics.parallel import blocks, in_threads
from clustory.analysis.numerics.screening import read_only
from clustory.errors import UserError, listed
from clustory.records.base import Floats
from clustory.settings.distance_table import ANGULAR

PRODUCT_COLUMNS = 16  # with fewer, differences are as quick as matrix products
# A distance from a product is inaccurate if its square is under this share of the points' own.
CANCELLATION = 1e-4


def on_unit_sphere(points: Floats, metric: str) -> Floats:
    """There, half the squared distance is the cosine or correlation distance."""
    if metric == "correlation":
        points = points - points.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return np.asarray(points / np.where(lengths > 0, lengths, np.inf))


def check_directions(
    points: Floats, metric: str, ids: list[str], setting: str = "hierarchy.metric"
) -> None:
    """Refuse a row with no direction, which has no angle to any other. `setting` gave `metric`."""
    if metric not in ANGULAR:
        return
    parts = (points[rows] for rows in row_blocks(points))
    flat = ~np.concatenate(
        [(part != (part[:, :1] if metric == "correlation" else 0)).any(axis=1) for part in parts]
    )
    if flat.any():
        names = listed([ids[row] for row in np.flatnonzero(flat)])
        raise UserError(
            f"the {metric} distance is undefined for {names}:"
            f" all their prepared values are {'equal' if metric == 'correlation' else 'zero'}."
            f" Remove those observations, or choose another {setting}."
        )


def pairwise(points: Floats, metric: str, p: float | None = None, threads: int = 1) -> Floats:
    """The distance between each pair of rows. `p` is the power of the minkowski metric."""
    if metric in ANGULAR:
        condensed = pairwise(on_unit_sphere(points, metric), "euclidean", threads=threads)
        condensed *= condensed
        condensed /= 2
        return condensed
    if metric == "euclidean" and points.shape[1] > PRODUCT_COLUMNS:
        return _euclidean_by_products(points, threads)
    power = {"euclidean": 2, "manhattan": 1}.get(metric, p)
    return np.asarray(pdist(points, "minkowski", p=power))


def _euclidean_by_products(points: Floats, threads: int) -> Floats:
    """Over twice as fast as `pdist` on many columns, and without scikit-learn's square matrix."""
    points = read_only(points)
    count, centred = len(points), points - points.mean(axis=0)
    lengths = np.einsum("ij,ij->i", centred, centred)
    condensed = np.empty(count * (count - 1) // 2)

    def fill(rows: slice) -> None:
        products = centred[rows] @ centred[rows.start :].T
        _from_products(products, rows.start, lengths, points, condensed)

    in_threads(fill, blocks(count, 256), threads, "distances")
    return condensed


@kernel
def _from_products(
    products: Floats, first: int, lengths: Floats, points: Floats, condensed: Floats
) -> None:
    """Write the distances of some rows from `first`, given their products with all from there."""
    count = len(points)
    for row in range(first, first + len(products)):
        line = condensed[row * count - row * (row + 1) // 2 :][: count - row - 1]
        later, dots, length = (
            lengths[row + 1 :],
            products[row - first, row - first + 1 :],
            lengths[row],
        )
        for i in range(len(line)):
            line[i] = np.sqrt(abs(later[i] + length - 2 * dots[i]))
        for i in range(len(line)):
            if line[i] ** 2 < CANCELLATION * length:
                exact = 0.0
                for j in range(points.shape[1]):
                    exact += (points[row + 1 + i, j] - points[row, j]) ** 2
                line[i] = np.sqrt(exact)


def of_subset(condensed: Floats, count: int, rows: np.ndarray) -> Floats:
    """The condensed distances among some of the `count` rows, which must be in order."""
    starts = rows * count - rows * (rows + 1) // 2 - rows - 1
    return np.concatenate([condensed[start + rows[i + 1 :]] for i, start in enumerate(starts)])
