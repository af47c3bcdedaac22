"""The data behind the page's interactive map, packed to a bounded size."""

import math
from typing import Any

import numpy as np

from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.numerics.parallel import sample_rows
from clustory.figures.fitting_text import short_names
from clustory.figures.number_formats import scale_ends
from clustory.figures.palette import ALERT, GREY, SEQUENTIAL, Categories, Colouring, Ramp, ramp_for
from clustory.figures.view import View, level_title
from clustory.pipeline.csv_files import NEEDS_APOSTROPHE
from clustory.records.answers import Partition
from clustory.records.base import Floats, Ints
from clustory.records.data import Annotation
from clustory.report.packing import pack, pack_counts
from clustory.report.piece_markers import ranking_constants
from clustory.report.settling import settling_data

MIN_MAP_POINTS, MAX_MAP_POINTS = 1000, 50_000
MAX_MAP_BYTES = 4_000_000
MIN_MAP_VARIABLES, MAX_MAP_VARIABLES = 20, 100
MAX_MAP_VALUES = 200_000  # of variables, where there are more than MIN_MAP_VARIABLES
MAX_NAMED_POINTS = 15
MAX_DROPPED_IDS = 20_000
NAME_ROOM = 1.2  # inches of figure text, which is about 25 letters
SINGLE_PRECISION_DIGITS = 7


def explorer_data(results: View) -> dict[str, Any]:
    """What templates/explorer/data.js reads, with each array of numbers in base64."""
    ids = results.prepared.ids
    variables = results.markers(
        int(np.clip(MAX_MAP_VALUES // len(ids), MIN_MAP_VARIABLES, MAX_MAP_VARIABLES))
    )
    own = [place for place in results.own_markers.values() if place is not None]
    variables = list(dict.fromkeys(own + variables))
    rows = _rows_to_show(results, len(variables))
    others = [a for a in results.ranked_annotations if a.name != results.clusterings.annotation]
    annotations = zip(others, results.annotation_colours(others), strict=True)
    maps = [
        {
            "title": each.title,
            "axes": results.axes_of(each),
            "caution": each.caution,
            "x": pack(each.points[rows, 0], "f4"),
            "y": pack(each.points[rows, 1], "f4"),
        }
        for each in results.shown_maps
    ]
    return {
        "total": len(ids),
        "totalVariables": len(results.description.profiles.variables),
        "ids": [ids[row] for row in rows.tolist()],
        "dropped": _dropped(results),
        "shortIds": short_names(ids, NAME_ROOM) if len(ids) <= MAX_NAMED_POINTS else None,
        "maps": maps,
        "mainMap": [each.name for each in results.shown_maps].index(results.main_map.name),
        "levels": [
            {"title": level_title(level), "k": each.k, "partition": each.name}
            for level, each in sorted(_levels(results).items(), key=lambda pair: pair[1].k)
        ],
        "settling": settling_data(results, rows),
        "missingColour": GREY,
        "ranking": ranking_constants(),
        "needsApostrophe": NEEDS_APOSTROPHE.pattern,
        "colourings": {
            "Partitions": _partitions(results, rows),
            "Annotations": [_annotation(*each, rows) for each in annotations],
            "Leading variables": _variables(results, variables, rows),
            "Trust": _trust(results, rows),
        },
    }


def _dropped(results: View) -> list[dict[str, Any]]:
    """The ids of the table's rows that were not analysed, by the note that says why."""
    table = results.table
    rows = np.delete(np.arange(len(table.ids)), results.prepared.rows)[:MAX_DROPPED_IDS]
    lacking, groups = dict.fromkeys(table.ids[row] for row in rows.tolist()), []
    for note in results.prepared.notes if lacking else []:
        if note.left_out and (ids := [each for each in note.items if each in lacking]):
            groups.append({"among": note.left_out, "ids": ids})
    explained = {each for group in groups for each in group["ids"]}
    return [*groups, {"among": "", "ids": [each for each in lacking if each not in explained]}]


def _levels(results: View) -> dict[str, Partition]:
    """The reported partition, then each level that differs from it."""
    return {"reported": results.selected, **results.clusterings.other_levels}


def _partitions(results: View, rows: Ints) -> list[dict[str, Any]]:
    """Each once, the levels first."""
    in_order = [*_levels(results).values(), *results.partitions]
    found = [
        _categories(results.colours_of(each), rows) | {"name": name}
        for name, each in {each.name: each for each in in_order}.items()
    ]
    if results.clusterings.is_named:
        found[0]["names"] = results.clusterings.distinct_names
    return found


def _rows_to_show(results: View, variables: int) -> Ints:
    """All if they fit, else a random sample and every cluster's typical members."""
    ids = results.prepared.ids
    numbers = 3 * len(results.shown_maps) + variables + 3
    binary = 4 * numbers + 2 * (len(results.partitions) + len(results.clusterings.nested))
    text = _mean_bytes(ids)
    for annotation in results.annotations.columns:
        binary += 2 if annotation.levels else 4
        if annotation.levels:
            text += _mean_bytes(annotation.levels) * min(
                1, len(annotation.levels) / min(len(ids), MAX_MAP_POINTS)
            )
    most = int(np.clip(MAX_MAP_BYTES / (binary * 4 / 3 + text), MIN_MAP_POINTS, MAX_MAP_POINTS))
    return np.union1d(
        sample_rows(len(ids), most), np.concatenate(results.description.typical)
    ).astype(int)


def _mean_bytes(texts: list[str]) -> float:
    return float(np.mean([len(text.encode()) for text in texts[:: len(texts) // 1000 + 1]])) + 6


def _categories(colouring: Categories, rows: Ints) -> dict[str, Any]:
    return {
        "title": colouring.title,
        "codes": pack_counts(colouring.codes[rows]),
        "levels": colouring.names,
        "entryOfLevel": list(range(len(colouring.names))),
        "legend": list(zip(colouring.names, colouring.colours, strict=True)),
    }


def _numbers(title: str, values: Floats, ramp: Ramp) -> dict[str, Any]:
    """The user's numbers, with the digits that tell them apart and all that are whole."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    # How many leading digits the scale's ends share, such as 4 for latitudes within one street.
    shared = math.ceil(math.log10(max(abs(ramp.low), abs(ramp.high)) / (ramp.high - ramp.low)))
    whole = math.ceil(math.log10(sizes.max(initial=1)))
    digits = min(max(SINGLE_PRECISION_DIGITS, shared + 5, whole), 15)
    single = digits == SINGLE_PRECISION_DIGITS and sizes.min(initial=1) > np.finfo("f4").tiny
    return {
        "title": title,
        "values": pack(values, "f4" if single else "f8"),
        "digits": digits,
        "meanDigits": min(max(3, shared + 2), 15),
        "stops": ramp.stops,
        "low": ramp.low,
        "high": ramp.high,
        "ends": scale_ends(ramp.low, ramp.high, ramp.clipped),
    }


def _annotation(annotation: Annotation, colouring: Colouring, rows: Ints) -> dict[str, Any]:
    if not isinstance(colouring, Categories):
        return _numbers(annotation.name, colouring.values[rows], colouring.ramp)
    # Rare levels share a legend entry, but the tooltip names each.
    names = [*(annotation.levels or []), "(missing)"]
    levels, first, codes = np.unique(
        annotation.values[rows], return_index=True, return_inverse=True
    )
    return _categories(colouring, rows) | {
        "codes": pack_counts(codes),
        "levels": [names[level] for level in levels.tolist()],
        "entryOfLevel": colouring.codes[rows[first]].tolist(),
    }


def _variables(results: View, variables: list[int], rows: Ints) -> list[dict[str, Any]]:
    found = results.description.profiles
    values = MarkerValues(results.table, results.prepared).values(np.array(variables, int), rows)
    suffix = {"median total": " (scaled)", "standardised": " (standardised)"}.get(found.scale, "")
    return [
        _numbers(
            found.variables[n] + ("" if found.one_hot[n] else suffix), column, ramp_for(column)
        )
        | {"isIndicator": bool(found.one_hot[n]), "unit": float(found.units[n])}
        for n, column in zip(variables, values.T, strict=True)
    ]


def _trust(results: View, rows: Ints) -> list[dict[str, Any]]:
    unit, described = Ramp(SEQUENTIAL, 0, 1), results.description
    outliers = Categories("Outlier", described.outlier.astype(int), ["no", "yes"], [GREY, ALERT])
    return [
        _numbers("Confidence", results.stability.confidence[rows].round(2), unit),
        _numbers("Silhouette", described.silhouette[rows].round(2), ramp_for(described.silhouette)),
        _categories(outliers, rows),
        *(
            _numbers(f"Neighbour recall: {each.title}", each.recall[rows].round(2), unit)
            for each in results.shown_maps
        ),
    ]
