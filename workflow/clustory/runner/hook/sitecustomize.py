"""Python runs this before a job's script. It hands that to runner/preloader.py, and waits."""

import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path


def _hand_over(script: Path) -> None:
    if script.parent.parts[-2:] != (".snakemake", "scripts") or b"job()" not in script.read_bytes():
        return
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["CLUSTORY_PRELOADED"])
        request = {"file": str(script), "folder": str(Path.cwd()), "environment": dict(os.environ)}
        connection.sendall(json.dumps(request).encode() + b"\n")
        status = b"1"  # a fork that is killed sends nothing
        with suppress(OSError):
            status = connection.recv(1) or status
        os._exit(int(status))


with suppress(KeyError, OSError):  # with no process to take it, the script runs here
    _hand_over(Path(sys.orig_argv[-1]))
