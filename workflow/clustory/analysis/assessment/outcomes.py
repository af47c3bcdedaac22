"""Each outcome's rate or mean in each cluster."""

import numpy as np
import scipy

from clustory.records.answers import Partition
from clustory.records.associations import Associations
from clustory.records.base import Flags, Floats
from clustory.records.data import Annotations
from clustory.records.outcomes import Estimates, Outcomes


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
            rates = np.transpose([rate_with_interval(group == code) for group in groups])
            found.append(Estimates(name, levels[code], "rate", title, p, n, *rates))
    return Outcomes(found)


def mean_with_interval(values: Floats) -> tuple[float, float, float]:
    """By Student's t. One value has no interval."""
    if len(values) < 2:
        return values[0] if len(values) else np.nan, np.nan, np.nan
    reach = scipy.special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5
    return values.mean(), values.mean() - reach, values.mean() + reach


def rate_with_interval(flags: Flags) -> tuple[float, float, float]:
    """By Wilson's score, which also holds near 0 and 1."""
    if not len(flags):
        return np.nan, np.nan, np.nan
    found = scipy.stats.binomtest(flags.sum(), len(flags))
    return found.statistic, *found.proportion_ci(method="wilson")
