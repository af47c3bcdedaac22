"""Kaplan-Meier curves and the log-rank test. SciPy's compares only two groups."""

from dataclasses import dataclass

import numpy as np
import scipy

from clustory.records.base import Flags, Floats, Ints
from clustory.records.data import FollowUp
from clustory.records.outcomes import Estimates, Survival

Z = 1.959963984540054  # for 95% intervals


@dataclass(frozen=True)
class Curve:
    """One group's survival, from time 0 to its last observation."""

    times: Floats  # 0, then each time at which a member left
    bands: Floats  # from each time on: the estimate, and the low and high end of its 95% interval

    def at(self, time: float) -> Floats:
        """The three values at a time. They are unknown once all have left, unless by the event."""
        if time > self.times[-1] and self.bands[0, -1] != 0:
            return np.full(3, np.nan)
        return self.bands[:, np.searchsorted(self.times, time, "right") - 1]

    @property
    def median(self) -> Floats:
        """When each of the three first falls to a half; NaN if it never does."""
        reached = self.bands <= 0.5 + 1e-12
        return np.where(reached.any(axis=1), self.times[reached.argmax(axis=1)], np.nan)


def risk_table(times: Floats, happened: Flags, grid: Floats) -> tuple[Ints, Ints]:
    """How many are at risk at each time of a sorted grid, and how many have their event then."""
    events = np.sort(times[happened])
    at_risk = len(times) - np.searchsorted(np.sort(times), grid)
    return at_risk, np.searchsorted(events, grid, "right") - np.searchsorted(events, grid)


def kaplan_meier(times: Floats, happened: Flags) -> Curve:
    """With Greenwood's variance, and intervals on the log-log scale."""
    grid = np.unique(times)
    at_risk, events = risk_table(times, happened, grid)
    share = np.cumprod(1 - events / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(np.cumsum(events / at_risk / (at_risk - events))) / np.log(share)
        low, high = share ** np.exp(-Z * error), share ** np.exp(Z * error)
    # Before the first event there is no interval, and once none is left it has no upper end.
    bands = np.array([share, np.where(share > 0, low, 0), high])
    bands[1:, share == 1] = np.nan
    return Curve(np.r_[0, grid], np.c_[[1 if len(times) else np.nan, np.nan, np.nan], bands])


def groups_of(follow_up: FollowUp, labels: Ints) -> list[tuple[Floats, Flags]]:
    """Each cluster's known times, and whether each ended in the event."""
    known = np.isfinite(follow_up.times)
    members = (known & (labels == number + 1) for number in range(labels.max()))
    return [(follow_up.times[each], follow_up.happened[each]) for each in members]


def log_rank(groups: list[tuple[Floats, Flags]]) -> tuple[Floats, float, int]:
    """Each group's expected events, then chi-squared and its degrees of freedom."""
    grid = np.unique(np.concatenate([times[happened] for times, happened in groups]))
    at_risk, events = np.swapaxes([risk_table(*group, grid) for group in groups], 0, 1)
    n, d = at_risk.sum(axis=0), events.sum(axis=0)
    shares, weights = at_risk / n, d * (n - d) / np.maximum(n - 1, 1)
    covariance = np.diag(shares @ weights) - (shares * weights) @ shares.T
    excess = events.sum(axis=1) - shares @ d
    # One direction never varies, nor does a group that was never at risk beside another.
    variances, axes = np.linalg.eigh(covariance)
    varies = variances > 1e-10 * weights.sum()
    chi_squared = np.sum((excess @ axes[:, varies]) ** 2 / variances[varies])
    return shares @ d, float(chi_squared), int(varies.sum())


def estimate_survival(follow_up: FollowUp, labels: Ints) -> Survival:
    """Each cluster's median, and its share with no event by the middle of the observed times."""
    groups = groups_of(follow_up, labels)
    times, happened = map(np.concatenate, zip(*groups, strict=True))
    curves = [kaplan_meier(*group) for group in [*groups, (times, happened)]]
    expected, chi_squared, df = log_rank(groups)
    p = float(scipy.special.chdtrc(df, chi_squared)) if df else np.nan
    n, name = np.array([*(len(each) for each, _ in groups), len(times)]), follow_up.name
    at = float(f"{np.median(times):.2g}")
    at = at if at <= times.max() else float(times.max())
    medians = np.transpose([curve.median for curve in curves])
    shares = np.transpose([curve.at(at) for curve in curves])
    return Survival(
        events=np.array([each.sum() for _, each in groups]),
        expected=expected,
        median=Estimates(name, "", "median", f"median {name}", p, n, *medians),
        event_free=Estimates(
            name, "", "event-free", f"event-free at {name} = {at:,.12g}", p, n, *shares
        ),
        at=at,
        chi_squared=chi_squared,
        df=df,
    )
