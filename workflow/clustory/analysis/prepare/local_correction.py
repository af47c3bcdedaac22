"""Bring batches together within each population that they share, after the linear removal.

As in Harmony (Korsunsky et al. 2019), rounds of soft clustering in the leading components give each
batch a shift in each cluster. Harmony's penalty pushes every cluster to hold every batch, which
also merges a population that only one has. In its place, a shift joins only nearest pairs.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.labels import centres_of
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.pca import principal_components
from clustory.analysis.prepare.batch_effects import MIN_BATCH_ROWS
from clustory.analysis.space import AUTO_COMPONENTS
from clustory.records.base import Flags, Floats, Ints
from clustory.records.data import Annotation
from clustory.records.prepared import Effect, LocalCorrection, Prepared, Round

MIN_ROWS = 300
MAX_FITTED_ROWS = 10_000
MIXING_NEIGHBOURS = 15
WELL_MIXED = 0.9  # of the mixing that chance would give
MAX_CLUSTERS, ROWS_PER_CLUSTER = 100, 30
MIN_PIECE_ROWS = 3
MAX_PARTNERS = 32  # the largest batches; comparing all pairs of hundreds would take minutes
ROUNDS = 6
WIDTH = 0.1  # of the soft clusters, as a share of the variance
# Two unrelated populations are about 2 apart, in squared distances from the centre of the data.
MAX_GAP = 0.6
MIN_GAIN = 0.02  # in the mismatch; less is not worth a change to the data
POOR_MATCH = 0.25  # a lesser mismatch is no reason to doubt the linear removal


@dataclass(frozen=True)
class Pieces:
    """Each batch's part of each soft cluster. The arrays are batches by clusters."""

    centres: Floats  # of the clusters
    width: float
    means: Floats  # by components too
    errors: Floats  # the squared distance that sampling alone puts between a mean and the truth
    is_held: Flags  # whether the batch has rows there
    spread: float  # the variance among the means


def mixing(neighbours: Ints, batches: Ints) -> tuple[float, float]:
    """The share of the nearest neighbours that are of another batch, and that share by chance.

    `neighbours` is rows by their nearest, in order. A row of batch -1 has none, and does not count.
    """
    own, theirs = batches[:, None], batches[neighbours[:, :MIXING_NEIGHBOURS]]
    counts = (own >= 0) & (theirs >= 0)
    sizes = np.bincount(batches[batches >= 0])
    chance = 1 - sizes @ (sizes - 1) / max(1, sizes.sum() * (sizes.sum() - 1))
    return float((own != theirs)[counts].sum() / max(1, counts.sum())), float(chance)


def correct_locally(prepared: Prepared, threads: int = 1) -> Prepared:
    """Correct the matrix in place, for each removed grouping whose batches are still apart."""
    steps, found, start = prepared.preparation, [], 0
    matrix = prepared.matrix[:, : len(steps.kept)]
    for column, effect in zip(prepared.removed, steps.effects, strict=True):
        slopes = prepared.removed_slopes[start : (start := start + len(effect.centre))]
        if correction := _fit(matrix, column, effect, slopes, threads):
            apply_correction(matrix, column, correction)
            found.append(correction)
    return replace(prepared, preparation=replace(steps, local=found))


def _fit(
    matrix: Floats, column: Annotation, effect: Effect, slopes: Floats, threads: int
) -> LocalCorrection | None:
    if not column.levels or matrix.shape[1] < 2:
        return None
    sizes = np.bincount(column.values[column.values >= 0])
    large = np.flatnonzero(sizes >= MIN_BATCH_ROWS)
    if len(large) < 2 or sizes[large].sum() < MIN_ROWS:
        return None
    # The sample follows the values, so that the table's order does not change it.
    order = np.argsort(matrices.squared_lengths(matrix, moments.means(matrix)), kind="stable")
    order = np.random.default_rng(0).permutation(order)
    most = max(MIN_BATCH_ROWS, MAX_FITTED_ROWS // len(large))
    parts = [order[column.values[order] == code][:most] for code in large]
    batches = np.repeat(np.arange(len(large)), list(map(len, parts)))
    pca = principal_components(
        matrices.take(matrix, np.concatenate(parts)), AUTO_COMPONENTS, threads
    )
    scores, axes = (
        np.ascontiguousarray(x[:, :AUTO_COMPONENTS]) for x in (pca.scores, pca.loadings)
    )
    near, apart = nearest(scores, scores, MIXING_NEIGHBOURS, threads, skip_self=True)
    mixed, by_chance = mixing(near, batches)
    # Rows that repeat, as ratings do, stay neighbours within their batch however small its effect.
    if mixed >= WELL_MIXED * by_chance or np.median(apart[:, 0]) < 1e-6 * scores.std():
        return None
    taken = (slopes[large] - effect.centre @ slopes) @ axes
    taken[:, pca.above_noise :] = 0
    if not (fitted := fit_shifts(scores, batches, taken, sizes[large].astype(float))):
        return None
    levels = [column.levels[code] for code in large]
    return LocalCorrection(column.name, levels, pca.mean, axes, *fitted)


def fit_shifts(
    scores: Floats, batches: Ints, taken: Floats, weights: Floats
) -> tuple[Floats, list[Round]] | None:
    """What each batch is moved by as a whole, and then in each round. None if that gains nothing.

    Args:
        scores: Rows by components, after the linear removal.
        batches: Each row's, from 0.
        taken: What that removal took from each batch, along the axes on which populations differ.
            Where batches differ in their make-up it is no batch effect, and is put back.
        weights: How much each batch pulls the others towards it.
    """
    before, offsets = _mismatch(scores, batches), np.zeros_like(taken)
    rounds, after = _fit_rounds(scores, batches, weights)
    if before > POOR_MATCH:
        restored = scores + taken[batches]
        others, left = _fit_rounds(restored, batches, weights)
        if _mismatch(restored, batches) + left < before + after:
            offsets, rounds, after = taken, others, left
    return (offsets, rounds) if before - after > MIN_GAIN else None


def _fit_rounds(scores: Floats, batches: Ints, weights: Floats) -> tuple[list[Round], float]:
    """Also the mismatch that they leave."""
    scores, rounds = scores.copy(), []
    for _ in range(ROUNDS):
        pieces = _pieces(scores, batches)
        shifts = np.array([_shifts(pieces, batch, weights) for batch in range(len(weights))])
        rounds.append(Round(pieces.centres, pieces.width, shifts))
        for batch in range(len(weights)):
            scores[batches == batch] = _moved(scores[batches == batch], batch, rounds[-1:])
    return rounds, _mismatch(scores, batches)


def _pieces(scores: Floats, batches: Ints) -> Pieces:
    count = min(MAX_CLUSTERS, len(scores) // ROWS_PER_CLUSTER)
    labels, _ = quick_kmeans(scores, count, seed=0, restarts=1, improve=False)
    centres, width = centres_of(scores, labels), WIDTH * float(scores.var(axis=0).sum())
    within = ((scores - centres[labels - 1]) ** 2).sum(axis=1).mean()
    memberships = _memberships(scores, centres, width) + 1e-100  # no piece is quite empty
    means, errors, counts = [], [], []
    for rows in (batches == batch for batch in range(batches.max() + 1)):
        weights = memberships[rows] / memberships[rows].sum(axis=0)
        means.append(weights.T @ scores[rows])
        errors.append(within * (weights**2).sum(axis=0))
        counts.append(np.bincount(labels[rows] - 1, minlength=len(centres)))
    centred = np.array(means) - scores.mean(axis=0)
    is_held = counts >= np.minimum(MIN_PIECE_ROWS, np.max(counts, axis=1, keepdims=True))
    spread = float(np.average((centred**2).sum(axis=2), weights=counts))
    return Pieces(centres, width, centred, np.array(errors), is_held, spread)


def _memberships(scores: Floats, centres: Floats, width: float) -> Floats:
    return np.asarray(softmax((2 * scores @ centres.T - (centres**2).sum(axis=1)) / width, axis=1))


def _partners(batch: int, weights: Floats) -> list[int]:
    return [each for each in np.argsort(-weights, kind="stable")[:MAX_PARTNERS] if each != batch]


def _shifts(pieces: Pieces, batch: int, weights: Floats) -> Floats:
    """Clusters by components: the way from this batch's pieces to where the batches meet."""
    own, total = pieces.means[batch], np.zeros(pieces.means.shape[1:])
    pull, lengths = np.full(len(own), weights[batch]), (pieces.means**2).sum(axis=2)
    for other in _partners(batch, weights):
        apart = cdist(own, pieces.means[other], "sqeuclidean")
        theirs = np.where(pieces.is_held[other], apart, np.inf).argmin(axis=1)
        # If that piece is nearer to another of ours, those two are the pair. So a population that
        # the other batch lacks moves along with its neighbour, and not into it.
        ours = np.where(pieces.is_held[batch], apart.T[theirs], np.inf).argmin(axis=1)
        gap = apart[ours, theirs]
        scale = np.maximum(lengths[batch, ours], lengths[other, theirs]).clip(pieces.spread)
        weight = weights[other] * (gap < MAX_GAP * scale)
        noise = pieces.errors[batch, ours] + pieces.errors[other, theirs]
        beyond_noise = 1 - noise / np.maximum(gap, noise + 1e-300)
        total += (weight * beyond_noise)[:, None] * (pieces.means[other, theirs] - own[ours])
        pull += weight
    return np.asarray(total / pull[:, None])


def _mismatch(scores: Floats, batches: Ints) -> float:
    """From 0, if each piece has its like in another batch, to 1 if none has."""
    pieces, sizes = _pieces(scores, batches), np.bincount(batches).astype(float)
    held = [means[flags] for means, flags in zip(pieces.means, pieces.is_held, strict=True)]
    gaps = (
        cdist(own, np.vstack([held[x] for x in _partners(batch, sizes)]), "sqeuclidean").min(axis=1)
        for batch, own in enumerate(held)
    )
    return float(np.average([np.minimum(x / pieces.spread, 1).mean() for x in gaps], weights=sizes))


def _moved(scores: Floats, batch: int, rounds: list[Round]) -> Floats:
    for each in rounds:
        scores = scores + _memberships(scores, each.centres, each.width) @ each.shifts[batch]
    return scores


def apply_correction(matrix: Floats, column: Annotation, correction: LocalCorrection) -> None:
    """Correct old or new rows in place. One whose batch had no correction stays as it is."""
    mean, axes = correction.mean.astype(matrix.dtype), correction.axes.astype(matrix.dtype)
    scores = np.vstack([(matrix[rows] - mean) @ axes for rows in matrices.row_blocks(matrix)])
    shifts = np.zeros_like(scores)
    for batch, level in enumerate(correction.levels):
        members = np.flatnonzero(column.values == (column.levels or []).index(level))
        for rows in (members[some] for some in matrices.blocks(len(members), MAX_CLUSTERS)):
            start = scores[rows] + correction.offsets[batch]
            shifts[rows] = _moved(start, batch, correction.rounds) - scores[rows]
    for some in matrices.row_blocks(matrix):
        matrix[some] += shifts[some] @ axes.T


def align_new_batch(rows: Floats, mean: Floats, axes: Floats, old: Floats, labels: Ints) -> Floats:
    """The rows of a batch that a model never saw, corrected towards the model's own.

    Args:
        rows: As prepared, with this batch's effect still in.
        mean: Of the old rows.
        axes: The variables by the leading components.
        old: The scores of old rows, which do not move.
        labels: Their clusters, from 1.
    """
    effect = rows.mean(axis=0) - mean
    rows, scores = rows - effect, (rows - effect - mean) @ axes
    if len(old) + len(rows) < MIN_ROWS or axes.shape[1] < 2:
        return np.asarray(rows)
    between = centres_of(old, labels) - old.mean(axis=0)
    taken = np.outer([0, 1], effect @ axes @ np.linalg.pinv(between, rtol=0.05) @ between)
    both = [x[:: 1 + 2 * len(x) // MAX_FITTED_ROWS] for x in (old, scores)]
    batches = np.repeat([0, 1], list(map(len, both)))
    if fitted := fit_shifts(np.vstack(both), batches, taken, np.array([1, 1e-9])):
        rows += (_moved(scores + fitted[0][1], 1, fitted[1]) - scores) @ axes.T
    return np.asarray(rows)
