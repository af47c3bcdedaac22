"""What has to be remembered of a table, to read new rows as it was read."""

import hashlib
from collections.abc import Sequence

import numpy as np

from clustory.analysis.numerics.moments import known_extremes
from clustory.reading.columns.names import folded
from clustory.records.data import Table
from clustory.records.model import Template
from clustory.settings import Reading

# New rows need none of the columns that were only shown or left out.
NOT_REMEMBERED = {"path", "columns", "exclude", "annotations"}
# What was chosen for a table under these settings holds for its new rows too.
INHERITED = ("observations", "pivot", "ordinal", "missing_codes", "angles")


def template_of(table: Table, settings: Reading, removed: Sequence[str] = ()) -> Template:
    """The template of a table that was read with these settings, and had these effects removed."""
    given = settings.model_dump(mode="json", exclude=NOT_REMEMBERED, exclude_defaults=True)
    remembered = given | {c.setting: c.value for c in table.choices if c.setting in INHERITED}
    left_out = [r.name for r in table.roles if r.role == "left out" and r.setting != "columns"]
    low = high = None
    if isinstance(table.values, np.ndarray):
        low, high = known_extremes(table.values)
        low = np.array(list(map(table.low_fills.get, table.variables, low)))
    return Template(
        settings=remembered,
        id=next((role.name for role in table.roles if role.role == "id"), None),
        variables=table.variables,
        categorical=[column.name for column in table.categorical],
        left_out=list(map(digest, left_out)) if remembered.get("observations") == "columns" else [],
        low=low,
        high=high,
        removed=list(removed),
        share_of_limit=1.0,
        parts={x.name: template_of(x.table, Reading(**x.settings), removed) for x in table.parts},
    )


def settings_like(template: Template, given: Reading) -> Reading:
    """The template's settings, under the new rows' path and whatever else is `given`."""
    own = given.model_dump(exclude=NOT_REMEMBERED - {"path"}, exclude_unset=True)
    own["missing_values"] = template.settings.get("missing_values", []) + given.missing_values
    return Reading.model_validate(template.settings | own)


def digest(name: str) -> str:
    """What recognises a column's name, in any letter case, without spelling it."""
    return hashlib.sha256(folded(name).encode()).hexdigest()[:16]
