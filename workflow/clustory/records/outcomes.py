"""The outcomes of each cluster."""

from dataclasses import dataclass
from typing import Literal

from clustory.records.base import Floats, Ints


@dataclass(frozen=True)
class Estimates:
    """One statistic with its 95% interval: in each cluster, and last in all of them together."""

    outcome: str  # its column
    level: str  # whose share a rate is
    measure: Literal["rate", "mean", "median", "event-free"]
    title: str  # such as "left", "status = dead" or "mean spend"
    p: float  # of the test that the outcome is alike in all clusters; NaN if there is none
    n: Ints  # the observations that have a value
    estimate: Floats  # NaN where there is none
    low: Floats
    high: Floats

    @property
    def is_share(self) -> bool:
        """Whether it runs from 0 to 1."""
        return self.measure in ("rate", "event-free")


@dataclass(frozen=True)
class Outcomes:
    """Those under `outcomes`. One with over two levels has a rate for each."""

    estimates: list[Estimates]


@dataclass(frozen=True)
class Survival:
    """The time to an event. Both estimates have the log-rank test's p."""

    events: Ints  # by cluster
    expected: Floats  # if all had one hazard
    median: Estimates
    event_free: Estimates  # at the time `at`
    at: float
    chi_squared: float
    df: int
