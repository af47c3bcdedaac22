"""The matrix that is analysed, and the steps that made it."""

from dataclasses import dataclass, field

import numpy as np

from clustory.records.base import Choice, Flags, Floats, Ints, Note
from clustory.records.data import Annotation


def _no_numbers() -> Floats:
    return np.empty(0)


def _no_positions() -> Ints:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class OneHot:
    """How a categorical column becomes one variable for each level: (0 or 1 - centre) * weight."""

    name: str
    levels: list[str]
    shares: Floats  # of each level; they stand in for a missing value
    centre: Floats
    weight: float


@dataclass(frozen=True)
class Filling:
    """What stands in for a missing value of each variable, in original units."""

    constants: Floats  # the median, or the low value; with donors, where they have none to lend
    donors: Floats | None = None  # for `missing: neighbours`, the rows that lend their values


@dataclass(frozen=True)
class Stabiliser:
    """What vst was fitted to: counts whose dispersion is asymptote + extra_poisson / mean."""

    reference: Floats  # each variable's geometric mean, or 0 if size factors do not use it
    total: float  # the geometric mean of the totals, which serves if they use none
    asymptote: float
    extra_poisson: float


@dataclass(frozen=True)
class Transform:
    """A fitted transform."""

    name: str
    applies: Flags  # to which variables
    total: float  # what logcpm and lognorm scale each row to
    cofactors: Floats  # what arcsinh divides each variable by
    pseudocount: float = 0.0  # what clr adds before the log
    stabiliser: Stabiliser | None = None


@dataclass(frozen=True)
class Effect:
    """A removed annotation, as columns of a design: (its number, or 0 or 1 - centre) / spread."""

    name: str
    levels: list[str] | None  # None for numbers
    centre: Floats
    spread: float


@dataclass(frozen=True)
class Round:
    """A row moves by its batch's `shifts`, weighted by softmax(-squared distance / width)."""

    centres: Floats  # clusters by components
    width: float
    shifts: Floats  # batches by clusters by components


@dataclass(frozen=True)
class LocalCorrection:
    """How the batches of a removed annotation are moved, in the components (row - mean) @ axes."""

    name: str
    levels: list[str]  # the batches that had rows enough
    mean: Floats
    axes: Floats  # measured variables by components
    offsets: Floats  # batches by components, added before the first round
    rounds: list[Round]


@dataclass(frozen=True)
class Coordinates:
    """The principal coordinates of the distances, and what places a new row among them.

    In a large table they are `of_landmarks`: the observations below are then only those, and every
    row is placed as a new one is.
    """

    points: Floats  # observations by the axes of positive eigenvalues
    eigenvalues: Floats  # all but those of zero, from the largest to the most negative
    rows: Floats  # the observations as the distance compares them; empty if it is precomputed
    ranges: Floats  # what each of their columns was divided by
    mean_squares: Floats  # of each observation's distances
    reach: float  # a new row that is further from every observation has no place
    slopes: Floats | None  # if effects were removed from the distances: design columns by axes
    of_landmarks: bool = False

    @property
    def negative_share(self) -> float:
        """How much of the eigenvalues' absolute sum is negative. 0 if the points are exact."""
        sizes = np.abs(self.eigenvalues)
        return float(sizes[self.eigenvalues < 0].sum() / sizes.sum())


@dataclass(frozen=True)
class Preparation:
    """The fitted steps from a table to the prepared matrix, to repeat on new rows.

    The settings are those that ran, and never `auto`.
    """

    missing: str
    transform: str
    scale: str
    top_variables: int | None = None  # None if no variable was left out for varying too little
    min_total: float | None = None
    category_weight: float | None = None  # None if it follows from `scale`
    # The variables that a row needs: those kept, or all if totals or donors are used.
    inputs: list[str] = field(default_factory=list)
    filling: Filling | None = None  # of the inputs
    fitted_transform: Transform | None = None  # likewise
    kept: Ints = field(default_factory=_no_positions)  # positions among the inputs
    centre: Floats = field(default_factory=_no_numbers)  # of each kept variable
    spread: Floats = field(default_factory=_no_numbers)
    encodings: list[OneHot] = field(default_factory=list, metadata={"alias": "one_hot"})
    effects: list[Effect] = field(default_factory=list)  # those that were removed
    # If they were removed from the kept variables before scaling: design columns by variables.
    slopes: Floats | None = None
    local: list[LocalCorrection] = field(default_factory=list)  # made in turn, after the scaling
    distance: str = "euclidean"
    coordinates: Coordinates | None = None  # None if the distance is Euclidean, or an angle
    # With `tables`, these hold the steps, and `filling.donors` lend whole tables, as prepared.
    blocks: list["Block"] = field(default_factory=list)


@dataclass(frozen=True)
class Block:
    """How one of several tables enters the matrix: as (prepared alone - mean) * factor."""

    name: str
    preparation: Preparation
    weight: float  # the variance that its first component is given
    factor: float
    mean: Floats
    columns: Ints  # where its variables are in the matrix
    axes: Floats  # its variables by the leading components, in which donors are sought


@dataclass(frozen=True)
class Prepared:
    """The one matrix that every number and figure comes from: finite, and in row order.

    It is float64, but for the wide matrix of a large sparse table, which is float32.
    """

    ids: list[str]
    variables: list[str]
    matrix: Floats
    rows: Ints  # each row's position in the table
    one_hot: Flags  # which variables encode a categorical column
    preparation: Preparation
    notes: list[Note]
    # Each measured variable's position in the table. The one-hot variables come after them.
    columns: Ints = field(default_factory=_no_positions)
    choices: list[Choice] = field(default_factory=list)  # what each `auto` came to
    filled: int = 0  # the number of missing measurements that were filled
    set_aside: list[str] = field(default_factory=list)  # the ids whose total is under `min_total`
    totals: Floats = field(default_factory=_no_numbers)  # of each row, if it was divided by them
    removed: list[Annotation] = field(default_factory=list)  # those of `remove`, for these rows
    # What was taken out of `matrix`, in its units: design columns by measured variables.
    removed_slopes: Floats = field(default_factory=_no_numbers)
    embedded: "Prepared | None" = None  # `Table.embedding`, for the same rows
    # With `tables`, each as prepared alone but without its matrix, and which rows have each.
    parts: dict[str, "Prepared"] = field(default_factory=dict)
    has_tables: Flags = field(default_factory=lambda: np.empty((0, 0), bool))
    # Only for another distance. `pcoa.distances_among` gives it between any rows.
    distances: Floats | None = None  # SciPy's condensed vector, if the coordinates are exact
    placed: Floats | None = None  # otherwise, each row among the landmarks or on the unit sphere
    placed_share: float = 1.0  # how much of the positive eigenvalues' variance `placed` holds
    compared: Floats | None = None  # the rows as the distance takes them, if `matrix` is not that

    @property
    def owners(self) -> list[str]:
        """The name of the table that each of `variables` is from. Empty without `tables`."""
        names = {c: each.name for each in self.preparation.blocks for c in each.columns.tolist()}
        return [names[column] for column in range(len(names))]

    @property
    def points(self) -> Floats:
        """What Euclidean methods take: the matrix, or points that stand for the distances."""
        if self.placed is not None:
            return self.placed
        coordinates = self.preparation.coordinates
        return self.clustered.matrix if coordinates is None else coordinates.points

    @property
    def clustered(self) -> "Prepared":
        """The user's own embedding if `space` names one, or else these variables."""
        return self.embedded or self
