"""Records as JSON beside their arrays, and back. Their type annotations are the schema."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import GenericAlias
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import ConfigDict, TypeAdapter
from scipy.sparse import csr_array

Record = TypeVar("Record")


def encode(value: Any, keep: Callable[[np.ndarray], str], indent: int | None = None) -> str:
    """JSON text, in which each array stands as the name that `keep` gives it."""

    def plain(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            return keep(part)
        if isinstance(part, csr_array):
            return [part.data, part.indices, part.indptr, part.shape]
        if is_dataclass(part):
            return {f.metadata.get("alias", f.name): getattr(part, f.name) for f in fields(part)}
        return part.item()  # a NumPy scalar

    return json.dumps(value, default=plain, indent=indent)


def decode(text: str, kind: Any, fetch: Callable[[str], np.ndarray], strict: bool = False) -> Any:
    """The value of type `kind` that `encode` was given. `fetch` gives an array by its name.

    Raises:
        pydantic.ValidationError: The text lacks a key, has an unknown one, or has a wrong type.
    """

    def array(stored: Any) -> Any:
        if isinstance(stored, str):
            return fetch(stored)
        *parts, shape = stored
        return csr_array(tuple(map(fetch, parts)), shape=tuple(shape))

    return _adapter(kind).validate_json(f"[{text}]", context=array, strict=strict)[0]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # A dataclass takes its config only from what holds it.
    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid"))


def type_of(record: Any) -> Any:
    """The type of a record, or of a list of them."""
    if isinstance(record, list):
        return GenericAlias(list, type(record[0]) if record else object)
    return type(record)


def as_if_stored(record: Record) -> Record:
    """The record as a later job would load it, with read-only, contiguous arrays.

    An array's layout can change the last bits of a sum, so one process must use the same.
    """
    arrays: dict[str, np.ndarray] = {}

    def keep(array: np.ndarray) -> str:
        view = (array if array.flags.f_contiguous else np.ascontiguousarray(array)).view()
        view.flags.writeable = False
        arrays[name := str(len(arrays))] = view
        return name

    return cast(Record, decode(encode(record, keep), type_of(record), arrays.__getitem__))
