"""An input: a path with the files that it stands for, or a table held in memory."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustory.settings import Reading

MTX_NAME = re.compile(r"(.*)\.mtx(\.(gz|bz2|xz|zst))?", re.IGNORECASE)
COMPANION_ENDINGS = [
    text + packing for text in (".tsv", ".txt") for packing in (".gz", "", ".bz2", ".xz", ".zst")
]


@dataclass(frozen=True)
class Source:
    """With `data`, a DataFrame, array or AnnData, `path` only names it in messages."""

    path: str
    data: Any = None

    def __eq__(self, other: object) -> bool:
        """Tables in memory are equal only if they are one object."""
        return isinstance(other, Source) and self.path == other.path and self.data is other.data


@dataclass(frozen=True)
class Input:
    """One table, from one file or from several to stack. Only those under `tables` have a name."""

    name: str
    sources: list[Source]
    reading: Reading


def as_source(given: Any, mark: str = "") -> Source:
    """A path, or a table in memory under the name of its type and a `mark`."""
    if isinstance(given, str | os.PathLike):
        return Source(os.fspath(given))
    return Source(type(given).__name__ + mark, given)


def sources_among(values: Iterable[Any]) -> list[Source]:
    """The values that are sources, and the sources in those that are lists or inputs."""
    found: list[Any] = []
    for value in values:
        inner = value.sources if isinstance(value, Input) else value
        found += sources_among(inner) if isinstance(inner, list) else [inner]
    return [each for each in found if isinstance(each, Source)]


def files_in(path: str) -> list[Path]:
    """Every existing file that `path` stands for.

    That is the file itself, a matrix with its barcodes and features, or the parts of a Parquet
    folder at any depth.
    """
    place = Path(path)
    if place.is_dir() and (parts := parquet_parts(place)):
        return parts
    files = matrices_in(place) if place.is_dir() else [place]
    for matrix in [file for file in files if MTX_NAME.fullmatch(file.name)]:
        files += filter(None, (companion(matrix, "barcodes"), companion(matrix, "features")))
    return sorted({file for file in files if file.is_file()})


def parquet_parts(folder: Path) -> list[Path]:
    """The parts in a folder and its `key=value` folders, without hidden files and `_SUCCESS`."""
    parts = []
    for entry in sorted(folder.glob("[!._]*")):
        if entry.is_dir() and ("=" in entry.name or entry.name.isdigit()):
            parts += parquet_parts(entry)
        elif entry.is_file() and entry.suffix.lower() in (".parquet", ".parq", ".pq"):
            parts.append(entry)
    return parts


def matrices_in(folder: Path) -> list[Path]:
    """The Matrix Market files directly in a folder."""
    return sorted(file for file in folder.glob("[!.]*") if MTX_NAME.fullmatch(file.name))


def companion(matrix: Path, kind: str) -> Path | None:
    """The `barcodes` or `features` of a matrix, named like it: `A_matrix_1`, `A_barcodes_1`."""
    stem = MTX_NAME.sub(r"\1", matrix.name)
    before, found, after = stem.rpartition("matrix")
    around = [(before, after)] * bool(found) + [(stem + mark, "") for mark in ("_", ".", "")]
    words = ("features", "genes") if kind == "features" else (kind,)
    names = (
        start + word + end + ending
        for start, end in [*around, ("", "")]
        for word in words
        for ending in COMPANION_ENDINGS
    )
    return next((file for file in map(matrix.with_name, names) if file.is_file()), None)
