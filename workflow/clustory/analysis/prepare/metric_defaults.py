"""What each `auto` comes to for a distance other than the Euclidean, and what it refuses."""

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.prepare import auto_settings, transforms
from clustory.errors import UserError, listed
from clustory.records.base import Choice, Flags, Floats
from clustory.settings.distance_table import DISTANCES, distance_name, takes_values_as_measured

# Whole numbers are sequencing reads if their median total is this high. Their depth matters if
# the highest total is this many times the lowest.
MIN_READS, UNEQUAL_DEPTH = 1000, 1.5
ZEROS_OF_ABUNDANCES = 1 / 3


def choose_missing(distance: str, unknown: int) -> Choice | None:
    """None leaves the choice to the values, here and below. `unknown` counts the missing ones."""
    if DISTANCES[distance].mixed and unknown:
        return Choice(
            "missing",
            "pairwise",
            f"{distance_name(distance)}'s distance skips what either of a pair lacks",
        )
    return None


def choose_transform(distance: str, values: Matrix) -> Choice | None:
    """`values` are the table's own."""
    if (for_reads := DISTANCES[distance].for_reads) and _are_reads_at_several_depths(values):
        reason = "the values look like reads, whose unequal totals would decide the distances"
        return Choice("transform", for_reads, reason)
    if distance == "euclidean" or (
        DISTANCES[distance].angular and values.shape[1] >= auto_settings.WIDE_VARIABLES
    ):
        return None
    reason = f"the {distance_name(distance)} distance is defined on the values as they are"
    return Choice("transform", "none", reason)


def _are_reads_at_several_depths(values: Matrix) -> bool:
    totals = transforms.totals_of(values)
    if (auto_settings.sample_of(values) % 1 > 0).any() or np.median(totals) < MIN_READS:
        return False
    return bool(totals.max() > UNEQUAL_DEPTH * totals[totals > 0].min())


def choose_top_variables(distance: str) -> Choice | None:
    """Rare variables count in some distances, and variances in different units cannot be ranked."""
    if not takes_values_as_measured(distance):
        return None
    reason = f"the {distance_name(distance)} distance is defined on all variables"
    return Choice("top_variables", None, reason)


def choose_scale(distance: str, matrix: Matrix, low: Floats, for_euclidean: Choice) -> Choice:
    """`matrix` holds the kept variables, from `low` up. Otherwise they get `for_euclidean`."""
    name = distance_name(distance)
    if DISTANCES[distance].amounts:
        return Choice("scale", "none", f"the {name} distance needs amounts, with 0 for absent")
    if DISTANCES[distance].mixed and len(low):
        reason = f"{name}'s distance divides each variable by its range, whatever its scale"
        return Choice("scale", "zscore", reason)
    if DISTANCES[distance].angular and len(low):
        zeros = 1 - matrices.row_sums(matrix)[1].mean() / len(low) if low.min() == 0 else 0
        if for_euclidean.value == "center" or zeros > ZEROS_OF_ABUNDANCES:
            reason = f"the variables share a unit, and centring would change the {name} distance"
            return Choice("scale", "none", reason)
    return for_euclidean


def constants_that_count(distance: str, low: Floats) -> Flags:
    """Which variables, if constant at `low`, would still change the distances."""
    which = DISTANCES[distance].constants
    return np.asarray(low != 0) if which == "nonzero" else np.full(len(low), which == "all")


def refuse_unsuitable(distance: str, low: Floats, names: list[str], categorical: list[str]) -> None:
    """Stop if the distance is not defined on categories, or on each variable's least value."""
    if categorical and not DISTANCES[distance].categories:
        raise UserError(
            f"the {distance_name(distance)} distance is not defined on categories, such as"
            f" {listed(categorical)}. Set `distance: gower`, or list them under `annotations`."
        )
    if DISTANCES[distance].amounts and (negative := low < 0).any():
        raise UserError(
            f"the {distance_name(distance)} distance needs amounts of 0 or more, and"
            f" {listed([names[column] for column in np.flatnonzero(negative)])} would give it"
            " negative ones. Use the raw amounts with `transform: auto`, or another `distance`."
        )
