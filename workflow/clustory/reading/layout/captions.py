"""Rows below the header that describe the columns: questions, types, groups and the like."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from clustory.reading.columns.names import tidy
from clustory.reading.layout.frame import Caption, Column, Frame
from clustory.reading.vocabulary import among, first_fitting, is_a

MAX_CAPTIONS = 30
JUDGED_COLUMNS = 200
MARKER = re.compile(r"#!\{(?:[CN]:)?(?P<label>[^}]*)\}(?P<cell>.*)|#q2:(?P<directive>\w+)")
FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+) ?)*")
UNINFORMATIVE = {"", "response", "open-ended response"}


def without_captions(frame: Frame) -> Frame:
    """Move such rows from the data to `Frame.captions`, and apply the types that they declare."""
    declared_columns, declared_rows = frame.declared_counts
    judged = frame.own[:: 1 + len(frame.columns) // JUDGED_COLUMNS]
    declared = {c.name for c in frame.columns[1 : 1 + declared_columns]}
    captions: list[Caption] = []
    count, after_types = 0, False
    while count < min(max(MAX_CAPTIONS, declared_rows), len(frame.lines) - 1):
        cells = [column.text_at(count) for column in judged]
        is_flags = after_types and _is_flags(judged, cells)
        is_types = _is_types(cells)
        if not (
            count < declared_rows
            or is_flags
            or MARKER.fullmatch(cells[0])
            or (is_a(cells[0], "limit_row") and not judged[0].recurs)
            or (is_types and max(map(len, cells)) > 1 and not count)
            or (not count and _is_subheader(frame))
            or _has_words_for_numbers(judged, count, cells)
            or _has_numbered_groups(judged, cells)
            or _has_no_answer(judged, count, cells)
        ):
            break
        caption = _caption(frame, count)
        if is_flags:
            declared |= {n for n, cell in caption.cells.items() if re.sub(r"\S+=\S+| ", "", cell)}
        elif is_types:
            declared |= _not_measured(caption)
        else:
            captions.append(caption)
        count, after_types = count + 1, is_types
    if not count and not declared:
        return frame
    columns = [replace(c, is_label=True) if c.name in declared else c for c in frame.columns]
    lines, every = frame.lines[:count].tolist(), frame.captions + captions
    frame = replace(frame, columns=columns, captions=every, caption_lines=lines)
    frame = frame.without(np.arange(count), [])
    return _with_joined_names(frame, captions[0]) if captions else frame


def annotation_rows(samples: list[Column]) -> int:
    """How many first rows describe the samples: all down to a row of words, if most rows follow."""
    top = min(MAX_CAPTIONS, len(samples[0].numbers) // 3)
    counts: Counter[int] = Counter()
    for column in (column for column in samples if len(column.words)):
        later = set(column.texts.take(column.words[column.words >= top][:1000]).to_pylist())
        for row in column.words[column.words < top].tolist():
            word = column.text_at(row)
            counts[row] += word not in later and not is_a(word, "not_measured")
    return max((row + 1 for row in counts if counts[row] > 0.7 * len(samples)), default=0)


def _caption(frame: Frame, row: int) -> Caption:
    cells = {column.name: column.text_at(row) for column in frame.columns}
    first = frame.own[0].name
    if marked := MARKER.fullmatch(cells[first]):
        return Caption(
            marked["label"] or marked["directive"], cells | {first: marked["cell"] or ""}
        )
    texts = [c for c in frame.own[:10] if c.count <= len(c.words) or c is frame.own[0]]
    return Caption(next((tidy(cells[c.name]) for c in texts if cells[c.name]), ""), cells)


def _is_types(cells: list[str]) -> bool:
    if marked := MARKER.fullmatch(cells[0]):
        return (marked["label"] or marked["directive"]).casefold() in ("type", "types")
    typed = among(cells, "label_type", "measured_type")
    return len(typed) >= max(2, 0.6 * len(cells)) and any(
        len(cell) > 1 or cell == "c" for cell in typed
    )


def _is_flags(columns: list[Column], cells: list[str]) -> bool:
    """Orange's third row. A column that was added later may hold anything there."""
    others = [c for c, cell in zip(columns, cells, strict=True) if not FLAGS.fullmatch(cell)]
    return len(others) * 4 < len(cells) and not any(column.count for column in others)


def _not_measured(types: Caption) -> set[str]:
    """Perseus writes C for categories, and Orange c for continuous or else a list of levels."""
    return {name for name, cell in types.cells.items() if is_a(cell, "label_type") or " " in cell}


def _is_subheader(frame: Frame) -> bool:
    if not (frame.export and frame.export.subheader):
        return False
    name = first_fitting(frame.export.id, frame.names)
    return any(column.name == name and not column.text_at(0) for column in frame.columns)


def _has_words_for_numbers(columns: list[Column], row: int, cells: list[str]) -> bool:
    """No numbers, but words of a kind that the numeric columns have nowhere further down."""
    numeric = words = 0
    for column, cell in zip(columns, cells, strict=True):
        if not column.count:
            continue
        start = int(np.argmax(~np.isnan(column.numbers[: 100 * MAX_CAPTIONS])))
        later = column.words[column.words > start]
        if len(later) > column.count:
            continue
        if not np.isnan(column.numbers[row]) and cell != "-666":  # GCT's mark for "none"
            return False
        numeric += 1
        if row in column.words[:MAX_CAPTIONS] and not is_a(cell, "not_measured"):
            words += not len(later) or cell not in column.texts.take(later).to_pylist()
    if words == 1 and not row:  # a lone unit
        return all(is_a(cell, "unit", "unit_label") for cell in cells)
    return words >= 2 and (words * 2 >= numeric or not cells[0])


def _has_numbered_groups(columns: list[Column], cells: list[str]) -> bool:
    """Such as `Label, 0, 0, 1, 1`."""
    is_named = len(cells) >= 5 and is_a(cells[0], "group_row") and not columns[0].recurs
    return is_named and all(re.fullmatch(r"\d{0,4}", cell) for cell in cells[1:])


def _has_no_answer(columns: list[Column], row: int, cells: list[str]) -> bool:
    """Among columns of a few recurring words, a row whose words nearly all occur just once."""
    height = min(len(columns[0].numbers), 1000)
    if height < 12 or any(not np.isnan(column.numbers[row]) for column in columns):
        return False
    unique = []
    for column, cell in zip(columns, cells, strict=True):
        if cell and not column.count:
            texts = column.texts.slice(0, height).to_pylist()
            if len(set(texts)) <= min(20, height / 2 + 1):
                unique.append(texts.count(cell) == 1)
    return len(unique) >= 3 and bool(np.mean(unique) >= 0.8)


def _with_joined_names(frame: Frame, caption: Caption) -> Frame:
    """A name that spans several columns, as a question spans its items, goes before each item."""
    titles = [column.title for column in frame.columns]
    items = [tidy(caption.cells[column.name]) for column in frame.columns]
    spanned = [p > 0 and not titles[p] and bool(items[p]) for p in range(len(titles))]
    if frame.index or not any(spanned):
        return frame
    spanning = ""
    for position, title in enumerate(titles):
        spanning = title or spanning
        in_span = any(spanned[position : position + 2])
        if in_span and items[position].casefold() not in UNINFORMATIVE:
            titles[position] = f"{spanning}: {items[position]}".removeprefix(": ")
    old, frame = frame.names, frame.with_titles(titles)
    names = dict(zip(old, frame.names, strict=True))
    captions = [replace(c, cells={names[n]: c.cells[n] for n in names}) for c in frame.captions]
    return replace(frame, captions=captions)
