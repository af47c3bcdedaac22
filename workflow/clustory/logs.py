"""The log file of a process of our own."""

import logging
from pathlib import Path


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
