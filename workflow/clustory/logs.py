"""The log file of a process of our own, and the one message that its forks share."""

import logging
import mmap
from pathlib import Path

COMPILING = "Compiling numerical routines for this machine. Later runs reuse them."
_announced = mmap.mmap(-1, 1)  # a byte that forks share


def announce_compiling() -> None:
    """Say it once. As a warning, it is shown even where nobody has set up logging."""
    if not _announced[0]:
        _announced[0] = 1
        logging.getLogger("clustory").warning(COMPILING)


def start_log(file: Path, shown: logging.Handler) -> None:
    """Everything goes to the file, libraries' warnings too. `shown` gets only our messages."""
    file.parent.mkdir(exist_ok=True)
    logging.raiseExceptions = False  # on a full disk, logging would hide the real error
    logging.basicConfig(
        filename=file, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.captureWarnings(True)
    log = logging.getLogger("clustory")
    log.setLevel(logging.DEBUG)
    log.addHandler(shown)
