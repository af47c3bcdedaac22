"""Bootstrap stability of any partition, whatever made it (after Hennig 2007).

Running the partition's own algorithm again would score that algorithm's luck. So each resample
looks for each cluster in two ways that serve all: as a branch of one tree, which finds any shape,
and as one side of straight borders, which finds a gap that other variation hides from the tree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from clustory.analysis.hierarchy import tree_from_distances
from clustory.analysis.numerics.inverted_lists import nearly_nearest
from clustory.analysis.numerics.matrices import take
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.pairwise import pairwise
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.partitions.sample import stratified_rows
from clustory.analysis.space import candidate_points
from clustory.analysis.verdict.tested_rows import column_order
from clustory.records.answers import Clusterings
from clustory.records.assessment import Resample, Stability
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca, Tree

SMALL_ROWS = 1000
RANDOM_ROWS, MAX_ADDED_ROWS, MIN_MEMBERS = 2000, 500, 20
SCALE_NEIGHBOUR, DECAY = 10, 4  # rows as far apart as that neighbour have an affinity of e^-4
MAX_STEPPED_VALUES, COUNTED_ROWS = 7, 300
# Offsets from a cluster's centre are multiplied by this. A quarter or more of a slice then crosses
# its border, and 7% of a Gaussian that is 6 standard deviations from the next.
STRETCH = 2
RIDGE = 1e-3  # of the variance in each direction
STAND_INS = 5
SPACING_NEIGHBOUR = 2  # so that a clear group of three keeps its own scale
PAIRED_ROWS, MIN_PAIRED_MEMBERS = 150, 3  # of the consensus matrices


@dataclass(frozen=True)
class Pool:
    """The rows that are resampled, in an order set by their values."""

    rows: Ints
    points: Floats  # of all rows, as partitions are compared
    whitened: Floats  # the pool's components, from its continuous variables alone


def default_resamples(rows: int) -> int:
    """How many resamples a table of so many rows gets."""
    return 50 if rows <= SMALL_ROWS else 20


def draw_pool(
    prepared: Prepared, pca: Pca, clusterings: Clusterings, space: str | int, seed: int
) -> Pool:
    """All rows, or of a large table a random sample with further members of the rare clusters."""
    points = candidate_points(prepared.points, pca.scores, space)
    shuffled = np.argsort(take(pca.scores, columns=np.arange(1))[:, 0], kind="stable")
    np.random.default_rng(seed).shuffle(shuffled)
    rows = shuffled[: RANDOM_ROWS + MAX_ADDED_ROWS]
    if len(rows) < len(shuffled):
        turn = np.full(len(shuffled), MIN_MEMBERS)  # how many of its cluster come before a row
        for partition in clusterings.with_levels(clusterings.partitions):
            labels = partition.labels[shuffled]
            few = np.bincount(labels[:RANDOM_ROWS], minlength=partition.k + 1) < MIN_MEMBERS
            for cluster in np.flatnonzero(few)[:MAX_ADDED_ROWS]:
                first = np.flatnonzero(labels == cluster)[:MIN_MEMBERS]
                turn[first] = np.minimum(turn[first], np.arange(len(first)))
        wanted = RANDOM_ROWS + np.flatnonzero(turn[RANDOM_ROWS:] < MIN_MEMBERS)
        added = wanted[np.argsort(turn[wanted], kind="stable")[:MAX_ADDED_ROWS]]
        rows = np.r_[shuffled[:RANDOM_ROWS], shuffled[added]]
    # The step between two answers or two levels is no gap.
    values = take(prepared.clustered.matrix, rows)
    steps = np.diff(np.sort(values[:COUNTED_ROWS], axis=0), axis=0) > 0
    continuous = steps.sum(axis=0) >= MAX_STEPPED_VALUES
    loadings = pca.rotation if prepared.embedded else pca.loadings
    scores = values @ (loadings[:, : points.shape[1]] * continuous[:, None])
    directions, sizes, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    return Pool(rows, points, directions[:, sizes > 1e-6 * sizes[0]] * np.sqrt(len(rows)))


def run_resamples(
    pool: Pool, clusterings: Clusterings, numbers: Sequence[int], seed: int, threads: int = 1
) -> list[Resample]:
    """Each resample has its own random stream, so it is the same in whichever job it runs."""
    if not numbers:
        return []
    count, selected = len(pool.rows), clusterings.selected.name
    points = pool.points[pool.rows]
    # In few dimensions chance makes clumps, which would come back if the drawn rows stayed put.
    spacing = nearest(points, points, SPACING_NEIGHBOUR, threads, skip_self=True)[1][:, -1:]
    spacing /= points.shape[1]
    column_ranks = np.argsort(column_order(points))
    partitions = clusterings.with_levels(clusterings.partitions)
    labels = {each.name: each.labels[pool.rows] for each in partitions}
    paired, levels = _paired_rows(pool, clusterings), _level_names(clusterings)
    # Rows without a label count neither for a label nor against it.
    labels[selected] = np.where(labels[selected] == clusterings.unlabelled, 0, labels[selected])
    tested = {name: _tested_clusters(each) for name, each in labels.items()}

    def run(number: int) -> Resample:
        rng = np.random.default_rng([seed, number])
        drawn = np.unique(rng.integers(count, size=count))
        drawn = drawn if len(drawn) > 1 else np.arange(count)
        moved = (
            points[drawn] + spacing[drawn] * rng.normal(size=points[drawn].shape)[:, column_ranks]
        )
        tree = tree_from_distances(_local_dissimilarities(moved), "average", "affinity")
        is_drawn, jaccard, matches = np.bincount(drawn, minlength=count) > 0, {}, {}
        for partition in partitions:
            name = partition.name
            members, counts = labels[name][:, None] == tested[name], labels[name] > 0
            found = np.zeros((2, *members.shape), bool)
            found[0, drawn] = _best_branches(tree, members[drawn], counts[drawn])
            found[1] = _sides(pool.whitened, members, is_drawn)
            # The borders are fitted to the drawn rows, so only the others can judge them.
            judges = (np.array([is_drawn, ~is_drawn]) & counts)[:, :, None]
            is_sought = members[drawn].sum(axis=0) > 1
            either = (judges & (found | members)).sum(axis=1) * is_sought
            jaccard[name] = np.full((2, partition.k), np.nan)
            jaccard[name][:, tested[name] - 1] = _ratio((judges & found & members).sum(1), either)
            if name in levels:
                # Branches can nest, and a row then counts for the smallest.
                room = found[:, paired] * (count + 1 - found.sum(axis=1, keepdims=True))
                matches[name] = np.pad(room, ((0, 0), (0, 0), (1, 0))).argmax(axis=2)
            if name == selected:
                tried = members[:, is_sought].any(axis=1)
                kept = (found & members).any(axis=2), np.array([tried & is_drawn, tried])
        return Resample(number, jaccard, *kept, is_drawn[paired], matches)

    return in_threads(run, numbers, threads, "resamples")


def _level_names(clusterings: Clusterings) -> list[str]:
    return [each.name for each in clusterings.with_levels([clusterings.selected])]


def _paired_rows(pool: Pool, clusterings: Clusterings) -> Ints:
    """The places in the pool of some members of each selected cluster."""
    labels = clusterings.selected.labels[pool.rows]
    members = [np.flatnonzero(labels == each) for each in np.unique(labels)[:PAIRED_ROWS]]
    return np.concatenate(stratified_rows(members, PAIRED_ROWS, MIN_PAIRED_MEMBERS))


def _tested_clusters(labels: Ints) -> Ints:
    """The numbers of those with several members."""
    return np.flatnonzero(np.bincount(labels)[1:] > 1) + 1


def _local_dissimilarities(points: Floats) -> Floats:
    """Minus the Gaussian affinities on each row's own scale (Zelnik-Manor and Perona 2004)."""
    distances = pairwise(points, "euclidean")
    # Single precision hides the last bits, which would decide ties.
    distances = (distances / (distances.max() or 1)).astype(np.float32)
    square = squareform(distances)
    square[square < 1e-7] = 1  # copies set no scale
    place = min(SCALE_NEIGHBOUR, len(points) // 2) - 1
    square.partition(place, axis=1)
    scales = squareform(np.outer(square[:, place], square[:, place]), checks=False)
    # The trace of distance orders groups that have no affinity left.
    return np.asarray(1e-12 * distances - np.exp(-DECAY * distances**2 / scales), float)


def _best_branches(tree: Tree, members: Flags, counts: Flags) -> Flags:
    """For each cluster, the branch that correlates best with it. Both are rows by clusters.

    Only the rows that `counts` flags matter. The best Jaccard index would not do, since a large
    cluster has a good one with the whole tree.
    """
    count, sizes = len(members), np.r_[np.ones(len(members), int), tree.merges[:, 3].astype(int)]
    starts = tree.splits - sizes[tree.merges[:, 0].astype(int)]
    ends = starts + sizes[count:]
    columns = np.column_stack([counts, members])[tree.order]
    running = np.vstack([np.zeros(columns.shape[1]), columns.cumsum(axis=0)])
    held, inside = np.hsplit(running[ends] - running[starts], [1])
    total, totals = running[-1, 0], running[-1, 1:]
    excess = (inside * total - held * totals) / np.sqrt(np.maximum(held * (total - held), 1))
    excess += 1e-9 * inside  # a cluster of all rows correlates with nothing, and is the whole tree
    best, places = excess.argmax(axis=0), np.argsort(tree.order)[:, None]
    return np.asarray((starts[best] <= places) & (places < ends[best]))


def _sides(points: Floats, members: Flags, is_drawn: Flags) -> Flags:
    """Where linear discriminants of the drawn rows put each row, once its cluster is stretched."""
    drawn = (members & is_drawn[:, None]).astype(float)
    sizes = drawn.sum(axis=0)
    if not points.size or not sizes.any():
        return np.zeros_like(members)
    centres = drawn.T @ points / np.maximum(sizes, 1)[:, None]
    fitted = points[drawn.any(axis=1)]
    within = (fitted.T @ fitted - centres.T * sizes @ centres) / len(fitted)
    weights = np.linalg.solve(within + RIDGE * np.eye(points.shape[1]), centres.T)
    at_centres = centres @ weights
    scores = points @ (STRETCH * weights) - members @ ((STRETCH - 1) * at_centres)
    scores -= at_centres.diagonal() / 2
    scores[:, sizes == 0] = -np.inf
    return np.asarray(scores.argmax(axis=1)[:, None] == np.arange(len(sizes)))


def assess_stability(
    pool: Pool,
    clusterings: Clusterings,
    count: int,
    seed: int,
    threads: int = 1,
    done: Sequence[Resample] = (),
) -> Stability:
    """From `count` resamples, of which `done` holds those that shards have already made."""
    missing = sorted(set(range(count)) - {resample.number for resample in done})
    resamples = [*done, *run_resamples(pool, clusterings, missing, seed, threads)]
    resamples.sort(key=lambda resample: resample.number)
    jaccard = {}
    for name in resamples[0].jaccard:
        each = np.array([resample.jaccard[name] for resample in resamples])
        jaccard[name] = _ratio(np.nansum(each, axis=0), np.isfinite(each).sum(axis=0))
    labels, by_way = clusterings.selected.labels, jaccard[clusterings.selected.name]
    judged = np.array([resample.judged for resample in resamples])
    kept = judged & [resample.kept for resample in resamples]
    shares = _ratio(kept.sum(axis=0), judged.sum(axis=0))
    way = np.nan_to_num(by_way).argmax(axis=0)[labels[pool.rows] - 1]
    confidence = _for_all_rows(np.choose(way, shares), pool, labels, threads)
    confidence[np.isnan(np.fmax(*by_way))[labels - 1]] = np.nan
    text = f"Stability was measured on {len(pool.rows):,} observations, with some of each cluster."
    notes = [Note("approximated", text)] * (len(pool.rows) < len(labels))
    best = {name: np.fmax(*by_ways) for name, by_ways in jaccard.items()}
    rows, consensus = pool.rows[_paired_rows(pool, clusterings)], {}
    for level in clusterings.with_levels([clusterings.selected]):
        ways = np.nan_to_num(jaccard[level.name]).argmax(axis=0)[level.labels[rows] - 1]
        consensus[level.name] = _consensus(resamples, level.name, ways)
    return Stability(count, best, confidence, notes, rows, consensus)


def _consensus(resamples: list[Resample], name: str, ways: Ints) -> Floats:
    """How often each two rows were in one match (Monti et al. 2003), each by its cluster's way.

    A tree judges the pairs that it holds, and borders the pairs that they were not fitted to.
    """
    is_drawn = np.array([resample.is_drawn for resample in resamples])
    both = is_drawn[:, :, None] & is_drawn[:, None]
    shares = []
    for way, judged in enumerate([both, ~both]):
        matches = np.array([resample.matches[name][way] for resample in resamples], np.int16)
        together = (matches[:, :, None] == matches[:, None]) & (matches[:, None] > 0) & judged
        shares.append(_ratio(together.sum(axis=0), judged.sum(axis=0)))
    by_row = np.choose(ways[:, None], shares)
    return np.asarray(np.where(np.eye(len(ways)), 1, (by_row + by_row.T) / 2), np.float32)


def _ratio(part: Floats, whole: Ints) -> Floats:
    return np.asarray(part / np.where(whole, whole, np.nan))


def _for_all_rows(confidence: Floats, pool: Pool, labels: Ints, threads: int) -> Floats:
    """A row outside the pool takes after its nearest fellow member there, if one is near."""
    found = np.zeros(len(labels))
    if len(pool.rows) < len(labels):
        near = nearly_nearest(pool.points, pool.points[pool.rows], STAND_INS, threads)
        for stand_in in near.T[::-1]:
            found = np.where(labels[pool.rows][stand_in] == labels, confidence[stand_in], found)
    found[pool.rows] = confidence
    return found
