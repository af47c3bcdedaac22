"""Each way of dividing the observations, and the choice among them."""

from clustory.analysis.space import analysed_points, candidate_points, search_points
from clustory.pipeline.plan import MethodRun, Shard
from clustory.records.answers import Clusterings, KSearch, KTrial, Partition
from clustory.records.base import Floats
from clustory.records.prepared import Prepared
from clustory.records.structure import KMeansFit, Neighbours, Pca, Restart, Tree
from clustory.records.verdict import Verdict


def _searched(prepared: Prepared, pca: Pca, space: str | int) -> Floats:
    return search_points(analysed_points(prepared.points, pca.scores, space), pca.scores)


def trial_shard(
    prepared: Prepared, pca: Pca, variant: Shard, space: str | int, seed: int, threads: int
) -> list[KTrial]:
    """Try some numbers of clusters."""
    from clustory.analysis.k_search import coarse_trials

    points = _searched(prepared, pca, space)
    return coarse_trials(points, seed, threads, variant.number, variant.count)


def k_search(
    prepared: Prepared,
    pca: Pca,
    verdict: Verdict,
    trial_shards: list[list[KTrial]],
    space: str | int,
    searches_k: bool,
    seed: int,
    threads: int,
) -> KSearch:
    """Compare numbers of clusters."""
    from clustory.analysis.k_search import search_k

    done = [trial for shard in trial_shards for trial in shard]
    has_gaps = verdict.verdict in ("distinct groups", "overlapping groups")
    return search_k(_searched(prepared, pca, space), seed, threads, done, searches_k, has_gaps)


def restart_shard(
    prepared: Prepared,
    pca: Pca,
    k_search: KSearch,
    variant: Shard,
    space: str | int,
    kmeans_ks: list[int] | None,
    restarts: int,
    seed: int,
    threads: int,
) -> list[Restart]:
    """Run some of k-means' restarts."""
    from clustory.analysis.kmeans import run_restarts

    points, numbers = _searched(prepared, pca, space), variant.share_of(restarts)
    ks = kmeans_ks or [k_search.best_k]
    return [restart for k in ks for restart in run_restarts(points, k, numbers, seed, threads)]


def kmeans(
    prepared: Prepared,
    pca: Pca,
    k_search: KSearch,
    restart_shards: list[list[Restart]],
    space: str | int,
    kmeans_ks: list[int] | None,
    restarts: int,
    refine: bool,
    seed: int,
    threads: int,
) -> list[KMeansFit]:
    """Run k-means."""
    from clustory.analysis.kmeans import fit_kmeans

    points = analysed_points(prepared.points, pca.scores, space)
    narrow = search_points(points, pca.scores)
    done = [restart for shard in restart_shards for restart in shard]
    ks = kmeans_ks or [k_search.best_k]
    return [fit_kmeans(points, k, restarts, seed, threads, narrow, done, refine) for k in ks]


def requested_partition(
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    variant: MethodRun,
    space: str | int,
    seed: int,
) -> Partition:
    """Make a partition that the settings ask for."""
    from clustory.analysis.partitions.sweeps import run_on_all

    points = candidate_points(prepared.points, pca.scores, space)
    return run_on_all(variant.method, variant.options, points, neighbours, seed)


def clusterings(
    prepared: Prepared,
    pca: Pca,
    verdict: Verdict,
    k_search: KSearch,
    kmeans: list[KMeansFit],
    trees: list[Tree],
    requested_partitions: list[Partition],
    space: str | int,
    k: str | list[int],
    kmeans_ks: list[int] | None,
    tree_ks: list[int] | None,
    heights: list[float],
    threads: int,
) -> Clusterings:
    """Compare partitions, and recommend one."""
    from clustory.analysis.partitions import constructors as partitions
    from clustory.analysis.partitions.choice import choose

    by_kmeans = [partitions.from_kmeans(fit) for fit in kmeans]
    sizes = tree_ks or [k_search.best_k]
    at_k = [partitions.from_tree_at_k(tree, size) for tree in trees for size in sizes]
    at_height = [partitions.from_tree_at_height(tree, h) for tree in trees for h in heights]
    fixed = [each.name for each in (by_kmeans if kmeans_ks else []) + (at_k if tree_ks else [])]
    fixed += [each.name for each in at_height if each.k in (tree_ks or [])]
    found = [*by_kmeans, *at_k, *at_height, *requested_partitions]
    ks = [] if isinstance(k, str) else k
    return choose(prepared, pca.scores, space, verdict, found, fixed, ks, threads)
