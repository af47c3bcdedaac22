"""Python runs this before a job's script. It hands that to runner/preloader.py, and waits.

Importing json and pathlib would double the time that this takes.
"""
# ruff: noqa: PTH109, PTH120, PTH123

import os
import socket
import sys
from contextlib import suppress


def _hand_over(script: str) -> None:
    if not os.path.dirname(script).endswith(".snakemake/scripts"):
        return
    with open(script, "rb") as file:
        if b"job()" not in file.read():
            return
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["CLUSTORY_PRELOADED"])
        connection.sendall(f"{(script, os.getcwd(), dict(os.environ))!a}\n".encode())
        status = b"1"  # a fork that is killed sends nothing
        with suppress(OSError):
            status = connection.recv(1) or status
        os._exit(int(status))


with suppress(KeyError, OSError):  # with no process to take it, the script runs here
    _hand_over(sys.orig_argv[-1])
