"""How many clusters there are, and which partition to use."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from clustory.records.base import Ints, Note

# The method of a partition that is put together from others, such as a level.
DERIVED = "derived"


@dataclass(frozen=True)
class KTrial:
    """A quick k-means fit to the rows on which k is searched."""

    k: int
    wcss: float
    silhouette: float
    labels: Ints  # from 1


@dataclass(frozen=True)
class KSearch:
    """The search for the number of k-means clusters."""

    rows: Ints  # the rows searched: all, or a sample of a large table
    total_ss: float  # their WCSS as one cluster
    trials: list[KTrial]  # by increasing k
    best_k: int
    notes: list[Note]
    most_k: int | None = None  # if a larger k had the best silhouette, but was not believed


@dataclass(frozen=True)
class Partition:
    """One way to divide the observations."""

    name: str  # its column in clusters.csv, such as kmeans_k3, average_h2.5 or gaps_k2
    method: str  # kmeans, tree, gaps, annotation, DERIVED, or a key of methods.PARTITIONS
    title: str  # such as "k-means, k = 3"
    options: dict[str, Any]  # what repeats it: k, height, linkage, metric, resolution
    labels: Ints  # from 1, by decreasing size
    silhouette: float  # NaN for a single cluster

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max())


@dataclass(frozen=True)
class Recommendation:
    """The name of the partition to use, and why."""

    partition: str
    reason: str
    runners_up: dict[str, str]  # from a title to why it came behind, best first
    eligible: int = 0  # how many of the partitions compared could have been recommended


@dataclass(frozen=True)
class Clusterings:
    """The partitions that are reported, which of them to use, and the levels beside it."""

    partitions: list[Partition]
    recommendation: Recommendation
    notes: list[Note]
    # The levels that nest with the recommendation. They need not be among `partitions`.
    coarse: Partition | None = None
    fine: Partition | None = None
    further_levels: list[Partition] = field(default_factory=list)
    candidates: dict[str, int] = field(default_factory=dict)  # how many each method put forward
    fixed: list[str] = field(default_factory=list)  # the names of those with a k that the user set
    components: int | None = None  # in how many principal components; None for all variables
    used: str | None = None  # the name of the partition that `use`, `split` or `merge` give
    edits: str = ""  # what `split` and `merge` did, as a sentence
    edited_from: str | None = None  # the name of the partition that they did it to
    # For each described cluster, its level of the annotation that `use` names.
    annotation_levels: list[str] = field(default_factory=list)
    unlabelled: int | None = None  # the last cluster's number, if it holds those with no level
    own_names: list[str] = field(default_factory=list)  # from `names`; "" for a cluster with none

    @property
    def selected(self) -> Partition:
        """The partition that is described, drawn and exported: `use`, or else `recommended`."""
        return self._called(self.used or self.recommendation.partition)

    @property
    def recommended(self) -> Partition:
        """The workflow's own recommendation, whatever `use` says."""
        return self._called(self.recommendation.partition)

    @property
    def unedited(self) -> Partition:
        """The partition whose numbers `split` and `merge` take."""
        return self._called(self.edited_from) if self.edited_from else self.selected

    @property
    def comparable(self) -> list[Partition]:
        """The partitions, with k-means and the cuts only at the described k or a set one."""
        k = self.selected.k - bool(self.unlabelled)
        at_k = [p for p in self.partitions if p.method in ("kmeans", "tree") and "k" in p.options]
        matched = {p.method for p in at_k if p.k == k}
        passed = {p.name for p in at_k if p.k != k and p.method in matched}
        passed -= {*self.fixed, self.selected.name, self.recommendation.partition}
        return [each for each in self.partitions if each.name not in passed]

    @property
    def nested(self) -> dict[str, Partition]:
        """`level_1`, `level_2` and so on, the coarsest first. Each divides the one before."""
        found = filter(None, [self.recommended, self.coarse, self.fine, *self.further_levels])
        return {f"level_{n}": p for n, p in enumerate(sorted(found, key=lambda p: p.k), 1)}

    @property
    def main_levels(self) -> dict[str, Partition]:
        """`coarse` and `fine`, each `recommended` where the data has no such level."""
        return {"coarse": self.coarse or self.recommended, "fine": self.fine or self.recommended}

    @property
    def levels(self) -> dict[str, Partition]:
        """Each level under every name that a setting may give it."""
        return self.main_levels | self.nested

    @property
    def other_levels(self) -> dict[str, Partition]:
        """Each level but the described one, the coarsest first, under its plainest name."""
        plain = {p.name: key for key, p in (("coarse", self.coarse), ("fine", self.fine)) if p}
        others = ((key, p) for key, p in self.nested.items() if p.name != self.selected.name)
        return {plain.get(p.name, key): p for key, p in others}

    @property
    def annotation(self) -> str | None:
        """The annotation whose levels are described in place of clusters, if any."""
        return str(self.selected.options["annotation"]) if self.annotation_levels else None

    @property
    def is_named(self) -> bool:
        """Whether any described cluster has a name besides its number."""
        return bool(self.annotation_levels or self.own_names)

    @property
    def names(self) -> list[str]:
        """For each described cluster: the user's name, an annotation's level, or its number."""
        plain = self.annotation_levels or [str(n + 1) for n in range(self.selected.k)]
        return [own or each for own, each in zip(self.own_names or plain, plain, strict=True)]

    @property
    def distinct_names(self) -> list[str]:
        """The names, with its number or level after each that several clusters share."""
        names, plain = self.names, replace(self, own_names=[]).names
        counts = Counter(names)
        return [
            f"{name} ({each})" if counts[name] > 1 and name != each else name
            for name, each in zip(names, plain, strict=True)
        ]

    @property
    def keys(self) -> dict[str, int]:
        """What a setting may call each described cluster, with its position from 0.

        Where an annotation's levels are numbers themselves, a number is always the level.
        """
        levels = {level: place for place, level in enumerate(self.annotation_levels)}
        if any(level.isdecimal() for level in levels):
            return levels
        return levels | {str(place + 1): place for place in range(self.selected.k)}

    def with_levels(self, partitions: list[Partition]) -> list[Partition]:
        """These partitions, and then each level that is not among them."""
        return list({each.name: each for each in [*partitions, *self.nested.values()]}.values())

    def _called(self, name: str) -> Partition:
        return next(each for each in self.partitions if each.name == name)
