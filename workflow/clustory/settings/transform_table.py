"""The values of the setting `transform`. A new one is a function and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustory.records.base import Floats


@dataclass(frozen=True)
class TransformSpec:
    """What a transform does, in the order of its fields, and what it can be given."""

    description: str  # completes "Values were transformed to"
    function: Callable[[Floats], Floats] | None = None  # of each value, and the last step
    total: float | Literal["median"] | None = None  # each row is first scaled to this total
    cofactors: bool = False  # each variable is first divided by its typical size
    # In place of all that, the function of its name in analysis/prepare/transforms.py gets rows.
    whole_rows: bool = False
    logs: bool = False  # it takes logs, so no value may be negative

    @property
    def uses_totals(self) -> bool:
        """Whether it needs all of a row's variables, none of them negative."""
        return self.whole_rows or self.total is not None

    @property
    def of_zero(self) -> float:
        """What `function` makes of 0. Unless that is finite, zeros are refused."""
        with np.errstate(all="ignore"):
            return float(self.function(np.zeros(1))[0]) if self.function else 0.0

    @property
    def keeps_zeros(self) -> bool:
        """Whether a sparse table can stay sparse."""
        return not self.whole_rows and self.of_zero == 0


TRANSFORMS = {
    "none": TransformSpec("themselves"),
    "log1p": TransformSpec("log(1 + x)", np.log1p, logs=True),
    "logcpm": TransformSpec("log(1 + counts per million)", np.log1p, total=1e6, logs=True),
    "log2": TransformSpec("log2(x)", np.log2, logs=True),
    "lognorm": TransformSpec(
        "log(1 + x), after scaling each observation to the median total",
        np.log1p,
        total="median",
        logs=True,
    ),
    "vst": TransformSpec(
        "a scale of stable variance, from a negative binomial fit of dispersion to mean",
        whole_rows=True,
        logs=True,
    ),
    "clr": TransformSpec("centred log-ratios", whole_rows=True, logs=True),
    "hellinger": TransformSpec(
        "the square root of their share of the observation's total", np.sqrt, total=1.0
    ),
    "proportions": TransformSpec("their share of the observation's total", total=1.0),
    "arcsinh": TransformSpec(
        "arcsinh(x / c), where c is the variable's typical size", np.arcsinh, cofactors=True
    ),
}
