"""Warn when one variable's spread so outweighs the others' that it decides the clusters."""

import numpy as np

from clustory.analysis.numerics.matrices import variances
from clustory.records.base import Floats, Note
from clustory.records.prepared import Prepared
from clustory.settings.distance_table import DISTANCES

MIN_SHARE = 0.5  # of all the variance
MIN_LEAD = 9  # over the next largest variance: three times its standard deviation
UNIT_FREE_DISTANCES = ("gower", "jaccard")


def dominance_warnings(prepared: Prepared) -> list[Note]:
    """A warning if one measured variable holds most of the variance, and no other comes near."""
    steps = prepared.preparation
    if steps.scale == "zscore" or steps.distance in UNIT_FREE_DISTANCES:
        return []
    if len(prepared.variables) < 2:
        return []
    variance = variances(prepared.matrix)
    second, first = np.argsort(variance)[-2:]
    share = variance[first] / variance.sum()
    leads = share > MIN_SHARE and variance[first] > MIN_LEAD * variance[second] > 0
    if not leads or prepared.one_hot[first]:
        return []
    # Another distance need not follow the variance, so its coordinates must bear that out.
    if steps.coordinates and _r_squared(prepared.points, prepared.matrix[:, first]) < MIN_SHARE:
        return []
    name, percent = prepared.variables[first], f"{share:.0%}" if share < 0.99 else "over 99%"
    advice = (
        "To even out the amounts, set `transform: log1p`."
        if DISTANCES[steps.distance].amounts
        else "To give every variable the same weight, set `scale: zscore`."
    )
    text = (
        f"With `scale: {steps.scale}`, “{name}” holds {percent} of the variance, so it largely"
        f" decides the clusters by itself. {advice}"
    )
    return [Note("warning", text, [name])]


def _r_squared(points: Floats, variable: Floats) -> float:
    """The share of the points' variance that a regression on the variable accounts for."""
    covariances = (variable - variable.mean()) @ points / len(points)
    return float(covariances @ covariances / variable.var() / variances(points).sum())
