"""The findings' sentences on outcomes and survival."""

import numpy as np

from clustory.figures.number_formats import estimate_text, p_equals
from clustory.figures.view import View
from clustory.records.associations import LEVEL
from clustory.records.outcomes import Estimates
from clustory.report.clusters import Cluster
from clustory.wording import counted

MAX_IN_FINDINGS = 3
FEW = 20  # a cluster with fewer values has their number beside its estimate


def outcome_sentences(results: View, clusters: list[Cluster]) -> str:
    """For each outcome, the clusters in which it is lowest and highest."""
    leading = results.leading_outcomes
    sentences = [_sentence(each, results, clusters) for each in leading[:MAX_IN_FINDINGS]]
    if rest := leading[MAX_IN_FINDINGS:]:
        sentences.append(f"The report has {counted(len(rest), 'more outcome')}.")
    return " ".join(sentences)


def _sentence(found: Estimates, results: View, clusters: list[Cluster]) -> str:
    values, follow_up = found.estimate[:-1], results.annotations.follow_up
    is_survival = follow_up and found.measure in ("median", "event-free")
    title = (
        f"{found.title} (event: {follow_up.event})" if follow_up and is_survival else found.title
    )
    overall = f"{estimate_text(found, found.estimate[-1])} overall"
    if len(np.unique(values[np.isfinite(values)])) < 2:
        return f"{title}: {overall}, and no cluster is known to differ."
    ends = [
        f"{estimate_text(found, values[end])} in {'cluster ' * (not clusters[end].is_named)}"
        + clusters[end].quoted
        + f" (of only {found.n[end]})" * bool(found.n[end] < FEW)
        for end in (np.nanargmin(values), np.nanargmax(values))
    ]
    test = ""
    if np.isfinite(found.p):
        test = f"; {'log-rank ' * bool(is_survival)}{p_equals(found.p)}"
        test += ", so it may be chance" * (found.p >= LEVEL)
    lacking = len(results.prepared.ids) - found.n[-1]
    return (
        f"{title}: {', '.join(ends)} ({overall}{f', {lacking:,} missing' * bool(lacking)}{test})."
    )
