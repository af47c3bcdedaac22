"""The two ways in, a table and new rows that are read as it was, with the steps in their order."""

from dataclasses import replace

from clustory.errors import UserError, listed, nearest
from clustory.reading.cells.angles import parts_of, with_angles
from clustory.reading.cells.answers import offered_categories
from clustory.reading.cells.codes import without_codes
from clustory.reading.cells.flags import without_flags
from clustory.reading.cells.limits import with_undetermined
from clustory.reading.columns.ids import HEADER
from clustory.reading.columns.measures import choose_block
from clustory.reading.columns.names import Names
from clustory.reading.columns.rows import table_of_rows
from clustory.reading.columns.transposed import table_of_columns
from clustory.reading.layout import summaries
from clustory.reading.layout.captions import without_captions
from clustory.reading.layout.frame import Frame
from clustory.reading.layout.long import pivot_if_long
from clustory.reading.layout.orientation import choose_orientation, label_column, possible_samples
from clustory.reading.loading import load
from clustory.reading.own_cells import origin_of
from clustory.reading.problems import naming_the_file
from clustory.reading.sample_sheet import ids_and_columns
from clustory.reading.sources import Source
from clustory.reading.template import digest, settings_like
from clustory.reading.vocabulary import extended_by
from clustory.records.base import Note
from clustory.records.data import BLANK_CELLS, Table
from clustory.records.model import Template
from clustory.settings import Reading
from clustory.wording import counted


def read_table(settings: Reading, data: object = None, metadata: Source | None = None) -> Table:
    """Read a file, or `data` in its place.

    Args:
        settings: How to read. With `data`, its `path` only names the table in messages.
        data: A DataFrame, a 2-D array (dense or sparse) or an AnnData. It is never changed.
        metadata: The sample sheet, whose ids can show where the observations are.
    """
    if not isinstance(settings, Reading):
        raise UserError(
            f"read_table takes settings, not {type(settings).__name__}."
            ' Call it as read_table(Reading(path="my.csv")).'
        )
    sample_ids: set[str] = set()
    sample_columns: list[str] = []
    if metadata is not None:
        with naming_the_file(metadata.path):
            sample_ids, sample_columns = ids_and_columns(metadata)
    with naming_the_file(settings.path), extended_by(settings.vocabulary):
        return _interpret(settings, data, sample_ids, sample_columns)


def read_new_rows(settings: Reading, like: Template, data: object = None) -> Table:
    """Read further observations in the way that a table was read.

    Args:
        settings: The new rows' `path`, and any setting that differs from the table's.
        like: The table's orientation, roles, scales and codes, from `template.template_of`.
        data: A DataFrame, array or AnnData in place of the file.
    """
    settings = settings_like(like, settings)
    with naming_the_file(settings.path), extended_by(settings.vocabulary):
        return _interpret_like(settings, data, like)


def _interpret(
    settings: Reading, data: object, sample_ids: set[str], sample_columns: list[str]
) -> Table:
    named = settings.annotations
    # A name that is the sample sheet's need not be the table's as well.
    elsewhere = [name for name in named if Names(sample_columns).matching(name)]
    frame = load(_with(settings, annotations=[n for n in named if n not in elsewhere]), data)
    if isinstance(frame, Table):
        table = without_codes(frame, settings)
        table = table if settings.angles == "auto" else with_angles(table, settings)
        return replace(table, missing_values=settings.missing_values, named=named)
    loaded, rows = frame, _data_rows(frame)
    frame = pivot_if_long(with_undetermined(rows, settings), settings)
    own = Names(frame.names)
    settings = _with(
        settings, annotations=[n for n in named if n not in elsewhere or own.matching(n)]
    )
    if settings.observations == "auto":
        choice = choose_orientation(frame, settings, sample_ids)
        frame, settings = frame.choosing(choice), _with(settings, observations=choice.value)
    table = _as_table(frame, settings, sample_ids, None)
    table = _with_origin(table, loaded, rows, frame, settings, data)
    table = with_angles(without_codes(table, settings, frame.export), settings)
    choices = [
        replace(c, value=list(dict.fromkeys(named + c.value))) if c.setting == "annotations" else c
        for c in table.choices
    ]
    if offered := offered_categories(table):
        text = (
            f"Only {counted(len(table.variables), 'column')} of numbers shaped the clusters. To"
            f" analyse {listed(offered)} too, list them under `categorical`."
        )
        table = replace(table, notes=[*table.notes, Note("warning", text, offered)])
    return replace(table, missing_values=settings.missing_values, named=named, choices=choices)


def _interpret_like(settings: Reading, data: object, like: Template) -> Table:
    angles = [] if settings.angles == "auto" else settings.angles
    like = _with_whole_angles(like, angles)
    frame = load(settings, data, optional_sheet=True)
    if isinstance(frame, Table):
        table = frame
    else:
        loaded, rows = frame, _data_rows(frame)
        frame = with_undetermined(rows, settings)
        if isinstance(settings.pivot, list) and all(
            map(Names(frame.names).spelled_out, settings.pivot)
        ):
            frame = pivot_if_long(frame, settings)
        frame, roles = _without_faulty_ids(frame, _roles_like(like, settings, frame))
        table = _as_table(frame, roles, set(), like)
        table = _with_origin(table, loaded, rows, frame, settings, data)
    # The same names in another letter case are the same variables.
    known = Names(like.variables + like.categorical)

    def as_known(name: str) -> str:
        return next(iter(known.spelled_out(name)), name)

    table = replace(
        table,
        variables=[as_known(name) for name in table.variables],
        categorical=[replace(each, name=as_known(each.name)) for each in table.categorical],
    )
    codes = {} if settings.missing_codes == "auto" else settings.missing_codes
    present = Names(table.variables)
    codes = {pattern: own for pattern, own in codes.items() if present.matching(pattern)}
    table = without_codes(table, _with(settings, missing_codes=codes))
    return with_angles(table, _with(settings, angles=list(filter(present.matching, angles))))


def _with_whole_angles(like: Template, angles: list[str]) -> Template:
    """The template with each angle under its own name, in the place of its sine."""
    wholes = [name.rpartition(" (")[0] for name in like.variables] if angles else []
    wanted = {name for typed in angles for name in Names(wholes).matching(typed)}
    sines = {parts_of(name)[0]: name for name in wanted}
    return replace(like, variables=[sines.get(name, name) for name in like.variables])


def _with(settings: Reading, **changes: object) -> Reading:
    return settings.model_copy(update=changes)


def _data_rows(frame: Frame) -> Frame:
    if not frame.columns:
        raise UserError("every cell is empty or missing. Export the table again, with its values.")
    if frame.export:
        frame = replace(frame, how_read=frame.how_read | {"Layout": frame.export.tool})
    frame = without_captions(summaries.without_blank_rows(without_flags(frame)))
    return summaries.without_summaries(
        summaries.without_rejects(summaries.without_limit_rows(frame))
    )


def _as_table(
    frame: Frame, settings: Reading, sample_ids: set[str], like: Template | None
) -> Table:
    transposed = settings.observations == "columns"
    samples = possible_samples(frame, label_column(frame)) if transposed else []
    if settings.columns is None and (block := choose_block(frame, samples)):
        frame, settings = frame.choosing(block), _with(settings, columns=block.value)
    if transposed:
        return table_of_columns(frame, settings, like)
    return table_of_rows(frame, settings, sample_ids, like)


def _with_origin(
    table: Table, loaded: Frame, rows: Frame, final: Frame, settings: Reading, data: object
) -> Table:
    if settings.observations == "columns":
        return table
    path = settings.path if data is None else None
    return replace(table, origin=origin_of(loaded, rows, final, table, path))


def _without_faulty_ids(frame: Frame, settings: Reading) -> tuple[Frame, Reading]:
    """New rows may hold the same customer twice, or one with no id yet."""
    if settings.observations == "columns" or not settings.id or frame[settings.id].is_key:
        return frame, settings
    text = f"The new rows do not take their ids from {settings.id}, which has repeats or blanks."
    return frame.noting(Note("warning", text)), _with(settings, id=None, exclude=[settings.id])


def _roles_like(like: Template, settings: Reading, frame: Frame) -> Reading:
    present = Names(frame.names)

    def found(names: list[str]) -> list[str]:
        return [match for name in names for match in present.spelled_out(name)]

    ids = found([like.id] if like.id else [])
    shows_header = settings.id == HEADER and settings.observations == "columns"
    settings = settings if shows_header else _with(settings, id=ids[0] if ids else None)
    if settings.observations == "columns":
        left_out = set(like.left_out)
        return _with(settings, exclude=[name for name in frame.names if digest(name) in left_out])
    needed = like.variables + like.categorical
    if not found(needed):
        guess = nearest(needed[0], present.names)
        raise UserError(
            f"the new rows have none of the {counted(len(needed), 'variable')} of the clustered"
            f" table ({listed(needed)}), but {listed(present.names)}. Use the same column names"
            + (f", such as {needed[0]} for {guess}." if guess else ".")
        )
    # By name, so that a column with no answers at all is still read on its scale.
    analysed = Names(found(like.variables))
    ordinal = {
        n: levels
        for p, levels in settings.ordinal.items()
        for n in analysed.matching(p)
        if not frame[n].count
        or len(frame[n].words)
        or any(map(str.isdigit, levels))
        or levels[0] in BLANK_CELLS
    }
    return _with(
        settings,
        columns=analysed.names,
        categorical=found(like.categorical),
        annotations=found(like.removed),
        ordinal=ordinal,
    )
