"""The settings that keep only some observations."""

from typing import Annotated

from pydantic import Field

from clustory.limits import MAX_NESTED_LEVELS
from clustory.settings.base import Answer, OneOrMore, Section

LEVEL_NAMES = ("coarse", "fine", *(f"level_{n + 1}" for n in range(MAX_NESTED_LEVELS)))
# Under `subset`, these stand for the parent's clusters, and not for annotations.
LEVELS = ("cluster", *LEVEL_NAMES)
# These describe a dataset's own rows and clusters, so its children do not start from them.
NOT_INHERITED = ("parent", "subset", "use", "split", "merge", "names", "contrasts", "assign")
# The other settings of figures name clusters, levels or variables, which a child may not have.
INHERITED_OF_FIGURES = ("width_mm", "formats")


class Subsetting(Section):
    """Which observations are analysed. The preparation is fitted to these alone."""

    parent: str | None = None
    """Another dataset, whose file, observations and settings this one starts from."""
    subset: dict[str, Annotated[OneOrMore[Answer], Field(min_length=1)]] = {}
    """Keep these observations, as in `{site: [gut]}` or, with a parent, `{cluster: [3, 5]}`."""
