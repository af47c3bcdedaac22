"""The tables that judge the labels under `use`."""

import numpy as np

from clustory.analysis.numerics.labels import sizes_of
from clustory.pipeline.tables import Columns
from clustory.records.answers import Clusterings
from clustory.records.labels import Judgement
from clustory.records.prepared import Prepared


def label_summary(clusterings: Clusterings, judgement: Judgement) -> Columns:
    """How well each label holds together, and with which others it merges."""
    names, labels = clusterings.distinct_names, clusterings.selected.labels
    partners: list[list[str]] = [[] for _ in names]
    for merge in judgement.merges:
        partners[merge.first - 1].append(names[merge.second - 1])
        partners[merge.second - 1].append(names[merge.first - 1])
    return {
        "cluster": np.arange(len(names)) + 1,
        "label": names,
        "size": sizes_of(labels),
        "cohesion": judgement.cohesion,
        "chance": judgement.chance,
        "mislabelled": np.bincount(labels[judgement.suspects.rows], minlength=len(names) + 1)[1:],
        "merges_with": ["; ".join(each) for each in partners],
    }


def mislabelled(prepared: Prepared, clusterings: Clusterings, judgement: Judgement) -> Columns:
    """The observations that lie among those of another label, the clearest first."""
    names, found = clusterings.distinct_names, judgement.suspects
    return {
        "id": [prepared.ids[row] for row in found.rows],
        "label": [names[label - 1] for label in clusterings.selected.labels[found.rows]],
        "suggested": [names[label - 1] for label in found.suggested],
        "own_share": found.own_share,
        "suggested_share": found.suggested_share,
        "swapped_with": [prepared.ids[row] if row >= 0 else "" for row in found.partner],
    }
