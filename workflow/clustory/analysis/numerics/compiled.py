"""How every numba kernel is compiled: once, cached on disk, and free of the GIL."""

import atexit
import gc
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from clustory.logs import announce_compiling

OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # none is passed to another as a value
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},  # sums may vectorise; inf stays inf
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """The cache is beside the code, or the user's own, or else lasts as long as the process."""
    compile_lazily = numba.njit(cache=True, nogil=True, **OPTIONS)
    try:
        compiled: Callable[..., Any] = compile_lazily(function)
    except RuntimeError:  # numba found no folder to write in; umap-learn's kernels need one too
        folder = tempfile.mkdtemp(prefix="clustory-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        vars(numba.config)["CACHE_DIR"] = folder
        compiled = compile_lazily(function)
    return compiled


def subroutine(function: Callable[..., Any]) -> Any:
    """A function that only kernels call. With no way in from Python, it compiles sooner."""
    # Left as a call, it can round differently in the run that compiles it and in later ones.
    return register_jitable(forceinline=True, **OPTIONS)(function)


class _Compiling(event.Listener):
    """Hears only of what the cache lacks. Collecting garbage would take a tenth of that time."""

    _paused: object = None  # the details of the event that stopped the collector

    def on_start(self, started: event.Event) -> None:
        if str(started.data["dispatcher"].py_func.__module__).startswith("clustory."):
            announce_compiling()
            if gc.isenabled():
                self._paused = started.data
                gc.disable()

    def on_end(self, ended: event.Event) -> None:
        if ended.data is self._paused:
            gc.enable()


event.register("numba:compile", _Compiling())
