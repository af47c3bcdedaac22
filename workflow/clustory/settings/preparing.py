"""The settings that turn a table into the matrix that is analysed."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from clustory.errors import UserError
from clustory.settings.base import Count, Names, Positive, Section
from clustory.settings.distance_table import DISTANCES
from clustory.settings.transform_table import TRANSFORMS
from clustory.wording import joined

Missing = Literal["auto", "median", "neighbours", "low", "pairwise", "drop", "error"]
Scale = Literal["auto", "zscore", "center", "robust", "rows", "none"]
if TYPE_CHECKING:  # a type checker cannot read the tables
    Transform = str
    Distance = str
else:
    Transform = Literal["auto", *TRANSFORMS]
    Distance = Literal[*DISTANCES]


class Preparing(Section):
    """The steps from the table to the matrix that is analysed. `auto` follows the values."""

    missing: Missing = "auto"
    """Fill with the variable's median, from similar observations or with a low value; or don't."""
    min_total: Literal["auto"] | Positive | None = "auto"
    """Set aside observations whose values sum to less, such as a failed library. `null`: none."""
    transform: Transform = "auto"
    """For counts `lognorm`, `logcpm` or `vst`; for compositions `clr` or `hellinger`."""
    transform_only: Names = []
    """The variables that `log1p`, `log2` or `arcsinh` applies to, by exact name. By default all."""
    top_variables: Literal["auto"] | Count | None = "auto"
    """Keep those that vary most after the transform. `auto` keeps 2,000, and `null` all."""
    scale: Scale = "auto"
    """`zscore` and `robust` (median and IQR) scale each variable, `rows` each observation."""
    category_weight: Positive | None = None
    """What a categorical column's 0 and 1 are multiplied by. By default it follows `scale`."""
    remove: Names = []
    """Annotations whose effect is taken out before the analysis, such as a batch."""
    distance: Distance = "euclidean"
    """How unlike two observations are. With `precomputed`, `path` is a matrix of distances."""

    @model_validator(mode="after")
    def _transform_takes_variables(self) -> Self:
        able = [name for name, spec in TRANSFORMS.items() if spec.function and not spec.uses_totals]
        if self.transform_only and self.transform not in able:
            raise UserError(
                f"transform_only needs transform to be {joined(able, 'or')}, not {self.transform}."
            )
        return self

    @model_validator(mode="after")
    def _distance_can_follow(self) -> Self:
        distance, transform, scale = self.distance, self.transform, self.scale
        if self.missing == "pairwise" and not DISTANCES[distance].mixed:
            able = joined([name for name, spec in DISTANCES.items() if spec.mixed], "or")
            raise UserError(f"missing: pairwise needs distance to be {able}, not {distance}.")
        if DISTANCES[distance].amounts and scale not in ("auto", "none"):
            raise UserError(
                f"distance: {distance} needs amounts of 0 or more, and scale: {scale} gives"
                " negative ones. Set scale to auto or none."
            )
        if DISTANCES[distance].amounts and transform != "auto" and TRANSFORMS[transform].whole_rows:
            raise UserError(
                f"distance: {distance} needs 0 for what is absent, and transform: {transform}"
                " leaves no zeros. Set transform to auto, or distance to euclidean."
            )
        if distance == "precomputed" and {transform, scale} - {"auto", "none"}:
            raise UserError(
                "a precomputed matrix has no variables to transform or scale. Set transform and"
                " scale to auto."
            )
        return self
