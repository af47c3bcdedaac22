"""The typed forms in which the stages take their settings. A `Plan` makes them."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class MethodRun:
    """One method of settings/methods.py, with one set of its options."""

    name: str  # of its table or column, such as tsne_p50
    method: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Shard:
    """One of several jobs that share numbered pieces of work."""

    number: int
    count: int

    def share_of(self, pieces: int) -> range:
        """The numbers of this job's pieces."""
        return range(self.number, pieces, self.count)


@dataclass(frozen=True)
class Distance:
    """How a tree measures the distance between two observations."""

    space: str | int
    metric: str | None  # of the prepared variables; None takes the distances of `distance`
    p: float | None


@dataclass(frozen=True)
class Sizes:
    """The user's numbers of clusters. An empty list leaves k to the search."""

    all: list[int]  # the setting `k`
    kmeans: list[int]
    trees: list[int]


@dataclass(frozen=True)
class Resampling:
    """How many resamples are drawn, and in which space."""

    count: int | None  # None follows the number of rows
    space: str | int
    seed: int


@dataclass(frozen=True)
class Purpose:
    """What the analysis asks of the reader. Other changes of `distance` need no second reading."""

    remove: list[str]
    takes_text: bool  # columns of categories are analysed
    holds_distances: bool
    outcomes: list[str]
    embedding: str | None  # the entry of `obsm` to read too


@dataclass(frozen=True)
class Selection:
    """Which observations a dataset keeps."""

    wanted: dict[str, list[str]]  # the values allowed, by annotation or level
    levels: list[str]  # the keys that stand for the parent's clusters
    reads_as_parent: bool  # then the parent's table serves, and the file is not read again
    unused_names: list[str]  # the parent's `names`, if a value may be a misspelling of one
