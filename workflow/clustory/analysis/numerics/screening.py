"""Lower bounds on squared distances from float32 matrix products.

They are many times cheaper than the distances, and rule out nearly every pair. What is left is
measured directly, so a search that uses them is exact, whatever the rounding of the products.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.parallel import blocks
from clustory.records.base import Floats, Ints

PRODUCTS_PER_BLOCK = 2**20  # stays in the processor's cache


@dataclass(frozen=True)
class Screen:
    """Points set up for rough distances by one matrix product."""

    origin: Floats
    scale: float
    slack: float  # the products' worst rounding error, relative to the squared lengths
    targets: Floats

    def bounds(self, queries: Floats, among: Ints) -> Iterator[tuple[slice, Floats, Floats]]:
        """Blocks of queries, their bounds to these points, and their squared lengths, scaled."""
        is_all = len(among) == len(self.targets)
        targets = self.targets if is_all else self.targets.take(among, axis=0)
        left = _augment(read_only(queries), self.origin, self.scale, self.slack, True)
        for rows in blocks(len(left), block_rows(*targets.shape)):
            yield rows, left[rows] @ targets.T, left[rows, -1].copy()


def block_rows(points: int, columns: int) -> int:
    """How many queries to take at once. Wide points need more for the product to run at speed."""
    return max(PRODUCTS_PER_BLOCK // points, min(columns, 512), 32)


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
    some = np.sort(points[:: max(1, len(points) // 50)], axis=0)
    origin = some[len(some) // 2]  # a median, which no outlier moves
    reach = _reach(points, origin).max()
    scale = float(2.0 ** (20 - np.frexp(reach)[1]))  # keeps the squares within float32
    slack = (points.shape[1] + 8) * float(np.finfo(np.float32).eps)
    return Screen(origin, scale, slack, _augment(points, origin, scale, slack, False))
