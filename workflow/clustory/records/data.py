"""The user's table, as read."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np

from clustory.records.base import STORED, Choice, Flags, Floats, Ints, Note
from clustory.records.origin import Origin

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Matrix: TypeAlias = Floats | csr_array
else:  # the Snakefile imports the records, and needs no SciPy
    Matrix = Any


BLANK_CELLS = ("", "NA")  # what an unticked box leaves in a file, and pandas reads as missing


@dataclass(frozen=True)
class Annotation:
    """One value for each observation: a number (NaN if missing) or an index into `levels` (-1)."""

    name: str
    values: Annotated[Any, STORED]
    levels: list[str] | None = None

    @property
    def amounts(self) -> Floats | None:
        """Its values as numbers, if it has no levels or all of them are whole numbers."""
        if self.levels is None:
            return np.asarray(self.values)
        if all(level.removeprefix("-").isdecimal() for level in self.levels):
            return np.asarray(np.array([*map(float, self.levels), np.nan])[self.values])
        return None

    def at(self, rows: Ints) -> "Annotation":
        """For these rows alone, without the levels that only other rows have."""
        values = self.values[rows]
        if self.levels is None:
            return Annotation(self.name, values)
        present = np.unique(values[values >= 0])
        codes = np.where(values >= 0, np.searchsorted(present, values), -1).astype(np.int32)
        return Annotation(self.name, codes, [self.levels[code] for code in present.tolist()])


@dataclass(frozen=True)
class FollowUp:
    """How long each observation was followed, and whether that ended in the event."""

    name: str  # of the column of times
    event: str  # as in "status = dead"
    times: Floats  # NaN if the time or the event is missing
    happened: Flags


@dataclass(frozen=True)
class Annotations:
    """The file's and the sample sheet's annotations, for the rows of the prepared matrix.

    They may be shown: each is a grouping or an amount, or the user named it.
    """

    columns: list[Annotation]
    notes: list[Note]
    withheld: list[str] = field(default_factory=list)  # the names of the others
    # The columns under `outcomes`, with a title for each level that gets a rate. Amounts have none.
    outcomes: dict[str, dict[int, str]] = field(default_factory=dict)
    follow_up: FollowUp | None = None


@dataclass(frozen=True)
class ColumnRole:
    """What one of the file's columns was used for, and why."""

    name: str
    role: str  # id, measurement, categorical, annotation, left out, or observation if turned
    reason: str
    setting: str | None = None  # the setting, given or chosen, that lists it


@dataclass(frozen=True)
class Spelling:
    """How the user's own table writes an analysed column."""

    heading: str | None  # None if no formula can compare it: it is repeated, or has cells like <5
    cells: list[str | float | bool] = field(default_factory=list)  # if it has categories or words
    values: list[str | float] = field(default_factory=list)  # each cell's level, or its number


@dataclass(frozen=True)
class Table:
    """Observations by variables, in original units, with NaN where a value is missing."""

    ids: list[str]
    variables: list[str]
    values: Annotated[Matrix, STORED]
    categorical: list[Annotation]
    annotations: list[Annotation]  # with private ones, which `Annotations` leaves out
    how_read: dict[str, str]  # such as {"Separator": "semicolon"}
    roles: list[ColumnRole]
    notes: list[Note]
    numbered: bool = False  # the file has no ids, so rows count from 1
    missing_values: list[str] = field(default_factory=list)  # they hold for a sample sheet too
    choices: list[Choice] = field(default_factory=list)
    named: list[str] = field(
        default_factory=list
    )  # the user's `annotations`: shown even if private
    spellings: dict[str, Spelling] = field(default_factory=dict)  # where the name does not say all
    maps: dict[str, Floats] = field(default_factory=dict)  # an AnnData's own: observations by 2
    low_fills: dict[str, float] = field(default_factory=dict)  # by variable, what <LOD became
    undetected: Flags | None = None  # the values that were filled in for <LOD or Undetermined
    distances: Floats | None = None  # a square matrix that the user gave in place of variables
    origin: Origin | None = None  # None for a matrix, and where the observations are columns
    embedding: "Embedding | None" = None  # the entry of `obsm` that `space` names
    parts: list["Part"] = field(default_factory=list)  # under `tables`, those that were joined

    @property
    def owners(self) -> list[str]:
        """The name of the table that each of `variables` is from. Empty without `tables`."""
        return [part.name for part in self.parts for _ in part.table.variables]


@dataclass(frozen=True)
class Embedding:
    """The user's own coordinates of the observations, which are clustered in their place."""

    name: str
    table: Table


@dataclass(frozen=True)
class Part:
    """One of several tables, as it was read alone."""

    name: str
    table: Table
    settings: dict[str, Any]  # for reading it
    names: list[str]  # what the joined table calls its variables, and then its categorical columns


def in_table(name: str, table: str) -> str:
    """What a column is called if another table has one of the same name."""
    return f"{name} ({table})"
