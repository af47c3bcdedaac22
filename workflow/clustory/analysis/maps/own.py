"""The maps that came with the user's AnnData, measured as ours are."""

from collections.abc import Mapping

import numpy as np

from clustory.analysis.maps.mapping import MapInputs, neighbour_recall, recall_count
from clustory.errors import listed
from clustory.records.base import Floats, Ints, Note
from clustory.records.structure import Map, OwnMaps

MAX_OWN_MAPS = 4
CAUTION = (
    "This map came with your file, and may have been made from other variables or observations."
    " The neighbours that it keeps are counted against this analysis, which favours our maps."
)


def measure_own_maps(layouts: Mapping[str, Floats], rows: Ints, inputs: MapInputs) -> OwnMaps:
    """`layouts` are for all the table's rows, of which `rows` were analysed."""
    analysed = {name: layout[rows].astype(float) for name, layout in layouts.items()}
    whole = [name for name, points in analysed.items() if np.isfinite(points).all()]
    count, maps, notes = recall_count(len(rows)), [], []
    for name in whole[:MAX_OWN_MAPS]:
        points, axes = analysed[name], [f"{name} {number}" for number in (1, 2)]
        recall = neighbour_recall(points, inputs, count)
        maps.append(
            Map(f"own_{name}", f"Your {name}", axes, CAUTION, "", points, recall, count, [])
        )
    if broken := [name for name in analysed if name not in whole]:
        text = f"Your maps with missing coordinates are not drawn: {listed(broken)}."
        notes.append(Note("adjusted", text, broken))
    if rest := whole[MAX_OWN_MAPS:]:
        text = f"Only {MAX_OWN_MAPS} of your own maps are drawn, and not {listed(rest)}."
        notes.append(Note("adjusted", text, rest))
    return OwnMaps(maps, notes)
