"""Numbers with a remark attached, such as Eurostat's `125 b` or a footnote's `3.2*`."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.errors import listed
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.spelling import number_in
from clustory.records.base import Note
from clustory.wording import counted

# The letters are Eurostat's, and J is a laboratory's "estimated". A colon is Eurostat's "missing".
# Bio-Plex puts a star before an extrapolated value.
FLAGGED = re.compile(
    r"[~≈*]? ?(?P<number>:|[-+]?[\d.,]+)( [bcdefinpruvz]{1,3}| J| @[A-Z]| ?[*†‡]+)?"
)


def without_flags(frame: Frame) -> Frame:
    """Read flagged numbers as numbers, if some column has them among bare ones."""
    flagged = {c.name: found for c in frame.columns if len(c.words) and (found := _flagged(c))}
    if not any(column.count for column in frame.columns if column.name in flagged):
        return frame
    columns = [_read(c, flagged[c.name]) if c.name in flagged else c for c in frame.columns]
    examples = [cell for found in flagged.values() for cell in found]
    text = (
        f"Read numbers such as {listed(examples[:3])} without their flags,"
        f" in {counted(len(flagged), 'column')}."
    )
    return replace(frame, columns=columns).noting(Note("read", text, list(flagged)))


def _flagged(column: Column) -> dict[str, float]:
    """The value of each flagged cell. A column with no bare number must have nothing else."""
    if not column.count and not FLAGGED.fullmatch(column.texts[column.words[0]].as_py()):
        return {}
    words, found = column.distinct_words, {}
    for word in words:
        parts = FLAGGED.fullmatch(word)
        if parts and parts["number"] != word:
            number = np.nan if parts["number"] == ":" else number_in(parts["number"], column.mark)
            if number is not None:
                found[word] = number
    if not column.count:  # "1 d", "3 d" and "7 d", again and again, are days
        return found if len(found) == len(words) > len(column.words) / 3 else {}
    return found


def _read(column: Column, values: dict[str, float]) -> Column:
    found = pc.index_in(column.texts.take(column.words), pa.array(list(values)))
    positions = found.fill_null(-1).to_numpy()
    numbers = column.numbers.copy()
    numbers[column.words] = np.array([*values.values(), np.nan])[positions]
    return replace(column, numbers=numbers, words=column.words[positions < 0])
