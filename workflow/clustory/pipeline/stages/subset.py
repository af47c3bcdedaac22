"""The table of a dataset that keeps only some observations of its file, or of its parent."""

import numpy as np

from clustory.pipeline.plan import Purpose, Selection
from clustory.pipeline.stages import data
from clustory.reading.sources import Source
from clustory.records.answers import Clusterings
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Prepared
from clustory.settings import Reading


def subset(
    reading: Reading,
    purpose: Purpose,
    source: Source,
    orienting_sample_sheet: Source | None,
    selecting_sample_sheet: Source | None,
    selection: Selection,
    parent_table: Table | None,
    parent_prepared: Prepared | None,
    parent_chosen: Clusterings | None,
    threads: int,
) -> Table:
    """Keep a subset of the table."""
    from clustory.analysis.row_filter import by_id, keep_subset
    from clustory.reading.metadata import gather_annotations

    if parent_table and selection.reads_as_parent:
        table = parent_table
    else:
        table = data.table(reading, purpose, source, orienting_sample_sheet, threads)
    columns: list[Annotation] = []
    wanted = dict(selection.wanted)
    if parent_prepared and parent_chosen:
        partitions = {"cluster": parent_chosen.selected, **parent_chosen.levels}
        for level in selection.levels:
            values = [str(number + 1) for number in range(partitions[level].k)]
            if level == "cluster":
                values, keys = parent_chosen.names, parent_chosen.keys
                wanted[level] = [values[keys[v]] if v in keys else v for v in wanted[level]]
                values = values + selection.unused_names
            codes = partitions[level].labels - 1
            columns.append(by_id(level, codes, values, parent_prepared.ids, table.ids))
    if len(selection.levels) < len(selection.wanted):
        rows = np.arange(len(table.ids))
        columns += (
            gather_annotations(table, rows, selecting_sample_sheet).columns + table.categorical
        )
    in_parent = set((parent_table or table).ids)
    allowed = np.array([each in in_parent for each in table.ids])
    return keep_subset(table, wanted, columns, allowed)
