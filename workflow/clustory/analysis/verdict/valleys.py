"""Search for the direction along which the histogram of the rows has the clearest valley."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Flags, Floats

# The numbers of k-means slices whose borders are tried, and the rows that each needs on average.
SLICE_COUNTS, ROWS_PER_SLICE = (2, 3, 4, 6, 10), 20
# Windows grow by about half each time, from a thirtieth of the histogram to a quarter of it.
BINS, PEAK_WIDTHS = 96, (3, 5, 8, 12, 18, 26)
VALLEY_WIDTHS = (1, 2, 4)  # in halves of a peak's width
REFINEMENTS = 3  # without them, about a tenth fewer gaps are found


@dataclass(frozen=True)
class Valley:
    """Three windows along an axis: two peaks, and the sparse place between them."""

    axis: Floats
    places: Floats  # the centres of the left peak, the valley and the right peak
    widths: Floats  # of the three windows there
    walls: Floats  # the corridor in which rows are counted: normals, with the limit as last column

    def rows_in(self, points: Floats) -> Floats:
        """The rows inside the corridor."""
        return _rows_in_corridor(points, self.walls)

    def windows(self, points: Floats) -> list[Floats]:
        """The rows at the left peak, in the valley and at the right peak."""
        return [points[window] for window in self.in_windows(points)]

    def in_windows(self, points: Floats) -> Flags:
        """For each of the three windows, which rows lie in it."""
        inside = np.abs(points @ self.axis - self.places[:, None]) <= self.widths[:, None] / 2
        return inside & _in_corridor(points, self.walls)


def _in_corridor(points: Floats, walls: Floats) -> Flags:
    return np.asarray((walls[:, :-1] @ points.T <= walls[:, -1:]).all(axis=0))


def _rows_in_corridor(points: Floats, walls: Floats) -> Floats:
    return points[_in_corridor(points, walls)] if len(walls) else points


@kernel
def _deepest_valley(positions: Floats) -> tuple[float, Floats, Floats]:
    """The score, places and widths of the three windows that best show a valley."""
    best, places, widths = -np.inf, np.zeros(3), np.zeros(3)
    if len(positions) == 0:
        return best, places, widths
    origin, below = positions.min(), np.zeros(BINS + 1)  # the first bin's centre; rows below each
    step = (positions.max() - origin + 1e-9) / (BINS - 1)
    for position in positions:
        below[int((position - origin) / step + 0.5) + 1] += 1
    below = below.cumsum()
    counts, left, right = np.zeros(BINS), np.zeros(BINS, np.int64), np.zeros(BINS, np.int64)
    for width in PEAK_WIDTHS:
        last = BINS - width
        for i in range(last + 1):
            counts[i] = below[i + width] - below[i]
        left[0], right[last] = 0, last  # the fullest window up to, and from, each one
        for i in range(1, last + 1):
            j = last - i
            left[i] = left[i - 1] if counts[left[i - 1]] > counts[i] else i
            right[j] = right[j + 1] if counts[right[j + 1]] > counts[j] else j
        for halves in VALLEY_WIDTHS:
            span = width * halves // 2
            error = np.sqrt(1 / width + 1 / span) / 2  # of a difference of root Poisson rates
            for start in range(width, last - span + 1):
                a, b = left[start - width], right[start + span]
                peak = min(counts[a], counts[b]) / width
                valley = (below[start + span] - below[start] + 0.25) / span
                score = (np.sqrt(peak) - np.sqrt(valley)) / error
                if score > best:
                    best = score
                    places[0], places[1], places[2] = a + width / 2, start + span / 2, b + width / 2
                    widths[0], widths[1], widths[2] = width, span, width
    for i in range(3):
        places[i], widths[i] = origin + (places[i] - 0.5) * step, widths[i] * step
    return best, places, widths


def _discriminant(first: Floats, second: Floats) -> Floats:
    """Fisher's unit direction between two sets of rows, with a ridge for when they are few."""
    means = [side.sum(axis=0) / max(len(side), 1) for side in (first, second)]
    offsets = np.concatenate([first - means[0], second - means[1]])
    scatter = offsets.T @ offsets
    scatter += (scatter.trace() / max(len(offsets), 1) + 1e-9) * np.eye(len(scatter))
    axis = np.linalg.solve(scatter, means[1] - means[0])
    return axis / (np.sqrt(axis @ axis) or 1)


def _corridor(centres: Floats, a: int, b: int) -> Floats:
    """Walls parallel to the line between two centres, halfway to each centre that is off the line.

    They keep out a third group, which would fill the valley. As the corridor's cross-section is
    the same everywhere, its shape cannot make a valley.
    """
    line = centres[b] - centres[a]
    offsets = centres - centres[a]
    offsets -= np.outer(offsets @ line / (line @ line or 1), line)
    squared = (offsets**2).sum(axis=1)
    return np.column_stack([offsets, offsets @ centres[a] + squared / 2])[squared > line @ line / 4]


def _flattest_axis(points: Floats) -> Floats:
    """The direction of least kurtosis, which finds two groups that lie side by side lengthwise."""
    spreads = points.std(axis=0) + 1e-9  # the points are components, so this whitens them
    white = (points - points.mean(axis=0)) / spreads
    axis = np.linalg.eigh((white.T * (white**2).sum(axis=1)) @ white)[1][:, 0] / spreads
    return np.asarray(axis / np.linalg.norm(axis))


def _directions(points: Floats, seed: int, corridors: bool) -> list[tuple[Floats, Floats]]:
    """Axes with their walls: the leading components, the flattest, and between k-means slices."""
    no_walls = np.empty((0, points.shape[1] + 1))
    axes = [*np.eye(points.shape[1])[:3], _flattest_axis(points)]
    found: list[tuple[Floats, Floats]] = [(axis, no_walls) for axis in axes]
    for k in SLICE_COUNTS:
        if points.shape[1] == 1 or len(points) < ROWS_PER_SLICE * k:
            break
        labels = quick_kmeans(points, k, seed, restarts=1, improve=False)[0]
        slices = [points[labels == label] for label in range(1, labels.max() + 1)]
        centres = np.array([rows.mean(axis=0) for rows in slices])
        closest = cdist(centres, centres).argsort(axis=1)[:, 1:2]
        for a, b in sorted({(min(a, b), max(a, b)) for a, row in enumerate(closest) for b in row}):
            axis = _discriminant(slices[a], slices[b])
            found.append((axis, _corridor(centres, a, b) if corridors else no_walls))
    return found


def _fit(inside: Floats, axis: Floats, walls: Floats) -> tuple[float, Valley]:
    score, places, widths = _deepest_valley(inside @ axis)
    return score, Valley(axis, places, widths, walls)


def _refine(points: Floats, score: float, valley: Valley) -> Valley:
    """Turn the axis to the discriminant of the rows on either side, while the valley deepens."""
    inside = valley.rows_in(points)
    for _ in range(REFINEMENTS):
        positions, (left, middle, right) = inside @ valley.axis, valley.places
        near = (positions > 2 * left - middle) & (positions < 2 * right - middle)
        axis = _discriminant(
            inside[near & (positions <= middle)], inside[near & (positions > middle)]
        )
        new_score, turned = _fit(inside, axis, valley.walls)
        if new_score <= score:
            break
        score, valley = new_score, turned
    return valley


def best_valleys(points: Floats, count: int, seed: int, corridors: bool) -> list[Valley]:
    """Without `corridors`, each valley runs through all of the rows, and so divides them in two."""
    directions = _directions(points, seed, corridors)
    fits = [_fit(_rows_in_corridor(points, walls), axis, walls) for axis, walls in directions]
    return [_refine(points, *fit) for fit in sorted(fits, key=lambda fit: -fit[0])[:count]]
