"""Count the rows on which a partition and the gap groups disagree, by the density there."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from clustory.analysis.numerics.labels import cross_table
from clustory.analysis.numerics.neighbours import nearest
from clustory.records.base import Floats, Ints

NEIGHBOURS = 3
# Between two real clusters, the middle holds less than this share of what their centres hold.
# The share rises with the gap groups' own overlap, so that borders like theirs count as dips.
OVERLAPS, DIPS = (0.002, 0.005), (0.42, 0.88)
# A smaller piece of a cluster is a difference in where its border runs, not a cluster of its own.
MIN_PIECE_SHARE = 0.2


@dataclass(frozen=True)
class Disputes:
    """Numbers of rows, by how a partition differs from the groups that gaps separate."""

    joined: int  # put with another group, across a gap
    sliced: int  # cut off from their group where it is dense
    parted: int  # cut off from their group where it thins out


def _counts_across(a: Floats, b: Floats) -> tuple[float, float]:
    """Rows in equal windows: midway between two clusters, and on average at their centres."""
    start = a.mean(axis=0)
    axis = b.mean(axis=0) - start
    positions = (np.vstack([a, b]) - start) @ axis / (axis @ axis or 1)
    first, middle, second = (np.abs(positions[:, None] - [0, 0.5, 1]) < 0.2).sum(axis=0)
    return float(middle), float(np.sqrt(first * second))


def _thins_between(pieces: list[Floats], dip: float) -> bool:
    """Pooled over each piece and its nearest, since a few small slices have dips by chance."""
    centres = np.array([piece.mean(axis=0) for piece in pieces])
    closest = cdist(centres, centres).argsort(axis=1)[:, 1]
    counts = [_counts_across(piece, pieces[i]) for piece, i in zip(pieces, closest, strict=True)]
    between, at_centres = np.sum(counts, axis=0)
    return bool(between < dip * at_centres)


def count_disputes(points: Floats, labels: Ints, groups: Ints) -> Disputes:
    """Compare a partition's `labels` with the gap `groups`. Both are numbered from 1."""
    neighbours = nearest(points, points, NEIGHBOURS, skip_self=True)[0]
    overlap = (groups[neighbours] != groups[:, None]).mean()
    dip = float(np.interp(overlap, OVERLAPS, DIPS))
    table = cross_table(labels, groups)
    # Each group counts in the one cluster that holds most of it.
    housed = table * (np.arange(len(table))[:, None] == table.argmax(axis=0))
    joined = int(housed.sum() - housed.max(axis=1).sum())
    sliced = parted = 0
    for group, sizes in enumerate(table.T, 1):
        clusters = np.flatnonzero(sizes >= max(1, MIN_PIECE_SHARE * sizes.max()))
        if len(clusters) > 1:
            cut_off = int(sizes[clusters].sum() - sizes.max())
            pieces = [points[(groups == group) & (labels == c + 1)] for c in clusters]
            if _thins_between(pieces, dip):
                parted += cut_off
            else:
                sliced += cut_off
    return Disputes(joined, sliced, parted)
