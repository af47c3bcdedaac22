"""Jobs that run in forks of one process give what they would alone, and end with their script."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from clustory.runner import preloading

HOST = """
import os, sys
from clustory.runner import preloading
os.environ[preloading.ADDRESS] = preloading.start()
print(os.environ[preloading.ADDRESS], flush=True)
sys.stdin.read()
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def host(monkeypatch):
    """Stands in for Snakemake's process."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOST], **pipes) as process:
        monkeypatch.setenv(preloading.ADDRESS, process.stdout.readline().strip())
        yield process


def index_job(folder, log="index.log"):
    about = {"rule": "index", "dataset": None, "stages": [], "threads": 1, "mem_mb": 500}
    return about | {"outputs": [str(folder / "index.html")], "orders": [], "log": str(folder / log)}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_without_a_listener_the_script_does_the_work(monkeypatch, tmp_path):
    monkeypatch.delenv(preloading.ADDRESS, raising=False)
    assert preloading.hand_over(index_job(tmp_path)) is None
    monkeypatch.setenv(preloading.ADDRESS, str(tmp_path / "on another node"))
    assert preloading.hand_over(index_job(tmp_path)) is None


@linux_only
def test_a_fork_reports_its_status_and_ends_with_its_script_and_nothing_is_left(host, tmp_path):
    assert preloading.hand_over(index_job(tmp_path)) == 0 and (tmp_path / "index.html").exists()
    assert preloading.hand_over(index_job(tmp_path) | {"dataset": "d"}) == 1
    assert "Error in dataset d" in (tmp_path / "index.log").read_text()

    (server,) = psutil.Process(host.pid).children()
    address = os.environ[preloading.ADDRESS]

    def running():
        return [each for each in server.children() if each.status() != psutil.STATUS_ZOMBIE]

    wait_for(lambda: not running())
    os.mkfifo(tmp_path / "blocks")  # opening this log never returns
    with socket.socket(socket.AF_UNIX) as script:
        script.connect(address)
        script.sendall(json.dumps(index_job(tmp_path, "blocks")).encode() + b"\n")
        wait_for(running)
    wait_for(lambda: not running())

    host.communicate()
    assert not server.is_running() and not Path(address).exists()


def test_each_step_of_loading_works():
    """The process ignores their errors."""
    steps = "from clustory.pipeline.warming import STEPS; print(len([step() for step in STEPS]))"
    assert int(subprocess.check_output([sys.executable, "-c", steps])) > 0
