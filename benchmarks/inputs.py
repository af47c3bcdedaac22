"""The tables that the benchmarks run on."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from clustory.analysis.pca import leading_scores
from clustory.records.base import Floats, Ints

FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
CELL_TYPES, PROGRAMMES = 20, 25


def types_and_activities(rows: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    abundance = np.linspace(1, 8, CELL_TYPES)
    kind = rng.choice(CELL_TYPES, rows, p=abundance / abundance.sum())
    activity = 2 * rng.normal(size=(CELL_TYPES, PROGRAMMES))[kind]
    return kind, activity + rng.normal(size=activity.shape)


def cells(rows: int, genes: int) -> pd.DataFrame:
    """Log counts of cells of 20 unevenly common types, which differ in gene programmes."""
    rng = np.random.default_rng(0)
    kind, activity = types_and_activities(rows, rng)
    programmes = rng.choice([-0.25, 0, 0.25], (PROGRAMMES, genes), p=[0.05, 0.9, 0.05])
    rate = np.exp(activity @ programmes + rng.uniform(-2, 1, genes))
    counts = rng.poisson(rate * rng.gamma(10, 0.1, (rows, 1)))
    values = pd.DataFrame(np.log1p(counts).round(4), columns=[f"gene{g}" for g in range(genes)])
    names = pd.DataFrame(
        {"cell": [f"cell{i}" for i in range(rows)], "type": [f"T{t}" for t in kind]}
    )
    return pd.concat([names, values], axis=1)


def cells_file(folder: Path, rows: int, genes: int, suffix: str = "csv") -> Path:
    file = folder / f"cells_{rows}_{genes}.{suffix}"
    if not file.exists():
        getattr(cells(rows, genes), f"to_{suffix}")(file, index=False)
    return file


def events_file(folder: Path, millions: int, markers: int) -> Path:
    """Intensities of the same 20 types, as from a cytometer, in a Parquet file."""
    import pyarrow as pa
    import pyarrow.parquet

    file, rng = folder / f"events_{millions}_{markers}.parquet", np.random.default_rng(0)
    if file.exists():
        return file
    centres, shares = 2 * rng.normal(size=(CELL_TYPES, markers)), np.linspace(1, 8, CELL_TYPES)
    schema = pa.schema({"type": pa.string()} | {f"CD{n}": pa.float64() for n in range(markers)})
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for _ in range(millions):
            kind = rng.choice(CELL_TYPES, 10**6, p=shares / shares.sum())
            values = centres[kind] + rng.normal(size=(10**6, markers))
            writer.write_table(pa.table([[f"T{t}" for t in kind], *values.T], schema=schema))
    return file


def counts_file(folder: Path, rows: int, genes: int) -> Path:
    """Raw counts of the same 20 types as a sparse h5ad, in which about 5% are not zero."""
    import anndata

    file, rng = folder / f"counts_{rows}_{genes}.h5ad", np.random.default_rng(0)
    if file.exists():
        return file
    kind, activity = types_and_activities(rows, rng)
    programmes = rng.choice([-0.25, 0, 0.25], (PROGRAMMES, genes), p=[0.02, 0.96, 0.02])
    level, parts = rng.normal(-4.2, 1.7, genes), []
    for some in np.array_split(activity, 1 + rows // 1000):
        rate = np.exp(some @ programmes + level) * rng.gamma(6, 1 / 6, (len(some), 1))
        parts.append(sparse.csr_array(rng.poisson(rate), dtype=np.float32))
    names = [f"cell{i}" for i in range(rows)]
    types = pd.DataFrame({"type": [f"T{t}" for t in kind]}, index=names)
    anndata.AnnData(sparse.csr_matrix(sparse.vstack(parts)), types).write_h5ad(file)
    return file


def fashion(rows: int) -> Floats:
    """The first images of Fashion-MNIST, in their 50 leading components."""
    if not FASHION.exists():
        sys.exit("This part needs Debian's dataset-fashion-mnist.")
    pixels = np.frombuffer(gzip.decompress(FASHION.read_bytes()), np.uint8, offset=16)
    return leading_scores(pixels.reshape(-1, 784)[:rows] / 255, 50)
