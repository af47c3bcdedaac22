"""The values of the setting `distance`.

A new one is a line here, and a function of the same name in analysis/numerics/dissimilarities.py.
`euclidean` and `precomputed` have none, since no distances are computed for them.
"""

from dataclasses import dataclass
from typing import Literal

from clustory.errors import UserError
from clustory.limits import MAX_DISTANCE_ROWS


@dataclass(frozen=True)
class DistanceSpec:
    """What the settings, the preparation and the report need to know of a distance."""

    title: str  # in a sentence, before "distance"
    amounts: bool = False  # it needs values of 0 or more, with 0 for what is absent
    angular: bool = False  # it compares the rows' directions, which are prepared as points are
    mixed: bool = False  # it divides by ranges, matches levels, and skips missing values
    categories: bool = False  # it takes categorical columns; unless `mixed`, as 0 and 1
    for_reads: str | None = None  # the transform for reads at unequal depths
    constants: Literal["none", "nonzero", "all"] = "nonzero"  # which constant variables change it


DISTANCES = {
    "euclidean": DistanceSpec("Euclidean", categories=True, constants="none"),
    "braycurtis": DistanceSpec("Bray-Curtis", amounts=True, for_reads="proportions"),
    "jaccard": DistanceSpec("Jaccard", amounts=True, categories=True),
    "gower": DistanceSpec("Gower", mixed=True, categories=True, constants="none"),
    "correlation": DistanceSpec("correlation", angular=True, constants="all"),
    "cosine": DistanceSpec("cosine", angular=True),
    "precomputed": DistanceSpec("given"),
}
ANGULAR = tuple(name for name, spec in DISTANCES.items() if spec.angular)


def distance_name(distance: str) -> str:
    """A distance, or a tree's metric, in a sentence."""
    return DISTANCES[distance].title if distance in DISTANCES else distance.capitalize()


def takes_values_as_measured(distance: str) -> bool:
    """Whether it is defined on all variables, untransformed and with no effect removed."""
    return distance != "euclidean" and not DISTANCES[distance].angular


def check_distance_rows(distance: str, rows: int) -> None:
    """Refuse too large a precomputed matrix."""
    if distance == "precomputed" and rows > MAX_DISTANCE_ROWS:
        raise UserError(
            f"`distance: precomputed` takes at most {MAX_DISTANCE_ROWS:,} observations, and the"
            f" table has {rows:,}. Cluster a sample of them, or use the measurements that the"
            " distances came from."
        )
