"""The rows from whose distances the principal coordinates of a large table are found."""

import numpy as np

from clustory.analysis.numerics import dissimilarities, matrices, moments
from clustory.analysis.numerics.parallel import blocks, in_threads
from clustory.analysis.numerics.row_order import shuffled_rows
from clustory.limits import LANDMARKS
from clustory.records.base import Floats, Ints

RANDOM_LANDMARKS = 3 * LANDMARKS // 4
MAX_CANDIDATES, ADDED_AT_ONCE = 10_000, 10
COVER = (
    4  # a row is as far as its fourth landmark, since fewer give a rare group too slight an axis
)


def choose_landmarks(
    rows: Floats, matrix: Floats, distance: str, categories: int, threads: int = 1
) -> Ints:
    """RANDOM_LANDMARKS random rows, then again and again those furthest from the ones so far.

    The same are chosen however the table is sorted. `rows`, `distance` and `categories` are as for
    `dissimilarities.between`. `matrix` holds the same rows as prepared, with no value missing.
    """

    def closest(some: Ints, others: Ints) -> Floats:
        landmarks = np.array(rows[others], float, order="F")

        def of_block(block: slice) -> Floats:
            apart = dissimilarities.between(rows[some[block]], landmarks, distance, categories)
            return np.partition(np.nan_to_num(apart), COVER)[:, :COVER].copy()

        parts = blocks(len(some), dissimilarities.BLOCK_ROWS)
        return np.vstack(in_threads(of_block, parts, threads, "landmarks"))

    # Three sums tell the rows apart as well as all columns do, and a table may have thousands.
    columns = moments.summary(matrix)
    weights = np.c_[columns.mean, columns.variance**0.5]
    lengths = matrices.squared_lengths(matrix, weights[:, 0])
    order = shuffled_rows(np.c_[matrix @ weights.astype(matrix.dtype), lengths])
    chosen, rest = np.split(order, [RANDOM_LANDMARKS])
    gaps = closest(rest, chosen)
    while len(chosen) < LANDMARKS:
        # Rounding hides the last bits, which depend on the columns' order and would decide ties.
        furthest = np.argsort(-gaps.max(axis=1).round(10), kind="stable")[:MAX_CANDIDATES]
        added, others = np.split(furthest, [ADDED_AT_ONCE])
        chosen, rest = np.r_[chosen, rest[added]], rest[others]
        gaps = np.sort(np.c_[gaps[others], closest(rest, chosen[-ADDED_AT_ONCE:])])[:, :COVER]
    return chosen
