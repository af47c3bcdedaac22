"""Which groups are described, under which names, and how well the user's own labels hold."""

from clustory.analysis.space import analysed_points
from clustory.records.answers import Clusterings
from clustory.records.data import Annotations, Table
from clustory.records.labels import Judgement
from clustory.records.prepared import Prepared
from clustory.records.structure import Neighbours, Pca


def chosen(
    table: Table,
    prepared: Prepared,
    pca: Pca,
    annotations: Annotations,
    compared: Clusterings,
    use: str,
    space: str | int,
) -> Clusterings:
    """Take what `use` names in place of the recommendation."""
    from clustory.analysis.assessment.selection import use_instead

    analysed = [*table.variables, *(each.name for each in table.categorical)]
    points = analysed_points(prepared.points, pca.scores, space)
    return use_instead(compared, use, annotations.columns, analysed, points)


def named(chosen: Clusterings, names: dict[str, str]) -> Clusterings:
    """Name the clusters."""
    from clustory.analysis.assessment.selection import with_names

    return with_names(chosen, names)


def judgement(
    prepared: Prepared,
    pca: Pca,
    neighbours: Neighbours,
    chosen: Clusterings,
    space: str | int,
    threads: int,
) -> Judgement:
    """Judge the labels by each observation's neighbours."""
    from clustory.analysis.assessment.label_checks import judge_labels

    points = analysed_points(prepared.points, pca.scores, space)
    labels = chosen.selected.labels
    return judge_labels(labels, chosen.unlabelled, points, neighbours, threads)
