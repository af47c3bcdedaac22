"""The one pass that gives each column a role and a reason, whichever way the table lies."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

import numpy as np

from clustory.reading.cells.limits import is_never_detected
from clustory.reading.columns import blocks, labels, sums
from clustory.reading.columns.ids import identifies
from clustory.reading.columns.strays import could_be_labels, has_strays, is_zero_padded
from clustory.reading.columns.wishes import Wishes
from clustory.reading.exports import bookkeeping
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.notes import noted
from clustory.reading.vocabulary import among, are_mostly, first_fitting, is_a
from clustory.records.base import Choice, Note
from clustory.records.data import ColumnRole
from clustory.wording import counted

MIN_PRIVATE_NUMBER = 10_000
OUTSIDE_BLOCK = "unlike the block of measurements"


def assign_roles(
    frame: Frame, wishes: Wishes, key: Column | None, transposed: bool
) -> dict[str, ColumnRole]:
    """Each column's role: first by the settings, then by its own cells, then beside the others.

    Args:
        frame: The data rows.
        wishes: What the settings say of its columns.
        key: The column that labels the rows, if there is one.
        transposed: Whether the columns are the observations, and the rows the variables.
    """
    declared = declared_labels(frame)
    own_role = _role_among_samples if transposed else _role_among_variables
    roles = {}
    for column in frame.columns:
        name, wished = column.name, wishes.role(column.name)
        if wished:
            is_dropped = transposed and wished.role != "id"
            roles[name] = replace(wished, role="left out") if is_dropped else wished
        elif column is key:
            reason = "names the variables" if transposed else "a different label in every row"
            roles[name] = ColumnRole(name, "id", reason)
        elif name in wishes.insisted:
            role = "observation" if transposed else "measurement"
            roles[name] = ColumnRole(name, role, "named by a setting, or on an ordered scale")
        else:
            roles[name] = ColumnRole(name, *own_role(column, frame, wishes, declared.get(name)))

    numeric = [c for c in frame.columns if roles[c.name].reason == "numbers" and c.count]
    if transposed:
        # An empty column before the first sample is an unused description, and no failed sample.
        samples = (c for c in frame.columns if frame.export and roles[c.name].reason == "numbers")
        for column in takewhile(lambda column: column.is_empty, samples):
            roles[column.name] = ColumnRole(column.name, "left out", "no values")
        odd = blocks.beside_samples(numeric) if numeric and wishes.columns is None else {}
        roles |= {name: ColumnRole(name, "left out", why, "exclude") for name, why in odd.items()}
        totals = sums.totals_of_samples([column for column in numeric if column.name not in odd])
        roles |= {name: ColumnRole(name, "left out", "the sum of others") for name in totals}
    elif numeric and wishes.columns is None:
        twice = sums.counted_twice([column.name for column in numeric])
        roles |= {name: ColumnRole(name, "left out", why) for name, why in twice.items()}
        numeric = [column for column in numeric if column.name not in twice]
        odd = beside_variables(numeric, frame)
        if len(odd) < len(numeric) or _has_other_variables(frame, roles):
            roles |= {c.name: _as_annotation(c, odd[c.name]) for c in numeric if c.name in odd}
    return roles


def declared_labels(frame: Frame) -> dict[str, str]:
    """The columns that the file or its tool says are no measurements, and what they are."""
    found = {c.name: "a description, by the file's layout" for c in frame.columns if c.is_label}
    found |= dict.fromkeys(frame.index, "part of the index")
    if export := frame.export:
        names = bookkeeping(export, frame.names)
        if (key := first_fitting(export.id, frame.names)) and frame[key].is_whole:
            names.add(key)
        found |= dict.fromkeys(names, f"bookkeeping in a table from {export.tool}")
    for caption in (caption for caption in frame.captions if caption.is_above):
        statistics = set(among(set(caption.cells.values()), "test_statistic"))
        found |= {n: "a statistic of others" for n, c in caption.cells.items() if c in statistics}
    return found


def _role_among_variables(
    column: Column, frame: Frame, wishes: Wishes, declared: str | None
) -> tuple[str, str, str | None]:
    if column.is_empty:
        return "left out", "no values", None
    if _is_side_note(column, frame):
        return "left out", "no name, and few values", None
    if is_never_detected(column):
        return "left out", "never detected", None
    if len(column.words) and not has_strays(column):
        return "annotation", "text", None
    if wishes.columns is not None and column.name not in wishes.columns:
        return "left out", "not under `columns`", "columns"
    if identifies(column, frame) and column.name not in frame.index:
        return "left out", "it numbers the rows", None
    if declared and wishes.columns is None:
        return "annotation", declared, "annotations"
    if is_zero_padded(column) or could_be_labels(column):
        # Naming it under `annotations` would show a code that singles out each row.
        setting = "annotations" if column.recurs else None
        return "annotation", "a code with letters or leading zeros", setting
    return "measurement", "numbers", None


def _role_among_samples(
    column: Column, frame: Frame, wishes: Wishes, declared: str | None
) -> tuple[str, str, str | None]:
    if wishes.columns is not None and column.name not in wishes.columns:
        return "left out", "not under `columns`", "columns"
    if _is_side_note(column, frame):
        return "left out", "no name, and few values", None
    if declared:
        return "left out", declared, "exclude"
    if len(column.words) and not has_strays(column) and not is_never_detected(column):
        return "left out", "text that describes the variables", None
    is_index = column in frame.columns[: len(frame.columns) - len(frame.own)]
    is_counter = column is frame.own[0] and column.count and identifies(column, frame)
    if is_index or is_counter or (column.is_empty and is_a(column.name, "description")):
        return "left out", "a description of the variables", "exclude"
    return "observation", "numbers", None


def beside_variables(numeric: list[Column], frame: Frame) -> dict[str, str]:
    """Among columns of numbers that would be variables, those that are not, and what they are."""
    block = blocks.find_block(numeric)
    judged = [c for c in numeric if not block or c.name not in block.inside]
    judged = [judged[place] for place in blocks.spaced(len(judged))]
    found = labels.find_labels(judged, frame, bool(block))
    judged = [column for column in judged if column.name not in found]
    found |= labels.find_context(judged, frame, [c for c in numeric if c.name not in found])
    tests = blocks.statistics([column.name for column in judged])
    if len(tests) >= 3 and are_mostly([c.name for c in numeric if c.name not in tests], "sample"):
        found |= dict.fromkeys(tests, "a statistic of the other columns")
    totals = sums.totals_of_variables([c for c in numeric if c.name not in found])
    found |= dict.fromkeys(totals, "a sum or mean of the variables")
    return dict.fromkeys(block.outside if block else [], OUTSIDE_BLOCK) | found


def _has_other_variables(frame: Frame, roles: dict[str, ColumnRole]) -> bool:
    """Whether ordered answers or categories could be analysed in place of the numbers."""
    return any(
        (role.role in ("measurement", "categorical") and role.reason != "numbers")
        or (role.reason == "text" and column.distinct > 1 and column.recurs)
        for column, role in zip(frame.columns, roles.values(), strict=True)
    )


def _as_annotation(column: Column, reason: str) -> ColumnRole:
    """No choice lists a long number under `annotations`, which would show it in the report."""
    is_long = column.is_whole and np.nanmin(column.numbers) >= MIN_PRIVATE_NUMBER
    is_private = is_long or labels.is_personal_heading(column.name)
    return ColumnRole(column.name, "annotation", reason, None if is_private else "annotations")


def _is_side_note(column: Column, frame: Frame) -> bool:
    unnamed = frame.has_header and not column.title
    return unnamed and (column.count + len(column.words)) * 2 <= len(frame.lines)


def left_out(roles: Iterable[ColumnRole], noun: str = "column") -> list[Note]:
    """A note on those that were left out, where no setting or choice says so."""
    items = [f"{r.name} ({r.reason})" for r in roles if r.role == "left out" and not r.setting]
    return noted("dropped", f"Left out {counted(len(items), noun)}", items)


def chosen(
    setting: str, typed: list[str], named: set[str], roles: Iterable[ColumnRole]
) -> list[Choice]:
    """The choice that extends a setting, `typed` for the `named` columns, to the detected ones."""
    reasons = {r.name: r.reason for r in roles if r.setting == setting and r.name not in named}
    kinds = ", or ".join(dict.fromkeys(reasons.values()))
    reason = f"{'each' if len(reasons) > 1 else 'it'} is {kinds}"
    return [Choice(setting, [*typed, *reasons], reason)] if reasons else []
