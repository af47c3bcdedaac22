"""One function for each key of PARTITIONS in settings/methods.py, under the same name.

Each takes the inputs and the method's options, and gives a whole number for each row's cluster.
"""

from clustory.analysis.partitions import communities
from clustory.analysis.partitions.inputs import PartitionInputs
from clustory.analysis.partitions.mixture import fit_mixtures
from clustory.records.base import Ints


def leiden(inputs: PartitionInputs, resolution: float = 1) -> Ints:
    """Communities of the graph of nearest neighbours. A higher resolution gives smaller ones."""
    return communities.leiden(inputs.fuzzy_graph, resolution, inputs.seed)


def leiden_shared(inputs: PartitionInputs, resolution: float = 1) -> Ints:
    """Communities of the graph of shared neighbours."""
    return communities.leiden(inputs.shared_graph, resolution, inputs.seed)


def mixture(inputs: PartitionInputs, k: int = 2) -> Ints:
    """Each row's likeliest of k Gaussians in the leading components. BIC picks their covariance."""
    return fit_mixtures(inputs.components, [k], inputs.seed)[0].labels
