"""How well each observation was measured, and whether that shapes the results."""

from dataclasses import dataclass, field

from clustory.records.associations import Association
from clustory.records.base import Floats, Ints, Note


@dataclass(frozen=True)
class Doubt:
    """An observation that may have been measured poorly, and why."""

    row: int  # of the table
    reason: str  # a clause, such as "5 of 122 variables detected, against a median of 118"


@dataclass(frozen=True)
class Quality:
    """Every observation of the table as read, whether or not it was analysed."""

    ids: list[str]
    variables: int  # how many are measured; categorical ones count only towards `missing_share`
    total: Floats
    detected: Ints  # values that are neither missing nor zero
    missing_share: Floats
    # Whether the variables are amounts of one kind. Only then can rows be ranked as they are.
    comparable: bool
    correlations: Floats | None  # between observations, by rank; only for a small table
    best_correlation: Floats  # with any other observation; NaN without `correlations`
    doubts: list[Doubt]  # the worst first
    notes: list[Note]
    # What the observations were judged by: "total", "number detected" and so on.
    checks: list[str] = field(default_factory=list)
    correlated_in: str = ""  # the variables behind `correlations`, as "all 12 variables"
    # With `tables`, the totals in each that has any, by its name. NaN for those who lack it.
    table_totals: dict[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class QualityLinks:
    """The measures of quality against the recommended clusters and the leading components."""

    associations: list[Association]
    notes: list[Note]  # a warning for each measure that they follow closely
