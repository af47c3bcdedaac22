import numpy as np
from pytest import approx

from clustory.calibration.populations import FAMILIES, two_groups
from clustory.calibration.rates import calibrate, false_borders


def test_planted_groups_are_as_far_apart_and_as_large_as_asked():
    values = two_groups(np.random.default_rng(0), 20_000, 4, separation=5, share=0.2)
    shift = values[:4000].mean(axis=0) - values[4000:].mean(axis=0)
    assert np.linalg.norm(shift) == approx(5, abs=0.1)


def test_the_tables_cover_every_family_and_show_power_at_wide_separations():
    rows = [line.strip("| ").split(" | ") for line in calibrate(1, threads=2).splitlines()]
    rates = {row[0]: row[1:] for row in reversed(rows)}
    assert sum(rate.endswith("100") for family in FAMILIES for rate in rates[family]) <= 3
    assert rates["500 x 4, 50% in one group"][-1] == "100 / 100"
    assert rates["24 x 2,000, 50% in one group"][::4] == ["0 / 0", "100 / 100"]


def test_the_cuts_between_slices_are_rarely_called_borders():
    claims = np.concatenate([false_borders("Gaussian", 100, 4, draw) for draw in range(10)])
    assert len(claims) >= 30 and claims.mean() <= 0.05
