"""Compass directions, in which 359 and 1 are neighbours."""

from dataclasses import replace

import numpy as np

from clustory.errors import UserError
from clustory.reading.columns.names import Names
from clustory.reading.vocabulary import is_a
from clustory.records.base import Choice, Floats
from clustory.records.data import Spelling, Table
from clustory.settings import Reading

PARTS = {"sine": np.sin, "cosine": np.cos}
MAX_VARIABLES = 200  # more come from one assay


def parts_of(angle: str) -> list[str]:
    """The names of the two variables that stand for an angle."""
    return [f"{angle} ({part})" for part in PARTS]


def with_angles(table: Table, settings: Reading) -> Table:
    """The table with a sine and a cosine, after the other variables, for each of the `angles`."""
    values = table.values
    if not isinstance(values, np.ndarray):
        if settings.angles and settings.angles != "auto":
            raise UserError("`angles` needs a dense table. Remove it.")
        return table
    if settings.angles != "auto":
        angles = Names(table.variables if settings.angles else []).select("angles", settings.angles)
    else:
        judged = table.variables if len(table.variables) <= MAX_VARIABLES else []
        angles = [name for place, name in enumerate(judged) if _is_angle(name, values[:, place])]
        choice = Choice("angles", angles, "the values are degrees of a compass")
        table = replace(table, choices=table.choices + [choice] * bool(angles))
    if not angles:
        return table
    places = [table.variables.index(name) for name in angles]
    turned = [part(np.radians(values[:, place])) for place in places for part in PARTS.values()]
    names = [part for name in angles for part in parts_of(name)]
    undetected = table.undetected
    if undetected is not None:
        undetected = np.pad(np.delete(undetected, places, axis=1), [(0, 0), (0, len(names))])
    reason = "an angle, analysed as its sine and cosine"
    return replace(
        table,
        variables=[name for name in table.variables if name not in angles] + names,
        values=np.column_stack([np.delete(values, places, axis=1), *turned]),
        undetected=undetected,
        roles=[replace(r, reason=reason) if r.name in angles else r for r in table.roles],
        spellings=table.spellings | dict.fromkeys(names, Spelling(None)),
    )


def _is_angle(name: str, degrees: Floats) -> bool:
    """It is named as one and goes well round, or its values crowd up to both 0 and 360."""
    if not 270 <= np.fmax.reduce(degrees[:10_000]) <= 360:
        return False
    known = degrees[~np.isnan(degrees)]
    low, high = known.min(), known.max()
    if low < 0 or high > 360:
        return False
    is_crowded = min(np.mean(known < 30), np.mean(known > 330)) > 0.15
    return bool((is_a(name, "angle") and low <= 90) or (is_crowded and high - low >= 350))
