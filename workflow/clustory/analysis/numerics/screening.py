"""Lower bounds on squared distances from float32 matrix products.

They are many times cheaper than the distances, and rule out nearly every pair. What is left is
measured directly, so a search that uses them is exact, whatever the rounding of the products.
"""

from dataclasses import dataclass

import numpy as np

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
        left, lengths = self.factors(queries)
        return left @ self.targets.T, lengths

    def factors(self, queries: Floats) -> tuple[Floats, Floats]:
        """What `targets` are multiplied by to give `bounds`, and the same lengths."""
        left = _augment(queries, self.origin, self.scale, self.slack)
        lengths = left[:, -2].copy()
        left[:, :-2] *= -2
        left[:, -2], left[:, -1] = 1, lengths
        return left, lengths


def _augment(points: Floats, origin: Floats, scale: float, slack: float) -> Floats:
    """Each point, its squared length a little too short, and 1."""
    result = np.ones((len(points), points.shape[1] + 2), np.float32)
    for start in range(0, len(points), 1024):
        part = (points[start : start + 1024] - origin) * scale
        result[start : start + 1024, :-2] = part
        result[start : start + 1024, -2] = np.einsum("ij,ij->i", part, part) * (1 - slack)
    return result


def screen(points: Floats) -> Screen:
    """Prepare the points for lower bounds on the distances to them."""
    origin = np.median(points[:: max(1, len(points) // 200)], axis=0)
    reach = max(np.max(points.max(axis=0) - origin), np.max(origin - points.min(axis=0)))
    scale = float(2.0 ** (20 - np.frexp(reach)[1]))  # keeps the squares within float32
    slack = (points.shape[1] + 8) * float(np.finfo(np.float32).eps)
    return Screen(origin, scale, slack, _augment(points, origin, scale, slack))
