"""Records on disk: a folder for each, with its arrays as .npy and the rest as JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from clustory.analysis.numerics.parallel import in_threads
from clustory.errors import UserError
from clustory.files import atomic_write
from clustory.pipeline.folder import FORMAT
from clustory.records.encoding import decode, encode


def save(folder: Path, record: object, threads: int = 1) -> None:
    """Save a record, or lists and dicts of them."""
    with atomic_write(folder) as partial:
        partial.mkdir()
        arrays: list[np.ndarray] = []
        content = {"format": FORMAT, "record": encode(record, arrays)}

        def write(position: int) -> None:
            np.save(partial / f"{position}.npy", arrays[position], allow_pickle=False)

        in_threads(write, range(len(arrays)), threads)
        (partial / "record.json").write_text(json.dumps(content), encoding="utf-8")


def load(folder: Path) -> Any:
    """What `save` wrote. Arrays are read-only, and cost nothing until they are used."""
    content = json.loads((folder / "record.json").read_text(encoding="utf-8"))
    if content["format"] != FORMAT:
        raise UserError(f"{folder} is from another version of clustory. Delete it, and run again.")

    def array_at(position: int) -> np.ndarray:
        return np.asarray(np.load(folder / f"{position}.npy", mmap_mode="r"))

    return decode(content["record"], array_at)
