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
MODULE_VARIABLES = 8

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
    return [
        {"partition": each, "jaccard": _mean(results.jaccard_of(each)), "why": why}
        for title, why in reasons.items()
        if (each := by_title.get(title))
    ]


def profiles(results: View) -> list[Row]:
    """Each cluster's most telling variables."""
    found = results.description.profiles
    most = int(np.clip(MAX_ROWS // len(found.markers), 1, VARIABLES_PER_CLUSTER))
    rows = []
    for cluster, markers in enumerate(found.markers[:, :most]):
        for variable in markers:
            average = "median" if found.skewed[variable] else "mean"
            measures = {"here": average, "elsewhere": f"{average}_elsewhere"}
            measures |= {name: name for name in ("auc", "cohens_d", "detected")}
            rows.append(
                {"cluster": cluster + 1, "variable": found.variables[variable], "average": average}
                | {
                    key: float(getattr(found, name)[cluster, variable])
                    for key, name in measures.items()
                }
            )
    return rows


def modules(results: View) -> list[Row]:
    """Each module, with its most central variables and the cluster in which it is highest."""
    found, labels = results.modules, results.selected.labels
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


def doubtful_observations(results: View) -> list[Row]:
    """The outliers, then those that change cluster in most resamples."""
    described, confidence = results.description, results.stability.confidence
    rows = np.flatnonzero(described.outlier | (confidence < 0.5))
    rows = rows[np.lexsort((confidence[rows], ~described.outlier[rows]))][:MAX_ROWS]
    return [
        {
            "id": results.prepared.ids[row],
            "cluster": int(results.selected.labels[row]),
            "confidence": float(confidence[row]),
            "silhouette": float(described.silhouette[row]),
            "outlier": bool(described.outlier[row]),
        }
        for row in rows
    ]


def quality(results: View) -> list[Row]:
    """The doubtful observations, then the others in which fewest variables were detected.

    Where the variables share no unit, the others are those with most missing values.
    """
    found = results.quality
    reasons = {doubt.row: doubt.reason for doubt in found.doubts}
    order = np.argsort(found.detected if found.comparable else -found.missing_share, kind="stable")
    order = order if found.comparable else order[found.missing_share[order] > 0]
    least_complete = order[:MIN_COMPLETE_ROWS].tolist()
    return [
        {
            "id": found.ids[row],
            "total": float(found.total[row]),
            "detected": int(found.detected[row]),
            "missing_share": float(found.missing_share[row]),
            "doubt": reasons.get(row, ""),
        }
        for row in list(dict.fromkeys([*reasons, *least_complete]))[:MAX_ROWS]
    ]


def components(results: View) -> list[Row]:
    """The leading components, each with its heaviest loadings."""
    pca, names = results.pca, results.prepared.variables

    def heaviest(loadings: np.ndarray) -> list[tuple[str, float]]:
        order = np.argsort(-np.abs(loadings), kind="stable")[:LOADINGS_NAMED]
        return [(names[variable], float(loadings[variable])) for variable in order]

    return [
        {
            "number": index + 1,
            "variance": float(pca.variance[index]),
            "proportion": float(pca.proportion[index]),
            "cumulative": float(pca.proportion[: index + 1].sum()),
            "above_noise": index < pca.above_noise,
            "heaviest": heaviest(pca.loadings[:, index]),
        }
        for index in range(min(COMPONENTS, len(pca.variance)))
    ]


def maps(results: View) -> list[Row]:
    """Each map, with the mean share of neighbours that it keeps."""
    return [{"map": each, "recall": _mean(each.recall)} for each in results.shown_maps]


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


def _mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan
