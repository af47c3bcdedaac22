"""Add the candidates of every run to the partitions found so far, and choose among them all."""

from collections import Counter
from dataclasses import replace

import numpy as np

from clustory.analysis.k_search import FEW_SLICES
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.partitions.constructors import (
    SILHOUETTE_ROWS,
    derived,
    from_gaps,
    with_silhouettes,
)
from clustory.analysis.partitions.dominance import dominance_warnings
from clustory.analysis.partitions.levels import choose_levels, nest_again
from clustory.analysis.partitions.nesting import divide_within
from clustory.analysis.partitions.reasons import explain
from clustory.analysis.partitions.recommend import (
    Candidates,
    eligible,
    gather_candidates,
    recommend,
)
from clustory.analysis.partitions.sample import SAMPLED_ROWS, Sample, draw_sample, extend
from clustory.analysis.partitions.scores import agreements
from clustory.analysis.space import analysed_points, candidate_points
from clustory.errors import listed
from clustory.records.answers import DERIVED, Clusterings, Partition
from clustory.records.base import Floats, Ints, Note
from clustory.records.prepared import Prepared
from clustory.records.verdict import Verdict
from clustory.wording import counted

REPORTED_MIXTURES, SAME_CLUSTERS = 2, 0.9  # the second is an adjusted Rand index


def choose(
    prepared: Prepared,
    scores: Floats,
    space: str | int,
    verdict: Verdict,
    found: list[Partition],
    fixed: list[str],
    ks: list[int],
    threads: int = 1,
) -> Clusterings:
    """The partitions to report, the recommended one, and the levels that nest with it.

    Args:
        prepared: The matrix that was analysed.
        scores: Its principal components, observations by components.
        space: The setting of that name.
        verdict: Unless the user set k, no recommended cluster straddles two of its groups.
        found: Partitions of all observations, which are reported. Only k-means competes at any k.
        fixed: The names of those among them whose k the user set.
        ks: The numbers of clusters that the user set for every method.
        threads: The result does not depend on it.
    """
    points = candidate_points(prepared.points, scores, space)
    groups = np.ones(len(points), np.int32) if verdict.groups is None else verdict.groups
    given = found + ([] if verdict.groups is None else [from_gaps(groups)])
    sample = draw_sample(points, groups)
    candidates = gather_candidates(sample, groups, given, fixed, ks, threads)
    allowed = eligible(candidates, verdict)
    winner, settled = recommend(candidates, allowed)
    grown = choose_levels(candidates, settled)

    made = _worth_reporting(candidates, [settled, *grown], given)
    labelings = [settled, *(candidates.partitions[position].labels for position in made)]
    chosen, *extended = extend(sample, points, labelings + grown, threads)
    shown = dict(enumerate(given))
    for position, labels in zip(made, extended, strict=False):
        shown[position] = replace(candidates.partitions[position], labels=labels)
    # A reported partition with the same clusters lends them its name, and k-means its centres.
    alike = [
        each
        for position, each in shown.items()
        if np.array_equal(candidates.partitions[position].labels, settled)
        and (position == winner or not candidates.only_outliers[position])
    ]
    chosen = alike[0].labels if alike else chosen
    if not candidates.fixed.any():
        chosen = by_size(divide_within(groups, chosen, points))
    best = _equal_among(alike, derived("consensus", "Consensus", chosen))
    reported = [*{each.name: each for each in [*shown.values(), best]}.values()]

    levels = _name_levels(nest_again(chosen, extended[len(made) :], points), best.k, reported)
    analysed = analysed_points(prepared.points, scores, space)
    measured = with_silhouettes(reported + levels, analysed, threads)
    partitions, levels = measured[: len(reported)], measured[len(reported) :]
    coarse = next((each for each in levels if each.k < best.k), None)
    fine = next((each for each in levels if each.k > best.k), None)
    methods = Counter(each.method for each in candidates.partitions if each.method != DERIVED)
    return Clusterings(
        partitions=partitions,
        recommendation=explain(candidates, allowed, winner, settled, best, shown, verdict.verdict),
        notes=dominance_warnings(prepared, chosen, verdict) + _notes(sample, prepared.ids),
        coarse=coarse,
        fine=fine,
        further_levels=[each for each in levels if each is not coarse and each is not fine],
        candidates=dict(methods),
        fixed=[
            each.name
            for position, each in [*shown.items(), (winner, best)]
            if candidates.fixed[position]
        ],
        components=None if points is prepared.points else points.shape[1],
    )


def _worth_reporting(
    candidates: Candidates, levels: list[Ints], given: list[Partition]
) -> list[int]:
    """Leiden's best, and the mixture at a set k or else the best small ones that no level repeats.

    A method that the user asked for has its say among the `given` partitions.
    """
    partitions, asked = candidates.partitions, {each.method for each in given}
    leiden = candidates.by("leiden") & [bool(each.options) for each in partitions]
    leidens = (candidates.rank(leiden & candidates.fixed) or candidates.rank(leiden))[:1]
    mixtures = [position for position in candidates.mixtures if candidates.fixed[position]][:1] or [
        position
        for position in candidates.mixtures
        if partitions[position].k <= FEW_SLICES
        and agreements([partitions[position].labels], levels).max() < SAME_CLUSTERS
    ][:REPORTED_MIXTURES]
    return [position for position in leidens + mixtures if partitions[position].method not in asked]


def _equal_among(partitions: list[Partition], own: Partition) -> Partition:
    """The first with the same labels as `own`, or else `own`."""
    return next((each for each in partitions if np.array_equal(each.labels, own.labels)), own)


def _name_levels(levels: list[Ints], chosen_k: int, reported: list[Partition]) -> list[Partition]:
    """Each as the reported partition that it equals, or else under its number."""
    ks, named = sorted([chosen_k, *(int(labels.max()) for labels in levels)]), []
    for labels in levels:
        number = ks.index(int(labels.max())) + 1
        own = replace(derived("level", f"Level {number}", labels), name=f"level_{number}")
        named.append(_equal_among(reported, own))
    return named


def _notes(sample: Sample, ids: list[str]) -> list[Note]:
    notes = []
    if outliers := [ids[row] for row in sample.outliers]:
        text = (
            f"Partitions were compared without {counted(len(outliers), 'observation')} far from all"
            f" others: {listed(outliers)}. Leiden and the mixture were fitted without"
            f" {'it' if len(outliers) == 1 else 'them'} too, and give each its nearest cluster."
        )
        notes.append(Note("warning", text, outliers))
    if len(ids) > SAMPLED_ROWS:
        text = (
            f"Partitions were compared on a sample of {SAMPLED_ROWS:,} of the {len(ids):,}"
            " observations. The candidates from Leiden and the mixture were made there, and each"
            " other observation follows its nearest neighbours among them."
        )
        notes.append(Note("approximated", text))
    if len(ids) > SILHOUETTE_ROWS:
        text = f"Each partition's silhouette is that of {SILHOUETTE_ROWS:,} random observations."
        notes.append(Note("approximated", text))
    return notes
