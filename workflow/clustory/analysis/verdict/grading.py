"""Are there groups at all? Tests for a gap in density and, failing those, for groups that touch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from clustory.analysis.arguments import as_points, check_same_rows, check_whole
from clustory.analysis.pca import leading_scores
from clustory.analysis.verdict.copula_null import as_steps, category_codes, rating_columns
from clustory.analysis.verdict.dense_paths import DensePaths, find_dense_paths
from clustory.analysis.verdict.flat_null import flat_population
from clustory.analysis.verdict.gap_axes import (
    dense_path_evidence,
    split_evidence,
    straight_gap_evidence,
)
from clustory.analysis.verdict.gap_groups import divide, measured_points
from clustory.analysis.verdict.overlap import (
    MAX_OVERLAP_ROWS,
    OVERLAP_COMPONENTS,
    answers_p,
    modularity_p,
)
from clustory.analysis.verdict.sentences import (
    EXPLANATIONS,
    EXPLANATIONS_OF_CATEGORIES,
    method_text,
    verdict_notes,
)
from clustory.analysis.verdict.splits import best_split
from clustory.analysis.verdict.straight_gaps import (
    MAX_VIEW_COMPONENTS,
    MIN_ROWS_TO_HOLD_OUT,
    Detours,
    straight_gap_p,
    view_of,
)
from clustory.analysis.verdict.tested_rows import MAX_TESTED_VARIABLES, Tested, choose_tested
from clustory.errors import UserError
from clustory.records.associations import LEVEL
from clustory.records.base import Flags, Floats, Ints
from clustory.records.verdict import Evidence, Grade, Verdict

MIN_P = 1e-12  # the approximations behind p say nothing about more digits
MIN_ROWS_TO_TEST = 8  # two groups of four, the smallest usual experiment
MIN_ROWS_TO_DENY = 20  # with fewer, the tests miss even groups that are far apart
MAX_ROWS_OF_WIDE_SPLIT = 200  # with more, held-out rows find a wide table's gap as well
MIN_ANSWERS = 3  # two variables have no structure but their cross table


@dataclass(frozen=True)
class _Result:
    p: float
    evidence: Evidence | None = None


def judge(
    matrix: ArrayLike,
    scores: ArrayLike,
    points: ArrayLike,
    one_hot: ArrayLike,
    seed: int = 0,
    threads: int = 1,
) -> Verdict:
    """Say whether the observations form distinct groups, overlapping groups or neither.

    matrix: the prepared observations by variables, as an array or DataFrame of finite numbers.
    scores: observations by the matrix's principal components. They stand in for a wide matrix.
    points: observations by the coordinates that are clustered: the matrix, or some of the scores.
    one_hot: a boolean for each variable, true if it encodes a level of a categorical column.
    seed: draws the 8,000 rows that are tested in a larger table, and changes nothing else.
    threads: how many to use. The result is the same for any number.
    """
    matrix, scores = as_points(matrix, "matrix", single=True), as_points(scores, "scores")
    points, one_hot = as_points(points), np.asarray(one_hot)
    check_same_rows(matrix=matrix, scores=scores, points=points)
    check_whole("seed", seed, 0)
    check_whole("threads", threads, 1)
    if one_hot.dtype != bool or one_hot.shape != matrix.shape[1:]:
        raise UserError(
            f"one_hot must hold True or False for each of the {matrix.shape[1]:,} variables, but it"
            f" is {one_hot.dtype} of shape {one_hot.shape}. Pass the `one_hot` of prepare()."
        )
    measured, codes = not one_hot.all(), category_codes(matrix, one_hot)
    values = np.asarray(measured_points(matrix, scores, one_hot), float)
    values = values if measured else np.array(codes, float).T
    tested = choose_tested(values, seed, threads, matrix if one_hot.any() else None)
    count = len(tested.rows)
    first_rows = matrix[tested.rows[:MAX_OVERLAP_ROWS]].astype(float)
    rated = rating_columns(first_rows, one_hot)
    gaps, overlaps, groups = {}, {}, None
    varies = np.ptp(tested.sample, axis=0).any()
    if varies and measured and count >= MIN_ROWS_TO_TEST:
        paths = find_dense_paths(tested.sample, threads)
        gaps = _gap_tests(tested, paths, 2 * rated.sum() > (~one_hot).sum())
        if _is_significant(_joint_p(gaps)):
            divided = divide(tested, paths.groups, threads)
            groups = divided if divided.max() > 1 else None
    gap_p = _joint_p(gaps)
    if varies and count >= MIN_ROWS_TO_DENY and not _is_significant(gap_p):
        overlaps = _overlap_tests(tested, codes, first_rows[:, rated], one_hot, rated)
    overlap_p = _joint_p(overlaps)

    grade = _grade(gap_p, overlap_p, count)
    explanations = EXPLANATIONS if measured else EXPLANATIONS_OF_CATEGORIES
    results = sorted(gaps.values(), key=lambda result: result.p)
    reduced = tested.points.shape[1] < min(points.shape[1] - one_hot.sum(), len(points) - 1)
    return Verdict(
        verdict=grade,
        p=min((p for p in (gap_p, overlap_p) if p is not None), default=None),
        explanation=explanations[grade].format(count=count),
        method=method_text(gaps, overlaps, groups is not None),
        evidence=next((result.evidence for result in results if result.evidence), None),
        groups=groups,
        notes=verdict_notes(len(matrix), tested, bool(gaps and one_hot.any()), reduced),
        gap_p=gap_p,
        overlap_p=overlap_p,
    )


def _gap_tests(tested: Tested, paths: DensePaths, rated: bool) -> dict[str, _Result]:
    rows, columns = tested.sample.shape
    results = {}
    if rows >= MIN_ROWS_TO_HOLD_OUT:
        detours = Detours(view_of(tested.sample))
        p = straight_gap_p(detours, corridors=True)
        results["straight"] = _Result(p, straight_gap_evidence(detours, tested.unit))
    # Ratings pile up at their floor and ceiling, which makes peaks of density in one population.
    if rows >= MIN_ROWS_TO_HOLD_OUT and not rated:
        results["paths"] = _Result(paths.p, dense_path_evidence(tested, paths))
    if not results or (columns > MAX_VIEW_COMPONENTS and rows <= MAX_ROWS_OF_WIDE_SPLIT):
        split = best_split(tested.sample, rated)
        results["split"] = _Result(split.p, split_evidence(split, tested.unit))
    return results


def _overlap_tests(
    tested: Tested, codes: list[Ints], ratings: Floats, one_hot: Flags, rated: Flags
) -> dict[str, _Result]:
    """Categories and ratings have a null of their own, so they are tested apart from the rest."""
    results, rows, sample = {}, tested.rows[: len(ratings)], tested.sample[: len(ratings)]
    steps = as_steps([column[rows] for column in codes], ratings)
    measured = ~one_hot
    if steps.shape[1] >= MIN_ANSWERS:
        results["answers"] = _Result(answers_p(steps))
        measured &= ~rated
    if not measured.any():
        return results
    if np.count_nonzero(~one_hot) <= MAX_TESTED_VARIABLES:  # else the sample holds components
        sample = sample[:, measured[~one_hot]]
    scores = leading_scores(sample, OVERLAP_COMPONENTS)
    if scores.shape[1] > 1 and (population := flat_population(scores)):
        results["modularity"] = _Result(modularity_p(scores, population))
    return results


def _joint_p(results: dict[str, _Result]) -> float | None:
    """The smallest p. The Bonferroni factor is capped at 2: see the calibration."""
    if not results:
        return None
    smallest = min(result.p for result in results.values())
    return float(np.clip(min(len(results), 2) * smallest, MIN_P, 1))


def _is_significant(p: float | None) -> bool:
    return p is not None and p <= LEVEL


def _grade(gap_p: float | None, overlap_p: float | None, count: int) -> Grade:
    if _is_significant(gap_p):
        return "distinct groups"
    if _is_significant(overlap_p):
        return "overlapping groups"
    return "too few observations" if count < MIN_ROWS_TO_DENY else "no clear gaps"
