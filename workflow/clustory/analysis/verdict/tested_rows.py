"""The rows that the tests see: a sample in a fixed order, without copies, replicates or ties."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.pca import leading_scores
from clustory.analysis.verdict.replicates import without_replicates
from clustory.analysis.verdict.ties import jitter_ties, without_copies
from clustory.records.base import Floats, Ints

MAX_TESTED_ROWS = 8000  # the time for dense paths grows with its square
MAX_TESTED_VARIABLES = 100  # with more, components average out the steps of discrete values
TESTED_COMPONENTS = 50  # of such a table; the PCA of a run has this many


@dataclass(frozen=True)
class Tested:
    """The part of a table in which groups are sought."""

    points: Floats  # every row, in the coordinates tested
    rows: Ints  # the rows tested
    sample: Floats  # those rows with ties jittered, centred, and in units of `unit`
    unit: float
    copies: int  # the numbers of rows that were left out as such
    replicates: int


def ordered_sample(points: Floats, seed: int) -> Ints:
    """The positions of all rows or a sample, in an order that depends only on their values."""
    direction = np.random.default_rng(0).normal(size=points.shape[1])
    order = np.argsort(points @ direction, kind="stable")
    return np.random.default_rng(0).permutation(
        order[sample_rows(len(points), MAX_TESTED_ROWS, seed)]
    )


def choose_tested(
    points: Floats, seed: int, threads: int = 1, whole: Floats | None = None
) -> Tested:
    """The seed only draws the sample of a large table, so that a verdict does not hang on it.

    `whole` is the table with its categories, which must decide the order if `points` has ties.
    """
    if points.shape[1] > MAX_TESTED_VARIABLES:
        points = leading_scores(points, TESTED_COMPONENTS)
    sampled = ordered_sample(points if whole is None else whole, seed)
    distinct = sampled[without_copies(points[sampled])]
    sample = jitter_ties(points[distinct], np.random.default_rng(0))
    unit = float(sample.std()) or 1.0
    # Rounding removes the last bits, which depend on the order in which the table was summed.
    sample = (sample / unit).astype(np.float32).astype(float)
    kept = without_replicates(sample, threads)
    copies, replicates = len(sampled) - len(distinct), len(distinct) - len(kept)
    return Tested(points, distinct[kept], sample[kept], unit, copies, replicates)
