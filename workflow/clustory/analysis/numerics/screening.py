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

# A tile stays in the processor's cache, and has enough queries for the product to run at speed.
PRODUCTS_PER_TILE, POINTS_PER_TILE = 2**20, 4096


@dataclass(frozen=True)
class Screen:
    """Points set up for rough distances by one matrix product."""

    origin: Floats
    scale: float
    slack: float  # the products' worst rounding error, relative to the squared lengths
    targets: Floats

    def tiles(self, queries: Floats, among: Ints) -> Iterator[tuple[slice, Ints, Floats, Floats]]:
        """Some queries, some of `among`, their bounds and the queries' squared lengths, scaled.

        Each query meets the points in their order.
        """
        left = _augment(read_only(queries), self.origin, self.scale, self.slack, True)
        for some in (among[each] for each in blocks(len(among), POINTS_PER_TILE)):
            is_run = some[-1] - some[0] < len(some)
            right = self.targets[some[0] : some[-1] + 1] if is_run else self.targets.take(some, 0)
            for rows in blocks(len(left), tile_rows(len(some))):
                yield rows, some, left[rows] @ right.T, left[rows, -1].copy()


def tile_rows(points: int) -> int:
    """How many queries to take at once."""
    return PRODUCTS_PER_TILE // min(points, POINTS_PER_TILE)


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
