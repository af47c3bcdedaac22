"""The entry of an AnnData's `obsm` that `space` names, as a table of its own."""

from pathlib import Path
from typing import Any

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.errors import UserError, listed
from clustory.reading.columns.names import Names
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import Input
from clustory.records.data import Embedding, Table

ANNDATA = ("h5ad", "AnnData")


def read_embedding(table: Table, inputs: list[Input], name: str, advice: str) -> Embedding:
    """That entry, for the table that was read from `inputs`. `advice` ends each refusal."""
    from clustory.reading.formats.singlecell import arrays_beside  # slow to load, and seldom needed

    given, *others = inputs
    source = given.sources[0]
    with naming_the_file(source.path):
        if others or len(given.sources) > 1 or table.how_read.get("Format") not in ANNDATA:
            raise UserError(f"to read {name} from `obsm`, `path` takes one AnnData. {advice}")
        with arrays_beside(source.data, Path(source.path), given.reading) as (names, read):
            if not (found := Names(names).spelled_out(name)):
                held = listed(names, 12) or "nothing"
                raise UserError(f"`obsm` has no entry {name}, but holds {held}. {advice}")
            values = _as_numbers(read(found[0]), found[0], table.ids)
    variables = [f"dimension {number + 1}" for number in range(values.shape[1])]
    return Embedding(found[0], Table(table.ids, variables, values, [], [], {}, [], []))


def _as_numbers(entry: Any, name: str, ids: list[str]) -> matrices.Matrix:
    try:
        values = np.array(entry.toarray() if hasattr(entry, "toarray") else entry, float)
    except (TypeError, ValueError):
        raise UserError(f"{name} in `obsm` holds more than numbers. Choose another.") from None
    values = values.reshape(len(ids), -1)
    if lacking := [ids[row] for row in np.flatnonzero(~np.isfinite(values).all(axis=1))]:
        raise UserError(
            f"{name} in `obsm` has missing or infinite values for {listed(lacking)}. Leave those"
            " observations out of the file."
        )
    if len(ids) > 1 and (values == values[0]).all():
        raise UserError(f"{name} in `obsm` is the same for every observation. Choose another.")
    return values
