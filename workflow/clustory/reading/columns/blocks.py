"""A block of like columns, and the odd ones beside it."""

import re

import numpy as np

from clustory.analysis.prepare.audit import CODE_NAME, LABEL_NAME
from clustory.reading.cells.codes import CODES, MAX_RATING
from clustory.reading.columns import vocabulary
from clustory.reading.columns.names import Names
from clustory.reading.columns.strays import has_strays
from clustory.reading.exports import fits
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.spelling import is_number
from clustory.records.base import Choice, Floats

SAMPLE_ROWS, SAMPLE_COLUMNS = 2_000, 200
MIN_BLOCK = 20  # so many columns of one kind make the few others descriptions
EDGE_COLUMNS = 12  # in a wide table, only those at its ends are judged by their names
FIRST_DAY, LAST_DAY = 10_959, 73_050  # of 1930 and of 2099, counted from 1900
MAX_LABEL_LEVELS = 50
MIN_RESPONDENTS = 50  # among so many, an answer such as age would repeat
# Several measures of every sample, the best for clustering first.
QUANTITIES = (
    "lfq intensity",
    "counts",
    "count",
    "reads",
    "tpm",
    "fpkm",
    "rpkm",
    "cpm",
    "intensity",
    "ibaq",
    "area",
    "height",
)


def could_be_sample(column: Column) -> bool:
    """Whether a column holds numbers, and is not named as something about each row."""
    numeric = column.count and (not len(column.words) or has_strays(column))
    about = vocabulary.ABOUT_THE_VARIABLE.fullmatch(column.name) or vocabulary.STATISTIC.fullmatch(
        column.name
    )
    return bool(numeric) and not about and not column.is_label


def is_axis(column: Column) -> bool:
    """Whether the numbers only rise or only fall, as wavelengths and times do."""
    steps = np.diff(column.numbers[np.isfinite(column.numbers)])
    return len(steps) >= max(10, len(column.numbers) / 2) and bool(
        (steps > 0).all() or (steps < 0).all()
    )


def sizes(columns: list[Column]) -> Floats:
    """The mean absolute value of each column, or of some if they are very many."""
    return _sizes(_sample(columns))


def are_alike(columns: list[Column]) -> bool:
    """Whether most columns have values of about the same size."""
    found = sizes(columns)
    found = found[found > 0]
    return bool(len(found)) and bool(np.mean(np.abs(np.log10(found / np.median(found))) < 1) > 0.7)


def span_decades(columns: list[Column]) -> bool:
    """Whether the rows differ in size as abundances do, and as ratings or heights do not."""
    low, high = np.quantile(_sizes(_sample(columns).T), [0.1, 0.95])
    return bool(high > 20 * low)


def agreement(columns: list[Column], others: list[Column] | None = None) -> Floats:
    """The rank correlation of each of `others`, or of `columns`, with the columns' row means."""

    def ranks(values: Floats) -> Floats:
        values = np.nan_to_num(values, nan=0, posinf=0, neginf=0)
        found = np.array([np.searchsorted(np.sort(column), column) for column in values.T]).T
        found = found - found.mean(axis=0)
        return np.asarray(found / np.fmax(np.linalg.norm(found, axis=0), 1e-9))

    own = ranks(_sample(columns))
    return np.asarray(
        ranks(own.mean(axis=1, keepdims=True))[:, 0] @ (ranks(_sample(others)) if others else own)
    )


def positions(frame: Frame) -> list[Column]:
    """The chromosome, start and end, if the frame has all three among its first columns."""
    patterns = "#?(chr(om(osome)?)?|seqnames)", "(chrom)?start", "(chrom)?(end|stop)"
    found = [next((c for c in frame.columns[:8] if fits(p, c.name)), None) for p in patterns]
    return [column for column in found if column] if all(found) else []


def statistics(names: list[str]) -> set[str]:
    """The names of a test's results, such as log2FoldChange and padj."""
    found = {name for name in names if vocabulary.STATISTIC.fullmatch(name)}
    letters = [name for name in names if len(name) == 1]
    if len(found) >= 2 and len(letters) <= 3:
        found.update(filter(vocabulary.SHORT_STATISTIC.fullmatch, names))
    return found


def choose_block(frame: Frame, transposed: bool) -> Choice | None:
    """One measure of every sample, where the file has several."""
    if frame.export and frame.export.blocks:
        names = Names([n for n in frame.names if not fits(frame.export.bookkeeping, n)])
        found = [glob for glob in frame.export.blocks if names.matching(glob)]
        reason = f"these hold one measure of each sample in a table from {frame.export.tool}"
        return Choice("columns", found[:1], reason) if found else None
    if not transposed:
        return None
    header = "\n".join(c.name for c in frame.columns if could_be_sample(c))
    found = []
    for word in QUANTITIES:
        if named := re.search(
            rf"^(?P<start>{word}[ ._:]+).|.(?P<end>[ ._:]{word})$", header, re.I | re.M
        ):
            found.append(f"{named['start']}*" if named["start"] else f"*{named['end']}")
    if len(found) < 2:
        return None
    return Choice("columns", found[:1], "the file has several measures of each sample")


def measuring_nothing(columns: list[Column], frame: Frame, has_others: bool) -> dict[str, str]:
    """Among numeric columns that would be variables, those that are not, and what they are.

    None is, if that would leave nothing to analyse. `has_others` says that something else is.
    """
    names = [column.name for column in columns]
    edge = (
        columns
        if len(columns) <= 10 * EDGE_COLUMNS
        else columns[:EDGE_COLUMNS] + columns[-EDGE_COLUMNS:]
    )
    found = {c.name: "a label or code" for c in edge if _is_label(c)}
    found |= {c.name: "a date, as spreadsheets number it" for c in edge if _is_serial_date(c)}
    found |= {c.name: "a date, written as one number" for c in edge if _is_packed_date(c)}
    if any(name.casefold() == "date" for name in found):
        found |= {name: "the time of day" for name in names if name.casefold() == "time"}
    first, axes = frame.columns[0], (vocabulary.TIME_AXIS, vocabulary.SPECTRAL_AXIS)
    if first in columns and any(axis.fullmatch(first.name) for axis in axes) and is_axis(first):
        found[first.name] = "an axis along which the rows were measured"
    if places := positions(frame):
        found |= {column.name: "a place in the genome" for column in places if column in columns}
    tests = statistics([column.name for column in edge])
    if len(tests) >= 3 and vocabulary.look_like_samples([n for n in names if n not in tests]):
        found |= dict.fromkeys(sorted(tests), "a statistic of the other columns")
    worded = [name for name in names if not is_number(name)]
    if len(names) - len(worded) >= max(MIN_BLOCK, 10 * len(worded)):
        found |= dict.fromkeys(worded, "beside a series of wavelengths or times")
    place = [c.name for c in edge if vocabulary.PLACE.fullmatch(c.name)]
    if len(place) == 2 and len(names) >= MIN_BLOCK + 2 and max(map(len, names)) > 1:
        found |= dict.fromkeys(place, "a coordinate")
    routine = [c.name for c in edge if _could_be_bookkeeping(c, frame)]
    if routine and sum(map(_is_rating, edge)) >= max(5, 0.8 * (len(edge) - len(routine))):
        found |= dict.fromkeys(routine, "a survey's bookkeeping")
    return found if has_others or len(found) < len(columns) else {}


def _is_label(column: Column) -> bool:
    if CODE_NAME.search(column.name) or vocabulary.COUNTER.fullmatch(column.name):
        return column.is_whole
    if not LABEL_NAME.search(column.name) or not column.is_whole:
        return False
    return column.distinct <= min(MAX_LABEL_LEVELS, len(column.numbers) / 2)


def _is_serial_date(column: Column) -> bool:
    if not (column.count and vocabulary.DATE.search(column.name)):
        return False
    return bool(np.nanmin(column.numbers) >= FIRST_DAY and np.nanmax(column.numbers) <= LAST_DAY)


def _is_packed_date(column: Column) -> bool:
    """Such as 20240131."""
    if not 19_000_101 <= np.fmin.reduce(column.numbers) <= 20_991_231 or not column.is_whole:
        return False
    dates = np.unique(column.numbers[~np.isnan(column.numbers)])
    months, days = dates // 100 % 100, dates % 100
    valid = (dates <= 20_991_231) & (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)
    return len(dates) >= 3 and bool(valid.all())


def _could_be_bookkeeping(column: Column, frame: Frame) -> bool:
    """Were it beside ratings: by its name, as a weight about 1, or as each respondent's number."""
    if vocabulary.SURVEY_BOOKKEEPING.fullmatch(column.name):
        return True
    if vocabulary.WEIGHT.search(column.name) and column.count and not column.is_whole:
        return bool(0.2 < np.nanmedian(column.numbers) < 3)
    is_first = column is frame.columns[0] and column.is_whole
    return is_first and column.distinct == len(frame.lines) >= MIN_RESPONDENTS


def _is_rating(column: Column) -> bool:
    answers = np.setdiff1d(column.numbers[:SAMPLE_ROWS], CODES[np.abs(CODES) > MAX_RATING])
    return column.is_whole and len(answers) <= MAX_RATING + 1


def _sample(columns: list[Column]) -> Floats:
    step = 1 + len(columns[0].numbers) // SAMPLE_ROWS
    return np.array([c.numbers[::step] for c in columns[:: 1 + len(columns) // SAMPLE_COLUMNS]]).T


def _sizes(values: Floats) -> Floats:
    """Each column's mean absolute value."""
    known = np.isfinite(values)
    return np.asarray(np.abs(values).sum(axis=0, where=known) / np.fmax(known.sum(axis=0), 1))
