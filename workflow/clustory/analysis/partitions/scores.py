"""One score for partitions of any method. docs/clusters.md says how its weights were set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.labels import sizes_of
from clustory.analysis.numerics.silhouette import silhouettes
from clustory.analysis.partitions.communities import modularity
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.records.base import Flags, Floats, Ints

ENTROPY_WEIGHT, SILHOUETTE_WEIGHT, CONSENSUS_WEIGHT = 0.12, 0.7, 0.7
SILHOUETTE_ROWS = 2000


@dataclass(frozen=True)
class Scores:
    """Each partition's measures."""

    cut: Floats  # the share of the neighbour graphs' weight that runs between clusters
    size_entropy: Floats  # the entropy of the clusters' sizes: log(k) for k equal ones
    silhouette: Floats  # -1 for a single cluster
    consensus: Floats  # the mean adjusted Rand index with the members of the consensus
    isolated: Flags  # every row has its two nearest neighbours in its own cluster
    agreement: Floats  # the adjusted Rand index of each pair of partitions

    @property
    def parts(self) -> dict[str, Floats]:
        """What each measure adds to the score."""
        return {
            "cut": 1 - self.cut,
            "size_entropy": ENTROPY_WEIGHT * self.size_entropy,
            "silhouette": SILHOUETTE_WEIGHT * self.silhouette,
            "consensus": CONSENSUS_WEIGHT * self.consensus,
        }

    @property
    def total(self) -> Floats:
        """Higher is better."""
        return np.sum(list(self.parts.values()), axis=0)


def score(
    inputs: PartitionInputs, labelings: list[Ints], consensus_members: Flags, threads: int = 1
) -> Scores:
    """Score labelings (from 1) of a sample, whose rows are in random order.

    `consensus_members` flags the labelings with which every one's agreement is averaged.
    """
    # Many candidates are the same, and are measured once.
    _, first, same_as = np.unique([labels.tobytes() for labels in labelings], True, True)
    distinct = [labelings[position] for position in first]
    graphs = [each for each in (inputs.fuzzy_graph, inputs.shared_graph) if each.nnz]
    graph = sum(each / each.sum() for each in graphs)
    cut = np.array([1 - modularity(graph, labels, resolution=0) for labels in distinct])
    size_entropy = np.array([entr(sizes_of(labels) / len(labels)).sum() for labels in distinct])
    some = slice(SILHOUETTE_ROWS)
    widths = silhouettes(inputs.points[some], [labels[some] for labels in distinct], threads)
    silhouette = np.nan_to_num([width.mean() for width in widths], nan=-1)
    agreement = agreements(distinct, distinct)[np.ix_(same_as, same_as)]
    consensus = agreement[:, consensus_members].sum(axis=1) / max(1, int(consensus_members.sum()))
    closest = inputs.neighbours.indices[:, :2]
    isolated = np.array([(labels[closest] == labels[:, None]).all() for labels in labelings])
    return Scores(
        cut[same_as], size_entropy[same_as], silhouette[same_as], consensus, isolated, agreement
    )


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
