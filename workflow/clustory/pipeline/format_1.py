"""Recognise a dataset's folder that has no made_from/, as those of format 1 do not."""

import json
import os
import re
from pathlib import Path
from typing import Any

from clustory.files import digest

OUTPUT = re.compile(
    r"report\.html|results\.xlsx|verdict\.json|provenance\.json|work/[^.][^/]*"
    r"|tables/(clusters|cluster_summary|observations|profiles|stability|agreement|associations"
    r"|kmeans(_restarts)?|k_search|tree_(ward|complete|single|average|centroid)|variable_clusters"
    r"|pca_(variance|scores|loadings)|tsne(_p[\d.]+)?|umap|kernel_pca|ica|assigned|matrix)\.csv"
    r"|figures/(heatmap_(tree|kmeans|raw|scaled)|dendrogram|verdict|profiles|stability|shapes|wcss"
    r"|splits|agreement|crosstab|associations|overview|scree|pca_scores|biplot|assigned"
    r"|maps_by_(cluster|annotation|recall))\.(png|pdf)"
)


def about(folder: Path) -> dict[str, Any] | None:
    """What its made_from/folder.json would say, or None if no run made the folder."""
    provenance = _json_in(folder / "provenance.json")
    known = {"format": 1, "named_after_file": False, "file": "", "marks": []}
    if "clustory" in provenance.get("packages", {}):
        path = provenance["settings"]["path"]
        marks = [digest(os.path.normpath(path)), *list(provenance["inputs"].values())[:1]]
        return known | {"file": Path(path).name, "marks": marks}
    # A run that failed, or that was asked for one table, has no provenance.
    has_run = any((folder / path).exists() for path in ("logs/read.log", "work/shape.json"))
    return known if has_run or "runners_up" in _json_in(folder / "verdict.json") else None


def outputs(folder: Path) -> list[str]:
    """The paths of the files that a run made there, as opposed to the user's own."""
    if about(folder) is None:
        return []
    paths = (
        file.relative_to(folder).as_posix() for file in [*folder.glob("*"), *folder.glob("*/*")]
    )
    return [path for path in paths if OUTPUT.fullmatch(path)]


def _json_in(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
