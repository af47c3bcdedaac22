"""What sets each cluster apart, as effect sizes.

There are no p-values: these variables made the clusters, so any test of them would be invalid.
"""

import numpy as np

from clustory.analysis.assessment.marker_values import Entries, MarkerValues
from clustory.analysis.assessment.rank_sums import RankSums, rank_sums
from clustory.analysis.numerics.labels import sizes_of
from clustory.analysis.numerics.parallel import in_threads
from clustory.records.assessment import Profiles
from clustory.records.base import Floats, Ints

MIN_SKEWNESS = 1.0
MIN_ZEROS_OF_COUNTS, MIN_VARIABLES_OF_COUNTS = 0.3, 20


def profile_clusters(values: MarkerValues, labels: Ints, threads: int = 1) -> Profiles:
    """Compare each cluster with all other observations, in every variable.

    Args:
        values: The file's variables.
        labels: One for each prepared row, from 1.
        threads: The result does not depend on it.
    """
    sizes, clusters = sizes_of(labels), (labels - 1).astype(np.uint32)

    def measure(entries: Entries) -> dict[str, np.ndarray]:
        sums = rank_sums(entries, values.transform_entries(entries), clusters, sizes)
        return _measures(sums, sizes)

    def describe(variables: slice) -> list[dict[str, np.ndarray]]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return [measure(entries) for entries in values.entries(variables)]

    pieces = in_threads(describe, values.pieces() or [slice(0, 0)], threads, "profiles")
    parts = [part for piece in pieces for part in piece]
    found = {name: np.concatenate([part[name] for part in parts]).T for name in parts[0]}
    strength = np.abs(found["auc"] - 0.5).round(12)
    one_hot = np.arange(len(values.names)) >= values.measured
    has_negatives, skewed = found.pop("has_negatives"), found.pop("skewed")
    mostly_zero = values.measured >= MIN_VARIABLES_OF_COUNTS and (
        sizes @ np.nan_to_num(found["detected"][:, ~one_hot]).mean(axis=1) / len(labels)
        <= 1 - MIN_ZEROS_OF_COUNTS
    )
    are_counts = not has_negatives.any() and bool(mostly_zero or values.scale == "median total")
    # Few observations leave many variables with the same AUC. Among counts, d would then put
    # first a single read in every member, which has no spread.
    size = np.nan_to_num(np.abs(found["cohens_d"]), nan=np.inf)
    if are_counts:
        size = np.nan_to_num(np.abs(np.log1p(found["mean"]) - np.log1p(found["mean_elsewhere"])))
    return Profiles(
        variables=values.names,
        one_hot=one_hot,
        scale=values.scale,
        are_counts=are_counts,
        skewed=skewed & ~one_hot & (not mostly_zero),
        markers=np.lexsort((-np.where(strength > 0, size, 0), -strength), axis=1),
        **found,
    )


def _elsewhere(by_cluster: Floats) -> Floats:
    return np.asarray(by_cluster.sum(axis=1, keepdims=True) - by_cluster)


def _measures(found: RankSums, sizes: Ints) -> dict[str, np.ndarray]:
    known, others = found.known, _elsewhere(found.known)
    # A pair with a missing value counts as a tie, so that a few known values make no marker.
    wins = found.rank_sum - known * (known + 1) / 2
    has_negatives = found.negative.any(axis=1)
    # Where most values are zero, a median would say nothing.
    is_varied = (2 * found.nonzero.sum(axis=1) > known.sum(axis=1)) & (found.distinct > 3)
    return {
        "mean": found.total / known,
        "mean_elsewhere": _elsewhere(found.total) / others,
        "mean_as_read": found.total_as_read / known,
        "median": np.where(known > 0, found.median, np.nan),
        "median_elsewhere": np.where(others > 0, found.median_elsewhere, np.nan),
        "detected": found.nonzero / known,
        "detected_elsewhere": _elsewhere(found.nonzero) / others,
        "auc": 0.5 + (wins - known * others / 2) / (sizes * (sizes.sum() - sizes)),
        "cohens_d": _cohens_d(found),
        "has_negatives": has_negatives,
        "skewed": is_varied & (found.skewness > MIN_SKEWNESS) & ~has_negatives,
    }


def _cohens_d(found: RankSums) -> Floats:
    known, others, inside = found.known, _elsewhere(found.known), found.deviation
    squares = found.squares[:, None]
    within = squares - inside**2 / known - inside**2 / others
    within = np.where(within > 1e-12 * squares, within, 0)
    d = (inside / known + inside / others) / np.sqrt(within / (known + others - 2))
    return np.where(np.isfinite(d), d, np.nan)
