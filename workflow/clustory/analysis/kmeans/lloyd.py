"""The inner loops of k-means: Lloyd's steps with Hamerly's bounds, and Hartigan's moves."""

import numpy as np

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints

BATCH = 64


@kernel
def find_two_nearest(
    points: Floats, rows: Ints, centres: Floats, labels: Ints, first: Floats, second: Floats
) -> None:
    """For those rows, the nearest centre and the distances to it and to the next one."""
    columns = points.shape[1]
    # Transposing a batch lets the loops vectorise for any number of columns or centres. They are
    # twice as quick with a fixed length and four columns at a time, so both are padded.
    width = -(-columns // 4) * 4
    batch, padded = np.zeros((width, BATCH)), np.zeros((len(centres), width))
    for c in range(len(centres)):
        for j in range(columns):
            padded[c, j] = centres[c, j]
    total, best, runner_up = np.empty(BATCH), np.zeros(BATCH), np.zeros(BATCH)
    winner = np.zeros(BATCH, np.int64)
    for start in range(0, len(rows), BATCH):
        count = min(BATCH, len(rows) - start)
        for b in range(count):
            point = points[rows[start + b]]
            for j in range(columns):
                batch[j, b] = point[j]
            best[b] = runner_up[b] = np.inf
        for c in range(len(centres)):
            for b in range(BATCH):
                total[b] = 0
            for j in range(0, width, 4):
                w, x, y, z = padded[c, j], padded[c, j + 1], padded[c, j + 2], padded[c, j + 3]
                for b in range(BATCH):
                    pair = (batch[j, b] - w) ** 2 + (batch[j + 1, b] - x) ** 2
                    total[b] += pair + (batch[j + 2, b] - y) ** 2 + (batch[j + 3, b] - z) ** 2
            for b in range(BATCH):
                value, leader = total[b], best[b]
                runner_up[b] = min(runner_up[b], max(value, leader))
                winner[b] = c if value < leader else winner[b]
                best[b] = min(value, leader)
        for b in range(count):
            row = rows[start + b]
            labels[row], first[row], second[row] = winner[b], best[b] ** 0.5, runner_up[b] ** 0.5


@kernel
def _squared_distance(a: Floats, i: int, b: Floats, c: int) -> float:
    total = 0.0
    for j in range(a.shape[1]):
        total += (a[i, j] - b[c, j]) ** 2
    return total


@kernel
def _add(points: Floats, row: int, sums: Floats, sizes: Floats, cluster: int, sign: float) -> None:
    sizes[cluster] += sign
    for j in range(points.shape[1]):
        sums[cluster, j] += sign * points[row, j]


@kernel
def _move_centre(centres: Floats, sums: Floats, sizes: Floats, cluster: int) -> float:
    squared = 0.0
    if sizes[cluster] > 0:
        for j in range(centres.shape[1]):
            mean = sums[cluster, j] / sizes[cluster]
            squared += (mean - centres[cluster, j]) ** 2
            centres[cluster, j] = mean
    return squared**0.5


@kernel
def lloyd(points: Floats, centres: Floats, labels: Ints, steps: int, settled: int) -> float:
    """Improve `centres` in place until at most `settled` rows change. Returns the WCSS."""
    count, k = len(points), len(centres)
    upper, lower, shift = np.empty(count), np.empty(count), np.empty(k)
    doubtful, before = np.arange(count), np.empty(count, np.int64)
    sums, sizes = np.zeros(centres.shape), np.zeros(k)
    find_two_nearest(points, doubtful, centres, labels, upper, lower)
    for row in range(count):
        _add(points, row, sums, sizes, labels[row], 1.0)
    for _ in range(steps):
        largest = 0.0
        for c in range(k):
            shift[c] = _move_centre(centres, sums, sizes, c)
            largest = max(largest, shift[c])
        waiting = 0
        for row in range(count):
            upper[row] += shift[labels[row]]
            lower[row] -= largest
            doubtful[waiting], before[waiting] = row, labels[row]
            waiting += upper[row] > lower[row]
        find_two_nearest(points, doubtful[:waiting], centres, labels, upper, lower)
        changed = 0
        for i in range(waiting):
            row = doubtful[i]
            if labels[row] != before[i]:
                _add(points, row, sums, sizes, before[i], -1.0)
                _add(points, row, sums, sizes, labels[row], 1.0)
                changed += 1
        if changed <= settled:
            break
    for c in range(k):
        _move_centre(centres, sums, sizes, c)
    wcss = 0.0
    for row in range(count):
        wcss += _squared_distance(points, row, centres, labels[row])
    return wcss


@kernel
def hartigan(points: Floats, centres: Floats, labels: Ints, sweeps: int) -> float:
    """Move single rows while that lowers the WCSS, counting the centres' own shift."""
    count, k = len(points), len(centres)
    sums, sizes = np.zeros(centres.shape), np.zeros(k)
    for row in range(count):
        _add(points, row, sums, sizes, labels[row], 1.0)
    for _ in range(sweeps):
        moved = False
        for row in range(count):
            own = target = labels[row]
            if sizes[own] < 2:
                continue
            saving = _squared_distance(points, row, centres, own) * sizes[own] / (sizes[own] - 1)
            cheapest = saving * (1 - 1e-12)
            for c in range(k):
                cost = _squared_distance(points, row, centres, c) * sizes[c] / (sizes[c] + 1)
                if cost < cheapest and c != own:
                    cheapest, target = cost, c
            if target != own:
                labels[row], moved = target, True
                _add(points, row, sums, sizes, own, -1.0)
                _add(points, row, sums, sizes, target, 1.0)
                _move_centre(centres, sums, sizes, own)
                _move_centre(centres, sums, sizes, target)
        if not moved:
            break
    wcss = 0.0
    for row in range(count):
        wcss += _squared_distance(points, row, centres, labels[row])
    return wcss
