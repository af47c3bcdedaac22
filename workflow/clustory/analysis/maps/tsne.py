"""t-SNE: gradient descent on the KL divergence between input and map similarities."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from clustory.analysis.maps.affinities import joint_probabilities
from clustory.analysis.maps.mapping import Layout, MapInputs, starting_layout
from clustory.analysis.maps.repulsion import exact_repulsion, mesh_repulsion
from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.labels import nearest_centres
from clustory.analysis.numerics.parallel import blocks, sample_rows, with_progress
from clustory.limits import LARGE_MAP_ROWS, tsne_neighbours
from clustory.records.base import Floats, Ints, Note


class Phase(NamedTuple):
    """Some steps of the descent."""

    steps: int
    exaggeration: float  # of the attraction
    momentum: float
    longest_step: float


USUAL = [Phase(250, 12, 0.8, 5), Phase(500, 1, 0.8, 5)]
# Most of the usual steps only let the map expand. A high momentum does that sooner, with short
# steps so that it throws no point out, and the last phases let the points come to rest.
# Tuned on Fashion-MNIST and on simulated cells.
FOR_LARGE_MAPS = [
    Phase(60, 12, 0.9, 1),
    Phase(30, 3, 0.9, 1),
    Phase(85, 1, 0.975, 1.2),
    Phase(40, 1, 0.9, 5),
    Phase(10, 1, 0.7, 5),
]
EXACT_ROWS = 4000  # up to here, all pairs cost less than the mesh
THREADED_ROWS = 2000


def embed(inputs: MapInputs, perplexity: float = 30) -> Layout:
    """Map the observations by t-SNE, starting from the PCA's plane."""
    rows, notes = len(inputs.points), []
    used = min(perplexity, max(1, (rows - 1) // 3))
    if used < perplexity:
        text = (
            f"t-SNE's perplexity was lowered from {perplexity:g} to {used:g},"
            f" since there are only {rows:,} observations."
        )
        notes.append(Note("adjusted", text))
    count, calibrated = tsne_neighbours(rows, used), used
    if count < min(int(3 * used), rows - 1):
        # The perplexity that is left when a Gaussian over the usual neighbours loses its tail.
        calibrated *= np.sqrt(count / (3 * used))
        text = (
            f"t-SNE at perplexity {used:g} heeds each observation's {count} nearest neighbours,"
            f" where a smaller table's map would heed {int(3 * used)}."
        )
        notes.append(Note("approximated", text))
    neighbours = inputs.at_least(count)
    notes += neighbours.notes

    order = _neighbours_together(inputs.scores)
    place = np.argsort(order).astype(np.int32)
    similarities = joint_probabilities(
        place[neighbours.indices[order, :count]],
        neighbours.distances[order, :count],
        calibrated,
        inputs.threads,
    )
    points = descend(similarities, starting_layout(inputs)[order] * 1e-4, inputs.threads)
    return Layout(points[place], f"perplexity {used:g}", notes)


def _neighbours_together(scores: Floats) -> Ints:
    """A row order in which neighbours are mostly close in memory, and so found in the cache."""
    landmarks = scores[sample_rows(len(scores), 1 + len(scores) // 2000)]
    return np.argsort(nearest_centres(scores, landmarks), kind="stable")


def descend(similarities: csr_array, start: Floats, threads: int = 1) -> Floats:
    """Minimise the KL divergence from `start`, with the attraction exaggerated at first."""
    points = np.ascontiguousarray(start, np.float32)
    pull, push = np.empty_like(points), np.empty_like(points)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    phases = FOR_LARGE_MAPS if len(points) > LARGE_MAP_ROWS else USUAL
    steps = [phase for phase in phases for _ in range(phase.steps)]
    with ThreadPoolExecutor(threads) as pool:
        spread = pool if threads > 1 and len(points) > THREADED_ROWS else None
        for _, exaggeration, momentum, longest in with_progress(steps, len(steps), "t-SNE"):
            total = forces(similarities, points, pull, push, spread)
            weight = 1 / (exaggeration * total)
            _step(points, velocity, gains, pull, push, weight, momentum, float(longest))
    return np.asarray(points - points.mean(axis=0, dtype=float))


def forces(
    similarities: csr_array,
    points: Floats,
    pull: Floats,
    push: Floats,
    pool: ThreadPoolExecutor | None = None,
) -> float:
    """Fill both forces and return Z. The KL divergence's gradient is 4 (pull - push / Z)."""
    repel: Callable[..., float] = exact_repulsion if len(points) <= EXACT_ROWS else mesh_repulsion
    # With unsigned indices, numba does not check for negative ones.
    starts, others = (a.view(f"u{a.itemsize}") for a in (similarities.indptr, similarities.indices))

    def attract(rows: slice) -> None:
        _attraction(starts, others, similarities.data, points, rows.start, rows.stop, pull)

    if pool is None:
        attract(slice(0, len(points)))
        return repel(points, push)
    total = pool.submit(repel, points, push)
    list(pool.map(attract, blocks(len(points), 8192)))
    return total.result()


@kernel
def _attraction(
    starts: Ints, others: Ints, weights: Floats, points: Floats, first: int, last: int, pull: Floats
) -> None:
    one = np.float32(1)
    for i in range(first, last):
        x, y, sum_x, sum_y = points[i, 0], points[i, 1], np.float32(0), np.float32(0)
        for edge in range(starts[i], starts[i + 1]):
            dx, dy = x - points[others[edge], 0], y - points[others[edge], 1]
            w = weights[edge] / (one + dx * dx + dy * dy)
            sum_x += w * dx
            sum_y += w * dy
        pull[i, 0], pull[i, 1] = sum_x, sum_y


@kernel
def _step(
    points: Floats,
    velocity: Floats,
    gains: Floats,
    pull: Floats,
    push: Floats,
    weight: float,
    momentum: float,
    longest: float,
) -> None:
    """The learning rate is n / exaggeration, so exaggerating the pull just weakens the push."""
    rate = len(points)
    for i in range(len(points)):
        for axis in range(2):
            slope = pull[i, axis] - weight * push[i, axis]
            gain, downhill = gains[i, axis], slope * velocity[i, axis] < 0
            gains[i, axis] = gain + 0.2 if downhill else gain * 0.8 + 0.01
            velocity[i, axis] = momentum * velocity[i, axis] - rate * gains[i, axis] * slope
        length = np.sqrt(velocity[i, 0] ** 2 + velocity[i, 1] ** 2)
        for axis in range(2):
            if length > longest:
                velocity[i, axis] *= longest / length
            points[i, axis] += velocity[i, axis]
