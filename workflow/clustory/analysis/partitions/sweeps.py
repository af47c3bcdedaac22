"""Run a method of settings/methods.py: with given options, over its range, or for a given k."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from clustory.analysis.hierarchy import build_tree
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.partitions import algorithms
from clustory.analysis.partitions.constructors import from_tree_at_k
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.partitions.mixture import Fit, fit_mixtures
from clustory.analysis.partitions.sample import SAMPLED_ROWS, draw_sample, extend
from clustory.errors import import_extra
from clustory.records.answers import Partition
from clustory.records.base import Floats, Ints
from clustory.records.structure import Neighbours
from clustory.settings.methods import PARTITIONS, option_suffix

RESOLUTIONS = (0.02, 0.03, 0.045, 0.07, 0.1, 0.15, 0.23, 0.35, 0.5, 0.8, 1.2, 1.8, 2.7, 4.0)
# The method, the space that it runs in, and its resolutions. Only the first can be asked for.
LEIDEN_SWEEPS: dict[str, tuple[str, Callable[[PartitionInputs], PartitionInputs], Sequence[float]]]
LEIDEN_SWEEPS = {
    "Leiden": ("leiden", lambda inputs: inputs, RESOLUTIONS),
    "Leiden, half-whitened": ("leiden", attrgetter("half_whitened"), RESOLUTIONS),
    "Leiden, locally whitened": ("leiden_shared", attrgetter("locally_whitened"), RESOLUTIONS),
}
AIMING_STEPS = 10
MIXTURE_KS = (2, 3, 4, 5, 6, 8, 10, 13)
ROWS_PER_GAUSSIAN, MAX_GAUSSIANS = 5, 60
ROWS_PER_SET = 3


def run_method(method: str, inputs: PartitionInputs, options: dict[str, Any]) -> Partition:
    """The partition of `inputs.points` that one method gives."""
    if requires := PARTITIONS[method].requires:
        import_extra(*requires, PARTITIONS[method].title)
    return _as_partition(method, options, getattr(algorithms, method)(inputs, **options))


def _as_partition(method: str, options: dict[str, Any], labels: Ints) -> Partition:
    words = [f"k = {value}" if key == "k" else f"{key} {value:g}" for key, value in options.items()]
    name, title = method + option_suffix(options), ", ".join([PARTITIONS[method].title, *words])
    return Partition(name, method, title, options, by_size(np.asarray(labels)), np.nan)


def sweep(
    inputs: PartitionInputs, ks: list[int], threads: int = 1
) -> tuple[list[Partition], list[Fit]]:
    """The candidates, with some aimed at `ks`, and the mixtures' fits. The best come first.

    A candidate has options only if a setting would make it again.
    """
    made = []
    for method, space_of, resolutions in LEIDEN_SWEEPS.values():
        space = space_of(inputs)
        runs = _sweep_leiden(method, space, resolutions, ks, threads)
        made += runs if space is inputs else [replace(each, options={}) for each in runs]
    most = min(MAX_GAUSSIANS, len(inputs.points) // ROWS_PER_GAUSSIAN)
    sizes = [k for k in sorted({*MIXTURE_KS, *ks}) if k <= most]
    fits = fit_mixtures(inputs.components, sizes, inputs.seed, threads)
    mixtures: dict[int, Partition] = {}
    for fit in fits:
        mixtures.setdefault(fit.k, _as_partition("mixture", {"k": fit.k}, fit.labels))
    return [*made, *mixtures.values(), *tight_sets(inputs.points)], fits


def _sweep_leiden(
    method: str, inputs: PartitionInputs, resolutions: Sequence[float], ks: list[int], threads: int
) -> list[Partition]:
    def run(resolution: float) -> Partition:
        return run_method(method, inputs, {"resolution": resolution})

    # The first run builds the graph, before the threads ask for it.
    runs = [run(resolutions[0]), *in_threads(run, resolutions[1:], threads)]
    for k in set(ks) - {each.k for each in runs}:
        tried, low, high = min(runs, key=lambda each: abs(each.k - k)), 0.0, np.inf
        for _ in range(AIMING_STEPS):  # bisection
            value = float(tried.options["resolution"])
            low, high = (value, high) if tried.k < k else (low, value)
            value = 2 * low if high == np.inf else np.sqrt(low * high) or high / 2
            if (tried := run(float(f"{value:.3g}"))).k == k:
                runs.append(tried)
                break
    return runs


def tight_sets(points: Floats) -> list[Partition]:
    """Ward's tree, cut where its heights jump most. A graph joins sets of only a few rows."""
    tree = build_tree(points)
    heights = tree.merges[::-1, 2][: len(points) // ROWS_PER_SET] + 1e-12
    if len(heights) < 2:
        return []
    return [replace(from_tree_at_k(tree, 2 + int(np.diff(np.log(heights)).argmin())), options={})]


def run_on_all(
    method: str, options: dict[str, Any], points: Floats, neighbours: Neighbours, seed: int
) -> Partition:
    """A partition that the user asks for. A large table is not sampled, but uses `neighbours`."""
    if len(points) > SAMPLED_ROWS:
        return run_method(method, PartitionInputs(points, seed, None, neighbours), options)
    sample = draw_sample(points)
    made = run_method(method, replace(sample.inputs, seed=seed), options)
    return replace(made, labels=extend(sample, points, [made.labels])[0])
