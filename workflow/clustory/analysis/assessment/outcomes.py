"""Each outcome's rate or mean in each cluster."""

import numpy as np
import scipy

from clustory.records.answers import Partition
from clustory.records.associations import Associations
from clustory.records.base import Floats, Ints
from clustory.records.data import Annotations
from clustory.records.outcomes import Estimates, Outcomes

Z = 1.959963984540054  # for 95% intervals


def estimate_outcomes(
    annotations: Annotations, selected: Partition, tested: Associations
) -> Outcomes:
    """Missing values are left out. Each p is that of the outcome's test as an annotation."""
    columns = {each.name: each for each in annotations.columns}
    p_of = {each.annotation: each.p for each in tested.tests if each.target == selected.name}
    members = [selected.labels == number + 1 for number in range(selected.k)]
    found = []
    for name, titles in annotations.outcomes.items():
        values, levels, p = columns[name].values, columns[name].levels, p_of.get(name, np.nan)
        known = values >= 0 if levels else np.isfinite(values)
        groups = [*(values[known & each] for each in members), values[known]]
        n = np.array([len(group) for group in groups])
        if not levels:
            means = np.transpose([mean_with_interval(group) for group in groups])
            found.append(Estimates(name, "", "mean", f"mean {name}", p, n, *means))
            continue
        for code, title in titles.items():
            rates = rates_with_intervals(np.array([np.sum(each == code) for each in groups]), n)
            found.append(Estimates(name, levels[code], "rate", title, p, n, *rates))
    return Outcomes(found)


def mean_with_interval(values: Floats) -> tuple[float, float, float]:
    """By Student's t. One value has no interval."""
    if len(values) < 2:
        return values[0] if len(values) else np.nan, np.nan, np.nan
    reach = scipy.special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5
    return values.mean(), values.mean() - reach, values.mean() + reach


def rates_with_intervals(counts: Ints, n: Ints) -> tuple[Floats, Floats, Floats]:
    """By Wilson's score, which also holds near 0 and 1."""
    with np.errstate(invalid="ignore"):
        rate = counts / n
    centre, reach = counts + Z**2 / 2, Z * np.sqrt(counts * (1 - rate) + Z**2 / 4)
    low, high = (centre - reach) / (n + Z**2), (centre + reach) / (n + Z**2)
    return rate, low.clip(0, rate), high.clip(rate, 1)
