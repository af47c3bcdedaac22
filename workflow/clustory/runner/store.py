"""Records on disk: a folder for each, with its arrays as .npy and the rest as JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import GenericAlias
from typing import Any, get_args

import numpy as np

from clustory.analysis.numerics import mapped
from clustory.errors import UserError
from clustory.files import atomic_write
from clustory.pipeline.folder import FORMAT
from clustory.records.encoding import decode, encode, type_of

RECORDS = "clustory.records."
_last_ids: list[list[str]] = []


def save(record: object, path: str | Path) -> None:
    """Save a record, or a list of them."""
    (kind,) = get_args(type_of(record)) or (type(record),)
    name = f"{kind.__module__}.{kind.__name__}".removeprefix(RECORDS) if record != [] else None
    header = {"format": FORMAT, "type": name, "list": isinstance(record, list)}
    with atomic_write(path) as folder:
        folder.mkdir()
        files: list[str] = []

        def keep(array: np.ndarray) -> str:
            files.append(f"{len(files)}.npy")
            mapped.save(array, folder / files[-1])
            return files[-1]

        (folder / "record.json").write_text(f"{json.dumps(header)}\n{encode(record, keep)}")


def load(path: str | Path | Sequence[str]) -> Any:
    """What `save` wrote, or a list for several paths. Arrays are read-only, and read when used."""
    if not isinstance(path, str | Path):
        return [load(each) for each in path]
    first_line, _, text = Path(path, "record.json").read_text().partition("\n")
    header = json.loads(first_line)
    if header["format"] != FORMAT:
        raise UserError(f"{path} is from another version of clustory. Delete it, and run again.")
    if header["type"] is None:
        return []
    module, name = header["type"].rsplit(".", 1)
    kind = getattr(import_module(RECORDS + module), name)
    record = decode(
        text,
        GenericAlias(list, kind) if header["list"] else kind,
        lambda file: np.asarray(np.load(Path(path, file), mmap_mode="r")),
    )
    if ids := getattr(record, "ids", None):
        # Several records name the same rows, and ten million names take 0.7 GB.
        _last_ids[:] = [_last_ids[0] if _last_ids == [ids] else ids]
        return replace(record, ids=_last_ids[0])
    return record


def load_by_name(inputs: Any) -> Callable[[str], Any]:
    """What loads a rule's input by its name, or gives None for one that this dataset lacks."""
    return lambda name: load(paths) if (paths := getattr(inputs, name)) else None
