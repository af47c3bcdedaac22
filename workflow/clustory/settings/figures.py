"""The settings for how figures look. Changing one redraws, and computes nothing again."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from clustory.settings.base import Count, Names, OneOrMore, Section


def _as_hex(colour: Any) -> str:
    from PIL import ImageColor

    try:
        return "#" + bytes(ImageColor.getrgb(colour.strip())[:3]).hex()
    except (ValueError, AttributeError):
        raise ValueError('should be a colour in quotes, such as "#d55e00" or "teal"') from None


def _two_components(numbers: list[int]) -> list[int]:
    if len(numbers) != 2:
        raise ValueError("should be two different components, such as [1, 3]")
    return numbers


Colour = Annotated[str, BeforeValidator(_as_hex)]


class PcaScores(Section):
    """The choices for the figure `pca_scores`."""

    colour: str = "cluster"
    """What colours the points: `cluster`, a level such as `fine`, a partition or an annotation."""
    shape: str | None = None
    """What gives the points their shapes: any of those that has at most 8 levels."""
    components: Annotated[OneOrMore[Count], AfterValidator(_two_components)] = [1, 2]
    """The two components, across and up."""


class Heatmap(Section):
    """The choices for the figures `heatmap_tree` and `heatmap_kmeans`."""

    variables: Annotated[Names, Field(min_length=1, max_length=200)] | None = None
    """Show only these variables, up to 200, in this order and each with its name."""
    tracks: Names | None = None
    """The strips above the heatmap: `cluster`, levels such as `fine`, partitions or annotations."""


class Markers(Section):
    """The choices for the figures `markers` and `marker_maps`."""

    variables: Annotated[Names, Field(min_length=1, max_length=60)] | None = None
    """Draw these in the dot plot and on the map: up to 60 variables, analysed or not."""


class Figures(Section):
    """How the figures look. Changing one of these only redraws them."""

    width_mm: Annotated[float, Field(ge=80, le=500)] = 183
    """The width of every figure but `summary`, from 80 to 500. Text keeps its size at any width."""
    formats: OneOrMore[Literal["png", "pdf", "svg"]] = ["png", "pdf"]
    """The files of each figure. The PNG is always written, because the report shows it."""
    colours: dict[str, Colour] = {}
    """Your own colours for levels and clusters, as in `{treated: "#d55e00", cluster 2: teal}`."""
    pca_scores: PcaScores = Field(default_factory=PcaScores)
    heatmap: Heatmap = Field(default_factory=Heatmap)
    markers: Markers = Field(default_factory=Markers)
