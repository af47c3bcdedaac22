"""The settings that say which groups are described, and what they are called."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, StringConstraints

from clustory.settings.base import Answer, Count, Names, OneOrMore, Section

ClusterName = Annotated[Answer, StringConstraints(min_length=1, max_length=200, pattern=r"\S")]


def _as_sets(value: Any) -> Any:
    """`[1, 4]` is one set of clusters."""
    if isinstance(value, list | tuple) and value and all(isinstance(each, int) for each in value):
        return [value]
    return [] if value is None else value


def _as_pairs(value: Any) -> Any:
    """`[1, B cells]` is one pair."""
    sides = value if isinstance(value, list | tuple) else [value]
    pairs = sides if all(isinstance(each, list | tuple) for each in sides) else [sides]
    if value is not None and any(len(pair) != 2 for pair in pairs):
        raise ValueError("should be pairs of clusters, such as [[1, 2], [1, 3]]")
    return [] if value is None else pairs


class SurvivalColumns(Section):
    """The time to an event, for Kaplan-Meier curves. Neither column is ever analysed."""

    time: str
    """The column of durations, up to the event or to the end of follow-up."""
    event: str
    """The column that says whether the event happened: 1 or 0, yes or no, dead or alive."""
    event_is: OneOrMore[Answer] = []
    """The values of `event` that mean it happened, if that is not plain. Others are censored."""


class Describing(Section):
    """What is described, drawn and exported."""

    use: str | None = None
    """What to describe instead: a level (`fine`, `level_4`), a partition or an annotation."""
    split: OneOrMore[Count] = []
    """Divide these clusters, as the next finer level does or else afresh."""
    merge: Annotated[list[list[Count]], BeforeValidator(_as_sets)] = []
    """Join these clusters, as in `[[1, 4]]`. Like `split`, it takes the numbers before any edit."""
    names: dict[Answer, ClusterName] = {}
    """Names for the clusters, by number (or by the annotation's level), as in `{1: B cells}`."""
    contrasts: Annotated[list[list[Answer]], BeforeValidator(_as_pairs)] = []
    """Pairs of clusters to compare with each other, by number or name, as in `[[1, 2]]`."""
    outcomes: Names = []
    """Columns whose rate or mean in each cluster leads the findings. They are never analysed."""
    survival: SurvivalColumns | None = None
    modules: Literal["auto"] | Count = "auto"
    """The number of clusters of variables. `auto` chooses from 2 to 10."""

    @property
    def outcome_columns(self) -> list[str]:
        """All that `outcomes` and `survival` name."""
        return self.outcomes + ([self.survival.time, self.survival.event] if self.survival else [])
