"""From the user's inputs to the prepared matrix and its annotations."""

import numpy as np

from clustory.pipeline.plan import Purpose
from clustory.reading.sources import Source
from clustory.records.data import Annotations, Table
from clustory.records.prepared import Prepared
from clustory.settings import Reading
from clustory.settings.preparing import Preparing


def table(
    reading: Reading,
    purpose: Purpose,
    source: Source,
    orienting_sample_sheet: Source | None,
    threads: int,
) -> Table:
    """Read the table."""
    from clustory.reading import read_table
    from clustory.reading.distances import read_distances
    from clustory.reading.formats.grid import arrow_threads
    from clustory.reading.purpose import read_for

    def read(settings: Reading) -> Table:
        if purpose.holds_distances:
            return read_distances(settings, source.data)
        return read_table(settings, source.data, orienting_sample_sheet)

    with arrow_threads(threads):
        return read_for(read, reading, purpose.remove, purpose.takes_text)


def prepared(
    table: Table, preparing: Preparing, removing_sample_sheet: Source | None, threads: int
) -> Prepared:
    """Prepare the matrix."""
    from clustory.analysis.prepare import prepare
    from clustory.reading.metadata import gather_annotations

    known = None
    if removing_sample_sheet:
        known = gather_annotations(table, np.arange(len(table.ids)), removing_sample_sheet).columns
    return prepare(table, **dict(preparing), annotations=known, threads=threads)


def annotations(table: Table, prepared: Prepared, sample_sheet: Source | None) -> Annotations:
    """Gather the annotations."""
    from clustory.reading.metadata import gather_annotations

    return gather_annotations(table, prepared.rows, sample_sheet)
