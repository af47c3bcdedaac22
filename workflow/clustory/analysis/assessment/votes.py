"""How sure a new row's cluster is, by a vote of the old rows that are most like it.

Plain shares of a vote understate where clusters are tidy. So they are raised to the power that best
foretells the old rows' own clusters, when each is left out of its own vote.
"""

from functools import cached_property

import numpy as np

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import sample_rows
from clustory.records.base import Floats, Ints
from clustory.records.model import Model

VOTERS = 20
MAX_VOTER_VALUES, MIN_VOTER_ROWS = 1_000_000, 500
MAX_TRIAL_ROWS = 1000
POWERS = (1, 1.25, 1.5, 2, 2.5, 3)


class Electorate:
    """A model's members. Each vote gives rows by clusters: the chance of each cluster."""

    def __init__(self, model: Model) -> None:
        self.model, self.members = model, model.members

    def vote(self, voters: Ints, distances: Floats) -> Floats:
        """For complete rows, from the positions of their nearest members and the distances."""
        values, labels = self.members.values, self.members.labels
        tried = sample_rows(len(labels), MAX_TRIAL_ROWS)
        near, apart = nearest(values[tried], values, VOTERS + 1)  # the first is the row itself
        power = _best_power(self._tally(labels[near[:, 1:]], apart[:, 1:]), labels[tried])
        return _sharpen(self._tally(labels[voters], distances), power)

    def vote_on_known(self, rows: Floats) -> Floats:
        """For prepared rows with NaN. Only their known values choose the voters."""
        return _sharpen(self._tally_known(rows - self.model.mean), self._power_with_gaps)

    @cached_property
    def _by_variable(self) -> tuple[Floats, Ints]:
        """Some members as centred prepared variables, and their clusters."""
        members, model = self.members, self.model
        most = max(MIN_VOTER_ROWS, MAX_VOTER_VALUES // len(model.mean))
        # Shuffled, since they are stored by cluster and a few known values leave many ties.
        some = np.random.default_rng(0).permutation(sample_rows(len(members.labels), most))
        if members.components is None:
            return members.values[some] - model.mean, members.labels[some]
        axes = model.loadings[:, : members.components]
        return members.values[some] @ axes.T, members.labels[some]

    @cached_property
    def _power_with_gaps(self) -> float:
        old, clusters = self._by_variable
        rows, labels = old[:MAX_TRIAL_ROWS], clusters[:MAX_TRIAL_ROWS]
        gaps = np.random.default_rng(0).random(rows.shape) < 0.4
        return _best_power(self._tally_known(np.where(gaps, np.nan, rows), skip_self=True), labels)

    def _tally_known(self, centred: Floats, skip_self: bool = False) -> Floats:
        (old, labels), known, new = self._by_variable, ~np.isnan(centred), np.nan_to_num(centred)
        # One product gives the squared distances, but for each row's own squared length.
        squares = np.hstack([-2 * new, known]) @ np.hstack([old, old**2]).T
        if skip_self:
            np.fill_diagonal(squares, np.inf)
        count = min(VOTERS, len(old) - skip_self)
        near = np.argpartition(squares, count - 1, axis=1)[:, :count]
        squares = np.take_along_axis(squares, near, 1) + (new**2).sum(axis=1, keepdims=True)
        return self._tally(labels[near], np.sqrt(squares.clip(0)))

    def _tally(self, labels: Ints, distances: Floats) -> Floats:
        """A vote falls to 0 for the furthest (Dudani 1976), so none outvotes a few from afar."""
        k, weights = len(self.model.names), distances.max(axis=1, keepdims=True) - distances
        weights[weights.max(axis=1) <= 1e-9 * distances.max(axis=1)] = 1
        cells = np.arange(len(labels))[:, None] * k + labels - 1
        votes = np.bincount(cells.ravel(), weights.ravel(), len(labels) * k).reshape(-1, k)
        is_cluster = np.isin(np.arange(k) + 1, self.model.prototypes.labels)  # not the unlabelled
        return np.asarray(votes * is_cluster)


def _sharpen(votes: Floats, power: float) -> Floats:
    raised = (votes / votes.max(axis=1, keepdims=True).clip(1e-300)) ** power
    return np.asarray(raised / raised.sum(axis=1, keepdims=True).clip(1))


def _best_power(votes: Floats, labels: Ints) -> float:
    """By Brier's score, among the rows whose cluster can be voted for."""
    counts, truth = (
        votes.sum(axis=0)[labels - 1] > 0,
        labels[:, None] == np.arange(votes.shape[1]) + 1,
    )
    return min(POWERS, key=lambda power: ((_sharpen(votes, power) - truth)[counts] ** 2).sum())
