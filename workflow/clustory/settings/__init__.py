"""The settings: the one source of defaults, validation, the JSON Schema and the reference."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from clustory.errors import UserError, listed
from clustory.limits import NO_NEW_ROWS
from clustory.settings.analysing import Analysing
from clustory.settings.base import Answer, Location, Names, OneOrMore, Positive, Section
from clustory.settings.describing import Describing
from clustory.settings.figures import Figures
from clustory.settings.preparing import Preparing
from clustory.settings.subsetting import Subsetting
from clustory.settings.vocabulary import Vocabulary

FILE_SETTINGS = ("path", "tables", "metadata", "assign")


class Reading(Section):
    """How the file is read. Column names may be typed in any letter case."""

    path: Location
    """The table: delimited text (compressed too), xlsx, xls, ods, Parquet, h5ad or 10x."""
    observations: Literal["auto", "rows", "columns"] = "auto"
    """Where the things to cluster are. In a genes x samples matrix they are the `columns`."""
    pivot: Literal["auto", "none"] | Annotated[list[str], Field(min_length=3)] = "auto"
    """A long table's columns of observations (one or more), of variables and of values."""
    id: str | None = None
    """The column that labels the rows, or `header`. By default it is detected, else they count."""
    columns: Names | None = None
    """The measurements, by name or glob. By default, every numeric column that is no label."""
    exclude: Names = []
    """Columns to leave out, by name or glob."""
    categorical: Names = []
    """Columns to one-hot encode and analyse."""
    ordinal: dict[str, Annotated[list[Answer], Field(min_length=2)]] = {}
    """Columns of ordered words, to analyse as 1, 2, 3...: `{"Q*": [never, sometimes, always]}`."""
    annotations: Names = []
    """Columns to show and compare, but never analyse. Text is shown anyway, unless private."""
    missing_values: Names = []
    """More spellings of "missing", such as `lost` or `-999`, for every column."""
    missing_codes: Literal["auto"] | dict[str, OneOrMore[float]] = "auto"
    """Numbers that mean "missing" in some variables, as in `{"Q*": [99]}`. With `{}` none does."""
    angles: Literal["auto"] | Names = "auto"
    """Variables in degrees of a circle, to analyse as a sine and a cosine. With `[]` none is."""
    separator: str | None = None
    """The character between fields, or `tab` or `space`. By default it is detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. The other one then marks thousands. By default it is detected."""
    encoding: str | None = None
    """Needed only for text that is not UTF-8, UTF-16 or Western Windows-1252."""
    header_row: Annotated[int, Field(ge=0)] | None = None
    """The line that names the columns, from 1, or 0 if none does. By default it is detected."""
    sheet: str | None = None
    """The sheet of a workbook, by name or by number from 1. By default, the largest table."""
    layer: str | None = None
    """The layer of an h5ad file, or `raw`. By default, `X`."""
    vocabulary: Vocabulary = Field(default_factory=Vocabulary)


class TableSettings(Preparing, Reading):
    """One of `tables`. What it does not set, it takes from its dataset."""

    path: Annotated[OneOrMore[Location], Field(min_length=1)]  # type: ignore[assignment]
    """Its file, or several to stack."""
    weight: Positive = 1.0
    """What the table's variance is multiplied by, once all tables have been made to count alike."""


class Combining(Section):
    """Several files in place of one: see [several files and tables](combining.md)."""

    path: Location | list[Location] = []
    """A list is stacked: more observations of the same variables, with their file as `source`."""
    tables: dict[Annotated[str, Field(min_length=1)], TableSettings] = {}
    """In place of `path`, tables to join by id: each a path, or settings of its own."""

    @model_validator(mode="before")
    @classmethod
    def _has_a_file(cls, given: Any) -> Any:
        """Unless there are `tables`, a `path` that is not given is refused as an empty one."""
        if isinstance(given, dict) and not (given.get("tables") or given.get("path")):
            return given | {"path": ""}
        return given


class Dataset(Combining, Describing, Analysing, Preparing, Subsetting, Reading):  # type: ignore[misc]
    """One table and everything that is done with it."""

    figures: Figures = Field(default_factory=Figures)

    @model_validator(mode="after")
    def _can_be_combined(self) -> Self:
        if self.path and self.tables:
            raise UserError("give `path` or `tables`, not both.")
        distances = {self.distance, *(each.distance for each in self.tables.values())}
        if self.tables and (others := distances - {"euclidean"}):
            raise UserError(
                f"`tables` are joined by their variables, which distance: {min(others)} does not"
                " allow. Remove it, and give a table of counts `transform: hellinger` or `clr`."
            )
        if self.distance == "precomputed" and isinstance(self.path, list) and len(self.path) > 1:
            raise UserError("matrices of distances cannot be stacked. Give one `path`.")
        if (
            self.space not in ("auto", "full")
            and isinstance(self.space, str)
            and distances != {"euclidean"}
        ):
            raise UserError(f"`space: {self.space}` takes the Euclidean `distance`. Remove one.")
        new = self.assign
        if new and not (set(new) <= set(self.tables) if isinstance(new, dict) else not self.tables):
            form = f"a file for any of {listed([*self.tables])}" if self.tables else "one file"
            raise UserError(f"`assign` takes {form}, as the dataset does.")
        return self

    @model_validator(mode="after")
    def _removes_no_outcome(self) -> Self:
        outcomes = {name.casefold() for name in self.outcome_columns}
        if both := [name for name in self.remove if name.casefold() in outcomes]:
            raise UserError(
                f"{both[0]} is an outcome, and under `remove` it would shape the clusters. Take it"
                " out of one of them."
            )
        return self

    @model_validator(mode="after")
    def _has_variables_if_needed(self) -> Self:
        if self.distance == "precomputed" and self.assign:
            raise UserError(NO_NEW_ROWS)
        if self.distance == "precomputed" and self.hierarchy.metric:
            raise UserError(
                "a precomputed matrix has no variables for hierarchy.metric. Remove it."
            )
        return self


class Settings(Section):
    """The top level of `config.yaml`."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Starts every random choice."""
    results: Location = "results"
    """The folder for all outputs."""
    shards: Annotated[int, Field(ge=1, le=100)] = 1
    """How many jobs share the PCA, neighbours, search for k, restarts, resamples and markers."""
    max_memory_gb: Positive | None = None
    """Refuse work that needs more. By default, the machine's, container's or Slurm job's memory."""
    defaults: dict[str, Any] = {}
    """Any dataset setting, for every dataset."""
    datasets: dict[str, Dataset] = Field(min_length=1)
    """Each dataset's settings, under the name of its folder in `results`."""
