"""Which columns of a long table hold its observations, variables and values."""

from itertools import permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.reading.columns import vocabulary
from clustory.reading.columns.ids import is_counter
from clustory.reading.columns.names import ID_NAME
from clustory.reading.columns.strays import has_strays
from clustory.reading.exports import first_fitting
from clustory.reading.layout.frame import Column, Frame
from clustory.records.base import Ints

MAX_LONG_COLUMNS = 30  # a wider table is taken for a long one only by its tool's signature
MAX_KEYS_TRIED = 6


def by_export(frame: Frame) -> list[str] | None:
    """The first of the tool's ways to pivot that repeats no pair, or else its first."""
    ways = [
        [first_fitting((pattern,), frame.names) or "" for pattern in way]
        for way in (frame.export.pivots if frame.export else ())
    ]
    ways = [way for way in ways if all(way)]
    whole = (
        w for w in ways if count_of(group_codes([frame[n] for n in w[:2]])) == len(frame.lines)
    )
    return next(whole, ways[0] if ways else None)


def detect(frame: Frame) -> list[str] | None:
    """The names of the observation, the variable and the value, if the table is long."""
    height = len(frame.lines)
    if not 3 <= len(frame.columns) <= MAX_LONG_COLUMNS or height < 6:
        return None
    keys = [c for c in frame.columns if _could_be_key(c) and 2 <= c.distinct <= height / 2]
    numeric = [
        c for c in frame.columns if c not in keys and _is_numeric(c) and not is_counter(c, frame)
    ]
    names_variables = {key: _names_variables(key, frame) for key in keys}
    keys.sort(key=lambda key: not (names_variables[key] or _names_observations(key)))
    best: tuple[tuple[int, int], list[str]] | None = None
    for observation, variable in permutations(keys[:MAX_KEYS_TRIED], 2):
        named = names_variables[variable]
        if observation.distinct < 3:
            continue
        if len(numeric) > 1 and not named and not _are_assays(variable, observation, frame):
            continue
        pairs = count_of(group_codes([observation, variable]))
        value = _value_column(frame, numeric, observation, variable, named)
        if not value or pairs < 1.5 * max(observation.distinct, variable.distinct):
            continue
        clues = [
            named,
            _names_observations(observation),
            bool(vocabulary.LONG_VALUE.fullmatch(value.name)),
        ]
        dense = pairs * 4 >= observation.distinct * variable.distinct
        if (named and clues[1] and clues[2]) or (
            pairs >= 0.9 * height and (dense or sum(clues) > 1)
        ):
            merit = pairs, sum(clues) + _lesser_clues(observation, variable)
            if not best or merit > best[0]:
                best = merit, [observation.name, variable.name, value.name]
    return best[1] if best else None


def _lesser_clues(observation: Column, variable: Column) -> int:
    """They only tell which of two keys is which."""
    observations, variables = (pc.unique(c.texts).to_pylist() for c in (observation, variable))
    return (
        bool(vocabulary.TIME_AXIS.fullmatch(variable.name))
        + vocabulary.look_like_samples(observations)
        + vocabulary.look_like_features(variables)
    )


def _are_assays(variable: Column, observation: Column, frame: Frame) -> bool:
    """Whether a key's words each have their own unit or limit, and one column holds the values."""
    if _is_numeric(variable) or not 3 <= variable.distinct < observation.distinct:
        return False
    if variable.distinct * observation.distinct < 0.9 * len(frame.lines):
        return False
    others = [c for c in frame.columns if c is not variable and c is not observation]
    by_variable = group_codes([variable])
    about = (c for c in others if 1 < c.distinct <= variable.distinct)
    if not any(is_constant(column, by_variable) for column in about):
        return False
    numeric = [c for c in others if _is_numeric(c) and not is_counter(c, frame)]
    return len(_varying(numeric, observation, variable)) == 1


def _varying(columns: list[Column], *keys: Column) -> list[Column]:
    """Those that no one of the keys determines."""
    groups = [group_codes([key]) for key in keys]
    return [c for c in columns if not any(is_constant(c, each) for each in groups)]


def _is_numeric(column: Column) -> bool:
    return bool(column.count) and (not len(column.words) or has_strays(column))


def _could_be_key(column: Column) -> bool:
    if not _is_numeric(column):
        return bool(len(column.words))
    axes = vocabulary.TIME_AXIS, vocabulary.SPECTRAL_AXIS, vocabulary.LONG_VARIABLE
    return _names_observations(column) or any(axis.fullmatch(column.name) for axis in axes)


def _names_observations(column: Column) -> bool:
    named = vocabulary.OBSERVATION_LIST.fullmatch(column.name) or ID_NAME.fullmatch(column.name)
    return (
        bool(named)
        and not vocabulary.LONG_VARIABLE.fullmatch(column.name)
        and column.name != "name"
    )


def _names_variables(column: Column, frame: Frame) -> bool:
    from_tidyr = column.name == "name" and "value" in frame.names
    if vocabulary.SPECIES.fullmatch(column.name):  # beside measurements, it labels individuals
        return _only_tallies(column, frame)
    return from_tidyr or bool(vocabulary.LONG_VARIABLE.fullmatch(column.name))


def _only_tallies(species: Column, frame: Frame) -> bool:
    """Whether a count is all that differs among the rows of one site, apart from their keys."""
    sites = [c for c in frame.columns if c is not species and _names_observations(c)]
    if not sites:
        return False
    numbers = [c for c in frame.columns if _is_numeric(c) and not _could_be_key(c)]
    varying = [c.name for c in _varying(numbers, sites[0]) if not is_counter(c, frame)]
    return len(varying) == 1 and bool(vocabulary.TALLY.fullmatch(varying[0]))


def _value_column(
    frame: Frame, numeric: list[Column], observation: Column, variable: Column, named: bool
) -> Column | None:
    """The one column that depends on both keys, or else the first that is named as a value."""
    worded = [
        c
        for c in frame.columns
        if named and not numeric and vocabulary.LONG_VALUE.fullmatch(c.name)
    ]
    varying = _varying(numeric or worded, observation, variable)
    if len(varying) == 1:
        return varying[0]
    values = [column for column in varying if vocabulary.LONG_VALUE.fullmatch(column.name)]
    return values[0] if values and len(varying) <= 4 else None


def group_codes(columns: list[Column]) -> Ints:
    """A number for each row's combination of cells, from 0 in order of appearance."""
    codes = np.zeros(len(columns[0].numbers), dtype=np.int64)
    for column in columns:
        own = pc.index_in(column.texts, pc.unique(column.texts)).to_numpy()
        codes = (
            pa.array(codes * column.distinct + own)
            .dictionary_encode()
            .indices.to_numpy()
            .astype(np.int64)
        )
    return codes


def count_of(codes: Ints) -> int:
    """How many groups `group_codes` found."""
    return int(codes.max()) + 1


def first_rows(codes: Ints) -> Ints:
    """The row in which each of those groups first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def is_constant(column: Column, groups: Ints) -> bool:
    """Whether the column has one cell throughout each group."""
    own = group_codes([column])
    return bool((own == own[first_rows(groups)][groups]).all())
