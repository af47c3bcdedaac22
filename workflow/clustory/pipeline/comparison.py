"""The clusters of each two datasets that hold the same observations, from their published files."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import pandas as pd

from clustory.analysis.agreement import rand_indices
from clustory.pipeline.tables import Columns

COLUMNS = ("a", "b", "observations", "rand", "adjusted_rand")


@dataclass(frozen=True)
class _Dataset:
    clusters: pd.Series  # by id
    table: object  # the same for two datasets that read the same table
    numbered: bool

    @property
    def ids_count_rows(self) -> bool:
        ids = self.clusters.index
        return bool(ids.isin([str(number) for number in range(len(ids) + 1)]).all())


def compare_datasets(results: Path, names: Iterable[str]) -> Columns:
    """The Rand indices of each two datasets that share their ids."""
    datasets = {name: _read(results / name) for name in names if _has_files(results / name)}
    rows = []
    for (name_a, a), (name_b, b) in combinations(datasets.items(), 2):
        shared = a.clusters.index.intersection(b.clusters.index)
        if len(shared) >= 2 and _are_the_same_observations(a, b, len(shared)):
            indices = rand_indices(a.clusters[shared], b.clusters[shared])
            rows.append((name_a, name_b, len(shared), *indices))
    return {name: [row[place] for row in rows] for place, name in enumerate(COLUMNS)}


def _are_the_same_observations(a: _Dataset, b: _Dataset, shared: int) -> bool:
    """Unrelated tables have rows 1, 2, 3 too, so such ids say little, and our own nothing."""
    if a.table == b.table:
        return True
    if a.numbered or b.numbered:
        return False
    fewer, more = sorted([len(a.clusters), len(b.clusters)])
    return shared == more if a.ids_count_rows or b.ids_count_rows else shared > fewer / 2


def _has_files(folder: Path) -> bool:
    return (folder / "provenance.json").exists() and (folder / "tables/clusters.csv").exists()


def _read(folder: Path) -> _Dataset:
    provenance = json.loads((folder / "provenance.json").read_bytes())
    columns = {"id": str, "cluster": int}
    clusters = pd.read_csv(
        folder / "tables/clusters.csv", usecols=list(columns), dtype=columns, na_filter=False
    )
    table = next(iter(provenance["inputs"].values())), provenance["settings"]["sheet"]
    return _Dataset(clusters.set_index("id")["cluster"], table, provenance.get("numbered", True))
