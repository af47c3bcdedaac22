"""Label new rows with a model: what `clustory assign` and `clustory.assign` share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from clustory.analysis.arguments import check_one_of, check_whole
from clustory.analysis.assessment.placement import assign_rows
from clustory.errors import UserError, listed
from clustory.limits import NO_NEW_ROWS
from clustory.machine import one_blas_thread, usable_cores
from clustory.pipeline.labelled import Labelled, annotated_ids, own_rows
from clustory.pipeline.model_file import open_model
from clustory.reading.inputs import read_new_inputs
from clustory.reading.metadata import with_annotations
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import Input, Source, as_source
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
        data: The new rows: a path, DataFrame, 2-D array or AnnData. It is never changed. For a
            model of several `tables`, a dict of any of them by name.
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
    layout = dict(settings)
    sample_sheet = None if (about := layout.pop("metadata", None)) is None else as_source(about)
    inputs = []
    for name, each in data.items() if isinstance(data, Mapping) else [("", data)]:
        source = as_source(each)
        (dataset,) = settings_for_one(layout | {"path": source.path}).datasets.values()
        inputs.append(
            Input(name, [source], Reading(**dataset.model_dump(include={"path", *layout})))
        )
    table, placed = place_new_rows(model, inputs, sample_sheet, threads or usable_cores())
    source = Source("tables") if table.parts else source
    if table.origin:
        reading = settings_like(model.template, inputs[0].reading)
        found = own_rows(table.origin, placed.labels, model.names, reading, source.data)
    else:
        found = annotated_ids(table, placed.labels, model.names, source, sample_sheet)
    return found, table.notes + placed.notes


def place_new_rows(
    model: Model, inputs: list[Input], sample_sheet: Source | None, threads: int
) -> tuple[Table, Assigned]:
    """Read new rows as the model's table or tables were read, and place them."""
    if model.preparation.distance == "precomputed":
        raise UserError(NO_NEW_ROWS)
    table = read_new_inputs(inputs, model.template)
    described = with_annotations(table, model.template.removed, sample_sheet)
    with naming_the_file(listed([x.reading.path for x in inputs])), one_blas_thread():
        return table, assign_rows(described, model, threads)
