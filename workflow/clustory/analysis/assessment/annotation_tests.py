"""Annotations against the partitions and the leading components.

Annotations did not make the clusters, so unlike the variables they may be tested.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np
import scipy

from clustory.analysis.assessment.independence import Link, cramers_v, rank_eta, spearman
from clustory.analysis.assessment.permanova import Products, partial_tests
from clustory.analysis.numerics import designs
from clustory.errors import listed
from clustory.records.answers import Partition
from clustory.records.associations import LEVEL, Association, Associations
from clustory.records.base import Floats, Ints, Note
from clustory.records.data import Annotation

LEADING_COMPONENTS = 5
NEGLIGIBLE_REMOVAL = 0.02  # of the degrees of freedom; it changes a statistic by as little
STRONG_EFFECT = 0.3
TECHNICAL = re.compile(
    r"(?<![a-z])(batch|plate|lane|run|flow.?cell|chip|slide|array|instrument|machine|operator"
    r"|technician|lab|site|cent(er|re)|study|kit|lot|library|sequencer|date)(?![a-z])"
)


def associate(
    partitions: list[Partition],
    selected: str,
    scores: Floats,
    annotations: Sequence[Annotation],
    seed: int = 0,
    axis: str = "PC",
    removed: Sequence[Annotation] = (),
    derived: Collection[str] = (),
) -> Associations:
    """Test each annotation against each partition and leading component.

    `selected` names one of the `partitions`, and `scores` is observations by components,
    whose names start with `axis`. The effects of `removed` were taken out of the data, which p
    allows for. The annotations named in `derived` get an effect size and no p.
    """
    groupings = {partition.name: partition.labels for partition in partitions}
    components = {
        f"{axis}{i + 1}": column for i, column in enumerate(scores.T[:LEADING_COMPONENTS])
    }
    testable = [annotation for annotation in annotations if designs.is_testable(annotation)]
    # Annotations that say the same are tested once, and count once in the adjustment.
    first_with: dict[bytes, str] = {}
    representative = {
        each.name: first_with.setdefault(_pattern(each), each.name) for each in testable
    }
    distinct = [each for each in testable if representative[each.name] == each.name]
    untested = {representative[name] for name in derived}
    families = {
        name: _adjust(_test_family(distinct, target, name in groupings, removed, seed), untested)
        for name, target in (groupings | components).items()
    }
    # The labels under `use` are a partition too, and are not tested against themselves.
    own = {
        each.name: each.options["annotation"] for each in partitions if "annotation" in each.options
    }
    known = {each.name: int(designs.known(each).sum()) for each in distinct}
    found = [
        Association(annotation, target, *family[first], known[first])
        for annotation, first in representative.items()
        for target, family in families.items()
        if first in family and own.get(target) != annotation
    ]
    notes = []
    if skipped := [each.name for each in annotations if each.name not in representative]:
        text = "Annotations with one value, or a different one for most rows, were not tested."
        notes.append(Note("adjusted", text, skipped))
    if computed := [name for name, first in representative.items() if first in untested]:
        notes.append(Note("adjusted", derived_sentence(computed), computed))
    return Associations(found, _batch_effects(found, selected, axis), notes, computed)


def derived_sentence(names: list[str]) -> str:
    """Why these annotations have no p."""
    return (
        f"No p is given for {listed([f'“{name}”' for name in names])}, which can be computed from"
        " the analysed values and could follow their clusters even in pure noise."
    )


def allows_for(removed: Sequence[Annotation], rows: int) -> bool:
    """Whether the removal is large enough to need a partial test."""
    used = sum(len(each.levels) - 1 if each.levels else 1 for each in removed)
    return used > NEGLIGIBLE_REMOVAL * rows


def _pattern(annotation: Annotation) -> bytes:
    """Equal for two annotations that differ only in their levels' names or in their unit."""
    known = designs.known(annotation)
    _, first, order = np.unique(annotation.values[known], return_index=True, return_inverse=True)
    codes = first[order] if annotation.levels else -1 - order
    return blake2b(known.tobytes() + codes.tobytes()).digest()


def _test_family(
    annotations: list[Annotation],
    target: np.ndarray,
    is_grouping: bool,
    removed: Sequence[Annotation],
    seed: int,
) -> dict[str, Link]:
    """Each annotation's link to one partition or component.

    A removal ties the rows of a level to each other, as it mirrors those of a pair. So p then comes
    from a partial test of the same ranks or indicators, with `removed` held constant.
    """
    links = {
        each.name: link for each in annotations if (link := _test(each, target, is_grouping, seed))
    }
    if not links or not allows_for(removed, len(target)):
        return links
    levels = [*map(str, range(target.max() + 1))] if is_grouping else None
    columns = designs.standardised([_as_ranks(Annotation("", target, levels))], len(target))
    ranked = [_as_ranks(each) for each in annotations if each.name in links]
    partial = partial_tests(Products(designs.basis_of(columns), True), ranked, removed, seed)
    return {name: replace(links[name], p=test.p, smallest_p=0) for name, test in partial.items()}


def _as_ranks(annotation: Annotation) -> Annotation:
    if annotation.levels:
        return annotation
    return replace(annotation, values=scipy.stats.rankdata(annotation.values, nan_policy="omit"))


def _adjust(
    links: dict[str, Link], untested: set[str]
) -> dict[str, tuple[str, float, float, float]]:
    """Each link's measure, effect, p and adjusted p.

    As Tarone proposed, a test that could never be significant does not count against the others.
    """
    p = np.array([np.nan if name in untested else link.p for name, link in links.items()])
    counts = np.array([link.smallest_p < LEVEL for link in links.values()], bool)
    adjusted = p.copy()
    for family in (~np.isnan(p), ~np.isnan(p) & counts):
        adjusted[family] = scipy.stats.false_discovery_control(p[family])
    return {
        name: (link.measure, link.effect, float(own), float(q))
        for (name, link), own, q in zip(links.items(), p, adjusted, strict=True)
    }


def _test(annotation: Annotation, target: np.ndarray, is_grouping: bool, seed: int) -> Link | None:
    known = designs.known(annotation)
    values, target = annotation.values[known], target[known]
    if target.min() == target.max():
        return None
    if annotation.levels is None and is_grouping:
        return rank_eta(_renumber(target), values, seed)
    if annotation.levels is None:
        return spearman(values, target, seed)
    if is_grouping:
        return cramers_v(_renumber(values), _renumber(target), seed)
    return rank_eta(_renumber(values), target, seed)


def _renumber(labels: Ints) -> Ints:
    return np.asarray(np.cumsum(np.bincount(labels) > 0)[labels])


def leading_targets(selected: str, axis: str) -> dict[str, str]:
    """The clusters and the first two axes, each with its words in a sentence."""
    return {selected: "the clusters"} | {f"{axis}{n}": f"{axis}{n}" for n in (1, 2)}


def _batch_effects(associations: list[Association], selected: str, axis: str) -> list[str]:
    watched = leading_targets(selected, axis)
    followers: dict[str, list[str]] = {}
    for found in associations:
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", found.annotation).lower()
        strong = found.p_adjusted < LEVEL and found.effect >= STRONG_EFFECT
        if TECHNICAL.search(words) and strong and found.target in watched:
            followers.setdefault(found.annotation, []).append(watched[found.target])
    return [
        f"“{name}” is linked to {' and '.join(targets)}. If it records how the data were collected,"
        " this is a batch effect: the structure may come from the processing, not from what was"
        " studied."
        for name, targets in followers.items()
    ]
