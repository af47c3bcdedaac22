"""Why a partition was recommended, and why each other one came behind."""

import numpy as np

from clustory.analysis.partitions.recommend import Candidates
from clustory.records.answers import Partition, Recommendation
from clustory.records.base import Flags, Ints

WEAKNESSES = {
    "silhouette": "Its clusters are less compact",
    "cut": "Its borders cut more observations off from their nearest neighbours",
    "imbalance": "Its clusters are more unequal in size",
    "slicing": "Its borders run where the observations are denser",
    "mixture": "It agrees less with the best Gaussian mixtures",
}
CAUTIONS = {
    "no clear gaps": " No clear gaps were found, so read its clusters as slices of one population.",
    "overlapping groups": " The groups overlap, so the borders between its clusters are uncertain.",
    "too few observations": (
        " With so few observations, read it as a description of this sample only."
    ),
}


def explain(
    candidates: Candidates,
    allowed: Flags,
    winner: int,
    settled: Ints,
    best: Partition,
    shown: dict[int, Partition],
    verdict: str,
) -> Recommendation:
    """The vote turned the candidate `winner` into the labels `settled`: on all rows, `best`.

    `shown` holds the partitions that are reported, by position.
    """
    others = np.isin(np.arange(len(allowed)), [p for p, each in shown.items() if each is not best])
    behind = candidates.rank(others & allowed) + candidates.rank(others & ~allowed)
    return Recommendation(
        best.name,
        _why_chosen(candidates, allowed, best, shown) + CAUTIONS.get(verdict, ""),
        {
            shown[each].title: _why_behind(
                candidates,
                allowed,
                winner,
                settled,
                each,
                not np.array_equal(shown[each].labels, best.labels),
            )
            for each in behind
        },
        int(allowed.sum()),
    )


def _why_chosen(
    candidates: Candidates, allowed: Flags, best: Partition, shown: dict[int, Partition]
) -> str:
    sentences = ["It has the number of clusters that you set."] * bool(candidates.fixed.any())
    if allowed.sum() == 1:
        sentences.append("It is the only partition to choose from.")
    else:
        sentences.append(
            f"Of {allowed.sum()}{' eligible' * (not allowed.all())} candidates, it agrees best with"
            " those that keep near neighbours together in compact clusters."
        )
    for gaps in (each for each in shown.values() if each.method == "gaps"):
        if gaps is best:
            sentences.append(f"Gaps in the data separate these {gaps.k} groups.")
        elif candidates.fixed.any() and not np.array_equal(gaps.labels, best.labels):
            sentences.append(f"Consider also the {gaps.k} groups that gaps separate.")
    return " ".join(sentences)


def _why_behind(
    candidates: Candidates, allowed: Flags, winner: int, settled: Ints, other: int, differs: bool
) -> str:
    scores, ks = candidates.scores, candidates.ks
    if candidates.only_outliers[other] and not candidates.only_outliers[winner]:
        return "It makes a cluster of observations that merely lie far from all others."
    if np.array_equal(candidates.partitions[other].labels, settled):
        return (
            "It gives the same clusters" + ", but for rows that were not compared" * differs + "."
        )
    if np.array_equal(candidates.partitions[other].labels, candidates.partitions[winner].labels):
        return "It won the vote, but the other good ones place some observations differently."
    if candidates.fixed.any() and not candidates.fixed[other]:
        return "Its number of clusters is not one that you set for this method."
    if ks[other] == 1:
        return "It leaves all observations in one cluster."
    if candidates.straddles[other] and not candidates.fixed.any():
        return "It puts together observations from both sides of a gap."
    if candidates.own[other] and not allowed[other]:
        return "It has more clusters than the test for groups bears out."
    totals = f"score {scores.total[other]:.1f} against {scores.total[winner]:.1f}"
    if scores.total[other].round(1) >= scores.total[winner].round(1):
        why = "agrees less with the other good ones" if allowed[other] else "is only for comparison"
        return f"It does well too ({totals}), but {why}."
    parts = scores.parts
    weakest = min(parts, key=lambda name: parts[name][other] - parts[name][winner])
    return f"{WEAKNESSES[weakest]} ({totals})."
