"""t-SNE's repulsive forces: exact for small maps, by particle-mesh for large ones.

Both write, for each point, the sum over the others of w^2 (y_i - y_j), where
w = 1 / (1 + |y_i - y_j|^2), and return the sum of w over all pairs.
"""

from functools import lru_cache

import numpy as np
from scipy import fft

from clustory.analysis.numerics.compiled import kernel, subroutine
from clustory.records.base import Floats

SPACING = 0.35  # in map units; 0.5 costs 2% of the KL divergence
SMALL_GRID = 64
LARGEST_GRID = 2048
MARGIN = 4  # a cubic spline's support


@kernel
def exact_repulsion(points: Floats, force: Floats) -> float:
    """Sum over all pairs of points."""
    x, y = points[:, 0].copy(), points[:, 1].copy()
    one, total = np.float32(1), 0.0
    push_x, push_y = np.zeros_like(x), np.zeros_like(y)
    for i in range(len(x)):
        own_x, own_y, sum_x, sum_y, sum_w = x[i], y[i], np.float32(0), np.float32(0), np.float32(0)
        for j in range(i):
            dx, dy = own_x - x[j], own_y - y[j]
            w = one / (one + dx * dx + dy * dy)
            sum_w += w
            sum_x += w * w * dx
            sum_y += w * w * dy
            push_x[j] -= w * w * dx
            push_y[j] -= w * w * dy
        push_x[i], push_y[i] = sum_x, sum_y
        total += 2 * float(sum_w)
    for i in range(len(x)):
        force[i, 0], force[i, 1] = push_x[i], push_y[i]
    return total


def mesh_repulsion(points: Floats, force: Floats) -> float:
    """Spread the points on a grid, convolve once with w, and read off the value and the slope."""
    left, bottom, right, top = _extent(points)
    longest = max(right - left, top - bottom)
    spacing = SPACING / 2 if longest < SMALL_GRID * SPACING else SPACING
    while longest / spacing > LARGEST_GRID - MARGIN:  # far outliers must not exhaust memory
        spacing *= 1.25
    rows, columns = (_grid_side(span / spacing) for span in (right - left, top - bottom))
    density = np.zeros((rows, columns), np.float32)
    _spread(points, left, bottom, spacing, density)
    # Padding stops the convolution from wrapping round. Its empty rows are never transformed.
    spectrum = fft.fft(fft.rfft(density, 2 * columns), 2 * rows, axis=0, overwrite_x=True)
    spectrum *= _kernel_spectrum(rows, columns, spacing)
    potential = fft.irfft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:rows], 2 * columns)
    return float(_gather(points, left, bottom, spacing, potential, force)) - len(points)


def _grid_side(cells: float) -> int:
    """One of a few sizes that transform quickly, so that the kernel's spectrum is reused."""
    return 16 * int(fft.next_fast_len(int(cells + MARGIN) // 16 + 1, real=True))


@lru_cache(maxsize=4)
def _kernel_spectrum(rows: int, columns: int, spacing: float) -> Floats:
    """The transform of w, over that of the splines: once for spreading, once for reading."""
    down, across = np.arange(rows + 1), np.arange(columns + 1)
    quarter = fft.dctn(1 / (1 + spacing**2 * (down[:, None] ** 2 + across**2)), type=1)
    quarter /= np.outer(np.sinc(down / (2 * rows)) ** 8, np.sinc(across / (2 * columns)) ** 8)
    return np.vstack([quarter, quarter[-2:0:-1]]).astype(np.float32)


@kernel
def _extent(points: Floats) -> tuple[float, float, float, float]:
    left = right = points[0, 0]
    bottom = top = points[0, 1]
    for i in range(len(points)):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        bottom, top = min(bottom, points[i, 1]), max(top, points[i, 1])
    return left, bottom, right, top


@subroutine
def _spline(t: float) -> tuple[float, float, float, float]:
    u = 1 - t
    return u * u * u / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - u * u * (1 - u / 2), t * t * t / 6


@subroutine
def _spline_slope(t: float) -> tuple[float, float, float, float]:
    u = 1 - t
    return -u * u / 2, t * (1.5 * t - 2), u * (2 - 1.5 * u), t * t / 2


@kernel
def _spread(points: Floats, left: float, bottom: float, spacing: float, density: Floats) -> None:
    for i in range(len(points)):
        x, y = (points[i, 0] - left) / spacing, (points[i, 1] - bottom) / spacing
        row, column = np.uint32(x), np.uint32(y)
        down, across = _spline(x - row), _spline(y - column)
        for a in range(4):
            for b in range(4):
                density[row + a, column + b] += down[a] * across[b]


@kernel
def _gather(
    points: Floats, left: float, bottom: float, spacing: float, potential: Floats, force: Floats
) -> float:
    total = 0.0
    for i in range(len(points)):
        x, y = (points[i, 0] - left) / spacing, (points[i, 1] - bottom) / spacing
        row, column = np.uint32(x), np.uint32(y)
        down, across = _spline(x - row), _spline(y - column)
        down_slope, across_slope = _spline_slope(x - row), _spline_slope(y - column)
        slope_x = slope_y = 0.0
        for a in range(4):
            level = rise = 0.0
            for b in range(4):
                level += across[b] * potential[row + a, column + b]
                rise += across_slope[b] * potential[row + a, column + b]
            total += down[a] * level
            slope_x += down_slope[a] * level
            slope_y += down[a] * rise
        # The gradient of w is -2 w^2 (y_i - y_j).
        force[i, 0], force[i, 1] = -slope_x / (2 * spacing), -slope_y / (2 * spacing)
    return total
