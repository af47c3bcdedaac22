"""Gaps of any shape: density peaks that no dense path joins to a higher peak.

Rows are linked in order of falling density, as in robust single linkage. Where two peaks' rows
first meet, a ball holds only k rows. The same ball is moved to the lower peak, and the two counts
are compared. Counts in equal balls need no estimate of the data's dimension.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from clustory.analysis.numerics.compiled import kernel, subroutine
from clustory.analysis.numerics.neighbours import nearest
from clustory.records.base import Floats, Ints

# Small balls fit between thin shapes; large ones tell a shallow valley from chance.
BALL_SIZES = (3, 6, 12, 24, 48, 96)
# A gap must fall below this share of the lower peak's density. Along a curve it must fall further,
# since a continuum bunches up wherever it changes slowly.
GAP_DEPTH, CURVE_DEPTH = 0.75, 0.6
LINKS_PER_ROW = 10  # more would only repeat connections that these have made


@dataclass(frozen=True)
class DensePaths:
    """The groups that saddles in density separate."""

    groups: Ints  # from 0
    ps: Floats  # for each group, that the saddle to a higher peak is chance; 0 for the highest
    p: float  # of the clearest saddle, at any size of ball


@kernel
def _prim(columns: Floats) -> tuple[Ints, Floats]:
    """Prim's algorithm on variables by rows (overwritten): each row's parent and its distance.

    SciPy's needs the whole distance matrix, and is over 50 times slower.
    """
    count = columns.shape[1]
    parents, lengths = np.zeros(count, np.int64), np.zeros(count)
    waiting, source = np.arange(count), np.zeros(count, np.int64)
    best, squared = np.full(count, np.inf, np.float32), np.zeros(count, np.float32)
    chosen = 0
    for left in range(count - 1, 0, -1):
        # The last waiting row takes the chosen one's place, so that the loops stay contiguous.
        row = waiting[chosen]
        waiting[chosen], source[chosen], best[chosen] = waiting[left], source[left], best[left]
        for variable in range(len(columns)):
            column = columns[variable]
            value, column[chosen] = column[chosen], column[left]
            for i in range(left):
                squared[i] += (column[i] - value) * (column[i] - value)
        chosen, shortest = 0, np.inf
        for i in range(left):
            if squared[i] < best[i]:
                best[i], source[i] = squared[i], row
            if best[i] < shortest:
                chosen, shortest = i, best[i]
            squared[i] = 0
        parents[waiting[chosen]], lengths[waiting[chosen]] = source[chosen], np.sqrt(shortest)
    return parents, lengths


def spanning_tree(points: Floats) -> tuple[Ints, Floats]:
    """Each row's parent in the minimum spanning tree, and its distance."""
    parents, lengths = _prim(np.array(points.T, np.float32, order="C"))
    return parents, lengths


@subroutine
def _peak_of(peaks: Ints, row: int) -> int:
    while peaks[row] != row:
        peaks[row] = peaks[peaks[row]]
        row = peaks[row]
    return row


@subroutine
def _rows_within(points: Floats, distances: Floats, row: int, radius: float) -> int:
    for count in range(distances.shape[1]):
        if distances[row, count] >= radius:
            return count
    count = -1
    for other in range(len(points)):
        squared = 0.0
        for variable in range(points.shape[1]):
            squared += (points[other, variable] - points[row, variable]) ** 2
        count += squared < radius * radius
    return count


@kernel
def _flood(
    points: Floats, distances: Floats, ball: int, links: Ints, radii: Floats, enough: int
) -> tuple[Ints, Ints]:
    """Join rows along sorted links, but keep apart each peak whose ball holds `enough` rows.

    Returns each row's peak, and for each peak its count when it first met a higher one.
    """
    peaks, counts = np.arange(len(points)), np.zeros(len(points), np.int64)
    for link in range(len(links)):
        low, high = _peak_of(peaks, links[link, 0]), _peak_of(peaks, links[link, 1])
        if low == high:
            continue
        if (distances[low, ball - 1], low) < (distances[high, ball - 1], high):
            low, high = high, low
        if counts[low] < enough:
            counts[low] = _rows_within(points, distances, low, radii[link])
        if counts[low] < enough:
            peaks[low] = high
    for row in range(len(points)):
        peaks[row] = _peak_of(peaks, row)
    return peaks, counts


def _saddle_p(ball: int, at_peak: Ints, rows: int, depth: float) -> Floats:
    """The binomial p of so few rows in the valley, times the number of places for a valley.

    The sizes of ball see much the same saddles, so together they count as two tests.
    """
    return 2 * bdtr(ball, ball + at_peak, depth / (1 + depth)) * rows / ball


def _links(points: Floats, neighbours: Ints, distances: Floats) -> tuple[Ints, Floats]:
    """Pairs of near rows and their distances, shortest first. A spanning tree connects them all."""
    rows, width = np.arange(len(points)), min(LINKS_PER_ROW, neighbours.shape[1])
    parents, spans = spanning_tree(points)
    starts = np.r_[np.repeat(rows, width), rows]
    ends = np.r_[neighbours[:, :width].ravel(), parents]
    lengths = np.r_[distances[:, :width].ravel(), spans]
    _, once = np.unique(
        np.minimum(starts, ends) * len(rows) + np.maximum(starts, ends), return_index=True
    )
    order = once[np.argsort(lengths[once], kind="stable")]
    return np.column_stack([starts, ends])[order], lengths[order]


def _by_density(links: Ints, lengths: Floats, reach: Floats) -> tuple[Ints, Floats]:
    """The links in order of the radius at which both ends' balls are full and reach each other."""
    radii = np.maximum(np.maximum(reach[links[:, 0]], reach[links[:, 1]]), lengths)
    # Among equal radii the shortest link stays first, so a row follows its nearest neighbour.
    order = np.argsort(radii, kind="stable")
    return links[order], radii[order]


@kernel
def _join_to_marks(marks: Ints, links: Ints) -> Ints:
    """Join rows along sorted links, but never two marked ones. Returns each row's marked one."""
    roots = np.arange(len(marks))
    for link in range(len(links)):
        a, b = _peak_of(roots, links[link, 0]), _peak_of(roots, links[link, 1])
        if marks[a] < 0:
            roots[a] = b
        elif marks[b] < 0:
            roots[b] = a
    for row in range(len(marks)):
        roots[row] = _peak_of(roots, row)
    return roots


def watershed(points: Floats, marks: Ints) -> Ints:
    """Give each row marked -1 the mark that the densest path from it leads to."""
    neighbours, distances = nearest(points, points, LINKS_PER_ROW, skip_self=True)
    links, _ = _by_density(*_links(points, neighbours, distances), distances[:, -1])
    return marks[_join_to_marks(marks, links)]


def find_dense_paths(points: Floats, level: float, on_curve: bool, threads: int = 1) -> DensePaths:
    """Search at each ball size, and keep the size that tells most groups apart at this level."""
    count, depth = len(points), CURVE_DEPTH if on_curve else GAP_DEPTH
    p, groups, ps = 1.0, np.zeros(count, np.int64), np.zeros(1)
    balls = [ball for ball in BALL_SIZES if max(8, ball // 4) * ball <= count]
    if not balls:
        return DensePaths(groups, ps, p)
    points = np.ascontiguousarray(points)
    neighbours, distances = nearest(points, points, balls[-1], threads, skip_self=True)
    distances = np.ascontiguousarray(distances, float)
    links, lengths = _links(points, neighbours, distances)
    for ball in balls:
        ordered, radii = _by_density(links, lengths, distances[:, ball - 1])
        enough = np.count_nonzero(_saddle_p(ball, np.arange(min(count, 500)), count, depth) > level)
        peaks, counts = _flood(points, distances, ball, ordered, radii, int(enough))
        p = min(p, float(_saddle_p(ball, counts.max(), count, depth)))
        tops, found = np.unique(peaks, return_inverse=True)
        if len(tops) > len(ps):
            groups = found
            ps = np.where(counts[tops] >= enough, _saddle_p(ball, counts[tops], count, depth), 0)
    return DensePaths(groups, ps, p)
