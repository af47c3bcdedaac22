"""A frame whose rows are the observations: what each column is for."""

from dataclasses import replace

from clustory.errors import listed
from clustory.reading.cells import answers
from clustory.reading.cells.limits import is_never_detected, measure
from clustory.reading.columns import blocks, odd_columns, privacy, roles
from clustory.reading.columns.annotations import as_annotation, lookalike_levels
from clustory.reading.columns.ids import checked_ids, detect_id, identifies
from clustory.reading.columns.strays import (
    could_be_labels,
    has_strays,
    is_zero_padded,
    numbers_with_units,
)
from clustory.reading.exports import fits
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.spelling import Missing
from clustory.reading.spellings import spellings_of
from clustory.records.base import Choice, Note
from clustory.records.data import ColumnRole, Table
from clustory.records.model import Template
from clustory.settings import Reading
from clustory.wording import counted


def table_of_rows(
    frame: Frame, settings: Reading, sample_ids: set[str], like: Template | None
) -> Table:
    """The table of `frame`. `sample_ids` are the sample sheet's, and `like` is for new rows."""
    wishes = roles.wishes_of(settings, frame.names)
    missing = Missing(settings.missing_values)
    contacts = _contacts(frame)
    free = [c for c in frame.columns if not wishes.role(c.name) and c.name not in contacts]
    frame, ordered = _with_ordered_answers(frame, free, settings, wishes, like is None)
    wishes = replace(wishes, insisted=wishes.insisted | ordered)
    notes, choices = list(frame.notes), list(frame.choices)
    if not wishes.id:
        candidates = [column for column in free if column.name not in wishes.insisted]
        id_column, doubts = detect_id(frame, candidates, sample_ids)
        notes += doubts
        if id_column and id_column.title:
            choices.append(Choice("id", id_column.name, "it has a different label in every row"))
    else:
        id_column = frame[wishes.id]

    role_of = {
        c.name: wishes.role(c.name)
        or _detected_role(c, frame, wishes, c is id_column, c.name in contacts)
        for c in frame.columns
    }

    def having(role: str) -> list[Column]:
        return [column for column in frame.columns if role_of[column.name].role == role]

    if wishes.columns is None:
        has_categories = any(not c.count and 1 < c.distinct <= len(frame.lines) / 2 for c in free)
        has_others = bool(ordered or wishes.categorical or has_categories)
        numeric = [column for column in having("measurement") if column.name not in ordered]
        labels = blocks.measuring_nothing(numeric, frame, has_others)
        totals = odd_columns.totals_of_variables([c for c in numeric if c.name not in labels])
        labels |= {c.name: "a sum or mean of the variables" for c in numeric if c.name in totals}
        role_of |= {n: ColumnRole(n, "annotation", why, "annotations") for n, why in labels.items()}
    choices += roles.chosen(
        "annotations", settings.annotations, wishes.annotations, role_of.values()
    )

    described = {column.name: as_annotation(column, missing) for column in having("annotation")}
    measured = having("measurement")
    if not (like or wishes.categorical or (wishes.columns and measured)):
        offered = [c.name for c in free if not c.count and not _described_by_file(c, frame)]
        texts = [described[name] for name in offered if name in described]
        if choice := answers.chosen_categories(texts, len(measured)):
            choices.append(choice)
            role_of |= {
                n: ColumnRole(n, "categorical", choice.reason, "categorical") for n in choice.value
            }
    categorical = [roles.as_category(column, missing) for column in having("categorical")]
    if not measured and not categorical:
        raise roles.no_measurements(frame)
    annotations = [described[column.name] for column in having("annotation")]
    found = measure(measured, frame, settings.missing_values, like)

    every = list(role_of.values())
    notes += (
        _skipped_captions(frame)
        + roles.left_out(every)
        + roles.removed_signs(measured)
        + found.notes
    )
    notes += lookalike_levels(categorical + annotations)
    notes += numbers_with_units([c for c in having("annotation") if not wishes.role(c.name)])
    return Table(
        ids=_ids(frame, id_column),
        variables=[column.name for column in measured],
        values=found.values,
        categorical=categorical,
        annotations=annotations,
        how_read=frame.how_read
        | {"Observations": "rows", "Ids": id_column.name if id_column else "row numbers"},
        roles=every,
        notes=notes,
        numbered=not id_column,
        choices=choices,
        low_fills=found.low_fills,
        undetected=found.undetected,
        spellings=spellings_of(frame, measured, set(ordered), categorical),
    )


def _contacts(frame: Frame) -> set[str]:
    """Postcodes and the like, which are numbers. In a wide table, ZIP is a gene."""
    narrow = frame.columns if len(frame.columns) <= 500 else []
    return {c.name for c in narrow if c.is_whole and privacy.is_personal_heading(c.name)}


def _with_ordered_answers(
    frame: Frame, free: list[Column], settings: Reading, wishes: roles.Wishes, detect: bool
) -> tuple[Frame, set[str]]:
    """The frame with its `ordinal` columns, given or detected, as numbers, and their names."""
    missing = Missing(settings.missing_values)
    scales = answers.given_scales(
        settings.ordinal, dict(zip(frame.names, frame.columns, strict=True))
    )
    scales = {name: levels for name, levels in scales.items() if not wishes.role(name)}
    undecided = [
        c
        for c in free
        if c.name not in scales
        and not _described_by_file(c, frame)
        and (wishes.columns is None or c.name in wishes.columns)
    ]
    usual = answers.usual_scales(undecided, missing) if detect else {}
    # Beside a great many numbers, a few graded words describe the observations.
    numeric = sum(
        column.count > len(column.words) for column in undecided if column.name not in usual
    )
    usual = usual if wishes.columns or 4 * len(usual) >= numeric else {}
    ticks = answers.tick_boxes(undecided) if detect else {}
    others = sum(bool(c.count or c.name in usual) for c in undecided if c.name not in ticks)
    ticks = ticks if len(ticks) >= max(answers.MIN_SHARING, others) else {}
    if usual or ticks:
        scales |= usual | ticks
        how = ["lie on a usual scale"] * bool(usual) + ["are a tick or a blank"] * bool(ticks)
        reason = f"their answers {' or '.join(how)}"
        frame = frame.choosing(Choice("ordinal", settings.ordinal | usual | ticks, reason))
    if not scales:
        return frame, set()
    columns = [
        answers.as_steps(c, scales[c.name], missing) if c.name in scales else c
        for c in frame.columns
    ]
    return replace(frame, columns=columns), set(scales)


def _described_by_file(column: Column, frame: Frame) -> str | None:
    """What the file or its tool says that a column is, if it is no measurement."""
    if frame.export and fits(frame.export.bookkeeping, column.name):
        return f"bookkeeping in a table from {frame.export.tool}"
    if column.name in frame.index:
        return "part of the index"
    return "a description of the observations" if column.is_label else None


def _detected_role(
    column: Column, frame: Frame, wishes: roles.Wishes, is_id: bool, is_contact: bool
) -> ColumnRole:
    name = column.name
    is_wanted = wishes.columns is not None and name in wishes.columns
    if is_id:
        return ColumnRole(name, "id", "a different label in every row")
    if name in wishes.insisted:
        return ColumnRole(name, "measurement", "named by a setting, or on an ordered scale")
    if column.is_empty:
        return ColumnRole(name, "left out", "no values")
    if roles.is_side_note(column, frame):
        return ColumnRole(name, "left out", "no name, and few values")
    if is_contact and not (is_wanted and column.count):
        return ColumnRole(name, "annotation", "contact details")
    if is_never_detected(column):
        return ColumnRole(name, "left out", "never detected")
    if len(column.words) and not has_strays(column):
        return ColumnRole(name, "annotation", "text")
    if wishes.columns is not None and not is_wanted:
        return ColumnRole(name, "left out", "not under `columns`", "columns")
    if identifies(column, frame) and name not in frame.index:
        return ColumnRole(name, "left out", "it numbers the rows")
    if not is_wanted and (reason := _described_by_file(column, frame)):
        return ColumnRole(name, "annotation", reason, "annotations")
    if is_zero_padded(column) or could_be_labels(column):
        # Naming it under `annotations` would show a code that singles out each row.
        setting = "annotations" if column.distinct * 2 <= len(frame.lines) else None
        return ColumnRole(name, "annotation", "a code with letters or leading zeros", setting)
    return ColumnRole(name, "measurement", "numbers")


def _ids(frame: Frame, column: Column | None) -> list[str]:
    if not column:
        return [str(number) for number in range(1, len(frame.lines) + 1)]
    advice = "Give every row its own id, or set `id` to another column."
    return checked_ids(
        column.texts.to_pylist(), f"the id column {column.name}", frame.lines, "row", advice
    )


def _skipped_captions(frame: Frame) -> list[Note]:
    items = [f"row {line}" for line in frame.caption_lines]
    text = f"Took {counted(len(items), 'row')} as part of the header: {listed(items)}."
    return [Note("read", text, items)] if items else []
