"""How far the partitions can be trusted, and what they mean."""

from dataclasses import dataclass, field

import numpy as np

from clustory.records.base import Flags, Floats, Ints, Note

MIN_TELLING = 1 / 3  # the separation of an AUC of about 0.7


@dataclass(frozen=True)
class Resample:
    """What one bootstrap sample found. Each array has a line for each way of looking."""

    number: int
    jaccard: dict[str, Floats]  # for each partition, by cluster; NaN without two drawn members
    # By pooled row, whether it is in its selected cluster's match, and whether that counts.
    kept: Flags
    judged: Flags
    # Of the rows of the consensus: which were drawn, and for each level in whose match, or 0.
    is_drawn: Flags
    matches: dict[str, Ints]


@dataclass(frozen=True)
class Stability:
    """How reliably clusters and their members come back in the resamples."""

    resamples: int
    jaccard: dict[str, Floats]  # for each partition, by cluster; NaN if no two members were drawn
    confidence: Floats  # each observation's, in the selected partition
    notes: list[Note]
    paired_rows: Ints  # some members of each selected cluster
    consensus: dict[str, Floats]  # for it and each level, how often two of them were together


@dataclass(frozen=True)
class Profiles:
    """Described clusters by the file's variables, each cluster against all other observations."""

    variables: list[str]  # the table's, then the levels of the categorical ones that were analysed
    one_hot: Flags  # which of them are such levels
    scale: str  # of all but `mean_as_read`: original, median total, standardised or each table's
    transform: str  # what `cohens_d` alone is measured on, as in "log2(x)"; empty if on `scale`
    skewed: Flags  # the variables for which a median says more than a mean
    known: Ints  # how many members have a value. Every measure is of those alone
    mean: Floats
    mean_elsewhere: Floats
    mean_as_read: Floats
    median: Floats
    median_elsewhere: Floats
    detected: Floats  # the share of the known values that are not zero
    detected_elsewhere: Floats
    auc: Floats  # 0.5 is no difference, 1 always higher, 0 always lower
    cohens_d: Floats
    separation: Floats  # from 0 to 1, by the AUC alone. It says whether a variable stands out
    specificity: Floats
    markers: Ints  # each cluster's variables by decreasing specificity, and then by the size of d
    units: Floats  # by variable, its table's smallest amount above zero if that holds counts, or 0
    owners: list[str] = field(default_factory=list)  # with `tables`, each variable's

    @property
    def are_counts(self) -> bool:
        """Whether the values are amounts that are often zero, or that were scaled to one total."""
        return bool(self.units.size and self.units.all())

    @property
    def d_heading(self) -> str:
        """The name of `cohens_d`, with its scale where that is not the means'."""
        return "Cohen's d" + f" of {self.transform}" * bool(self.transform)

    def by_table(self) -> dict[str, Ints]:
        """`markers`, for each table's variables alone. The only table has an empty name."""
        owners = np.array(self.owners)
        return {
            name: self.markers[(owners == name)[self.markers]].reshape(len(self.markers), -1)
            for name in dict.fromkeys(self.owners)
        } or {"": self.markers}

    def leading(self, cluster: int, most: int, table: str = "") -> list[int]:
        """The markers that stand out. A category gives one level, and rather one that members have.

        `cluster` counts from 0.
        """
        found: dict[int | str, int] = {}
        auc, ranked = self.auc[cluster], self.by_table()[table] if table else self.markers
        for each in ranked[cluster, : 4 * most].tolist():
            key = self.variables[each].partition("=")[0] if self.one_hot[each] else each
            is_better = key not in found or auc[found[key]] < 0.5 < auc[each]
            if is_better and self.separation[cluster, each] >= MIN_TELLING:
                found[key] = each
        return list(found.values())[:most]


@dataclass(frozen=True)
class Contrast:
    """Two clusters against each other, with all others left out."""

    a: str  # its number, or the name that the user gave
    b: str
    profiles: Profiles  # of those two

    @property
    def ranked(self) -> Ints:
        """The variables, the most specific to either side first."""
        order, specificity = self.profiles.markers[0], self.profiles.specificity.max(axis=0)
        ranked: Ints = order[(-specificity[order]).argsort(kind="stable")]
        return ranked


@dataclass(frozen=True)
class Rule:
    """A short condition on the user's own columns that picks out one cluster."""

    text: str  # as pandas' `eval` reads it; empty if nothing tells the cluster from the rest
    precision: float  # the share of those picked that are members
    recall: float  # the share of the members that are picked


@dataclass(frozen=True)
class Rules:
    """A rule for each described cluster."""

    rules: list[Rule]
    notes: list[Note]


@dataclass(frozen=True)
class Shapes:
    """The recommended clusters against what k-means assumes."""

    size: Ints
    spread: Floats  # root mean square distance to the centre
    elongation: Floats  # longest axis over the second longest; NaN if too few members
    warnings: list[str]  # sentences, each with what to try instead


@dataclass(frozen=True)
class Description:
    """The recommended partition, cluster by cluster and observation by observation."""

    profiles: Profiles
    shapes: Shapes
    typical: list[list[int]]  # each cluster's most typical rows
    silhouette: Floats
    outlier: Flags
    notes: list[Note]


@dataclass(frozen=True)
class Assigned:
    """New observations, placed in the recommended clusters and the components."""

    ids: list[str]
    labels: Ints  # 0 where none fits, or there is too little to go on
    confidence: Floats  # in that label, from 0 to 1
    scores: Floats
    old_shares: Floats  # of the clusters, among the observations that made them
    notes: list[Note]

    @property
    def shares(self) -> Floats:
        """Of the clusters, among the new observations that have one."""
        sizes = np.bincount(self.labels, minlength=len(self.old_shares) + 1)[1:]
        return np.asarray(sizes / max(1, sizes.sum()))


@dataclass(frozen=True)
class Contribution:
    """What one of several tables adds."""

    table: str
    observations: int  # those that have it
    variables: int
    weight: float
    share: float  # of the analysed variance
    explained: float  # the share of its own variance that lies between the clusters
    adjusted_rand: float  # between the clusters and k-means on this table alone
