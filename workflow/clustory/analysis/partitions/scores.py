"""One score for partitions of any method. docs/clusters.md says how its weights were set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial.distance import cdist
from scipy.special import entr

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.labels import centres_of, cross_table, sizes_of
from clustory.analysis.numerics.silhouette import silhouettes
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.records.base import Floats, Ints

WEIGHTS = {"silhouette": 6.5, "cut": -2.0, "imbalance": -2.8, "mixture": 2.3, "slicing": -9.0}
COMPARED_ROWS = 2000
# Rows are flat if so few components hold so much of their variance.
FLAT_DIMENSIONS, FLAT_SHARE = 3, 0.996
WINDOW = 0.15  # of the way between two centres
VALLEY, SLICE = 0.45, 0.85  # the density at a border, over that at the centre


@dataclass(frozen=True)
class Scores:
    """Each partition's measures."""

    measures: dict[str, Floats]  # under the keys of WEIGHTS
    agreement: Floats  # the adjusted Rand index of each pair of partitions

    @property
    def parts(self) -> dict[str, Floats]:
        """What each measure adds to the score."""
        return {name: weight * self.measures[name] for name, weight in WEIGHTS.items()}

    @property
    def total(self) -> Floats:
        """Higher is better."""
        return np.sum(list(self.parts.values()), axis=0)


def score(
    inputs: PartitionInputs,
    labelings: list[Ints],
    groups: Ints,
    mixtures: list[tuple[Ints, float]],
    threads: int = 1,
) -> Scores:
    """Score labelings of a sample, whose rows are in random order. All labels are from 1.

    Args:
        inputs: The sample.
        labelings: The partitions.
        groups: Those that gaps separate; all 1 if there is no gap.
        mixtures: The labels of some Gaussian mixtures, and how much each counts.
        threads: The result does not depend on it.
    """
    # Many candidates are the same, and are measured once.
    _, first, same_as = np.unique([labels.tobytes() for labels in labelings], True, True)
    distinct = [labelings[position] for position in first]
    heads = [labels[:COMPARED_ROWS] for labels in distinct]
    widths = silhouettes(inputs.points[:COMPARED_ROWS], heads, threads)
    silhouette = np.nan_to_num([width.mean() for width in widths], nan=-1)
    entropy = np.array([entr(sizes_of(labels) / len(labels)).sum() for labels in distinct])
    views = inputs, inputs.half_whitened, inputs.locally_whitened
    edges = coo_array(sum(view.fuzzy_graph / view.fuzzy_graph.sum() for view in views))
    variances = inputs.components.var(axis=0)
    is_flat = variances[:FLAT_DIMENSIONS].sum() >= FLAT_SHARE * variances.sum()
    flat = inputs.components[:, :FLAT_DIMENSIONS]
    measures = {
        "silhouette": silhouette,
        "cut": np.array([edges.data @ (x[edges.row] != x[edges.col]) for x in distinct])
        / len(views),
        "imbalance": np.log([labels.max() for labels in distinct]) - entropy,
        "slicing": np.array([_sliced_share(flat, x, groups) if is_flat else 0 for x in distinct]),
        "mixture": np.array([weight for _, weight in mixtures])
        @ agreements([labels[:COMPARED_ROWS] for labels, _ in mixtures], heads),
    }
    agreement = agreements(heads, heads)[np.ix_(same_as, same_as)]
    return Scores({name: values[same_as] for name, values in measures.items()}, agreement)


def _sliced_share(points: Floats, labels: Ints, groups: Ints) -> float:
    """The share of rows whose cluster does not thin out towards the nearest of the same group.

    In a line or a plane every border is short, so the graph cannot tell slices from groups.
    """
    centres, homes = centres_of(points, labels), cross_table(labels, groups).argmax(axis=1)
    apart = cdist(centres, centres, "sqeuclidean")
    apart[(homes[:, None] != homes) | (apart == 0)] = np.inf
    lengths = apart.min(axis=1)
    axes = (centres[apart.argmin(axis=1)] - centres) / lengths[:, None]
    along = np.einsum("ij,ij->i", points - centres[labels - 1], axes[labels - 1])
    centre, border = (
        np.bincount(labels - 1, np.exp(-(((along - at) / WINDOW) ** 2) / 2)) for at in (0, 0.5)
    )
    sliced = np.interp(2 * border / (centre + 1e-9), [VALLEY, SLICE], [0, 1]) * np.isfinite(lengths)
    return float(sliced[labels - 1].mean())


def agreements(some: Sequence[Ints], others: Sequence[Ints]) -> Floats:
    """Some by others: each pair's adjusted Rand index, for labelings numbered from 1.

    scikit-learn's would take hundreds of times as long.
    """
    rows = len(others[0])
    a, b = (np.array(each, np.uint32).reshape(-1, rows) for each in (some, others))
    one = np.ones((1, rows), np.uint32)
    own, theirs = _shared_pairs(a, one), _shared_pairs(one, b)
    expected = own * theirs / (rows * (rows - 1) / 2)
    room = (own + theirs) / 2 - expected
    return np.divide(_shared_pairs(a, b) - expected, room, np.ones(room.shape), where=room > 0)


def _shared_pairs(some: Ints, others: Ints) -> Floats:
    """Some by others: how many pairs of rows both labelings put together."""
    sizes = (each.max(axis=1).astype(np.int64) + 1 for each in (some, others))
    return np.asarray(_count_pairs(some, others, *sizes))


@kernel
def _count_pairs(some: Ints, others: Ints, heights: Ints, widths: Ints) -> Floats:
    found = np.zeros((len(some), len(others)))
    for i in range(len(some)):
        for j in range(len(others)):
            a, b = some[i], others[j]
            counts, pairs = np.zeros((heights[i], widths[j]), np.int32), 0
            for row in range(len(a)):
                pairs += counts[a[row], b[row]]
                counts[a[row], b[row]] += 1
            found[i, j] = pairs
    return found
