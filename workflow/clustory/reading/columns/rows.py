"""A frame whose rows are the observations: what each column is for."""

from dataclasses import replace

from clustory.errors import UserError, listed
from clustory.reading.cells import answers
from clustory.reading.cells.limits import measure
from clustory.reading.columns import roles, strays
from clustory.reading.columns.annotations import as_annotation, as_category
from clustory.reading.columns.ids import checked_ids, detect_id
from clustory.reading.columns.wishes import wishes_of
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.spelling import Missing
from clustory.reading.notes import noted
from clustory.reading.spellings import spellings_of
from clustory.records.base import Choice
from clustory.records.data import ColumnRole, Table
from clustory.records.model import Template
from clustory.settings import Reading
from clustory.wording import counted


def table_of_rows(
    frame: Frame, settings: Reading, sample_ids: set[str], like: Template | None
) -> Table:
    """The table of `frame`. `sample_ids` are the sample sheet's, and `like` is for new rows."""
    wishes = wishes_of(settings, frame.names)
    missing = Missing(settings.missing_values)
    declared = roles.declared_labels(frame)
    free = [column for column in frame.columns if not wishes.role(column.name)]
    undeclared = [column for column in free if column.name not in declared]
    scales, detected = answers.scales_of(frame, undeclared, settings, wishes, like is None)
    columns = [
        answers.as_steps(c, scales[c.name], missing) if c.name in scales else c
        for c in frame.columns
    ]
    frame, ordered = replace(frame, columns=columns), set(scales)
    wishes = replace(wishes, insisted=wishes.insisted | ordered)
    notes, choices = list(frame.notes), frame.choices + detected
    if not wishes.id:
        candidates = [column for column in free if column.name not in wishes.insisted]
        id_column, doubts = detect_id(frame, candidates, sample_ids)
        notes += doubts
        if id_column and id_column.title:
            choices.append(Choice("id", id_column.name, "it has a different label in every row"))
    else:
        id_column = frame[wishes.id]

    role_of = roles.assign_roles(frame, wishes, id_column, transposed=False)

    def having(role: str) -> list[Column]:
        return [column for column in frame.columns if role_of[column.name].role == role]

    choices += roles.chosen(
        "annotations", settings.annotations, wishes.annotations, role_of.values()
    )

    described = {column.name: as_annotation(column, missing) for column in having("annotation")}
    measured = having("measurement")
    if not (like or wishes.categorical or (wishes.columns and measured)):
        offered = [column.name for column in undeclared if not column.count]
        texts = [described[name] for name in offered if name in described]
        if choice := answers.chosen_categories(texts, len(measured)):
            choices.append(choice)
            role_of |= {
                n: ColumnRole(n, "categorical", choice.reason, "categorical") for n in choice.value
            }
    categorical = [as_category(column, missing) for column in having("categorical")]
    if not measured and not categorical:
        raise no_measurements(frame)
    annotations = [described[column.name] for column in having("annotation")]
    found = measure(measured, frame, settings.missing_values, like)

    every = list(role_of.values())
    guessed = [column for column in having("annotation") if not wishes.role(column.name)]
    skipped = [f"row {line}" for line in frame.caption_lines]
    notes += noted("read", f"Took {counted(len(skipped), 'row')} as part of the header", skipped)
    notes += roles.left_out(every) + strays.removed_signs(measured)
    notes += found.notes
    notes += strays.numbers_with_units(guessed)
    notes += strays.numbers_as_codes([c for c in guessed if c.name not in declared])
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
        spellings=spellings_of(frame, measured, ordered, categorical),
    )


def no_measurements(frame: Frame) -> UserError:
    """The refusal for a frame with nothing to analyse."""
    names = listed([column.name[:40] for column in frame.columns])
    advice = (
        "If it should have been split, set `separator`."
        if len(frame.columns) == 1
        else "Check `columns`, `exclude` and `header_row`, or list text under `categorical`."
    )
    return UserError(f"no column of numbers is left to analyse among {names}. {advice}")


def _ids(frame: Frame, column: Column | None) -> list[str]:
    if not column:
        return [str(number) for number in range(1, len(frame.lines) + 1)]
    advice = "Give every row its own id, or set `id` to another column."
    return checked_ids(
        column.texts.to_pylist(), f"the id column {column.name}", frame.lines, "row", advice
    )
