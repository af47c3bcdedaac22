"""FCS files of flow and mass cytometry: a row for each event."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from clustory.errors import import_extra
from clustory.reading.formats.typed import from_dataframe
from clustory.reading.layout.frame import Frame
from clustory.reading.problems import damaged_as
from clustory.settings import Reading


def read_fcs(path: Path, settings: Reading) -> Frame:
    """The channels on a linear scale, named by their stains and compensated as the file says."""
    flowio = import_extra("flowio", "flowio", "Reading FCS files")
    with damaged_as("an FCS file", Exception):  # FlowIO passes on the errors of its parsing
        file = flowio.FlowData(str(path))
        events = pd.DataFrame(file.as_array(), columns=file.pnn_labels)
        spillover = file.text.get("spillover") or file.text.get("spill")
        is_compensated = bool(spillover) and _compensate(events, spillover)
    stains = zip(file.pns_labels, file.pnn_labels, strict=True)
    events.columns = pd.Index([stain.strip() or channel for stain, channel in stains])
    frame = from_dataframe(events, settings)
    columns = [replace(c, is_label=p == file.time_index) for p, c in enumerate(frame.columns)]
    how = "by the file's spillover matrix" if is_compensated else "none"
    return replace(frame, columns=columns, how_read={"Format": "FCS", "Compensation": how})


def _compensate(events: pd.DataFrame, spillover: str) -> bool:
    """Undo the spillover in place, and say if there was any.

    The keyword holds a count, so many channels, and then the matrix row by row.
    """
    count, *fields = (field.strip() for field in spillover.split(","))
    channels, size = fields[: int(count)], int(count)
    matrix = np.array(fields[size:], float).reshape(size, size)
    if np.array_equal(matrix, np.eye(size)):
        return False
    if all(map(str.isdigit, channels)):  # some instruments number them
        channels = [events.columns[int(number) - 1] for number in channels]
    events[channels] = np.linalg.solve(matrix.T, events[channels].to_numpy().T).T
    return True
