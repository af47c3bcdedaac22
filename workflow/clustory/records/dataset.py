"""All of one dataset's records, by the name of the stage that makes each."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from clustory.records.answers import Clusterings, KSearch
from clustory.records.assessment import (
    Assigned,
    Contrast,
    Contribution,
    Description,
    Rules,
    Stability,
)
from clustory.records.associations import Agreements, Associations, Permanova, Removal
from clustory.records.data import Annotations, Table
from clustory.records.labels import Judgement
from clustory.records.outcomes import Outcomes, Survival
from clustory.records.prepared import Prepared
from clustory.records.provenance import Provenance
from clustory.records.quality import Quality, QualityLinks
from clustory.records.structure import KMeansFit, Map, Modules, OwnMaps, Pca, Tree, VariableTree
from clustory.records.verdict import Border, LevelBorders, Verdict


class Records:
    """Each record is fetched when it is first used: computed, or loaded from a job's inputs."""

    table: Table
    quality: Quality
    prepared: Prepared
    annotations: Annotations
    pca: Pca
    k_search: KSearch
    kmeans: list[KMeansFit]
    trees: list[Tree]
    variable_tree: VariableTree
    modules: Modules
    verdict: Verdict
    clusterings: Clusterings
    judgement: Judgement | None
    level_borders: LevelBorders
    borders: list[Border]
    stability: Stability
    agreement: Agreements
    associations: Associations
    permanova: list[Permanova] | None
    contributions: list[Contribution] | None
    removal: Removal | None
    quality_links: QualityLinks
    description: Description
    rules: Rules
    contrasts: list[Contrast] | None
    outcomes: Outcomes | None
    survival: Survival | None
    maps: list[Map]  # the PCA's first
    own_maps: OwnMaps
    assigned: Assigned | None
    provenance: Provenance

    def __init__(self, fetch: Callable[[str], Any]) -> None:
        self._fetch = fetch

    if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

        def __getattr__(self, name: str) -> Any:
            if name not in Records.__annotations__:
                raise AttributeError(name)
            setattr(self, name, self._fetch(name))
            return getattr(self, name)
