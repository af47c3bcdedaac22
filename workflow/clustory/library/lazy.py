"""One dataset's records, each computed when first used, by the calls that the scripts make."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, Generic, TypeVar

from clustory.analysis.agreement import compare_groupings
from clustory.analysis.assessment.contrasts import contrast_clusters
from clustory.analysis.assessment.contributions import measure_contributions
from clustory.analysis.assessment.outcomes import estimate_outcomes
from clustory.analysis.assessment.quality_links import link_quality
from clustory.analysis.assessment.selection import with_names
from clustory.analysis.assessment.survival import estimate_survival
from clustory.analysis.coordinates import leading_axes
from clustory.analysis.hierarchy.modules import find_modules
from clustory.analysis.hierarchy.variable_tree import cluster_variables
from clustory.analysis.maps import MapInputs, make_map
from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.figures.view import View
from clustory.pipeline import feasibility
from clustory.pipeline.new_rows import place_new_rows
from clustory.pipeline.plan import Plan
from clustory.pipeline.stages import assessment, data, partitions, structure
from clustory.records.answers import Clusterings, KSearch, Partition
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
from clustory.records.encoding import as_if_stored
from clustory.records.labels import Judgement
from clustory.records.model import Model
from clustory.records.outcomes import Outcomes, Survival
from clustory.records.prepared import Prepared
from clustory.records.provenance import Provenance
from clustory.records.quality import Quality, QualityLinks
from clustory.records.shape import Shape
from clustory.records.structure import (
    KMeansFit,
    Map,
    Modules,
    Neighbours,
    OwnMaps,
    Pca,
    Tree,
    VariableTree,
)
from clustory.records.verdict import Border, LevelBorders, Verdict

log = logging.getLogger("clustory")

Record = TypeVar("Record")
STAGES: dict[str, str] = {}  # what each does, by name, each after those that it needs


class stage(Generic[Record]):
    """A record that is computed once, and is then as a later job would load it."""

    def __init__(self, compute: Callable[["Analysis"], Record]) -> None:
        self.compute = compute
        STAGES[compute.__name__] = str(compute.__doc__).rstrip(".")

    def __get__(self, analysis: "Analysis", owner: type) -> Record:
        record = as_if_stored(self.compute(analysis))
        setattr(analysis, self.compute.__name__, record)
        return record


@dataclass
class Analysis:
    """What the rules are to Snakemake. A test holds the two to the same bytes."""

    plan: Plan
    threads: int = 1
    parent: "Analysis | None" = None

    def __post_init__(self) -> None:
        self.settings, self.seed = self.plan.dataset, self.plan.seed
        self.space = self.settings.space

    @cached_property
    def view(self) -> View:
        """The records, as the figures and the report take them."""
        return View(partial(getattr, self), self.settings.figures)

    @stage
    def table(self) -> Table:
        """Read the table."""
        feasibility.check_installed([self.plan])
        for source in self.plan.sources:
            feasibility.check_reading(source, self.plan)
        wanted = self.plan.inputs, self.plan.purpose, self.plan.selection
        sheet, parent = self.plan.reading_sample_sheet, self.parent
        table = data.read(
            *wanted, sheet, lambda name: parent and getattr(parent, name), self.threads
        )
        feasibility.check_analysis(Shape.of(table), self.plan)
        self._checksums = data.checksums(self.plan.sources)
        return table

    @stage
    def quality(self) -> Quality:
        """Measure each observation's quality."""
        return measure_quality(self.table)

    @stage
    def prepared(self) -> Prepared:
        """Fill, transform and scale."""
        sheet = self.plan.removing_sample_sheet
        return data.scale(self.table, self.plan.preparing, sheet, self.threads)

    @stage
    def annotations(self) -> Annotations:
        """Gather the annotations."""
        named = self.plan.used_labels, self.settings.outcomes, self.settings.survival
        return data.annotations(self.table, self.prepared, self.plan.sample_sheet, *named)

    @stage
    def provenance(self) -> Provenance:
        """Record the settings and the versions."""
        settings = self.plan.as_given
        return data.provenance(self.table, self.prepared, self._checksums, settings, self.seed)

    @stage
    def pca(self) -> Pca:
        """Find the principal components."""
        return leading_axes(self.prepared, self.plan.components, self.threads)

    @stage
    def modules(self) -> Modules:
        """Cluster the variables."""
        return find_modules(self.prepared.matrix, self.plan.modules_wanted)

    @stage
    def variable_tree(self) -> VariableTree:
        """Build the tree of the heatmaps' variables."""
        prepared = self.prepared
        return cluster_variables(prepared.matrix, self.pca, self.modules.labels, prepared.owners)

    @stage
    def verdict(self) -> Verdict:
        """Test for groups."""
        chosen = self.plan.chosen_by_clustering
        return partitions.verdict(
            self.prepared, self.pca, self.space, chosen, self.seed, self.threads
        )

    @stage
    def k_search(self) -> KSearch:
        """Compare numbers of clusters."""
        how = self.space, self.plan.searches_k, self.seed, self.threads
        return partitions.k_search(self.prepared, self.pca, self.verdict, *how)

    @stage
    def kmeans(self) -> list[KMeansFit]:
        """Run k-means."""
        ks, options = self.plan.sizes.kmeans or [self.k_search.best_k], self.settings.kmeans
        return partitions.kmeans(
            self.prepared, self.pca, ks, self.space, options, self.seed, self.threads
        )

    @stage
    def trees(self) -> list[Tree]:
        """Build the trees."""
        distance = self.plan.tree_distance
        return [
            structure.tree(self.prepared, self.pca, x, distance, self.threads)
            for x in self.plan.linkages
        ]

    @stage
    def cuts(self) -> list[Partition]:
        """Cut the trees."""
        ks = self.plan.sizes.trees or [self.k_search.best_k]
        return partitions.cut(self.trees, ks, self.settings.hierarchy.height)

    @stage
    def neighbours(self) -> Neighbours:
        """Find each observation's neighbours."""
        return structure.neighbours(self.prepared, self.pca, self.space, self.threads)

    @stage
    def candidates(self) -> Clusterings:
        """Compare partitions, and recommend one."""
        requested = [
            as_if_stored(
                partitions.partition(
                    self.prepared, self.pca, self.neighbours, run, self.space, self.seed
                )
            )
            for run in self.plan.partition_runs.values()
        ]
        found = self.verdict, self.kmeans, self.cuts, requested
        return partitions.candidates(
            self.prepared, self.pca, *found, self.space, self.plan.sizes, self.threads
        )

    @stage
    def selected(self) -> Clusterings:
        """Apply `use`, `split` and `merge`."""
        own, prepared, pca = self.settings, self.prepared, self.pca
        how = self.plan.sizes, self.space, self.seed, self.threads
        found = partitions.match_k(prepared, pca, self.trees, self.candidates, *how)
        if own.use:
            found = partitions.use(
                self.table, prepared, pca, self.annotations, found, own.use, self.space
            )
        if own.split or own.merge:
            found = partitions.edit(prepared, pca, found, own.split, own.merge, self.space)
        return partitions.match_k(prepared, pca, self.trees, found, *how)

    @stage
    def clusterings(self) -> Clusterings:
        """Name the clusters."""
        names = self.settings.names
        return with_names(self.selected, names) if names else self.selected

    @stage
    def maps(self) -> list[Map]:
        """Make the maps."""
        inputs, runs = self._map_inputs, self.plan.map_runs.values()
        others = [make_map(run.name, run.method, inputs, **run.options) for run in runs]
        return [make_map("pca", "pca", inputs), *others]

    @stage
    def own_maps(self) -> OwnMaps:
        """Measure the file's own maps."""
        return structure.own_maps(self.table, self.prepared, self._map_inputs)

    @stage
    def judgement(self) -> Judgement | None:
        """Judge the labels under `use`."""
        if not self.plan.judges_labels:
            return None
        found = self.neighbours, self.selected
        return assessment.judgement(self.prepared, self.pca, *found, self.space, self.threads)

    @stage
    def level_borders(self) -> LevelBorders:
        """Test the borders at each level."""
        return assessment.borders(self.prepared, self.pca, self.verdict, self.selected, self.seed)

    @stage
    def borders(self) -> list[Border]:
        """Take the borders of the described clusters."""
        return self.level_borders.by_partition[self.selected.selected.name]

    @stage
    def stability(self) -> Stability:
        """Measure the clusters' stability."""
        return assessment.stability(
            self.prepared, self.pca, self.selected, self.plan.resampling, self.threads
        )

    @stage
    def description(self) -> Description:
        """Describe the clusters."""
        found = self.table, self.quality, self.prepared, self.pca, self.neighbours, self.clusterings
        return assessment.description(*found, self.space, self.threads)

    @stage
    def rules(self) -> Rules:
        """Find a short rule for each cluster."""
        found = self.table, self.prepared, self.clusterings, self.description
        return assessment.rules(*found, self.plan.reading, self.threads)

    @stage
    def associations(self) -> Associations:
        """Test the annotations against the clusters."""
        return assessment.associations(
            self.table, self.prepared, self.pca, self.annotations, self.clusterings, self.seed
        )

    @stage
    def contrasts(self) -> list[Contrast] | None:
        """Compare pairs of clusters."""
        if not (pairs := self.settings.contrasts):
            return None
        return contrast_clusters(self.table, self.prepared, self.clusterings, pairs, self.threads)

    @stage
    def outcomes(self) -> Outcomes | None:
        """Estimate the outcomes."""
        if not self.settings.outcomes:
            return None
        return estimate_outcomes(self.annotations, self.clusterings.selected, self.associations)

    @stage
    def survival(self) -> Survival | None:
        """Estimate survival."""
        follow_up = self.annotations.follow_up
        return estimate_survival(follow_up, self.clusterings.selected.labels) if follow_up else None

    @stage
    def permanova(self) -> list[Permanova] | None:
        """Test the annotations against the distances."""
        return self.test_distances() if self.plan.has_permanova else None

    def test_distances(self) -> list[Permanova]:
        """PERMANOVA, whether or not a whole run has it."""
        found = self.annotations, self.associations
        return assessment.permanova(self.prepared, self.pca, *found, self.seed)

    @stage
    def quality_links(self) -> QualityLinks:
        """Test the results against the observations' quality."""
        found = self.prepared.rows, self.clusterings.selected, self.pca.scores
        return link_quality(self.table, self.quality, *found, self.seed, self.pca.axis)

    @stage
    def agreement(self) -> Agreements:
        """Compare the groupings by Rand's index."""
        tests = self.associations.tests
        return compare_groupings(self.clusterings, self.annotations.columns, tests)

    @stage
    def contributions(self) -> list[Contribution] | None:
        """Measure what each table adds."""
        if not self.settings.tables:
            return None
        return measure_contributions(self.prepared, self.selected.selected.labels, self.seed)

    @stage
    def removal(self) -> Removal | None:
        """Measure what `remove` changed."""
        if not self.plan.remove:
            return None
        found = self.table, self.prepared, self.neighbours, self.annotations
        return assessment.removal(*found, self.plan.preparing, self.threads)

    @stage
    def model(self) -> Model:
        """Gather what placing new observations takes."""
        found = self.table, self.prepared, self.pca, self.neighbours, self.clusterings
        return assessment.model(*found, self.plan.reading, self.space, self.threads)

    @stage
    def assigned(self) -> Assigned | None:
        """Place the new observations."""
        if not (new := self.plan.new_rows):
            return None
        return place_new_rows(self.model, new, self.plan.removing_sample_sheet, self.threads)[1]

    @property
    def _map_inputs(self) -> MapInputs:
        return structure.map_inputs(
            self.prepared, self.pca, self.neighbours, self.space, self.seed, self.threads
        )


def compute_all(analysis: Analysis, before: str | None = None) -> dict[str, Any]:
    """Every record by name, or those `before` one stage. Each stage is logged as it starts."""
    records: dict[str, Any] = {}
    for name in takewhile(lambda name: name != before, STAGES):
        if name not in vars(analysis):
            step = len(records) + 1, len(STAGES) + 1, STAGES[name]
            log.info("%d of %d steps: %s", *step, extra={"is_step": True})
        records[name] = getattr(analysis, name)
    return records
