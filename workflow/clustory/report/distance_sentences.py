"""The sentences about the distance and PERMANOVA, for the findings and the methods."""

from collections.abc import Callable

from clustory.figures.number_formats import p_equals, percent
from clustory.figures.view import View
from clustory.limits import MAX_DISTANCE_ROWS
from clustory.records.associations import LEVEL
from clustory.report.removal import removal_method, removal_sentences, removed_names
from clustory.settings.distance_table import distance_name
from clustory.wording import counted, joined

PERMANOVA = "Anderson MJ (2001), Austral Ecology 26:32-46"
GOWER = "Gower JC (1971), Biometrics 27:857-871"
DRIVING_EFFECT, CLOSE_EFFECT = 0.5, 0.8
LEADING_SHARE = 0.1  # a component after the second leads only if it holds this much
MAX_DRIVERS = 3


def drivers(results: View) -> str:
    """The annotations that go closely with a leading component, and not with the clusters."""
    pca, links = results.pca, results.associations.tests
    leading = {
        f"{pca.axis}{number}": float(share)
        for number, share in enumerate(pca.proportion, 1)
        if number <= 2 or share >= LEADING_SHARE
    }
    close = [x for x in links if x.p_adjusted < LEVEL and x.effect >= DRIVING_EFFECT]
    # The sentence on the clusters already names these.
    of_clusters = {
        link.annotation
        for link in links
        if link.target == results.selected.name and link.effect >= DRIVING_EFFECT and link.p < LEVEL
    }
    found: dict[str, str] = {}
    for target, share in leading.items():
        for link in sorted(close, key=lambda link: -link.effect):
            if link.target == target and link.annotation not in of_clusters:
                # Few observations can leave a close link to an earlier component unproven.
                earlier = [
                    f"{x.target} ({percent(leading[x.target])})"
                    for x in links
                    if x.annotation == link.annotation
                    and x.effect >= CLOSE_EFFECT
                    and leading.get(x.target, 0) > share
                ]
                found.setdefault(
                    link.annotation,
                    f"“{link.annotation}” goes with {target} ({link.stated}), which"
                    f" holds {percent(share)} of the variance"
                    + (f", and perhaps with {joined(earlier)}." if earlier else "."),
                )
    rest = len(found) - MAX_DRIVERS
    more = [f"Leading {pca.noun}s also go with {counted(rest, 'more annotation')}."] * (rest > 0)
    return " ".join([*list(found.values())[:MAX_DRIVERS], *more])


def embedding_sentence(results: View) -> str:
    """What came from the user's own embedding, if `space` names one."""
    if not (own := results.table.embedding):
        return ""
    return (
        f"The clusters, tests, components and maps come from the file's “{own.name}”"
        f" ({counted(len(own.table.variables), 'dimension')}), and only the markers and heatmaps"
        " from its variables. Any gap that the embedding itself made counts as real."
    )


def distance_and_removal(results: View) -> str:
    """What the analysis was of, if it was not of the Euclidean distances in the table as it is."""
    sentences = [embedding_sentence(results)] if results.table.embedding else []
    if results.pca.of_distances:
        name = distance_name(results.pca.distance)
        sentences.append(f"Observations were compared by the {name} distances.")
    return " ".join(sentences + removal_sentences(results))


def shares(results: View) -> str:
    """The annotation that accounts for most by PERMANOVA, among those beyond chance."""
    name = distance_name(results.pca.distance)
    of_what = f"the variation in the {name} distances" + " that the removal left" * bool(
        results.removal
    )
    beyond = [each for each in results.permanova or [] if each.p_adjusted < LEVEL]
    if not beyond:
        which = "tested " * bool(results.associations.derived)
        none = f"No {which}annotation's share of {of_what} is clearly beyond chance"
        return f"{none}{_in_sample(results)}."
    best = max(beyond, key=lambda each: each.r2)
    return (
        f"“{best.annotation}” accounts for {percent(best.r2)} of {of_what}{_in_sample(results)}"
        f" (adjusted {p_equals(best.p_adjusted)})."
    )


def _in_sample(results: View) -> str:
    """Where PERMANOVA looked, if not at all observations."""
    is_sampled = results.pca.of_distances and len(results.prepared.ids) > MAX_DISTANCE_ROWS
    return f", in a random sample of up to {MAX_DISTANCE_ROWS:,} observations" * is_sampled


def distance_method(results: View, cite: Callable[[str], str]) -> list[str]:
    """The methods' sentences on a distance other than the Euclidean, and its coordinates."""
    steps = results.prepared.preparation
    if not results.pca.of_distances:
        return []
    name, found = distance_name(steps.distance), steps.coordinates
    source = f" {cite(GOWER)}" if steps.distance == "gower" else ""
    measured = f"Observations were compared by the {name} distance{source}."
    axes, pcoa = counted(results.prepared.points.shape[1], "principal coordinate"), results.maps[0]
    if not found:
        points = (
            f"the observations {'centred and ' * (steps.distance == 'correlation')}scaled to unit"
            f" length, between which the squared Euclidean distance is twice the {name} distance,"
            f" or their principal coordinates {cite(pcoa.citation)}"
        )
    elif found.of_landmarks:
        points = (
            f"{axes} of positive eigenvalues, approximated from each observation's distances to"
            f" {len(found.rows):,} landmarks {cite(pcoa.citation)}"
        )
    else:
        points = f"the distances' {axes} of positive eigenvalues {cite(pcoa.citation)}"
    sentences = [
        "" if steps.distance == "precomputed" else measured,
        removal_method(results, from_distances=True),
        f"Methods that need points used {points}, and silhouettes were measured there.",
    ]
    return list(filter(None, sentences))


def permanova_method(results: View, cite: Callable[[str], str]) -> str:
    """The methods' sentence on PERMANOVA, if any annotation was tested."""
    if not (tests := results.permanova):
        return ""
    kinds = {True: "permutations", False: "draws from the large-sample null distribution"}
    draws = " or ".join(kind for key, kind in kinds.items() if key in {x.permuted for x in tests})
    held = f", with {removed_names(results)} held constant" if results.removal else ""
    return (
        f"Each annotation's share of the squared {distance_name(results.pca.distance)} distances"
        f" was tested by PERMANOVA {cite(PERMANOVA)}{_in_sample(results)}{held}, with up to"
        f" {max(each.draws for each in tests)} {draws}."
    )
