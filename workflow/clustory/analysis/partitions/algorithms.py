"""One function for each key of PARTITIONS in settings/methods.py, under the same name.

Each takes the inputs and the method's options, and gives a whole number for each row's cluster.
"""

import numpy as np
from sklearn import config_context
from sklearn.mixture import GaussianMixture

from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.labels import sizes_of
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.partitions import communities
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.pca import leading_scores
from clustory.records.base import Floats, Ints

MAX_COMPONENTS, ROWS_PER_COMPONENT = 10, 10  # of the space in which a mixture is fitted
MAX_FITTED_ROWS = 1500
RIDGE = 1e-3  # added to each variance, in units of the first component's
MAX_STEPS = 1000  # far more than EM needs, so that it does not stop with a warning


def leiden(inputs: PartitionInputs, resolution: float = 1) -> Ints:
    """Communities of the graph of nearest neighbours. A higher resolution gives smaller ones."""
    return communities.leiden(inputs.fuzzy_graph, resolution, inputs.seed)


def leiden_shared(inputs: PartitionInputs, resolution: float = 1) -> Ints:
    """Communities of the graph of shared neighbours."""
    return communities.leiden(inputs.shared_graph, resolution, inputs.seed)


def mixture(inputs: PartitionInputs, k: int = 2) -> Ints:
    """Each row's likeliest of k Gaussians in the leading components. BIC picks their covariance."""
    count = np.clip(len(inputs.points) // ROWS_PER_COMPONENT, 2, MAX_COMPONENTS)
    scores = np.asarray(leading_scores(inputs.points, int(count)), float)
    scores = scores / (scores[:, 0].std() or 1)
    fitted = scores[sample_rows(len(scores), MAX_FITTED_ROWS, inputs.seed)]
    start = quick_kmeans(fitted, k, inputs.seed, improve=False)[0]
    with config_context(assume_finite=True, skip_parameter_validation=True):  # of many small fits
        fits = [fit_mixture(fitted, start, covariance) for covariance in ("tied", "full")]
        return np.asarray(min(fits, key=lambda fit: fit.bic(fitted)).predict(scores))


def fit_mixture(points: Floats, start: Ints, covariance: str) -> GaussianMixture:
    """The mixture that EM reaches from the clusters `start`, which are numbered from 1."""
    groups = [points[start == cluster] for cluster in range(1, start.max() + 1)]
    shares = sizes_of(start) / len(start)
    spreads = np.array([np.atleast_2d(np.cov(group.T, bias=True)) for group in groups])
    if covariance == "tied":
        spreads = np.average(spreads, axis=0, weights=shares)
    model = GaussianMixture(
        len(groups),
        covariance_type=covariance,
        reg_covar=RIDGE,
        max_iter=MAX_STEPS,
        random_state=0,
        weights_init=shares,
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=np.linalg.inv(spreads + RIDGE * np.eye(points.shape[1])),
    )
    return model.fit(points)
