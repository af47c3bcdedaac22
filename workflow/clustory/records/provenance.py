"""What a run used."""

from dataclasses import dataclass
from typing import Any

from clustory.records.base import Choice


@dataclass(frozen=True)
class Relatives:
    """The datasets whose reports lie beside this one's, and are linked to it."""

    parent: str | None = None
    children: tuple[str, ...] = ()


@dataclass(frozen=True)
class Provenance:
    """All that is needed to repeat a run."""

    settings: dict[str, Any]  # as given, with the defaults, and with files by their names alone
    chosen: list[Choice]
    seed: int
    inputs: dict[str, str]  # each file's SHA-256, by its name
    packages: dict[str, str]
    machine: str
    numbered: bool = False  # the file has no ids, so its rows were numbered
