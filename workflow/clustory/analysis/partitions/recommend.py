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
from clustory.analysis.partitions.sweeps import sweep
from clustory.records.answers import DERIVED, Partition
from clustory.records.base import Flags, Floats, Ints
from clustory.records.verdict import Verdict

VOTE_WIDTH = 0.5  # the difference in score at which a candidate's vote falls by a factor of e
MAX_BELIEVED_K = 8  # a BIC that wants more Gaussians is fitting shapes, and not groups
MIN_VOTE, VOTING_ROUNDS = 0.002, 5
MIN_REPLICATED, SETS_PER_CLUSTER = 20, 3  # fewer tight sets are taken for conditions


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

    swept, fits = sweep(sample.inputs, ks, threads)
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
    mixtures = [len(given) + place for place, each in enumerate(swept) if each.method == "mixture"]
    believed = [(within_gaps(fit.labels), fit.weight) for fit in fits if fit.k <= MAX_BELIEVED_K]
    has_k = [each.name in fixed or each.k in ks for each in given]
    has_k += [each.k in ks for each in swept + divided]
    inlying = [len(np.unique(np.delete(each.labels, sample.outliers))) < each.k for each in given]
    return Candidates(
        partitions,
        score(sample.inputs, labels, groups, believed, threads),
        own,
        np.array(has_k),
        straddling,
        np.array(inlying + [False] * made_here),
        mixtures,
    )


def eligible(candidates: Candidates, verdict: Verdict) -> Flags:
    """Which candidates can be recommended. A condition that would leave none is passed over."""
    silhouette, few = candidates.scores.measures["silhouette"], candidates.ks <= FEW_SLICES
    conditions = [candidates.fixed]
    if not candidates.fixed.any():
        has_groups = verdict.verdict in ("distinct groups", "overlapping groups")
        # In noise, many small clusters score well.
        best_of_few = silhouette[few & candidates.own].max(initial=-1)
        believed = has_groups | few | (silhouette >= clear_silhouette(float(best_of_few)))
        conditions = [candidates.own, ~candidates.straddles, believed]
        if has_groups and verdict.tight_sets >= MIN_REPLICATED:  # the groups are of those sets
            conditions.append(SETS_PER_CLUSTER * candidates.ks <= verdict.tight_sets)
    allowed = np.ones(len(few), bool)
    for condition in [*conditions, ~candidates.only_outliers]:
        allowed = allowed & condition if (allowed & condition).any() else allowed
    return allowed


def recommend(candidates: Candidates, allowed: Flags) -> tuple[int, Ints]:
    """The allowed candidate that agrees best with those of a high score, and its final labels.

    That is steadier than the best score itself, which chance decides among near equals. Unless the
    user set k, the same vote then settles where each row belongs.
    """
    votes = softmax(np.where(allowed, candidates.scores.total / VOTE_WIDTH, -np.inf))
    winner = int(np.where(allowed, candidates.scores.agreement @ votes, -np.inf).round(9).argmax())
    labels, voters = candidates.partitions[winner].labels, votes >= MIN_VOTE
    if not candidates.fixed.any():
        labelings = [each.labels for each in compress(candidates.partitions, voters)]
        labels = consensus(labels, labelings, votes[voters] / votes[voters].sum())
    return winner, labels


def consensus(labels: Ints, labelings: list[Ints], votes: Floats) -> Ints:
    """Move each row to the cluster with whose other members the `labelings` most often put it.

    `votes` weigh the labelings, and sum to 1. A row that is never put with another stays.
    """
    for _ in range(VOTING_ROUNDS):
        own = labels[:, None] == np.arange(1, labels.max() + 1)
        together = sum(
            vote * cross_table(each, labels)[each - 1]
            for each, vote in zip(labelings, votes, strict=True)
        )
        shares = (together - own) / np.maximum(own.sum(axis=0) - own, 1)
        moved = by_size((shares.round(9) + 1e-10 * own).argmax(axis=1))
        if moved.max() == 1 or np.array_equal(moved, labels):
            break
        labels = moved
    return labels
