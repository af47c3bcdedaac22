"""The files of a whole run, as paths from the dataset's folder."""

from collections.abc import Iterable

from clustory.pipeline.plan import Plan

TABLES = [
    *("quality", "pca_variance", "pca_loadings", "pca_scores", "variable_clusters"),
    *("module_scores", "k_search", "kmeans", "kmeans_restarts", "clusters", "stability"),
    *("profiles", "rules", "cluster_summary", "associations", "agreement"),
    *("levels", "borders", "observations", "labelled"),
]
TABLES_ON_REQUEST = ["matrix", "permanova"]
DOCUMENTS = ["verdict.json", "provenance.json", "model.clustory", "results.xlsx", "findings.txt"]


def table_names(plan: Plan) -> list[str]:
    """The tables of a whole run."""
    names = [*TABLES, *(f"tree_{linkage}" for linkage in plan.linkages), *plan.map_runs]
    names += ["permanova"] if plan.has_permanova else []
    names += ["label_summary", "mislabelled"] if plan.judges_labels else []
    names += ["contributions"] if plan.dataset.tables else []
    names += filter(plan.setting, ["contrasts", "outcomes", "survival"])
    return [*names, "assigned"] if plan.new_rows else names


def figure_paths(plan: Plan, figures: Iterable[str]) -> list[str]:
    """Each of these figures, in each format."""
    return [f"figures/{name}.{suffix}" for name in figures for suffix in plan.figure_formats]


def named_workbook(dataset: str) -> str:
    """The copy of results.xlsx that pages link to. A browser keeps a local file's own name."""
    return f"tables/{dataset}_results.xlsx"


def published(plan: Plan, figures: Iterable[str], dataset: str) -> list[str]:
    """All that a run makes for people, with these figures and under this name."""
    tables = [f"tables/{name}.csv" for name in table_names(plan)]
    return [
        *tables,
        *figure_paths(plan, figures),
        *DOCUMENTS,
        named_workbook(dataset),
        "report.html",
    ]
