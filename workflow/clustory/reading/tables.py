"""The two ways in: a table, and new rows that are read as a table was."""

from clustory.errors import UserError
from clustory.reading.interpreting import interpret, interpret_like
from clustory.reading.problems import naming_the_file
from clustory.reading.sample_sheet import ids_and_columns
from clustory.reading.sources import Source
from clustory.reading.template import settings_like
from clustory.reading.vocabulary import extended_by
from clustory.records.data import Table
from clustory.records.model import Template
from clustory.settings import Reading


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
        return interpret(settings, data, sample_ids, sample_columns)


def read_new_rows(settings: Reading, like: Template, data: object = None) -> Table:
    """Read further observations in the way that a table was read.

    Args:
        settings: The new rows' `path`, and any setting that differs from the table's.
        like: The table's orientation, roles, scales and codes, from `template.template_of`.
        data: A DataFrame, array or AnnData in place of the file.
    """
    settings = settings_like(like, settings)
    with naming_the_file(settings.path), extended_by(settings.vocabulary):
        return interpret_like(settings, data, like)
