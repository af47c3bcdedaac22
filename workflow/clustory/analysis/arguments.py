"""Checks on the arguments of the functions that people call themselves.

Arrays are checked here. Every other value is left to the Pydantic type of its setting.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from clustory.analysis.numerics import matrices
from clustory.errors import SettingsError, UserError, listed, nearest
from clustory.records.base import Floats
from clustory.settings.mistakes import mistakes_in, wrong_value

Model = TypeVar("Model", bound=BaseModel)


def as_points(
    values: Any, name: str = "points", fewest_rows: int = 2, single: bool = False
) -> Floats:
    """An array or DataFrame as finite float64, observations by variables. It is not copied.

    With `single`, a float32 array stays so.
    """
    if hasattr(values, "toarray"):
        raise UserError(f"{name} is sparse. Pass {name}.toarray(), or use clustory.analyse.")
    if isinstance(values, pd.DataFrame):
        if text := [column for column, kind in values.dtypes.items() if kind.kind not in "biuf"]:
            raise UserError(f"{name} has columns that are not numbers: {listed(text)}. Drop them.")
        values = np.ascontiguousarray(values.to_numpy(dtype=float, na_value=np.nan))
    try:
        is_single = single and getattr(values, "dtype", None) == np.float32
        points = np.asarray(values, dtype=np.float32 if is_single else float)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must hold only numbers ({error}).") from None
    if points.ndim != 2 or len(points) < fewest_rows or not points.shape[1]:
        raise UserError(
            f"{name} must be observations by variables, with at least {fewest_rows} rows and one"
            f" column, but its shape is {points.shape}."
        )
    if not all(np.isfinite(points[rows]).all() for rows in matrices.row_blocks(points)):
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise UserError(
            f"{name} holds {points[row, column]} in row {row}, column {column} (counting from 0)."
            " Fill or drop missing values first, as prepare() does."
        )
    return points


def as_labels(values: Any, name: str) -> np.ndarray:
    """A list, array, Series or one-column DataFrame of labels, as a one-dimensional array."""
    labels = np.asarray(values)
    labels = labels[:, 0] if labels.ndim == 2 and labels.shape[1] == 1 else labels
    if labels.ndim != 1 or len(labels) < 2:
        raise UserError(f"{name} must hold a label for each observation, not shape {labels.shape}.")
    if labels.dtype.kind in "iub":
        return labels
    codes: np.ndarray = pd.factorize(labels)[0]
    if codes.min() < 0:
        raise UserError(f"{name} has no label in row {codes.argmin()} (counting from 0). Drop it.")
    return codes


def check_kind(name: str, value: object, kind: type, maker: str) -> None:
    """Refuse anything but the record that the function `maker` returns."""
    if not isinstance(value, kind):
        raise UserError(f"{name} must be what {maker}() returns, not a {type(value).__name__}.")


def check_same_rows(**arrays: Any) -> None:
    """Refuse arguments that describe different numbers of observations."""
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array):,}" for name, array in arrays.items())
        raise UserError(f"the arguments must have a row for each observation, but {lengths}.")


def check_one_of(name: str, value: object, allowed: Collection[str]) -> None:
    """Refuse any other value, and name those allowed."""
    if not isinstance(value, str) or value not in allowed:
        guess = nearest(str(value), allowed)
        hint = f" Did you mean '{guess}'?" if guess else ""
        raise UserError(f"{name} is {value!r}, but should be one of {', '.join(allowed)}.{hint}")


@lru_cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def check(kind: Any, /, **values: Any) -> None:
    """Refuse any of these arguments that is not of a setting's type: `check(Count, k=k)`."""
    for name, value in values.items():
        if get_origin(kind) is Literal:
            check_one_of(name, value, get_args(kind))
        plain = value.item() if isinstance(value, np.generic) else value
        try:
            _adapter(kind).validate_python(plain, strict=True)
        except ValidationError as error:
            raise UserError(wrong_value(name, error.errors())) from None


def check_whole(name: str, value: Any, least: int) -> None:
    """As `check`, for a whole number whose name need not be an identifier, such as `--cores`."""
    check(Annotated[int, Field(ge=least)], **{name: value})


def as_settings(section: type[Model], /, **values: Any) -> Model:
    """The arguments as that section of the settings, which also checks that they go together."""
    for name, value in values.items():
        if get_origin(kind := section.model_fields[name].annotation) is Literal:
            check_one_of(name, value, get_args(kind))
        if isinstance(value, np.ndarray | pd.Index | pd.Series | set):
            values[name] = list(value)
    try:
        return section(**values)
    except ValidationError as error:
        raise SettingsError(mistakes_in(error, lambda keys: keys)) from None
