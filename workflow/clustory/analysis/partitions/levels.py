"""Nested levels around the recommendation, which together come near every good candidate."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.special import softmax

from clustory.analysis.numerics.labels import by_size
from clustory.analysis.partitions.nesting import divide_within, join_whole
from clustory.analysis.partitions.recommend import Candidates
from clustory.analysis.partitions.scores import agreements
from clustory.limits import MAX_NESTED_LEVELS
from clustory.records.base import Floats, Ints

WEIGHT_WIDTH = 0.8  # the difference in score at which a weight falls by a factor of e
MIXTURE_BONUS = 0.7  # Leiden's many candidates would otherwise outweigh the few mixtures
MIN_GAIN = 0.002  # in the weighted mean of the squared agreement


def choose_levels(candidates: Candidates, start: Ints) -> list[Ints]:
    """Levels of the sample's rows that nest with the labels `start`, the most useful first."""
    usable = candidates.own & (candidates.ks > 1)
    if not usable.any():
        return []
    scores = candidates.scores.total + MIXTURE_BONUS * candidates.by("mixture")
    weights = softmax(scores[usable] / WEIGHT_WIDTH)
    # Equal candidates pool their weights.
    kept = np.array([each.labels for each in compress(candidates.partitions, usable)])
    _, first, same_as = np.unique([labels.tobytes() for labels in kept], True, True)
    pooled = np.asarray(np.bincount(same_as, weights), float)
    return grow_levels(start, [*kept[first]], pooled)


def grow_levels(start: Ints, candidates: Sequence[Ints], weights: Floats) -> list[Ints]:
    """Levels that nest with `start` and each other, in the order in which they were added.

    Each is the candidate that, once fitted between the levels so far, most raises the weighted
    mean over all candidates of their best agreement with any level. That is squared, so that
    coming close to a few counts for more than resembling many.
    """
    levels, covered = [start], agreements([start], candidates)[0]
    fitted, agreement = list(candidates), np.zeros((len(candidates), len(candidates)))
    ks = np.array([labels.max() for labels in candidates])
    stale = np.arange(len(ks))
    while len(levels) < MAX_NESTED_LEVELS:
        for position in stale.tolist():
            fitted[position] = _fit_between(candidates[position], levels)
        agreement[stale] = agreements([fitted[position] for position in stale], candidates)
        gains = np.maximum(agreement.clip(0) ** 2 - covered.clip(0) ** 2, 0) @ weights
        best = int(gains.round(9).argmax())
        if gains[best] < MIN_GAIN:
            break
        # Only the candidates between the same two levels have to be fitted again.
        places = np.searchsorted(sorted(each.max() for each in levels), ks, side="right")
        stale = np.flatnonzero(places == places[best])
        levels.append(fitted[best])
        covered = np.maximum(covered, agreement[best])
    return levels[1:]


def _fit_between(labels: Ints, levels: list[Ints], points: Floats | None = None) -> Ints:
    k = labels.max()
    if coarser := [each for each in levels if each.max() <= k]:
        labels = divide_within(max(coarser, key=np.max), labels, points)
    if finer := [each for each in levels if each.max() > k]:
        labels = join_whole(min(finer, key=np.max), labels)
    return labels


def nest_again(start: Ints, levels: list[Ints], points: Floats) -> list[Ints]:
    """Levels that were each extended to all rows on their own, made to nest with `start` again.

    They keep their order. One that then adds nothing is dropped.
    """
    nested = [start]
    for labels in levels:
        fitted = by_size(_fit_between(labels, nested, points))
        if fitted.max() not in {1, *(each.max() for each in nested)}:
            nested.append(fitted)
    return nested[1:]
