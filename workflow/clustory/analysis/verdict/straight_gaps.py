"""Straight gaps: a valley in the histogram of the rows along some direction.

Counting along one direction keeps its power in many dimensions, where balls are empty. Some
direction always shows a valley by chance, so it is tested on rows that did not choose it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, xlogy

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.pca import leading_scores
from clustory.analysis.verdict.valleys import Valley, best_valleys
from clustory.records.base import Flags, Floats, Ints

MIN_ROWS_TO_HOLD_OUT = 40  # with fewer, even an empty valley is seldom significant
# A discriminant needs about 20 rows for each dimension.
MAX_VIEW_COMPONENTS, ROWS_PER_COMPONENT = 10, 20
# One division into folds moves z by about 1, so the division is repeated.
FOLDS, MAX_REPEATS = 3, 6
FOLD_DEPENDENCE = 1.1  # each fold helps to choose the others' valleys, which widens their sum
FINALISTS = 4  # valleys that are refined, since the best may turn out to be a hole
# A thin curve bunches up when it is projected on a line. So where the rows lie closer to the line
# than THICK times the peaks' distance, a valley must be deeper, down to THIN_DEPTH of the lower
# peak. Both were set on simulated half ellipses.
THICK, THIN_DEPTH = 0.3, 0.4
NEIGHBOURS = 10  # enough to keep one population's graph connected
# Along a detour, neighbours are at least this many times closer than at the hole. At 1, chance
# links across a real gap would pass for a detour.
CLOSER = 1.2


@kernel
def _reachable_rows(neighbours: Ints, passable: Flags, start: int) -> Flags:
    """The rows that passable links lead to. SciPy's search is several times slower here."""
    reached, pending = np.zeros(len(neighbours), np.bool_), np.zeros(len(neighbours), np.int64)
    reached[start], pending[0], waiting = True, start, 1
    while waiting:
        waiting -= 1
        row = pending[waiting]
        for link in range(neighbours.shape[1]):
            other = neighbours[row, link]
            if passable[row, link] and not reached[other]:
                reached[other], pending[waiting] = True, other
                waiting += 1
    return reached


@dataclass(frozen=True)
class Detours:
    """The rows that are searched. A valley with a dense path around it is a hole, as in a ring."""

    points: Floats

    @cached_property
    def _graph(self) -> tuple[Ints, Floats]:
        """Found on first use, since most valleys are too shallow to be worth the check."""
        return nearest(self.points, self.points, NEIGHBOURS, skip_self=True)

    def _distances(self, place: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self.points - place, axis=1))

    def exists(self, start: Floats, hole: Floats, end: Floats) -> bool:
        """Whether a path from `start` to `end` stays denser than the data are at `hole`."""
        neighbours, distances = self._graph
        limit = np.partition(self._distances(hole), NEIGHBOURS - 1)[NEIGHBOURS - 1] / CLOSER
        passable = (distances < limit) & (distances[:, -1:] < limit)
        # A row of the peak, since the one nearest to its centre may happen to stand alone.
        near = (
            np.argpartition(self._distances(place), NEIGHBOURS)[:NEIGHBOURS]
            for place in (start, end)
        )
        first, last = (int(rows[distances[rows, -1].argmin()]) for rows in near)
        return bool(_reachable_rows(neighbours, passable, first)[last])


@dataclass(frozen=True)
class Candidate:
    """A valley that is worth testing on other rows."""

    valley: Valley
    windows: list[Floats]  # of the rows that chose it
    depth: float  # that it has to reach
    z: float  # on those same rows, so too high


def view_of(points: Floats) -> Floats:
    """The components in which straight gaps are sought."""
    count = min(MAX_VIEW_COMPONENTS, max(2, len(points) // ROWS_PER_COMPONENT))
    return np.ascontiguousarray(leading_scores(points, count), float)


def _depth_needed(valley: Valley, windows: list[Floats]) -> float:
    """The share of the lower peak's density that a single population of this shape would keep."""
    left, _, right = windows
    start = left.mean(axis=0)
    chord = right.mean(axis=0) - start

    def off_chord(rows: Floats) -> float:
        offsets = rows - start
        offsets -= np.outer(offsets @ valley.axis / (chord @ valley.axis), chord)
        return float(np.sort((offsets**2).sum(axis=1))[len(rows) // 2]) + 1e-12

    at_peaks = (off_chord(left) + off_chord(right)) / 2
    thickness = np.sqrt(at_peaks / (chord @ chord)) / THICK
    return float(np.clip(thickness, THIN_DEPTH, 1))


def _is_a_hole(valley: Valley, windows: list[Floats], detours: Detours) -> bool:
    start, end = windows[0].mean(axis=0), windows[2].mean(axis=0)
    along = (valley.places[1] - start @ valley.axis) / ((end - start) @ valley.axis)
    return detours.exists(start, start + along * (end - start), end)


def _z_score(valley: Valley, chosen: list[Floats], tested: list[Floats], depth: float) -> float:
    """The signed root of the binomial likelihood ratio that the valley is deeper than `depth`."""
    lower_peak = 0 if len(chosen[0]) < len(chosen[2]) else 2
    counts = np.array([len(tested[1]), len(tested[lower_peak])])
    shares = np.array([depth * valley.widths[1], valley.widths[0]])
    expected = max(counts.sum(), 1) * shares / shares.sum()
    deviance = max(2 * xlogy(counts, counts / expected).sum(), 0)
    return float(np.sign(expected[0] - counts[0]) * np.sqrt(deviance))


def choose_valley(points: Floats, detours: Detours, seed: int, corridors: bool) -> Candidate | None:
    """The valley that is likeliest to be a real gap."""
    finalists = []
    for valley in best_valleys(points, FINALISTS, seed, corridors):
        windows = valley.windows(points)
        if len(windows[0]) and len(windows[2]):
            depth = _depth_needed(valley, windows)
            z = _z_score(valley, windows, windows, depth)
            finalists.append(Candidate(valley, windows, depth, z))
    for candidate in sorted(finalists, key=lambda finalist: -finalist.z):
        if candidate.z < 1 or not _is_a_hole(candidate.valley, candidate.windows, detours):
            return candidate
    return None


def straight_gap_p(detours: Detours, corridors: bool) -> float:
    """The p of a valley, from its z in repeated cross-validation."""
    points = detours.points
    rng, scores = np.random.default_rng(0), []
    for repeat in range(1, MAX_REPEATS + 1):
        folds = rng.permutation(len(points)) % FOLDS
        for fold in range(FOLDS):
            choosers, testers = points[folds != fold], points[folds == fold]
            score = 0.0
            if chosen := choose_valley(choosers, detours, int(rng.integers(2**31)), corridors):
                tested = chosen.valley.windows(testers)
                score = _z_score(chosen.valley, chosen.windows, tested, chosen.depth)
            scores.append(score)
        z = np.sqrt(FOLDS) * np.mean(scores) / FOLD_DEPENDENCE
        if abs(z - 2) > 3 / repeat:  # more repeats would not bring it to the level, near z = 2
            break
    return float(ndtr(-z))
