"""Each piece's sums of a shortlist of variables, from which the page ranks markers."""

from typing import Any

import numpy as np

from clustory.analysis.assessment import markers
from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.numerics.labels import sums_of
from clustory.analysis.numerics.matrices import take
from clustory.analysis.numerics.moments import variances
from clustory.analysis.numerics.parallel import blocks, sample_rows
from clustory.figures.view import View
from clustory.records.assessment import MIN_TELLING
from clustory.records.base import Floats, Ints
from clustory.records.prepared import Prepared
from clustory.report.clusters import MAX_MARKERS
from clustory.report.packing import pack, pack_counts

MAX_RANKED_VALUES, MIN_RANKED_VARIABLES = 4_000_000, 200
MAX_SCREENED_VALUES = 10_000_000
BLOCK_VALUES = 2**16  # ranked at once, in a dozen arrays of that size
MAX_SUMS = 20_000  # pieces times variables, in the page
MIN_VARIABLES, MAX_VARIABLES = 30, 300


def ranking_constants() -> dict[str, float]:
    """What the page's copy of `specificity` needs."""
    return {"minTelling": MIN_TELLING, "weightOfAbsence": markers.WEIGHT_OF_ABSENCE}


def marker_sums(results: View, pieces: Ints, likely: list[Ints]) -> dict[str, Any] | None:
    """What templates/explorer/markers.js reads, or None if there are no variables.

    Args:
        results: The run.
        pieces: Each row's, from 0.
        likely: The partitions whose markers must be on the shortlist, as a label for each piece.
    """
    profiles, values = results.description.profiles, MarkerValues(results.table, results.prepared)
    if not profiles.variables:
        return None
    rows = sample_rows(
        len(pieces), MAX_RANKED_VALUES // min(len(values.names), MIN_RANKED_VARIABLES)
    )
    sets = {(flags := labels == n).tobytes(): flags for labels in likely for n in np.unique(labels)}
    clusters = np.array([*sets.values()][:MAX_VARIABLES], float)  # 0 or 1, by pieces

    variables: Ints = np.arange(len(profiles.variables))
    if len(variables) > (most := MAX_RANKED_VALUES // len(rows)):
        reported = results.markers(min(most // 2, 2 * MAX_MARKERS * results.selected.k))
        variables = _in_turn(reported, _screen(results.prepared, values, pieces, clusters), most)
    sums, squares = _sums(values, variables, rows, pieces)

    kept: Ints = np.arange(len(variables))
    if len(kept) > (most := min(max(MIN_VARIABLES, MAX_SUMS // clusters.shape[1]), MAX_VARIABLES)):
        rankings = [_leading(sums, squares, each, profiles.units[variables]) for each in clusters]
        kept = _in_turn([], rankings, most)
    known, total, rank_sum, deviation = sums[:, kept]
    return {
        "names": [profiles.variables[each] for each in variables[kept]],
        "isIndicator": profiles.one_hot[variables[kept]].tolist(),
        "units": profiles.units[variables[kept]].tolist(),
        "rows": len(rows),
        "known": pack_counts(known),
        "total": pack(total, "f8"),
        "twiceRankSum": pack_counts(2 * rank_sum),
        "deviation": pack(deviation, "f8"),
        "squares": pack(squares[kept], "f8"),
        "most": MAX_MARKERS,
    }


def _in_turn(first: list[int], rankings: Ints | list[Ints], most: int) -> Ints:
    """`first`, then each ranking's best, then each one's second and so on. They come sorted."""
    by_rank = np.array([ranking[:most] for ranking in rankings]).T.ravel().tolist()
    return np.sort(list(dict.fromkeys(first + by_rank))[:most])


def _screen(prepared: Prepared, values: MarkerValues, pieces: Ints, clusters: Floats) -> Ints:
    """For each cluster, the analysed variables by how many SDs its mean is from the whole's."""
    rows = sample_rows(len(pieces), MAX_SCREENED_VALUES // len(prepared.variables))
    matrix = take(prepared.matrix, rows)
    sums, spread = sums_of(matrix, pieces[rows] + 1), np.sqrt(variances(matrix))
    sums -= np.outer(np.bincount(pieces[rows]), sums.sum(axis=0) / len(rows))
    shifts = clusters[:, : len(sums)] @ sums / np.where(spread > 0, spread, 1)
    variables = np.r_[prepared.columns, np.arange(values.measured, len(values.names))]
    return np.asarray(variables[np.argsort(-np.abs(shifts), axis=1, kind="stable")])


def _sums(values: MarkerValues, variables: Ints, rows: Ints, pieces: Ints) -> tuple[Floats, Floats]:
    """`known`, `total`, `rank_sum` and `deviation` of RankSums, stacked, and its `squares`."""
    whole, count = values.values(variables, rows).T, int(pieces.max()) + 1
    sums, squares = np.zeros((4, len(variables), count)), np.zeros(len(variables))
    for some in blocks(len(variables), max(1, BLOCK_VALUES // len(rows))):
        block = np.ascontiguousarray(whole[some])
        is_known = ~np.isnan(block)
        offsets = np.nan_to_num(values.transformed(block, variables[some]), neginf=0)
        offsets -= (offsets.sum(axis=1) / is_known.sum(axis=1).clip(1))[:, None]
        squares[some] = (offsets**2).sum(axis=1, where=is_known)
        cells = (np.arange(len(block))[:, None] * count + pieces[rows])[is_known]
        for kind, each in enumerate([is_known, block, _mean_ranks(block), offsets]):
            added = np.bincount(cells, each[is_known], len(block) * count)
            sums[kind, some] = added.reshape(-1, count)
    return sums, squares


def _mean_ranks(block: Floats) -> Floats:
    """Within each row, with NaN last. A small run does not import `scipy.stats` for this."""
    order, width = block.argsort(axis=1), block.shape[1]
    in_order = np.take_along_axis(block, order, axis=1)
    is_new = np.ones(block.shape, bool)
    is_new[:, 1:] = in_order[:, 1:] != in_order[:, :-1]
    starts = np.flatnonzero(is_new)
    ties, ranks = np.diff(starts, append=block.size), np.empty(block.shape)
    by_place = np.repeat(starts % width + (ties + 1) / 2, ties).reshape(block.shape)
    np.put_along_axis(ranks, order, by_place, axis=1)
    return ranks


def _leading(sums: Floats, squares: Floats, members: Floats, units: Floats) -> Ints:
    """The variables as one cluster ranks them. `members` has a 1 for each of its pieces."""
    known, total, rank_sum, deviation = sums @ np.c_[members, 1 - members]
    with np.errstate(divide="ignore", invalid="ignore"):
        score = markers.specificity(known, total, rank_sum, units[:, None])[:, 0]
        between = deviation[:, 0] ** 2 * (1 / known).sum(axis=1) / squares  # rises with Cohen's d
    return np.lexsort((-between, -score.round(12)))
