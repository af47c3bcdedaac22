"""The methods' sentences on how the clusters were tested, described and drawn."""

from itertools import compress

from clustory.analysis.assessment.annotation_tests import allows_for
from clustory.figures.view import View
from clustory.report import distance_sentences, listings
from clustory.report.methods.on_outcomes import describe_outcomes
from clustory.report.methods.paragraphs import (
    ADJUSTED_RAND,
    FALSE_DISCOVERIES,
    STABILITY,
    WARD,
    Methods,
)
from clustory.wording import counted, joined


def describe_assessment(methods: Methods, results: View) -> None:
    """Stability, agreement, markers, annotations, modules and maps."""
    _describe_stability(methods, results)
    methods.say(
        f"Partitions were compared by the adjusted Rand index {methods.cite(ADJUSTED_RAND)}."
    )
    _describe_markers(methods, results)
    describe_outcomes(methods, results)
    _describe_annotations(methods, results)
    methods.say(distance_sentences.permanova_method(results, methods.cite))
    if listings.modules(results):
        count = results.modules.scores.shape[1]
        methods.say(
            f"The analysed variables were divided into {count:,} modules by Ward's linkage"
            f" {methods.cite(WARD)} on their correlations, refined by spherical k-means."
        )
    drawn = [f"{each.title} {methods.cite(each.citation)}" for each in results.drawn_maps]
    methods.say(f"The observations were mapped by {', and by '.join(drawn)}.")


def _describe_markers(methods: Methods, results: View) -> None:
    found = results.description.profiles
    if results.selected.k > 1 and found.variables:
        counts = list(dict.fromkeys(compress(found.owners, found.units)))
        where = f", in {joined(counts)}," * bool(counts)
        weight = (
            f" and{where} weighted by the squared contrast of the means, increases above decreases"
        )
        methods.say(
            f"Each {'label' if results.clusterings.annotation else 'cluster'} was compared with"
            f" the rest in {counted(len(found.variables), 'variable')}, {results.marker_units} and"
            " without missing values. Markers were ranked by the area under the ROC curve,"
            f" discounted by its standard error{weight * bool(found.units.any())}."
        )
    if results.contrasts:
        methods.say("Chosen pairs were compared with each other in the same way.")


def _describe_stability(methods: Methods, results: View) -> None:
    noun = "label" if results.clusterings.annotation else "cluster"
    if results.judgement:
        methods.say(
            f"We judged the labels by those of up to {results.judgement.neighbours} nearest"
            " neighbours each."
        )
    if results.selected.k > 1:
        methods.say(
            f"Each {noun}'s stability is its mean Jaccard similarity over"
            f" {counted(results.stability.resamples, 'bootstrap resample')}"
            f" {methods.cite(STABILITY)} to the better of two matches: a branch of an"
            " average-linkage tree on locally scaled affinities, after each observation is jittered"
            " by its distance to its neighbours, or the left-out observations that"
            f" linear discriminants assign to it when every {noun}'s spread is doubled."
        )


def _describe_annotations(methods: Methods, results: View) -> None:
    noun = results.pca.noun
    is_partial = allows_for(results.prepared.removed, len(results.prepared.ids))
    how = "with the removal held constant" if is_partial else "by permutation where counts were low"
    if measures := ", ".join(sorted({each.measure for each in results.associations.tests})):
        methods.say(
            f"Annotations were tested against the partitions and leading {noun}s ({measures}),"
            f" {how}. For each partition or {noun}, p was adjusted"
            f" for the false discovery rate {methods.cite(FALSE_DISCOVERIES)}, over the annotations"
            " whose test could reach significance."
        )
