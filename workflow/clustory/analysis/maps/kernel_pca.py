"""Kernel PCA with a Gaussian kernel, through Nystroem's approximation."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.kernel_approximation import Nystroem

from clustory.analysis.maps.mapping import Layout, MapInputs, plane
from clustory.analysis.numerics.parallel import blocks, in_threads, sample_rows
from clustory.analysis.pca import principal_components
from clustory.records.base import Floats, Note

LANDMARKS = 1000
FITTED_ROWS = 10_000


def embed(inputs: MapInputs) -> Layout:
    """Map the observations by kernel PCA."""
    points, seed, notes = inputs.points, inputs.seed, []
    fitted = points[sample_rows(len(points), FITTED_ROWS, seed)]
    origin = fitted.mean(axis=0)
    fitted = fitted - origin
    squared = pdist(fitted[sample_rows(len(fitted), 500, seed)], "sqeuclidean")
    width = float(np.median(squared[squared > 0])) if squared.any() else 1.0
    features = Nystroem(
        gamma=1 / width, n_components=min(LANDMARKS, len(fitted)), random_state=seed
    )
    pca = principal_components(features.fit_transform(fitted), 2, inputs.threads)

    def place(rows: slice) -> Floats:
        return plane((features.transform(points[rows] - origin) - pca.mean) @ pca.loadings)

    if len(points) > LANDMARKS:
        text = f"Kernel PCA approximates its kernel through {LANDMARKS:,} random observations."
        notes.append(Note("approximated", text))
    placed = in_threads(place, blocks(len(points), 4096), inputs.threads, "kernel PCA")
    return Layout(np.vstack(placed), notes=notes)
