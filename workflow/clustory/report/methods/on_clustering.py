"""The methods' sentences on each way of dividing the observations, and the choice among them."""

import numpy as np

from clustory.figures.view import View
from clustory.limits import MATCHING_RESTARTS
from clustory.records.answers import Partition
from clustory.records.structure import Tree
from clustory.report.methods.paragraphs import KMEANS_PLUS_PLUS, SILHOUETTE, WARD, Methods
from clustory.report.notes import space_of
from clustory.settings.distance_table import distance_name
from clustory.settings.methods import PARTITIONS
from clustory.wording import counted, joined


def describe_clustering(methods: Methods, results: View) -> None:
    """From the prepared matrix to the partition that is reported."""
    _describe_kmeans(methods, results)
    for tree in results.trees:
        _describe_tree(methods, results, tree)
    _describe_search(methods, results)
    _describe_choice(methods, results)
    _describe_selection(methods, results)
    fitted = {fit.k for fit in results.kmeans}
    ks = {each.k for each in results.clusterings.partitions if each.method == "kmeans"} - fitted
    if ks:
        methods.say(
            f"For comparison, we also ran k-means (k = {joined([*map(str, sorted(ks))])}), as the"
            f" best of {MATCHING_RESTARTS} starts."
        )


def _describe_kmeans(methods: Methods, results: View) -> None:
    fit, ks = results.kmeans[0], joined([str(each.k) for each in results.kmeans])
    starts = f"{counted(len(fit.restart_wcss), 'k-means++ start')} {methods.cite(KMEANS_PLUS_PLUS)}"
    best = "the best" if len(fit.restart_wcss) > 1 else "it"
    then = f"improved {best} by local search" if fit.refined else f"kept {best} as it was"
    space = space_of(results, fit.columns)
    methods.say(f"We ran k-means (k = {ks}) on {space}, from {starts}, and {then}.")
    if fit.searched_columns < fit.columns:
        searched = space_of(results, fit.searched_columns)
        methods.say(f"The search ran in {searched}, and only its last steps in the whole space.")


def _describe_tree(methods: Methods, results: View, tree: Tree) -> None:
    linkage = f"{tree.linkage} linkage"
    linkage = f"Ward's linkage {methods.cite(WARD)}" if tree.linkage == "ward" else linkage
    source = f"{distance_name(tree.metric)} distances" + (f" (p = {tree.p:g})" if tree.p else "")
    if tree.columns:
        own_variables = results.pca.of_distances and not tree.of_coordinates
        space = "the prepared variables" if own_variables else space_of(results, tree.columns)
        source += f" in {space}"
    partitions = sorted(results.clusterings.partitions, key=lambda each: each.k)
    cuts = [each for each in partitions if each.options.get("linkage") == tree.linkage]
    places = [
        f"at height {cut.options['height']:g} ({counted(cut.k, 'cluster')})"
        for cut in cuts
        if "height" in cut.options
    ]
    if ks := [str(cut.k) for cut in cuts if "height" not in cut.options]:
        places.insert(0, f"at k = {joined(ks)}")
    methods.say(f"A tree was built by {linkage} from {source}, and cut {joined(places)}.")
    if tree.cells:
        methods.say(
            f"It is approximate: it joins {counted(tree.cells, 'small k-means cell')} in place of"
            " single observations."
        )


def _describe_search(methods: Methods, results: View) -> None:
    """Only if k-means or a cut took its k from the search."""
    search, found = results.k_search, results.clusterings

    def took_it(each: Partition) -> bool:
        return "k" in each.options and each.name not in found.fixed

    takers = {each.method for each in found.partitions if took_it(each)}
    trees = "the tree" + "s" * (len(results.trees) > 1)
    users = [name for method, name in (("kmeans", "k-means"), ("tree", trees)) if method in takers]
    if not users:
        return
    ks = [trial.k for trial in search.trials]
    if len(ks) == 1:
        methods.say(f"With so few distinct observations, {joined(users)} tried only k = {ks[0]}.")
        return
    peak = ks[int(np.nan_to_num([trial.silhouette for trial in search.trials], nan=-1).argmax())]
    compared = (
        f"Among quick k-means fits at {len(ks)} values of k from {min(ks)} to {max(ks)}, the mean"
        f" silhouette {methods.cite(SILHOUETTE)} was highest at k = {peak}"
    )
    if search.most_k is None:
        methods.say(f"{compared}, which {joined(users)} took.")
    else:
        methods.say(
            f"{compared}. With no evidence of groups and no clear peak, {joined(users)} took the"
            f" best k up to {search.most_k} instead."
        )


def _describe_choice(methods: Methods, results: View) -> None:
    found, recommendation = results.clusterings, results.clusterings.recommendation
    sources = {"kmeans": "k-means", "tree": "cutting a tree", "gaps": "the gaps"}
    sources |= {
        name: f"{method.title} {methods.cite(method.citation)}"
        for name, method in PARTITIONS.items()
        if name in found.candidates
    }
    counts = [f"{count} by {sources[name]}" for name, count in found.candidates.items()]
    total = sum(found.candidates.values())
    space = space_of(results, found.components or results.prepared.points.shape[1])
    mixture = ", its agreement with the mixtures of best BIC" * ("mixture" in found.candidates)
    methods.say(
        f"We compared {total} partitions ({joined(counts)}) in {space}. Each was scored by the"
        " share of a nearest-neighbour graph that it cuts, the balance of its cluster sizes, its"
        f" silhouette{mixture} and, in up to three dimensions, the density at its borders. Leiden"
        " also ran on partly whitened data."
    )
    if results.verdict.groups is not None and not found.fixed:
        methods.say("Each with a cluster across a gap competed once more, divided at the gaps.")
    if found.fixed:
        which = "had a number of clusters that we had set"
    elif results.verdict.verdict in ("distinct groups", "overlapping groups"):
        which = "had no cluster across a gap, and were not only for comparison"
    else:
        which = "had few or clearly compact clusters, and were not only for comparison"
    if recommendation.eligible > 1:
        methods.say(
            f"Of the {recommendation.eligible} that {which}, we took the one that agreed best with"
            " the others, weighted by their scores."
            + " Each observation then joined the cluster with whose members they most often put it."
            * (not found.fixed)
        )
    if len(found.nested) > 1:
        methods.say(
            f"Nested levels (k = {joined([str(each.k) for each in found.nested.values()])}) were"
            " built around that choice, by adding in turn the candidate that, once made to nest,"
            " most improved their agreement with the candidates, weighted by their scores."
        )


def _describe_selection(methods: Methods, results: View) -> None:
    found, chosen = results.clusterings, results.selected
    if chosen is not found.recommended:
        methods.say(
            f"That gave {counted(found.recommended.k, 'cluster')} ({found.recommended.title})."
        )
    if found.annotation:
        methods.say(f"Instead, we describe the levels of “{found.annotation}”.")
        return
    methods.say(found.edits)
    details = chosen.title + ", which we chose ourselves" * bool(found.used)
    if np.isfinite(chosen.silhouette):
        details += f"; mean silhouette {chosen.silhouette:.2f} {methods.cite(SILHOUETTE)}"
    methods.say(f"We report {counted(chosen.k, 'cluster')} ({details}).")
