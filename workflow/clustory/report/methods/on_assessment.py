"""The methods' sentences on how the clusters were tested, described and drawn."""

from clustory.figures.view import View
from clustory.report import distance_sentences
from clustory.report.methods.paragraphs import (
    ADJUSTED_RAND,
    FALSE_DISCOVERIES,
    STABILITY,
    WARD,
    Methods,
)
from clustory.wording import counted


def describe_assessment(methods: Methods, results: View) -> None:
    """Stability, agreement, markers, annotations, modules and maps."""
    _describe_stability(methods, results)
    methods.say(
        f"Partitions were compared by the adjusted Rand index {methods.cite(ADJUSTED_RAND)}."
    )
    if results.selected.k > 1 and (variables := results.description.profiles.variables):
        methods.say(
            f"Each {'label' if results.clusterings.annotation else 'cluster'} was compared with"
            f" the rest in {counted(len(variables), 'variable')}, {results.marker_units}, by the"
            " area under the ROC curve."
        )
    _describe_annotations(methods, results)
    methods.say(distance_sentences.permanova_method(results, methods.cite))
    if (count := results.modules.scores.shape[1]) > 1:
        methods.say(
            f"The analysed variables were divided into {count:,} modules by Ward's linkage"
            f" {methods.cite(WARD)} on their correlations, refined by spherical k-means."
        )
    drawn = [f"{each.title} {methods.cite(each.citation)}" for each in results.drawn_maps]
    methods.say(f"The observations were mapped by {', and by '.join(drawn)}.")


def _describe_stability(methods: Methods, results: View) -> None:
    counts = results.stability.resamples
    resamples = counted(counts[results.selected.name], "bootstrap resample")
    if results.clusterings.annotation:
        assert results.judgement
        limit = "up to " * (len(set(counts.values())) > 1)
        methods.say(
            f"We judged the labels by those of up to {results.judgement.neighbours} nearest"
            " neighbours each. A label's stability is its mean Jaccard similarity to the clusters"
            f" of whichever method finds it best, over {limit}{resamples}"
            f" {methods.cite(STABILITY)}."
        )
    elif results.selected.k > 1:
        methods.say(
            f"Each cluster's stability is its mean Jaccard similarity over {resamples}"
            f" {methods.cite(STABILITY)}."
        )


def _describe_annotations(methods: Methods, results: View) -> None:
    noun = results.pca.noun
    if measures := ", ".join(sorted({each.measure for each in results.associations.tests})):
        methods.say(
            f"Annotations were tested against the partitions and leading {noun}s ({measures}),"
            f" by permutation where counts were low. For each partition or {noun}, p was adjusted"
            f" for the false discovery rate {methods.cite(FALSE_DISCOVERIES)}, over the annotations"
            " whose test could reach significance."
        )
