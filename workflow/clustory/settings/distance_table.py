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
    instead: str = "the Euclidean distance"  # what to use on too many observations
    amounts: bool = False  # it needs values of 0 or more, with 0 for what is absent
    angular: bool = False  # it compares the rows' directions, which are prepared as points are
    mixed: bool = False  # it divides by ranges, matches levels, and skips missing values
    categories: bool = False  # it takes categorical columns; unless `mixed`, as 0 and 1
    for_reads: str | None = None  # the transform for reads at unequal depths
    constants: Literal["none", "nonzero", "all"] = "nonzero"  # which constant variables change it


ROW_SCALING = "the Euclidean distance with `scale: rows`"
DISTANCES = {
    "euclidean": DistanceSpec("Euclidean", categories=True, constants="none"),
    "braycurtis": DistanceSpec(
        "Bray-Curtis",
        "the Euclidean distance with `transform: hellinger`",
        amounts=True,
        for_reads="proportions",
    ),
    "jaccard": DistanceSpec(
        "Jaccard", "the Euclidean distance on values of 0 and 1", amounts=True, categories=True
    ),
    "gower": DistanceSpec(
        "Gower",
        "the Euclidean distance with the categories under `categorical`",
        mixed=True,
        categories=True,
        constants="none",
    ),
    "correlation": DistanceSpec("correlation", ROW_SCALING, angular=True, constants="all"),
    "cosine": DistanceSpec("cosine", ROW_SCALING, angular=True),
    "precomputed": DistanceSpec("given", "the measurements that the distances came from"),
}
ANGULAR = tuple(name for name, spec in DISTANCES.items() if spec.angular)


def distance_name(distance: str) -> str:
    """A distance, or a tree's metric, in a sentence."""
    return DISTANCES[distance].title if distance in DISTANCES else distance.capitalize()


def takes_values_as_measured(distance: str) -> bool:
    """Whether it is defined on all variables, untransformed and with no effect removed."""
    return distance != "euclidean" and not DISTANCES[distance].angular


def check_distance_rows(distance: str, rows: int) -> None:
    """Refuse more observations than a distance other than the Euclidean can take."""
    if distance != "euclidean" and rows > MAX_DISTANCE_ROWS:
        raise UserError(
            f"`distance: {distance}` takes at most {MAX_DISTANCE_ROWS:,} observations, and the"
            f" table has {rows:,}. Cluster a sample of them, or use {DISTANCES[distance].instead}."
        )
