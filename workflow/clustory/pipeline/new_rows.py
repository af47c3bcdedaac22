"""Label new rows with a model: what `clustory assign` and `clustory.assign` share."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustory.analysis.arguments import check_one_of, check_whole
from clustory.analysis.assessment.placement import assign_rows
from clustory.errors import UserError, listed
from clustory.limits import NO_NEW_ROWS
from clustory.machine import one_blas_thread, usable_cores
from clustory.pipeline.labelled import Labelled, annotated_ids, own_rows
from clustory.pipeline.model_file import open_model
from clustory.reading.columns.names import folded
from clustory.reading.embedding import read_embedding
from clustory.reading.inputs import read_new_inputs
from clustory.reading.metadata import with_annotations
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import Input, Source, as_source
from clustory.reading.template import settings_like
from clustory.records.assessment import Assigned
from clustory.records.base import Note
from clustory.records.data import Table
from clustory.records.model import Model, Template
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
        The rows as they came, with `cluster` and `cluster_name`, both missing where none fits,
        and `confidence`. Anything doubtful is a warning. `attrs["notes"]` has those too, and the
        clusters' shares beside the original ones.

    Raises:
        UserError: The model, the new rows or the settings need a change.
    """
    if not isinstance(model, str | os.PathLike):
        raise UserError(
            f"model is a {type(model).__name__}. Give the path of a model.clustory, or call"
            " `assign` on the results."
        )
    return labelled_frame(open_model(Path(model).expanduser()), data, settings, threads)


def labelled_frame(
    model: Model, data: Any, settings: Mapping[str, Any], threads: int | None
) -> pd.DataFrame:
    """As `label_rows`, for Python: doubts are warnings, and `attrs` has all that was noticed."""
    found, placed = label_rows(model, data, settings, threads)
    for note in (note for note in placed.notes if note.kind in ("warning", "filled")):
        warnings.warn(note.text, stacklevel=3)
    frame = found.as_frame()
    frame.attrs["notes"] = remarks_on(placed, model.names)
    return frame


def remarks_on(placed: Assigned, names: list[str]) -> list[str]:
    """The notes on new rows, and then the clusters' shares beside the original ones."""
    shares = zip(names, placed.shares, placed.old_shares, strict=True)
    pairs = "; ".join(f"{name}: {new:.1%} ({old:.1%})" for name, new, old in shares)
    last = [f"Shares of the clusters, now (and originally): {pairs}."] * bool(placed.labels.any())
    return [note.text for note in placed.notes] + last


def label_rows(
    model: Model, data: Any, settings: Mapping[str, Any], threads: int | None
) -> tuple[Labelled, Assigned]:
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
        confidence = np.append(placed.confidence, 0)[table.origin.observations]
    else:
        found = annotated_ids(table, placed.labels, model.names, source, sample_sheet)
        confidence = placed.confidence
    return replace(found, confidence=confidence), placed


def place_new_rows(
    model: Model, inputs: list[Input], sample_sheet: Source | None, threads: int
) -> tuple[Table, Assigned]:
    """Read new rows as the model's table or tables were read, and place them."""
    if model.preparation.distance == "precomputed":
        raise UserError(NO_NEW_ROWS)
    table = read_new_inputs(inputs, model.template)
    described = with_annotations(table, model.template.removed, sample_sheet)
    if name := model.template.embedding:
        advice = "The clusters were made in it, so add the new rows' places in the same embedding."
        own = read_embedding(table, inputs, name, advice).table
        described = replace(own, annotations=described.annotations)
    with naming_the_file(listed([x.reading.path for x in inputs])), one_blas_thread():
        placed = assign_rows(described, model, threads)
    return table, replace(placed, notes=_reading_notes(table, model.template) + placed.notes)


def _reading_notes(table: Table, like: Template) -> list[Note]:
    """The reader's doubts, and the variables for which it had several columns to choose from."""
    doubts = [note for note in table.notes if note.kind in ("warning", "filled")]
    notes = [replace(note, text=f"New rows: {note.text}") for note in doubts]
    needed = {folded(name): name for name in like.variables + like.categorical}
    extra = {folded(role.name) for role in table.roles} - set(needed)
    repeated = [name for key, name in needed.items() if folded(f"{key} (2)") in extra]
    text = f"The new rows repeat the heading {listed(repeated)}. The first was used: check that."
    return notes + [Note("warning", text, repeated)] * bool(repeated)
