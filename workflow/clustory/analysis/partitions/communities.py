"""Communities of a weighted graph by the Leiden algorithm (Traag, Waltman and van Eck 2019).

Nodes move to the community that gains most modularity. Each community is then rebuilt from
well-connected pieces, and the pieces become the nodes of a smaller graph, until nothing merges.
It is written here from the paper, because igraph and leidenalg are GPL.
"""

import numpy as np
from scipy.sparse import csr_array

from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.labels import by_size, without_gaps
from clustory.records.base import Floats, Ints

# A move must gain this share of the node's strength, or rounding could move it back and forth.
MIN_GAIN = 1e-10


def leiden(graph: csr_array, resolution: float, seed: int, iterations: int = 2) -> Ints:
    """Each node's community, numbered from 1 by decreasing size.

    graph: nodes by nodes, sparse (CSR) and symmetric, with weights above zero.
    resolution: the weight of modularity's penalty for size. Higher gives smaller communities.
    seed: decides the order in which nodes are visited.
    iterations: how often the whole algorithm runs, each time from the last result.
    """
    # With unsigned indices, numba does not check for negative ones.
    starts, targets = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32)
    weights, strengths = graph.data.astype(np.float64), _strengths(graph)
    penalty = resolution / float(strengths.sum() or 1)
    rng = np.random.default_rng(seed)
    labels: Ints = np.arange(len(strengths), dtype=np.uint32)
    for _ in range(iterations):
        labels = _iterate((starts, targets, weights), strengths, labels, penalty, rng)
    return by_size(labels)


def modularity(graph: csr_array, labels: Ints, resolution: float = 1.0) -> float:
    """The share of weight inside the clusters, less `resolution` times that expected by chance.

    graph: as for `leiden`. labels: each node's cluster, as whole numbers from 0 or 1.
    """
    strengths = _strengths(graph)
    total = strengths.sum()
    if not total:
        return 0.0
    inside = graph.data[np.repeat(labels, np.diff(graph.indptr)) == labels[graph.indices]]
    shares = np.bincount(labels, strengths) / total
    return float(inside.sum(dtype=np.float64) / total - resolution * (shares**2).sum())


def _strengths(graph: csr_array) -> Floats:
    return np.asarray(graph.sum(axis=1, dtype=np.float64)).ravel()


def _renumber(labels: Ints) -> Ints:
    return without_gaps(labels).astype(np.uint32)


def _iterate(
    edges: tuple[Ints, Ints, Floats],
    strengths: Floats,
    labels: Ints,
    penalty: float,
    rng: np.random.Generator,
) -> Ints:
    node_of: Ints = np.arange(len(labels))
    while True:
        count = len(labels)
        _move(*edges, strengths, labels, penalty, rng.permutation(count))
        pieces = _renumber(_refine(*edges, strengths, labels, penalty, rng.permutation(count)))
        if pieces.max() + 1 == count:
            return _renumber(labels)[node_of]
        community = np.empty(pieces.max() + 1, np.uint32)
        community[pieces] = labels
        edges = _aggregate(*edges, pieces, np.argsort(pieces, kind="stable"))
        strengths = np.bincount(pieces, strengths).astype(np.float64)
        labels, node_of = _renumber(community), pieces[node_of]


@kernel
def _move(
    starts: Ints,
    targets: Ints,
    weights: Floats,
    strengths: Floats,
    labels: Ints,
    penalty: float,
    queue: Ints,
) -> None:
    """Move nodes, in `labels`, until none gains. A move puts its neighbours back in the queue."""
    count = len(labels)
    totals, sizes, links = np.zeros(count), np.zeros(count, np.int32), np.zeros(count)
    for node in range(count):
        totals[labels[node]] += strengths[node]
        sizes[labels[node]] += 1
    unused, unused_count = np.empty(count, np.uint32), 0
    for label in range(count):
        if sizes[label] == 0:
            unused[unused_count] = label
            unused_count += 1
    linked, queued = np.empty(len(targets) + 1, np.uint32), np.ones(count, np.bool_)
    head, waiting = 0, count
    while waiting:
        node = queue[head]
        head, waiting, queued[node] = (head + 1) % count, waiting - 1, False
        own, found = labels[node], 0
        for edge in range(starts[node], starts[node + 1]):
            if targets[edge] != node:
                label = labels[targets[edge]]
                linked[found] = label
                found += links[label] == 0  # a branch here would be mispredicted too often
                links[label] += weights[edge]
        totals[own] -= strengths[node]
        sizes[own] -= 1
        cost = penalty * strengths[node]
        best, best_gain = own, links[own] - cost * totals[own] + MIN_GAIN * strengths[node]
        for i in range(found):
            label = linked[i]
            gain = links[label] - cost * totals[label]
            if gain > best_gain:
                best, best_gain = label, gain
            links[label] = 0
        if best_gain < 0 and sizes[own] > 0:  # it does better alone
            unused_count -= 1
            best = unused[unused_count]
        totals[best] += strengths[node]
        sizes[best] += 1
        if best == own:
            continue
        labels[node] = best
        if sizes[own] == 0:
            unused[unused_count] = own
            unused_count += 1
        for edge in range(starts[node], starts[node + 1]):
            other = targets[edge]
            if not queued[other] and labels[other] != best:
                queue[(head + waiting) % count], queued[other] = other, True
                waiting += 1


@kernel
def _refine(
    starts: Ints,
    targets: Ints,
    weights: Floats,
    strengths: Floats,
    labels: Ints,
    penalty: float,
    order: Ints,
) -> Ints:
    """Pieces of each community: a node that is still alone joins the piece that gains most.

    Both must be well connected, that is, joined to the rest of their community by at least the
    weight expected by chance. The paper draws the piece at random, favouring high gains strongly.
    """
    count = len(labels)
    pieces, alone = np.empty(count, np.uint32), np.ones(count, np.bool_)
    totals, piece_totals, outward = np.zeros(count), np.zeros(count), np.zeros(count)
    for node in range(count):
        pieces[node], piece_totals[node] = node, strengths[node]
        totals[labels[node]] += strengths[node]
        inside = 0.0
        for edge in range(starts[node], starts[node + 1]):
            other = targets[edge]
            inside += weights[edge] * ((other != node) & (labels[other] == labels[node]))
        outward[node] = inside
    links, linked = np.zeros(count), np.empty(len(targets) + 1, np.uint32)
    for node in order:
        total, strength = totals[labels[node]], strengths[node]
        if not alone[node] or outward[node] < penalty * strength * (total - strength):
            continue
        found = 0
        for edge in range(starts[node], starts[node + 1]):
            if targets[edge] != node and labels[targets[edge]] == labels[node]:
                piece = pieces[targets[edge]]
                linked[found] = piece
                found += links[piece] == 0
                links[piece] += weights[edge]
        best, best_gain, best_link = -1, 0.0, 0.0
        for i in range(found):
            piece = linked[i]
            gain = links[piece] - penalty * strength * piece_totals[piece]
            expected = penalty * piece_totals[piece] * (total - piece_totals[piece])
            if gain > best_gain and outward[piece] >= expected:
                best, best_gain, best_link = piece, gain, links[piece]
            links[piece] = 0
        if best >= 0:
            pieces[node], alone[node], alone[best] = best, False, False
            piece_totals[best] += strength
            outward[best] += outward[node] - 2 * best_link
    return pieces


@kernel
def _aggregate(
    starts: Ints, targets: Ints, weights: Floats, pieces: Ints, by_piece: Ints
) -> tuple[Ints, Ints, Floats]:
    """The graph whose nodes are the pieces. Weight inside a piece decides no move, so it goes."""
    count = pieces[by_piece[-1]] + 1
    new_starts, links = np.zeros(count + 1, np.uint64), np.zeros(count)
    new_targets, new_weights = np.empty(len(targets) + 1, np.uint32), np.empty(len(targets))
    filled = 0
    for at, node in enumerate(by_piece):
        piece = pieces[node]
        for edge in range(starts[node], starts[node + 1]):
            other = new_targets[filled] = pieces[targets[edge]]
            filled += (links[other] == 0) & (other != piece)
            links[other] += weights[edge]
        if at + 1 == len(by_piece) or pieces[by_piece[at + 1]] != piece:
            new_starts[piece + 1], links[piece] = filled, 0
            for edge in range(new_starts[piece], new_starts[piece + 1]):
                new_weights[edge], links[new_targets[edge]] = links[new_targets[edge]], 0
    return new_starts, new_targets[:filled], new_weights[:filled]
