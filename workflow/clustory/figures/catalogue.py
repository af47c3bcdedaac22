"""Every figure. The Snakefile reads this, so it imports no plotting library.

A figure is a function `name(figure, view)` in a module of plots/, and a line in FIGURES. Its
docstring has three paragraphs: a summary, how to read it, and what not to conclude. The last two
are its caption.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from clustory.settings import Dataset

if TYPE_CHECKING:
    from clustory.figures.view import View

# The parts of the page, in its order. Each shows its figures in the order of FIGURES.
Section = Literal[
    "Findings",
    "Clusters",
    "New observations",
    "Evidence for groups",
    "Levels",
    "Cluster stability",
    "Cluster profiles",
    "Outcomes",
    "Annotations",
    "k-means",
    "Heatmap and tree",
    "Agreement",
    "Components",
    "Maps",
    "Sample quality",
    "Data audit",
]


@dataclass(frozen=True)
class Entry:
    """One figure."""

    name: str  # of its function and its files
    module: str  # in plots/
    title: str
    section: Section
    shows_variables: bool = False  # a precomputed matrix has none
    on_request: bool = False  # few readers need it, so it is neither in a run nor in the page
    drawn_if: Callable[[Dataset], object] = lambda dataset: True
    on_page_if: Callable[["View"], object] = lambda view: True  # false if it would add nothing

    @property
    def import_path(self) -> str:
        """The full name of its module."""
        return f"clustory.figures.plots.{self.module}"

    def caption(self) -> tuple[str, str]:
        """How to read it, and what not to conclude, as plain text."""
        _, *paragraphs = _docstrings(self.import_path)[self.name].split("\n\n")
        reading, caution, *_ = (" ".join(each.split()) for each in [*paragraphs, "", ""])
        return reading, caution


def figure_names(dataset: Dataset) -> list[str]:
    """The figures that a dataset with these settings gets."""
    return [name for name, x in FIGURES.items() if x.drawn_if(dataset) and not x.on_request]


@cache
def _docstrings(module: str) -> dict[str, str]:
    """By function. They are read from the source, since importing it would load matplotlib."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"The catalogue names {module}, which does not exist.")
    source = ast.parse(Path(spec.origin).read_bytes())
    functions = (node for node in source.body if isinstance(node, ast.FunctionDef))
    return {each.name: ast.get_docstring(each) or "" for each in functions}


def _has_profiles(view: "View") -> bool:
    """For counts, the dot plot shows the same markers."""
    return view.selected.k > 1 and bool(view.own_markers or not _has_dot_plot(view))


def _has_dot_plot(view: "View") -> bool:
    return bool(view.own_markers) or (view.selected.k > 1 and view.description.profiles.are_counts)


# fmt: off
FIGURES = {entry.name: entry for entry in [
    Entry("overview", "map_panels", "The main map", "Findings"),
    Entry("summary", "slide", "A summary to hand on", "Clusters"),
    Entry("verdict", "gap_histogram", "The search for a gap", "Evidence for groups",
          on_page_if=lambda view: view.verdict.evidence),
    Entry("profiles", "profile_grids", "Cluster profiles", "Cluster profiles", shows_variables=True,
          on_page_if=_has_profiles),
    Entry("markers", "profile_grids", "Marker dot plot", "Cluster profiles", shows_variables=True,
          on_page_if=_has_dot_plot),
    Entry("marker_maps", "profile_grids", "Your variables on the map", "Cluster profiles",
          shows_variables=True, drawn_if=lambda dataset: dataset.figures.markers.variables),
    Entry("levels", "level_trees", "The tree of levels", "Levels",
          on_page_if=lambda view: view.clusterings.other_levels),
    Entry("consensus", "level_trees", "Consensus matrices", "Cluster stability"),
    Entry("outcomes", "outcome_panels", "Outcomes", "Outcomes",
          drawn_if=lambda dataset: dataset.outcomes),
    Entry("survival", "outcome_panels", "Survival", "Outcomes",
          drawn_if=lambda dataset: dataset.survival),
    Entry("stability", "cluster_bars", "Stability and confidence", "Cluster stability"),
    Entry("shapes", "cluster_bars", "Size, spread and shape", "k-means", on_request=True),
    Entry("wcss", "number_of_clusters", "The choice of k for k-means", "k-means"),
    Entry("splits", "level_trees", "How the clusters split", "Levels", on_request=True),
    Entry("assigned", "components", "New observations", "New observations",
          drawn_if=lambda dataset: dataset.assign),
    Entry("dendrogram", "dendrogram", "The tree", "Heatmap and tree"),
    Entry("heatmap_tree", "heatmaps", "Heatmap with both trees", "Heatmap and tree",
          shows_variables=True),
    Entry("distances", "pair_heatmaps", "The distances", "Heatmap and tree",
          drawn_if=lambda dataset: dataset.distance != "euclidean",
          on_page_if=lambda view: view.pca.of_distances),
    Entry("heatmap_kmeans", "heatmaps", "Heatmap by cluster", "Cluster profiles",
          shows_variables=True, on_request=True),
    Entry("agreement", "agreement_grids", "Agreement matrix", "Agreement"),
    Entry("crosstab", "agreement_grids", "Cross-table", "Agreement", on_request=True),
    Entry("associations", "agreement_grids", "Annotations", "Annotations",
          on_page_if=lambda view: view.associations.tests),
    Entry("removal", "components", "Before and after the removal", "Components",
          drawn_if=lambda dataset: dataset.remove, on_page_if=lambda view: view.removal),
    Entry("scree", "components", "Scree plots", "Components"),
    Entry("pca_scores", "components", "Scores on the leading axes", "Components"),
    Entry("biplot", "components", "Biplot", "Components", shows_variables=True),
    Entry("maps_by_cluster", "map_panels", "Maps by cluster", "Maps",
          on_page_if=lambda view: len(view.shown_maps) > 1),
    Entry("maps_by_annotation", "map_panels", "Maps by annotation", "Annotations",
          on_page_if=lambda view: view.shown_annotations),
    Entry("maps_by_recall", "map_panels", "Where each map is faithful", "Maps", on_request=True),
    Entry("quality", "quality_points", "Each observation's quality", "Sample quality",
          shows_variables=True, on_page_if=lambda view: view.quality.checks),
    Entry("correlations", "quality_points", "Correlation between observations", "Sample quality",
          shows_variables=True, on_request=True),
    Entry("heatmap_raw", "heatmaps", "The table as read", "Data audit", shows_variables=True,
          on_request=True),
    Entry("heatmap_scaled", "heatmaps", "The table as analysed", "Data audit",
          shows_variables=True, on_request=True),
]}
# fmt: on
ON_REQUEST = [name for name, entry in FIGURES.items() if entry.on_request]
