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
from clustory.records.base import Flags, Floats, Ints

WEIGHTS = {
    "silhouette": 3.0,
    "separation": 5.0,
    "cut": -4.5,
    "detail": 0.8,
    "crumbs": -2.3,
    "slicing": -8.0,
    "consensus": 1.3,
    "mixture": 2.1,
}
COMPARED_ROWS = 2000
NEUTRAL_DIMENSIONS = 15  # in more, detail is a merit, and in fewer a fault
# Rows are flat if so few components hold so much of their variance.
FLAT_DIMENSIONS, FLAT_SHARE = 3, 0.98
WINDOW, MAX_BORDER_DENSITY = 0.15, 1.2  # of the way between two centres; of the density at one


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
    voters: Flags,
    best_mixture: Ints | None,
    threads: int = 1,
) -> Scores:
    """Score labelings of a sample, whose rows are in random order. All labels are from 1.

    Args:
        inputs: The sample.
        labelings: The partitions.
        groups: Those that gaps separate; all 1 if there is no gap.
        voters: Flags the labelings with which every one's agreement is averaged.
        best_mixture: The labels of the mixture with the best BIC, if any was fitted.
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
    mixture = [] if best_mixture is None else [best_mixture[:COMPARED_ROWS]]
    measures = {
        "silhouette": silhouette,
        "separation": silhouette * np.abs(silhouette),
        "cut": np.array([edges.data @ (x[edges.row] != x[edges.col]) for x in distinct])
        / len(views),
        "detail": entropy * np.log(inputs.points.shape[1] / NEUTRAL_DIMENSIONS),
        "crumbs": np.log([labels.max() for labels in distinct]) - entropy,
        "slicing": np.array([_border_density(flat, x, groups) if is_flat else 0 for x in distinct]),
        "mixture": agreements(mixture, heads).sum(axis=0),
    }
    agreement = agreements(heads, heads)[np.ix_(same_as, same_as)]
    measures = {name: values[same_as] for name, values in measures.items()}
    return Scores(measures | {"consensus": agreement @ voters / max(1, voters.sum())}, agreement)


def _border_density(points: Floats, labels: Ints, groups: Ints) -> float:
    """The density halfway to the nearest cluster of the same group, over that at the centre.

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
    ratios = np.minimum(2 * border / (centre + 1e-9), MAX_BORDER_DENSITY) * np.isfinite(lengths)
    return float(ratios[labels - 1].mean())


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


@kernel
def _shared_pairs(some: Ints, others: Ints) -> Floats:
    """Some by others: how many pairs of rows both labelings put together."""
    found = np.zeros((len(some), len(others)))
    widths = [labels.max() + 1 for labels in others]
    for i, a in enumerate(some):
        height = a.max() + 1
        for j, b in enumerate(others):
            counts, pairs = np.zeros((height, widths[j]), np.int32), 0
            for row in range(len(a)):
                pairs += counts[a[row], b[row]]
                counts[a[row], b[row]] += 1
            found[i, j] = pairs
    return found
