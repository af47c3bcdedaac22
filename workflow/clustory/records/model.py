"""All that is needed to place new rows in a dataset's clusters, without the dataset.

Each field here and in `Preparation` is a key of model.clustory, and keys never change: a renamed
field keeps its key as an `alias`. A new field needs a default, which older models then get.
"""

from dataclasses import dataclass, field
from typing import Any

from clustory.records.base import Floats, Ints
from clustory.records.prepared import Preparation


@dataclass(frozen=True)
class Template:
    """How a table was read, so that new rows are read alike."""

    settings: dict[str, Any]  # for reading, given or chosen, without the path
    id: str | None  # the name of the id column
    variables: list[str]
    categorical: list[str]
    # Where the observations are columns, those left out. They may be samples, so only as digests.
    left_out: list[str]
    # By variable, what a word such as <LOD or >ULOQ becomes; None for a sparse table.
    low: Floats | None = field(metadata={"alias": "below_limit"})
    high: Floats | None = field(metadata={"alias": "above_limit"})
    removed: list[str] = field(default_factory=list)  # under `remove`; new rows need them too
    share_of_limit: float = 0.5  # what a cell such as <8 becomes, as a share of a positive limit
    embedding: str | None = None  # the entry of `obsm` that is prepared in the variables' place
    parts: dict[str, "Template"] = field(default_factory=dict)  # with `tables`, that of each


@dataclass(frozen=True)
class Points:
    """Points that new rows are compared with, each with its cluster."""

    values: Floats
    labels: Ints = field(metadata={"alias": "clusters"})  # from 1
    components: int | None  # in how many principal components; None for the prepared variables


@dataclass(frozen=True)
class Baseline:
    """The old rows in brief, to compare new ones with. All but `sizes` are by prepared variable."""

    variables: list[str]
    sizes: Ints  # of the clusters
    separation: Floats  # the sum of squares between the clusters
    means: Floats  # in original units
    quantiles: Floats  # a row for each of `drift.QUANTILES`, as prepared
    slack: Floats  # a value no further from a quantile has not passed it
    known: Ints  # how many values are behind these


@dataclass(frozen=True)
class Model:
    """Reading, preparation, projection and clusters."""

    template: Template = field(metadata={"alias": "reading"})
    preparation: Preparation
    mean: Floats  # of the prepared variables
    loadings: Floats  # prepared variables by components
    names: list[str]  # of the clusters
    prototypes: Points  # the nearest gives a row its cluster: centres for k-means, else members
    members: Points  # a row fits only if it is near enough to these
    neighbour: int  # which of the nearest members is judged, from 1
    fences: Floats  # by cluster, how far away that member may be
    tolerance: float  # a row this near to a member is that member, and fits
    residual_limit: float | None  # how far a row may be from the space of `members`' components
    baseline: Baseline | None = None  # None in format 1
