"""A sample sheet: finding its id column, and joining it to the observations."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from clustory.errors import UserError, listed, nearest
from clustory.reading.columns.annotations import as_annotation
from clustory.reading.columns.ids import is_counter, is_row_names, short_forms
from clustory.reading.columns.names import folded
from clustory.reading.columns.privacy import private_names, without_contacts
from clustory.reading.columns.strays import has_strays
from clustory.reading.formats import format_of
from clustory.reading.formats.typed import from_dataframe
from clustory.reading.formats.workbook import read_sheets
from clustory.reading.layout.captions import without_captions
from clustory.reading.layout.frame import Column, Frame, from_grid
from clustory.reading.layout.spelling import Missing
from clustory.reading.loading import MATRIX_FORMATS, load
from clustory.reading.notes import noted
from clustory.reading.problems import NeedsSetting, quoted
from clustory.reading.sources import Source
from clustory.reading.vocabulary import is_a
from clustory.records.base import Ints, Note
from clustory.records.data import Annotation, Table
from clustory.settings import Reading
from clustory.wording import counted

MAX_NEAR_MATCHES = 20


def join_sample_sheet(
    table: Table, rows: Ints, source: Source
) -> tuple[list[Annotation], list[Note]]:
    """Its columns, with a value for every row of the table. `rows` are those analysed."""
    settings = Reading(path=source.path, missing_values=table.missing_values)
    frames, ids = _frames(settings, source.data), _comparable(table.ids)
    own_ids, (matches, frame, key) = ids, _best_match(table, ids, frames)
    for form in [] if matches else _other_forms(table):
        if (other := _best_match(table, form, frames))[0] > max(matches, len(ids) / 2):
            ids, (matches, frame, key) = form, other
    if key.title in ids and key.title not in key.distinct_texts:  # there is no header
        frames = _frames(settings.model_copy(update={"header_row": 0}), source.data)
        matches, frame, key = _best_match(table, ids, frames)
    if not matches:
        raise _no_match(table, key, key.texts.to_pylist())
    keys = _comparable(key.texts.to_pylist())
    row_of = {text: row for row, text in enumerate(keys)}
    found = np.array([row_of.get(text, -1) for text in ids])
    _refuse_conflicts(frame, key, keys, set(ids))

    missing = Missing(table.missing_values)
    others = [
        column
        for column in frame.columns
        if column is not key and not (is_row_names(column, frame) and is_counter(column, frame))
    ]
    if not others:
        raise UserError(f"the sample sheet has only its ids, {key.name}. Add a column about them.")
    joined = [_at(as_annotation(column, missing), found) for column in others]

    names = listed([column.name for column in others])
    text = f"Joined {names} from {Path(source.path).name}, by its {key.name}."
    notes = [Note("read", text, [column.name for column in others])]
    notes += [replace(note, text=f"In the sample sheet: {note.text}") for note in frame.notes]
    unused = sorted(row_of.keys() - {"", *ids}, key=row_of.__getitem__)
    if table.numbered and ids is not own_ids:  # they name people, so the notes give numbers
        ids, unused = own_ids, [f"row {frame.lines[row_of[text]]}" for text in unused]
    elif table.numbered:
        text = f"The table has no ids, so the sample sheet's {key.name} was taken as row numbers."
        notes.append(Note("warning", text))
    elif ids is not own_ids:
        text = f"The sample sheet's ids are shorter, such as {ids[0]} for {table.ids[0]}."
        notes.append(Note("read", text))
    notes += _notes_on_unmatched([ids[row] for row in rows[found[rows] < 0]], unused)
    private = private_names(joined)
    notes += _read_as_text([column for column in others if column.name not in private])
    return joined, notes


def ids_and_columns(source: Source) -> tuple[set[str], list[str]]:
    """The cells of the columns that could hold ids, and the names of all columns."""
    frames = _frames(Reading(path=source.path), source.data)
    # The largest sheet of several may be the table itself.
    sheets = sorted(frames, key=lambda frame: sum(column.count for column in frame.columns))
    # A row counter says nothing about which side of the table has the ids.
    keys = [
        c for f in sheets[:-1] or sheets for c in f.columns if not (c.recurs or is_counter(c, f))
    ]
    ids = {text for c in keys if len(c.words) or c.is_whole for text in c.distinct_texts}
    return ids - {""}, [name for frame in frames for name in frame.names]


def _other_forms(table: Table) -> list[list[str]]:
    """The ids in short or, if the rows are numbered, the names that were kept out of them."""
    if not table.numbered:
        return short_forms(_comparable(table.ids))
    names = [(a.levels, a.values) for a in table.annotations if a.levels]
    return [_comparable([own[c] for c in codes]) for own, codes in names if len(own) == len(codes)]


def _comparable(ids: list[str]) -> list[str]:
    """macOS writes an accent as a character of its own."""
    return [text if text.isascii() else unicodedata.normalize("NFC", text) for text in ids]


def _frames(settings: Reading, data: object) -> list[Frame]:
    return [without_captions(frame) for frame in _load_sheets(settings, data) if frame.columns]


def _load_sheets(settings: Reading, data: object) -> list[Frame]:
    if data is not None:
        if not isinstance(data, pd.DataFrame):
            raise UserError(
                f"a sample sheet is a path or a DataFrame, not a {type(data).__name__}."
            )
        return [from_dataframe(data, settings)]
    path = Path(settings.path).expanduser()
    kind = format_of(path)
    try:
        if kind != "workbook":
            own = settings.model_copy(update={"path": str(path)})
            frame = None if kind in MATRIX_FORMATS else load(own, None)
            if not isinstance(frame, Frame):
                raise UserError(
                    "a sample sheet must be a table, such as CSV or xlsx, not a matrix."
                )
            return [frame]
        grids = [grid for grid in read_sheets(path).values() if len(grid.fields) > 1]
        if not grids:
            raise UserError("the sample sheet has no data rows. Add a row for each observation.")
        return [from_grid(grid, settings) for grid in grids]
    except NeedsSetting as error:
        raise UserError(
            f"the sample sheet's {error.setting.replace('_', ' ')} is unclear. Save it as xlsx or"
            " CSV UTF-8, with the columns' names, as words, in its first row."
        ) from error


def _best_match(table: Table, ids: list[str], frames: list[Frame]) -> tuple[int, Frame, Column]:
    """The column, in any of the file's sheets, that holds the most ids, after their number."""
    own_name = folded(next((role.name for role in table.roles if role.role == "id"), ""))
    counted_ids, wanted = all(map(str.isdigit, ids[:100])), set(ids)

    def fitness(pair: tuple[Frame, Column]) -> tuple[int, bool, bool, bool, bool]:
        frame, column = pair
        same_name = folded(column.name) == own_name
        named = is_a(column.title, "id") and not is_row_names(column, frame)
        matches = len(wanted.intersection(_comparable(column.distinct_texts)))
        if counted_ids and not (same_name or named) and _by_chance(column, frame, table, matches):
            matches = 0
        is_data = len({c.name for c in frame.columns} & set(table.variables)) > 1
        return matches, not is_data, same_name, named, not is_counter(column, frame)

    best = max(((frame, column) for frame in frames for column in frame.columns), key=fitness)
    return fitness(best)[0], *best


def _by_chance(column: Column, frame: Frame, table: Table, matches: int) -> bool:
    """Ages match some numeric ids, and a row counter all of them: a join by position."""
    height = len(frame.lines)
    if is_counter(column, frame):
        others = [other for other in frame.columns if other is not column]
        has_own_ids = any(is_a(c.title, "id") and c.distinct == height for c in others)
        return has_own_ids or table.numbered
    convincing = column.distinct == height and matches * 2 > min(height, len(table.ids))
    return not convincing and column is not frame.columns[0]


def _no_match(table: Table, key: Column, keys: list[str]) -> UserError:
    if set(keys) & set(table.variables):
        advice = "They name the table's variables: swap `observations` between rows and columns."
    elif holder := next((a for a in table.annotations if set(a.levels or []) & set(keys)), None):
        advice = f"They are in the table's {holder.name}: set `id: {quoted(holder.name)}`."
    elif table.numbered:
        advice = "The table has no id column, and rows are never joined by position: add one."
    elif guesses := near_matches(table.ids, keys):
        pairs = [f"{guess} for {text}" for text, guess in guesses.items()]
        advice = f"Spell them alike: the sample sheet has {listed(pairs, 3)}."
    else:
        advice = "Give the sample sheet a column with the table's ids."
    examples = without_contacts(listed(keys, 3))
    return UserError(
        f"none of the sample sheet's ids ({key.name}: {examples}) is an observation"
        f" ({listed(table.ids, 3)}). {advice}"
    )


def _refuse_conflicts(frame: Frame, key: Column, keys: list[str], ids: set[str]) -> None:
    """A row may be there twice, but not with different values."""
    repeated = {text for text, count in Counter(keys).items() if count > 1 and text in ids}
    rows = np.flatnonzero([text in repeated for text in keys])
    versions = {(keys[row], *(column.codes[row] for column in frame.columns)) for row in rows}
    counts = Counter(version[0] for version in versions)
    if conflicts := sorted(text for text, count in counts.items() if count > 1):
        raise UserError(
            f"the sample sheet's {key.name} repeats {listed(conflicts)}, with different values."
            " Keep one row for each observation."
        )


def _at(annotation: Annotation, rows: Ints) -> Annotation:
    absent = np.nan if annotation.levels is None else -1
    return replace(annotation, values=np.where(rows >= 0, annotation.values[rows], absent))


def near_matches(ids: list[str], keys: list[str]) -> dict[str, str]:
    """For some of the ids, the key that may be another spelling of it."""

    def loose(text: str) -> str:
        return re.sub(r"[\W_]|(?<!\d)0+(?=\d)|^x(?=\d)", "", text.casefold())

    by_loose = {loose(text): text for text in keys}
    guesses = {text: by_loose[loose(text)] for text in ids if loose(text) in by_loose}
    some = [text for text in keys[:2000] if text]
    for text in [text for text in ids if text not in guesses][:MAX_NEAR_MATCHES]:
        inside = [other for other in some if len(other) > 2 and other in text]  # as in S1.bam
        if guess := max(inside, key=len, default=None) or nearest(text, some):
            guesses[text] = guess
    return guesses


def _notes_on_unmatched(absent: list[str], unused: list[str]) -> list[Note]:
    guesses = near_matches(absent, unused) if absent else {}
    items = [f"{text} (it has {guesses[text]})" if text in guesses else text for text in absent]
    notes = noted("warning", f"The sample sheet lacks {counted(len(items), 'observation')}", items)
    what = f"Ignored {counted(len(unused), 'id')} that only the sample sheet has"
    return notes + noted("read", what, unused)


def _read_as_text(columns: list[Column]) -> list[Note]:
    items = [
        f"{c.name} ({quoted(c.text_at(c.words[0])) if len(c.words) else 'unclear numbers'})"
        for c in columns
        if has_strays(c) or c.doubt
    ]
    what = "In the sample sheet, these are groups because not all their cells are plain numbers"
    advice = "For a continuous scale, correct them or extend `missing_values`."
    return noted("warning", what, items, advice)
