"""The number of k-means clusters with the best mean silhouette, searched from coarse to fine."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import NonNegativeInt

from clustory.analysis.arguments import as_points, check
from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.parallel import in_threads, sample_rows
from clustory.analysis.numerics.row_order import shuffled_rows
from clustory.analysis.numerics.silhouette import silhouettes
from clustory.records.answers import KSearch, KTrial
from clustory.records.base import Floats, Ints, Note
from clustory.settings.base import Count

COARSE_KS = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 31, 39, 49, 60)
ROWS_PER_CLUSTER = 5
SEARCHED_ROWS = 4000
PEAKS_REFINED = 2
# The best few get more restarts, so that luck does not decide between them.
FINALISTS, FINAL_RESTARTS = 4, 12
# In one population the silhouette drifts up as clusters shrink, so a large k needs a clear peak.
FEW_SLICES, CLEAR_SILHOUETTE, CLEAR_GAIN = 6, 0.4, 0.05


def _searched_rows(points: Floats, seed: int) -> Ints:
    rows = np.sort(shuffled_rows(points)[sample_rows(len(points), SEARCHED_ROWS, seed)])
    if len(rows) < len(points) and (points[rows] == points[rows[0]]).all():
        # Nearly every row is the same, and the sample missed the others.
        others = np.flatnonzero((points != points[rows[0]]).any(axis=1))
        rows = np.union1d(rows, others[:1])
    return rows


def clear_silhouette(best_of_few: float) -> float:
    """What over FEW_SLICES clusters must reach, without a verdict of groups, to be believed."""
    return max(CLEAR_SILHOUETTE, best_of_few + CLEAR_GAIN)


def _distinct_rows(sample: Floats) -> Ints:
    """The first of each set of equal rows."""
    # Equal rows can differ in the last bits of their components; adding zero turns -0.0 into 0.0.
    offsets = sample - sample[0]
    rounded = np.round(offsets / (np.abs(offsets).max() or 1), 12) + 0.0
    return np.sort(np.unique(rounded, axis=0, return_index=True)[1])


def _coarse_ks(sample: Floats) -> list[int]:
    distinct = len(_distinct_rows(sample))
    largest = max(2, min(COARSE_KS[-1], len(sample) // ROWS_PER_CLUSTER, distinct))
    return [k for k in COARSE_KS if k < largest] + [largest]


def _trials(
    sample: Floats, ks: list[int], seed: int, threads: int, restarts: int = 3
) -> list[KTrial]:
    if not ks:
        return []
    order = shuffled_rows(sample)
    shuffled, back = sample[order], np.argsort(order)
    fits = in_threads(lambda k: quick_kmeans(shuffled, k, seed, restarts), ks, threads)
    fits = [(by_size(labels[back]), wcss) for labels, wcss in fits]
    widths = silhouettes(sample, [labels for labels, _ in fits], threads)
    return [
        KTrial(k, float(wcss), float(width.mean()), labels)
        for k, (labels, wcss), width in zip(ks, fits, widths, strict=True)
    ]


def _best_first(trials: dict[int, KTrial]) -> list[int]:
    return sorted(trials, key=lambda k: (-np.nan_to_num(trials[k].silhouette, nan=-1), k))


def _next_ks(trials: dict[int, KTrial]) -> list[int]:
    """The middle of each range of untried k that lies beside one of the best trials."""
    ks, best = sorted(trials), _best_first(trials)[:PEAKS_REFINED]
    return [(a + b) // 2 for a, b in pairwise(ks) if b - a > 1 and (a in best or b in best)]


def _is_clear(sample: Floats, many: KTrial, few: KTrial) -> bool:
    """Copies count once: with yes/no answers, each pattern would make a perfect cluster."""
    rows = _distinct_rows(sample)
    of_many, of_few = silhouettes(sample[rows], [many.labels[rows], few.labels[rows]])
    return bool(of_many.mean() >= clear_silhouette(float(of_few.mean())))


def coarse_trials(
    points: Floats, seed: int, threads: int = 1, shard: int = 0, shards: int = 1
) -> list[KTrial]:
    """The trials of this shard's part of COARSE_KS."""
    sample = points[_searched_rows(points, seed)]
    return _trials(sample, _coarse_ks(sample)[shard::shards], seed, threads)


def search_k(
    points: Floats,
    seed: int,
    threads: int = 1,
    done: Sequence[KTrial] = (),
    refine: bool = True,
    has_gaps: bool = True,
) -> KSearch:
    """Try each k in COARSE_KS, then the values between the best ones.

    Args:
        points: Observations by variables, as an array or DataFrame of finite numbers.
        seed: Starts the random choices, from 0.
        threads: How many fits run at once. The result does not depend on it.
        done: Trials that `coarse_trials` has already made.
        refine: Whether to try any k beyond COARSE_KS.
        has_gaps: Whether the verdict sees groups. If not, a k above 6 needs a clear peak.
    """
    points = as_points(points)
    check(NonNegativeInt, seed=seed)
    check(Count, threads=threads)
    rows = _searched_rows(points, seed)
    sample = points[rows]
    trials = {trial.k: trial for trial in done}
    missing = [k for k in _coarse_ks(sample) if k not in trials]
    trials |= {trial.k: trial for trial in _trials(sample, missing, seed, threads)}
    while refine and (ks := _next_ks(trials)):
        trials |= {trial.k: trial for trial in _trials(sample, ks, seed, threads)}

    if refine:
        for trial in _trials(
            sample, _best_first(trials)[:FINALISTS], seed, threads, FINAL_RESTARTS
        ):
            trials[trial.k] = min(trials[trial.k], trial, key=lambda each: each.wcss)

    best_k, notes, most_k = _best_first(trials)[0], [], None
    modest_k = next(k for k in _best_first(trials) if k <= FEW_SLICES)
    if (
        not has_gaps
        and best_k != modest_k
        and not _is_clear(sample, trials[best_k], trials[modest_k])
    ):
        text = (
            f"With no groups found and no clear best k, k-means takes the best up to "
            f"{FEW_SLICES}. The silhouette was highest at k = {best_k}, as happens in noise too."
        )
        best_k, notes, most_k = modest_k, [Note("adjusted", text)], FEW_SLICES
    if len(rows) < len(points):
        text = (
            f"Numbers of clusters were compared on a random {len(rows):,} of the "
            f"{len(points):,} observations."
        )
        notes.append(Note("approximated", text))
    if refine and best_k == COARSE_KS[-1]:
        text = f"k-means' best k is {best_k}, the largest that is searched. Set k to try more."
        notes.append(Note("warning", text))
    total_ss = float(((sample - sample.mean(axis=0)) ** 2).sum())
    return KSearch(rows, total_ss, [trials[k] for k in sorted(trials)], best_k, notes, most_k)
