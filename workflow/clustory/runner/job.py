"""What every script calls. It imports little, because another process may do the work."""

import logging
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, Protocol, TypedDict

from clustory.machine import ONE_LIBRARY_THREAD
from clustory.runner import preloading


class Snakemake(Protocol):
    """The part of Snakemake's script object that we use."""

    output: Sequence[str]
    params: Sequence[Any]
    wildcards: Mapping[str, str]
    resources: Mapping[str, Any]
    log: Sequence[str]
    threads: int
    rule: str


class Job(TypedDict):
    """One run of a rule, in values that JSON can hold."""

    rule: str
    dataset: str | None  # None for the index
    stages: list[str]
    outputs: list[str]
    orders: Any  # the rule's one param
    log: str
    threads: int
    mem_mb: int


def run(*stages: str) -> NoReturn:
    """Run these of `STAGES`, save the rule's outputs, and end the process."""
    given: Snakemake = sys.modules["__main__"].snakemake
    job = Job(
        rule=given.rule,
        dataset=given.wildcards.get("dataset"),
        stages=list(stages),
        outputs=list(given.output),
        orders=given.params[0],
        log=given.log[0],
        threads=given.threads,
        mem_mb=given.resources["mem_mb"],
    )
    status = preloading.hand_over(job)
    if status is None:
        os.environ.update(ONE_LIBRARY_THREAD)  # before NumPy reads it
        from clustory.runner.working import work

        status = work(job)
    # Every file is closed, and unloading numba or matplotlib would take longer than a small job.
    logging.shutdown()
    os._exit(status)
