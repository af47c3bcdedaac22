"""What a partition method is given: the rows to divide, and graphs of their neighbours."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.partitions.graph import edges_per_row, fuzzy_graph, shared_graph
from clustory.analysis.pca import leading_scores
from clustory.records.base import Floats, Ints
from clustory.records.structure import Neighbours

MAX_COMPONENTS = 100
LOCAL_NEIGHBOURS, LOCAL_ROUNDS, LOCAL_RIDGE = 5, 2, 0.01
TINY = 1e-12


@dataclass(frozen=True)
class PartitionInputs:
    """Each graph is built when it is first used, and shared by all methods."""

    points: Floats  # observations by variables, or by components
    seed: int = 0
    copies: Ints | None = None  # how many identical observations each row stands for
    known_neighbours: Neighbours | None = None

    @cached_property
    def neighbours(self) -> Neighbours:
        """Each row's nearest other rows."""
        if self.known_neighbours:
            return self.known_neighbours
        count = edges_per_row(len(self.points))
        return Neighbours(*nearest(self.points, self.points, count, skip_self=True), [])

    @cached_property
    def fuzzy_graph(self) -> csr_array:
        """The neighbours, weighted by their nearness."""
        return self._with_copies(fuzzy_graph(self.neighbours.indices, self.neighbours.distances))

    @cached_property
    def shared_graph(self) -> csr_array:
        """The rows, weighted by how many neighbours they share."""
        return self._with_copies(shared_graph(self.neighbours.indices))

    @cached_property
    def components(self) -> Floats:
        """The rows' principal components."""
        return leading_scores(self.points, MAX_COMPONENTS)

    @cached_property
    def half_whitened(self) -> Self:
        """With each component over the root of its spread, so that small ones are heard too."""
        return self._moved_to(self.components / np.sqrt(self.components.std(axis=0) + TINY))

    @cached_property
    def locally_whitened(self) -> Self:
        """With the directions shrunk in which neighbours differ, and so groups do not."""
        moved = self
        for _ in range(LOCAL_ROUNDS):
            near = moved.neighbours.indices[:, :LOCAL_NEIGHBOURS]
            steps = (moved.points[near] - moved.points[:, None]).reshape(near.size, -1)
            variances, axes = np.linalg.eigh(steps.T @ steps / len(steps))
            spreads = np.sqrt(variances + LOCAL_RIDGE * variances.mean() + TINY)
            moved = self._moved_to(moved.points @ axes / np.sqrt(spreads))
        return moved

    def _moved_to(self, points: Floats) -> Self:
        return replace(self, points=points, known_neighbours=None)

    def _with_copies(self, graph: csr_array) -> csr_array:
        if self.copies is None or self.copies.max() == 1:
            return graph
        weights = diags_array(np.sqrt(self.copies))
        return csr_array(weights @ graph @ weights)
