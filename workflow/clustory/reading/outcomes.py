"""Read the annotations under `outcomes` and `survival` as rates, amounts, times and events."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from clustory.errors import UserError, listed, nearest
from clustory.reading.columns.names import Names, folded
from clustory.reading.vocabulary import among, is_a, spellings
from clustory.records.base import Floats, Note
from clustory.records.data import Annotation, Annotations, FollowUp
from clustory.settings.describing import SurvivalColumns
from clustory.wording import counted

MAX_LEVELS = 12


def read_outcomes(
    found: Annotations,
    outcomes: list[str],
    survival: SurvivalColumns | None,
    kept: Sequence[str] = (),
) -> Annotations:
    """The annotations, with the outcomes among them marked and spelt one way.

    The time and the event of `survival` leave the columns, unless they are outcomes or `kept` too:
    a test of either alone would ignore censoring.
    """
    columns, notes = {each.name: each for each in found.columns}, list(found.notes)
    names, levels, follow_up = Names(list(columns)), {}, None
    if survival:
        time = _one_column(names, "survival.time", survival.time)
        event = _one_column(names, "survival.event", survival.event)
        times, events = (_without_unknown(columns[name], notes) for name in (time, event))
        follow_up = _follow_up(times, events, survival.event_is, notes)
        for name in {time, event}.difference(*map(names.matching, [*outcomes, *kept])):
            del columns[name]
    for name in dict.fromkeys(n for typed in outcomes for n in _find(names, "outcomes", typed)):
        columns[name] = column = _as_outcome(_without_unknown(columns[name], notes), notes)
        levels[name] = _reported_levels(column)
    return replace(
        found, columns=list(columns.values()), notes=notes, outcomes=levels, follow_up=follow_up
    )


def _find(names: Names, setting: str, typed: str) -> list[str]:
    if found := names.matching(typed):
        return found
    guess = nearest(typed, names.names)
    raise UserError(
        f"`{setting}` names {typed}, but no column of the table or of `metadata` has that name and"
        f" any value.{f' Did you mean {guess}?' * bool(guess)}"
    )


def _one_column(names: Names, setting: str, typed: str) -> str:
    found = _find(names, setting, typed)
    if len(found) > 1:
        raise UserError(f"`{setting}` matches {listed(found)}. Name one column.")
    return found[0]


def _without_unknown(column: Annotation, notes: list[Note]) -> Annotation:
    """Beside two other values or more, a word such as `unknown` is a missing one."""
    levels = column.levels or []
    unknown = np.array([is_a(x, "failed") and not is_a(x, "event") for x in levels], bool)
    if not unknown.any() or (~unknown).sum() < 2:
        return column
    words = listed(list(compress(levels, unknown)))
    notes.append(Note("read", f"In {column.name}, read {words} as missing."))
    values = np.where(np.r_[unknown, True][column.values], -1, column.values)
    return replace(column, values=values).at(np.arange(len(values)))


def _as_numbers(column: Annotation) -> tuple[Floats, list[str]]:
    """Its values, with a difference of dates in days, and the levels that are no numbers."""
    if column.levels is None:
        return column.values, []
    texts = pd.Series([*column.levels, ""])  # the last is for a missing value
    spans = pd.to_timedelta(texts.where(texts.str.match(r"-?\d+ day"), ""), errors="coerce")
    numbers = pd.to_numeric(texts, errors="coerce").fillna(spans / pd.Timedelta(days=1)).to_numpy()
    words = [each for each, n in zip(column.levels, numbers, strict=False) if not np.isfinite(n)]
    return numbers[column.values], words


def _as_outcome(column: Annotation, notes: list[Note]) -> Annotation:
    """Amounts, or a few levels. Two numbers, such as 0 and 1, are levels."""
    numbers, words = _as_numbers(column)
    if column.levels is None or (len(column.levels) > 2 and not words):
        return Annotation(column.name, numbers)
    merged = _spelt_alike(column, notes)
    if (count := len(merged.levels or [])) > MAX_LEVELS:
        raise UserError(
            f"the outcome {column.name} has {count:,} different values, such as {listed(words, 3)}."
            f" An outcome is a number, or has up to {MAX_LEVELS} levels. If a word stands for a"
            " missing number, list it under `missing_values`."
        )
    return merged


def _meaning(level: str) -> str:
    return (
        "yes" if is_a(level, "yes_answer") else "no" if is_a(level, "no_answer") else folded(level)
    )


def _spelt_alike(column: Annotation, notes: list[Note]) -> Annotation:
    """With one level for all spellings of yes, of no, and of each other word."""
    levels = column.levels or []
    first: dict[str, str] = {}
    spelt = [first.setdefault(_meaning(level), level) for level in levels]
    distinct = list(first.values())
    code_of = {level: code for code, level in enumerate(distinct)}
    codes = np.array([*map(code_of.get, spelt), -1], np.int32)[column.values]
    if changed := [f"{old} as {new}" for old, new in zip(levels, spelt, strict=True) if old != new]:
        notes.append(Note("read", f"In {column.name}, read {listed(changed)}."))
    if list(first) == ["yes"] and (codes < 0).any():  # as a box that is ticked or not
        text = f"{column.name} is {distinct[0]} or empty, so its empty cells were read as no."
        notes.append(Note("warning", text))
        return Annotation(column.name, codes + 1, ["no", *distinct])
    return Annotation(column.name, codes, distinct + ["yes"] * (list(first) == ["no"]))


def _evident_level(levels: list[str]) -> int | None:
    """Of one level or two, that which says that something happened."""
    if levels == ["1", "2"]:  # as R's survival package reads them
        return 1
    signs = [
        is_a(each, "yes_answer", "event") - is_a(each, "no_answer", "no_event") for each in levels
    ]
    if len(levels) == 1:
        return 0 if signs[0] > 0 else None
    return int(np.argmax(signs)) if len(levels) == 2 and signs[0] != signs[1] else None


def _reported_levels(column: Annotation) -> dict[int, str]:
    """The levels that get a rate, each with its title. Of two, one does: by default the rarer."""
    levels = column.levels or []
    titles = {code: f"{column.name} = {level}" for code, level in enumerate(levels)}
    if len(levels) != 2:
        return titles
    if (code := _evident_level(levels)) is None:
        code = int(np.bincount(column.values[column.values >= 0]).argmin())
    is_plain = is_a(levels[code], "yes_answer") and is_a(levels[1 - code], "no_answer")
    return {code: column.name if is_plain else titles[code]}


def _follow_up(
    time: Annotation, event: Annotation, event_is: list[str], notes: list[Note]
) -> FollowUp:
    times, words = _as_numbers(time)
    if time.name == event.name:
        raise UserError(f"`survival` has {time.name} as its time and its event. Name two columns.")
    if words:
        raise UserError(
            f"`survival.time` needs durations as numbers, but {time.name} has {listed(words, 3)}."
            " Subtract the start from a date, and list a word for a missing time under"
            " `missing_values`."
        )
    if (times < 0).any():
        raise UserError(
            f"`survival.time` cannot be negative, but {time.name} goes down to"
            f" {np.nanmin(times):g}. Correct it, or list that under `missing_values`."
        )
    event = _spelt_alike(event, notes) if event.levels else event
    codes, levels = _event_codes(event, event_is), event.levels or []
    times = np.where(event.values < 0, np.nan, times)
    happened = np.isin(event.values, codes) & np.isfinite(times)
    if not happened.any():
        raise UserError(
            f"`survival` needs at least one event, but {event.name} records no event in any"
            f" observation with a time in {time.name}."
        )
    meant = f"{event.name} = {' or '.join(levels[code] for code in codes)}"
    text = f"For survival, {meant} is the event, and any other value is censored."
    if lacking := np.isnan(times).sum():
        text += f" It leaves out {counted(lacking, 'observation')} with no time or no event."
    notes.append(Note("read", text))
    return FollowUp(time.name, meant, times, happened)


def _event_codes(event: Annotation, event_is: list[str]) -> list[int]:
    """The levels that mean an event."""
    name, levels = event.name, event.levels or []
    if not 0 < len(levels) <= MAX_LEVELS:
        raise UserError(
            f"`survival.event` must say whether the event happened, as 1 or 0 do, but {name} has"
            " many different values. Are the time and the event the right way round?"
        )
    if event_is:
        meanings = list(map(_meaning, levels))
        if unknown := [typed for typed in event_is if _meaning(typed) not in meanings]:
            raise UserError(
                f"`survival.event_is` has {unknown[0]}, but {name} has only"
                f" {listed(levels, MAX_LEVELS)}."
            )
        return sorted({meanings.index(_meaning(typed)) for typed in event_is})
    code = _evident_level(levels)
    # In a column such as `censored` or `alive`, some files have 1 for the event and others 0.
    is_reversed = among(spellings(name)[0].split(), "no_event")
    if code is not None and (is_a(levels[code], "event") or not is_reversed):
        return [code]
    if len(levels) == 1 and is_a(levels[0], "no_event"):
        return []
    raise UserError(
        f"{name} has {listed(levels, MAX_LEVELS)}, and it is not plain which means the event. Give"
        f" it as `survival.event_is`, as in `event_is: {levels[-1]}`. The others are censored."
    )
