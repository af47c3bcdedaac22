"""t-SNE against openTSNE, from points to map, on every core."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.inputs import fashion
from benchmarks.measuring import CORES, show, timed, timed_as_a_job
from clustory.analysis.maps import tsne
from clustory.analysis.maps.affinities import joint_probabilities
from clustory.analysis.maps.mapping import MapInputs, neighbour_recall
from clustory.analysis.maps.repulsion import exact_repulsion
from clustory.analysis.neighbour_graph import neighbour_graph
from clustory.analysis.numerics.neighbours import nearest
from clustory.limits import SHARED_NEIGHBOURS, tsne_neighbours
from clustory.records.base import Floats
from clustory.records.structure import Neighbours


def _ours(points: Floats, threads: int) -> Floats:
    neighbours = neighbour_graph(points, tsne_neighbours(len(points)), threads)
    return tsne.embed(MapInputs(points, points, neighbours, threads=threads)).points


def _divergence(similarities: csr_array, layout: Floats) -> float:
    """Against the same P for every map, and with Z summed over all pairs."""
    points, pairs = np.ascontiguousarray(layout, np.float32), similarities.tocoo()
    total = exact_repulsion(points, np.empty_like(points))
    squared = ((layout[pairs.row] - layout[pairs.col]) ** 2).sum(axis=1)
    return float((pairs.data * np.log(pairs.data * total * (1 + squared))).sum(dtype=float))


def tsne_against_peers(_folder: Path) -> None:
    import openTSNE

    _ours(fashion(11_000), CORES)  # compiles the kernels
    lines = []
    for rows in (15_604, 60_000):
        points = fashion(rows)
        runs = {"clustory": timed_as_a_job(_ours, points)}
        runs["openTSNE"] = timed(openTSNE.TSNE(n_jobs=CORES, random_state=0).fit, points)
        graph = Neighbours(*nearest(points, points, SHARED_NEIGHBOURS, CORES, skip_self=True), [])
        similarities = joint_probabilities(graph.indices, graph.distances, 30)
        for name, (found, seconds) in runs.items():
            layout = np.asarray(found, float)
            recall = neighbour_recall(layout, MapInputs(points, points, graph), 10).mean()
            speed = [f"{seconds:.1f}", f"{seconds / runs['clustory'][1]:.1f}"]
            quality = [f"{_divergence(similarities, layout):.3f}", f"{recall:.3f}"]
            lines.append([f"{rows:,}", name, *speed, *quality])
    show(["Rows", "Program", "Seconds", "Times ours", "KL", "Recall of 10"], lines)
