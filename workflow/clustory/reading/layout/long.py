"""Long tables, with a row for each pair of an observation and a variable, made wide."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustory.errors import UserError, listed
from clustory.reading.columns.names import Names, tidy
from clustory.reading.columns.privacy import without_contacts
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.long_keys import (
    by_export,
    count_of,
    detect,
    first_rows,
    group_codes,
    is_constant,
)
from clustory.reading.notes import noted
from clustory.reading.problems import quoted
from clustory.reading.vocabulary import is_a
from clustory.records.base import Choice, Ints, Note
from clustory.settings import Reading
from clustory.wording import counted

MAX_PIVOTED_CELLS = 200_000_000


def pivot_if_long(frame: Frame, settings: Reading) -> Frame:
    """The frame with a row for each observation, if `pivot` asks for that or finds it long."""
    if settings.pivot == "none":
        return frame
    if settings.pivot != "auto":
        return _wide(frame, [Names(frame.names).select("pivot", [n])[0] for n in settings.pivot])
    typed = [*(settings.columns or []), *settings.categorical, *settings.annotations]
    names = by_export(frame) or detect(frame, bool(typed or settings.id))
    # A setting may give a role to a column that pivoting would dissolve.
    typed += [*settings.exclude, *settings.ordinal, settings.id or ""]
    if not names or any(map(Names(names[1:]).spelled_out, typed)):
        return frame
    reason = f"each row holds one {names[2]}, for one {names[0]} and one {names[1]}"
    return _wide(frame, names).choosing(Choice("pivot", names, reason))


def _wide(frame: Frame, names: list[str]) -> Frame:
    if len(set(names)) < len(names):
        raise UserError("`pivot` names a column twice. Give the observation, variable and value.")
    *keys, variable, value = (frame[name] for name in names)
    for key in (*keys, variable):
        if (row := pc.index(key.texts, "").as_py()) >= 0:
            raise UserError(
                f"row {frame.lines[row]:,} has no {key.name}. Fill it in, delete the row, or set"
                " `pivot: none`."
            )
    rows, places, pairs = group_codes(keys), group_codes([variable]), group_codes([*keys, variable])
    if count_of(rows) * count_of(places) > MAX_PIVOTED_CELLS:
        raise UserError(
            f"pivoting would give {count_of(rows):,} x {count_of(places):,} values, and the limit"
            f" is {MAX_PIVOTED_CELLS:,}. Save the table as a sparse h5ad file, or set"
            " `pivot: none`."
        )
    notes = []
    if frame.export and frame.export.empty_means:
        empty = np.isnan(value.numbers) & ~np.isin(np.arange(len(rows)), value.words)
        value = value.with_word(frame.export.empty_means, empty)
    if repeats := len(pairs) - count_of(pairs):
        if not (frame.export and frame.export.has_replicates):
            raise _repeated_pairs(frame, names, pairs)
        means = pd.Series(value.numbers).groupby(pairs).transform("mean").to_numpy()
        # A word stays only if its pair has no number.
        value = replace(value, numbers=means, words=value.words[np.isnan(means[value.words])])
        text = f"Averaged {value.name} over the rows of each {keys[0].name} and {variable.name}"
        notes.append(Note("adjusted", f"{text}, which merged {counted(repeats, 'row')}."))
    source = np.full((count_of(places), count_of(rows)), -1)
    source[places, rows] = np.arange(len(rows))
    absent = np.nan
    if (source < 0).any() and _lists_only_presences(value):
        absent = 0
        notes.append(Note("filled", f"Pairs that the file does not list have a {value.name} of 0."))

    first = first_rows(rows)
    others = [column for column in frame.columns if column.name not in names]
    described = [c for c in others if is_constant(c, rows)]
    dropped = [column.name for column in others if column not in described]
    notes += noted("dropped", "Left out columns that differ within an observation", dropped)
    sides = [replace(column.take(first), is_label=True) for column in [*keys, *described]]
    if len(keys) > 1:
        sides.insert(0, _joined_key(sides[: len(keys)]))
    titles = [column.name for column in sides] + list(map(tidy, variable.distinct_texts))
    columns = sides + _spread(value, source, absent, frame.lines)
    wide = replace(frame, columns=columns, captions=[], lines=frame.lines[first], pivoted_into=rows)
    wide = wide.noting(*notes).with_titles(titles)
    return replace(wide, index=(wide.names[0],))


def _spread(value: Column, source: Ints, absent: float, lines: Ints) -> list[Column]:
    """A column for each row of `source`, which holds positions in `value` and -1 for none."""
    cells = value.texts.take(pa.array(source.ravel(), mask=source.ravel() < 0))
    numbers = np.append(value.numbers, absent)[source]
    is_word = np.zeros(len(lines) + 1, dtype=bool)
    is_word[value.words] = True
    height = source.shape[1]
    return [
        replace(
            value,
            cells=cells.slice(place * height, height),
            numbers=numbers[place],
            words=np.flatnonzero(is_word[rows]),
            lines=lines[rows] if len(value.words) else None,
        )
        for place, rows in enumerate(source)
    ]


def _joined_key(keys: list[Column]) -> Column:
    name = "_".join(key.name for key in keys)
    cells = pc.binary_join_element_wise(*(key.texts for key in keys), "_")
    return Column(name, name, cells, np.full(len(cells), np.nan), np.arange(len(cells)))


def _lists_only_presences(value: Column) -> bool:
    named = is_a(value.name, "tally")
    return bool(named and value.count == len(value.numbers) and value.numbers.min() > 0)


def _repeated_pairs(frame: Frame, names: list[str], pairs: Ints) -> UserError:
    keys = [frame[name] for name in names[:-1]]
    repeated = np.flatnonzero(np.bincount(pairs) > 1)
    shown = []
    for pair in repeated[:3]:
        rows = np.flatnonzero(pairs == pair)
        cells = without_contacts(" with ".join(key.text_at(rows[0]) for key in keys))
        shown.append(f"{cells} (rows {listed(frame.lines[rows].tolist(), 3)})")
    advice = "Keep one row for each pair"
    others = (c for c in frame.columns if c.name not in names and c.distinct <= 50)
    if third := next((c for c in others if count_of(group_codes([*keys, c])) == len(pairs)), None):
        longer = [*names[:-2], third.name, *names[-2:]]
        advice += f", or set `pivot: {quoted(longer)}` to tell them apart"
    return UserError(
        f"this long table repeats {counted(len(repeated), 'pair')} of"
        f" {' and '.join(names[:-1])}, such as {listed(shown)}. {advice}. To analyse the rows as"
        " they are, set `pivot: none`."
    )
