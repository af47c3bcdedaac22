"""Ranks, with ties given their mean."""

import numpy as np

from clustory.records.base import Floats

MAD_TO_SD = 1.4826  # a normal population's standard deviation, in median absolute deviations


def mean_ranks(values: Floats) -> Floats:
    """Ranks from 1, as from scipy.stats.rankdata, which takes a job a second to import."""
    order = np.argsort(values)
    ordered = values[order]
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    ranks = np.empty(len(values))
    ranks[order] = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges))
    return ranks
