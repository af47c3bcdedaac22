"""The settings that say which groups are described, and what they are called."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, StringConstraints

from clustory.settings.base import Answer, Count, OneOrMore, Section

ClusterName = Annotated[Answer, StringConstraints(min_length=1, max_length=200, pattern=r"\S")]


def _as_sets(value: Any) -> Any:
    """`[1, 4]` is one set of clusters."""
    if isinstance(value, list | tuple) and value and all(isinstance(each, int) for each in value):
        return [value]
    return [] if value is None else value


class Describing(Section):
    """What is described, drawn and exported. None of these changes the clustering."""

    use: str | None = None
    """What to describe instead: a level (`fine`, `level_4`), a partition or an annotation."""
    split: OneOrMore[Count] = []
    """Divide these clusters, as the next finer level does or else afresh."""
    merge: Annotated[list[list[Count]], BeforeValidator(_as_sets)] = []
    """Join these clusters, as in `[[1, 4]]`. Like `split`, it takes the numbers before any edit."""
    names: dict[Answer, ClusterName] = {}
    """Names for the clusters, by number (or by the annotation's level), as in `{1: B cells}`."""
    modules: Literal["auto"] | Count = "auto"
    """The number of clusters of variables. `auto` chooses from 2 to 10."""
