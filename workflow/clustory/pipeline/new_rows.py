"""Label new rows with a model: what `clustory assign` and `clustory.assign` share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from clustory.analysis.arguments import check_one_of, check_whole
from clustory.analysis.assessment.placement import assign_rows
from clustory.errors import UserError
from clustory.limits import NO_NEW_ROWS
from clustory.machine import one_blas_thread, usable_cores
from clustory.pipeline.labelled import Labelled, annotated_ids, own_rows
from clustory.pipeline.model_file import open_model
from clustory.reading.metadata import with_annotations
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import Source
from clustory.reading.tables import read_new_rows
from clustory.reading.template import settings_like
from clustory.records.assessment import Assigned
from clustory.records.base import Note
from clustory.records.data import Table
from clustory.records.model import Model
from clustory.settings import Reading
from clustory.settings.loader import settings_for_one

# How the new file may differ from the table. The other settings would change what it means.
FILE_LAYOUT = (
    "observations",
    "separator",
    "decimal",
    "encoding",
    "header_row",
    "sheet",
    "layer",
    "missing_values",
)


def assign(
    model: str | os.PathLike[str], data: Any, *, threads: int | None = None, **settings: Any
) -> pd.DataFrame:
    """Place new rows in the clusters of a saved model, as `clustory assign` does.

    Args:
        model: The path of a model.clustory.
        data: The new rows: a path, DataFrame, 2-D array or AnnData. It is never changed.
        threads: How many processors to use; all by default. The results do not depend on it.
        **settings: Where the new file differs from the table: `observations`, `separator`,
            `decimal`, `encoding`, `header_row`, `sheet`, `layer` or `missing_values`. Also
            `metadata`, the new rows' sample sheet, which may be a DataFrame.

    Returns:
        The rows as they came, with `cluster` and `cluster_name`, both missing where none fits.

    Raises:
        UserError: The model, the new rows or the settings need a change.
    """
    if not isinstance(model, str | os.PathLike):
        raise UserError(
            f"model is a {type(model).__name__}. Give the path of a model.clustory, or call"
            " `assign` on the results."
        )
    return label_rows(open_model(Path(model).expanduser()), data, settings, threads)[0].as_frame()


def label_rows(
    model: Model, data: Any, settings: Mapping[str, Any], threads: int | None
) -> tuple[Labelled, list[Note]]:
    """The new rows with their clusters, and what was noticed on the way."""
    if threads is not None:
        check_whole("threads", threads, 1)
    if data is None:
        raise UserError("there are no new rows. Give a path, a DataFrame, an array or an AnnData.")
    for name in settings:
        check_one_of("a setting for new rows", name, [*FILE_LAYOUT, "metadata"])
    source, layout = _source(data), dict(settings)
    sample_sheet = None if (about := layout.pop("metadata", None)) is None else _source(about)
    (dataset,) = settings_for_one(layout | {"path": source.path}).datasets.values()
    given = Reading(**dataset.model_dump(include={"path", *layout}))
    threads = threads or usable_cores()
    table, placed = place_new_rows(model, given, source.data, sample_sheet, threads)
    if table.origin:
        reading = settings_like(model.template, given)
        found = own_rows(table.origin, placed.labels, model.names, reading, source.data)
    else:
        found = annotated_ids(table, placed.labels, model.names, source, sample_sheet)
    return found, table.notes + placed.notes


def place_new_rows(
    model: Model, given: Reading, data: object, sample_sheet: Source | None, threads: int
) -> tuple[Table, Assigned]:
    """Read new rows as the model's table was read, and place them."""
    if model.preparation.distance == "precomputed":
        raise UserError(NO_NEW_ROWS)
    table = read_new_rows(given, model.template, data)
    described = with_annotations(table, model.template.removed, sample_sheet)
    with naming_the_file(given.path), one_blas_thread():
        return table, assign_rows(described, model, threads)


def _source(given: Any) -> Source:
    if isinstance(given, str | os.PathLike):
        return Source(str(Path(given).expanduser()))
    return Source(type(given).__name__, given)
