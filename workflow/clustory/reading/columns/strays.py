"""Columns of both numbers and words: labels, or measurements that need the user's decision."""

import re
from collections import Counter
from typing import NoReturn

import pyarrow as pa
import pyarrow.compute as pc

from clustory.reading.columns.privacy import without_contacts
from clustory.reading.layout.frame import Column
from clustory.reading.layout.spelling import is_number
from clustory.reading.notes import noted
from clustory.reading.problems import NeedsSetting, quoted
from clustory.reading.vocabulary import among, is_a
from clustory.records.base import Ints, Note
from clustory.wording import counted

NUMBER_AND_UNIT = re.compile(r"[-+]?\d+([.,]\d+)? ?[^\W\d_]{1,6}(/\w+)?|[-+]?\d+([.,]\d+)? ?°[CF]")
ZERO_PADDED = re.compile(r"^ *0[0-9]+ *$", re.MULTILINE)
WHOLE_MINUTES = re.compile(r"(\d+)[.:](\d\d)[.:]00")
MAX_SPELLINGS_SHOWN = 8


def is_numeric(column: Column) -> bool:
    """Whether a column holds numbers, perhaps with stray words among them."""
    return bool(column.count) and (not len(column.words) or has_strays(column))


def has_strays(column: Column) -> bool:
    """Whether these are measurements with words among them, rather than labels."""
    if not len(column.words):
        return False
    if not column.count:
        return _has_dates_for_numbers(column)
    if column.count >= len(column.words):
        return True
    if column.count * 10 >= len(column.words) and _has_dates_for_numbers(column):
        return True
    if column.distinct > column.count + 1000:
        return False
    words = column.distinct_words
    return len(column.levels) > 2 * len(words) or all(_stands_for_a_number(word) for word in words)


def is_zero_padded(column: Column) -> bool:
    """Whether whole numbers have leading zeros, as postcodes and other codes do."""
    if column.cells.type != pa.string() or not column.is_whole:
        return False
    cells = pc.unique(column.cells.slice(0, 2000)).drop_null().to_pylist()
    return bool(ZERO_PADDED.search("\n".join(cells)))


def refuse_strays(columns: list[Column], lines: Ints, already: list[str]) -> NoReturn:
    """Name the first stray word, and the line of settings that deals with all of them."""
    column = columns[0]
    row = column.words[0]
    line = (lines if column.lines is None else column.lines)[row]
    found = f"{quoted(without_contacts(column.text_at(row)))} in row {line:,}"
    if not column.count and not _has_dates_for_numbers(column):
        raise NeedsSetting(
            f"column {column.name} is under `columns`, but holds text such as {found}."
            " Move it to `categorical` or `ordinal` to analyse it, or to `annotations`.",
            "annotations",
        )
    if _has_dates_for_numbers(column):
        raise NeedsSetting(
            f"column {column.name} has {found}, which seems to be a number that a spreadsheet"
            " turned into a date or time. Import the original again with that column as"
            f" text. If it is no measurement, add `annotations: {quoted([column.name])}`.",
            "annotations",
        )
    counts = Counter(word for each in columns for word in each.distinct_words)
    words = [without_contacts(word) for word, _ in counts.most_common(MAX_SPELLINGS_SHOWN)]
    elsewhere = sum(len(each.words) for each in columns) - 1
    more = f" (and {counted(elsewhere, 'more such cell')})" if elsewhere else ""
    rest = f" ({len(counts) - len(words):,} more spellings)" if len(counts) > len(words) else ""
    raise NeedsSetting(
        f"column {column.name} holds numbers, but has {found}{more}. Correct it, or if it means"
        f' "missing" add `missing_values: {quoted(already + words)}`{rest}.'
        f" If the column is no measurement, add `annotations: {quoted([column.name])}`.",
        "missing_values",
    )


def removed_signs(columns: list[Column]) -> list[Note]:
    """A note on the percent and currency signs that were taken off."""
    items = [f"{column.name} ({column.unit})" for column in columns if column.unit]
    return noted("read", "Read the numbers without their signs, so that 5% is 5", items)


def numbers_as_codes(columns: list[Column]) -> list[Note]:
    """Warn of annotations that are mostly numbers, but have words among them."""
    names = [column.name for column in columns if column.count > len(column.words) > 0]
    what = "These are mostly numbers, but have words too, and were not analysed"
    advice = "To analyse one, list it under `columns` with the others, and correct its words."
    return noted("warning", what, names, advice)


def numbers_with_units(columns: list[Column]) -> list[Note]:
    """Warn of text columns that are all like "12 kg"."""
    names = []
    for column in columns:
        words = set(column.texts.take(column.words[:200]).to_pylist())
        units = {re.sub(r"^[-+\d., ]+", "", word) for word in words}
        if len(words) > 5 and len(units) <= 2 and all(map(NUMBER_AND_UNIT.fullmatch, words)):
            names.append(column.name)
    what = "Numbers with a unit in each cell are text, and were not analysed"
    return noted("warning", what, names, "To analyse them, move the unit to the column's name.")


def _has_dates_for_numbers(column: Column) -> bool:
    """Among true dates, a stray number would be a year or a count of days."""
    if not (column.count or WHOLE_MINUTES.fullmatch(column.text_at(column.words[0]))):
        return False
    words = column.texts.take(column.words[:100]).to_pylist()
    if not column.count:  # then only by what no clock and no calendar has
        hours = [WHOLE_MINUTES.fullmatch(word) for word in words]
        return all(hours) and any(h and int(h[1]) > 24 and int(h[2]) > 12 for h in hours)
    if len(among(words, "date_or_time")) < 0.9 * len(words):
        return False
    return not column.is_whole or (len(column.levels) > 1 and column.levels[0] < 1000)


def _stands_for_a_number(word: str) -> bool:
    return is_a(word, "not_measured") or is_number(word)


def could_be_labels(column: Column) -> bool:
    """Whether whole numbers and words are like ticket numbers, or chromosomes 1 to 22, X and Y."""
    if not len(column.words) or not column.is_whole or _has_dates_for_numbers(column):
        return False
    words = [word for word in column.distinct_words if not _stands_for_a_number(word)]
    few_numbers = len(column.levels) < 30
    return bool(words) and (
        len(words) > 5 or (few_numbers and len(column.words) > max(2, len(words)))
    )
