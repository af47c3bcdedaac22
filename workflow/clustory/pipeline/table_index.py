"""Each table by its name, from a dataset's records, for the library and the workbook."""

from collections.abc import Callable
from typing import TypeVar

from clustory.pipeline import outcome_tables, tables
from clustory.pipeline.label_tables import label_summary, mislabelled
from clustory.pipeline.tables import Columns
from clustory.records.dataset import Records

Record = TypeVar("Record")

COLUMNS_OF: dict[str, Callable[[Records], Columns]] = {
    "matrix": lambda r: tables.matrix(r.prepared),
    "quality": lambda r: tables.quality(r.quality),
    "pca_variance": lambda r: tables.pca_variance(r.pca),
    "pca_loadings": lambda r: tables.pca_loadings(r.prepared, r.pca),
    "pca_scores": lambda r: tables.pca_scores(r.prepared, r.pca),
    "variable_clusters": lambda r: tables.variable_clusters(r.prepared, r.variable_tree, r.modules),
    "module_scores": lambda r: tables.module_scores(r.prepared, r.modules),
    "k_search": lambda r: tables.k_search(r.k_search),
    "kmeans": lambda r: tables.kmeans(r.kmeans),
    "kmeans_restarts": lambda r: tables.kmeans_restarts(r.kmeans),
    "clusters": lambda r: tables.clusters(r.prepared, r.clusterings),
    "levels": lambda r: tables.levels(r.prepared, r.clusterings),
    "borders": lambda r: tables.borders(r.borders),
    "stability": lambda r: tables.stability(r.clusterings, r.stability),
    "profiles": lambda r: tables.profiles(r.clusterings, r.description),
    "rules": lambda r: tables.rules(r.clusterings, r.rules),
    "cluster_summary": lambda r: tables.cluster_summary(r.prepared, r.clusterings, r.description),
    "associations": lambda r: tables.associations(r.associations, r.quality_links),
    "permanova": lambda r: tables.permanova(_made(r.permanova)),
    "agreement": lambda r: tables.agreement(r.agreement),
    "observations": lambda r: tables.observations(
        r.prepared, r.clusterings, r.description, r.stability, r.maps, r.own_maps
    ),
    "label_summary": lambda r: label_summary(r.clusterings, _made(r.judgement)),
    "mislabelled": lambda r: mislabelled(r.prepared, r.clusterings, _made(r.judgement)),
    "contributions": lambda r: tables.contributions(_made(r.contributions)),
    "contrasts": lambda r: outcome_tables.contrasts(_made(r.contrasts)),
    "outcomes": lambda r: outcome_tables.outcomes(r.clusterings, _made(r.outcomes)),
    "survival": lambda r: outcome_tables.survival(r.clusterings, _made(r.survival)),
    "assigned": lambda r: tables.assigned(r.clusterings, _made(r.assigned)),
}


def _made(record: Record | None) -> Record:
    assert record is not None
    return record
