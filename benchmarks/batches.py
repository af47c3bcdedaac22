"""`remove` against harmonypy, from counts to corrected components."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.inputs import CELL_TYPES, PROGRAMMES, types_and_activities
from benchmarks.measuring import CORES, show, timed_as_a_job
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.pca import principal_components
from clustory.analysis.prepare import prepare
from clustory.analysis.row_filter import take_rows
from clustory.reading import read_table
from clustory.records.base import Floats, Ints
from clustory.records.data import Table
from clustory.settings import Reading

BATCHES, GENES, JUDGED_ROWS = 4, 1000, 3000


def _simulated(rows: int) -> Table:
    """Each batch shifts all genes, and each type its own way. Only the first has the last type."""
    import anndata

    rng = np.random.default_rng(0)
    kind, activity = types_and_activities(rows, rng)
    batch = rng.choice(BATCHES, rows, p=[0.1, 0.2, 0.3, 0.4]) * (kind < CELL_TYPES - 1)
    activity += 0.7 * rng.normal(size=(BATCHES, CELL_TYPES, PROGRAMMES))[batch, kind]
    programmes = rng.choice([-0.25, 0, 0.25], (PROGRAMMES, GENES), p=[0.05, 0.9, 0.05])
    levels = rng.uniform(-3, 0, GENES) + rng.normal(0, 0.3, (BATCHES, GENES))
    parts = [
        sparse.csr_matrix(rng.poisson(np.exp(activity[some] @ programmes + levels[batch[some]])))
        for some in np.array_split(np.arange(rows), 1 + rows // 5000)
    ]
    obs = pd.DataFrame({"batch": batch, "type": kind}).map("no {}".format).rename(index=str)
    return read_table(Reading(path="cells"), anndata.AnnData(sparse.vstack(parts), obs))


def _tables(folders: list[Path]) -> Iterator[tuple[str, Table]]:
    for file in sorted(file for folder in folders for file in folder.glob("*.h5ad")):
        yield file.stem, read_table(Reading(path=str(file)))
    yield "simulated", _simulated(100_000)


def _components(table: Table, method: str, threads: int) -> Floats:
    remove = ["batch"] if method == "clustory" else []
    matrix = prepare(table, min_total=None, remove=remove, threads=threads).matrix
    scores = principal_components(matrix, 50, threads).scores
    if method != "harmonypy":
        return scores
    import harmonypy

    batch = pd.DataFrame({"batch": _codes(table)["batch"].astype(str)})
    return np.asarray(
        harmonypy.run_harmony(scores, batch, "batch", ncores=CORES, verbose=False).Z_corr
    )


def _codes(table: Table) -> dict[str, Ints]:
    return {each.name: each.values for each in table.annotations}


def _neighbours(points: Floats, rows: Ints) -> Ints:
    return nearest(points[rows], points, 16, CORES)[0][:, 1:]


def _kept(alone: Floats, together: Floats) -> float:
    """The share of its neighbours in a batch that was analysed alone, which a row keeps."""
    rows = sample_rows(len(alone), JUDGED_ROWS)
    then, now = _neighbours(alone, rows), _neighbours(together, rows)
    return float((then[:, :, None] == now[:, None]).any(axis=2).mean())


def against_harmonypy(folders: list[Path]) -> None:
    _components(_simulated(3000), "clustory", 1)  # compiles the kernels
    lines = []
    for name, table in _tables(folders):
        codes, rows = _codes(table), sample_rows(len(table.ids), JUDGED_ROWS)
        methods = ("none", "clustory", "harmonypy")
        runs = {method: timed_as_a_job(_components, table, method) for method in methods}
        largest = np.flatnonzero(codes["batch"] == np.bincount(codes["batch"]).argmax())
        alone = _components(take_rows(table, largest), "none", CORES)
        for method, (points, seconds) in runs.items():
            near = _neighbours(points, rows)
            same = {key: (each[near] == each[rows, None]).mean() for key, each in codes.items()}
            found = (
                1 - same["batch"],
                _kept(alone, points[largest]),
                same.get("type"),
            )
            shares = ["" if each is None else f"{each:.3f}" for each in found]
            lines.append([name, f"{len(points):,}", method, *shares, f"{seconds:.1f}"])
    show(["Table", "Cells", "Correction", "Other batch", "Kept", "Same type", "Seconds"], lines)
