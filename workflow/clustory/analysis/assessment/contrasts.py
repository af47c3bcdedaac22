"""Pairs of clusters against each other, by the markers' effect sizes."""

import numpy as np

from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.assessment.markers import profile_clusters
from clustory.errors import UserError, listed
from clustory.records.answers import Clusterings
from clustory.records.assessment import Contrast
from clustory.records.base import Flags
from clustory.records.data import Table
from clustory.records.prepared import Prepared


def contrast_clusters(
    table: Table, prepared: Prepared, named: Clusterings, pairs: list[list[str]], threads: int = 1
) -> list[Contrast]:
    """Each pair has two numbers or names. A name stands for all the clusters that have it."""
    values, found = MarkerValues(table, prepared), []
    for pair in pairs:
        (a, in_a), (b, in_b) = (_members(named, typed) for typed in pair)
        if (in_a & in_b).any():
            raise UserError(f"`contrasts` compares {a} with {b}, which share their members.")
        found.append(Contrast(a, b, profile_clusters(values, in_a + 2 * in_b, threads)))
    return found


def _members(named: Clusterings, typed: str) -> tuple[str, Flags]:
    """The cluster as it is spelt, and its rows."""
    if typed in named.keys:
        return typed, named.selected.labels == named.keys[typed] + 1
    numbers = [n for n, name in enumerate(named.names, 1) if name.casefold() == typed.casefold()]
    if not numbers:
        known = listed(list(dict.fromkeys(named.names)), 20)
        raise UserError(f"`contrasts` names {typed}, but the clusters are {known}.")
    return named.names[numbers[0] - 1], np.isin(named.selected.labels, numbers)
