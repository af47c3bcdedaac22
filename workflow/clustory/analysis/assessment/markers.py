"""What sets each cluster apart, as effect sizes.

There are no p-values: these variables made the clusters, so any test of them would be invalid.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustory.analysis.assessment.marker_values import Entries, MarkerValues
from clustory.analysis.assessment.rank_sums import RankSums, rank_sums
from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.passes import NOTHING, Arrays, Pass
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.space import SEARCH_COLUMNS
from clustory.records.assessment import Profiles
from clustory.records.base import Floats, Ints
from clustory.records.structure import Piece

MIN_SKEWNESS = 1.0
MIN_ZEROS_OF_COUNTS, MIN_VARIABLES_OF_COUNTS = 0.3, 20
WEIGHT_OF_ABSENCE = 0.2
UNMEASURED = {"auc": 0.5, "separation": 0.0, "specificity": 0.0}  # if no member has the table
MAX_RANKED_VALUES, RANKED_ROWS, MIN_RANKED_MEMBERS = 2**25, 15_000, 200


def separation(known: Floats, rank_sum: Floats) -> Floats:
    """Twice the AUC's distance from 0.5, discounted so that a few known values make no marker."""
    others = _elsewhere(known)
    error = np.sqrt((known + others + 1) / (12 * known * others))
    return np.nan_to_num(np.abs(2 * _auc(known, rank_sum) - 1) * (1 - 2 * error))


def specificity(known: Floats, total: Floats, rank_sum: Floats, unit: float | Floats) -> Floats:
    """The one ranking of markers: how specific each variable is to each cluster, up to 1.

    It is the `separation`. Among counts that would favour abundant variables that are a little
    higher everywhere, so it is weighted by the squared contrast of the two means: their
    difference, less two Poisson standard errors, over their sum. An absence counts for less.

    Each array is variables by clusters. To merge two clusters, add their columns.

    Args:
        known: How many of the cluster's values are not missing.
        total: Their sum.
        rank_sum: The sum of their ranks among all known values, with mean ranks for ties.
        unit: Among counts, the table's smallest value above zero, and otherwise 0. It may be
            a column, with one for each variable.
    """
    others = _elsewhere(known)
    here, elsewhere = total / known, _elsewhere(total) / others
    error = np.sqrt(unit * (here / known + elsewhere / others))
    contrast = np.fmax(np.abs(here - elsewhere) - 2 * error, 0) / (here + elsewhere)
    weight = contrast**2 * np.where(here > elsewhere, 1, WEIGHT_OF_ABSENCE)
    return np.nan_to_num(separation(known, rank_sum) * np.where(unit, weight, 1))


def markers_pass(values: MarkerValues, labels: Ints) -> Pass:
    """The part of `profile_clusters` that reads every row, unless there are several tables."""
    if values.parts:
        return NOTHING
    rows = ranked_rows(values, labels)
    is_sample = len(rows) < np.count_nonzero(labels)
    return values.summing(labels) if is_sample else _ranking_pass(values, labels, rows)


def profile_clusters(
    values: MarkerValues, labels: Ints, threads: int = 1, done: Sequence[Piece] = ()
) -> Profiles:
    """Compare each cluster with all other observations, in every variable.

    Args:
        values: The file's variables.
        labels: One for each prepared row, from 1. A row with 0 is left out.
        threads: The result does not depend on it.
        done: The pieces of `markers_pass` that other jobs have made.
    """
    if values.parts:
        return _profile_tables(values, labels, threads)
    sizes, rows = np.bincount(labels)[1:], ranked_rows(values, labels)
    is_sample = len(rows) < sizes.sum()
    ranked = () if is_sample else done
    found = _joined([*_ranking_pass(values, labels, rows).results(threads, ranked)])
    with np.errstate(divide="ignore", invalid="ignore"):
        found["auc"] = _auc(found["known"], found["rank_sum"])
        if is_sample:
            *sums, missing = values.summing(labels).total(threads, done).T
            sums.append(sizes - missing)
            for name, exact in zip(("total", "as_read", "nonzero", "known"), sums, strict=True):
                found[name][: values.measured] = exact
            known = found["known"]
            found["rank_sum"] = known * (found["auc"] * _elsewhere(known) + (known + 1) / 2)
        found |= _means(
            found.pop("known"), found["total"], found.pop("as_read"), found.pop("nonzero")
        )
    found = {name: each.T for name, each in found.items()}
    one_hot = np.arange(len(values.names)) >= values.measured
    least, skewed = float(found.pop("least").min()), found.pop("skewed")
    mostly_zero = values.measured >= MIN_VARIABLES_OF_COUNTS and (
        sizes @ np.nan_to_num(found["detected"][:, ~one_hot]).mean(axis=1) / sizes.sum()
        <= 1 - MIN_ZEROS_OF_COUNTS
    )
    unit = least if 0 < least < np.inf and (mostly_zero or values.scale == "median total") else 0.0
    known, total, rank_sum = found["known"].T, found.pop("total").T, found.pop("rank_sum").T
    with np.errstate(divide="ignore", invalid="ignore"):
        found["separation"] = separation(known, rank_sum).T.round(12)
        score = specificity(known, total, rank_sum, unit).T.round(12)
    return Profiles(
        variables=values.names,
        one_hot=one_hot,
        scale=values.scale,
        transform=values.transform,
        skewed=skewed & ~one_hot & (not mostly_zero),
        specificity=score,
        markers=_ranking(score, found["cohens_d"]),
        units=np.full(len(one_hot), unit),
        owners=[],
        **found,
    )


def _ranking(score: Floats, cohens_d: Floats) -> Ints:
    # Few observations leave many variables with the same AUC. A d of NaN has no spread at all.
    size = np.where(score > 0, np.nan_to_num(np.abs(cohens_d), nan=np.inf), 0)
    return np.asarray(np.lexsort((-size, -score), axis=1))


def _profile_tables(values: MarkerValues, labels: Ints, threads: int) -> Profiles:
    """Each of several tables on its own scale, among the rows that have it."""
    found: dict[str, Any] = {}
    parts, owners = {}, np.empty(len(values.names), object)
    for table, (own, has, places) in zip(values.prepared.parts, values.parts, strict=True):
        owners[places] = table
        clusters, numbers = np.unique(np.r_[0, labels[has]], return_inverse=True)
        if len(clusters) == 1:
            continue
        parts[table] = part = profile_clusters(own, numbers[1:], threads)
        for name, each in vars(part).items():
            if isinstance(each, np.ndarray):
                shape = (labels.max(), len(owners))[-each.ndim :]
                blank = UNMEASURED.get(name, np.nan if each.dtype.kind == "f" else 0)
                whole = found.setdefault(name, np.full(shape, blank, each.dtype))
                whole[np.ix_(clusters[1:] - 1, places)[-each.ndim :]] = each
    found["markers"] = _ranking(found["specificity"], found["cohens_d"])
    scales, transforms = {x.scale for x in parts.values()}, {x.transform for x in parts.values()}
    return Profiles(
        variables=values.names,
        scale=scales.pop() if len(scales) == 1 else "each table's",
        transform=transforms.pop() if len(transforms) == 1 else "each table's transformed values",
        owners=owners.tolist(),
        **found,
    )


def ranked_rows(values: MarkerValues, labels: Ints) -> Ints:
    """The compared rows or, of a large, sparse or wide table, a sample with some of each cluster.

    Ranks need a variable's values all at once, which no block of rows has.
    """
    table, rows = values.table.values, np.flatnonzero(labels)
    by_columns = not matrices.is_sparse(table) and table.shape[1] <= SEARCH_COLUMNS
    if by_columns or table.size * len(rows) / len(labels) <= MAX_RANKED_VALUES:
        return rows
    clusters = [np.flatnonzero(labels == each + 1) for each in range(labels.max())]
    return np.sort(np.concatenate(stratified_rows(clusters, RANKED_ROWS, MIN_RANKED_MEMBERS)))


def _ranking_pass(values: MarkerValues, labels: Ints, rows: Ints) -> Pass:
    """`_measures` of all variables in these rows, a few at a time."""
    if len(rows) < len(labels):
        values, labels = values.at(rows), labels[rows]
    sizes, clusters = np.bincount(labels)[1:], (labels - 1).astype(np.uint32)
    pieces = values.pieces() or [slice(0, 0)]

    def measure(entries: Entries) -> Arrays:
        sums = rank_sums(entries, values.transform_entries(entries), clusters, sizes)
        return _measures(sums) | {"least": entries.value.min(initial=np.inf, keepdims=True)}

    def describe(piece: int) -> Arrays:
        with np.errstate(divide="ignore", invalid="ignore"):
            return _joined([measure(entries) for entries in values.entries(pieces[piece])])

    return Pass("profiles", len(pieces), describe)


def _joined(parts: list[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _means(known: Floats, total: Floats, as_read: Floats, nonzero: Floats) -> Arrays:
    others = _elsewhere(known)
    return {
        "known": known.astype(np.int64),
        "mean": total / known,
        "mean_elsewhere": _elsewhere(total) / others,
        "mean_as_read": as_read / known,
        "detected": nonzero / known,
        "detected_elsewhere": _elsewhere(nonzero) / others,
    }


def _elsewhere(by_cluster: Floats) -> Floats:
    return np.asarray(by_cluster.sum(axis=1, keepdims=True) - by_cluster)


def _auc(known: Floats, rank_sum: Floats) -> Floats:
    """Over the pairs of a member and another row that both have a value; 0.5 if there is none."""
    wins, pairs = rank_sum - known * (known + 1) / 2, known * _elsewhere(known)
    return np.where(pairs > 0, wins / pairs, 0.5)


def _measures(found: RankSums) -> Arrays:
    known, others = found.known, _elsewhere(found.known)
    # Where most values are zero, a median would say nothing.
    is_varied = (2 * found.nonzero.sum(axis=1) > known.sum(axis=1)) & (found.distinct > 3)
    return {
        "known": known,
        "total": found.total,
        "as_read": found.total_as_read,
        "nonzero": found.nonzero,
        "rank_sum": found.rank_sum,
        "median": np.where(known > 0, found.median, np.nan),
        "median_elsewhere": np.where(others > 0, found.median_elsewhere, np.nan),
        "cohens_d": _cohens_d(found),
        "skewed": is_varied & (found.skewness > MIN_SKEWNESS) & ~found.negative.any(axis=1),
    }


def _cohens_d(found: RankSums) -> Floats:
    known, others, inside = found.known, _elsewhere(found.known), found.deviation
    squares = found.squares[:, None]
    within = squares - inside**2 / known - inside**2 / others
    within = np.where(within > 1e-12 * squares, within, 0)
    d = (inside / known + inside / others) / np.sqrt(within / (known + others - 2))
    return np.where(np.isfinite(d), d, np.nan)
