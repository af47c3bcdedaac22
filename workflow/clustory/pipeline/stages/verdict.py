"""Whether there are groups at all."""

from dataclasses import replace

from clustory.analysis.space import analysed_points
from clustory.records.prepared import Prepared
from clustory.records.structure import Pca
from clustory.records.verdict import Verdict

AFTER_CLUSTERING = (
    "Clustering chose these observations from the same values, which p does not allow for, so it"
    " may be too small: leaving out what lies between two clusters makes a gap by itself."
)


def verdict(
    prepared: Prepared,
    pca: Pca,
    space: str | int,
    chosen_by_clustering: bool,
    seed: int,
    threads: int,
) -> Verdict:
    """Test for groups."""
    from clustory.analysis.verdict import judge
    from clustory.analysis.verdict.depth import allowing_for_depth
    from clustory.analysis.verdict.tested_matrix import judge_distances, tested_space

    if pca.of_distances:
        found = judge_distances(prepared, pca.scores, seed, threads)
    else:
        matrix, scores, one_hot = tested_space(prepared, pca.scores)
        points = analysed_points(prepared.matrix, pca.scores, space)
        found = judge(matrix, scores, points, one_hot, seed, threads)
    found = allowing_for_depth(found, prepared, pca.scores, seed, threads)
    if chosen_by_clustering and found.p is not None:
        return replace(found, explanation=f"{found.explanation} {AFTER_CLUSTERING}")
    return found
