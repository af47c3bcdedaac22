"""Check a claim of groups against sequencing depth, by binomial thinning.

Scaling counts to one total leaves shallow rows noisier, which after the log shifts them all the
same way. Thinning every row to one depth leaves no trace of it, so a claim has to survive that.
"""

from dataclasses import replace

import numpy as np

from clustory.analysis.numerics.matrices import take
from clustory.analysis.pca import leading_scores
from clustory.analysis.verdict.grading import judge
from clustory.analysis.verdict.overlap import MAX_OVERLAP_ROWS, OVERLAP_COMPONENTS
from clustory.analysis.verdict.tested_matrix import judge_distances
from clustory.analysis.verdict.tested_rows import TESTED_COMPONENTS, ordered_sample
from clustory.records.base import Floats, Ints, Note
from clustory.records.prepared import Prepared
from clustory.records.verdict import Verdict

SUSPECT_CORRELATION = 0.5  # set on simulated counts at two depths
COMMON_DEPTH_QUANTILE = 0.01  # not the minimum, which in a large table is an outlier
# What each transform does to a row that is scaled to the common total, and how to undo it.
INVERTIBLE_TRANSFORMS: dict[str, tuple[np.ufunc, np.ufunc]] = {
    "lognorm": (np.log1p, np.expm1),
    "logcpm": (np.log1p, np.expm1),
    "hellinger": (np.sqrt, np.square),
    "proportions": (np.positive, np.positive),
}
STRENGTHS = {"overlapping groups": 1, "distinct groups": 2}


def _follows_depth(scores: Floats, totals: Floats) -> bool:
    """Whether depth goes with a leading component, or with the distance from the centre."""
    logs, leading = np.log(totals / np.median(totals)), scores[:, :OVERLAP_COMPONENTS]
    places = np.column_stack([leading, np.linalg.norm(leading, axis=1)])
    covariances = np.abs((logs - logs.mean()) @ places) / len(logs)
    return bool((covariances > SUSPECT_CORRELATION * logs.std() * places.std(axis=0)).any())


def _judge_thinned(prepared: Prepared, rows: Ints, threads: int) -> Verdict | None:
    """The verdict on these rows at one depth, or None if the matrix was not made from counts."""
    steps, totals = prepared.preparation, prepared.totals[rows, None]
    assert steps.fitted_transform
    scale = steps.fitted_transform.total
    if prepared.removed:
        return None
    forward, backward = INVERTIBLE_TRANSFORMS[steps.transform]
    matrix = take(prepared.matrix, rows).astype(float)
    values = matrix[:, : len(steps.kept)] * steps.spread + steps.centre
    counts = backward(values) * totals / scale
    rounding = 1e-9 if prepared.matrix.dtype == float else 1e-5
    if counts.min() < -0.5 or not np.allclose(counts, counts.round(), rtol=rounding, atol=1e-3):
        return None
    depths = np.minimum(totals, np.quantile(totals, COMMON_DEPTH_QUANTILE))
    thinned = np.random.default_rng(0).binomial(counts.round().astype(np.int64), depths / totals)
    matrix[:, : len(steps.kept)] = forward(thinned * (scale / depths)) / steps.spread
    scores = leading_scores(matrix, TESTED_COMPONENTS)
    if steps.distance != "euclidean":  # these depend on where zero is
        matrix[:, : len(steps.kept)] -= steps.centre / steps.spread
        return judge_distances(replace(prepared, matrix=matrix, placed=None), scores, 0, threads)
    return judge(matrix, scores, matrix, prepared.one_hot, threads=threads)


def allowing_for_depth(
    verdict: Verdict, prepared: Prepared, scores: Floats, seed: int, threads: int = 1
) -> Verdict:
    """The verdict on `prepared`, or the weaker one that its counts get at equal depth."""
    strength = STRENGTHS.get(verdict.verdict, 0)
    is_scaled = prepared.preparation.transform in INVERTIBLE_TRANSFORMS and len(prepared.totals) > 0
    if not strength or not is_scaled or not _follows_depth(scores, prepared.totals):
        return verdict
    rows = ordered_sample(scores[:, :OVERLAP_COMPONENTS], seed)
    # Clear groups show in a few hundred rows, which saves thinning the rest.
    for count in sorted({min(len(rows), MAX_OVERLAP_ROWS), len(rows)}):
        thinned = _judge_thinned(prepared, rows[:count], threads)
        if thinned is None or STRENGTHS.get(thinned.verdict, 0) >= strength:
            return verdict
    assert thinned
    text = (
        "The leading components follow the observations' total counts, and the evidence for groups"
        " weakens when all are thinned to the same total. The verdict is that of the thinned"
        " counts. The clusters may reflect sequencing depth."
    )
    method = f"Counts were binomially thinned to a common total. {thinned.method}"
    return replace(thinned, method=method, notes=[*verdict.notes, Note("warning", text)])
