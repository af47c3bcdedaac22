"""How far to trust the clusters, what they mean, and where new rows fall."""

from clustory.analysis.space import analysed_points, search_points
from clustory.pipeline.plan import Distance, Shard
from clustory.reading.sources import Source
from clustory.records.answers import Clusterings
from clustory.records.assessment import Assigned, Description, Resample, Rules, Stability
from clustory.records.associations import Agreements, Associations, Permanova
from clustory.records.data import Annotations, Table
from clustory.records.model import Model
from clustory.records.prepared import Prepared
from clustory.records.quality import Quality
from clustory.records.structure import Neighbours, Pca
from clustory.settings import Reading


def _of_trees(distance: Distance) -> tuple[str | int, float | None, bool]:
    return distance.space, distance.p, distance.metric is None


def resample_shard(
    prepared: Prepared,
    pca: Pca,
    chosen: Clusterings,
    variant: Shard,
    space: str | int,
    tree_distance: Distance,
    resamples: int | None,
    seed: int,
    threads: int,
) -> list[Resample]:
    """Cluster some of the resamples."""
    from clustory.analysis.assessment.bootstrap import default_resamples, run_resamples, spaces_of

    spaces = spaces_of(prepared, pca.scores, space, *_of_trees(tree_distance))
    numbers = variant.share_of(resamples or default_resamples(len(prepared.ids)))
    return run_resamples(spaces, chosen, numbers, seed, threads)


def stability(
    prepared: Prepared,
    pca: Pca,
    chosen: Clusterings,
    resample_shards: list[list[Resample]],
    space: str | int,
    tree_distance: Distance,
    resamples: int | None,
    seed: int,
    threads: int,
) -> Stability:
    """Measure the clusters' stability."""
    from clustory.analysis.assessment import bootstrap as stability

    spaces = stability.spaces_of(prepared, pca.scores, space, *_of_trees(tree_distance))
    count = resamples or stability.default_resamples(len(prepared.ids))
    done = [resample for shard in resample_shards for resample in shard]
    return stability.assess_stability(spaces, chosen, count, seed, threads, done)


def description(
    table: Table,
    quality: Quality,
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    clusterings: Clusterings,
    space: str | int,
    threads: int,
) -> Description:
    """Describe the clusters."""
    from clustory.analysis.assessment.description import describe
    from clustory.analysis.assessment.marker_values import MarkerValues

    points = analysed_points(prepared.points, pca.scores, space)
    searched, amounts = search_points(points, pca.scores), MarkerValues(table, prepared)
    return describe(clusterings, amounts, quality, points, searched, neighbours, threads)


def rules(
    table: Table,
    prepared: Prepared,
    chosen: Clusterings,
    description: Description,
    reading: Reading,
    threads: int,
) -> Rules:
    """Find a short rule for each cluster."""
    from clustory.analysis.assessment.rules import find_rules
    from clustory.reading.missing_codes import codes_for_missing

    labels, markers = chosen.selected.labels, description.profiles.markers
    codes = codes_for_missing(table, reading)
    return find_rules(table, prepared.rows, labels, markers, codes, threads)


def associations(
    prepared: Prepared, pca: Pca, annotations: Annotations, clusterings: Clusterings, seed: int
) -> Associations:
    """Compare the partitions and the annotations."""
    from clustory.analysis.assessment.annotation_tests import associate
    from clustory.analysis.assessment.confounding import testable_after

    recommended = clusterings.selected.name
    columns, partitions = annotations.columns, clusterings.partitions
    tested = testable_after(columns, prepared.removed)
    return associate(partitions, recommended, pca.scores, tested, seed, pca.axis)


def agreement(
    clusterings: Clusterings, annotations: Annotations, associations: Associations
) -> Agreements:
    """Compare the groupings."""
    from clustory.analysis.agreement import compare_groupings

    return compare_groupings(clusterings, annotations.columns, associations.tests)


def permanova(prepared: Prepared, pca: Pca, annotations: Annotations, seed: int) -> list[Permanova]:
    """Test the annotations against the distances."""
    from clustory.analysis.assessment import permanova
    from clustory.analysis.assessment.confounding import testable_after

    tested = testable_after(annotations.columns, prepared.removed)
    return permanova.permanova(prepared, pca, tested, seed)


def model(
    table: Table,
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    clusterings: Clusterings,
    reading: Reading,
    space: str | int,
    threads: int,
) -> Model:
    """Gather what placing new observations takes."""
    from clustory.analysis.assessment.placement import fit_model
    from clustory.reading.template import template_of

    chosen, names = clusterings.selected, clusterings.names
    template = template_of(table, reading, [each.name for each in prepared.removed])
    return fit_model(
        template, prepared, pca, space, chosen, names, neighbours, threads, clusterings.unlabelled
    )


def assigned(
    model: Model, new_rows: Source, removing_sample_sheet: Source | None, threads: int
) -> Assigned:
    """Place the new observations."""
    from clustory.pipeline.new_rows import place_new_rows

    given = Reading(path=new_rows.path)
    return place_new_rows(model, given, new_rows.data, removing_sample_sheet, threads)[1]
