"""Are there groups at all? Tests for a gap in density and, failing those, for groups that touch."""

import numpy as np
from numpy.typing import ArrayLike

from clustory.analysis.arguments import as_points, check_same_rows, check_whole
from clustory.analysis.numerics.matrices import take
from clustory.analysis.verdict.copula_null import as_steps, category_codes, rating_columns
from clustory.analysis.verdict.curves import shape_of
from clustory.analysis.verdict.flat_null import flat_population
from clustory.analysis.verdict.gap_groups import MIN_ROWS_TO_TEST, divide, measured_points
from clustory.analysis.verdict.overlap import (
    MAX_OVERLAP_ROWS,
    OVERLAP_COMPONENTS,
    answers_p,
    modularity_p,
)
from clustory.analysis.verdict.sentences import explanation, method_text, verdict_notes
from clustory.analysis.verdict.tested_rows import (
    MAX_TESTED_VARIABLES,
    Tested,
    choose_tested,
    component_scores,
)
from clustory.errors import UserError
from clustory.records.associations import LEVEL
from clustory.records.base import Flags, Floats
from clustory.records.verdict import Grade, Verdict

MIN_P = 1e-12  # the approximations behind p say nothing about more digits
MIN_ROWS_TO_DENY = 20  # with fewer, the tests miss even groups that are far apart
MIN_ANSWERS = 3  # two variables have no structure but their cross table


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
    points, one_hot = as_points(points, single=True), np.asarray(one_hot)
    check_same_rows(matrix=matrix, scores=scores, points=points)
    check_whole("seed", seed, 0)
    check_whole("threads", threads, 1)
    if one_hot.dtype != bool or one_hot.shape != matrix.shape[1:]:
        raise UserError(
            f"one_hot must hold True or False for each of the {matrix.shape[1]:,} variables, but it"
            f" is {one_hot.dtype} of shape {one_hot.shape}. Pass the `one_hot` of prepare()."
        )
    tested = tested_rows(matrix, scores, one_hot, seed, threads)
    count, division = len(tested.rows), None
    sets = count if tested.replicates else 0
    if count + tested.replicates >= MIN_ROWS_TO_TEST and not one_hot.all():
        rated = rating_columns(take(matrix, tested.rows[:MAX_OVERLAP_ROWS]), one_hot)
        mostly_rated = bool(2 * rated.sum() > (~one_hot).sum())
        division = divide(tested, mostly_rated, threads)
        # Too few sets to form larger groups are the conditions of an experiment, unless in pairs.
        few = 0 < sets < MIN_ROWS_TO_DENY and (count + tested.replicates) / sets > 2.5
        if few and division.p > LEVEL:
            tested = tested_rows(matrix, scores, one_hot, seed, threads, sets=False)
            division = divide(tested, mostly_rated, threads)
    gap_p = None if division is None else float(np.clip(division.p, MIN_P, 1))
    apart = division if division and division.groups.max() > 1 else None
    overlaps = {} if apart else overlap_tests(matrix, one_hot, tested)
    overlap_p = joint_p(overlaps)

    grade: Grade = "no clear gaps"
    if apart:
        grade = "distinct groups"
    elif overlap_p is not None and overlap_p <= LEVEL:
        grade = "overlapping groups"
    elif len(tested.rows) < MIN_ROWS_TO_DENY:
        grade = "too few observations"
    reduced = tested.points.shape[1] < min(points.shape[1] - one_hot.sum(), len(points) - 1)
    return Verdict(
        verdict=grade,
        p=min((p for p in (gap_p, overlap_p) if p is not None), default=None),
        explanation=explanation(grade, tested, sets, bool(one_hot.all())),
        method=method_text(division is not None, overlaps, apart is not None),
        evidence=division.evidence if division else None,
        groups=apart.groups if apart else None,
        notes=verdict_notes(len(matrix), tested, bool(division and one_hot.any()), reduced),
        gap_p=gap_p,
        overlap_p=overlap_p,
        group_ps=np.clip(apart.ps, MIN_P, 1) if apart else None,
        tight_sets=sets,
    )


def tested_rows(
    matrix: Floats, scores: Floats, one_hot: Flags, seed: int, threads: int, sets: bool = True
) -> Tested:
    """The rows and coordinates in which groups are sought. See `judge` and `choose_tested`."""
    if one_hot.all():
        values = np.array(category_codes(matrix, one_hot), float).T
    else:
        values = np.asarray(measured_points(matrix, scores, one_hot), float)
    return choose_tested(values, seed, threads, matrix if one_hot.any() else None, sets)


def overlap_tests(matrix: Floats, one_hot: Flags, tested: Tested) -> dict[str, float]:
    """The p of each test made. Categories and ratings have a null of their own, and go apart."""
    rows, sample = tested.rows[:MAX_OVERLAP_ROWS], tested.sample[:MAX_OVERLAP_ROWS]
    if len(rows) < MIN_ROWS_TO_DENY or not np.ptp(sample, axis=0).any():
        return {}
    results, values, measured = {}, take(matrix, rows).astype(float), ~one_hot
    rated = rating_columns(values, one_hot)
    codes = [column[rows] for column in category_codes(matrix, one_hot)]
    steps = as_steps(codes, values[:, rated])
    if steps.shape[1] >= MIN_ANSWERS:
        results["answers"] = answers_p(steps)
        measured &= ~rated
    if not measured.any():
        return results
    if np.count_nonzero(~one_hot) <= MAX_TESTED_VARIABLES:  # else the sample holds components
        sample = sample[:, measured[~one_hot]]
    scores = component_scores(sample)[:, :OVERLAP_COMPONENTS]
    # A continuum bunches up wherever it changes slowly, so along a curve only a gap shows groups.
    if scores.shape[1] > 1 and not shape_of(scores).is_curve:
        results["modularity"] = modularity_p(scores, flat_population(scores))
    return results


def joint_p(results: dict[str, float]) -> float | None:
    """Bonferroni's p of some tests, or None if there are none."""
    return float(np.clip(len(results) * min(results.values()), MIN_P, 1)) if results else None
