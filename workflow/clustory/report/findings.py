"""The first screen: what was found and how far to trust it, in plain sentences."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clustory.analysis.assessment.annotation_tests import derived_sentence
from clustory.errors import listed
from clustory.figures.number_formats import p_equals, percent, score
from clustory.figures.view import View
from clustory.records.associations import LEVEL, Association
from clustory.records.verdict import Verdict
from clustory.report import distance_sentences
from clustory.report.borders import border_sentences
from clustory.report.clusters import (
    CLOSE_EFFECT,
    MAX_NUMBERS_LISTED,
    NOTABLE_EFFECT,
    Cluster,
    links_to_clusters,
    name_clusters,
)
from clustory.report.contributions import contribution_sentences, for_each_table, stacking_sentence
from clustory.report.methods.on_the_data import transformation
from clustory.report.notes import all_notes
from clustory.report.outcomes import outcome_sentences
from clustory.report.own_labels import found_by_clustering, judgement_sentences
from clustory.report.scope import what_was_read
from clustory.wording import counted, joined

HEADLINES = {
    "distinct groups": "These data hold distinct groups",
    "overlapping groups": "These data hold groups that overlap",
    "no clear gaps": "No clear gaps divide these data",
    "too few observations": "Too few observations to tell whether there are groups",
}
IN_SETS = "These data lie in tight sets, with no sign of larger groups"
COMEBACKS = {
    "stable": ("comes back reliably{}", "come back reliably{}"),
    "doubtful": ("comes back only in part{}", "come back only in part{}"),
    "shaky": ("is shaky{}: don't build on it", "are shaky{}: don't build on them"),
    "untested": ("is too small to test{}", "are too small to test{}"),
}
MAX_LINKS_NAMED = 3
NO_BREAK = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Findings:
    """The sentences on the report's first screen."""

    headline: str
    verdict: str
    clusters: str
    outcomes: str
    labels: str
    trust: str
    quality: str
    annotations: str
    assigned: str
    tables: str
    basis: str  # the distance and the removal, if there is either
    data: str  # what was read, dropped, filled in or transformed
    warnings: list[str]

    @property
    def topics(self) -> dict[str, str]:
        """What follows the verdict, by its heading, in the order of the page and the terminal."""
        every = {
            "Outcomes": self.outcomes,
            "Clusters": self.clusters,
            "Your labels": self.labels,
            "Trust": self.trust,
            "Annotations": self.annotations,
            "Tables": self.tables,
            "Basis": self.basis,
            "New rows": self.assigned,
            "Data": self.data,
        }
        return {topic: text for topic, text in every.items() if text}


def findings(results: View, clusters: list[Cluster]) -> Findings:
    """The sentences of the first screen."""
    found, own_labels = results.verdict, results.clusterings.annotation
    comebacks = found_by_clustering(clusters) if own_labels else trust(clusters, found.verdict)
    return Findings(
        headline=IN_SETS if _only_sets(found) else HEADLINES[found.verdict],
        verdict=_verdict(found),
        clusters=" ".join(filter(None, [_clusters(results, clusters), _levels(results)])),
        outcomes=outcome_sentences(results, clusters),
        labels=judgement_sentences(results, clusters),
        trust=" ".join(filter(None, [comebacks, _outliers(clusters)])),
        quality=_quality(results),
        annotations=" ".join(filter(None, [_annotations(results), *_beyond_clusters(results)])),
        tables=contribution_sentences(results) or stacking_sentence(results),
        basis=distance_sentences.distance_and_removal(results),
        assigned=_new_rows(results),
        data=_data(results),
        warnings=_warnings(results),
    )


def _only_sets(verdict: Verdict) -> bool:
    return verdict.verdict == "no clear gaps" and verdict.tight_sets > 0


def _warnings(results: View) -> list[str]:
    """Doubts about observations that were all left out would only repeat the note that says so."""
    doubted = [doubt.row for doubt in results.quality.doubts]
    settled = [] if np.isin(results.prepared.rows, doubted).any() else results.quality.notes
    notes = [note for note in all_notes(results) if note.kind == "warning" and note not in settled]
    return [*(note.text for note in notes), *results.associations.batch_effects]


def _verdict(verdict: Verdict) -> str:
    tests = [
        f"for {subject}: {p_equals(p).replace(' ', NO_BREAK)}"
        for subject, p in [("a gap", verdict.gap_p), ("overlapping groups", verdict.overlap_p)]
        if p is not None
    ]
    return verdict.explanation + (f" (Test {'; '.join(tests)}.)" if tests else "")


def _clusters(results: View, clusters: list[Cluster]) -> str:
    chosen, verdict = results.selected, results.verdict
    if results.clusterings.used:
        return _users_choice(results)
    if chosen.k == 1:
        return f"The recommended partition ({chosen.title}) leaves all observations together."
    sentence = f"The recommended division has {chosen.k:,} clusters ({chosen.title})."
    if _only_sets(verdict) or verdict.verdict == "too few observations":
        return sentence
    if verdict.verdict == "no clear gaps":
        return f"Divided anyway, they make these {chosen.k:,} slices ({chosen.title})."
    return f"{sentence} {border_sentences(results.borders, clusters)}".strip()


def _users_choice(results: View) -> str:
    found, chosen = results.clusterings, results.selected
    best = found.recommended
    own = f"the workflow would have taken {counted(best.k, 'cluster')} ({best.title})"
    if found.annotation:
        labels = counted(chosen.k - bool(found.unlabelled), "label")
        return f"These are your own {labels} of “{found.annotation}” (`use`). Without them, {own}."
    noun = "slice" if results.verdict.verdict == "no clear gaps" else "cluster"
    if found.edits:
        return f"You made {counted(chosen.k, noun)} with `split` or `merge`. {found.edits}"
    sentence = f"You chose {counted(chosen.k, noun)} ({chosen.title}) with `use`."
    if chosen is found.recommended:
        return f"{sentence} The workflow would have taken the same."
    return f"{sentence} Otherwise {own}."


def _levels(results: View) -> str:
    found = results.clusterings
    ks = [
        f"{each.k:,}" + f" ({name})" * (name in found.main_levels)
        for name, each in found.other_levels.items()
    ]
    if not ks or results.verdict.verdict not in ("distinct groups", "overlapping groups"):
        return ""
    return f"There {'are also levels' if len(ks) > 1 else 'is also a level'} with {joined(ks)}."


def _subject(some: list[Cluster], total: int) -> str:
    if len(some) == total:
        return "Both clusters" if total == 2 else "All clusters"
    if len(some) > MAX_NUMBERS_LISTED:
        return f"{len(some):,} of the {total:,} clusters"
    return f"Cluster{'s' * (len(some) > 1)} {name_clusters(some)}"


def trust(clusters: list[Cluster], verdict: str) -> str:
    """What holds for most clusters comes first."""
    if len(clusters) == 1:
        return ""
    graded = {grade: [c for c in clusters if c.stability == grade] for grade in COMEBACKS}
    sentences: list[str] = []
    for grade, some in sorted(graded.items(), key=lambda item: -len(item[1])):
        if some:
            when = "" if sentences else " when the data are resampled"
            predicate = COMEBACKS[grade][len(some) > 1].format(when)
            sentences.append(f"{_subject(some, len(clusters))} {predicate}.")
    if verdict != "distinct groups" and graded["stable"]:
        sentences.append("Coming back does not make a cluster a separate group.")
    return " ".join(sentences)


def _outliers(clusters: list[Cluster]) -> str:
    count = sum(cluster.outliers for cluster in clusters)
    return f"Flagged but kept: {counted(count, 'outlier')}." if count else ""


def _quality(results: View) -> str:
    quality = results.quality
    if not results.prepared.variables:
        return ""
    if quality.doubts:
        names = [quality.ids[doubt.row] for doubt in quality.doubts]
        verb = "is" if len(names) == 1 else "are"
        return f"{counted(len(names), 'observation')} {verb} doubtful: {listed(names, 3)}."
    if not quality.checks:
        return "" if quality.missing_share.any() else "No value is missing."
    return f"No observation is doubtful by its {joined(quality.checks, 'or')}."


def _data(results: View) -> str:
    sentences = what_was_read(results)
    sentences += for_each_table(results, lambda alone: transformation(alone.prepared))
    if results.quality.checks and not results.quality.doubts:
        brief = "No observation looks poorly measured." * (len(results.quality.checks) > 1)
        sentences.append(brief or _quality(results))
    return " ".join(filter(None, sentences))


def _annotations(results: View) -> str:
    links = links_to_clusters(results)
    if not links:
        return ""
    best, *others = (_as_rand(results, link) for link in links)
    groups = "labels" if results.clusterings.annotation else "clusters"
    some = f", in the {best.observations:,} that have it"
    is_partial = 0 < best.observations < len(results.prepared.ids)
    name, strength = f"“{best.annotation}”", f"({best.stated}{some * is_partial})"
    if best.p_adjusted >= LEVEL:
        if best.effect >= CLOSE_EFFECT:
            among = " with the other annotations tried" * (best.p < LEVEL)
            doubt = f"chance can't be ruled out{among} (adjusted {p_equals(best.p_adjusted)})"
            return f"The {groups} match {name} {strength}, but {doubt}."
        which = "other " * (groups == "labels") + "tested " * bool(results.associations.derived)
        subject = f"{name} shows no" if len(links) == 1 else f"No {which}annotation shows a"
        return f"{subject} link to the {groups} beyond chance."
    how = "only weakly" if links[0].effect < NOTABLE_EFFECT else "partly"
    sentence = f"The {groups} follow {name} {'closely' if best.effect >= CLOSE_EFFECT else how}"
    linked = [
        shown
        for link, shown in zip(links[1:], others, strict=True)
        if link.p_adjusted < LEVEL and link.effect >= NOTABLE_EFFECT
    ]
    named = [  # a statistic is named again only where it changes
        f"“{x.annotation}” ({score(x.effect) if x.measure == last.measure else x.stated})"
        for last, x in pairwise([best, *linked[:MAX_LINKS_NAMED]])
    ]
    named += [f"{len(linked) - len(named):,} more"] * (len(linked) > len(named))
    also = f" They are also linked to {joined(named)}." if named else ""
    return f"{sentence} {strength}{_granularity(results, links[0])}.{also}"


def _as_rand(results: View, link: Association) -> Association:
    """Cramér's V is 1 also where one grouping only nests in the other, and Rand's index is not."""
    rand = results.rand_with(link.annotation)
    return link if np.isnan(rand) else replace(link, measure="adjusted Rand index", effect=rand)


def _granularity(results: View, link: Association) -> str:
    """Why a close link is no perfect match, if that is for the number of levels."""
    column = next(each for each in results.annotations.columns if each.name == link.annotation)
    if not column.levels or link.effect < CLOSE_EFFECT:
        return ""
    known = column.values >= 0
    levels, k = (len(np.unique(x[known])) for x in (column.values, results.selected.labels))
    if levels > k:
        return f", and can't tell all its {levels:,} levels apart"
    return f", and divide its {levels:,} levels further" * (levels < k)


def _beyond_clusters(results: View) -> list[str]:
    """Who picks a distance expects its PERMANOVA. Other runs have it further down."""
    tests = results.permanova or []
    with_shares = results.pca.of_distances and any(np.isfinite(x.p) for x in tests)
    derived = results.associations.derived
    return [
        derived_sentence(derived) if derived else "",
        distance_sentences.drivers(results),
        distance_sentences.shares(results) if with_shares else "",
    ]


def _new_rows(results: View) -> str:
    if results.assigned is None:
        return ""
    total, placed = len(results.assigned.labels), np.count_nonzero(results.assigned.labels)
    verb = "fits" if placed == 1 else "fit"
    rest = "" if placed == total else " No cluster was given to the rest."
    return f"{placed:,} of {counted(total, 'new observation')} {verb} a cluster.{rest}"


def components(results: View) -> str:
    """How much of the variance the leading components hold."""
    pca = results.pca
    if len(pca.variance) == 1:
        return f"These data vary along a single direction, so there is only one {pca.noun}."
    held = percent(float(pca.proportion[:2].sum()))
    first_two = f"The first two {pca.noun}s hold {held} of the variance."
    chance = "a division at random" if pca.has_correlations else "shuffled data"
    if pca.above_noise == 0:
        return f"{first_two} Even the first holds no more than it would in {chance}."
    if pca.above_noise == 2:
        return f"{first_two} Only they rise above what {chance} would give."
    share = percent(float(pca.proportion[: pca.above_noise].sum()))
    leading = f"{pca.above_noise} ({share}) rise" if pca.above_noise > 1 else f"({share}) rises"
    return f"{first_two} The first {leading} above what {chance} would give."
