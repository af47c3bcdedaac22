"""Observations that lie far from all others, judged by their own cluster's density."""

import numpy as np

from clustory.analysis.numerics.matrices import take
from clustory.analysis.prepare.auto_settings import MAD_TO_SD
from clustory.records.base import Flags, Floats, Ints
from clustory.records.structure import Neighbours

NEIGHBOUR = 5
MIN_MEMBERS = 10  # a smaller cluster is judged by the whole table's density
DEVIATIONS = 3.5
MIN_RATIO = 1.5  # in many dimensions distances hardly vary, and a small excess means nothing
FEW_DISTANCES, MIN_RATIO_OF_FEW = 20, 3.0  # their spread is too uncertain to judge by


def reach_neighbour(rows: int) -> int:
    """Which neighbour's distance is judged: a late one, so that a pair of outliers stands out."""
    return max(1, min(NEIGHBOUR, rows // 10))


def fences(reach: Floats, labels: Ints) -> Floats:
    """Each cluster's limit on `reach`, which is each row's distance to that neighbour."""
    reach = reach.astype(float)
    overall = _fence(reach)
    clusters = (reach[labels == cluster] for cluster in range(1, labels.max() + 1))
    return np.array(
        [(_fence(own) if len(own) >= MIN_MEMBERS else 0) or overall for own in clusters]
    )


def _fence(reach: Floats) -> float:
    """On a log scale, where these distances are near symmetric; repeated rows say nothing."""
    logs = np.log(reach[reach > 0])
    if not len(logs):
        return 0.0
    middle = np.median(logs)
    # Only the upper half: distances have a longer tail on that side.
    spread = MAD_TO_SD * (np.percentile(logs, 75) - middle)
    least = MIN_RATIO if len(logs) >= FEW_DISTANCES else MIN_RATIO_OF_FEW
    return float(np.exp(middle + max(DEVIATIONS * spread, np.log(least))))


def flag_outliers(neighbours: Neighbours, labels: Ints) -> Flags:
    """Which rows lie beyond their cluster's fence."""
    reach = take(neighbours.distances, columns=np.array([reach_neighbour(len(labels)) - 1]))[:, 0]
    return np.asarray(reach > fences(reach, labels)[labels - 1])
