"""One process imports the libraries for all local jobs, each of which then runs in a fork of it.

Importing takes most jobs longer than their work. The Python that Snakemake starts for a script
hands the script's file over and waits (hook/sitecustomize.py), so Snakemake schedules, stops and
reports it as usual. Where no such process listens, as on a cluster, it runs the script itself.
"""

import ast
import atexit
import gc
import importlib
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
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import clustory.logs  # noqa: F401  # before any fork, so that one alone announces compiling
from clustory import machine
from clustory.machine import ONE_LIBRARY_THREAD

ADDRESS = "CLUSTORY_PRELOADED"  # the environment variable that holds the socket's path


class Preloader:
    """The process, which ends when this one does. Only Linux forks these libraries safely."""

    def __init__(self) -> None:
        self._server: subprocess.Popen[bytes] | None = None
        if sys.platform != "linux":
            return
        with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
            folder = tempfile.mkdtemp(prefix="clustory-")  # only its owner can reach the socket
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            listener.bind(address := f"{folder}/jobs")
            listener.listen(socket.SOMAXCONN)
            self._address = address
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | ONE_LIBRARY_THREAD,
            )
            atexit.register(self.stop)

    def take_jobs(self) -> None:
        """Have the scripts that start from now on run in its forks."""
        if self._server:
            search_path = [str(Path(__file__).with_name("hook")), os.getenv("PYTHONPATH")]
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
            os.environ[ADDRESS] = self._address

    def stop(self) -> None:
        """End the process. A fork ends with the job that handed its script over."""
        if self._server:
            self._server.kill()
            self._server.wait()


class _Fork(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        if request := self.rfile.readline():
            threading.Thread(target=self._end_with_the_job, daemon=True).start()
            self.wfile.write(str(_run_script(*ast.literal_eval(request.decode()))).encode())

    def _end_with_the_job(self) -> None:
        self.request.recv(1)
        os._exit(1)


def _run_script(file: str, folder: str, environment: dict[str, str]) -> int:
    os.chdir(folder)
    os.environ.update(environment | ONE_LIBRARY_THREAD)
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = file
    try:
        exec(compile(Path(file).read_bytes(), file, "exec"), vars(script))
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
        return int(bool(end.code))
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        vars(script).clear()  # closes the files that the script left open
        sys.stdout.flush()
    return 0


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = sys.maxsize  # Snakemake limits the jobs


def _load_steps() -> Iterator[object]:
    """A job can start between any two steps."""
    importlib.import_module("snakemake.iocontainers")  # for the lines that it puts before a script
    yield importlib.import_module("clustory.runner.job")
    yield importlib.import_module("clustory.pipeline.stages.data")
    yield (preload := importlib.import_module("clustory.library.preload"))
    yield from preload.rehearse()
    yield from preload.load_presentation()


def _serve(listener: socket.socket) -> None:
    """Fork for each job, and import between them, until standard input closes."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    machine.started_with_one_thread = True
    steps, is_loading = _load_steps(), True
    with _Server("", _Fork, bind_and_activate=False) as server:
        server.socket = listener
        while True:
            gc.freeze()  # or each fork's collector would copy the pages of all that is imported
            ready = select.select([sys.stdin, listener], [], [], 0 if is_loading else None)[0]
            if sys.stdin in ready:
                return
            if ready:
                server.handle_request()
                server.collect_children()
            else:
                is_loading = False
                with suppress(Exception):  # it has ended, or the job that needs it will report why
                    next(steps)
                    is_loading = True


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
