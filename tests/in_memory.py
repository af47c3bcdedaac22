"""Tables for the tests of `clustory.analysis`, from what is in memory."""

from clustory.reading import read_table
from clustory.settings import Reading


def as_table(data):
    """A DataFrame, array or sparse matrix, read as a file would be."""
    return read_table(Reading(path="table", observations="rows"), data)
