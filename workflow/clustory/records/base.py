"""Array types, and the notes and choices that a stage can attach to its result."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from clustory.errors import listed

# In a stored record an array is a name, which `encoding.decode` gives the means to look up.
STORED = GetPydanticSchema(
    lambda *_: core_schema.with_info_plain_validator_function(lambda name, info: info.context(name))
)
Floats = Annotated[NDArray[np.floating[Any]], STORED]
Ints = Annotated[NDArray[np.integer[Any]], STORED]
Flags = Annotated[NDArray[np.bool_], STORED]


@dataclass(frozen=True)
class Note:
    """Something that the workflow decided or noticed for the user, as a whole sentence."""

    kind: Literal["read", "chosen", "dropped", "filled", "adjusted", "approximated", "warning"]
    text: str
    items: list[str] = field(default_factory=list)  # every id or column that it concerns
    left_out: str = ""  # what the analysis went without, such as "2 observations with no values"


@dataclass(frozen=True)
class Choice:
    """What a setting left at `auto` came to, spelled as the value that would repeat it."""

    setting: str
    value: Any
    reason: str  # a clause, such as "the values are raw counts"


def labelled_notes(by_name: dict[str, list[Note]]) -> list[Note]:
    """The notes of several files or tables, each once and with the names of those it is about."""
    found: dict[str, tuple[Note, list[str]]] = {}
    for name, notes in by_name.items():
        for note in notes:
            found.setdefault(note.text, (note, []))[1].append(name)
    return [
        replace(
            note,
            text=f"In {listed(names)}: {text}",
            left_out=note.left_out and f"{note.left_out} in {listed(names)}",
        )
        for text, (note, names) in found.items()
    ]


def labelled_choices(by_table: dict[str, list[Choice]]) -> list[Choice]:
    """The choices of several tables, each under the setting that would repeat it."""
    return [
        replace(each, setting=f"tables.{name}.{each.setting}")
        for name, choices in by_table.items()
        for each in choices
    ]
