"""Whether there are groups."""

from dataclasses import dataclass
from typing import Literal

from clustory.records.base import Floats, Ints, Note

Grade = Literal["distinct groups", "overlapping groups", "no clear gaps", "too few observations"]


@dataclass(frozen=True)
class Evidence:
    """The observations along the axis on which the best candidate for a gap was tested."""

    positions: Floats
    ends: list[float]  # the two sides' centres on that axis
    valley: float
    axis: str  # the axis' label, in plain words


@dataclass(frozen=True)
class Verdict:
    """Whether there are groups, and on what evidence."""

    verdict: Grade
    p: float | None  # the smaller of `gap_p` and `overlap_p`; at most 0.05 if groups are claimed
    explanation: str  # a sentence or two for someone who has never heard of k-means
    method: str  # sentences for a paper's methods section
    evidence: Evidence | None
    groups: Ints | None  # the groups that gaps separate, from 1; exactly if they are distinct
    notes: list[Note]
    gap_p: float | None = None  # None, here and below, if no such test was made
    overlap_p: float | None = None
    group_ps: Floats | None = None  # groups by groups: the p of the gap that parts each two
    tight_sets: int = 0  # how many sets of a few the observations lie in, as replicates do


@dataclass(frozen=True)
class Border:
    """What lies between two neighbouring clusters."""

    a: int  # the clusters' numbers, the lower first
    b: int
    evidence: Literal["gap", "overlap", "none"]
    p: float  # of the gap, or else of overlapping groups; 1 where nothing could be tested
    density: float  # the rows where they meet, as a share of those at the sparser one's centre


@dataclass(frozen=True)
class LevelBorders:
    """The borders of the selected partition and, if there are groups, of each level."""

    by_partition: dict[str, list[Border]]
