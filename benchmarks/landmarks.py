"""How close the clusters come, from landmarks, to those from the exact principal coordinates."""

from collections.abc import Iterable
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clustory
from benchmarks.labelled import Labelled
from benchmarks.measuring import show
from clustory.analysis.prepare import pcoa
from clustory.limits import LANDMARKS

MAX_ROWS = 3000  # the exact coordinates take too long beyond


def _clusters(table: pd.DataFrame, distance: str, exact: bool) -> tuple[np.ndarray, str]:
    with patch.object(pcoa, "LANDMARKS", MAX_ROWS if exact else LANDMARKS):
        found = clustory.analyse(table, distance=distance, columns=list(table), threads=1)
        return found.labels.to_numpy(), found.verdict["verdict"]


def against_exact(tables: Iterable[Labelled]) -> None:
    """Bray-Curtis for amounts, else Gower. Leaving out 1% of the rows shows how much is luck."""
    names, scores, verdicts = [], [], []
    for each in tables:
        if len(each.table) <= 1.2 * LANDMARKS:
            continue
        rows = np.random.default_rng(0).permutation(len(each.table))[:MAX_ROWS]
        table, classes = each.table.iloc[rows], np.asarray(each.classes)[rows]
        are_amounts = all(x.kind in "iuf" for x in table.dtypes) and table.min(axis=None) == 0
        distance, most = "braycurtis" if are_amounts else "gower", len(rows) * 99 // 100
        (exact, verdict), (placed, other) = (_clusters(table, distance, x) for x in (True, False))
        fewer = _clusters(table[:most], distance, exact=True)[0]
        pairs = (exact, placed), (exact[:most], fewer), (classes, exact), (classes, placed)
        names.append(f"{each.name}, {distance}")
        scores.append([adjusted_rand_score(*pair) for pair in pairs])
        verdicts.append(verdict == other)
    header = ["Landmarks with exact", "99% of rows with exact", "Exact with classes"]
    header = ["Adjusted Rand index", *header, "Landmarks with classes", "Same verdict"]
    rounded = np.round([*scores, np.mean(scores, axis=0)], 2)
    lines = zip([*names, "Mean"], rounded, [*verdicts, sum(verdicts)], strict=True)
    show(header, [[name, *values, same] for name, values, same in lines])
