"""The partitions that compete, and which of them to use."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.special import softmax

from clustory.analysis.k_search import FEW_SLICES, clear_silhouette
from clustory.analysis.numerics.labels import by_size, cross_table
from clustory.analysis.partitions.nesting import divide_within
from clustory.analysis.partitions.sample import Sample
from clustory.analysis.partitions.scores import Scores, score
from clustory.analysis.partitions.sweeps import MIXTURE_KS, sweep
from clustory.records.answers import DERIVED, Partition
from clustory.records.base import Flags, Ints

VOTE_WIDTH = 0.5  # the difference in score at which a candidate's vote falls by a factor of e


@dataclass(frozen=True)
class Candidates:
    """Scores and flags have an entry for each partition. Those that were given come first."""

    partitions: list[Partition]  # with the labels of the sample's rows
    scores: Scores
    own: Flags  # it competes even with no set k, as the cuts and the requested runs do not
    fixed: Flags  # it has a k that the user set
    straddles: Flags  # one of its clusters has rows on both sides of a gap
    only_outliers: Flags  # one of its clusters holds nothing but outliers
    mixtures: list[int]  # their positions, the best BIC first

    @property
    def ks(self) -> Ints:
        """The numbers of clusters."""
        return np.array([partition.k for partition in self.partitions])

    def by(self, method: str) -> Flags:
        """Which partitions this method made."""
        return np.array([partition.method == method for partition in self.partitions])

    def rank(self, among: Flags) -> list[int]:
        """Positions, best score first and ties in order."""
        order = np.argsort(-self.scores.total.round(9), kind="stable")
        return [int(position) for position in order if among[position]]


def gather_candidates(
    sample: Sample,
    groups: Ints,
    given: list[Partition],
    fixed: list[str],
    ks: list[int],
    threads: int = 1,
) -> Candidates:
    """The `given` partitions, those of the sweeps, and each of these once more if gaps divide it.

    `groups` are those that gaps separate, among all rows. `fixed` and `ks` are as for `choose`.
    """
    points, groups = sample.inputs.points, by_size(groups[sample.rows])

    def straddles(labels: Ints) -> bool:
        return bool(np.count_nonzero(cross_table(labels, groups)) > labels.max())

    def within_gaps(labels: Ints) -> Ints:
        return sample.merge_copies(divide_within(groups, labels, points))

    swept, by_bic = sweep(sample.inputs, ks, threads)
    swept = [replace(each, labels=sample.merge_copies(each.labels)) for each in swept]
    swept = [each for each in swept if 1 < each.k <= len(points) // 2 or each.k in ks]
    sampled = [replace(each, labels=by_size(each.labels[sample.rows])) for each in given]
    competes = [each.method in ("gaps", "kmeans") for each in given]
    divided = [
        replace(each, method=DERIVED, labels=within_gaps(each.labels))
        for each in [*compress(sampled, competes), *swept]
        if straddles(each.labels)
    ]
    partitions, made_here = sampled + swept + divided, len(swept + divided)
    labels = [each.labels for each in partitions]
    own = np.array(competes + [True] * made_here)
    straddling = np.array([straddles(each) for each in labels])
    places = {each.name: place for place, each in enumerate(sampled + swept)}
    mixtures = [places[name] for name in by_bic if name in places]
    # A BIC that is best at the largest size tried has not found a number of groups.
    has_best = mixtures and partitions[mixtures[0]].k < MIXTURE_KS[-1]
    mixture = within_gaps(labels[mixtures[0]]) if has_best else None
    has_k = [each.name in fixed or each.k in ks for each in given]
    has_k += [each.k in ks for each in swept + divided]
    inlying = [len(np.unique(np.delete(each.labels, sample.outliers))) < each.k for each in given]
    return Candidates(
        partitions,
        score(sample.inputs, labels, groups, mixture, threads),
        own,
        np.array(has_k),
        straddling,
        np.array(inlying + [False] * made_here),
        mixtures,
    )


def eligible(candidates: Candidates, has_groups: bool) -> Flags:
    """Which candidates can be recommended. A condition that would leave none is passed over."""
    silhouette, few = candidates.scores.measures["silhouette"], candidates.ks <= FEW_SLICES
    conditions = [candidates.fixed]
    if not candidates.fixed.any():
        # In noise, many small clusters score well.
        best_of_few = silhouette[few & candidates.own].max(initial=-1)
        believed = has_groups | few | (silhouette >= clear_silhouette(float(best_of_few)))
        conditions = [candidates.own, ~candidates.straddles, believed]
    allowed = np.ones(len(few), bool)
    for condition in [*conditions, ~candidates.only_outliers]:
        allowed = allowed & condition if (allowed & condition).any() else allowed
    return allowed


def recommend(candidates: Candidates, allowed: Flags) -> int:
    """The position of the allowed candidate that agrees best with those of a high score.

    That is steadier than the best score itself, which chance decides among near equals.
    """
    votes = softmax(np.where(allowed, candidates.scores.total / VOTE_WIDTH, -np.inf))
    return int(np.where(allowed, candidates.scores.agreement @ votes, -np.inf).round(9).argmax())
