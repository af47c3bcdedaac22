"""The clusters against k-means' assumptions: round, and alike in spread and size."""

import numpy as np

from clustory.analysis.numerics.labels import centres_of, sizes_of, squared_distances_to_own
from clustory.errors import listed
from clustory.records.assessment import Shapes
from clustory.records.base import Floats, Ints

MIN_MEMBERS = 10
ELONGATED = 3.0
UNEQUAL_SPREAD = 3.0
UNEQUAL_SIZE = 10.0


def measure_shapes(points: Floats, labels: Ints, names: list[str] | None = None) -> Shapes:
    """Each cluster's size, spread and elongation, with a warning where k-means would suffer."""
    size = sizes_of(labels)
    squared = squared_distances_to_own(points, centres_of(points, labels), labels)
    spread = np.sqrt(np.bincount(labels, squared)[1:] / size)
    elongation = np.array([_elongation(points[labels == c]) for c in range(1, len(size) + 1)])
    warnings = []
    if len(long := np.flatnonzero(elongation > ELONGATED) + 1):
        called = listed([f"“{names[each - 1]}”" if names else each for each in long])
        subject = f"Cluster {called} is" if len(long) == 1 else f"Clusters {called} are"
        warnings.append(
            f"{subject} elongated, up to {np.nanmax(elongation):.1f} times as long as wide, and"
            " k-means tends to cut such shapes across. Compare `linkage: single` or `leiden`, and"
            " try `transform: log1p` if the values are skewed."
        )
    measurable = spread[(size >= MIN_MEMBERS) & (spread > 1e-9 * spread.max())]
    if len(measurable) and measurable.max() > UNEQUAL_SPREAD * measurable.min():
        warnings.append(
            f"The widest cluster is {measurable.max() / measurable.min():.1f} times as spread out"
            " as the tightest, and k-means gives a wide cluster's edge to its tight neighbour."
            " Try `transform: log1p`, `scale: robust` or `leiden`."
        )
    if size.max() > UNEQUAL_SIZE * size.min():
        warnings.append(
            f"Cluster sizes run from {size.min():,} to {size.max():,}, and k-means tends to split"
            " large groups and absorb small ones. Compare `linkage: average` or `leiden`."
        )
    return Shapes(size, spread, elongation, warnings)


def _elongation(members: Floats) -> float:
    if len(members) < MIN_MEMBERS or members.shape[1] < 2:
        return np.nan
    second, first = np.linalg.eigvalsh(np.cov(members, rowvar=False))[-2:]
    if not np.ptp(members, axis=0).any():
        return np.nan
    return float(np.sqrt(first / max(second, first * 1e-4)))  # a straight line counts as 100
