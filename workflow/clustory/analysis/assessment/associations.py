"""Annotations against the partitions and the leading components.

Annotations did not make the clusters, so unlike the variables they may be tested.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from clustory.analysis.agreement import agreements
from clustory.analysis.assessment.independence import Link, cramers_v, rank_eta, spearman
from clustory.analysis.numerics import designs
from clustory.records.answers import Partition
from clustory.records.base import Floats, Ints, Note
from clustory.records.comparison import LEVEL, Agreement, Association, Comparison
from clustory.records.data import Annotation

LEADING_COMPONENTS = 5
FEWEST_VALUES = 4
MOST_PAIRED_ANNOTATIONS = 24  # as many as the agreement figure can show
STRONG_EFFECT = 0.3
TECHNICAL = re.compile(
    r"(?<![a-z])(batch|plate|lane|run|flow.?cell|chip|slide|array|instrument|machine|operator"
    r"|technician|lab|site|cent(er|re)|study|kit|lot|library|sequencer|date)(?![a-z])"
)


def compare(
    partitions: list[Partition],
    recommended: str,
    scores: Floats,
    annotations: Sequence[Annotation],
    seed: int = 0,
    axis: str = "PC",
    tested: Sequence[Annotation] | None = None,
) -> Comparison:
    """Test each annotation against each partition and leading component, and compare groupings.

    `recommended` names one of the `partitions`, and `scores` is observations by components,
    whose names start with `axis`. If only some annotations may be tested, `tested` lists them.
    """
    tested = annotations if tested is None else tested
    groupings = {partition.name: partition.labels for partition in partitions}
    components = {
        f"{axis}{i + 1}": column for i, column in enumerate(scores.T[:LEADING_COMPONENTS])
    }
    testable = [annotation for annotation in tested if is_testable(annotation)]
    first_with: dict[bytes, str] = {}
    questions = {each.name: first_with.setdefault(_pattern(each), each.name) for each in testable}
    asked = [each for each in testable if questions[each.name] == each.name]
    families = {
        name: _family(asked, target, name in groupings, seed)
        for name, target in (groupings | components).items()
    }
    # The labels under `use` are a partition too, and are not tested against themselves.
    own = {
        each.name: each.options["annotation"] for each in partitions if "annotation" in each.options
    }
    found = [
        Association(annotation, target, *family[question])
        for annotation, question in questions.items()
        for target, family in families.items()
        if question in family and own.get(target) != annotation
    ]
    links = [each for each in found if each.target == recommended]
    others = [each for each in annotations if each.name not in own.values()]
    for each in annotations:
        groupings |= {
            n: np.where(designs.known(each), groupings[n], -1) for n in own if own[n] == each.name
        }
    pairs, notes = _agreements(groupings, others, links)
    if skipped := [each.name for each in tested if each.name not in questions]:
        text = "Annotations with one value, or a different one for most rows, were not tested."
        notes.append(Note("adjusted", text, skipped))
    return Comparison(pairs, found, _batch_effects(found, recommended, axis), notes)


def is_testable(annotation: Annotation) -> bool:
    """Whether it has enough values, that vary, and that group the rows and do not name them."""
    values = annotation.values[designs.known(annotation)]
    distinct = len(np.unique(values))
    names_rows = annotation.levels is not None and distinct > len(values) / 2
    return len(values) >= FEWEST_VALUES and distinct > 1 and not names_rows


def _pattern(annotation: Annotation) -> bytes:
    """Equal for two annotations that differ only in their levels' names or in their unit."""
    known = designs.known(annotation)
    _, first, order = np.unique(annotation.values[known], return_index=True, return_inverse=True)
    codes = first[order] if annotation.levels else -1 - order
    return blake2b(known.tobytes() + codes.tobytes()).digest()


def _family(
    annotations: list[Annotation], target: np.ndarray, is_grouping: bool, seed: int
) -> dict[str, tuple[str, float, float, float]]:
    """Each annotation's measure, effect, p and adjusted p, for one partition or component.

    As Tarone proposed, a test that could never be significant does not count against the others.
    """
    links = {
        each.name: link for each in annotations if (link := _test(each, target, is_grouping, seed))
    }
    p = np.array([link.p for link in links.values()])
    counts = np.array([link.smallest_p < LEVEL for link in links.values()], bool)
    adjusted = benjamini_hochberg(p)
    adjusted[counts] = benjamini_hochberg(p[counts])
    return {
        name: (link.measure, link.effect, link.p, float(q))
        for (name, link), q in zip(links.items(), adjusted, strict=True)
    }


def _test(annotation: Annotation, target: np.ndarray, is_grouping: bool, seed: int) -> Link | None:
    known = designs.known(annotation)
    values, target = annotation.values[known], target[known]
    if target.min() == target.max():
        return None
    if annotation.levels is None and is_grouping:
        return rank_eta(_renumbered(target), values, seed)
    if annotation.levels is None:
        return spearman(values, target, seed)
    if is_grouping:
        return cramers_v(_renumbered(values), _renumbered(target), seed)
    return rank_eta(_renumbered(values), target, seed)


def _renumbered(labels: Ints) -> Ints:
    return np.asarray(np.cumsum(np.bincount(labels) > 0)[labels])


def _agreements(
    partitions: dict[str, Ints], annotations: Sequence[Annotation], links: list[Association]
) -> tuple[list[Agreement], list[Note]]:
    """Pairs of annotations grow with their square, so only the best linked are paired up."""
    strength = {link.annotation: (link.p_adjusted < LEVEL, link.effect) for link in links}
    categorical = [each for each in annotations if each.levels is not None]
    ranked = sorted(categorical, key=lambda a: strength.get(a.name, (False, -1)), reverse=True)
    unpaired = [each.name for each in ranked[MOST_PAIRED_ANNOTATIONS:]]
    paired, pairs = dict(partitions), []
    for each in categorical:
        name = each.name + (" (annotation)" if each.name in partitions else "")
        if each.name in unpaired:
            for partition, labels in partitions.items():
                pairs += agreements({partition: labels, name: each.values})
        else:
            paired[name] = each.values
    text = (
        f"Only the {MOST_PAIRED_ANNOTATIONS} categorical annotations that follow the clusters most"
        " closely were compared with each other. All were compared with the partitions."
    )
    return agreements(paired) + pairs, [Note("approximated", text, unpaired)] if unpaired else []


def benjamini_hochberg(p: Floats) -> Floats:
    """Each p, adjusted for the false discovery rate among them all."""
    order = np.argsort(-p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted


def leading_targets(recommended: str, axis: str) -> dict[str, str]:
    """The clusters and the first two axes, each with its words in a sentence."""
    return {recommended: "the clusters"} | {f"{axis}{n}": f"{axis}{n}" for n in (1, 2)}


def _batch_effects(associations: list[Association], recommended: str, axis: str) -> list[str]:
    watched = leading_targets(recommended, axis)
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
