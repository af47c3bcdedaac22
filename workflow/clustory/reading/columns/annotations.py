"""A column as an annotation: groups, or numbers on a continuous scale."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from clustory.errors import UserError
from clustory.reading.columns.blocks import ends_like_label
from clustory.reading.columns.names import tidy
from clustory.reading.columns.privacy import private_names
from clustory.reading.columns.strays import is_zero_padded
from clustory.reading.layout.frame import Column
from clustory.reading.layout.spelling import Missing
from clustory.reading.notes import noted
from clustory.records.base import Note
from clustory.records.data import Annotation

MAX_CODED_GROUPS = 12  # whole numbers with more values are a scale, unless named as a label
MAX_CATEGORY_LEVELS = 1_000
MAX_SORTED_LEVELS = 10_000


def as_annotation(column: Column, missing: Missing) -> Annotation:
    """Groups for text and for a few recurring whole numbers, and otherwise a scale."""
    if not _holds_plain_numbers(column):
        return as_groups(column, missing)
    most = min(200 if ends_like_label(column.name) else MAX_CODED_GROUPS, column.count / 2)
    if column.is_whole and len(column.levels) <= max(most, MAX_CODED_GROUPS * column.is_label, 2):
        return as_groups(column, missing)
    return Annotation(column.name, np.where(np.isfinite(column.numbers), column.numbers, np.nan))


def _holds_plain_numbers(column: Column) -> bool:
    return bool(column.count) and not (len(column.words) or column.doubt or is_zero_padded(column))


def as_category(column: Column, missing: Missing) -> Annotation:
    """The groups of a column that is to be one-hot encoded."""
    category = as_groups(column, missing)
    if len(category.levels or []) > MAX_CATEGORY_LEVELS:
        raise UserError(
            f"{column.name} has {len(category.levels or []):,} levels, and `categorical` takes at"
            f" most {MAX_CATEGORY_LEVELS:,}. Merge the rare ones, or move it to `annotations`."
        )
    return category


def as_groups(column: Column, missing: Missing) -> Annotation:
    """One group for each distinct value, in natural order."""
    if _holds_plain_numbers(column):
        values = column.levels  # so that 1 and 1.0 are one group
        found = np.searchsorted(values, column.numbers)
        codes = np.where(np.isnan(column.numbers), -1, found).astype(np.int32)
        return Annotation(column.name, codes, [repr(v).removesuffix(".0") for v in values.tolist()])

    texts = [t if t.isascii() and t.isprintable() else tidy(t) for t in column.distinct_texts]
    levels = [text for text in dict.fromkeys(texts) if not missing.as_text(text)]
    # NA is missing, except among codes such as EU and SA.
    among_codes = len(levels) > 2 and all(re.fullmatch("[A-Z]{2}", level) for level in levels)
    if "NA" in levels and not among_codes:
        levels.remove("NA")
    if len(levels) <= MAX_SORTED_LEVELS:
        levels.sort(key=_natural_order)
    position = {level: code for code, level in enumerate(levels)}
    lookup = np.array([position.get(text, -1) for text in texts], dtype=np.int32)
    return Annotation(column.name, lookup[column.codes], levels)


def lookalike_levels(annotations: list[Annotation]) -> list[Note]:
    """Warn of groups that differ only in letter case or a full stop. Aa and AA may be meant."""
    items, private = [], private_names(annotations)
    for annotation in (each for each in annotations if each.name not in private):
        alike = defaultdict(list)
        for level in (annotation.levels or [])[:200]:
            alike[unicodedata.normalize("NFKC", level).casefold().rstrip(".")].append(level)
        items += [f"{' / '.join(s)} in {annotation.name}" for s in alike.values() if len(s) > 1]
    advice = "If they are one, spell them alike."
    return noted("warning", "These count as different groups", items, advice)


def _natural_order(level: str) -> list[str | int]:
    """t2 before t10."""
    parts = re.split(r"([0-9]{1,18})", level.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
