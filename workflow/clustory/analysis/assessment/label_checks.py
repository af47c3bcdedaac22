"""Judge labels by the labels of each observation's nearest neighbours."""

from collections import defaultdict

import numpy as np

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.numerics.parallel import blocks
from clustory.records.base import Flags, Floats, Ints
from clustory.records.labels import Judgement, Merge, Suspects
from clustory.records.structure import Neighbours

VOTERS = 10
MAX_OWN_SHARE, MIN_OTHER_SHARE = 0.2, 0.7  # of the neighbours of a suspect
MAX_WIDER_SHARE = 0.1  # of their neighbours in turn, that have its label
MIN_MIXING = 0.5  # half of what shuffling the two labels would give
MIN_CROSS_SHARE = 0.1  # of either label's neighbours; fewer are too few to measure mixing by
MAX_SEARCHED_ROWS = 20_000


def judge_labels(
    labels: Ints, unlabelled: int | None, points: Floats, neighbours: Neighbours, threads: int = 1
) -> Judgement:
    """Each label's cohesion, the pairs that merge, and the observations that look mislabelled.

    Args:
        labels: One for each observation, from 1.
        unlabelled: The highest label, if it stands for none. Its observations are left out.
        points: The observations, in the space of `neighbours`.
        neighbours: Each observation's nearest others.
        threads: The result does not depend on it.
    """
    rows, near, can_vote = _labelled_neighbours(labels != unlabelled, points, neighbours, threads)
    own, count = labels[rows], int(labels.max())
    sizes = np.bincount(own, minlength=count + 1)[1:]
    votes = _votes(own, near, can_vote)
    own_share, other, other_share = _shares(own, votes)

    # Mislabelled rows would make their two labels look mixed, so mixing is measured without them.
    # If they are half of a label, that label lies within another, and they count.
    isolated = own_share <= MAX_OWN_SHARE
    isolated &= (2 * np.bincount(own, isolated, count + 1)[1:] < sizes)[own - 1]
    mislabelled = isolated & (other_share >= MIN_OTHER_SHARE)
    clean_votes = _votes(own, near, can_vote & ~mislabelled)
    merges = _merges(own[~mislabelled], clean_votes[~mislabelled], count)
    alike = np.eye(count + 1, dtype=bool)
    for each in merges:
        alike[each.first, each.second] = alike[each.second, each.first] = True

    # A suspect lies among one other label, or those that merge with it, and not on a border: its
    # own label is rare among its neighbours' neighbours too.
    found = np.flatnonzero(isolated & ~alike[own, other])
    cast = (votes[found] > 0).sum(axis=1)
    for_other = alike[other[found, None], votes[found]] & (votes[found] != own[found, None])
    voters = near[found, : votes.shape[1]]
    counts = (np.arange(voters.shape[1]) < cast[:, None]) & (voters >= 0)
    wider = np.where(counts[:, :, None], clean_votes[voters], 0)
    own_votes = (wider == own[found, None, None]).sum(axis=(1, 2))
    is_deep = own_votes <= MAX_WIDER_SHARE * (wider > 0).sum(axis=(1, 2))
    found = found[is_deep & (for_other.sum(axis=1) / cast >= MIN_OTHER_SHARE)]
    found = found[np.lexsort((-other_share[found], own_share[found]))]

    # A suspect counts once, against its own label, and not also against the label that it lies in.
    kept_share = _shares(own, _votes(own, near, can_vote & ~np.isin(np.arange(len(rows)), found)))[
        0
    ]
    tested = sizes > 1
    cohesion = np.bincount(own, np.nan_to_num(kept_share), count + 1)[1:] / np.maximum(sizes, 1)
    partners = _partners(own[found], other[found], rows[found])
    return Judgement(
        neighbours=int((votes > 0).sum(axis=1).max()),
        cohesion=np.where(tested, cohesion, np.nan),
        chance=np.where(tested, (sizes - 1) / (len(rows) - 1), np.nan),
        merges=merges,
        suspects=Suspects(
            rows[found], other[found], own_share[found], other_share[found], partners
        ),
    )


def _labelled_neighbours(
    labelled: Flags, points: Floats, neighbours: Neighbours, threads: int
) -> tuple[Ints, Ints, Flags]:
    """The labelled rows, their nearest among them as positions or -1, and which can be nearest."""
    rows, wanted = np.flatnonzero(labelled), 3 * VOTERS
    if len(rows) <= MAX_SEARCHED_ROWS and not labelled.all():
        near = nearest(points[rows], points[rows], wanted, threads, skip_self=True)[0]
        return rows, near, np.ones(len(rows), bool)
    can_vote = np.isin(rows, rows if neighbours.among is None else neighbours.among)
    if labelled.all():
        return rows, neighbours.indices[:, :wanted], can_vote
    position = np.where(labelled, np.cumsum(labelled) - 1, -1).astype(np.int32)
    return rows, position[neighbours.indices[rows]], can_vote


def _votes(labels: Ints, near: Ints, voting: Flags) -> Ints:
    """The labels of each row's nearest voting rows, and then zeros.

    No more vote than could all have the row's own label, or all have its nearest neighbour's. So
    a small label can win every vote.
    """
    sizes = np.bincount(labels[voting], minlength=labels.max() + 1)
    vote_of = np.append(np.where(voting, labels, 0), 0).astype(np.int32)
    votes = np.zeros((len(labels), min(VOTERS, near.shape[1])), np.int32)
    for rows in blocks(len(labels), 2**15):
        cast = vote_of[near[rows]]
        cast = np.take_along_axis(cast, np.argsort(cast == 0, axis=1, kind="stable"), 1)[:, :VOTERS]
        most = np.minimum(sizes[labels[rows]] - 1, np.maximum(sizes[cast[:, 0]], 2))
        votes[rows] = np.where(np.arange(cast.shape[1]) < most[:, None], cast, 0)
    return votes


def _shares(labels: Ints, votes: Ints) -> tuple[Floats, Ints, Floats]:
    """Each row's share of votes for its own label, then the leading other label and its share."""
    cast = (votes > 0).sum(axis=1)
    total = np.where(cast, cast, np.nan)
    others = np.where(votes == labels[:, None], 0, votes)
    support = np.array([(others == each[:, None]).sum(axis=1) * (each > 0) for each in others.T]).T
    leader = others[np.arange(len(labels)), support.argmax(axis=1)]
    return (votes == labels[:, None]).sum(axis=1) / total, leader, support.max(axis=1) / total


def _merges(labels: Ints, votes: Ints, count: int) -> list[Merge]:
    """Votes across each pair of labels, against those that shuffling the pair would give."""
    cells = (labels[:, None].astype(np.int64) * (count + 1) + votes).ravel()
    between = np.bincount(cells, minlength=(count + 1) ** 2).reshape(count + 1, -1)[1:, 1:]
    sizes = np.bincount(labels, minlength=count + 1)[1:]
    within_pair = np.diag(between)[:, None] + between
    expected = within_pair * sizes / np.maximum(sizes[:, None] + sizes - 1, 1)
    mixing = np.minimum((between + between.T) / np.maximum(expected + expected.T, 1e-9), 1)
    share = between / np.maximum(between.sum(axis=1, keepdims=True), 1)
    tested = np.outer(sizes > 1, sizes > 1) & (np.maximum(share, share.T) >= MIN_CROSS_SHARE)
    pairs = np.argwhere(np.triu(tested & (mixing >= MIN_MIXING), 1)).tolist()
    found = [Merge(a + 1, b + 1, float(mixing[a, b])) for a, b in pairs]
    return sorted(found, key=lambda each: -each.mixing)


def _partners(own: Ints, suggested: Ints, rows: Ints) -> Ints:
    """Two suspects are a swap if each is the only one to lie among the other's label."""
    moves = defaultdict(list)
    for place, move in enumerate(zip(own.tolist(), suggested.tolist(), strict=True)):
        moves[move].append(place)
    partners = np.full(len(rows), -1)
    for (start, end), places in moves.items():
        if len(places) == len(back := moves.get((end, start), [])) == 1:
            partners[places[0]] = rows[back[0]]
    return partners
