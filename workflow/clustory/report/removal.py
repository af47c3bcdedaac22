"""The sentences on what `remove` took out, and on what it left."""

from collections.abc import Callable

import numpy as np

from clustory.analysis.numerics.labels import cross_table
from clustory.figures.number_formats import p_equals, percent
from clustory.figures.view import View
from clustory.records.associations import LEVEL
from clustory.records.data import Annotation
from clustory.wording import joined

HARMONY = "Korsunsky I et al. (2019), Nature Methods 16:1289-1296"


def removed_names(results: View) -> str:
    """All that is under `remove`, in quotes."""
    return joined([f"“{each.name}”" for each in results.prepared.removed])


def _corrected_locally(results: View) -> str:
    steps = results.prepared.clustered.preparation
    every = [steps, *(block.preparation for block in steps.blocks)]
    return joined(list(dict.fromkeys(f"“{each.name}”" for own in every for each in own.local)))


def removal_sentences(results: View) -> list[str]:
    """What was removed, how well its batches now mix, and whether the clusters still follow it."""
    if not (found := results.removal):
        return []
    sentences = [
        f"The mean effect of {removed_names(results)} was removed first. It held"
        f" {percent(found.share)} of the variance."
    ]
    if names := _corrected_locally(results):
        sentences.append(f"What was left of {names} was then corrected within each population.")
    sentences += [
        f"Now {percent(mixed)} of near neighbours differ in “{name}”, where full mixing would give"
        f" {percent(by_chance)}."
        for name, (mixed, by_chance) in found.mixing.items()
    ]
    sentences += filter(None, (_link_left(results, each) for each in results.prepared.removed))
    if results.prepared.variables:
        sentences.append("Markers and rules use the file's values, with that effect still in.")
    return sentences


def _link_left(results: View, column: Annotation) -> str:
    key = column.name, results.selected.name
    link = next((x for x in results.associations.tests if (x.annotation, x.target) == key), None)
    if not link or not link.p_adjusted < LEVEL:
        return ""
    example = ""
    if column.levels:
        known = column.values >= 0
        counts = cross_table(results.selected.labels[known], column.values[known] + 1)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        excess = (counts - expected) / np.sqrt(expected + 1)
        cluster, level = np.unravel_index(excess.argmax(), counts.shape)
        example = (
            f": {counts[cluster, level]:,} of the {counts[cluster].sum():,} in cluster"
            f" {cluster + 1} are “{column.levels[level]}”, against"
            f" {percent(counts[:, level].sum() / counts.sum())} of all"
        )
    return (
        f"The clusters still differ in “{column.name}” (adjusted {p_equals(link.p_adjusted)})"
        f"{example}. That is a real difference in make-up, or some of the effect is left."
    )


def removal_method(results: View, from_distances: bool) -> str:
    """The methods' sentence on the removal from the variables, or on that from the distances."""
    steps = results.prepared.preparation
    if not steps.effects or (steps.slopes is None) != from_distances:
        return ""
    start = f"The additive effect of {removed_names(results)} was removed by least squares from"
    if steps.coordinates and steps.coordinates.of_landmarks:
        return f"{start} the coordinates, and from any distances among the observations compared."
    if from_distances:
        return f"{start} Gower's centred matrix of these distances."
    return f"{start} each measured variable."


def local_method(results: View, cite: Callable[[str], str]) -> str:
    """The methods' sentence on the local correction, if there was one."""
    if not (names := _corrected_locally(results)):
        return ""
    return (
        f"The levels of {names} were then aligned within soft clusters of the leading components,"
        f" after Harmony {cite(HARMONY)}, but between nearest pairs of their centroids and with no"
        " diversity penalty. The variables were shifted accordingly."
    )
