"""The rows of the page's tables, each cut to a length that a reader can use."""

from typing import Any

import numpy as np

from clustory.analysis.numerics.labels import centres_of
from clustory.figures.view import View
from clustory.records.answers import Partition
from clustory.records.data import ColumnRole
from clustory.settings import Dataset

MAX_ROWS = 500
MIN_COMPLETE_ROWS = 24
VARIABLES_PER_CLUSTER = 10
COMPONENTS = 10
LOADINGS_NAMED = 3
MODULE_VARIABLES, MIN_MODULE_VARIABLES = 8, 20

Row = dict[str, Any]


def partitions(results: View) -> list[Row]:
    """The described one, then the workflow's own choice and its runners-up in their order."""
    found, title = results.clusterings, results.selected.title
    reasons = {title: "Recommended.", **found.recommendation.runners_up}
    if found.used:
        own = {found.recommended.title: f"The workflow's own choice. {found.recommendation.reason}"}
        reasons = {title: "", **own, **found.recommendation.runners_up}
        reasons[title] = f"Your choice. {reasons[title]}".strip()
    by_title: dict[str, Partition] = {each.title: each for each in results.partitions}
    reasons |= {title: "For comparison." for title in by_title if title not in reasons}
    return [
        {"partition": each, "jaccard": known_mean(results.jaccard_of(each)), "why": why}
        for title, why in reasons.items()
        if (each := by_title.get(title))
    ]


def levels(results: View) -> list[Row]:
    """The nested levels, each with what else it is."""
    found = results.clusterings
    roles = {
        "described here": found.selected,
        "the workflow's own choice": found.recommended,
        "`coarse`": found.coarse,
        "`fine`": found.fine,
    }
    return [
        {
            "name": name,
            "partition": each,
            "jaccard": known_mean(results.jaccard_of(each)),
            "roles": [r for r, p in roles.items() if p and p.name == each.name],
        }
        for name, each in found.nested.items()
    ]


def fits(results: View, method: str) -> list[Partition]:
    """The partitions of one method, such as every k-means fit."""
    found = (each for each in results.clusterings.partitions if each.method == method)
    return sorted(found, key=lambda each: each.k)


def markers(results: View) -> list[tuple[int, int]]:
    """Each cluster's most telling variables, as pairs of a cluster and a variable, from 0."""
    tables, k = results.description.profiles.by_table().values(), results.selected.k
    most = max(1, min(MAX_ROWS // k, VARIABLES_PER_CLUSTER) // len(tables))
    ranked = np.hstack([each[:, :most] for each in tables])
    return [(cluster, each) for cluster, row in enumerate(ranked.tolist()) for each in row]


def modules(results: View) -> list[Row]:
    """Each module, with its most central variables and the cluster in which it is highest.

    Unless they were asked for, there are none for so few variables that a heatmap shows them all.
    """
    found, labels = results.modules, results.selected.labels
    is_asked_for = results.provenance.settings["modules"] != "auto"
    if found.scores.shape[1] < 2 or not (is_asked_for or len(found.labels) >= MIN_MODULE_VARIABLES):
        return []
    means = centres_of(found.scores, labels)
    order = np.argsort(-found.correlation, kind="stable")
    return [
        {
            "number": index + 1,
            "size": len(members := order[found.labels[order] == index + 1]),
            "correlation": float(found.correlation[members].mean()),
            "central": [results.prepared.variables[each] for each in members[:MODULE_VARIABLES]],
            "highest": int(means[:, index].argmax()),
            "score": float(means[:, index].max()),
        }
        for index in range(min(found.scores.shape[1], MAX_ROWS))
    ]


def doubtful_observations(results: View) -> list[int]:
    """The outliers, then those that change cluster in most resamples."""
    described, confidence = results.description, results.stability.confidence
    rows = np.flatnonzero(described.outlier | (confidence < 0.5))
    return list(rows[np.lexsort((confidence[rows], ~described.outlier[rows]))][:MAX_ROWS])


def quality(results: View) -> dict[int, str]:
    """The doubtful observations, then the others in which fewest variables were detected.

    Where the variables share no unit, the others are those with most missing values. Each row of
    the table comes with the reason to doubt it, or an empty one.
    """
    found = results.quality
    reasons = {doubt.row: doubt.reason for doubt in found.doubts}
    order = np.argsort(found.detected if found.comparable else -found.missing_share, kind="stable")
    order = order if found.comparable else order[found.missing_share[order] > 0]
    rows = dict.fromkeys([*reasons, *order[:MIN_COMPLETE_ROWS].tolist()])
    return {row: reasons.get(row, "") for row in list(rows)[:MAX_ROWS]}


def heaviest_variables(results: View) -> list[list[int]]:
    """For each leading component, the variables with the largest loadings."""
    weights = np.abs(results.pca.loadings[:, :COMPONENTS].T)
    return list(np.argsort(-weights, axis=1, kind="stable")[:, :LOADINGS_NAMED].tolist())


def roles(columns: list[ColumnRole]) -> dict[tuple[str, str], list[str]]:
    """The columns' names, by role and reason."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for column in columns:
        grouped.setdefault((column.role, column.reason), []).append(column.name)
    return grouped


def settings(values: dict[str, Any]) -> dict[str, str]:
    """Those that differ from their defaults, by dotted name."""
    defaults = _by_dotted_name(Dataset.model_construct().model_dump(mode="json"))
    given = _by_dotted_name(values)
    return {name: value for name, value in given.items() if value != defaults.get(name)}


def _by_dotted_name(values: dict[str, Any], section: str = "") -> dict[str, str]:
    listed: dict[str, str] = {}
    for name, value in values.items():
        if isinstance(value, dict):
            listed |= _by_dotted_name(value, f"{section}{name}.")
        elif value is None:
            listed[section + name] = "null"
        else:
            listed[section + name] = ", ".join(
                map(str, value if isinstance(value, list) else [value])
            )
    return listed


def known_mean(values: np.ndarray) -> float:
    """Of the finite values, or NaN if there is none."""
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan
