"""Why a partition was recommended, and why each other one came behind."""

import numpy as np

from clustory.analysis.partitions.recommend import Candidates, Outcome
from clustory.records.answers import DecidingRule, Recommendation

WEAKNESSES = {
    "cut": "It separates more near neighbours",
    "size_entropy": "It divides the observations less finely",
    "silhouette": "Its clusters are less compact",
    "consensus": "It agrees less with the other candidates",
}
CAUTIONS = {
    "no clear gaps": " No clear gaps were found, so read its clusters as slices of one population.",
    "overlapping groups": " The groups overlap, so the borders between its clusters are uncertain.",
    "too few observations": (
        " With so few observations, read it as a description of this sample only."
    ),
}


def explain(
    candidates: Candidates, outcome: Outcome, listed: list[int], verdict: str
) -> Recommendation:
    """`listed` holds the positions of the partitions that the report shows."""
    others = np.isin(np.arange(len(candidates.partitions)), listed)
    others[outcome.winner] = False
    behind = candidates.rank(others & outcome.allowed) + candidates.rank(others & ~outcome.allowed)
    caution = CAUTIONS.get(verdict, "")
    if verdict == "no clear gaps" and outcome.replaces_slices:
        caution = " The test found no clear gap, but it can miss small or touching groups."
    return Recommendation(
        candidates.partitions[outcome.winner].name,
        _why_chosen(candidates, outcome) + caution,
        {
            candidates.partitions[other].title: _why_behind(candidates, outcome, other)
            for other in behind
        },
        _rule(candidates, outcome),
        int(outcome.allowed.sum()),
    )


def _rule(candidates: Candidates, outcome: Outcome) -> DecidingRule:
    if _follows_gaps(candidates, outcome):
        return "gaps"
    if outcome.replaces_slices:
        return "compact"
    return "only" if outcome.allowed.sum() == 1 else "score"


def _follows_gaps(candidates: Candidates, outcome: Outcome) -> bool:
    return bool(outcome.gaps_fault) and bool((candidates.by("gaps") & outcome.allowed).any())


def _why_chosen(candidates: Candidates, outcome: Outcome) -> str:
    chosen, leader = candidates.partitions[outcome.winner], candidates.partitions[outcome.leader]
    total, rivals = candidates.scores.total, int(outcome.allowed.sum())
    rule = _rule(candidates, outcome)
    if rule == "gaps":
        reason = (
            f"Gaps in the data separate these {chosen.k} groups. The alternative with the best"
            f" score ({leader.title}) {outcome.gaps_fault}."
        )
    elif rule == "compact":
        reason = (
            "Its clusters are clearly more compact than those of the partition with the best"
            f" score ({leader.title}), which look like slices."
        )
    elif rule == "only":
        reason = "It is the only partition to choose from."
    else:
        close = total[outcome.winner] < total[outcome.leader] - 1e-9
        passed_over = total[outcome.leader] < total[outcome.allowed].max() - 1e-9
        eligible = "" if outcome.allowed.all() else " eligible"
        reason = (
            f"Of {rivals}{eligible} candidates, it has {'nearly ' * int(close)}the best score for"
            " keeping near neighbours together in compact clusters that other candidates find too"
            f"{', apart from those that only set a few observations apart' * int(passed_over)}."
        )
        if outcome.gaps_fault:
            groups = candidates.ks[candidates.by("gaps")][0]
            reason += f" Consider also the {groups} groups that gaps separate: this one"
            reason += f" {outcome.gaps_fault}."
    opening = "It has the number of clusters that you set. " if candidates.fixed.any() else ""
    return opening + reason


def _why_behind(candidates: Candidates, outcome: Outcome, other: int) -> str:
    winner, scores = outcome.winner, candidates.scores
    if candidates.only_outliers[other] and not candidates.only_outliers[winner]:
        return "It makes a cluster of observations that merely lie far from all others."
    if scores.agreement[other, winner] == 1 and candidates.ks[other] == candidates.ks[winner]:
        return "It gives the same clusters."
    if not outcome.allowed[other]:
        if candidates.fixed.any():
            return "Its number of clusters is not one that you set for this method."
        return "No groups were found, and its many clusters are not clearly compact."
    if candidates.ks[other] == 1:
        return "It leaves all observations in one cluster."
    if outcome.replaces_slices:
        if scores.silhouette[other] < scores.silhouette[winner]:
            return f"{WEAKNESSES['silhouette']}."
        return "It is about as compact."
    if candidates.degenerate[other] and not candidates.degenerate[winner]:
        return "It only sets a few observations apart from all the others."
    if _follows_gaps(candidates, outcome):
        fault = outcome.gaps_fault if other == outcome.leader else "follows the gaps less closely"
        return f"It {fault}."
    totals = f"score {scores.total[other]:.2f} against {scores.total[winner]:.2f}"
    if scores.total[other] >= scores.total[winner] - 0.005:
        return f"It does about as well ({totals})."
    parts = scores.parts
    weakest = min(parts, key=lambda name: parts[name][other] - parts[name][winner])
    return f"{WEAKNESSES[weakest]} ({totals})."
