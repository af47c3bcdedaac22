"""The processors and memory that this process may use, in a container or a Slurm job too."""

import atexit
import ctypes
import gc
import math
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from threadpoolctl import ThreadpoolController

OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
# Set in a cluster job that we sized for one stage. Its own limit says nothing of the other stages.
SIZED_JOB = "CLUSTORY_SIZED_JOB"
# A library's own threads change the last bits of a sum, so we divide the work ourselves.
ONE_LIBRARY_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def tune_memory() -> None:
    """For our own processes, in which the defaults would take a third of a short one's time.

    Python would collect garbage often, and again at the exit. glibc would return each temporary
    array to the system, and fault its pages in again.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, size in {M_MMAP_THRESHOLD: 2**25, M_TRIM_THRESHOLD: 2**26}.items():
            ctypes.CDLL(None).mallopt(option, size)
    gc.set_threshold(100_000, 100)
    gc.enable()
    atexit.register(gc.freeze)


_limiting, _limits = threading.Lock(), ExitStack()
_limited_calls = 0
started_with_one_thread = False  # every library, so that none has to be looked for and limited


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep the libraries that are loaded to one thread each, and then restore the caller's limits.

    BLAS has one limit for the process, so of calls from several threads the first sets it and the
    last restores it. OpenMP has one for each thread.
    """
    global _limited_calls
    if started_with_one_thread:
        yield
        return
    libraries = ThreadpoolController()
    with _limiting:
        if not _limited_calls:
            _limits.enter_context(libraries.select(user_api="blas").limit(limits=1))
        _limited_calls += 1
    try:
        with libraries.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _limiting:
            _limited_calls -= 1
            if not _limited_calls:
                _limits.close()


def usable_cores() -> int:
    """How many processors can be kept busy."""
    cores = [os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):  # macOS has none
        cores.append(len(os.sched_getaffinity(0)))
    for folder in _cgroups("cpu"):
        quota = _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(quota) == 2:
            cores.append(math.ceil(quota[0] / quota[1]))
    return min(filter(None, [*cores, _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")]))


def usable_memory_gb() -> float:
    """How much memory a stage can have."""
    sizes: list[int] = [psutil.virtual_memory().total]
    if SIZED_JOB not in os.environ:
        for folder in _cgroups("memory"):
            sizes += _numbers(folder, "memory.max", "memory.limit_in_bytes")
        mebibytes = _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * _slurm("CPUS_ON_NODE")
        sizes.append(mebibytes * 2**20)
    return min(filter(None, sizes)) / 1e9


def _slurm(name: str) -> int:
    """0 outside a job, and where the job has no such limit."""
    value = os.getenv(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in version 1 or 2."""
    for line in _text(OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (CGROUP_ROOT / controllers / group for group in (own, *own.parents))


def _numbers(folder: Path, *files: str) -> list[int]:
    """No limit is written as `max` or -1, and gives no number."""
    words = (word for file in files for word in _text(folder / file).split())
    return [int(word) for word in words if word.isdecimal()]


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
