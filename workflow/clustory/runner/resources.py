"""The threads, memory and time that a rule asks Snakemake for."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustory.pipeline import costs
from clustory.pipeline.plan import Plan
from clustory.records.shape import Shape

UNREAD = Shape(2, 1, 2)


def load_shape(folder: Path) -> Shape:
    """UNREAD until the table has been read. Snakemake asks again before it starts a job."""
    try:
        return Shape(**json.loads((folder / "work/shape.json").read_bytes()))
    except (OSError, TypeError, ValueError):
        return UNREAD


@dataclass(frozen=True)
class Requests:
    """`kind` names a line of pipeline/costs.py."""

    results: Path
    plans: dict[str, Plan]
    cores: Callable[[], int | None]
    uses_cluster: Callable[[], bool]

    def threads(self, kind: str) -> Callable[[Any], int]:
        """For a rule's `threads`."""
        return lambda wildcards: self._needs(kind, wildcards).threads_among(self.cores())

    def others(self, kind: str) -> dict[str, Any]:
        """For a rule's `resources`. Each retry doubles the memory and the time."""
        return {
            "mem_mb": lambda w, attempt: self._mem_mb(kind, w, attempt),
            "runtime": lambda w, attempt: self._needs(kind, w).minutes * 2 ** (attempt - 1),
            "turns": lambda w: int(self.uses_cluster()),  # see workflow/setup.smk
        }

    def _mem_mb(self, kind: str, wildcards: Any, attempt: int) -> int:
        """Asking for more than `max_memory_gb` would leave the job pending."""
        most = 1000 * (self.plans[wildcards.dataset].max_memory_gb or math.inf)
        return int(min(self._needs(kind, wildcards).mem_mb * 2 ** (attempt - 1), most))

    def _needs(self, kind: str, wildcards: Any) -> costs.Needs:
        shape = load_shape(self.results / wildcards.dataset)
        return costs.needs(kind, shape, self.plans[wildcards.dataset])
