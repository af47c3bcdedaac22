"""How far two ways of grouping the same observations agree."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clustory.analysis.arguments import as_labels, check_same_rows
from clustory.analysis.numerics import designs
from clustory.records.answers import Clusterings
from clustory.records.associations import LEVEL, Agreement, Agreements, Association
from clustory.records.base import Ints, Note
from clustory.records.data import Annotation

MAX_PAIRED_ANNOTATIONS = 24


def rand_indices(a: ArrayLike, b: ArrayLike) -> tuple[float, float]:
    """The Rand index, and the index adjusted for chance.

    Args:
        a, b: A label for each observation, as numbers or text, with none missing.
    """
    a, b = as_labels(a, "a"), as_labels(b, "b")
    check_same_rows(a=a, b=b)
    # scikit-learn gives the same, and takes 4 to 20 times as long.
    codes_a, codes_b = pd.factorize(a)[0], pd.factorize(b)[0]
    rows = len(codes_a)
    in_a, in_b, in_both = map(_pairs_together, (codes_a, codes_b, codes_a * rows + codes_b))
    pairs, disputed = math.comb(rows, 2), in_a + in_b - 2 * in_both
    by_chance = in_a * (pairs - in_b) + in_b * (pairs - in_a)
    return 1 - disputed / pairs, 1 - disputed * pairs / by_chance if disputed else 1.0


def _pairs_together(labels: Ints) -> int:
    sizes = np.unique(labels, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def agreements(groupings: Mapping[str, Ints]) -> list[Agreement]:
    """Every pair, on the observations that both have labelled; a missing label is negative.

    Two groupings that both put all together, or all apart, would agree fully and say nothing.
    """
    found = []
    for (name_a, a), (name_b, b) in combinations(groupings.items(), 2):
        both = (a >= 0) & (b >= 0)
        if both.sum() < 2:
            continue
        rand, adjusted = rand_indices(a[both], b[both])
        if rand < 1 or 1 < len(np.unique(a[both])) < both.sum():
            found.append(Agreement(name_a, name_b, rand, adjusted))
    return found


def name_among(annotation: str, partitions: Collection[str]) -> str:
    """An annotation's name in a pair, which is never that of a partition."""
    return annotation + " (annotation)" * (annotation in partitions)


def compare_groupings(
    clusterings: Clusterings, annotations: Sequence[Annotation], tests: Sequence[Association]
) -> Agreements:
    """The Rand indices of each two partitions and categorical annotations.

    Pairs of annotations grow with their square, so only those that `tests` link best to the
    selected partition are paired up.
    """
    partitions = {each.name: each.labels for each in clusterings.partitions}
    categorical = {
        each.name: each
        for each in annotations
        if each.levels and len(np.unique(each.values[designs.known(each)])) > 1
    }
    for each in clusterings.partitions:  # the labels under `use` are a partition too
        for own in (a for a in annotations if a.name == each.options.get("annotation")):
            partitions[each.name] = np.where(designs.known(own), each.labels, -1)
            categorical.pop(own.name, None)
    links = (each for each in tests if each.target == clusterings.selected.name)
    strength = {link.annotation: (link.p_adjusted < LEVEL, link.effect) for link in links}
    ranked = sorted(categorical, key=lambda name: strength.get(name, (False, -1)), reverse=True)
    unpaired = ranked[MAX_PAIRED_ANNOTATIONS:]
    paired, pairs = dict(partitions), []
    for annotation in categorical.values():
        name = name_among(annotation.name, partitions)
        if annotation.name in unpaired:
            for partition, labels in partitions.items():
                pairs += agreements({partition: labels, name: annotation.values})
        else:
            paired[name] = annotation.values
    text = (
        f"Only the {MAX_PAIRED_ANNOTATIONS} categorical annotations that follow the clusters most"
        " closely were compared with each other. All were compared with the partitions."
    )
    notes = [Note("approximated", text, unpaired)] if unpaired else []
    return Agreements(agreements(paired) + pairs, notes)
