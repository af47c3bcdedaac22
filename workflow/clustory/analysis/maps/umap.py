"""UMAP, from umap-learn, on the shared neighbours."""

import warnings

import numpy as np

from clustory.analysis.maps.mapping import Layout, MapInputs, plane, starting_layout
from clustory.records.base import Note

MIN_ROWS = 4


def embed(inputs: MapInputs, neighbours: int = 15, min_dist: float = 0.1) -> Layout:
    """Map the observations by UMAP."""
    from umap import UMAP

    rows, notes = len(inputs.points), []
    if rows < MIN_ROWS:
        text = f"UMAP needs {MIN_ROWS} observations, so its map shows the PCA's plane."
        return Layout(plane(inputs.scores), notes=[Note("adjusted", text)])
    count = min(neighbours, max(3, rows // 2))
    if count < neighbours:
        text = f"UMAP's neighbours were lowered from {neighbours} to {count} for so small a table."
        notes.append(Note("adjusted", text))
    graph = inputs.at_least(count - 1)
    notes += graph.notes
    # umap-learn counts each row as its own first neighbour.
    indices = np.column_stack([np.arange(rows), graph.indices[:, : count - 1]])
    distances = np.pad(graph.distances[:, : count - 1], [(0, 0), (1, 0)])
    model = UMAP(
        n_neighbors=count,
        min_dist=min_dist,
        init=starting_layout(inputs).astype(np.float32),
        precomputed_knn=(indices, distances),
        force_approximation_algorithm=True,  # or small tables ignore the neighbours given
        random_state=inputs.seed,
        n_jobs=1,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*knn_search_index.*")
        points = model.fit_transform(np.array(inputs.points, np.float32))
    # UMAP scatters copies of a row, so each takes the place of the first.
    is_copy = inputs.neighbours.distances[:, 0] == 0
    first = np.minimum(np.arange(rows), np.where(is_copy, inputs.neighbours.indices[:, 0], rows))
    return Layout(points[first], f"{count} neighbours", notes)
