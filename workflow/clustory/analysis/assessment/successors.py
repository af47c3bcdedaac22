"""Which of today's clusters have the members of an earlier run's."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.labels import centres_of, nearest_centres, sizes_of
from clustory.analysis.numerics.matrices import take
from clustory.analysis.partitions.sample import stratified_rows
from clustory.records.base import Floats, Ints
from clustory.records.prepared import Prepared

SAMPLED_ROWS, MIN_SAMPLED_OF_CLUSTER, MAX_VARIABLES = 1000, 20, 50


@dataclass(frozen=True)
class Members:
    """Some members of each cluster, with enough to know them again."""

    ids: list[str]
    labels: list[int]
    weights: list[float]  # how many rows each stands for
    scores: dict[str, list[float]]  # their z-scores in the variables that part the clusters best


def sample_members(prepared: Prepared, labels: Ints) -> Members:
    """From each cluster, in proportion to its size."""
    rows, weights, scores = _sample(prepared, labels)
    parting = sizes_of(labels) @ centres_of(scores, labels[rows]) ** 2
    best = np.argsort(-parting, kind="stable")[:MAX_VARIABLES]
    kept = {prepared.variables[each]: scores[:, each].round(2).tolist() for each in best}
    ids = [prepared.ids[row] for row in rows]
    return Members(ids, labels[rows].tolist(), weights.tolist(), kept)


def successors(earlier: Members, prepared: Prepared, labels: Ints) -> dict[int, int]:
    """For each earlier cluster, the present one that is mostly made of its members, if any.

    Ids may be row numbers, or all new. So the rows are also matched by their values, and the
    matching that keeps more members together counts.
    """
    row_of = {name: row for row, name in enumerate(prepared.ids)}
    matchings = [np.array([row_of.get(name, -1) for name in earlier.ids])]
    columns = [place for place, name in enumerate(prepared.variables) if name in earlier.scores]
    if columns:
        before = np.array([earlier.scores[prepared.variables[place]] for place in columns]).T
        rows, _, scores = _sample(prepared, labels)
        matchings.append(rows[nearest_centres(before, scores[:, columns])])

    def cross(rows: Ints) -> Floats:
        shared = np.zeros((max(earlier.labels) + 1, labels.max() + 1))
        cells = np.array(earlier.labels), labels[rows]
        np.add.at(shared, cells, (rows >= 0) * np.array(earlier.weights))
        return shared

    shared = max(map(cross, matchings), key=lambda table: table.max(axis=1).sum())
    shared[shared <= shared.sum(axis=0) / 2] = 0
    return {
        old: old if old < len(row) and row[old] else int(row.argmax())
        for old, row in enumerate(shared)
        if row.any()
    }


def _sample(prepared: Prepared, labels: Ints) -> tuple[Ints, Floats, Floats]:
    """Some rows of each cluster, how many each stands for, and their z-scores."""
    sizes = sizes_of(labels)
    clusters = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
    rows = np.concatenate(stratified_rows(clusters, SAMPLED_ROWS, MIN_SAMPLED_OF_CLUSTER))
    weights = (sizes / sizes_of(labels[rows]))[labels[rows] - 1]
    values = take(prepared.matrix, rows)
    centred = values - np.average(values, 0, weights)
    spread = np.sqrt(np.average(centred**2, 0, weights))
    return rows, weights, centred / np.where(spread > 0, spread, 1)
