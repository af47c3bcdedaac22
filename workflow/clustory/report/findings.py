"""The first screen: what was found and how far to trust it, in plain sentences."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.assessment.annotation_tests import derived_sentence
from clustory.errors import listed
from clustory.figures.number_formats import p_equals, percent, score
from clustory.figures.view import View
from clustory.records.associations import LEVEL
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
from clustory.report.methods.on_the_data import transformation
from clustory.report.notes import all_notes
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
NO_BREAK = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Findings:
    """The sentences on the report's first screen."""

    headline: str
    verdict: str
    clusters: str
    labels: str
    trust: str
    quality: str
    annotations: str
    assigned: str
    basis: str  # the distance and the removal, if there is either
    data: str  # what was read, dropped, filled in or transformed
    warnings: list[str]

    @property
    def topics(self) -> dict[str, str]:
        """What follows the verdict, by its heading, in the order of the page and the terminal."""
        every = {
            "Clusters": self.clusters,
            "Your labels": self.labels,
            "Trust": self.trust,
            "Annotations": self.annotations,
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
        labels=judgement_sentences(results, clusters),
        trust=" ".join(filter(None, [comebacks, _outliers(clusters)])),
        quality=_quality(results),
        annotations=" ".join(filter(None, [_annotations(results), *_beyond_clusters(results)])),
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
    settled = [] if np.isin(doubted, results.prepared.rows).any() else results.quality.notes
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
    if _only_sets(verdict):
        return f"The recommended division has {chosen.k:,} clusters ({chosen.title})."
    if verdict.verdict == "no clear gaps":
        return f"Divided anyway, they make these {chosen.k:,} slices ({chosen.title})."
    sentence = f"The recommended division has {chosen.k:,} clusters ({chosen.title})."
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
    if quality.comparable:
        return "No observation is doubtful by its total, number detected or share missing."
    if quality.missing_share.any():
        return "No observation is doubtful by its share of missing values."
    return "No value is missing."


def _data(results: View) -> str:
    sentences = [*what_was_read(results), transformation(results.prepared)]
    if results.quality.comparable and not results.quality.doubts:
        sentences.append("No observation looks poorly measured.")
    elif results.quality.missing_share.any() and not results.quality.doubts:
        sentences.append(_quality(results))
    return " ".join(filter(None, sentences))


def _annotations(results: View) -> str:
    links = links_to_clusters(results)
    if not links:
        return ""
    best = links[0]
    groups = "labels" if results.clusterings.annotation else "clusters"
    name, strength = f"“{best.annotation}”", f"(strength {score(best.effect)} out of 1)"
    if best.p_adjusted >= LEVEL:
        if best.effect >= CLOSE_EFFECT and best.p < LEVEL:
            return (
                f"The {groups} match {name} {strength}. Taken alone, that is beyond chance"
                f" ({p_equals(best.p)}), but not once the other annotations tried are allowed for"
                f" (adjusted {p_equals(best.p_adjusted)})."
            )
        if best.effect >= CLOSE_EFFECT:
            doubt = f"chance can't be ruled out (adjusted {p_equals(best.p_adjusted)})"
            return f"The {groups} match {name} {strength}, but {doubt}."
        which = "other " * (groups == "labels") + "tested " * bool(results.associations.derived)
        subject = f"{name} shows no" if len(links) == 1 else f"No {which}annotation shows a"
        return f"{subject} link to the {groups} beyond chance."
    how = "only weakly" if best.effect < NOTABLE_EFFECT else "partly"
    sentence = f"The {groups} follow {name} {'closely' if best.effect >= CLOSE_EFFECT else how}"
    others = [
        f"“{link.annotation}” ({score(link.effect)})"
        for link in links[1:]
        if link.p_adjusted < LEVEL and link.effect >= NOTABLE_EFFECT
    ]
    if len(others) > 3:
        others[3:] = [f"{len(others) - 3} more"]
    also = f" They are also linked to {joined(others)}." if others else ""
    column = next(each for each in results.annotations.columns if each.name == best.annotation)
    levels = len(np.unique(column.values[column.values >= 0])) if column.levels else 0
    # A link can be perfect while a cluster holds several levels.
    finer = levels > results.selected.k and best.effect >= CLOSE_EFFECT
    though = f", though they can't tell all its {levels:,} levels apart" if finer else ""
    return f"{sentence} {strength}{though}.{also}"


def _beyond_clusters(results: View) -> list[str]:
    """Who picks a distance expects its PERMANOVA. Other runs have it further down."""
    with_shares = results.pca.of_distances and any(np.isfinite(x.p) for x in results.permanova)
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
    chance = "a division at random" if pca.of_distances else "shuffled data"
    if pca.above_noise == 0:
        return f"{first_two} Even the first holds no more than it would in {chance}."
    share = percent(float(pca.proportion[: pca.above_noise].sum()))
    leading = f"{pca.above_noise} ({share}) rise" if pca.above_noise > 1 else f"({share}) rises"
    return f"{first_two} The first {leading} above what {chance} would give."
