"""The two least Gaussian independent components among the leading principal ones."""

import numpy as np
from sklearn.decomposition import FastICA

from clustory.analysis.maps.mapping import Layout, MapInputs, plane
from clustory.analysis.numerics.parallel import sample_rows
from clustory.records.base import Note

MAX_COMPONENTS = 10
ROWS_PER_COMPONENT = 10  # with fewer, each component just picks out one row
FITTED_ROWS = 50_000
MAX_STEPS = 1000
GAUSSIAN_LOG_COSH = 0.3746  # the mean of log cosh over a standard normal


def embed(inputs: MapInputs) -> Layout:
    """Map the observations by FastICA."""
    rows, notes = len(inputs.scores), []
    leading = inputs.scores[:, : min(MAX_COMPONENTS, max(2, rows // ROWS_PER_COMPONENT))]
    white = leading / leading.std(axis=0)
    model = FastICA(whiten=False, max_iter=MAX_STEPS, random_state=inputs.seed)
    sources = model.fit(white[sample_rows(rows, FITTED_ROWS, inputs.seed)]).transform(white)
    if model.n_iter_ >= MAX_STEPS:
        text = "ICA did not converge, as happens when some components are close to bell-shaped."
        notes.append(Note("warning", text))
    log_cosh = np.logaddexp(sources, -sources).mean(axis=0) - np.log(2)
    chosen = sources[:, np.argsort(-np.abs(log_cosh - GAUSSIAN_LOG_COSH), kind="stable")[:2]]
    return Layout(plane(chosen * np.where((chosen**3).sum(axis=0) < 0, -1, 1)), notes=notes)
