"""One process imports the libraries for all local jobs, each of which then runs in a fork of it.

Importing takes most jobs longer than their work. A job's script hands the job over and waits, so
Snakemake schedules, stops and reports it as usual. Where no such process listens, as on a cluster,
the script does the work itself.
"""

import atexit
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from clustory.machine import ONE_LIBRARY_THREAD

ADDRESS = "CLUSTORY_PRELOADED"  # the environment variable that holds the socket's path
# Otherwise glibc returns each temporary array to the system, and faults its pages in again.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def start() -> str | None:
    """Start the process, which ends when this one does, and return its address.

    Jobs use it once that is in their environment. Only Linux forks these libraries safely.
    """
    if sys.platform != "linux":
        return None
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        folder = tempfile.mkdtemp(prefix="clustory-")  # only its owner can reach the socket
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        listener.bind(f"{folder}/jobs")
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=KEEP_FREED_MEMORY | os.environ | ONE_LIBRARY_THREAD,
        )
        atexit.register(_stop, server)
        return str(listener.getsockname())
    return None


def _stop(server: "subprocess.Popen[bytes]") -> None:
    if ADDRESS not in os.environ:  # no job has used it, as in a dry run
        server.kill()
    server.communicate()


def hand_over(job: Mapping[str, Any]) -> int | None:
    """The exit status of the fork that ran the job, or None if no process listens."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[ADDRESS])
        except (KeyError, OSError):
            return None
        connection.sendall(json.dumps(job).encode() + b"\n")
        return int(connection.recv(1) or 1)  # a fork that is killed sends nothing


class _Fork(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        from clustory.runner.working import work

        if request := self.rfile.readline():
            threading.Thread(target=self._end_with_the_script, daemon=True).start()
            self.wfile.write(str(work(json.loads(request))).encode())

    def _end_with_the_script(self) -> None:
        self.request.recv(1)
        os._exit(1)


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = sys.maxsize  # Snakemake limits the jobs


def _serve(listener: socket.socket) -> None:
    """Fork for each job, and import between them, until standard input closes."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    importlib.import_module("clustory.runner.working")
    waiting = importlib.import_module("clustory.pipeline.warming").STEPS.copy()
    with _Server("", _Fork, bind_and_activate=False) as server:
        server.socket = listener
        while True:
            gc.freeze()  # or each fork's collector would copy the pages of all that is imported
            ready = select.select([sys.stdin, listener], [], [], 0 if waiting else None)[0]
            if sys.stdin in ready:
                return
            if ready:
                server.handle_request()
                server.collect_children()
            else:
                with suppress(Exception):  # the job that needs it will report the error
                    waiting.pop(0)()


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
