"""A script that runs in a fork of the preloader behaves as it would alone, and leaves nothing."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from clustory.library.lazy import STAGES
from clustory.runner import preloader

HOST = """
import json, os, sys
from clustory.runner.preloader import Preloader
Preloader().take_jobs()
print(json.dumps(dict(os.environ)), flush=True)
sys.stdin.read()
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def host():
    """Stands in for Snakemake's process."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOST], **pipes) as process:
        process.environment = json.loads(process.stdout.readline())
        yield process


@pytest.fixture
def start(host, tmp_path):
    def start_script(code, **changes):
        script = tmp_path / ".snakemake/scripts/step.py"
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(f"import os, sys, time  # job()\n{code}")
        environment = host.environment | changes
        return subprocess.Popen([sys.executable, script], cwd=tmp_path, env=environment)

    return start_script


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_script_runs_to_its_end_in_a_fork_or_with_no_listener_alone(host, start, tmp_path):
    code = "def f(): pass\nleft_open = open('parent', 'w')\nleft_open.write(str(os.getppid()))"
    (server,) = psutil.Process(host.pid).children()
    assert start(code).wait() == 0 and (tmp_path / "parent").read_text() == str(server.pid)
    assert start(code, **{preloader.ADDRESS: "/on another node"}).wait() == 0
    assert (tmp_path / "parent").read_text() == str(os.getpid())


@pytest.mark.parametrize("code", ["1 / 0", "sys.exit('why')", "os.kill(os.getpid(), 9)"])
def test_a_failure_of_the_fork_is_the_scripts(start, code):
    assert start(code).wait() == 1


def test_a_fork_ends_with_its_script_and_the_server_with_its_host(host, start, tmp_path):
    (server,) = psutil.Process(host.pid).children()
    script = start("open('started', 'w').close()\ntime.sleep(600)")
    wait_for((tmp_path / "started").exists)
    script.kill()
    script.wait()
    wait_for(lambda: all(each.status() == psutil.STATUS_ZOMBIE for each in server.children()))
    host.communicate()
    assert not server.is_running() and not Path(host.environment[preloader.ADDRESS]).exists()


def test_each_step_of_loading_works():
    """The process ignores their errors."""
    assert len(list(preloader._load_steps())) > len(STAGES)
