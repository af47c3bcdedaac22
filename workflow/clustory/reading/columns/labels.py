"""Numbers that label, date or place the rows, and so measure nothing."""

from collections.abc import Iterator

import numpy as np

from clustory.reading.columns import blocks
from clustory.reading.columns.privacy import is_personal_heading
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.vocabulary import fits, is_a

MIN_ROWS = 8  # in fewer, measurements may look like anything
MAX_LABEL_LEVELS = 50
MAX_FEW = 12  # variables
MIN_YEAR, MAX_YEAR = 1850, 2035  # and up to 2100 where each recurs as often, as in a forecast
MIN_DAY, MAX_DAY = 10_959, 73_050  # of 1930 and of 2099, counted from 1900
MIN_LONG_DIGITS = 8
MAX_CHANCE = 1e-3  # that so many measurements in so small a range would all differ
MIN_RESPONDENTS = 50  # among so many, an answer such as age would repeat
MAX_ANSWERS = 13  # of a rating, with its codes for missing
HEAD = 1_000  # rows that rule most guesses out, before all are looked at

NUMBERING = "a numbering of the rows"


def find_labels(columns: list[Column], frame: Frame, in_block: bool = False) -> dict[str, str]:
    """The columns of numbers that are labels, and what each is.

    Args:
        columns: Those to judge.
        frame: The whole table.
        in_block: They stand in a block of measurements, which has weighed names such as `group`.
    """
    texts = [column for column in frame.columns if column.is_text]
    found = {
        column.name: reason
        for column in columns
        if column.count and (reason := next(_reasons(column, frame, texts, in_block), None))
    }
    are_ranks = sum(reason == NUMBERING for reason in found.values()) > 2
    return {name: why for name, why in found.items() if not (are_ranks and why == NUMBERING)}


def find_context(columns: list[Column], frame: Frame, variables: list[Column]) -> dict[str, str]:
    """Those that only the other columns show to be annotations: results, places, bookkeeping.

    `columns` are judged, among all that would be `variables`.
    """
    total = len(variables)
    results = [c.name for c in columns if _is_result(c)]
    # Beside a few variables they would make the clusters, and beside many they are not the assay's.
    is_between = MAX_FEW < total - 2 < blocks.MIN_ALIKE
    places = [] if is_between else [c.name for c in columns if _is_coordinate(c, total)]
    found: dict[str, str] = {}
    for names, least, reason in (
        (results, 1, "the result of an earlier analysis"),
        (places, 2, "a coordinate"),
    ):
        others = total - len(found) - len(names)
        if len(names) >= least and others >= (2 if len(names) > 2 else 1):
            found |= dict.fromkeys(names, reason)
    found |= {c.name: "a place in the genome" for c in genome_places(frame) if c in columns}
    if any(fits(column.name, "date") for column in frame.columns[:HEAD] if column.count):
        found |= {c.name: "the time of day" for c in columns if fits(c.name, "time")}
    routine = [c for c in columns if _could_be_bookkeeping(c, frame)]
    some = [column for column in variables[:HEAD] if column not in routine] if routine else []
    if sum(map(_is_rating, some)) >= max(5, 0.8 * len(some)):
        found |= {column.name: "a survey's bookkeeping" for column in routine}
    return found


def is_axis(column: Column) -> bool:
    """Whether the numbers only rise or only fall, as wavelengths and times do."""
    steps = np.diff(column.numbers[np.isfinite(column.numbers)])
    is_long = len(steps) >= max(10, len(column.numbers) / 2)
    return is_long and bool((steps > 0).all() or (steps < 0).all())


def recurs_evenly(column: Column) -> bool:
    """Whether whole numbers recur about equally often, as those of subjects, visits or years do."""
    if not column.is_whole or len(column.levels) * 2 > column.count:
        return False
    sizes = np.bincount(column.codes)
    return bool(sizes.min() >= 0.8 * sizes.max())


def genome_places(frame: Frame) -> list[Column]:
    """The chromosome, start and end, if the frame has all three among its first columns."""
    patterns = "chr(om(osome)?)?|seqnames", "(chrom )?start", "(chrom )?(end|stop)"
    found = [next((c for c in frame.own[:8] if fits(c.name, p)), None) for p in patterns]
    return [column for column in found if column] if all(found) else []


def could_follow(column: Column, key: Column) -> bool:
    """Whether in the first rows each cell of `key` always goes with the same cell of `column`."""
    keys, cells = (each.cells.slice(0, HEAD // 5).to_pylist() for each in (key, column))
    return len(set(zip(keys, cells, strict=True))) == len(set(keys))


def are_twins(one: Column, other: Column) -> bool:
    """Whether each cell of one always goes with the same cell of the other, and the reverse."""
    is_possible = could_follow(one, other) and could_follow(other, one)
    return is_possible and np.array_equal(one.codes, other.codes)


def _reasons(column: Column, frame: Frame, texts: list[Column], in_block: bool) -> Iterator[str]:
    name, height = column.name, len(frame.lines)
    low, high = float(np.nanmin(column.numbers)), float(np.nanmax(column.numbers))
    if is_a(name, "date") and MIN_DAY <= low <= high <= MAX_DAY:
        yield "a date, as spreadsheets number it"
    is_named_axis = is_a(name, "time_axis", "spectral_axis")
    if column is frame.own[0] and is_named_axis and is_axis(column):
        yield "an axis along which the rows were measured"
    if not column.is_whole or not np.isfinite(high - low):
        return
    digits = len(f"{high:.0f}") if low > 0 and len(f"{low:.0f}") == len(f"{high:.0f}") else 0
    if (
        is_a(name, "code")
        or is_personal_heading(name)
        or (digits >= 4 and is_a(name, "numbered"))
        or (digits >= 7 and is_a(name, "phone"))
    ):
        yield "a label or code"
    is_named = not in_block and blocks.ends_like_label(name) and not is_a(name, "feature")
    if is_named and len(column.levels) <= min(MAX_LABEL_LEVELS, height / 2):
        yield "a label or code"
    if digits in (6, 8) and _are_packed_dates(column.levels * (100 if digits == 6 else 1), digits):
        yield "a date, written as one number"
    if column.count < MIN_ROWS:
        return
    if low >= MIN_YEAR and (high <= MAX_YEAR or (high <= 2100 and recurs_evenly(column))):
        yield "a calendar year"
    if _never_collides(column, high - low + 1):
        yield NUMBERING
    if digits >= 4 and _is_serial(column, digits) and not _share_an_offset(column, frame):
        yield "a serial number"
    if digits >= MIN_LONG_DIGITS and _is_long_number(column, frame):
        yield "a long number of one length"
    for text in texts:
        if are_twins(column, text) and text.distinct > 1 and text.recurs:
            yield f"a code for {text.name}"


def _are_packed_dates(dates: np.ndarray, digits: int) -> bool:
    """Such as 20240131, or 202401 with two zeros after it."""
    years, months, days = dates // 10_000, dates // 100 % 100, dates % 100 + (digits == 6)
    is_valid = (years >= 1900) & (years < 2100) & (months >= 1) & (months <= 12)
    return len(dates) >= 3 and bool((is_valid & (days >= 1) & (days <= 31)).all())


def _never_collides(column: Column, span: float) -> bool:
    """Such as 1 to n in any order, even with some rows deleted."""
    count = column.count
    if count > span or count**2 < span:
        return False
    chance = np.log1p(-np.arange(count) / span).sum()
    return bool(chance < np.log(MAX_CHANCE)) and len(column.levels) == count


def _is_serial(column: Column, digits: int) -> bool:
    """Handed out in turn: a narrow range far from 0, in order or filled evenly."""
    head = column.numbers[:HEAD]
    if np.fmax.reduce(head) > 1.2 * np.fmin.reduce(head) or len(column.levels) < 5:
        return False
    numbers, span = column.numbers[~np.isnan(column.numbers)], np.ptp(column.levels)
    is_dense = len(column.levels) * 2 > span
    if (np.diff(numbers) >= 0).all():
        return bool(is_dense or (digits > 4 and span < column.levels[0] / 20))
    # Measurements thin out towards the ends of their range.
    recurs = len(column.levels) * 2 <= len(numbers) and (column.levels % 10 > 0).mean() > 0.5
    return bool(digits > 4 and (is_dense or recurs) and numbers.std() > span / 4)


def _share_an_offset(column: Column, frame: Frame) -> bool:
    """Whether all the numbers start from nearly one large value, which then labels nothing."""
    lows = [np.fmin.reduce(c.numbers[:HEAD]) for c in frame.columns[:HEAD] if c.count]
    return len(lows) > 1 and bool(np.ptp(lows) < column.levels[0] / 100)


def _is_long_number(column: Column, frame: Frame) -> bool:
    """Amounts of that size are rounded, or stand beside others of their kind."""
    sizes = [np.fmax.reduce(c.numbers[:HEAD]) for c in frame.columns[:HEAD] if c.count]
    peers = sum(size > column.levels[0] / 100 for size in sizes)
    return bool(np.mean(column.levels % 100 == 0) < 0.5) and peers <= min(2, len(sizes) / 2)


def _is_result(column: Column) -> bool:
    """Components are centred, which the lipid PC1 is not."""
    is_component = is_a(column.name, "component") and (column.numbers < 0).any()
    return bool(is_component or is_a(column.name, "embedding")) and not column.is_whole


def _is_coordinate(column: Column, total: int) -> bool:
    if is_a(column.name, "place"):
        return True
    if not is_a(column.name, "grid"):
        return False
    low, high = np.fmin.reduce(column.numbers), np.fmax.reduce(column.numbers)
    is_bare = len(column.name) == 1 and total >= blocks.MIN_ALIKE + 2
    return is_bare or bool(low > max(1e5, high * 0.7))


def _could_be_bookkeeping(column: Column, frame: Frame) -> bool:
    """Were it beside ratings: by its name, as a weight about 1, or as each respondent's number."""
    if is_a(column.name, "survey_bookkeeping"):
        return True
    if is_a(column.name, "weight") and not column.is_whole:
        return bool(0.2 < np.nanmedian(column.numbers) < 3)
    is_first = column is frame.own[0] and column.is_whole
    return is_first and len(column.levels) == len(frame.lines) >= MIN_RESPONDENTS


def _is_rating(column: Column) -> bool:
    return column.is_whole and len(np.unique(column.numbers[:HEAD])) <= MAX_ANSWERS
