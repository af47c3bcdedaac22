"""The rows along the axis of each test's best candidate for a gap, for the verdict's figure."""

import numpy as np

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.verdict.dense_paths import DensePaths
from clustory.analysis.verdict.splits import Split
from clustory.analysis.verdict.straight_gaps import Detours, choose_valley
from clustory.analysis.verdict.tested_rows import Tested
from clustory.records.base import Floats
from clustory.records.verdict import Evidence


def _evidence_around(positions: Floats, valley: float, axis: str) -> Evidence:
    sides = positions[positions <= valley], positions[positions > valley]
    ends = [float(np.median(side)) if len(side) else valley for side in sides]
    return Evidence(positions, ends, valley, axis)


def straight_gap_evidence(detours: Detours, unit: float) -> Evidence | None:
    """Only held-out rows are shown, since those that chose the valley exaggerate it."""
    choosers, shown = np.array_split(detours.points, 2)
    chosen = choose_valley(choosers, detours, seed=0, corridors=True)
    if chosen is None or len(shown := chosen.valley.rows_in(shown)) < 2:
        return None
    left, middle, right = (unit * chosen.valley.places).tolist()
    axis = "Position across the likeliest gap (rows held out from choosing it)"
    return Evidence(unit * shown @ chosen.valley.axis, [left, right], middle, axis)


def dense_path_evidence(tested: Tested, paths: DensePaths) -> Evidence | None:
    """Half of each side's rows mark its outline, and the others are placed between the two."""
    inside = paths.groups == paths.groups[paths.clearest]
    if inside.all():
        return None
    group, rest = tested.sample[inside], tested.sample[~inside]
    shown = np.vstack([group[1::2], rest[1::2]])
    to_group, to_rest = (nearest(shown, side[::2], 1)[1][:, 0] for side in (group, rest))
    axis = "Distance to the best-separated group, minus distance to the rest"
    return _evidence_around(tested.unit * (to_group - to_rest), 0.0, axis)


def split_evidence(split: Split, unit: float) -> Evidence:
    """All the rows that were split, since a principal component is not chosen for its gap."""
    axis = "Position along the principal component that splits best"
    return _evidence_around(unit * split.positions, unit * split.cut, axis)
