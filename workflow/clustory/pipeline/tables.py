"""The columns of each published table, with users' text exactly as it came.

A function's name is its table's.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustory.analysis.numerics.labels import sizes_of
from clustory.records.answers import Clusterings, KSearch
from clustory.records.assessment import Assigned, Contribution, Description, Rules, Stability
from clustory.records.associations import Agreements, Associations, Permanova
from clustory.records.base import Floats
from clustory.records.prepared import Prepared
from clustory.records.quality import Quality, QualityLinks
from clustory.records.structure import KMeansFit, Map, Modules, OwnMaps, Pca, Tree, VariableTree
from clustory.records.verdict import Border

Columns = dict[str, Any]  # each an array or a list; NaN and None are empty cells


def _by_component(values: Floats) -> Columns:
    return {f"PC{number}": column for number, column in enumerate(values.T, 1)}


def _fields(records: Sequence[Any], *names: str, **renamed: str) -> Columns:
    fields = {name: name for name in names} | renamed
    return {name: [getattr(record, field) for record in records] for name, field in fields.items()}


def cluster_columns(clusterings: Clusterings, labels: Any) -> Columns:
    """`cluster`, then `cluster_name` if the clusters have names. A label of None has neither."""
    if not clusterings.is_named:
        return {"cluster": labels}
    names = ["", *clusterings.names]
    return {"cluster": labels, "cluster_name": [names[label or 0] for label in labels]}


def matrix(prepared: Prepared) -> Columns:
    """The prepared matrix."""
    columns: Columns = {"id": prepared.ids}
    for name, values in zip(prepared.variables, prepared.matrix.T, strict=True):
        columns[f"{name} (variable)" if name in columns else name] = values
    return columns


def quality(quality: Quality) -> Columns:
    """How well each observation of the file was measured."""
    reasons = {doubt.row: doubt.reason for doubt in quality.doubts}
    return {
        "id": quality.ids,
        "total": quality.total,
        "detected": quality.detected,
        "missing_share": quality.missing_share,
        "best_correlation": quality.best_correlation,
        "doubtful": np.isin(np.arange(len(quality.ids)), list(reasons)),
        "doubt": [reasons.get(row, "") for row in range(len(quality.ids))],
    }


def pca_variance(pca: Pca) -> Columns:
    """Each component's variance, and what noise would give it."""
    return {
        "component": list(_by_component(pca.loadings)),
        "variance": pca.variance,
        "proportion": pca.proportion,
        "cumulative": np.minimum(np.cumsum(pca.proportion), 1),
        "noise_variance": pca.noise_variance,
        "above_noise": np.arange(len(pca.variance)) < pca.above_noise,
    }


def pca_scores(prepared: Prepared, pca: Pca) -> Columns:
    """Each observation in the components, with no more digits than the matrix has."""
    scores = pca.scores.astype(prepared.points.dtype, copy=False)
    return {"id": prepared.ids, **_by_component(scores)}


def pca_loadings(prepared: Prepared, pca: Pca) -> Columns:
    """Each variable's weight in the components."""
    return {"variable": prepared.variables, **_by_component(pca.loadings)}


def k_search(k_search: KSearch) -> Columns:
    """The quick fits that compare numbers of clusters."""
    return _fields(k_search.trials, "k", "wcss", "silhouette")


def kmeans(kmeans: list[KMeansFit]) -> Columns:
    """Each k-means fit, before and after its local search."""
    return {
        **_fields(kmeans, "k", "wcss"),
        "best_restart_wcss": [fit.restart_wcss.min() for fit in kmeans],
        **_fields(kmeans, "searched_wcss"),
    }


def kmeans_restarts(kmeans: list[KMeansFit]) -> Columns:
    """Each restart's WCSS."""
    return {
        "k": [fit.k for fit in kmeans for _ in fit.restart_wcss],
        "restart": [number + 1 for fit in kmeans for number in range(len(fit.restart_wcss))],
        "wcss": np.concatenate([fit.restart_wcss for fit in kmeans]),
    }


def merges(tree: Tree) -> Columns:
    """A tree, as a linkage matrix in SciPy's convention."""
    left, right, _, size = tree.merges.astype(np.int64).T
    return {"left": left, "right": right, "height": tree.merges[:, 2], "size": size}


def variable_clusters(prepared: Prepared, variable_tree: VariableTree, modules: Modules) -> Columns:
    """Each analysed variable's module. Its order is the heatmaps', and then that of the modules."""
    place = len(prepared.variables) + modules.labels.astype(np.int64)
    place[variable_tree.variables] = np.argsort(variable_tree.tree.order)
    return {
        "variable": prepared.variables,
        "order": np.argsort(np.argsort(place, kind="stable")) + 1,
        "cluster": modules.labels,
        "correlation": modules.correlation,
    }


def module_scores(prepared: Prepared, modules: Modules) -> Columns:
    """Each observation's score in each module."""
    scores = {f"module_{number}": column for number, column in enumerate(modules.scores.T, 1)}
    return {"id": prepared.ids, **scores}


def clusters(prepared: Prepared, clusterings: Clusterings) -> Columns:
    """Each observation's described, coarse and fine cluster, then that in each partition."""
    named = clusterings.main_levels | {each.name: each for each in clusterings.partitions}
    columns = {name: each.labels for name, each in named.items()}
    described = cluster_columns(clusterings, clusterings.selected.labels)
    return {"id": prepared.ids, **described, **columns}


def levels(prepared: Prepared, clusterings: Clusterings) -> Columns:
    """Each observation's cluster at each of the nested levels, the coarsest first."""
    return {"id": prepared.ids, **{name: each.labels for name, each in clusterings.nested.items()}}


def map_points(prepared: Prepared, map_: Map) -> Columns:
    """Each observation's place on a map."""
    return {"id": prepared.ids, "x": map_.points[:, 0], "y": map_.points[:, 1]}


def agreement(agreement: Agreements) -> Columns:
    """The Rand indices of each pair of groupings."""
    return _fields(agreement.pairs, "a", "b", "rand", "adjusted_rand")


def associations(associations: Associations, quality_links: QualityLinks) -> Columns:
    """Each annotation's test against the partitions and components, then each quality measure's."""
    found = associations.tests + [
        replace(each, annotation=f"{each.annotation} (quality)")
        for each in quality_links.associations
    ]
    return {
        **_fields(found, "annotation", **{"with": "target"}),
        **_fields(found, "effect", "p_adjusted", "p", "measure", "observations"),
    }


def permanova(permanova: list[Permanova]) -> Columns:
    """How much of the squared distances each annotation accounts for on its own."""
    measures = ("r2", "f", "p", "p_adjusted", "df", "residual_df", "observations", "draws")
    return _fields(permanova, "annotation", *measures, "permuted")


def contributions(found: list[Contribution]) -> Columns:
    """A row for each of several tables."""
    return _fields(found, *vars(found[0]))


def borders(found: list[Border]) -> Columns:
    """What lies between each two neighbouring clusters."""
    return _fields(found, "a", "b", "evidence", "p", "density")


def stability(chosen: Clusterings, stability: Stability) -> Columns:
    """How reliably each cluster of each partition and level comes back."""
    by_name = {partition.name: partition for partition in chosen.partitions} | chosen.nested
    partitions = by_name.values()
    return {
        "partition": [name for name, partition in by_name.items() for _ in range(partition.k)],
        "cluster": np.concatenate([np.arange(partition.k) + 1 for partition in partitions]),
        "size": np.concatenate([sizes_of(partition.labels) for partition in partitions]),
        "jaccard": np.concatenate([stability.jaccard[partition.name] for partition in partitions]),
    }


def observations(
    prepared: Prepared,
    clusterings: Clusterings,
    description: Description,
    stability: Stability,
    maps: list[Map],
    own_maps: OwnMaps,
) -> Columns:
    """How well each observation fits its cluster, and how truly each map places it."""
    return {
        "id": prepared.ids,
        **cluster_columns(clusterings, clusterings.selected.labels),
        "silhouette": description.silhouette,
        "confidence": stability.confidence,
        "outlier": description.outlier,
        **{f"{drawn.name}_recall": drawn.recall for drawn in maps + own_maps.maps},
    }


def profiles(
    clusterings: Clusterings, description: Description, most: int | None = None
) -> Columns:
    """Each cluster against the rest in every variable, or its `most` telling, in that order."""
    found = description.profiles
    markers = found.markers[:, :most]
    measures = ["mean", "auc", "mean_elsewhere", "cohens_d", "median", "median_elsewhere"]
    measures += ["detected", "detected_elsewhere"] * found.are_counts
    owners = {"table": np.array(found.owners)[markers.ravel()].tolist()} if found.owners else {}
    measures += ["mean_as_read"] * (found.scale != "original") + ["specificity", "known"]
    return {
        **cluster_columns(clusterings, np.repeat(np.arange(len(markers)) + 1, markers.shape[1])),
        "variable": [found.variables[column] for column in markers.ravel().tolist()],
        **owners,
        **{name: np.take_along_axis(getattr(found, name), markers, 1).ravel() for name in measures},
    }


def rules(clusterings: Clusterings, rules: Rules) -> Columns:
    """A short rule for each cluster that has one, and how well it picks the cluster out."""
    found = {number: rule for number, rule in enumerate(rules.rules, 1) if rule.text}
    return {
        **cluster_columns(clusterings, np.array(list(found), int)),
        **_fields(list(found.values()), rule="text"),
        **_fields(list(found.values()), "precision", "recall"),
    }


def cluster_summary(
    prepared: Prepared, clusterings: Clusterings, description: Description
) -> Columns:
    """Each described cluster."""
    labels, shapes = clusterings.selected.labels, description.shapes
    return {
        **cluster_columns(clusterings, np.arange(len(shapes.size)) + 1),
        "size": shapes.size,
        "silhouette": np.bincount(labels, description.silhouette)[1:] / shapes.size,
        "outliers": np.bincount(labels, description.outlier)[1:].astype(int),
        "spread": shapes.spread,
        "elongation": shapes.elongation,
        "typical_members": [
            "; ".join(prepared.ids[row] for row in rows) for rows in description.typical
        ],
    }


def assigned(clusterings: Clusterings, assigned: Assigned) -> Columns:
    """The new observations' clusters, confidence and components."""
    labels = [label or None for label in assigned.labels.tolist()]
    return {
        "id": assigned.ids,
        **cluster_columns(clusterings, labels),
        "confidence": assigned.confidence,
        **_by_component(assigned.scores),
    }
