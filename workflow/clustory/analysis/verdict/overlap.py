"""Groups that touch: more structure than simulated single populations show, but no gap."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.partitions.communities import leiden, modularity
from clustory.analysis.partitions.graph import adjacency, edges_per_row, fuzzy_graph
from clustory.analysis.pca import leading_scores
from clustory.analysis.verdict.copula_null import centred_steps, latent_population
from clustory.analysis.verdict.flat_null import FlatPopulation
from clustory.analysis.verdict.splits import separations
from clustory.records.base import Floats, Ints

# With more rows, the neighbours get so close that any table has a modularity near 1.
MAX_OVERLAP_ROWS = 600
# Of the fine and the coarse graph. These did best on real tables with known classes.
FINE_COMPONENTS, OVERLAP_COMPONENTS = 6, 10
# More are drawn only while the table's t lies in this range, where they could change the verdict.
SIMULATIONS, UNSURE = (3, 12, 36), (0, 8)
# Allowances for misfit of the null, set on the calibration's families: for answers, in
# modularity and in the log of the separation.
MODULARITY_MARGIN, ANSWER_MARGINS = 0.005, (0.015, 0.05)
ANSWER_JITTER = 0.3  # in standard deviations; without it, identical rows have no nearest ones


def _best_modularity(graph: csr_array) -> float:
    return modularity(graph, leiden(graph, resolution=1, seed=0))


def _fine_modularity(scores: Floats) -> float:
    """Of the graph that is clustered, where the nearest rows weigh most. It shows small groups."""
    points = scores[:, :FINE_COMPONENTS]
    neighbours = nearest(points, points, edges_per_row(len(points)), skip_self=True)
    return _best_modularity(fuzzy_graph(*neighbours))


def _coarse_modularity(scores: Floats) -> float:
    """Of a graph with half as many neighbours again, all of one weight. It shows large groups."""
    count = edges_per_row(len(scores)) * 3 // 2
    one_way = adjacency(nearest(scores, scores, count, skip_self=True)[0])
    return _best_modularity(csr_array(one_way + one_way.T))


def _excess_p(observed: Floats, simulate: Callable[[np.random.Generator], Floats]) -> float:
    """Bonferroni's p for some statistics, each from Student's t for one more simulated value."""
    rng, values = np.random.default_rng(0), np.empty((0, len(observed)))
    for count in SIMULATIONS:
        values = np.vstack([values, *(simulate(rng) for _ in range(count - len(values)))])
        spread = values.std(axis=0, ddof=1) * np.sqrt(1 + 1 / count) + 1e-9
        t = ((observed - values.mean(axis=0)) / spread).max()
        if t < UNSURE[0] or (t > UNSURE[1] and count > SIMULATIONS[0]):
            break
    return len(observed) * float(stdtr(count - 1, -t))


def modularity_p(scores: Floats, population: FlatPopulation) -> float:
    """The p of the communities among these rows by components, against the population's."""

    def statistics(rows: Floats) -> Floats:
        return np.array([_fine_modularity(rows) + _coarse_modularity(rows)]) / 2

    observed = statistics(scores) - MODULARITY_MARGIN
    return _excess_p(observed, lambda rng: statistics(population.draw(len(scores), rng)))


def _structure_of_answers(steps: Ints, rng: np.random.Generator) -> Floats:
    """Modularity, which finds several groups, and the log of the best split, which finds two."""
    centred = centred_steps(steps)
    scores = leading_scores(centred / np.maximum(centred.std(axis=0), 1e-9), FINE_COMPONENTS)
    scores = rng.normal(scores, ANSWER_JITTER)
    (split,), _ = separations(np.sort(scores[:, 0])[None])
    return np.array([_fine_modularity(scores), np.log(split)])


def answers_p(steps: Ints) -> float:
    """The p of the structure in categories and ratings, given as `as_steps` does."""
    draw, rng = latent_population(steps), np.random.default_rng(1)
    # The mean of a few, to lower the variance that the jitter adds.
    jittered = [_structure_of_answers(steps, rng) for _ in range(SIMULATIONS[0])]
    observed = np.mean(jittered, axis=0) - ANSWER_MARGINS
    return _excess_p(observed, lambda rng: _structure_of_answers(draw(rng), rng))
