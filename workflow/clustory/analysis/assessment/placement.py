"""Place new rows in the PCA and the described clusters, changing neither."""

from dataclasses import replace

import numpy as np

from clustory.analysis.assessment import drift
from clustory.analysis.assessment.outliers import fences, reach_neighbour
from clustory.analysis.assessment.votes import VOTERS, Electorate
from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.numerics.matrices import finite_rows, project, row_blocks, squared_lengths
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.prepare import apply_preparation
from clustory.analysis.prepare.batch_effects import new_batches
from clustory.analysis.prepare.local_correction import align_new_batch
from clustory.analysis.prepare.pcoa import in_no_order, on_leading_axes
from clustory.analysis.space import (
    AUTO_COMPONENTS,
    analysed_points,
    candidate_points,
    components_used,
)
from clustory.records.answers import DERIVED, Partition
from clustory.records.assessment import Assigned
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Table
from clustory.records.model import Model, Points, Template
from clustory.records.prepared import Prepared
from clustory.records.structure import Neighbours, Pca
from clustory.settings.methods import PARTITIONS
from clustory.wording import counted

RESIDUAL_RATIO = 2.0
MIN_EVIDENCE = 0.25  # the share of the clusters' separation that a row's known values must carry
MAX_MODEL_ROWS, MAX_MODEL_VALUES = 20_000, 1_000_000
MIN_MEMBERS_KEPT = 20  # of each cluster, whatever those limits say
MAX_FENCE_ROWS = 4_000


def fit_model(
    template: Template,
    prepared: Prepared,
    pca: Pca,
    space: str | int,
    partition: Partition,
    names: list[str],
    neighbours: Neighbours,
    threads: int = 1,
    unlabelled: int | None = None,
) -> Model:
    """Gather what placing new rows takes. Of a large table, only a sample of the rows is kept.

    The cluster `unlabelled` is no cluster, so a new row takes that of the nearest that has one.
    """
    matrix, labels = prepared.points, partition.labels
    points = analysed_points(matrix, pca.scores, space)
    count = components_used(matrix.shape[0], matrix.shape[1], space)
    members = prototypes = _sample_members(points, labels, count)
    if partition.method == "kmeans":
        prototypes = Points(centres_of(points, labels), np.arange(partition.k) + 1, count)
    elif partition.method in (*PARTITIONS, DERIVED):
        narrow = candidate_points(matrix, pca.scores, space)
        if narrow.shape != points.shape:
            prototypes = _sample_members(narrow, labels, narrow.shape[1])
    if unlabelled:
        kept = prototypes.labels != unlabelled
        prototypes = replace(
            prototypes, values=prototypes.values[kept], labels=prototypes.labels[kept]
        )
    neighbour = reach_neighbour(len(members.labels))
    if len(members.labels) == len(labels):
        limits = fences(neighbours.distances[:, neighbour - 1], labels)
    else:
        limits = _fences_within(members, neighbour, threads)
    preparation, mean, loadings = prepared.preparation, pca.mean, pca.rotation
    residual_limit = None
    if count is not None and prepared.distances is not None:
        # All the axes would take rows x rows values. The distances themselves show an odd row.
        axes = pca.scores.shape[1]
        preparation, mean, loadings = on_leading_axes(preparation, axes), mean[:axes], np.eye(axes)
    elif count is not None:
        left_out = squared_lengths(matrix, mean) - np.einsum("ij,ij->i", points, points)
        residual_limit = float(RESIDUAL_RATIO * np.sqrt(left_out.max(initial=0)))
    if preparation.distance == "precomputed":  # it places no rows, so the largest part can go
        preparation = replace(preparation, coordinates=None)
    return Model(
        template=template,
        preparation=in_no_order(preparation),
        mean=mean,
        loadings=loadings,
        names=names,
        prototypes=prototypes,
        members=members,
        neighbour=neighbour,
        fences=limits,
        tolerance=float(1e-9 * np.sqrt(pca.total_variance)),
        residual_limit=residual_limit,
    )


def assign_rows(table: Table, model: Model, threads: int = 1) -> Assigned:
    """Prepare new rows as the model's were, and place them. Label 0 means no cluster."""
    steps, old = model.preparation, model.baseline
    new = apply_preparation(table, steps, threads)
    usable = finite_rows(new)
    notes = _align_new_batches(new, usable, table, model) + drift.missing_notes(table, steps)
    if old:
        plain = replace(steps, distance="euclidean")
        matrix = new if steps.distance == "euclidean" else apply_preparation(table, plain, threads)
        notes += drift.shift_notes(table, steps, matrix, old)
    new[~usable] = model.mean
    scores = project(new, model.mean, model.loadings, threads)
    labels, voters, distances = _nearest_clusters(new, scores, model, threads)

    electorate = Electorate(model)
    votes, evidence = electorate.vote(voters, distances), np.ones(len(new))
    for rows, known in drift.incomplete_rows(table, steps):
        evidence[rows] = np.average(known, 1, old.separation + 1e-12 if old else None)
        if not steps.coordinates:  # whose distances have dealt with the missing values
            votes[rows] = electorate.vote_on_known(np.where(known, new[rows], np.nan))
            if old:  # what was filled in would draw a row to the cluster in the middle
                rows = rows[(distances[rows, 0] > model.tolerance) & votes[rows].any(axis=1)]
                labels[rows] = votes[rows].argmax(axis=1) + 1

    fence = model.fences[labels - 1]
    reach = distances[:, : model.neighbour][:, -1]
    fits = usable & ((reach <= fence) | (distances[:, 0] <= model.tolerance))
    if model.residual_limit is not None:
        # The components cannot see a row that is odd in what they leave out.
        residuals = _residuals(new, model.mean, model.loadings[:, : model.members.components])
        fits &= residuals <= np.maximum(model.residual_limit, fence)
    lacking = evidence < MIN_EVIDENCE
    given = fits & ~(lacking & bool(old))
    outcome = "and got no cluster" if old else "but a model of format 1 places such rows anyway"
    notes += _note_on(table, lacking, f"had too few known values to go on, {outcome}")
    notes += _note_on(table, ~fits & ~lacking, "fit no cluster")
    if not old:
        text = "A model of format 1 cannot show whether variables have shifted. Make it again."
        notes.append(Note("adjusted", text))
    scores[~usable] = np.nan
    confidence = (votes[np.arange(len(new)), labels - 1] * given).round(3)
    sizes = old.sizes if old else sizes_of(model.members.labels)
    return Assigned(table.ids, labels * given, confidence, scores, sizes / sizes.sum(), notes)


def _nearest_clusters(
    new: Floats, scores: Floats, model: Model, threads: int
) -> tuple[Ints, Ints, Floats]:
    """Each row's cluster, its nearest members, and its distances to those."""

    def in_space_of(points: Points) -> Floats:
        return new if points.components is None else scores[:, : points.components]

    prototypes, members = model.prototypes, model.members
    count = max(model.neighbour, VOTERS)
    voters, distances = nearest(in_space_of(members), members.values, count, threads)
    found = voters
    if not np.array_equal(prototypes.values, members.values):
        found = nearest(in_space_of(prototypes), prototypes.values, 1, threads)[0]
    return prototypes.labels[found[:, 0]], voters, distances


def _note_on(table: Table, flags: Flags, predicate: str) -> list[Note]:
    ids = [table.ids[row] for row in np.flatnonzero(flags)]
    text = f"{len(ids):,} of the {counted(len(table.ids), 'new observation')} {predicate}."
    return [Note("warning", text, ids)] if ids else []


def _align_new_batches(new: Floats, usable: Flags, table: Table, model: Model) -> list[Note]:
    """Correct in place the rows of each batch that the model never saw."""
    old, notes = model.members, []
    axes = model.loadings[:, : min(old.components or AUTO_COMPONENTS, AUTO_COMPONENTS)]
    for name, flags in new_batches(table, model.preparation.effects).items():
        if (rows := flags & usable).any():
            scores = old.values if old.components else (old.values - model.mean) @ axes
            scores = scores[:, :AUTO_COMPONENTS]
            new[rows] = align_new_batch(new[rows], model.mean, axes, scores, old.labels)
        text = (
            f"The model never saw {name}, so its effect was estimated from its own"
            f" {counted(rows.sum(), 'row')}. That assumes the same kinds of observation as before,"
            " and hides any real change in the batch as a whole."
        )
        notes.append(Note("warning", text, [name]))
    return notes


def _sample_members(points: Floats, labels: Ints, components: int | None) -> Points:
    rows = _of_each_cluster(labels, min(MAX_MODEL_ROWS, MAX_MODEL_VALUES // points.shape[1]))
    # Not in the table's order, which would tell whose values they are.
    rows = rows[np.lexsort((points[rows, 0], labels[rows]))]
    return Points(points[rows], labels[rows], components)


def _of_each_cluster(labels: Ints, wanted: int) -> Ints:
    """About `wanted` rows, in proportion to the clusters' sizes, but with some of each."""
    clusters = [np.flatnonzero(labels == cluster) for cluster in range(1, labels.max() + 1)]
    return np.concatenate(stratified_rows(clusters, wanted, MIN_MEMBERS_KEPT))


def _fences_within(members: Points, neighbour: int, threads: int) -> Floats:
    """A sample is sparser than its table, so its distances are measured afresh."""
    rows = _of_each_cluster(members.labels, MAX_FENCE_ROWS)
    distances = nearest(members.values[rows], members.values, neighbour + 1, threads)[1]
    return fences(distances[:, -1], members.labels[rows])  # the nearest is the row itself


def _residuals(rows: Floats, mean: Floats, loadings: Floats) -> Floats:
    parts = (rows[some] - mean for some in row_blocks(rows))
    return np.concatenate([np.linalg.norm(x - x @ loadings @ loadings.T, axis=1) for x in parts])
