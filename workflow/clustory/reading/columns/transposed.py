"""A frame whose columns are the observations, as in a genes x samples matrix."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.errors import listed
from clustory.reading.cells import answers
from clustory.reading.cells.limits import is_never_detected, measure
from clustory.reading.columns import blocks, odd_columns, roles
from clustory.reading.columns.annotations import as_annotation, lookalike_levels
from clustory.reading.columns.ids import checked_ids, is_counter, label_column
from clustory.reading.columns.names import Names, distinct_names, tidy
from clustory.reading.columns.strays import has_strays
from clustory.reading.columns.vocabulary import ABOUT_THE_VARIABLE, STATISTIC, VARIABLE_LIST
from clustory.reading.exports import fits
from clustory.reading.layout.frame import Column, Frame, parsed_column
from clustory.reading.layout.numbers import parse_columns
from clustory.reading.layout.spelling import NOT_MEASURED, Missing
from clustory.reading.layout.summaries import without_higher_taxa
from clustory.records.base import Choice, Flags, Note
from clustory.records.data import ColumnRole, Table
from clustory.records.model import Template
from clustory.settings import Reading
from clustory.wording import counted, told_apart

DESCRIPTION = "a description of the variables"


def table_of_columns(frame: Frame, settings: Reading, like: Template | None) -> Table:
    """Settings name the file's columns. A name that no column has may be that of a row."""
    names = Names(frame.names)
    chosen_id = names.select("id", [settings.id])[0] if settings.id else None
    if label := label_column(frame, chosen_id):
        frame = without_higher_taxa(frame, label)
        label = frame[label.name]
    variables, renamed = _variable_names(frame, label)
    caption_names = told_apart(variables + [c.label or "group" for c in frame.captions])[
        len(variables) :
    ]
    by_column, by_row = _split_wishes(settings, names, variables + caption_names)
    missing = Missing(settings.missing_values)

    tests = blocks.statistics(frame.names)
    role_of = {c.name: _role(c, label, by_column, frame, tests) for c in frame.columns}
    candidates = [column for column in frame.columns if not role_of[column.name]]
    is_text = _text_rows([c for c in candidates if c.count] or candidates, len(frame.lines))
    set_aside = np.array([by_row.role(name) is not None for name in variables])
    wanted = np.array([by_row.columns is None or name in by_row.columns for name in variables])
    measured_rows = np.flatnonzero(~is_text & ~set_aside & wanted)
    body = frame.take(measured_rows)

    role_of |= _sample_roles([c for c in body.columns if not role_of[c.name]], by_column, frame)
    final = [role for role in role_of.values() if role]
    positions = [position for position, role in enumerate(final) if role.role == "observation"]
    if not positions or not (len(measured_rows) or by_row.categorical or settings.ordinal):
        raise roles.no_measurements(frame)
    samples = [frame.columns[position] for position in positions]
    kept = [variables[row] for row in measured_rows]
    found = measure([body.columns[p] for p in positions], body, settings.missing_values, like, kept)

    rows = _caption_rows(frame, caption_names, samples, settings)
    rows |= {
        variables[r]: _row(samples, r, variables[r])
        for r in np.flatnonzero(is_text | set_aside).tolist()
        if variables[r] not in by_row.exclude
    }
    rows = {name: row for name, row in rows.items() if name not in by_row.exclude}
    scales = answers.given_scales(settings.ordinal, rows)
    steps = [
        answers.as_steps(rows.pop(name), levels, missing).numbers for name, levels in scales.items()
    ]
    categorical = [
        roles.as_category(rows.pop(n), missing) for n in list(rows) if n in by_row.categorical
    ]
    annotations = [as_annotation(row, missing) for row in rows.values()]

    notes = (
        frame.notes + renamed + roles.left_out(final) + roles.removed_signs(samples) + found.notes
    )
    if texts := [name for name in rows if name not in by_row.annotations]:
        text = f"Took {counted(len(texts), 'row')} as annotations: {listed(texts)}."
        notes.append(Note("read", text, texts))
    choices = frame.choices + roles.chosen("exclude", settings.exclude, by_column.exclude, final)
    if label and label.title and not chosen_id and not _has_places(frame, label):
        choices.append(Choice("id", label.name, "it names the variables"))
    ids = [column.title if frame.has_header else column.name for column in samples]
    advice = "Give every observation's column its own name, or `exclude` it."
    unfilled = [(0, 0), (0, len(steps))]
    undetected = None if found.undetected is None else np.pad(found.undetected, unfilled)
    return Table(
        ids=checked_ids(ids, "the header", np.array(positions) + 1, "column", advice),
        variables=kept + list(scales),
        values=np.column_stack([found.values, *steps]) if steps else found.values,
        categorical=categorical,
        annotations=annotations,
        how_read=frame.how_read
        | {"Observations": "columns", "Variable names": label.name if label else "row numbers"},
        roles=final,
        notes=notes + lookalike_levels(categorical + annotations),
        numbered=not frame.has_header,
        choices=choices,
        low_fills=found.low_fills,
        undetected=undetected,
    )


def _has_places(frame: Frame, label: Column | None) -> bool:
    """Whether only a chromosome, start and end tell the rows apart."""
    places = blocks.positions(frame)
    return bool(places) and (
        label is None or label is places[0] or label.distinct * 2 <= len(frame.lines)
    )


def _variable_names(frame: Frame, label: Column | None) -> tuple[list[str], list[Note]]:
    texts = label.texts.to_pylist() if label else [""] * len(frame.lines)
    if _has_places(frame, label):
        places = zip(*(column.texts.to_pylist() for column in blocks.positions(frame)), strict=True)
        texts = [f"{chromosome}:{start}-{end}" for chromosome, start, end in places]
    names = [tidy(text) or f"row {number}" for number, text in enumerate(texts, 1)]
    return distinct_names(names, "variable name")


def _split_wishes(
    settings: Reading, names: Names, variables: list[str]
) -> tuple[roles.Wishes, roles.Wishes]:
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
        roles.wishes_of(settings.model_copy(update=for_columns), names.names),
        roles.wishes_of(settings.model_copy(update=for_rows), rows.names),
    )


def _role(
    column: Column, label: Column | None, wishes: roles.Wishes, frame: Frame, tests: set[str]
) -> ColumnRole | None:
    """None for a column that may be an observation."""
    name = column.name
    if column is label:
        return ColumnRole(name, "id", "names the variables")
    if role := wishes.role(name):
        return replace(role, role="left out")
    if name in wishes.insisted:
        return None
    if wishes.columns is not None and name not in wishes.columns:
        return ColumnRole(name, "left out", "not under `columns`", "columns")
    if roles.is_side_note(column, frame):
        return ColumnRole(name, "left out", "no name, and few values")
    if name in tests or any(
        c.is_above and STATISTIC.fullmatch(c.cells[name]) for c in frame.captions
    ):
        return ColumnRole(name, "left out", "a statistic of the samples", "exclude")
    if (
        column.is_label
        or name in frame.index
        or ABOUT_THE_VARIABLE.fullmatch(name)
        or (not len(column.words) and VARIABLE_LIST.fullmatch(name))
        or (frame.export and fits(frame.export.bookkeeping, name))
        or (column is frame.columns[0] and is_counter(column, frame))
    ):
        return ColumnRole(name, "left out", DESCRIPTION, "exclude")
    return None


def _sample_roles(
    columns: list[Column], wishes: roles.Wishes, frame: Frame
) -> dict[str, ColumnRole]:
    totals = odd_columns.totals_of_samples(columns)
    is_text = {
        c.name: len(c.words) and not has_strays(c) and not is_never_detected(c) for c in columns
    }
    numeric = [c for c in columns if c.count and not is_text[c.name] and c.name not in totals]
    header = [name for name in frame.names if not wishes.role(name)]
    odd = odd_columns.among_samples(numeric, header) if wishes.columns is None else {}
    # An empty column before the first sample is an unused description, and no failed sample.
    empty = {
        c.name for c in takewhile(lambda c: not c.count, columns) if c.is_empty and frame.export
    }

    def role(name: str) -> ColumnRole:
        if name in totals:
            return ColumnRole(name, "left out", "the sum of the others")
        if is_text[name]:
            return ColumnRole(name, "left out", "text that describes the variables")
        if name in empty:
            return ColumnRole(name, "left out", "no values")
        if name in odd:
            return ColumnRole(name, "left out", odd[name], "exclude")
        return ColumnRole(name, "observation", "numbers")

    return {column.name: role(column.name) for column in columns}


def _caption_rows(
    frame: Frame, names: list[str], samples: list[Column], settings: Reading
) -> dict[str, Column]:
    """The header's further rows. Of those above the names, only the ones that form groups."""
    rows = {}
    for name, caption in zip(names, frame.captions, strict=True):
        cells = [caption.cells[column.name] for column in samples]
        if caption.is_above and cells[0]:  # a merged cell is written in its first column only
            for position in range(1, len(cells)):
                cells[position] = cells[position] or cells[position - 1]
        if not caption.is_above or 1 < len(set(cells)) < len(cells):
            texts = pa.chunked_array([cells], pa.string())
            (parsed,), _ = parse_columns(
                [texts], [name], Missing(settings.missing_values), settings.decimal, ","
            )
            rows[name] = parsed_column(name, name, texts, parsed)
    return rows


def _text_rows(samples: list[Column], height: int) -> Flags:
    words, numbers = np.zeros(height, dtype=int), np.zeros(height, dtype=int)
    for column in samples:
        if len(column.words):
            known = pa.array(
                list(filter(NOT_MEASURED.fullmatch, column.distinct_words)), pa.string()
            )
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
