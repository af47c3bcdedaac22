"""Run a method of settings/methods.py: with given options, over its range, or for a given k."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.partitions import algorithms
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.partitions.sample import SAMPLED_ROWS, draw_sample, extend
from clustory.errors import import_extra
from clustory.records.answers import Partition
from clustory.records.base import Floats
from clustory.records.structure import Neighbours
from clustory.settings.methods import PARTITIONS, option_suffix

RESOLUTIONS = (0.02, 0.03, 0.045, 0.07, 0.1, 0.15, 0.23, 0.35, 0.5, 0.8, 1.2, 1.8, 2.7, 4.0)
MIXTURE_KS = (2, 3, 4, 5, 6, 8, 10, 13)
ROWS_PER_GAUSSIAN, MAX_GAUSSIANS = 5, 60
LEIDENS, MIXTURE = ("leiden", "leiden_shared"), "mixture"  # the methods that every run tries


def run_method(method: str, inputs: PartitionInputs, options: dict[str, Any]) -> Partition:
    """The partition of `inputs.points` that one method gives."""
    if requires := PARTITIONS[method].requires:
        import_extra(*requires, PARTITIONS[method].title)
    labels = by_size(np.asarray(getattr(algorithms, method)(inputs, **options)))
    words = [f"k = {value}" if key == "k" else f"{key} {value:g}" for key, value in options.items()]
    title = ", ".join([PARTITIONS[method].title, *words])
    return Partition(method + option_suffix(options), method, title, options, labels, np.nan)


def sweep(inputs: PartitionInputs, threads: int = 1) -> list[Partition]:
    """Leiden at each resolution, and mixtures of each size."""
    runs: list[tuple[str, dict[str, Any]]] = [
        *((method, {"resolution": value}) for method in LEIDENS for value in RESOLUTIONS),
        *((MIXTURE, {"k": k}) for k in MIXTURE_KS if _fits_mixture(inputs, k)),
    ]
    _ = inputs.fuzzy_graph, inputs.shared_graph  # built once, before the threads ask for them
    return in_threads(lambda run: run_method(run[0], inputs, run[1]), runs, threads)


def sweep_at_k(inputs: PartitionInputs, usual: list[Partition], ks: list[int]) -> list[Partition]:
    """Further candidates with these numbers of clusters, from each method that has none yet."""
    found = []
    for k in ks:
        if k not in MIXTURE_KS and _fits_mixture(inputs, k):
            found.append(run_method(MIXTURE, inputs, {"k": k}))
        for method in LEIDENS:
            own = (each for each in usual if each.method == method)
            start = min(own, key=lambda each: abs(each.k - k))
            if start.k != k and (aimed := aim_at_k(start, inputs, k, steps=10)).k == k:
                found.append(aimed)
    return found


def run_on_all(
    method: str, options: dict[str, Any], points: Floats, neighbours: Neighbours, seed: int
) -> Partition:
    """A partition that the user asks for. A large table is not sampled, but uses `neighbours`."""
    if len(points) > SAMPLED_ROWS:
        return run_method(method, PartitionInputs(points, seed, None, neighbours), options)
    sample = draw_sample(points)
    made = run_method(method, replace(sample.inputs, seed=seed), options)
    return replace(made, labels=extend(sample, points, [made.labels])[0])


def _fits_mixture(inputs: PartitionInputs, k: int) -> bool:
    return k <= min(MAX_GAUSSIANS, len(inputs.points) // ROWS_PER_GAUSSIAN)


def aim_at_k(start: Partition, inputs: PartitionInputs, k: int, steps: int) -> Partition:
    """Bisect the resolution of `start`, a partition of `inputs`, for the nearest to k clusters."""
    tried, low, high = [start], 0.0, np.inf
    while tried[-1].k != k and len(tried) <= steps:
        value = float(tried[-1].options["resolution"])
        low, high = (value, high) if tried[-1].k < k else (low, value)
        value = 2 * low if high == np.inf else np.sqrt(low * high) or high / 2
        options = start.options | {"resolution": float(f"{value:.3g}")}
        tried.append(run_method(start.method, inputs, options))
    return min(tried, key=lambda each: abs(each.k - k))
