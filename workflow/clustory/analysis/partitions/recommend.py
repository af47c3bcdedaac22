"""Which partition to use, and which coarser and finer ones to offer beside it."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.k_search import CLEAR_GAIN, FEW_SLICES, clear_silhouette
from clustory.analysis.numerics.labels import sizes_of
from clustory.analysis.partitions.borders import count_disputes
from clustory.analysis.partitions.scores import Scores
from clustory.records.answers import Partition
from clustory.records.base import Flags, Floats, Ints

# Setting a few outliers apart earns a high silhouette without dividing anything.
MAX_LARGEST_SHARE = 0.95
# k-means is the easiest to explain and to extend to new rows, so it wins if it agrees this well
# with the best score, and comes this close to it.
SAME_CLUSTERS, KMEANS_MARGIN = 0.9, 0.01
# Clusters that cut this share of the graph are slices. Isolated groups replace slices if their
# silhouette is this many times as high.
SLICES_CUT, APART_RATIO = 0.2, 1.5
FEW_DIMENSIONS = 3
STRONG_SILHOUETTE, WEAK_SILHOUETTE = 0.7, 0.25  # as Kaufman and Rousseeuw grade it
CUT_TOLERANCE = 0.002  # a few edges, which a small group's outer members send across its gap


def is_degenerate(labels: Ints) -> bool:
    """Whether a partition only sets a few observations apart, or none."""
    return bool(sizes_of(labels).max() > min(MAX_LARGEST_SHARE * len(labels), len(labels) - 2))


@dataclass(frozen=True)
class Candidates:
    """The partitions that compete. Labels, flags and scores have an entry for each."""

    partitions: list[Partition]
    labels: list[Ints]  # of the sample's rows
    scores: Scores
    fixed: Flags  # it has a k that the user set
    only_outliers: Flags  # one of its clusters holds nothing but outliers
    measured: Floats  # the sample's rows, without their categorical variables
    dimensions: int  # of the space in which the partitions were scored

    @property
    def ks(self) -> Ints:
        """The numbers of clusters."""
        return np.array([partition.k for partition in self.partitions])

    @property
    def degenerate(self) -> Flags:
        """Which partitions only set a few observations apart."""
        return np.array([is_degenerate(labels) for labels in self.labels])

    def by(self, *methods: str) -> Flags:
        """Which partitions these methods made."""
        return np.array([partition.method in methods for partition in self.partitions])

    def rank(self, among: Flags, bonus: Floats | float = 0) -> list[int]:
        """Positions, best score first and ties in order. Degenerate partitions come last."""
        total = np.round(self.scores.total + bonus, 9)
        order = np.lexsort((-total, self.only_outliers, self.degenerate, self.ks == 1))
        return [int(position) for position in order if among[position]]


@dataclass(frozen=True)
class Outcome:
    """The decision, as positions among the candidates."""

    winner: int
    leader: int  # the best score among those allowed
    allowed: Flags
    gaps_fault: str | None  # how the leader contradicts the gap groups, as a clause
    replaces_slices: bool  # the winner is far more compact than the leader


def decide(candidates: Candidates, verdict: str) -> Outcome:
    """The recommendation, given the verdict's words."""
    has_groups = verdict in ("distinct groups", "overlapping groups")
    ks, scores = candidates.ks, candidates.scores
    # Unless k is set or groups were found, many clusters need a clearly better silhouette.
    allowed = candidates.fixed if candidates.fixed.any() else np.ones(len(ks), dtype=bool)
    modest = (ks <= FEW_SLICES) & ~candidates.degenerate
    if not candidates.fixed.any() and not has_groups and modest.any():
        clear = scores.silhouette >= clear_silhouette(float(scores.silhouette[modest].max()))
        allowed = (ks <= FEW_SLICES) | clear
    winner = leader = candidates.rank(allowed)[0]

    # The gap groups, or else a far more compact partition, can overrule the best score.
    fault = None
    for gaps in candidates.rank(candidates.by("gaps")):
        fault = _case_for_gaps(candidates, gaps, leader)
        if fault and allowed[gaps]:
            winner = gaps
    compact = _far_more_compact(candidates, allowed, leader, verdict) if winner == leader else None
    winner = winner if compact is None else compact

    # Among nearly equal partitions, the simplest method is reported.
    alike = scores.agreement[winner] >= (SAME_CLUSTERS if winner == leader else 1)
    close = (ks == ks[winner]) & alike & (scores.total >= scores.total[winner] - KMEANS_MARGIN)
    close &= allowed & ~candidates.only_outliers
    simpler = candidates.rank(close & candidates.by("kmeans"))
    if winner == leader and candidates.by("gaps")[winner]:  # by far the slowest to resample
        simpler += candidates.rank(close & ~candidates.by("gaps"))
    return Outcome(simpler[0] if simpler else winner, leader, allowed, fault, compact is not None)


def _far_more_compact(
    candidates: Candidates, allowed: Flags, leader: int, verdict: str
) -> int | None:
    """A partition to prefer where the leader may only slice one population."""
    silhouette, ks = candidates.scores.silhouette, candidates.ks
    usable = np.zeros(len(ks), dtype=bool)
    # One large population, and a small group far from it.
    tested = verdict == "overlapping groups" or candidates.by("gaps").any()
    if not tested or candidates.scores.cut[leader] > SLICES_CUT:
        least = max(APART_RATIO * silhouette[leader], WEAK_SILHOUETTE)
        usable |= candidates.scores.isolated & (silhouette > least)
    # In a line or a plane every border is short, so the graph cannot tell slices from groups.
    if candidates.dimensions <= FEW_DIMENSIONS and silhouette[leader] < STRONG_SILHOUETTE:
        better = silhouette >= silhouette[leader] + CLEAR_GAIN
        usable |= candidates.by("kmeans") & better & (ks < ks[leader])
    usable &= allowed & ~candidates.only_outliers
    return int(np.where(usable, silhouette, -1).argmax()) if usable.any() else None


def _case_for_gaps(candidates: Candidates, gaps: int, leader: int) -> str | None:
    """Why the groups that gaps separate are better than the leader, if they are.

    The score favours round clusters of like size, so it slices rings, long shapes and large groups.
    """
    cut = candidates.scores.cut
    if candidates.scores.agreement[gaps, leader] == 1 or cut[gaps] > cut[leader] + CUT_TOLERANCE:
        return None
    # Slices of a ring or a long shape are compact. If neither side is, there is no such shape.
    silhouette = candidates.scores.silhouette
    if silhouette[gaps] < silhouette[leader] < WEAK_SILHOUETTE:
        return None
    found = count_disputes(candidates.measured, candidates.labels[leader], candidates.labels[gaps])
    # Gaps were tested and dips were not, so a row on the wrong side of a gap counts double.
    if 2 * found.joined + found.sliced <= found.parted:
        return None
    if found.joined > found.sliced:
        return "puts together groups that a gap separates"
    return "cuts through groups where they are dense"
