"""Numbers that stand for "missing", such as 99 among answers of 1 to 5."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from clustory.analysis.numerics.matrices import columns_with, each_column, row_blocks, take
from clustory.analysis.numerics.moments import known_extremes
from clustory.errors import UserError, listed
from clustory.reading.columns.names import Names
from clustory.records.base import Choice, Flags, Floats
from clustory.records.data import Table
from clustory.settings import Reading
from clustory.settings.vocabulary import Export

_REPEATED = [int(digit * n) for digit in "6789" for n in range(2, 10)]
_NEARLY_NINES = [10**n - less for n in range(2, 10) for less in (2, 3, 4)]
_WITH_FRACTION = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_POSITIVE = [7, 8, 9, *_REPEATED, *_NEARLY_NINES, *_WITH_FRACTION]
CODES = np.array([*_POSITIVE, *(-code for code in _POSITIVE), -1])
MAX_RATING = 11
MAX_LOG_INTENSITY = 50
SAMPLE_CELLS, MAX_JUDGED_ROWS = 200_000, 5_000


def without_codes(table: Table, settings: Reading, export: Export | None = None) -> Table:
    """NaN in place of the `missing_codes`. `export` is the tool that wrote the table."""
    wanted = settings.missing_codes
    if not isinstance(table.values, np.ndarray):
        if wanted and wanted != "auto":
            raise UserError("`missing_codes` needs a dense table. Use `missing_values` instead.")
        return table
    if wanted == "auto":
        if not table.values.size or not (choice := _detect(table, export)):
            return table
        table, wanted = replace(table, choices=[*table.choices, choice]), choice.value
    if not wanted:
        return table
    assert isinstance(wanted, dict)
    names, place = Names(table.variables), {name: p for p, name in enumerate(table.variables)}
    values = np.require(table.values, requirements="W")
    applies: dict[float, Flags] = defaultdict(lambda: np.zeros(len(place), bool))
    for pattern, codes in wanted.items():
        places = [place[name] for name in names.select("missing_codes", [pattern])]
        for code in codes:
            applies[code][places] = True
    for rows in row_blocks(values):
        block = values[rows]
        for code, columns in applies.items():
            block[(block == block.dtype.type(code)) & columns] = np.nan
    return replace(table, values=values)


def _detect(table: Table, export: Export | None) -> Choice | None:
    values = np.asarray(table.values)
    low, high = (each.astype(values.dtype) for each in known_extremes(values))
    by_code: dict[float, list[int]] = {}
    for find in (_far_codes, _negative_answers, _shared_extremes):
        for code, places in find(values, low, high).items():
            by_code[code] = sorted({*places, *by_code.get(code, [])})
    reasons = []
    if by_code:
        codes, verb = [f"{code:.10g}" for code in by_code], "lies" if len(by_code) == 1 else "lie"
        reasons.append(f"{listed(codes)} {verb} apart from the other values")
    if export and export.zero_is_missing:
        zero_reason: str | None = f"{export.tool} writes 0 for what it did not quantify"
    else:
        zero_reason = _zero_among_logs(values)
    if zero_reason and (holders := columns_with(values, 0).tolist()):
        by_code[0] = holders
        reasons.append(zero_reason)
    setting: dict[str, list[float]] = {}
    for code, places in by_code.items():
        everywhere = len(places) > 1 and len(places) == len(columns_with(values, code))
        for name in ["*"] if everywhere else [table.variables[place] for place in places]:
            setting.setdefault(name, []).append(int(code) if code % 1 == 0 else code)
    return Choice("missing_codes", setting, ", and ".join(reasons)) if setting else None


def _every(step: int, values: Floats) -> Floats:
    return np.asarray(take(values, np.arange(0, len(values), step)))


def _shared_extremes(values: Floats, low: Floats, high: Floats) -> dict[float, list[int]]:
    """Numbers such as -200 or -999.25 that recur far outside most variables that have them."""
    found = {}
    for extremes in (low, high):
        is_round = (extremes == np.round(extremes)) | (np.abs(extremes) > 99)
        ends = np.where(np.isfinite(extremes) & is_round, extremes, 0)
        for code, count in Counter(ends[ends != 0].tolist()).most_common(3):
            if count < 2:
                break
            places = np.flatnonzero(ends == code)
            rows = _every(1 + len(values) // MAX_JUDGED_ROWS, values)
            judged = list(each_column(rows, places[:: 1 + count // 100]))
            far = [own for own in judged if _is_far_outside(code, own[np.isfinite(own)])]
            recurs = sum((own == code).sum() > 1 for own in far) > 1
            if recurs and len(far) / len(judged) * count * 2 > len(columns_with(rows, code)):
                found[code] = places.tolist()
    return found


def _is_far_outside(code: float, values: Floats) -> bool:
    """By its sign or its size as well, so that a floor or a last cycle of 40 is no code."""
    others = np.unique(values[values != code])
    is_opposite = np.all(others * np.sign(code) <= 0)
    if len(others) < 5 or not (is_opposite or abs(code) > 3 * np.abs(others).max()):
        return False
    low, high = np.quantile(others, [0.1, 0.9])
    return bool(np.abs(others - code).min() > (high - low) * (1 if code < 0 else 5))


def _far_codes(values: Floats, low: Floats, high: Floats) -> dict[float, list[int]]:
    """For each code, the variables in which it cannot be a value."""
    is_open = np.isinf(low) | np.isinf(high)  # an infinite value hides the variable's true end
    found: dict[float, list[int]] = {}
    cells: Counter[float] = Counter()
    suspects = np.flatnonzero(np.isin(low, CODES) | np.isin(high, CODES) | is_open)
    for place, column in zip(suspects.tolist(), each_column(values, suspects), strict=True):
        distinct, counts = np.unique(column[np.isfinite(column)], return_counts=True)
        for position in _codes_among(distinct, counts):
            found.setdefault(float(distinct[position]), []).append(place)
            cells[float(distinct[position])] += counts[position]
    if not found:
        return found
    # Where many variables have one far value, as counts do, some of those look like codes.
    by_chance = _share_with_far_value(values) * values.shape[1] / 3
    found = {
        code: places
        for code, places in sorted(found.items())
        if (len(places) > by_chance or (code < 0 and np.nanmedian(low) >= 0))
        and (abs(code) > 90 or cells[code] > 1)
        and (not 0 < code < 10 or len(places) >= max(3, values.shape[1] / 10))
        # If it also ends the scale of as many questions, the others merely lack a 6.
        and (code != 7 or 2 * len(places) > (high == 7).sum())
    }
    # One 96 or 777 is more likely a value, unless the table has clearer codes too.
    is_clear = any(cells[code] > 1 or abs(code) == 99 or abs(code) >= 999 for code in found)
    return _on_the_same_scale(values, found) if is_clear else {}


def _on_the_same_scale(values: Floats, found: dict[float, list[int]]) -> dict[float, list[int]]:
    """A code under 10 also holds for the questions whose own answers are too few to show it."""
    everywhere = dict(found)
    for code in (code for code in found if 0 < code < 10):
        shown = each_column(values, np.array(found[code]))
        answers, holders = np.concatenate([*map(np.unique, shown)]), columns_with(values, code)
        fits = [(np.isin(x, answers) | np.isnan(x)).all() for x in each_column(values, holders)]
        everywhere[code] = holders[fits].tolist()
    return everywhere


def _negative_answers(values: Floats, low: Floats, high: Floats) -> dict[float, list[int]]:
    """Survey archives write -1, -2, -4 and the like among ratings that start at 1."""
    places = np.flatnonzero((low < 0) & (low > -10) & (high >= 2) & (high <= MAX_RATING))
    first_rows = values[:1000, places]
    places = places[~(first_rows % 1 > 0).any(axis=0)]
    answers = take(values, columns=places)
    answered = answers[~np.isnan(answers)]
    if len(places) < 3 or (answered % 1).any() or (answered == 0).any():
        return {}
    codes, ratings = np.unique(answered[answered < 0]), np.unique(answered[answered > 0])
    is_two_sided = np.array_equal(-codes[::-1], ratings)  # such as -3 to 3, with no middle
    if is_two_sided or np.mean(answered < 0) > 1 / 3:
        return {}
    return {code: places[columns_with(answers, code)].tolist() for code in codes.tolist()}


def _codes_among(distinct: Floats, counts: np.ndarray) -> list[int]:
    """The positions of the codes among a variable's ascending distinct values."""
    is_code = np.isin(distinct, CODES)
    plain = np.flatnonzero(~is_code)
    if not len(plain):
        return []
    first, last = plain[0], plain[-1]
    while last + 1 < len(distinct) and distinct[last + 1] - distinct[last] <= 1:  # 7, 8, 9
        last += 1
    if first == last:
        return []
    low, high, others = distinct[first], distinct[last], distinct[first : last + 1]
    is_rating = low >= -3 and high <= MAX_RATING and not (others % 1).any()
    is_unbroken = is_rating and len(others) == high - low + 1 and counts[last] > 2
    # A few values say little about how far the others can lie.
    reach = (high - low) * (2 if counts[first : last + 1].sum() >= 10 else 20)

    def cannot_be_a_value(code: float, count: int) -> bool:
        far = max(low - code, code - high) > reach
        if code == -1:
            return bool(is_rating and low >= 1 and len(others) > 2)
        if code < 0:
            return bool(
                (low >= 0 and (code <= -99 or is_rating or count > 2)) or (far and code <= -99)
            )
        if code < 10:
            return bool(is_unbroken and low >= 0 and code - high >= (2 if low else 4))
        return bool(far and (is_rating or code > 100 or (code >= 99 and count > 1)))

    outside = [*range(first), *range(last + 1, len(distinct))]
    return [p for p in outside if cannot_be_a_value(distinct[p], counts[p])]


def _share_with_far_value(values: Floats) -> float:
    """How many variables have a highest value that is far from the rest, and is no code."""
    step = 1 + values.size // (10 * SAMPLE_CELLS)
    some = take(values, columns=np.arange(0, values.shape[1], step))
    low, high = np.fmin.reduce(some, axis=0), np.fmax.reduce(some, axis=0)
    second = np.fmax.reduce(some, axis=0, where=some < high, initial=np.nan)
    far = (second > low) & (high > second + 2 * (second - low))
    return float(np.mean(far & ~np.isin(high, CODES)))


def _zero_among_logs(values: Floats) -> str | None:
    """Logged intensities lie in a narrow band, far above the 0 that is written for none."""
    some = _every(1 + values.size // SAMPLE_CELLS, values)
    others = some[np.isfinite(some) & (some != 0)]
    if len(others) < 50 or (some == 0).any(axis=0).sum() < 3 or np.mean(others % 1 != 0) < 0.5:
        return None
    # Logged counts also lie far above 0, but each row's lowest value, a count of 1, recurs.
    lowest = np.fmin.reduce(some, axis=1, where=some != 0, initial=np.inf)
    if np.mean(some == 0) > 0.6 or np.median((some == lowest[:, None]).sum(axis=1)) > 2:
        return None
    low, high = np.quantile(others, [0.002, 0.998])
    if high < MAX_LOG_INTENSITY and low > max(4, (high - low) / 2):
        return f"0 lies far below the other values, which are from about {low:.0f} to {high:.0f}"
    return None
