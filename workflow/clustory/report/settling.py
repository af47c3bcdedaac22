"""The data with which the reader settles the clusters in the page.

Every partition that `use`, `split` and `merge` can give is made of whole pieces: the sets of rows
that no level and no split divides. So the page works on those, however many rows there are.
"""

import json
from itertools import islice
from typing import Any

import numpy as np

from clustory.analysis.assessment.editing import divide_clusters
from clustory.analysis.space import candidate_points
from clustory.figures.colouring import colours_except
from clustory.figures.palette import schemes
from clustory.figures.view import View, level_title
from clustory.records.answers import Partition
from clustory.records.base import Ints
from clustory.report.packing import count_type, deflate, pack_counts
from clustory.report.piece_markers import marker_sums

SPARE_COLOURS = 40
MAX_ID_BYTES = 6_000_000  # of all rows' ids, compressed, where the map has only a sample
SIZING_IDS = 5000


def settling_data(results: View, shown: Ints) -> dict[str, Any]:
    """What templates/explorer/choice.js reads. `shown` are the rows of the map."""
    found, starts = results.clusterings, _starting_points(results)
    space = results.provenance.settings["space"]
    points = candidate_points(results.prepared.points, results.pca.scores, space)
    parts = [each for each, _ in divide_clusters(found, list(starts.values()), points)]
    pieces, first = _pieces([*(each.labels for each in starts.values()), *parts])

    def described(partition: Partition) -> dict[str, Any]:
        colours = results.colours_of(partition).colours
        return {"clusterOf": (partition.labels[first] - 1).tolist(), "colours": colours}

    levels = [
        described(each)
        | {
            "use": use,
            "title": level_title(use) if use in found.nested else each.title,
            "partOf": part[first].tolist(),
            "isReported": each.name == found.selected.name,
            "ownLabels": found.annotation_levels if each.method == "annotation" else None,
        }
        for (use, each), part in zip(starts.items(), parts, strict=True)
    ]
    spare = colours_except(schemes()[0], results.clusters.colours)
    run = {"level": [each.name for each in starts.values()].index(found.unedited.name)}
    # The markers are chosen for the reported clusters, then for each level's and for their parts.
    likely = [found.selected.labels[first]]
    likely += [each.labels[first] for each in starts.values()]
    likely += [
        _pieces([each.labels[first], part[first]])[0]
        for each, part in zip(starts.values(), parts, strict=True)
    ]
    return {
        "sizes": np.bincount(pieces).tolist(),
        "pieceOf": pack_counts(pieces[shown]),
        "allRows": _all_rows(results.prepared.ids, pieces) if len(shown) < len(pieces) else None,
        "levels": levels,
        "run": run | described(found.selected) | {"names": found.own_names},
        "spareColours": list(islice(spare, SPARE_COLOURS)),
        "markers": marker_sums(results, pieces, likely),
    }


def _starting_points(results: View) -> dict[str, Partition]:
    """The levels, and what the run's own `use` names if that is none, by their value of `use`."""
    found = results.clusterings
    if any(each.name == found.unedited.name for each in found.nested.values()):
        return found.nested
    return found.nested | {results.provenance.settings["use"]: found.unedited}


def _pieces(labelings: list[Ints]) -> tuple[Ints, Ints]:
    """Each row's piece, from 0, and each piece's first row.

    Pieces are in the order of their first rows, by which clusters of one size are numbered.
    """
    pieces = np.zeros(len(labelings[0]), np.intp)
    for labels in labelings:
        pairs = pieces * (int(labels.max()) + 1) + labels
        pieces = (np.cumsum(np.bincount(pairs) > 0) - 1)[pairs]
    first = np.full(pieces.max() + 1, len(pieces))
    np.minimum.at(first, pieces, np.arange(len(pieces)))
    return first.argsort().argsort()[pieces], np.sort(first)


def _all_rows(ids: list[str], pieces: Ints) -> dict[str, str | None]:
    """For the download of the labels. Ids that would make the page too heavy are left out."""
    sizing = ids[:SIZING_IDS]
    fits = len(deflate(json.dumps(sizing).encode())) * len(ids) / len(sizing) <= MAX_ID_BYTES
    return {
        "ids": deflate(json.dumps(ids).encode()) if fits else None,
        "type": count_type(pieces),
        "pieces": deflate(pieces.astype(f"<{count_type(pieces)}").tobytes()),
    }
