"""Pydantic's complaints about the settings, as one line of advice for each mistake."""

import re
import typing
from collections.abc import Callable, Iterator, Mapping, Sized
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from clustory.errors import SettingsError, UserError, nearest
from clustory.settings import Dataset, Settings, TableSettings

Keys = tuple[str, ...]


def mistakes_in(error: ValidationError, as_written: Callable[[Keys], Keys]) -> list[str]:
    """`as_written` turns a dataset's setting into the place where the user gave it."""
    by_place: dict[Keys, list[ErrorDetails]] = {}
    for problem in error.errors():  # a value that may take several forms fails once for each
        by_place.setdefault(_place_of(problem), []).append(problem)
    lines = []
    for keys, problems in by_place.items():
        where = ".".join(as_written(keys))
        if problems[0]["type"] == "extra_forbidden":
            lines.append(f"{where} is not a setting. {_advice_on_unknown(keys)}")
        elif not (problems[0]["type"] == "missing" or keys[-1:] == ("path",)) or not _is_misspelt(
            keys, by_place
        ):
            lines.append(wrong_value(where, problems))
    return list(dict.fromkeys(lines))


def check_options(method: str, options: Mapping[str, Any]) -> None:
    """Refuse options that a method's section of the settings would refuse, and lists of them."""
    if wrong := [name for name, value in options.items() if isinstance(value, Sized)]:
        raise UserError(f"{wrong[0]} is {options[wrong[0]]!r}, but should be a single number.")
    if options and method not in sections_of(Dataset):
        raise UserError(f"{method} takes no options, so remove {', '.join(options)}.")
    try:
        if options:
            Settings.model_validate({"datasets": {method: {"path": method, method: options}}})
    except ValidationError as error:
        raise SettingsError(mistakes_in(error, lambda keys: keys[2:])) from None


def sections_of(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    """The fields that hold settings of their own."""
    return {
        name: kind
        for name, field in model.model_fields.items()
        for kind in (field.annotation, *typing.get_args(field.annotation))
        if isinstance(kind, type) and issubclass(kind, BaseModel)
    }


def _place_of(problem: ErrorDetails) -> Keys:
    """Without the positions in lists, and the names of the forms that Pydantic tried."""
    keys = tuple(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return keys
    known = set(_all_keys(Settings))
    is_named = [False, keys[:1] == ("datasets",), False, keys[2:3] == ("tables",)]
    return tuple(k for i, k in enumerate(keys) if k in known or any(is_named[i : i + 1]))


def _all_keys(model: type[BaseModel]) -> Iterator[str]:
    yield from model.model_fields
    for section in sections_of(model).values():
        yield from _all_keys(section)


def _is_misspelt(missing: Keys, places: Mapping[Keys, Any]) -> bool:
    """Then the line on the unknown key says it all."""
    beside = [keys[-1] for keys in places if keys[:-1] == missing[:-1] and keys != missing]
    return nearest(missing[-1], beside) is not None


def wrong_value(where: str, problems: list[ErrorDetails]) -> str:
    """What one value should have been, from Pydantic's complaints about it."""
    kind, value = problems[0]["type"], problems[0]["input"]
    if kind == "missing" or where == "datasets" or (where.endswith("path") and value == ""):
        needs = "a name, and under it a `path:`" if where == "datasets" else "the table's file"
        needs = "the tool's name" if where.endswith(".tool") else needs
        needs = "its column" if "survival." in where else needs
        return f"{where} is missing. Give {needs}."
    if kind in ("model_type", "dict_type"):
        return f"{where} should hold settings as `key: value`, not {value!r}."
    if isinstance(value, Mapping) and kind == "value_error":
        reason = problems[0]["msg"].removeprefix("Value error, ").rstrip(".")
        return f"{where}: {reason}." if where else f"{reason}."
    if isinstance(value, bool):
        return f"{where} is {value}. If that was a word, such as NO or on, put it in quotes."
    wanted = (re.sub(r"^.*?should |, unable to .*", "", each["msg"]) for each in problems)
    return f"{where} is {value!r}, but should {' or '.join(dict.fromkeys(wanted))}."


def _advice_on_unknown(keys: Keys) -> str:
    *parents, key = keys
    model: type[BaseModel] = Dataset if parents else Settings
    for section in parents[2:]:  # or else a position in a list, or a table's name
        model = sections_of(model).get(section, model)
    if key in Dataset.model_fields and model is TableSettings:
        return "It holds for all tables, so it belongs beside `tables`."
    if key in Dataset.model_fields and not parents:
        return "It belongs under a dataset's name, or under `defaults`."
    if key in Settings.model_fields and parents:
        return "It belongs at the top level."
    if guess := nearest(key, model.model_fields):
        return f"Did you mean '{guess}'?"
    if homes := [name for name, s in sections_of(model).items() if key in s.model_fields]:
        return f"It belongs under '{homes[0]}'."
    return f"The settings there are {', '.join(model.model_fields)}."
