"""How far to trust the clusters, what they mean, and what places new rows in them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from clustory.analysis.assessment import permanova as permanovas
from clustory.analysis.assessment.annotation_tests import associate
from clustory.analysis.assessment.confounding import (
    confounding,
    mixing_left,
    removed_share,
    testable_after,
)
from clustory.analysis.assessment.derived import find_derived
from clustory.analysis.assessment.description import describe
from clustory.analysis.assessment.drift import fit_baseline
from clustory.analysis.assessment.label_checks import judge_labels
from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.assessment.markers import markers_pass
from clustory.analysis.assessment.placement import fit_model
from clustory.analysis.assessment.rules import find_rules
from clustory.analysis.assessment.stability import (
    assess_stability,
    default_resamples,
    draw_pool,
    run_resamples,
)
from clustory.analysis.coordinates import leading_axes
from clustory.analysis.numerics.matrices import take
from clustory.analysis.prepare.blocks import prepare_tables
from clustory.analysis.space import analysed_points, search_points
from clustory.analysis.verdict.borders import find_borders
from clustory.analysis.verdict.tested_matrix import tested_space
from clustory.pipeline.parameters import Resampling, Shard
from clustory.reading.missing_codes import codes_for_missing
from clustory.reading.template import template_of
from clustory.records.answers import Clusterings
from clustory.records.assessment import Description, Resample, Rules, Stability
from clustory.records.associations import LEVEL, Associations, Permanova, Removal
from clustory.records.data import Annotations, Table
from clustory.records.labels import Judgement
from clustory.records.model import Model
from clustory.records.prepared import Prepared
from clustory.records.quality import Quality
from clustory.records.structure import Neighbours, Pca, Piece
from clustory.records.verdict import LevelBorders, Verdict
from clustory.settings import Reading
from clustory.settings.preparing import Preparing


def resamples(
    prepared: Prepared, pca: Pca, selected: Clusterings, how: Resampling, shard: Shard, threads: int
) -> list[Resample]:
    """One shard's share of the resamples of `stability`."""
    pool = draw_pool(prepared, pca, selected, how.space, how.seed)
    numbers = shard.share_of(how.count or default_resamples(len(prepared.ids)))
    return run_resamples(pool, selected, numbers, how.seed, threads)


def stability(
    prepared: Prepared,
    pca: Pca,
    selected: Clusterings,
    how: Resampling,
    threads: int,
    shards: Sequence[list[Resample]] = (),
) -> Stability:
    """How reliably each cluster comes back. The resamples that `shards` hold are not run again."""
    pool = draw_pool(prepared, pca, selected, how.space, how.seed)
    count = how.count or default_resamples(len(prepared.ids))
    done = [resample for shard in shards for resample in shard]
    return assess_stability(pool, selected, count, how.seed, threads, done)


def borders(
    prepared: Prepared, pca: Pca, verdict: Verdict, selected: Clusterings, seed: int
) -> LevelBorders:
    """What lies between neighbouring clusters, of the selected partition and of each level."""
    space = cache(partial(tested_space, prepared.clustered, pca.scores))
    find = partial(find_borders, verdict, points=pca.scores, space=space, seed=seed, parts={})
    partitions = [selected.selected]
    if verdict.p is not None and verdict.p <= LEVEL:  # or else no level has a border to show
        partitions = selected.with_levels(partitions)
    return LevelBorders({each.name: find(each.labels) for each in partitions})


def judgement(
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    selected: Clusterings,
    space: str | int,
    threads: int,
) -> Judgement:
    """The labels under `use`, judged by each observation's neighbours."""
    points = analysed_points(prepared.points, pca.scores, space)
    return judge_labels(selected.selected.labels, selected.unlabelled, points, neighbours, threads)


def markers(
    table: Table, prepared: Prepared, named: Clusterings, shard: Shard, threads: int
) -> list[Piece]:
    """One shard's share of the markers of `description`."""
    work = markers_pass(MarkerValues(table, prepared), named.selected.labels)
    return work.pieces(shard.share_of(work.count), threads)


def description(
    table: Table,
    quality: Quality,
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    named: Clusterings,
    space: str | int,
    threads: int,
    shards: Sequence[list[Piece]] = (),
) -> Description:
    """Each cluster's markers, shape, typical members and outliers."""
    points = analysed_points(prepared.points, pca.scores, space)
    searched, amounts = search_points(points, pca.scores), MarkerValues(table, prepared)
    done = [piece for shard in shards for piece in shard]
    return describe(named, amounts, quality, points, searched, neighbours, threads, done)


def rules(
    table: Table,
    prepared: Prepared,
    named: Clusterings,
    description: Description,
    reading: Reading,
    threads: int,
) -> Rules:
    """A short rule for each cluster."""
    labels, markers = named.selected.labels, description.profiles.markers
    codes = codes_for_missing(table, reading)
    return find_rules(table, prepared.rows, labels, markers, codes, threads)


def associations(
    table: Table,
    prepared: Prepared,
    pca: Pca,
    annotations: Annotations,
    named: Clusterings,
    seed: int,
) -> Associations:
    """The annotations' tests against the partitions and the leading components."""
    tested = testable_after(annotations.columns, prepared.removed)
    how = seed, pca.axis, prepared.removed, find_derived(table, prepared, tested)
    test = partial(associate, named.partitions, named.selected.name, pca.scores)
    found = test(tested, *how)
    # What is left of the removed ones is a question of its own, with nothing held constant.
    left = test(prepared.removed, seed, pca.axis).tests if prepared.removed else []
    return replace(found, tests=found.tests + left)


def permanova(
    prepared: Prepared, pca: Pca, annotations: Annotations, associations: Associations, seed: int
) -> list[Permanova]:
    """The annotations' tests against the distances."""
    tested = testable_after(annotations.columns, prepared.removed)
    return permanovas.permanova(prepared.clustered, pca, tested, seed, associations.derived)


def removal(
    table: Table,
    prepared: Prepared,
    neighbours: Neighbours,
    annotations: Annotations,
    preparing: dict[str, Preparing],
    threads: int,
) -> Removal:
    """The components without `remove`, what is confounded with it, and what is left of it."""
    plain = {name: each.model_copy(update={"remove": []}) for name, each in preparing.items()}
    before = prepare_tables(table, plain, threads=threads)
    pca = leading_axes(before, 2, threads)
    # `missing: drop` also leaves out the observations that lack what is removed.
    _, here, there = np.intersect1d(before.rows, prepared.rows, return_indices=True)
    removed = [column.at(there) for column in prepared.removed]
    scores = np.full((len(prepared.ids), min(2, len(pca.variance))), np.nan)
    scores[there] = pca.scores[here, :2]
    notes = confounding(annotations.columns, prepared.removed)
    left = mixing_left(neighbours.indices, prepared.removed)
    share = removed_share(take(before.points, here), removed) * before.placed_share
    return Removal(scores, pca.proportion[:2], share, left, notes)


def model(
    table: Table,
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    named: Clusterings,
    reading: Reading,
    space: str | int,
    threads: int,
) -> Model:
    """All that placing new observations takes."""
    template = template_of(table, reading, [each.name for each in prepared.removed])
    if own := table.embedding:
        template, table = replace(template, embedding=own.name), own.table
    chosen, names, prepared = named.selected, named.names, prepared.clustered
    found = fit_model(
        template, prepared, pca, space, chosen, names, neighbours, threads, named.unlabelled
    )
    return replace(found, baseline=fit_baseline(table, prepared, chosen.labels))
