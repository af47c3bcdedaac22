import argparse
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from benchmarks import (
    ablation,
    accuracy,
    atlas,
    batches,
    features,
    guards,
    labelled,
    landmarks,
    maps,
    memory,
    numerics,
    partitions,
    whole_runs,
)

PARTS: dict[str, Callable[[Path], None]] = {
    "atlas": atlas.against_scanpy,
    "cells": whole_runs.against_the_plain_script,
    "small": whole_runs.a_small_table,
    "million": whole_runs.a_million_rows,
    "ten_million": whole_runs.ten_million_rows,
    "features": lambda folder: features.time_each(
        folder, arguments.features, arguments.doors, arguments.rows
    ),
    "tsne": maps.tsne_against_peers,
    "kmeans": partitions.kmeans_against_scikit_learn,
    "numerics": numerics.against_libraries,
    "trees": partitions.trees_over_cells,
    "memory": memory.estimates_against_peaks,
    "batches": lambda _folder: batches.against_harmonypy(sources),
    "accuracy": lambda _folder: accuracy.against_peers(tables(), arguments.seed),
    "ablation": lambda _folder: ablation.switch_each_off(tables(), arguments.seed),
    "guards": lambda _folder: guards.switch_each_off(tables(), arguments.seed),
    "landmarks": lambda _folder: landmarks.against_exact(tables()),
}
USUAL = [part for part in PARTS if part not in ("ten_million", "features")]  # those are slow

parser = argparse.ArgumentParser("benchmarks", description="Prints Markdown tables.")
parser.add_argument(
    "parts",
    nargs="*",
    metavar="PART",
    help=f"any of {', '.join(PARTS)}; after the last five, folders of tables",
)
parser.add_argument("--folder", type=Path, help="keep the tables and runs here")
parser.add_argument("--seed", type=int, default=0, help="for accuracy: the seed and row order")
for option, names in ("--features", features.FEATURES), ("--doors", features.DOORS):
    parser.add_argument(option, nargs="+", choices=names, default=[*names], help="for features")
parser.add_argument("--rows", type=int, default=2000, help="for features: the smaller size")
arguments: argparse.Namespace = parser.parse_args()
sources: list[Path] = [Path(part) for part in arguments.parts if part not in PARTS]
for source in sources:
    if not {*list(PARTS)[-5:]} & {*arguments.parts} or not source.is_dir():
        parser.error(f"{source} is neither a part nor, after one that takes them, a folder")


def tables() -> Iterable[labelled.Labelled]:
    """Those in the folders that were named, or else those that packages ship."""
    return chain(*map(labelled.in_folder, sources)) if sources else labelled.shipped()


with tempfile.TemporaryDirectory() as scratch:
    folder = arguments.folder or Path(scratch)
    folder.mkdir(exist_ok=True)
    for part in [part for part in arguments.parts if part in PARTS] or USUAL:
        print(f"\n## {part}", flush=True)
        PARTS[part](folder)
