"""Place new rows in the PCA and the described clusters, changing neither."""

from dataclasses import replace

import numpy as np

from clustory.analysis.assessment.outliers import fences, reach_neighbour
from clustory.analysis.numerics.labels import centres_of
from clustory.analysis.numerics.matrices import squared_lengths
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import blocks
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.prepare import apply_preparation
from clustory.analysis.prepare.pcoa import in_no_order, on_leading_axes
from clustory.analysis.space import analysed_points, candidate_points, components_used
from clustory.records.answers import DERIVED, Partition
from clustory.records.assessment import Assigned
from clustory.records.base import Floats, Ints, Note
from clustory.records.data import Table
from clustory.records.model import Model, Points, Template
from clustory.records.prepared import Prepared
from clustory.records.structure import Neighbours, Pca
from clustory.settings.methods import PARTITIONS

RESIDUAL_RATIO = 2.0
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
    if count is not None and pca.of_distances:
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
    """Prepare new rows as the model's were, and place them. Label 0 means that none fits."""
    new = apply_preparation(table, model.preparation)
    usable = np.isfinite(new.sum(axis=1))
    new[~usable] = model.mean
    scores = (new - model.mean) @ model.loadings

    def in_space_of(points: Points) -> Floats:
        return new if points.components is None else scores[:, : points.components]

    prototypes, members = model.prototypes, model.members
    found, distances = nearest(in_space_of(members), members.values, model.neighbour, threads)
    if not np.array_equal(prototypes.values, members.values):
        found = nearest(in_space_of(prototypes), prototypes.values, 1, threads)[0]
    labels = prototypes.labels[found[:, 0]]
    fence = model.fences[labels - 1]
    fits = usable & ((distances[:, -1] <= fence) | (distances[:, 0] <= model.tolerance))
    if model.residual_limit is not None:
        # The components cannot see a row that is odd in what they leave out.
        residuals = _residuals(new, model.mean, model.loadings[:, : members.components])
        fits &= residuals <= np.maximum(model.residual_limit, fence)

    notes = []
    if misfits := [name for name, fit in zip(table.ids, fits, strict=True) if not fit]:
        text = f"{len(misfits):,} of the {len(table.ids):,} new observations fit no cluster."
        notes.append(Note("warning", text, misfits))
    scores[~usable] = np.nan
    return Assigned(table.ids, np.where(fits, labels, 0), scores, notes)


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
    parts = (rows[some] - mean for some in blocks(len(rows), 1024))
    return np.concatenate([np.linalg.norm(x - x @ loadings @ loadings.T, axis=1) for x in parts])
