"""Lower bounds on squared distances from float32 matrix products.

They are many times cheaper than the distances, and rule out nearly every pair. What is left is
measured directly, so a search that uses them is exact, whatever the rounding of the products.
"""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats

PRODUCTS_PER_BLOCK = 2**20  # stays in the processor's cache


@dataclass(frozen=True)
class Screen:
    """Points set up for rough distances by one matrix product."""

    origin: Floats
    scale: float
    slack: float  # the products' worst rounding error, relative to the squared lengths
    targets: Floats

    @property
    def block_rows(self) -> int:
        """Wide points need taller blocks for the product to run at full speed."""
        rows, columns = self.targets.shape
        return max(PRODUCTS_PER_BLOCK // rows, min(columns, 512), 32)

    def bounds(self, queries: Floats) -> tuple[Floats, Floats]:
        """Queries by targets, and the queries' squared lengths, both in scaled units."""
        left = _augment(read_only(queries), self.origin, self.scale, self.slack, True)
        return left @ self.targets.T, left[:, -1].copy()


def read_only(values: Floats) -> Floats:
    """One array type, so that a kernel is compiled once for stored and fresh arrays alike."""
    view = np.ascontiguousarray(values, dtype=float).view()
    view.flags.writeable = False
    return view


@kernel
def _augment(points: Floats, origin: Floats, scale: float, slack: float, as_query: bool) -> Floats:
    """A point, its squared length a little too short, and 1; a query is -2 times it, 1 and that."""
    width = points.shape[1]
    result, sign = np.empty((len(points), width + 2), np.float32), -2.0 if as_query else 1.0
    for row in range(len(points)):
        squared = 0.0
        for j in range(width):
            offset = (points[row, j] - origin[j]) * scale
            result[row, j] = sign * offset
            squared += offset * offset
        result[row, width + as_query], result[row, width + 1 - as_query] = squared * (1 - slack), 1
    return result


@kernel
def _reach(points: Floats, origin: Floats) -> Floats:
    farthest = np.zeros(len(origin))
    for row in range(len(points)):
        for j in range(len(origin)):
            offset = abs(points[row, j] - origin[j])
            farthest[j] = offset if offset > farthest[j] else farthest[j]
    return farthest


def screen(points: Floats) -> Screen:
    """Prepare the points for lower bounds on the distances to them."""
    points = read_only(points)
    origin = np.median(points[:: max(1, len(points) // 50)], axis=0)
    reach = _reach(points, origin).max()
    scale = float(2.0 ** (20 - np.frexp(reach)[1]))  # keeps the squares within float32
    slack = (points.shape[1] + 8) * float(np.finfo(np.float32).eps)
    return Screen(origin, scale, slack, _augment(points, origin, scale, slack, False))
