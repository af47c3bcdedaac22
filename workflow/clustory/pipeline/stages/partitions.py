"""The test for groups, each way of dividing the observations, and the choice among them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from clustory.analysis.assessment.editing import edit_clusters
from clustory.analysis.assessment.selection import use_instead
from clustory.analysis.k_search import coarse_trials, search_k
from clustory.analysis.kmeans.restarts import fit_kmeans, run_restarts
from clustory.analysis.partitions.choice import choose
from clustory.analysis.partitions.constructors import (
    from_kmeans,
    from_tree_at_height,
    from_tree_at_k,
    with_silhouettes,
)
from clustory.analysis.partitions.sweeps import run_on_all
from clustory.analysis.space import analysed_points, candidate_points, search_points
from clustory.analysis.verdict import judge
from clustory.analysis.verdict.depth import allowing_for_depth
from clustory.analysis.verdict.measured_only import judge_measured
from clustory.analysis.verdict.tested_matrix import judge_distances, tested_space
from clustory.errors import UserError
from clustory.limits import MATCHING_RESTARTS, MAX_MATCHED_K
from clustory.pipeline.parameters import MethodRun, Shard, Sizes
from clustory.records.answers import Clusterings, KSearch, KTrial, Partition
from clustory.records.base import Floats
from clustory.records.data import Annotations, Table
from clustory.records.prepared import Prepared
from clustory.records.structure import KMeansFit, Neighbours, Pca, Restart, Tree
from clustory.records.verdict import Verdict
from clustory.settings.analysing import KMeans

AFTER_CLUSTERING = (
    "Clustering chose these observations from the same values, which p does not allow for, so it"
    " may be too small: leaving out what lies between two clusters makes a gap by itself."
)


def verdict(
    prepared: Prepared, pca: Pca, space: str | int, after_clustering: bool, seed: int, threads: int
) -> Verdict:
    """Whether there are groups. `after_clustering` says that a parent's clusters chose the rows."""
    prepared = prepared.clustered
    if not prepared.has_tables.all():
        how = space, after_clustering, seed, threads
        return judge_measured(prepared, pca, lambda some, axes: verdict(some, axes, *how))
    if pca.of_distances:
        found = judge_distances(prepared, pca.scores, seed, threads)
    else:
        matrix, scores, one_hot = tested_space(prepared, pca.scores)
        points = analysed_points(prepared.matrix, pca.scores, space)
        found = judge(matrix, scores, points, one_hot, seed, threads)
    found = allowing_for_depth(found, prepared, pca.scores, seed, threads)
    if after_clustering and found.p is not None:
        return replace(found, explanation=f"{found.explanation} {AFTER_CLUSTERING}")
    return found


def _searched(prepared: Prepared, pca: Pca, space: str | int) -> Floats:
    return search_points(analysed_points(prepared.points, pca.scores, space), pca.scores)


def k_trials(
    prepared: Prepared, pca: Pca, space: str | int, shard: Shard, seed: int, threads: int
) -> list[KTrial]:
    """One shard's share of the quick fits of `k_search`."""
    return coarse_trials(_searched(prepared, pca, space), seed, threads, shard.number, shard.count)


def k_search(
    prepared: Prepared,
    pca: Pca,
    verdict: Verdict,
    space: str | int,
    is_needed: bool,
    seed: int,
    threads: int,
    shards: Sequence[list[KTrial]] = (),
) -> KSearch:
    """Quick k-means fits at many k. The search `is_needed` unless the user has set every k."""
    done = [trial for shard in shards for trial in shard]
    has_gaps = verdict.verdict in ("distinct groups", "overlapping groups")
    return search_k(_searched(prepared, pca, space), seed, threads, done, is_needed, has_gaps)


def restarts(
    prepared: Prepared,
    pca: Pca,
    ks: list[int],
    space: str | int,
    numbers: range,
    seed: int,
    threads: int,
) -> list[Restart]:
    """The restarts of these `numbers`, at each k."""
    points = _searched(prepared, pca, space)
    return [restart for k in ks for restart in run_restarts(points, k, numbers, seed, threads)]


def kmeans(
    prepared: Prepared,
    pca: Pca,
    ks: list[int],
    space: str | int,
    options: KMeans,
    seed: int,
    threads: int,
    shards: Sequence[list[Restart]] = (),
) -> list[KMeansFit]:
    """The best of the restarts at each k. Those that `shards` hold are not run again."""
    points = analysed_points(prepared.points, pca.scores, space)
    narrow = search_points(points, pca.scores)
    done = [restart for shard in shards for restart in shard]
    return [
        fit_kmeans(points, k, options.restarts, seed, threads, narrow, done, refine=options.refine)
        for k in ks
    ]


def cut(trees: list[Tree], ks: list[int], heights: list[float]) -> list[Partition]:
    """Each tree cut into each number of clusters, and then at each height."""
    at_k = [from_tree_at_k(tree, k) for tree in trees for k in ks]
    return at_k + [from_tree_at_height(tree, height) for tree in trees for height in heights]


def partition(
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    run: MethodRun,
    space: str | int,
    seed: int,
) -> Partition:
    """A partition that a method's own section of the settings asks for."""
    points = candidate_points(prepared.points, pca.scores, space)
    return run_on_all(run.method, run.options, points, neighbours, seed)


def candidates(
    prepared: Prepared,
    pca: Pca,
    verdict: Verdict,
    fits: list[KMeansFit],
    cuts: list[Partition],
    requested: list[Partition],
    space: str | int,
    sizes: Sizes,
    threads: int,
) -> Clusterings:
    """These partitions and others of our own finding, of which one is recommended."""
    by_kmeans = [from_kmeans(fit) for fit in fits]
    fixed = [each.name for each in by_kmeans if sizes.kmeans]
    fixed += [each.name for each in cuts if each.options.get("k", each.k) in sizes.trees]
    found = [*by_kmeans, *cuts, *requested]
    return choose(prepared, pca.scores, space, verdict, found, fixed, sizes.all, threads)


def match_k(
    prepared: Prepared,
    pca: Pca,
    trees: list[Tree],
    found: Clusterings,
    sizes: Sizes,
    space: str | int,
    seed: int,
    threads: int,
) -> Clusterings:
    """With k-means and each tree's cut at the described k too, unless the user set their k."""
    k, added = found.selected.k - bool(found.unlabelled), []
    names = {each.name for each in found.partitions}
    if not 1 < k <= MAX_MATCHED_K:
        return found
    points = analysed_points(prepared.points, pca.scores, space)
    if not sizes.kmeans and f"kmeans_k{k}" not in names:
        narrow = search_points(points, pca.scores)
        with suppress(UserError):  # the user's labels can outnumber the distinct rows
            fit = fit_kmeans(points, k, MATCHING_RESTARTS, seed, threads, narrow, refine=False)
            added.append(from_kmeans(fit))
    if not sizes.trees:
        added += [each for each in cut(trees, [k], []) if each.name not in names]
    return replace(found, partitions=found.partitions + with_silhouettes(added, points, threads))


def use(
    table: Table,
    prepared: Prepared,
    pca: Pca,
    annotations: Annotations,
    candidates: Clusterings,
    name: str,
    space: str | int,
) -> Clusterings:
    """With what `use` names in place of the recommendation."""
    analysed = [*table.variables, *(each.name for each in table.categorical)]
    points = analysed_points(prepared.points, pca.scores, space)
    return use_instead(candidates, name, annotations.columns, analysed, points)


def edit(
    prepared: Prepared,
    pca: Pca,
    found: Clusterings,
    split: list[int],
    merge: list[list[int]],
    space: str | int,
) -> Clusterings:
    """With these clusters of the described partition split and merged."""
    spaces = (of(prepared.points, pca.scores, space) for of in (candidate_points, analysed_points))
    return edit_clusters(found, split, merge, *spaces)
