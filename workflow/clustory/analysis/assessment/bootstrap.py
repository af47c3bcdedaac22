"""Bootstrap stability (Hennig 2007): cluster resampled rows again, and see what comes back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from clustory.analysis.cuts import cut_at_k
from clustory.analysis.hierarchy import tree_from_distances
from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.labels import by_size, centres_of, cross_table, nearest_centres
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.pairwise import of_subset, pairwise
from clustory.analysis.numerics.parallel import in_threads, sample_rows
from clustory.analysis.partitions.sample import draw_sample, extend
from clustory.analysis.partitions.sweeps import aim_at_k, run_method
from clustory.analysis.space import analysed_points, candidate_points, search_points
from clustory.analysis.verdict.gap_groups import gap_groups, measured_points
from clustory.analysis.verdict.tested_matrix import tested_space
from clustory.analysis.verdict.tested_rows import MAX_TESTED_ROWS
from clustory.records.answers import DERIVED, Clusterings, Partition
from clustory.records.assessment import Resample, Stability
from clustory.records.base import Floats, Ints, Note
from clustory.records.prepared import Prepared
from clustory.records.structure import Tree
from clustory.settings.methods import PARTITIONS
from clustory.wording import joined

SMALL_ROWS = 1000
GAP_RESAMPLES, RUNNER_UP_RESAMPLES = 6, 5
POOL_ROWS = 2500
AIMING_STEPS = 4
POOL_NEIGHBOURS = 12  # the chance that a resample has none of them is 6 in a million


@dataclass(frozen=True)
class Spaces:
    """The observations as each kind of method sees them."""

    candidates: Floats  # by Leiden, the mixture and any other method of settings/methods.py
    searched: Floats  # by k-means
    trees: Floats
    gaps: Floats
    minkowski_p: float | None = None
    distances: Floats | None = None  # condensed; if there are any, the trees take these


def spaces_of(
    prepared: Prepared,
    scores: Floats,
    space: str | int,
    tree_space: str | int,
    p: float | None,
    trees_take_distances: bool = False,
) -> Spaces:
    """`scores` are the principal components, and `p` is the power of a Minkowski metric."""
    analysed = analysed_points(prepared.points, scores, space)
    trees = analysed_points(prepared.matrix, scores, tree_space)
    gaps = measured_points(*tested_space(prepared, scores))
    candidates = candidate_points(prepared.points, scores, space)
    distances = prepared.distances if trees_take_distances else None
    return Spaces(candidates, search_points(analysed, scores), trees, gaps, p, distances)


def default_resamples(rows: int) -> int:
    """How many resamples a table of so many rows gets."""
    return 50 if rows <= SMALL_ROWS else 20


def _max_resamples(partition: Partition, clusterings: Clusterings) -> float:
    """On a large table, the slow methods get few unless selected. Gaps are the slowest by far."""
    if partition.method in ("kmeans", "tree", "annotation") or len(partition.labels) <= SMALL_ROWS:
        return np.inf
    if partition is not clusterings.selected:
        return RUNNER_UP_RESAMPLES
    return GAP_RESAMPLES if partition.method == "gaps" else np.inf


def run_resamples(
    spaces: Spaces, clusterings: Clusterings, numbers: Sequence[int], seed: int, threads: int = 1
) -> list[Resample]:
    """Each resample has its own random stream, so it is the same in whichever job it runs."""
    partitions, pool = clusterings.partitions, sample_rows(len(spaces.candidates), POOL_ROWS, seed)
    metrics = {str(p.options["metric"]) for p in partitions if p.method == "tree" and numbers}
    distances = {m: _pool_distances(pool, spaces, m, threads) for m in metrics}

    def run(number: int) -> Resample:
        rng = np.random.default_rng([seed, number])
        drawn = np.unique(rng.integers(len(pool), size=len(pool)))
        if len(drawn) < 2:
            drawn = np.arange(len(pool))
        rows, own_seed = pool[drawn], int(rng.integers(2**31))
        # A tree, and a sample's graphs, are built once for all the partitions that use them.
        sample = cache(lambda: draw_sample(spaces.candidates[rows]))

        @cache
        def tree(linkage: str, metric: str) -> Tree:
            among = of_subset(distances[metric], len(pool), drawn)
            return tree_from_distances(among, linkage, metric)

        def recluster(partition: Partition) -> Ints:
            # Asking for a cluster that has no row in the resample would force a false split.
            k, options = len(np.unique(partition.labels[rows])), partition.options
            if partition.method in ("kmeans", "annotation", DERIVED):
                return quick_kmeans(spaces.searched[rows], k, own_seed)[0]
            if partition.method == "tree":  # heights change with the rows, so any cut is by its k
                return cut_at_k(tree(options["linkage"], options["metric"]), k)
            if partition.method == "gaps":
                tested = rows
                if partition is clusterings.selected:  # the test needs more rows for its power
                    tested = np.r_[rows, _outside_pool(pool, len(spaces.gaps), len(rows), own_seed)]
                return gap_groups(spaces.gaps[tested], own_seed)[: len(rows)]
            made = run_method(partition.method, sample().inputs, options)
            if "resolution" in options:  # it gives fewer clusters among fewer rows
                made = aim_at_k(made, sample().inputs, k, AIMING_STEPS)
            return extend(sample(), spaces.candidates[rows], [made.labels])[0]

        wanted = (each for each in partitions if number < _max_resamples(each, clusterings))
        return Resample(number, rows, {each.name: recluster(each) for each in wanted})

    return in_threads(run, numbers, threads, "resamples")


def _pool_distances(pool: Ints, spaces: Spaces, metric: str, threads: int) -> Floats:
    if spaces.distances is not None:
        return of_subset(spaces.distances, len(spaces.trees), pool)
    return pairwise(spaces.trees[pool], metric, spaces.minkowski_p, threads)


def _outside_pool(pool: Ints, count: int, drawn: int, seed: int) -> Ints:
    """Rows outside the pool, at the resample's rate, up to that share of the tested rows."""
    others = np.delete(np.arange(count), pool)
    wanted = min(len(others), MAX_TESTED_ROWS - len(pool)) * drawn // len(pool)
    return others[sample_rows(len(others), wanted, seed)]


def assess_stability(
    spaces: Spaces,
    clusterings: Clusterings,
    count: int,
    seed: int,
    threads: int = 1,
    done: Sequence[Resample] = (),
) -> Stability:
    """From `count` resamples, of which `done` holds those that shards have already made."""
    partitions, selected = clusterings.partitions, clusterings.selected
    missing = sorted(set(range(count)) - {resample.number for resample in done})
    resamples = [*done, *run_resamples(spaces, clusterings, missing, seed, threads)]
    resamples.sort(key=lambda resample: resample.number)
    jaccard, counts, fewer = {}, {}, defaultdict(list)
    for partition in partitions:
        made = [resample for resample in resamples if partition.name in resample.labels]
        counts[partition.name] = len(made)
        if len(made) < count:
            fewer[len(made)].append(f"“{partition.title}”")
        # No method made the user's labels, so each counts as found if any one method finds it.
        finders = partitions if partition.method in ("annotation", DERIVED) else [partition]
        means = [_mean_jaccard(partition, finder.name, resamples) for finder in finders]
        jaccard[partition.name] = np.fmax.reduce(means)
    if clusterings.unlabelled:
        jaccard[selected.name][-1] = np.nan
    notes = [
        Note("approximated", f"The stability of {joined(names)} rests on only {number} resamples.")
        for number, names in fewer.items()
    ]
    if len(spaces.candidates) > POOL_ROWS:
        text = (
            f"Stability was measured on {POOL_ROWS:,} random observations,"
            " which understates it for small clusters."
        )
        text += " The gaps were sought again among more." * (selected.method == "gaps")
        notes.append(Note("approximated", text))
    made = [resample for resample in resamples if selected.name in resample.labels]
    points = spaces.candidates if selected.method in PARTITIONS else spaces.searched
    if selected.method == "annotation":
        confidence = _label_confidence(points, clusterings, made, seed, threads)
    else:
        confidence = _confidence(points, selected, made, seed, threads)
    return Stability(counts, jaccard, confidence, notes)


def _mean_jaccard(partition: Partition, finder: str, resamples: list[Resample]) -> Floats:
    """Each cluster's best match in the partition `finder`, over the resamples that drew it."""
    made = [resample for resample in resamples if finder in resample.labels]
    best = np.array([_jaccard(partition, resample, finder).max(axis=1) for resample in made])
    drawn = (best > 0).sum(axis=0)
    return np.asarray(best.sum(axis=0) / np.where(drawn, drawn, np.nan))


def _jaccard(partition: Partition, resample: Resample, finder: str) -> Floats:
    """The partition's clusters by the resample's of `finder`; 0 for one that was not drawn."""
    shared = cross_table(partition.labels[resample.rows], by_size(resample.labels[finder]))
    shared = np.pad(shared, [(0, partition.k - len(shared)), (0, 0)])
    return np.asarray(shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared))


def _confidence(
    points: Floats, partition: Partition, resamples: list[Resample], seed: int, threads: int
) -> Floats:
    """The share of resamples that put an observation in its own cluster's best match."""
    if partition.method != "kmeans":
        pool = sample_rows(len(points), POOL_ROWS, seed)
        near = pool[nearest(points, points[pool], POOL_NEIGHBOURS, threads)[0]]
    hits, chances = np.zeros(len(points)), np.zeros(len(points))
    for resample in resamples:
        labels = by_size(resample.labels[partition.name])
        if partition.method == "kmeans":
            placed = nearest_centres(points, centres_of(points[resample.rows], labels), threads) + 1
        else:
            known = np.zeros(len(points), np.int32)
            known[resample.rows] = labels
            votes = known[near]
            placed = votes[np.arange(len(votes)), (votes > 0).argmax(axis=1)]
        jaccard = _jaccard(partition, resample, partition.name)
        drawn = jaccard.max(axis=1)[partition.labels - 1] > 0
        match = jaccard.argmax(axis=1)
        # A cluster that was swallowed by a larger one has no match of its own.
        match = np.where(jaccard.argmax(axis=0)[match] == np.arange(len(match)), match + 1, -1)
        hits += drawn & (placed == match[partition.labels - 1])
        chances += drawn
    return hits / np.where(chances, chances, np.nan)


def _label_confidence(
    points: Floats, clusterings: Clusterings, resamples: list[Resample], seed: int, threads: int
) -> Floats:
    """The share of resamples in which an observation's nearest labelled other has its label."""
    labels = clusterings.selected.labels
    pool = sample_rows(len(points), POOL_ROWS, seed)
    pool = pool[labels[pool] != clusterings.unlabelled]
    if not len(pool):
        return np.full(len(points), np.nan)
    near = pool[nearest(points, points[pool], POOL_NEIGHBOURS, threads)[0]]
    rows = np.arange(len(points))
    hits, chances = np.zeros(len(points)), np.zeros(len(points))
    for resample in resamples:
        drawn = np.isin(rows, resample.rows)
        usable = drawn[near] & (near != rows[:, None])
        peers = np.bincount(labels[drawn], minlength=labels.max() + 1)[labels] - drawn
        judged = usable.any(axis=1) & (peers > 0) & (labels != clusterings.unlabelled)
        hits += judged & (labels[near[rows, usable.argmax(axis=1)]] == labels)
        chances += judged
    return hits / np.where(chances, chances, np.nan)
