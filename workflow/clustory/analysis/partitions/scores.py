"""One score for partitions of any method. docs/clusters.md says how its weights were set."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import entr

from clustory.analysis.numerics.labels import cross_table, sizes_of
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
    agreement = _agreements(distinct)[np.ix_(same_as, same_as)]
    consensus = agreement[:, consensus_members].sum(axis=1) / max(1, int(consensus_members.sum()))
    closest = inputs.neighbours.indices[:, :2]
    isolated = np.array([(labels[closest] == labels[:, None]).all() for labels in labelings])
    return Scores(
        cut[same_as], size_entropy[same_as], silhouette[same_as], consensus, isolated, agreement
    )


def _agreements(labelings: list[Ints]) -> Floats:
    """Each pair's adjusted Rand index. scikit-learn's would take some 50 times as long."""

    def pairs(sizes: Ints | int) -> float:
        return float(np.sum(sizes * (sizes - 1.0)) / 2)

    own, everything = [pairs(np.bincount(each)) for each in labelings], pairs(len(labelings[0]))
    found = np.eye(len(labelings))
    for a, b in combinations(range(len(labelings)), 2):
        expected = own[a] * own[b] / everything
        excess = pairs(cross_table(labelings[a], labelings[b])) - expected
        found[a, b] = found[b, a] = excess / ((own[a] + own[b]) / 2 - expected or 1)
    return found
