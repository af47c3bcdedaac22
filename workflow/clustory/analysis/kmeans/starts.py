"""The first centres of a k-means run."""

import numpy as np
from numpy.random import Generator

from clustory.analysis.numerics.compiled import kernel
from clustory.records.base import Floats, Ints

TILE_ROWS = 256


def draw(weights: Floats, count: int, rng: Generator) -> Ints:
    """Random positions, each as likely as its weight."""
    running = np.cumsum(weights, dtype=float)
    return np.searchsorted(running[:-1], rng.random(count) * running[-1], side="right")


def plus_plus(points: Floats, k: int, rng: Generator) -> Floats:
    """Greedy k-means++: of a few rows drawn by squared distance, take the one that helps most."""
    # Each step reads every row, and so takes half as long in single precision.
    tiles = _as_tiles(points, 2.0 ** (20 - np.frexp(max(points.max(), -points.min()))[1]))
    closest = np.full(len(points), np.inf, np.float32)
    candidates: Ints = rng.integers(len(points), size=1)
    chosen = []
    for _ in range(k):
        squared, totals = _closest_with(tiles, candidates, closest)
        best = totals.argmin()
        chosen.append(candidates[best])
        closest = squared[best]
        candidates = draw(closest, 2 + int(np.log(k)), rng)
    return points[chosen]


@kernel
def _as_tiles(points: Floats, scale: float) -> Floats:
    """Runs of rows, each as columns by rows, with a column of zeros if their number is odd."""
    count, columns = points.shape
    tiles = np.zeros((-(-count // TILE_ROWS), columns + columns % 2, TILE_ROWS), np.float32)
    for at in range(len(tiles)):
        part = points[at * TILE_ROWS : (at + 1) * TILE_ROWS]
        for j in range(columns):
            for i in range(len(part)):
                tiles[at, j, i] = part[i, j] * scale
    return tiles


@kernel
def _closest_with(tiles: Floats, candidates: Ints, closest: Floats) -> tuple[Floats, Floats]:
    """What `closest` would be with each candidate as one more centre, and its sums."""
    squared = np.zeros((len(candidates), len(closest)), np.float32)
    totals = np.zeros(len(candidates))
    for at in range(len(tiles)):
        tile, start = tiles[at], at * TILE_ROWS
        for c, row in enumerate(candidates):
            found, before, total = squared[c, start : start + TILE_ROWS], closest[start:], 0.0
            home, place = tiles[row // TILE_ROWS], row % TILE_ROWS
            for j in range(0, len(tile), 2):
                x, y = home[j, place], home[j + 1, place]
                for i in range(len(found)):
                    dx, dy = tile[j, i] - x, tile[j + 1, i] - y
                    found[i] += dx * dx + dy * dy
            for i in range(len(found)):
                found[i] = before[i] if before[i] < found[i] else found[i]
                total += found[i]
            totals[c] += total
    return squared, totals
