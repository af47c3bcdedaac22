"""A frame whose columns are the observations, as in a genes x samples matrix."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustory.reading.cells import answers
from clustory.reading.cells.limits import measure
from clustory.reading.columns import blocks, roles, sums
from clustory.reading.columns.annotations import as_annotation, as_category
from clustory.reading.columns.ids import HEADER, checked_ids, without_people
from clustory.reading.columns.labels import genome_places
from clustory.reading.columns.names import Names, distinct_names, folded, tidy
from clustory.reading.columns.rows import no_measurements
from clustory.reading.columns.strays import has_strays, removed_signs
from clustory.reading.columns.wishes import Wishes, wishes_of
from clustory.reading.layout.captions import annotation_rows
from clustory.reading.layout.frame import Column, Frame, text_columns, typed_column
from clustory.reading.layout.orientation import label_column, possible_samples
from clustory.reading.layout.spelling import Missing
from clustory.reading.notes import noted
from clustory.reading.vocabulary import among
from clustory.records.base import Choice, Flags, Ints, Note
from clustory.records.data import ColumnRole, Table
from clustory.records.model import Template
from clustory.settings import Reading
from clustory.wording import counted, told_apart


def table_of_columns(frame: Frame, settings: Reading, like: Template | None) -> Table:
    """Settings name the file's columns. A name that no column has may be that of a row."""
    names = Names(frame.names)
    given = settings
    if settings.id == HEADER and HEADER not in frame.names:
        settings = settings.model_copy(update={"id": None})
    chosen_id = names.select("id", [settings.id])[0] if settings.id else None
    label = frame[chosen_id] if chosen_id else label_column(frame)
    variables, renamed = _variable_names(frame, label)
    row_names = told_apart(variables + [c.label or "group" for c in frame.captions])
    by_column, by_row = _split_wishes(settings, names, row_names)
    missing = Missing(settings.missing_values)

    skipped = roles.declared_labels(frame).keys() | by_column.exclude
    likely = [c for c in possible_samples(frame, label) if c.name not in skipped]
    likely = [c for c in likely if c.name in (by_column.columns or [c.name])]
    likely, caption_names = likely or frame.own, row_names[len(variables) :]
    some = [likely[place] for place in blocks.spaced(len(likely))]
    captions = list(_caption_rows(frame, caption_names, some, settings).values())
    is_judged = bool(label and label.is_text and not like)
    aside = _row_roles(likely, variables, by_row, like, captions if is_judged else None)
    measured_rows = np.flatnonzero([name not in aside for name in variables])
    body = frame.take(measured_rows) if len(measured_rows) else frame
    key = body[label.name] if label else None
    final = list(roles.assign_roles(body, by_column, key, transposed=True).values())
    positions = [position for position, role in enumerate(final) if role.role == "observation"]
    if not positions or not (len(measured_rows) or by_row.categorical or settings.ordinal):
        raise no_measurements(frame)
    body = body if len(measured_rows) else frame.take(measured_rows)
    samples = [frame.columns[position] for position in positions]
    kept = [variables[row] for row in measured_rows]
    found = measure([body.columns[p] for p in positions], body, settings.missing_values, like, kept)

    rows = _caption_rows(frame, caption_names, samples, settings)
    rows |= {
        name: _row(samples, row, name)
        for row, name in enumerate(variables)
        if name in aside and aside[name].role != "left out"
    }
    rows = {name: row for name, row in rows.items() if name not in by_row.exclude}
    scales = answers.given_scales(settings.ordinal, rows)
    steps = [
        answers.as_steps(rows.pop(name), levels, missing).numbers for name, levels in scales.items()
    ]
    categorical = [as_category(rows.pop(n), missing) for n in list(rows) if n in by_row.categorical]
    annotations = [as_annotation(row, missing) for row in rows.values()]

    notes = frame.notes + renamed + roles.left_out(final) + roles.left_out(aside.values(), "row")
    notes += removed_signs(samples) + found.notes
    texts = [name for name in rows if name not in by_row.annotations]
    notes += noted("read", f"Took {counted(len(texts), 'row')} as annotations", texts)
    choices = frame.choices + roles.chosen("exclude", settings.exclude, by_column.exclude, final)
    if label and label.title and not given.id and not _has_places(frame, label):
        choices.append(Choice("id", label.name, "it names the variables"))
    ids = [column.title if frame.has_header else column.name for column in samples]
    advice = "Give every observation's column its own name, or `exclude` it."
    unfilled = [(0, 0), (0, len(steps))]
    undetected = None if found.undetected is None else np.pad(found.undetected, unfilled)
    table = Table(
        ids=checked_ids(ids, "the header", np.array(positions) + 1, "column", advice),
        variables=kept + list(scales),
        values=np.column_stack([found.values, *steps]) if steps else found.values,
        categorical=categorical,
        annotations=annotations,
        how_read=frame.how_read
        | {"Observations": "columns", "Variable names": label.name if label else "row numbers"},
        roles=final,
        notes=notes,
        numbered=not frame.has_header,
        choices=choices,
        low_fills=found.low_fills,
        undetected=undetected,
    )
    return without_people(table, given)


def _has_places(frame: Frame, label: Column | None) -> bool:
    """Whether only a chromosome, start and end tell the rows apart."""
    places = genome_places(frame)
    return bool(places) and (label is None or label is places[0] or label.recurs)


def _variable_names(frame: Frame, label: Column | None) -> tuple[list[str], list[Note]]:
    texts = label.texts.to_pylist() if label else [""] * len(frame.lines)
    if _has_places(frame, label):
        places = zip(*(column.texts.to_pylist() for column in genome_places(frame)), strict=True)
        texts = [f"{chromosome}:{start}-{end}" for chromosome, start, end in places]
    names = [tidy(text) or f"row {number}" for number, text in enumerate(texts, 1)]
    return distinct_names(names, "variable name")


def _split_wishes(settings: Reading, names: Names, variables: list[str]) -> tuple[Wishes, Wishes]:
    for_columns: dict[str, object] = {}
    for_rows: dict[str, object] = {"id": None}
    typed = {s: getattr(settings, s) or [] for s in ("columns", "exclude", "annotations")}
    typed["categorical"] = settings.categorical
    rows = Names(variables if any(typed.values()) else [])
    for setting, patterns in typed.items():
        of_rows = [p for p in patterns if not names.matching(p) and rows.matching(p)]
        for_rows[setting] = of_rows
        for_columns[setting] = [pattern for pattern in patterns if pattern not in of_rows]
    return (
        wishes_of(settings.model_copy(update=for_columns), names.names),
        wishes_of(settings.model_copy(update=for_rows), rows.names),
    )


def _row_roles(
    samples: list[Column],
    variables: list[str],
    wishes: Wishes,
    like: Template | None,
    captions: list[Column] | None,
) -> dict[str, ColumnRole]:
    """The rows that are no variables. New observations keep all those that `like` has.

    Without `captions`, the header's further rows, no row is judged by its numbers.
    """
    some = [samples[place] for place in blocks.spaced(len(samples))]
    found = dict.fromkeys(variables[: annotation_rows(some)], "above a row of words")
    text_rows = np.flatnonzero(_text_rows(samples, len(variables)))
    texts = [variables[row] for row in text_rows]
    twice = sums.counted_twice([name for name in variables if name not in found])
    aside = {*found, *texts, *twice}
    rows = np.flatnonzero([name not in aside for name in variables])
    if len(rows) and captions is not None:
        described = [_row(some, row, variables[row]) for row in text_rows[: blocks.EDGE]]
        found |= _beside_variables(some, rows, variables, captions + described)
    role_of = {name: ColumnRole(name, "annotation", why) for name, why in found.items()}
    role_of |= {name: ColumnRole(name, "left out", why) for name, why in twice.items()}
    kept = set(map(folded, like.variables if like and role_of else wishes.columns or []))
    role_of = {name: role for name, role in role_of.items() if folded(name) not in kept}
    role_of |= {name: ColumnRole(name, "annotation", "text") for name in texts}
    if wishes.columns is not None:
        unwanted = set(variables) - wishes.columns - role_of.keys()
        role_of |= {
            n: ColumnRole(n, "left out", "not under `columns`", "columns") for n in unwanted
        }
    named = (wishes.exclude | wishes.categorical | wishes.annotations).intersection(variables)
    return role_of | {name: role for name in named if (role := wishes.role(name))}


def _beside_variables(
    samples: list[Column], rows: Ints, variables: list[str], texts: list[Column]
) -> dict[str, str]:
    """Some of the `rows`, turned into columns and judged as those are. Of many, only the ends."""
    judged = rows[blocks.spaced(len(rows))]
    turned = zip(judged, np.column_stack([c.numbers[judged] for c in samples]), strict=True)
    missing = Missing([])
    numeric = [typed_column(variables[row], pa.chunked_array([x]), missing) for row, x in turned]
    frame = Frame(numeric + texts, np.arange(len(samples)), True, {}, [])
    found = roles.beside_variables(numeric, frame)
    inner = numeric[blocks.EDGE : -blocks.EDGE] if len(judged) < len(rows) else []
    kept = {column.name for column in inner}
    return {n: why for n, why in found.items() if n not in kept and len(found) < len(numeric)}


def _caption_rows(
    frame: Frame, names: list[str], samples: list[Column], settings: Reading
) -> dict[str, Column]:
    """The header's further rows. Of those above the names, only the ones that form groups."""
    rows = {}
    for name, caption in zip(names, frame.captions, strict=True):
        cells = [caption.cells[column.name] for column in samples]
        if caption.is_above and cells[0]:  # a merged cell is written in its first column only
            cells = pd.Series(cells).replace("", None).ffill().tolist()
        if not caption.is_above or 1 < len(set(cells)) < len(cells):
            texts = pa.chunked_array([cells], pa.string())
            (rows[name],), _ = text_columns([texts], [name], [name], settings)
    return rows


def _text_rows(samples: list[Column], height: int) -> Flags:
    words, numbers = np.zeros(height, dtype=int), np.zeros(height, dtype=int)
    for column in samples:
        if len(column.words):
            known = pa.array(among(column.distinct_words, "not_measured"), pa.string())
            is_known = pc.is_in(column.texts.take(column.words), known).to_numpy()
            words[column.words[~is_known]] += 1
        numbers += ~np.isnan(column.numbers)
    is_text = words > numbers
    for row in np.flatnonzero(is_text & (numbers > 0))[:100]:
        is_text[row] = not has_strays(_row(samples, row, ""))
    return is_text


def _row(samples: list[Column], row: int, name: str) -> Column:
    cells = pa.chunked_array([[column.text_at(row) for column in samples]], pa.string())
    numbers = np.array([column.numbers[row] for column in samples])
    return Column(name, name, cells, numbers, np.flatnonzero([row in c.words for c in samples]))
