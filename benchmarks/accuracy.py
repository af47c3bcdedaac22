"""How well a run with no settings recovers known classes, beside the usual recipes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import clustory
from benchmarks.labelled import Labelled
from benchmarks.measuring import show
from clustory.analysis.partitions.algorithms import leiden
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.prepare.auto_settings import are_counts
from clustory.records.base import Floats, Ints

MAX_GAUSSIANS = 12


def against_peers(tables: Iterable[Labelled], seed: int = 0) -> None:
    """Print each table's adjusted Rand indices, then their means by family."""
    found = pd.DataFrame([_score_table(each, seed) for each in tables])
    if found.empty:
        raise SystemExit("No labelled tables were found.")
    show_frame(found)
    # A single population scores 0 for any division, so only its verdict says anything.
    scored = found[found["Classes"] > 1].drop(columns=["Table", "Classes", "k", "Verdict"])
    both = pd.concat([scored, scored.assign(Family="All")]).groupby("Family", sort=False)
    show_frame(pd.concat([both.size().rename("Tables"), both.mean()], axis=1).reset_index())


def show_frame(frame: pd.DataFrame) -> None:
    """Print it as a Markdown table, with three decimals."""
    rows = frame.map(lambda cell: f"{cell:.3f}" if isinstance(cell, float) else cell)
    show(list(frame), rows.to_numpy().tolist())


def run_blind(labelled: Labelled, seed: int) -> tuple[clustory.Results, pd.Series]:
    """A run with no settings, and each id's class from 0.

    The rows are shuffled and the columns renamed, since either can give the classes away.
    """
    table = _shuffle(labelled, seed)
    classes = pd.Series(pd.factorize(np.asarray(labelled.classes))[0]).rename(index="r{}".format)
    words = list(table.select_dtypes(exclude="number"))
    return clustory.analyse(table, seed=seed, categorical=words), classes[table.index]


def _shuffle(labelled: Labelled, seed: int) -> pd.DataFrame:
    order = np.random.default_rng(seed).permutation(len(labelled.table))
    table = labelled.table.iloc[order].set_axis([f"r{row}" for row in order])
    return table.set_axis([f"v{column}" for column in range(table.shape[1])], axis=1)


def _score_table(labelled: Labelled, seed: int) -> dict[str, object]:
    run, classes = run_blind(labelled, seed)
    # The observations that were left out count as one more cluster.
    clusters, nested = (
        run.table(name).set_index("id").reindex(classes.index).fillna(0)
        for name in ("clusters", "levels")
    )
    levels = [adjusted_rand_score(classes, clusters[x]) for x in ("cluster", "coarse", "fine")]
    peers = _peers(_usual_preparation(_shuffle(labelled, seed)), classes.max() + 1, seed)
    return {
        "Table": labelled.name,
        "Family": labelled.family,
        "Classes": classes.max() + 1,
        "k": run.verdict["k"],
        "Verdict": run.verdict["verdict"],
        "Recommended": levels[0],
        "Best of three": max(levels),
        "Best level": max(adjusted_rand_score(classes, nested[level]) for level in nested),
        **{name: adjusted_rand_score(classes, labels) for name, labels in peers.items()},
    }


def _usual_preparation(table: pd.DataFrame) -> Floats:
    """Medians for missing values, logged counts, z-scores, one-hot categories, 50 components."""
    numbers = table.select_dtypes("number")
    values = numbers.fillna(numbers.median()).dropna(axis=1).to_numpy(float)
    if values.shape[1] >= 50 and are_counts(values):
        totals = np.maximum(values.sum(axis=1, keepdims=True), 1)
        values = np.log1p(values / totals * np.median(totals))
    levels = [pd.get_dummies(table[name]) for name in table.select_dtypes(exclude="number")]
    matrix = np.hstack([scale(values) if values.size else values, *levels])
    return np.asarray(PCA(min(50, *matrix.shape), random_state=0).fit_transform(matrix))


def _peers(points: Floats, k: int, seed: int) -> dict[str, Ints]:
    leading = points[:, :10]
    sizes = range(1, min(MAX_GAUSSIANS, len(points) // 5) + 1)
    mixtures = [GaussianMixture(size, random_state=seed).fit(leading) for size in sizes]
    return {
        "k-means, told k": KMeans(k, n_init=10, random_state=seed).fit_predict(points),
        "Mixture by BIC": min(mixtures, key=lambda each: each.bic(leading)).predict(leading),
        "Leiden at 1": leiden(PartitionInputs(points, seed), resolution=1),
        "HDBSCAN": HDBSCAN(copy=True).fit_predict(points),
    }
