"""Every figure, by the job that draws it. The rules read this, so it imports no plotting."""

from dataclasses import dataclass
from pathlib import Path

CAPTIONS = Path(__file__).parent / "captions"


@dataclass(frozen=True)
class Entry:
    """One figure."""

    name: str  # of its function, its files and its caption
    module: str  # in plots/
    title: str
    section: str
    shows_variables: bool = False  # a precomputed matrix has none

    @property
    def caption_file(self) -> Path:
        """Its caption, in two paragraphs."""
        return CAPTIONS / f"{self.name}.rst"

    def caption(self) -> tuple[str, str]:
        """How to read it, and what not to conclude."""
        reading, caution = self.caption_file.read_text(encoding="utf-8").split("\n\n")
        return " ".join(reading.split()), " ".join(caution.split())


GROUPS = {
    "matrix": [
        Entry("heatmap_tree", "heatmaps", "Heatmap with both trees", "Heatmap and tree", True),
        Entry("dendrogram", "dendrogram", "The tree and its cut", "Heatmap and tree"),
        Entry("heatmap_kmeans", "heatmaps", "Heatmap by cluster", "Heatmap and tree", True),
        Entry("heatmap_raw", "heatmaps", "The table as read", "Data audit", True),
        Entry("heatmap_scaled", "heatmaps", "The table as analysed", "Data audit", True),
        Entry("quality", "quality", "Each observation's quality", "Sample quality", True),
        Entry(
            "correlations", "quality", "Correlation between observations", "Sample quality", True
        ),
    ],
    "clusters": [
        Entry("verdict", "evidence", "The search for a gap", "Clusters"),
        Entry("profiles", "profiles", "Cluster profiles", "Clusters", True),
        Entry("markers", "profiles", "Marker dot plot", "Clusters", True),
        Entry("stability", "stability", "Stability and confidence", "Clusters"),
        Entry("shapes", "stability", "Size, spread and shape", "Clusters"),
        Entry("wcss", "number_of_clusters", "The choice of k for k-means", "Clusters"),
        Entry("splits", "number_of_clusters", "Clusters as k grows", "Clusters"),
        Entry("agreement", "agreement", "Agreement matrix", "Agreement"),
        Entry("crosstab", "agreement", "Cross-table", "Agreement"),
        Entry("associations", "agreement", "Annotations", "Agreement"),
    ],
    "maps": [
        Entry("overview", "maps", "The main map", "Findings"),
        Entry("scree", "components", "Scree plots", "Components"),
        Entry("pca_scores", "components", "Scores on the leading axes", "Components"),
        Entry("biplot", "components", "Biplot", "Components", True),
        Entry("maps_by_cluster", "maps", "Maps by cluster", "Maps"),
        Entry("maps_by_annotation", "maps", "Maps by annotation", "Maps"),
        Entry("maps_by_recall", "maps", "Where each map is faithful", "Maps"),
    ],
    "assigned": [Entry("assigned", "components", "New observations", "Clusters")],
    "distances": [Entry("distances", "distances", "The distances", "Heatmap and tree")],
    "removal": [Entry("removal", "removal", "Before and after the removal", "Components")],
}

_ALWAYS = ("prepared", "annotations", "clusterings", "agreement", "associations")
# The records that each group's figures read, and so the inputs of its job.
READS = {
    "matrix": (*_ALWAYS, "table", "quality", "trees", "variable_tree"),
    "clusters": (*_ALWAYS, "k_search", "kmeans", "trees", "verdict", "stability", "description"),
    "maps": (*_ALWAYS, "pca", "maps", "own_maps"),
    "assigned": ("annotations", "clusterings", "pca", "assigned"),
    "distances": (*_ALWAYS, "trees"),
    "removal": (*_ALWAYS, "pca", "removal"),
}

FIGURES = {entry.name: entry for group in GROUPS.values() for entry in group}
