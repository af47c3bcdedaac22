"""Add the candidates of every run to the partitions found so far, and choose among them all."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from clustory.analysis.numerics.labels import by_size
from clustory.analysis.partitions.constructors import SILHOUETTE_ROWS, from_gaps, with_silhouettes
from clustory.analysis.partitions.dominance import dominance_warnings
from clustory.analysis.partitions.levels import band_weights, grow_levels, nest_again
from clustory.analysis.partitions.reasons import explain
from clustory.analysis.partitions.recommend import Candidates, decide, is_degenerate
from clustory.analysis.partitions.sample import SAMPLED_ROWS, Sample, draw_sample, extend
from clustory.analysis.partitions.scores import score
from clustory.analysis.partitions.sweeps import LEIDENS, MIXTURE, sweep, sweep_at_k
from clustory.analysis.space import analysed_points, candidate_points
from clustory.errors import listed
from clustory.records.answers import DERIVED, Clusterings, Partition
from clustory.records.base import Floats, Ints, Note
from clustory.records.prepared import Prepared
from clustory.records.verdict import Verdict
from clustory.wording import counted

# A level keeps this share of the silhouette, which slicing or joining plain groups does not.
LEVEL_SILHOUETTE = 0.75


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
    """The partitions to report, the recommended one, and its coarse and fine levels.

    Args:
        prepared: The matrix that was analysed.
        scores: Its principal components, observations by components.
        space: The setting of that name.
        verdict: Its gap groups compete too.
        found: Partitions of all observations, which are reported whether they win or not.
        fixed: The names of those among them whose k the user set.
        ks: The numbers of clusters that the user set for every method.
        threads: The result does not depend on it.
    """
    points = candidate_points(prepared.points, scores, space)
    sample = draw_sample(points)
    found = found + ([] if verdict.groups is None else [from_gaps(verdict.groups)])
    measured = sample.inputs.points
    if prepared.one_hot.any() and not prepared.one_hot.all():  # categories are apart by design
        measured = prepared.matrix[np.ix_(sample.rows, np.flatnonzero(~prepared.one_hot))]
    candidates = _gather_candidates(sample, measured, found, fixed, ks, threads)
    outcome = decide(candidates, verdict.verdict)

    shown = [*range(len(found)), outcome.winner]
    for methods in (LEIDENS, [MIXTURE]):
        family = candidates.by(*methods)
        if not family[shown].any():
            shown += (candidates.rank(family & outcome.allowed) or candidates.rank(family))[:1]
    shown = list(dict.fromkeys(shown))

    widths, grown = candidates.scores.silhouette, []
    usable = ~candidates.degenerate & ~candidates.only_outliers
    usable &= widths >= LEVEL_SILHOUETTE * widths[outcome.winner]
    usable &= candidates.scores.agreement[outcome.winner] < 0.8
    if usable.any():
        weights = band_weights(candidates.ks[usable], candidates.scores.total[usable])
        others = [*compress(candidates.labels, usable)]
        grown = grow_levels(candidates.labels[outcome.winner], others, weights)
    whole = {position: candidates.partitions[position] for position in shown}
    sampled = [position for position in whole if position >= len(found)]
    extended = extend(sample, points, [*(candidates.labels[p] for p in sampled), *grown], threads)
    for position, labels in zip(sampled, extended, strict=False):
        whole[position] = replace(whole[position], labels=labels)
    winner = whole[outcome.winner]
    nested = nest_again(winner.labels, extended[len(sampled) :], points)
    levels = _as_levels(nested, winner, [*whole.values()])
    analysed = analysed_points(prepared.points, scores, space)
    measured_all = with_silhouettes([*whole.values(), *levels], analysed, threads)
    whole, levels = dict(zip(whole, measured_all, strict=False)), measured_all[len(whole) :]
    coarse = next((each for each in levels if each.k < winner.k), None)
    fine = next((each for each in levels if each.k > winner.k), None)

    return Clusterings(
        partitions=[*whole.values()],
        recommendation=explain(candidates, outcome, shown, verdict.verdict),
        notes=dominance_warnings(prepared) + _notes(sample, prepared.ids),
        coarse=coarse,
        fine=fine,
        further_levels=[each for each in levels if each is not coarse and each is not fine],
        candidates=dict(Counter(each.method for each in candidates.partitions)),
        fixed=[
            candidates.partitions[position].name for position in shown if candidates.fixed[position]
        ],
        components=None if points is prepared.points else points.shape[1],
    )


def _as_levels(levels: list[Ints], start: Partition, reported: list[Partition]) -> list[Partition]:
    """Each under its number, or else as the reported partition that it equals."""
    ks, made = sorted([start.k, *(int(labels.max()) for labels in levels)]), []
    for labels in levels:
        number = ks.index(k := int(labels.max())) + 1
        own = Partition(f"level_{number}", DERIVED, f"Level {number}, k = {k}", {}, labels, np.nan)
        made.append(next((each for each in reported if np.array_equal(each.labels, labels)), own))
    return made


def _gather_candidates(
    sample: Sample,
    measured: Floats,
    found: list[Partition],
    fixed: list[str],
    ks: list[int],
    threads: int,
) -> Candidates:
    usual = sweep(sample.inputs, threads)
    aimed = sweep_at_k(sample.inputs, usual, ks)
    own = [replace(each, labels=sample.merge_copies(each.labels)) for each in usual + aimed]
    most, taken = len(sample.rows) // 2, {each.name for each in found}
    usual_names = {each.name for each in usual}
    own = [each for each in own if (1 < each.k <= most or each.k in ks) and each.name not in taken]
    partitions = found + own
    labels = [by_size(each.labels[sample.rows]) for each in found] + [each.labels for each in own]
    # The consensus must not depend on what the user asks for.
    consensus_members = np.array([each.name in usual_names for each in partitions])
    consensus_members &= [not is_degenerate(each) for each in labels]

    def only_outliers(partition: Partition) -> bool:
        return len(np.unique(np.delete(partition.labels, sample.outliers))) < partition.k

    return Candidates(
        partitions,
        labels,
        score(sample.inputs, labels, consensus_members, threads),
        fixed=np.array([each.name in fixed or each.k in ks for each in partitions]),
        only_outliers=np.array([*map(only_outliers, found), *[False] * len(own)]),
        measured=measured,
        dimensions=sample.inputs.points.shape[1],
    )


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
            f"Partitions were compared on a random {SAMPLED_ROWS:,} of the {len(ids):,}"
            " observations. The candidates from Leiden and the mixture were made there, and each"
            " other observation follows its nearest neighbours among them."
        )
        notes.append(Note("approximated", text))
    if len(ids) > SILHOUETTE_ROWS:
        text = f"Each partition's silhouette is that of {SILHOUETTE_ROWS:,} random observations."
        notes.append(Note("approximated", text))
    return notes
