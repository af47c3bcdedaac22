"""Each described cluster in a few words and numbers."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.labels import cross_table
from clustory.figures.number_formats import percent
from clustory.figures.view import SHAKY, STABLE, View
from clustory.records.associations import Association
from clustory.records.data import in_table
from clustory.wording import joined

MAX_MARKERS = 3
MAX_NUMBERS_LISTED = 12
LONGEST_NAME = 45
NOTABLE_EFFECT, CLOSE_EFFECT = 0.3, 0.7
MAJORITY, COMMON = 0.5, 0.2


@dataclass(frozen=True)
class Cluster:
    """What the report says of one cluster."""

    number: int
    name: str  # its number as text, if it has no other
    numbered: bool  # false for a level of an annotation, whose number means nothing to the reader
    colour: str
    size: int
    share: float
    jaccard: float
    silhouette: float
    outliers: int
    markers: str
    mostly: str  # its commonest levels of the annotation that the clusters follow, if any
    typical: list[str]

    @property
    def is_named(self) -> bool:
        """Whether `name` says more than its number does."""
        return not self.numbered or self.name != str(self.number)

    @property
    def heading(self) -> str:
        """Its name, after its number where that is shown too."""
        return f"{self.number} {self.name}" if self.numbered and self.is_named else self.name

    @property
    def quoted(self) -> str:
        """Its number, or its name in quotation marks, for a sentence."""
        return f"“{self.name}”" if self.is_named else self.name

    @property
    def stability(self) -> str:
        """stable, doubtful, shaky or untested."""
        if np.isnan(self.jaccard):
            return "untested"
        # Judged as printed, so that a 0.75 on the page is never called doubtful.
        shown = round(self.jaccard, 2)
        return "stable" if shown >= STABLE else "shaky" if shown < SHAKY else "doubtful"


def describe_clusters(results: View) -> list[Cluster]:
    """What the page says of each recommended cluster."""
    labels, described = results.selected.labels, results.description
    sizes = described.shapes.size
    silhouettes = np.bincount(labels, described.silhouette)[1:] / sizes
    outliers = np.bincount(labels, described.outlier)[1:]
    jaccard = results.jaccard_of(results.selected)
    mostly, names = _commonest_levels(results), results.clusterings.distinct_names
    return [
        Cluster(
            number=index + 1,
            name=names[index],
            numbered=not results.clusterings.annotation,
            colour=results.clusters.colours[index],
            size=int(size),
            share=float(size / len(labels)),
            jaccard=float(jaccard[index]),
            silhouette=float(silhouettes[index]),
            outliers=int(outliers[index]),
            markers=_markers(results, index),
            mostly=mostly.get(index, ""),
            typical=[results.prepared.ids[row] for row in described.typical[index][:3]],
        )
        for index, size in enumerate(sizes)
    ]


def links_to_clusters(results: View) -> list[Association]:
    """The annotations' tests against the recommended clusters, the most convincing first."""
    tests = [each for each in results.associations.tests if np.isfinite(each.p)]
    found = {each.annotation: each for each in tests if each.target == results.selected.name}
    return [found[each.name] for each in results.ranked_annotations if each.name in found]


def name_clusters(clusters: list[Cluster]) -> str:
    """Their numbers or names for a sentence, as in `1, 3 to 7 and “B cells”`."""
    runs: list[list[Cluster]] = []
    for each in clusters:
        last = runs[-1][-1] if runs else each
        if each.number == last.number + 1 and not (each.is_named or last.is_named):
            runs[-1].append(each)
        else:
            runs.append([each])
    words = [
        [f"{run[0].number} to {run[-1].number}"] if len(run) > 3 else [each.quoted for each in run]
        for run in runs
    ]
    return joined([word for some in words for word in some])


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 16]}…{name[-15:]}"


def _markers(results: View, cluster: int) -> str:
    profiles = results.description.profiles
    if not profiles.variables:
        return ""
    phrases = []
    for table in dict.fromkeys(profiles.owners or [""]):
        by_direction: dict[str, list[str]] = {}
        for variable in profiles.leading(cluster, MAX_MARKERS - bool(table), table):
            words = ("less often", "more often") if profiles.one_hot[variable] else ("low", "high")
            direction = words[bool(profiles.auc[cluster, variable] > 0.5)]
            name = profiles.variables[variable].removesuffix(in_table("", table))
            by_direction.setdefault(direction, []).append(_short(name))
        own = [f"{direction} {joined(names)}" for direction, names in by_direction.items()]
        phrases += [f"{', '.join(own)} in {table}"] if table and own else own
    return "; ".join(phrases) or "no single variable is specific to it"


def _commonest_levels(results: View) -> dict[int, str]:
    categorical = {each.name: each for each in results.annotations.columns if each.levels}
    link = next(
        (each for each in links_to_clusters(results) if each.annotation in categorical), None
    )
    if link is None or link.effect < NOTABLE_EFFECT:
        return {}
    annotation = categorical[link.annotation]
    assert annotation.levels is not None
    counts = cross_table(results.selected.labels, annotation.values.astype(np.int64) + 2)
    shares = counts[:, 1:] / counts.sum(axis=1, keepdims=True)  # the first column is the missing
    described = {}
    for cluster, row in enumerate(shares):
        common = [level for level in np.argsort(-row, kind="stable")[:2] if row[level] >= COMMON]
        if row[common].sum() > MAJORITY:
            levels = (
                f"{percent(row[level])} “{_short(annotation.levels[level])}”" for level in common
            )
            described[cluster] = f"{annotation.name}: {', '.join(levels)}"
    return described
