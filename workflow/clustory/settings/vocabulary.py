"""What a user can add to what the reader knows, which is in reading/known in the same form."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from clustory.settings.base import Answer, OneOrMore, Section

TESTED = "tested"  # the context of the package's own patterns, which are compiled only when used


def _check_pattern(pattern: str, info: ValidationInfo) -> str:
    try:
        if info.context != TESTED:
            re.compile(f"^({pattern})$")
    except re.error as error:
        raise ValueError(f"it should be a regular expression ({error.msg})") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_check_pattern)]


class Export(Section):
    """How one tool writes its table. Names and cells are given as regular expressions."""

    tool: str
    """Its name, for the audit."""
    header: OneOrMore[Pattern] = []
    """The signature: names that the header has, all of them."""
    last: Pattern = ""
    """Part of the signature: the last name in the header."""
    marker: Pattern = ""
    """Another signature: the first cell of the file, or of the row below the header."""
    observations: Literal["rows", "columns"] = "rows"
    """Where the samples are."""
    header_row: int | None = None
    """The line of names, if that is not the line with the signature."""
    subheader: bool = False
    """Whether a second row of names follows, which has no id."""
    counts_in_row_2: bool = False
    """Whether that row's third and fourth cells count descriptive columns and rows, as in GCT."""
    id: OneOrMore[Pattern] = []
    """The first of these that the file has labels the rows."""
    blocks: OneOrMore[Pattern] = []
    """The first of these that any column matches gives the measured columns."""
    bookkeeping: OneOrMore[Pattern] = []
    """Columns that measure nothing."""
    bookkeeping_after: dict[Pattern, Pattern] = {}
    """More such columns, by a column that they must follow."""
    rejects: dict[Pattern, Pattern] = {}
    """By column, the cells whose rows are left out."""
    zero_is_missing: bool = False
    """Whether 0 stands for what was not quantified."""
    pivots: list[Annotated[list[Pattern], Field(min_length=3, max_length=3)]] = []
    """A long table's observation, variable and value, the best way first."""
    has_replicates: bool = False
    """Whether repeated pairs are wells or precursors, to be averaged."""
    empty_means: str = ""
    """The word that an empty value of a long table stands for."""

    @model_validator(mode="after")
    def _has_signature(self) -> Self:
        if not (self.header or self.last or self.marker):
            raise ValueError(f"{self.tool} needs a `header`, by which its tables are recognised")
        return self


class Vocabulary(Section):
    """Additions to what the reader knows."""

    words: dict[str, OneOrMore[Pattern]] = {}
    """More words of each kind, as in `{label: [kelas], below_limit: [u.NG]}`."""
    tools: list[Export] = []
    """More tools, laid out as in `reading/known/tools.yaml`. They are tried first."""
    scales: list[Annotated[list[Answer], Field(min_length=3)]] = []
    """More scales of answers, each from least to most."""
