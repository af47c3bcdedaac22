"""A dataset's inputs as one table: each table's files are stacked, and the tables are joined."""

from collections.abc import Callable

from clustory.analysis.numerics.mapped import shared_among
from clustory.errors import UserError, listed
from clustory.reading.joining import join_tables
from clustory.reading.merging import Piece
from clustory.reading.problems import AbsentColumn
from clustory.reading.sources import Input, Source
from clustory.reading.stacking import SOURCE, stack_files
from clustory.reading.tables import read_new_rows
from clustory.reading.template import settings_like
from clustory.records.data import Table
from clustory.records.model import Template
from clustory.settings import Reading

# A column that one of these settings names need only be in one of the files.
OF_ANY_FILE = ("columns", "exclude", "categorical", "ordinal", "annotations", "missing_codes")


def read_inputs(inputs: list[Input], read: Callable[[Reading, Source], Table]) -> Table:
    """The one table that is analysed. `read` reads a single file."""
    first = inputs[0]
    if not first.name and len(first.sources) == 1:
        return read(first.reading, first.sources[0])
    refusals: dict[tuple[str, str], AbsentColumn] = {}
    found = {("annotations", SOURCE)} if any(len(x.sources) > 1 for x in inputs) else set()

    def read_file(settings: Reading, source: Source) -> Table:
        try:
            table = read(settings.model_copy(update={"path": source.path}), source)
        except AbsentColumn as error:
            if (error.setting, error.name) not in _named(settings):
                raise
            refusals.setdefault((error.setting, error.name), error)
            rest = getattr(settings, error.setting).copy()
            rest.pop(error.name if isinstance(rest, dict) else rest.index(error.name))
            return read_file(settings.model_copy(update={error.setting: rest}), source)
        found.update(_named(settings))
        return table

    pieces = [_read_table(each, read_file) for each in inputs]
    if absent := _named(*(each.reading for each in inputs)) & refusals.keys() - found:
        raise refusals[min(absent)]
    return join_tables(pieces) if first.name else pieces[0].table


def read_new_inputs(inputs: list[Input], like: Template) -> Table:
    """Further observations, read as a model's table was, or as any of its tables were."""
    templates = like.parts or {"": like}
    if not inputs or not {each.name for each in inputs} <= set(templates):
        first = next(iter(templates))
        raise UserError(
            f"the model was made from the tables {listed([*templates], 12)}. Give the new rows of"
            f' any of them by name, as in {first}=new.csv, or {{"{first}": rows}} in Python.'
            if like.parts
            else "the model was made from one table. Give the new rows as one, without a name."
        )
    pieces = []
    for each in sorted(inputs, key=lambda each: [*templates].index(each.name)):
        template, data = templates[each.name], each.sources[0].data
        table = read_new_rows(each.reading, template, data)
        pieces.append(Piece(each.name, table, settings_like(template, each.reading), data))
    return join_tables(pieces) if like.parts else pieces[0].table


def _read_table(given: Input, read: Callable[[Reading, Source], Table]) -> Piece:
    source, *others = given.sources
    if others:
        with shared_among(len(given.sources)):
            return Piece(given.name, stack_files(given.sources, given.reading, read), given.reading)
    return Piece(given.name, read(given.reading, source), given.reading, source.data)


def _named(*settings: Reading) -> set[tuple[str, str]]:
    given = ((key, getattr(each, key)) for each in settings for key in OF_ANY_FILE)
    return {(key, name) for key, names in given if names and names != "auto" for name in names}
