"""The settings for clustering, mapping and assessing the prepared matrix."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from clustory.limits import Linkage, Metric, check_tree_options
from clustory.settings.base import Count, Location, OneOrMore, Positive, Section
from clustory.settings.methods import MAPS, PARTITIONS, Method


def _known_map(name: str) -> str:
    if name not in MAPS:
        raise ValueError(f"should be one of {', '.join(MAPS)}")
    return name


K = Literal["auto"] | Annotated[OneOrMore[Annotated[int, Field(ge=2)]], Field(min_length=1)]
Power = Annotated[float, Field(ge=1, allow_inf_nan=False)]
Height = Annotated[float, Field(ge=0, allow_inf_nan=False)]
MapName = Annotated[str, AfterValidator(_known_map), Field(json_schema_extra={"enum": list(MAPS)})]


class KMeans(Section):
    """How k-means is run."""

    k: K | None = None
    """Overrides `k` for k-means."""
    restarts: Count = 20
    """Random starts, of which the best is kept."""
    refine: bool = True
    """Improve the best restart by a local search. `false` keeps it as it is."""


class Hierarchy(Section):
    """How the trees are built and cut."""

    k: K | None = None
    """Overrides `k` for the trees' cuts."""
    linkage: Annotated[OneOrMore[Linkage], Field(min_length=1)] = ["ward"]
    """How far apart two clusters are. Each linkage gives a tree; the heatmap shows the first."""
    metric: Metric | None = None
    """Overrides `distance` for the trees. Of these, `ward` and `centroid` take only `euclidean`."""
    p: Power | None = None
    """The power of the `minkowski` metric."""
    height: OneOrMore[Height] = []
    """Cut each tree at these heights as well."""

    @model_validator(mode="after")
    def _metric_fits(self) -> Self:
        for linkage in self.linkage:
            check_tree_options(linkage, self.metric or "euclidean", self.p)
        return self


class Tsne(Section):
    """How t-SNE maps are made."""

    perplexity: Annotated[
        OneOrMore[Annotated[float, Field(ge=1, le=1000)]], Field(min_length=1)
    ] = [30.0]
    """Roughly how many neighbours each point heeds. Each value gives a map."""


class Umap(Section):
    """How UMAP maps are made."""

    neighbours: Annotated[int, Field(ge=2, le=90)] = 15
    """How many neighbours each point heeds."""
    min_dist: Annotated[float, Field(ge=0, le=1)] = 0.1
    """How tightly points may pack."""


# Pydantic would search every frame for the source of these classes, which takes a second.
_NO_SOURCE = {"use_attribute_docstrings": False}


def _section_of(name: str, method: Method) -> type[Section]:
    fields: dict[str, Any] = {}
    for key, option in method.options.items():
        kind = OneOrMore[Count] if isinstance(option.default, int) else OneOrMore[Positive]
        fields[key] = (kind, Field([option.default], min_length=1, description=option.meaning))
    title = name.title().replace("_", "")
    return create_model(title, __base__=Section, __cls_kwargs__=_NO_SOURCE, **fields)


# A section for each partition, which runs if it is given, and for each map that lists options.
_SECTIONS: dict[str, Any] = {
    name: (_section_of(name, method) | None, None) for name, method in PARTITIONS.items()
} | {
    name: (section := _section_of(name, method), Field(default_factory=section))
    for name, method in MAPS.items()
    if method.options
}


class _Common(Section):
    metadata: Location | None = None
    """A second table of annotations, joined by observation id."""
    space: Literal["auto", "full"] | Count | Annotated[str, Field(pattern=r"^[^\d.-]")] = "auto"
    """All variables, so many components, or an entry of `obsm`. `auto` takes up to 50 if wide."""
    k: K = "auto"
    """The number of clusters. `auto` lets each method search, and recommends the best."""
    kmeans: KMeans = Field(default_factory=KMeans)
    hierarchy: Hierarchy = Field(default_factory=Hierarchy)
    embeddings: OneOrMore[MapName] = ["tsne"]
    """The maps to draw beside the PCA."""
    tsne: Tsne = Field(default_factory=Tsne)
    umap: Umap = Field(default_factory=Umap)
    resamples: Count | None = None
    """Bootstrap resamples for stability. By default 50, or 20 beyond 1,000 rows."""
    assign: Location | dict[str, Location] | None = None
    """A table of new observations, laid out like `path`, to place. With `tables`, one by name."""


if TYPE_CHECKING:  # a type checker cannot follow a class that is made at run time
    _WithMethods = _Common
else:
    _WithMethods = create_model(
        "WithMethods", __base__=_Common, __cls_kwargs__=_NO_SOURCE, **_SECTIONS
    )


class Analysing(_WithMethods):
    """What is done with the prepared matrix."""
