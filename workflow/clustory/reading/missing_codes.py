"""Which numbers of the user's own table were read as missing."""

from collections.abc import Callable

import numpy as np

from clustory.reading.columns.names import Names
from clustory.records.data import Table
from clustory.settings import Reading


def codes_for_missing(table: Table, settings: Reading) -> Callable[[str], list[float]]:
    """A function from a variable's name to the numbers that were read as missing in it."""
    if table.parts:
        of_part = {x.name: codes_for_missing(x.table, Reading(**x.settings)) for x in table.parts}
        own = {
            joined: (part.name, name)
            for part in table.parts
            for joined, name in zip(part.names, part.table.variables, strict=False)
        }
        return lambda name: of_part[own[name][0]](own[name][1])
    chosen = {choice.setting: choice.value for choice in table.choices}.get("missing_codes", {})
    by_pattern = chosen if settings.missing_codes == "auto" else settings.missing_codes
    everywhere = [code for code in map(plain_number, table.missing_values) if code is not None]

    def of_variable(name: str) -> list[float]:
        mine = (codes for pattern, codes in by_pattern.items() if Names([name]).matching(pattern))
        return sorted({*everywhere, *(code for codes in mine for code in codes)})

    return of_variable


def plain_number(text: str) -> float | None:
    """The finite number that pandas would read this text as."""
    try:
        return number if np.isfinite(number := float(text)) and "_" not in text else None
    except ValueError:
        return None
