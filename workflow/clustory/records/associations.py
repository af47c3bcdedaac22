"""The partitions against each other, and against the annotations."""

from dataclasses import dataclass, field

from clustory.records.base import Floats, Note

LEVEL = 0.05  # below which an adjusted p counts


@dataclass(frozen=True)
class Agreement:
    """Pairs among the partitions and the categorical annotations."""

    a: str
    b: str
    rand: float
    adjusted_rand: float


@dataclass(frozen=True)
class Association:
    """One annotation's test against one partition or component."""

    annotation: str
    target: str  # a partition's name, or an axis such as PC1 or PCo1
    measure: str  # the name of the effect size
    effect: float  # from 0 to 1
    p: float
    p_adjusted: float  # among the annotations tested against this target
    observations: int = 0  # those that have a value

    @property
    def stated(self) -> str:
        """The effect size under its name, for a sentence."""
        return f"{self.measure} {round(self.effect, 2) + 0.0:.2f}".replace(" -", " −")


@dataclass(frozen=True)
class Permanova:
    """One annotation against the distances, with anything that was removed held constant."""

    annotation: str
    r2: float  # its share of the sum of squares
    f: float
    p: float
    p_adjusted: float  # among the annotations
    df: int
    residual_df: int
    observations: int  # those that have a value
    draws: int  # behind p
    permuted: bool  # if not, the draws came from the permutations' large-sample distribution


@dataclass(frozen=True)
class Removal:
    """The analysis as it would have been without `remove`, and what that left."""

    scores: Floats  # the prepared observations by the first two components
    proportion: Floats  # those components' shares of the variance
    share: float  # of all that variance, which the removed annotations account for
    # By removed grouping, the share of near neighbours that now differ in it, and that by chance.
    mixing: dict[str, tuple[float, float]]
    notes: list[Note]


@dataclass(frozen=True)
class Agreements:
    """The Rand indices of the partitions and the categorical annotations."""

    pairs: list[Agreement]
    notes: list[Note]


@dataclass(frozen=True)
class Associations:
    """The annotations' tests against the partitions and the leading components."""

    tests: list[Association]
    batch_effects: list[str]  # sentences, each about an annotation that looks technical
    notes: list[Note]
    derived: list[str] = field(default_factory=list)  # computed from the variables, so p is NaN
