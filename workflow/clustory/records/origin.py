"""Where a table's observations are in the user's input, so that its rows can be handed back."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from clustory.records.base import Ints


@dataclass(frozen=True)
class Form:
    """What a column's cells were before they became text. A code is a number shown as `00001`."""

    kind: Literal["boolean", "date", "time", "code", "number"]
    number_format: str = ""  # as a spreadsheet spells it


@dataclass(frozen=True)
class Origin:
    """For an input whose rows are observations or, in a long table, their values."""

    rows: Ints  # those to hand back, as positions among the input's rows below its header
    observations: Ints  # for each of them, its position in the table; -1 if it is none, as a total
    titles: list[str]  # of the columns, as the input has them: perhaps empty, or repeated
    decimals: list[str]  # each column's decimal mark; "" for one of text, ids or codes
    cells: Ints | None  # of a small input, as the bytes of an Arrow file; a large one is read again
    checksums: list[str]  # of the files that will be read again
    forms: dict[int, Form] = field(default_factory=dict)  # by the column's position

    def at(self, observations: Ints) -> "Origin":
        """For the observations at these ascending positions alone."""
        kept = np.isin(self.observations, observations)
        positions = np.searchsorted(observations, self.observations[kept])
        return replace(self, rows=self.rows[kept], observations=positions)
