"""How far two ways of grouping the same observations agree."""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from clustory.analysis.arguments import as_labels, check_same_rows
from clustory.records.base import Ints
from clustory.records.comparison import Agreement


def rand_indices(a: ArrayLike, b: ArrayLike) -> tuple[float, float]:
    """The Rand index, and the index adjusted for chance.

    Args:
        a, b: A label for each observation, as numbers or text, with none missing.
    """
    a, b = as_labels(a, "a"), as_labels(b, "b")
    check_same_rows(a=a, b=b)
    # scikit-learn gives the same, but takes longer to import than a small table takes to analyse.
    a, b = (np.unique(labels, return_inverse=True)[1] for labels in (a, b))
    in_a, in_b, in_both = map(_pairs_together, (a, b, a * len(b) + b))
    pairs, disputed = math.comb(len(a), 2), in_a + in_b - 2 * in_both
    by_chance = in_a * (pairs - in_b) + in_b * (pairs - in_a)
    return 1 - disputed / pairs, 1 - disputed * pairs / by_chance if disputed else 1.0


def _pairs_together(labels: Ints) -> int:
    sizes = np.unique(labels, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def agreements(groupings: Mapping[str, Ints]) -> list[Agreement]:
    """Every pair, on the observations that both have labelled; a missing label is negative."""
    found = []
    for (name_a, a), (name_b, b) in combinations(groupings.items(), 2):
        both = (a >= 0) & (b >= 0)
        if both.sum() >= 2:
            found.append(Agreement(name_a, name_b, *rand_indices(a[both], b[both])))
    return found
