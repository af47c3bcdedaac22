"""Which column labels the rows."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from clustory.errors import UserError, listed
from clustory.reading.columns import privacy
from clustory.reading.columns.blocks import spaced
from clustory.reading.columns.names import shared_ends
from clustory.reading.columns.strays import has_strays, is_zero_padded
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.problems import quoted
from clustory.reading.vocabulary import first_fitting, is_a
from clustory.records.base import Ints, Note
from clustory.records.data import Annotation, Table
from clustory.settings import Reading

HEADER = "header"  # as `id`, it shows the names of the columns whatever they are


def is_counter(column: Column, frame: Frame) -> bool:
    """1, 2, 3... The fewer the rows, the more its place or name must say so too."""
    numbers = column.numbers
    has_span = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    if not (has_span and column.is_whole and (np.diff(numbers) == 1).all()):
        return False
    if is_a(column.title, "id"):
        return True
    if column in (frame.columns[0], frame.own[0]):
        return len(numbers) >= (3 if numbers[0] in (0, 1) else 10)
    return numbers[0] in (0, 1) and len(numbers) >= 15 and column.texts[0].as_py().isdigit()


def is_named_as_id(column: Column, frame: Frame) -> bool:
    """Whether its heading, or the lack of one, announces ids."""
    return is_row_names(column, frame) or is_a(column.title, "id")


def is_row_names(column: Column, frame: Frame) -> bool:
    """The unnamed first column that R and pandas write."""
    unnamed = frame.has_header and not column.title and column is frame.columns[0]
    return unnamed or column.name in frame.index or is_a(column.title, "index")


def identifies(column: Column, frame: Frame) -> bool:
    """Whether a column of numbers labels the rows, and so measures nothing."""
    if is_counter(column, frame):
        return True
    head = column.numbers[:50].tolist()
    if not column.is_whole or len(set(head)) < len(head):  # names take longer to judge
        return False
    return is_named_as_id(column, frame) and column.is_key


def detect_id(
    frame: Frame, candidates: list[Column], sample_ids: set[str]
) -> tuple[Column | None, list[Note]]:
    """A column with a different label in every row, which is safe to show.

    Args:
        frame: The table, whose rows are the observations.
        candidates: The columns that no setting gives another role. They may be private.
        sample_ids: The ids in the sample sheet, if there is one.
    """
    declared = first_fitting(frame.export.id, frame.names) if frame.export else None
    ranks = {column: _rank_as_id(column, frame, declared) for column in candidates}
    possible = sorted((c for c in candidates if ranks[c] is not None), key=lambda c: ranks[c] or 0)
    varied = [c for c in possible if c.distinct > 0.8 * len(frame.lines)]
    in_sheet = [c for c in varied if sample_ids and sample_ids.intersection(c.distinct_texts)]
    varied.sort(key=lambda column: column not in in_sheet)
    of_people = any(privacy.tell_of_people(_some_texts(c), c.title) for c in possible)
    ranked = [
        c for c in varied if _is_safe(c, frame, c in in_sheet or c.name == declared, of_people)
    ]
    chosen = next((column for column in ranked if column.is_key), None)
    if not chosen and (withheld := next((column for column in varied if column.is_key), None)):
        text = (
            f"The rows are numbered, as {withheld.name} might identify people. To label them with"
            f" it, set `id: {quoted(withheld.name)}`."
        )
        return None, [Note("warning" if withheld.name in frame.index else "read", text)]
    if ranked and (best := ranked[0]) is not chosen:
        texts = best.texts.to_pylist()
        faults = set(_faults(texts))  # not quoted, since the column stays out of the report
        rows = [f"row {n}" for n, text in zip(frame.lines, texts, strict=True) if text in faults]
        instead = f"{chosen.name} labels the rows" if chosen else "the rows are numbered"
        text = (
            f"{best.name} cannot be the id, as it has repeats or empty cells ({listed(rows)}),"
            f" so {instead}. Check that no observation was entered twice."
        )
        return chosen, [Note("warning", text, rows)]
    return chosen, []


def without_people(table: Table, settings: Reading) -> Table:
    """Numbers for ids where a header names people, whose names become a private annotation."""
    if settings.id == HEADER or not privacy.are_people(table.ids):
        return table
    text = (
        "The observations are numbered, as the header might identify people. To label them with"
        f" it, set `id: {HEADER}`."
    )
    numbers = {name: str(number) for number, name in enumerate(table.ids, 1)}

    def scrub(note: Note) -> Note:
        """A note may name a sample, as one on its cells does."""
        held = "|".join(re.escape(name) for name in sorted(numbers, reverse=True))
        said, *items = (re.sub(held, lambda n: numbers[n[0]], t) for t in (note.text, *note.items))
        return replace(note, text=said, items=items)

    return replace(
        table,
        ids=list(numbers.values()),
        numbered=True,
        annotations=[Annotation(HEADER, np.arange(len(numbers)), table.ids), *table.annotations],
        roles=[replace(role, name=numbers.get(role.name, role.name)) for role in table.roles],
        notes=[*map(scrub, table.notes), Note("warning", text)],
    )


def _rank_as_id(column: Column, frame: Frame, declared: str | None) -> int | None:
    """Lower is better. Codes come before names, and those before counters."""
    if column.name in frame.index or column.name == declared:
        return 0
    is_first, is_named = column is frame.own[0], is_named_as_id(column, frame)
    is_numbers = column.count and not len(column.words)
    if is_numbers and not (identifies(column, frame) or (is_first and is_zero_padded(column))):
        return None
    is_key_name = is_a(column.title, "key") and not is_row_names(column, frame)
    if is_numbers:
        is_plain_counter = is_counter(column, frame) and not is_zero_padded(column)
        return 1 if is_key_name else 5 if is_plain_counter else 3
    if not len(column.words) or (
        has_strays(column) and not (is_named or _holds_codes(column, frame))
    ):
        return None
    return 1 if is_key_name else 2 if is_named or is_first else 4


def _is_safe(column: Column, frame: Frame, is_expected: bool, of_people: bool) -> bool:
    """The index of a DataFrame is the user's own choice of labels, so more is allowed there."""
    texts, is_index = _some_texts(column), column.name in frame.index
    if is_index and frame.pivoted_into is None:
        return not (privacy.are_people(texts, column.title) or privacy.are_sentences(texts))
    is_expected |= is_named_as_id(column, frame)
    if not (is_expected or column is frame.columns[0]) and privacy.are_dates(texts):
        return False  # a series starts with its dates, and these may be birthdays
    # A long table's key may be joined from several columns, which it is then named after.
    parts = (
        [c for c in frame.columns if f"_{c.name}_" in f"_{column.name}_"] if is_index else [column]
    )
    return all(
        privacy.is_allowed_as_id(
            _some_texts(part), part.title, is_expected, of_people and part is column
        )
        for part in parts
    )


def _some_texts(column: Column) -> list[str]:
    return list(pc.unique(column.texts.take(spaced(len(column.numbers)))).to_pylist())


def short_forms(ids: list[str]) -> list[list[str]]:
    """The ids without their folders and extensions, or without a shared start or end."""
    files = [re.split(r"[\\/]", text)[-1] for text in ids]
    start, end = shared_ends(ids)
    start, end = re.sub(r"[^\W_]*$", "", start), re.sub(r"^[a-z\d]*", "", end)
    forms = [
        files,
        [name.partition(".")[0] for name in files],
        [name.removesuffix(end) for name in files],
        [text.removeprefix(start) for text in ids],
        [text.removeprefix(start).removesuffix(end) for text in ids],
    ]
    # What is left of S_1 and S_2 would join a sample sheet by position.
    return [f for f in forms if f != ids and len(set(f)) == len(f) and not all(map(str.isdigit, f))]


def checked_ids(texts: list[str], source: str, places: Ints, place: str, advice: str) -> list[str]:
    """The ids exactly as they are, or a refusal that names those that are empty or repeated."""
    faults = _faults(texts)
    if not faults:
        return texts
    every = np.array(texts, object)
    if "" in faults:
        raise UserError(f"{source} has no id in {place} {listed([*places[every == '']])}. {advice}")
    repeats = [f"{text} ({place}s {listed([*places[every == text]], 3)})" for text in faults[:5]]
    raise UserError(f"{source} repeats the ids {listed(repeats + faults[5:])}. {advice}")


def _faults(texts: list[str]) -> list[str]:
    if len(distinct := set(texts)) == len(texts) and "" not in distinct:
        return []
    return [text for text, count in Counter(texts).items() if count > 1 or not text]


def _holds_codes(column: Column, frame: Frame) -> bool:
    """Ids such as 11, 12a, 12b, as opposed to measurements with a word among them."""
    coded = pc.match_substring_regex(column.texts.take(column.words), r"^[\w.-]*\d[\w.-]*$")
    return column is frame.columns[0] and column.is_whole and pc.all(coded).as_py()
