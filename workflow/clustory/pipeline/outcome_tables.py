"""The columns of the tables that `outcomes`, `survival` and `contrasts` ask for."""

import numpy as np
import pandas as pd

from clustory.analysis.numerics.labels import sizes_of
from clustory.pipeline.tables import Columns, cluster_columns
from clustory.records.answers import Clusterings
from clustory.records.assessment import Contrast
from clustory.records.outcomes import Estimates, Outcomes, Survival


def outcomes(named: Clusterings, found: Outcomes) -> Columns:
    """Each outcome's rate or mean in each cluster."""
    k, sizes = named.selected.k, sizes_of(named.selected.labels)
    return _stack(
        [
            {
                "outcome": each.outcome,
                **cluster_columns(named, np.arange(k) + 1),
                "n": each.n[:k],
                **_interval(each, "estimate", ""),
                "measure": each.measure,
                "level": each.level,
                "missing": sizes - each.n[:k],
                "overall": each.estimate[k],
                "p": each.p,
            }
            for each in found.estimates
        ]
    )


def survival(named: Clusterings, found: Survival) -> Columns:
    """Each cluster's events and survival, and the log-rank test of all."""
    k = named.selected.k
    return {
        **cluster_columns(named, np.arange(k) + 1),
        "n": found.median.n[:k],
        "events": found.events,
        **_interval(found.median, "median", "median_"),
        "time": np.full(k, found.at),
        **_interval(found.event_free, "event_free", "event_free_"),
        "expected_events": found.expected,
        "chi_squared": np.full(k, found.chi_squared),
        "df": np.full(k, found.df),
        "p": np.full(k, found.median.p),
    }


def contrasts(found: list[Contrast], most: int | None = None) -> Columns:
    """Each pair's variables, or only its `most` telling, the most specific to either side first."""
    by_number = all(side.isdecimal() for each in found for side in (each.a, each.b))
    parts = []
    for each in found:
        profiles, order = each.profiles, each.ranked[:most]
        part: Columns = (
            {"a": int(each.a), "b": int(each.b)} if by_number else {"a": each.a, "b": each.b}
        )
        part["variable"] = [profiles.variables[column] for column in order.tolist()]
        part["mean_a"], part["mean_b"] = profiles.mean[:, order]
        part |= {"auc": profiles.auc[0, order], "cohens_d": profiles.cohens_d[0, order]}
        for name in ("median", "detected", "known"):
            part[f"{name}_a"], part[f"{name}_b"] = getattr(profiles, name)[:, order]
        parts.append(part | {"specificity": profiles.specificity.max(axis=0)[order]})
    return _stack(parts)


def _interval(found: Estimates, name: str, prefix: str) -> Columns:
    return {
        name: found.estimate[:-1],
        f"{prefix}low": found.low[:-1],
        f"{prefix}high": found.high[:-1],
    }


def _stack(parts: list[Columns]) -> Columns:
    """One below the other. A single value fills its column."""
    frame = pd.concat(map(pd.DataFrame, parts))
    return {name: frame[name].tolist() for name in frame}
