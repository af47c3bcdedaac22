"""Where groups are tested for under `remove`, and under a distance other than the Euclidean.

The tests compare with a flat population, and allow for tied values. Principal coordinates bend one
population into arches, and a removal hides its ties, and either would then pass for groups.
"""

from dataclasses import replace

import numpy as np

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.pairwise import on_unit_sphere
from clustory.analysis.pca import leading_scores
from clustory.analysis.prepare import batch_effects
from clustory.analysis.verdict.copula_null import rating_columns
from clustory.analysis.verdict.grading import judge
from clustory.analysis.verdict.tested_rows import MAX_TESTED_VARIABLES, TESTED_COMPONENTS
from clustory.analysis.verdict.ties import jitter_ties
from clustory.records.base import Flags, Floats, Note
from clustory.records.prepared import Prepared
from clustory.records.verdict import Verdict
from clustory.settings.distance_table import ANGULAR, DISTANCES
from clustory.wording import counted

# Directions whose mean is shorter surround the origin, where the angles part even one population.
MIN_MEAN_DIRECTION = 0.5
MAX_DECOMPOSED_SIDE = 1000
ROUNDING = 1e-9  # of a variable's range; undoing a removal is no more exact


def tested_space(prepared: Prepared, scores: Floats) -> tuple[Floats, Floats, Flags]:
    """What groups are tested in, its components, and which of its columns are one-hot.

    `scores` are the run's own components or coordinates.
    """
    return _with_components(_tested_matrix(prepared)[0], prepared, scores)


def _with_components(
    matrix: Floats, prepared: Prepared, scores: Floats
) -> tuple[Floats, Floats, Flags]:
    one_hot = prepared.one_hot if prepared.variables else np.zeros(matrix.shape[1], bool)
    has_scores = prepared.preparation.distance == "euclidean" or matrix is prepared.placed
    if not has_scores and matrix.shape[1] > MAX_TESTED_VARIABLES:
        scores = leading_scores(_narrowed(matrix, scores), TESTED_COMPONENTS)
    return matrix, scores, one_hot


def _narrowed(matrix: Floats, scores: Floats) -> Floats:
    """A large matrix in the directions that go with the run's `scores`, which spares a full PCA."""
    if min(matrix.shape) <= MAX_DECOMPOSED_SIDE or scores.shape[1] < TESTED_COMPONENTS:
        return matrix
    directions = np.linalg.qr(matrices.weighted_sums(scores[:, :TESTED_COMPONENTS].T, matrix).T)[0]
    return matrices.project(matrix, np.zeros(len(directions)), directions)


def judge_distances(prepared: Prepared, scores: Floats, seed: int, threads: int = 1) -> Verdict:
    """As `judge`, for a distance other than the Euclidean. Its method says where it looked."""
    matrix, words = _tested_matrix(prepared)
    matrix, scores, one_hot = _with_components(matrix, prepared, scores)
    found = judge(matrix, scores, matrix, one_hot, seed, threads)
    where = f"Groups were tested for in {words}"
    why = Note("adjusted", f"{where}, since one population can look arched in all the coordinates.")
    return replace(found, method=f"{where}. {found.method}", notes=[*found.notes, why])


def _tested_matrix(prepared: Prepared) -> tuple[Floats, str]:
    steps, matrix, words = prepared.preparation, prepared.matrix, "the prepared variables"
    if steps.coordinates and not prepared.variables:
        sizes = steps.coordinates.eigenvalues
        # An axis no larger than the largest negative one mostly makes up for it.
        count = max(1, int((sizes > -min(0, sizes[-1])).sum()))
        return prepared.points[:, :count], f"the first {counted(count, 'principal coordinate')}"
    measured = len(steps.kept)
    is_narrow = measured <= MAX_TESTED_VARIABLES
    is_linear = measured > 0 and steps.scale != "rows"
    # A removal is undone, and made again after the ties are jittered or the amounts transformed.
    redone = is_linear and prepared.removed and (is_narrow or DISTANCES[steps.distance].amounts)
    if redone:
        design = batch_effects.design_of(prepared.removed, steps.effects)
        matrix = matrix.copy()
        batch_effects.subtract(matrix[:, :measured], design, -prepared.removed_slopes)
        unit = ROUNDING * np.ptp(matrix, axis=0)
        matrix = np.round(matrix / np.where(unit, unit, 1)) * np.where(unit, unit, 1)
    if steps.distance == "braycurtis":
        matrix = matrices.by_blocks(matrix, lambda block: np.sqrt(np.maximum(block, 0)))
        words = "the square roots of the amounts"
    elif steps.distance == "jaccard":
        matrix = matrices.by_blocks(matrix, lambda block: (block > 0).astype(float))
        words = "the variables, as present or absent"
    if redone:
        values = matrix[:, :measured]
        if is_narrow:
            values[:] = jitter_ties(values, np.random.default_rng(0)) + values.mean(axis=0)
        batch_effects.take_out(values, design)
    if steps.distance in ANGULAR and not (
        is_narrow and rating_columns(matrix, prepared.one_hot).any()
    ):
        directions = None if redone else prepared.placed
        directions = on_unit_sphere(matrix, steps.distance) if directions is None else directions
        if np.linalg.norm(moments.means(directions)) >= MIN_MEAN_DIRECTION:
            return directions, "the observations scaled to unit length"
    return matrix, words
