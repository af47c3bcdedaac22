"""What the figures, the page and the workbook share of a dataset's results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import cycle, starmap, zip_longest
from typing import Any

import numpy as np

from clustory.analysis.agreement import name_among
from clustory.analysis.numerics.labels import sizes_of
from clustory.errors import UserError, listed, nearest
from clustory.figures.colouring import colour_annotations, colour_partitions
from clustory.figures.number_formats import with_share
from clustory.figures.palette import GREY, Categories, Colouring
from clustory.records.answers import Partition
from clustory.records.associations import LEVEL
from clustory.records.base import Floats, Ints
from clustory.records.data import Annotation
from clustory.records.dataset import Records
from clustory.records.outcomes import Estimates
from clustory.records.structure import Map, Tree
from clustory.settings.figures import Figures
from clustory.settings.methods import NEIGHBOUR_MAPS

STABLE, SHAKY = 0.75, 0.6  # Hennig's limits for a cluster's mean Jaccard
MIN_VARIANCE_FOR_MAIN_PCA = 0.7
MIN_ROWS_FOR_OTHER_MAIN_MAP = 50
MIN_ROWS_FOR_NEIGHBOUR_MAPS = 30
MATCHING_RAND = 0.7  # from here on, a grouping is much the same as the clusters
MAX_LEVELS_PER_ROW = 0.9  # an annotation with more names the rows, and does not group them
TABLE_COLOURS = ("#222222", "#b08d57", "#7b6fb0", "#8c2d4f", "#1b7f79", "#e7ba52")
MARKER_UNITS = {
    "each table's": "in their own table's units, scaled by observation where that table was",
    "original": "in original units",
    "median total": "after scaling each observation to the median total",
    "standardised": "after standardising each observation",
}


class View(Records):
    """The records, with the choices of what to show and in which colours."""

    def __init__(self, fetch: Callable[[str], Any], settings: Figures) -> None:
        super().__init__(fetch)
        self.settings = settings

    @property
    def selected(self) -> Partition:
        """The partition that the report describes."""
        return self.clusterings.selected

    @cached_property
    def partitions(self) -> list[Partition]:
        """The recommended one, then the others by how close their number of clusters is to it."""
        chosen, k = self.selected, self.selected.k
        return sorted(self.clusterings.comparable, key=lambda p: (p is not chosen, abs(p.k - k)))

    @property
    def main_kmeans(self) -> Partition:
        """The k-means fit whose k is nearest to the recommended one."""
        return next(p for p in self.partitions if p.method == "kmeans")

    def cuts_of(self, tree: Tree) -> list[Partition]:
        """The partitions that cut this tree, the nearest to the recommended k first."""
        cuts = (p for p in self.clusterings.partitions if p.method == "tree")
        own = (cut for cut in cuts if cut.options["linkage"] == tree.linkage)
        return sorted(own, key=lambda cut: abs(cut.k - self.selected.k))

    @cached_property
    def drawn_maps(self) -> list[Map]:
        """Our maps, but those made from neighbours only with enough rows."""
        too_few = len(self.pca.scores) < MIN_ROWS_FOR_NEIGHBOUR_MAPS
        return [m for m in self.maps if not (too_few and m.name.startswith(NEIGHBOUR_MAPS))]

    @property
    def shown_maps(self) -> list[Map]:
        """Those of ours that are drawn, then the file's own."""
        return self.drawn_maps + self.own_maps.maps

    @cached_property
    def main_map(self) -> Map:
        """The PCA, whose distances can be read, unless it hides much that another map shows."""
        if (
            self.pca.proportion[:2].sum() >= MIN_VARIANCE_FOR_MAIN_PCA
            or len(self.pca.scores) < MIN_ROWS_FOR_OTHER_MAIN_MAP
        ):
            return self.maps[0]
        return max(self.maps, key=lambda each: float(np.nanmean(each.recall)))

    def axes_of(self, shown: Map) -> list[str]:
        """The map's two axis labels. The PCA's say how much of the variance they hold."""
        if shown.name != "pca":
            return shown.axes
        shares = zip(shown.axes, self.pca.proportion, strict=False)
        return [*starmap(with_share, shares), ""][:2]

    @cached_property
    def adjusted_rand(self) -> dict[str, float]:
        """Of the described clusters with each partition, by its name in tables/agreement.csv."""
        own = self.selected.name
        pairs = (each for each in self.agreement.pairs if own in (each.a, each.b))
        return {own: 1} | {x.b if x.a == own else x.a: x.adjusted_rand for x in pairs}

    def rand_with(self, annotation: str) -> float:
        """The adjusted Rand index of the described clusters with an annotation. NaN for numbers."""
        name = name_among(annotation, [each.name for each in self.clusterings.partitions])
        return self.adjusted_rand.get(name, np.nan)

    @cached_property
    def ranked_annotations(self) -> list[Annotation]:
        """Those that the recommended clusters follow most closely come first."""
        strength = {
            link.annotation: (
                link.p_adjusted < LEVEL,
                self.rand_with(link.annotation) >= MATCHING_RAND,
                link.effect,
            )
            for link in self.associations.tests
            if link.target == self.selected.name and np.isfinite(link.effect)
        }
        columns = self.annotations.columns
        return sorted(columns, key=lambda each: strength.get(each.name, ()), reverse=True)

    @cached_property
    def shown_annotations(self) -> list[Annotation]:
        """The ranked annotations, but not that of `use`, or one that groups no rows."""
        described = self.clusterings.annotation
        return [a for a in self.ranked_annotations if a.name != described and _groups_rows(a)]

    def jaccard_of(self, partition: Partition) -> Floats:
        """Each cluster's stability. NaN for one member or for all, which cannot fall apart."""
        testable = (sizes_of(partition.labels) > 1) & (partition.k > 1)
        return np.where(testable, self.stability.jaccard[partition.name], np.nan)

    def clusters_left_out(self, shown: int) -> str:
        """A footnote for a figure that has room for only so many clusters, or an empty one."""
        return f"The {shown} largest of {self.selected.k:,} clusters." * (shown < self.selected.k)

    def markers(self, most: int, among: Ints | None = None) -> list[int]:
        """Each cluster's first marker, then each one's second, up to `most`. Tables take turns."""
        turns = []
        for ranked in self.description.profiles.by_table().values():
            if among is not None:
                ranked = ranked[np.isin(ranked, among)].reshape(len(ranked), -1)
            turns.append(dict.fromkeys(ranked[:, :most].T.ravel().tolist()))
        return [each for turn in zip_longest(*turns) for each in turn if each is not None][:most]

    def by_highest_cluster(self, markers: list[int]) -> list[int]:
        """These markers by table, and then in the order of the clusters where they are highest."""
        auc, owners = self.description.profiles.auc, self.description.profiles.owners
        markers = sorted(markers, key=lambda each: auc[:, each].argmax())
        return sorted(markers, key=lambda each: owners.index(owners[each])) if owners else markers

    @cached_property
    def table_colours(self) -> dict[str, str]:
        """With `tables`, the colour that marks each one's variables."""
        return dict(zip(self.prepared.parts, cycle(TABLE_COLOURS), strict=False))

    @cached_property
    def own_markers(self) -> dict[str, int | None]:
        """`markers.variables`, with their places in the profiles. Annotations have none."""
        variables = self.description.profiles.variables
        known = variables + [x.name for x in self.annotations.columns if x.amounts is not None]
        unread = {r.name.casefold(): r for r in self.table.roles if r.role != "measurement"}
        places = []
        for name in self.settings.markers.variables or []:
            if (role := unread.get(name.casefold())) and role.name not in known:
                raise UserError(
                    f"figures.markers.variables names '{name}', which was not read as an amount"
                    f" ({role.role}: {role.reason}). To draw a number without analysing it, move"
                    " it to `annotations`."
                )
            places.append(position_of(name, known, "markers.variables", "variable"))
        return {known[place]: place if place < len(variables) else None for place in places}

    @cached_property
    def leading_outcomes(self) -> list[Estimates]:
        """One estimate for each outcome. Of several levels, that which differs most."""
        found: dict[str, list[Estimates]] = {}
        for each in self.outcomes.estimates if self.outcomes else []:
            found.setdefault(each.outcome, []).append(each)
        leading = [max(levels, key=_spread) for levels in found.values()]
        if survival := self.survival:
            has_medians = np.isfinite(survival.median.estimate).all()
            leading.insert(0, survival.median if has_medians else survival.event_free)
        return leading

    @property
    def marker_units(self) -> str:
        """What the markers' numbers are, as a phrase."""
        return MARKER_UNITS[self.description.profiles.scale]

    @cached_property
    def clusters(self) -> Categories:
        """The recommended clusters' colours."""
        title = self.clusterings.annotation or "Cluster"
        return replace(self.colours_of(self.selected), title=title)

    def colours_of(self, partition: Partition) -> Categories:
        """A partition's colours, which are the same in every figure and in the page."""
        return self._partition_colours[partition.name]

    def annotation_colours(self, annotations: list[Annotation] | None = None) -> list[Colouring]:
        """The colours of these annotations, or of all the ranked ones."""
        wanted = self.ranked_annotations if annotations is None else annotations
        return [self._annotation_colours[each.name] for each in wanted]

    def colouring_named(self, name: str, setting: str) -> Colouring:
        """The colours that a setting names: `cluster`, `coarse`, an annotation and so on."""
        choices: dict[str, Colouring] = {
            **self._partition_colours,
            **self._annotation_colours,
            **{level: self._level_colours(level) for level in self.clusterings.levels},
            "cluster": self.clusters,
        }
        known = list(reversed(choices))
        return choices[known[position_of(name, known, setting, "annotation or partition")]]

    def other_colourings(self, partitions: list[Partition]) -> list[Categories]:
        """The coarse and fine levels and then these partitions, each once, but not `clusters`."""
        found = {self.selected.name: self.clusters}
        for level, partition in self.clusterings.other_levels.items():
            if level in self.clusterings.main_levels:
                found.setdefault(partition.name, self._level_colours(level))
        for partition in partitions:
            found.setdefault(partition.name, self.colours_of(partition))
        return list(found.values())[1:]

    def _level_colours(self, level: str) -> Categories:
        partition = self.clusterings.levels[level]
        return replace(self.colours_of(partition), title=f"{level_title(level)}, k = {partition.k}")

    @cached_property
    def _partition_colours(self) -> dict[str, Categories]:
        taken = list(self.settings.colours.values())
        in_order = [self.selected, *self.clusterings.levels.values(), *self.partitions]
        in_order += self.clusterings.partitions
        distinct = list({each.name: each for each in in_order}.values())
        names, own = self.clusterings.distinct_names, self._own_colours[0]
        if unlabelled := self.clusterings.unlabelled:
            own = {unlabelled: GREY} | own
        return colour_partitions(distinct, names, own, taken)

    @cached_property
    def _annotation_colours(self) -> dict[str, Colouring]:
        # Those that figures show come first, and so get the most distinct colours.
        in_order = sorted(self.ranked_annotations, key=_groups_rows, reverse=True)
        taken = list(self.settings.colours.values())
        coloured = colour_annotations(in_order, self._own_colours[1], taken)
        described = self.clusterings.annotation
        return coloured | ({described: self.clusters} if described else {})

    @cached_property
    def _own_colours(self) -> tuple[dict[int, str], dict[str, str]]:
        """The user's colours by cluster number, and by level. A bare number is first a level."""
        of_clusters: dict[int, str] = {}
        of_levels = {}
        for name, colour in self.settings.colours.items():
            if numbers := self._clusters_called(name):
                of_clusters |= dict.fromkeys(numbers, colour)
                continue
            levels = [level for each in self.annotations.columns for level in each.levels or []]
            clusters = [f"cluster {number + 1}" for number in range(self.selected.k)]
            meant = f"cluster {name}" if name.isdecimal() and name not in levels else name
            place = position_of(meant, clusters + levels, "colours", "cluster or annotation level")
            if place < len(clusters):
                of_clusters[place + 1] = colour
            else:
                of_levels[levels[place - len(clusters)]] = colour
        return of_clusters, of_levels

    def _clusters_called(self, name: str) -> list[int]:
        found = self.clusterings
        named = [*enumerate(found.own_names, 1), *enumerate(found.annotation_levels, 1)]
        return [number for number, each in named if each.casefold() == name.casefold()]


def _spread(found: Estimates) -> float:
    return float(np.nansum(found.n * (found.estimate - found.estimate[-1]) ** 2))


def level_title(name: str) -> str:
    """As "Coarse" for `coarse`, and "Level 4" for `level_4`."""
    return name.replace("_", " ").capitalize()


def position_of(name: str, known: Sequence[str], setting: str, kind: str) -> int:
    """Where a name from the `figures` settings is among the known ones, in any letter case."""
    if name in known:
        return known.index(name)
    for place, each in enumerate(known):
        if each.casefold() == name.casefold():
            return place
    guess = nearest(name, known)
    advice = f"Did you mean '{guess}'?" if guess else f"Choose from {listed(known, 12)}."
    raise UserError(f"figures.{setting} names '{name}', but there is no such {kind}. {advice}")


def _groups_rows(annotation: Annotation) -> bool:
    """Neither the same in every row, nor text that names the rows."""
    values = annotation.values
    if (values == values[0]).all():
        return False
    known = values[values >= 0] if annotation.levels else []
    return len(np.unique(known)) <= max(1, MAX_LEVELS_PER_ROW * len(known))
