"""Sorting runs of numbers, against NumPy's stable sort."""

from itertools import pairwise

import numpy as np
import pytest

from clustory.analysis.numerics.sorting import sorted_within

KINDS = {
    "signed": lambda rng, count: rng.normal(size=count),
    "tied": lambda rng, count: rng.choice([-2.0, -1.0, 1.0, 3.0], count),
    "equal in single precision": lambda rng, count: 1e9 + rng.integers(20, size=count) / 7,
    "beyond its range": lambda rng, count: rng.normal(size=count) * 10.0 ** rng.choice([-60, 60]),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_each_run_is_sorted_as_numpy_sorts_it(kind, seed):
    rng = np.random.default_rng(seed)
    starts = np.cumsum([0, *rng.choice([0, 1, 2, 50, 700], 12)])
    values = KINDS[kind](rng, starts[-1])

    order, ordered = sorted_within(starts, values)

    expected = [a + np.argsort(values[a:b], kind="stable") for a, b in pairwise(starts)]
    assert np.array_equal(order, np.concatenate(expected))
    assert np.array_equal(ordered, values[order])
