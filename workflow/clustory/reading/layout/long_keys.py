"""Which columns of a long table hold its observations, variables and values."""

from itertools import permutations

import numpy as np
import pyarrow as pa

from clustory.reading.columns import labels
from clustory.reading.columns.ids import identifies, is_row_names
from clustory.reading.columns.strays import is_numeric
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.orientation import look_like_features
from clustory.reading.vocabulary import are_mostly, first_fitting, fits, is_a
from clustory.records.base import Ints

MAX_LONG_COLUMNS = 30  # a wider table is taken for a long one only by its tool's signature
MAX_KEYS_TRIED, MAX_VALUE_COLUMNS = 6, 4
MIN_PAIRS, MAX_REPLICATES = 12, 3  # with fewer pairs or more rows to each, the keys are factors


def by_export(frame: Frame) -> list[str] | None:
    """The first of the tool's ways to pivot that repeats no pair, or else its first."""
    if not frame.export:
        return None
    ways = [[first_fitting([p], frame.names) or "" for p in way] for way in frame.export.pivots]
    ways = [way for way in ways if all(way)]
    for way in [] if frame.export.has_replicates else ways:
        if count_of(group_codes([frame[name] for name in way[:2]])) == len(frame.lines):
            return way
    return ways[0] if ways else None


def detect(frame: Frame, has_roles: bool) -> list[str] | None:
    """The names of the observation, the variable and the value, if the table is long.

    With `has_roles`, the settings take the rows as they are, so repeated pairs must be named long.
    """
    height = len(frame.lines)
    if not 3 <= len(frame.columns) <= MAX_LONG_COLUMNS or height < 6:
        return None
    keys, numbers = _keys_and_numbers(frame)
    has_id = any(c.is_text and c.distinct == height for c in frame.columns if len(keys) > 1)
    best: tuple[tuple[int, int], list[str]] | None = None
    for observation, variable in permutations(keys[:MAX_KEYS_TRIED], 2):
        is_species = is_a(variable.name, "species")
        named = _names_variables(variable, frame)
        worded = [c for c in frame.columns if named and is_a(c.name, "long_value")]
        varying = [c for c in numbers or worded if _needs_both(c, observation, variable)]
        values = (
            varying if len(varying) == 1 else [c for c in varying if is_a(c.name, "long_value")]
        )
        if observation.distinct < 3 or not values or len(varying) > MAX_VALUE_COLUMNS * named + 1:
            continue
        # Beside anything but a count, species label individuals.
        named = named or (is_species and is_a(values[0].name, "tally"))
        clues = [named, _names_observations(observation), is_a(values[0].name, "long_value")]
        sizes = np.bincount(group_codes([observation, variable]))
        pairs = len(sizes)
        dense = pairs * 4 >= observation.distinct * variable.distinct
        is_unique = pairs >= 0.9 * height and (dense or sum(clues) > 1)
        is_unique &= any(clues) or not has_id
        is_crossed = pairs >= max(MIN_PAIRS, 0.6 * observation.distinct * variable.distinct)
        is_even = sizes.max() <= MAX_REPLICATES and len(values[0].levels) > 2
        is_replicated = is_crossed and is_even and not (has_id or has_roles)
        is_replicated &= observation.is_complete and variable.is_complete
        is_long = all(clues) or is_unique or (is_replicated and len(numbers) == 1)
        if is_long and pairs >= 1.5 * max(observation.distinct, variable.distinct):
            merit = pairs, sum(clues) + _lesser_clues(observation, variable)
            if not best or merit > best[0]:
                best = merit, [observation.name, variable.name, values[0].name]
    return best[1] if best else None


def _keys_and_numbers(frame: Frame) -> tuple[list[Column], list[Column]]:
    """Counters, labels that do not recur and the twins of a key are neither."""
    numeric = [c for c in frame.own if is_numeric(c) and not identifies(c, frame)]
    numeric = [c for c in numeric if not is_row_names(c, frame) or c.distinct * 2 <= c.count]
    labelled = labels.find_labels(numeric, frame)
    numbers = [c for c in numeric if c.name not in labelled and not _is_named_as_key(c, frame)]
    texts = [c for c in frame.own if len(c.words) and not is_numeric(c)]
    if len(numbers) == 2 and (even := list(filter(labels.recurs_evenly, numbers))) and texts:
        numbers.remove(even[0])
    keys: list[Column] = []
    possible = [*texts, *(column for column in numeric if column not in numbers)]
    named = [column for column in possible if _is_named_as_key(column, frame)]
    for column in named + [c for c in possible if c not in named and c.is_complete]:
        is_recurring = column.distinct > 1 and column.recurs
        if is_recurring and not any(labels.are_twins(column, key) for key in keys):
            keys.append(column)
    keys.sort(key=lambda key: (key not in named, frame.columns.index(key)))
    return keys, numbers


def _is_named_as_key(column: Column, frame: Frame) -> bool:
    is_named = _names_observations(column) or _names_variables(column, frame)
    return (is_named or is_a(column.name, "time_axis", "spectral_axis")) and column.recurs


def _names_observations(column: Column) -> bool:
    named = is_a(column.name, "observation_list") or is_a(column.name, "id")
    return (
        named
        and not is_a(column.name, "variable_list", "long_variable")
        and not fits(column.name, "name")
    )


def _names_variables(column: Column, frame: Frame) -> bool:
    from_tidyr = fits(column.name, "name") and first_fitting(["value"], frame.names)
    return bool(from_tidyr) or is_a(column.name, "variable_list", "long_variable")


def _lesser_clues(observation: Column, variable: Column) -> int:
    """They only tell which of two keys is which."""
    is_year = variable.count and labels.MIN_YEAR <= variable.levels[0] <= labels.MAX_YEAR
    return (
        bool(is_a(variable.name, "time_axis", "spectral_axis") or is_year)
        + are_mostly(observation.distinct_texts, "sample")
        + look_like_features(variable.distinct_texts)
    )


def _needs_both(column: Column, *keys: Column) -> bool:
    """Whether no one of the keys determines it."""
    return not any(labels.could_follow(column, k) and is_constant(column, k.codes) for k in keys)


def group_codes(columns: list[Column]) -> Ints:
    """A number for each row's combination of cells, from 0 in order of appearance."""
    codes = columns[0].codes.astype(np.int64)
    for column in columns[1:]:
        combined = pa.array(codes * column.distinct + column.codes)
        codes = combined.dictionary_encode().indices.to_numpy().astype(np.int64)
    return codes


def count_of(codes: Ints) -> int:
    """How many groups `group_codes` found."""
    return int(codes.max()) + 1


def first_rows(codes: Ints) -> Ints:
    """The row in which each of those groups first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def is_constant(column: Column, groups: Ints) -> bool:
    """Whether the column has one value throughout each group."""
    own = column.codes if len(column.words) else column.numbers
    return np.array_equal(own, own[first_rows(groups)][groups], equal_nan=True)
