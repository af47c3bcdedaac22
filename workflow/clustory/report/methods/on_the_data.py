"""The methods' sentences on what was analysed, and how it was prepared."""

from functools import partial

from clustory.errors import listed
from clustory.figures.view import View
from clustory.records.prepared import Prepared
from clustory.report import distance_sentences, removal
from clustory.report.contributions import for_each_table, joining_method, stacking_sentence
from clustory.report.methods.paragraphs import Methods
from clustory.settings.distance_table import DISTANCES
from clustory.settings.transform_table import TRANSFORMS
from clustory.wording import counted, joined

MAX_NAMED_VARIABLES = 10
FILLINGS = {
    "median": "their variable's median",
    "neighbours": "the median of the most similar observations",
    "low": "their variable's lowest value (halved, if it was then logged)",
    "pairwise": "their variable's median, except in the distances, which skipped them",
}
SCALINGS = {
    "zscore": "Each {variable} was centred and scaled to unit variance.",
    "center": "Each {variable} was centred, but not scaled.",
    "robust": "Each {variable} was centred on its median and scaled by its interquartile range.",
    "rows": "Each observation was centred and scaled to unit variance.",
    "none": "The {variable}s were not scaled.",
}


def variables_analysed(prepared: Prepared) -> str:
    """Their number, in which a categorical column counts once and not for each level."""
    return variables_of(int((~prepared.one_hot).sum()), len(prepared.preparation.encodings))


def variables_of(measured: int, categorical: int) -> str:
    """`4 variables`, or `4 measured and 2 categorical variables`."""
    if not categorical:
        return counted(measured, "variable")
    both = f"{measured:,} measured and " * bool(measured)
    return both + counted(categorical, "categorical variable")


def transformation(prepared: Prepared) -> str:
    """The sentence on the transform, if there was one."""
    fitted = prepared.preparation.fitted_transform
    if not fitted or fitted.name == "none":
        return ""
    pairs = zip(prepared.preparation.inputs, fitted.applies, strict=True)
    if not (some := [name for name, applies in pairs if applies]):
        return ""
    named = joined(some) if len(some) <= MAX_NAMED_VARIABLES else listed(some, MAX_NAMED_VARIABLES)
    which = "Values" if fitted.applies.all() else f"The values of {named}"
    added = f", after adding {fitted.pseudocount:g}" if fitted.pseudocount else ""
    return f"{which} were transformed to {TRANSFORMS[fitted.name].description}{added}."


def describe_data(methods: Methods, results: View) -> None:
    """From the table to the matrix or the distances."""
    prepared, provenance = results.prepared, results.provenance
    rows = counted(len(prepared.ids), "observation")
    what = f"{rows} of {variables_analysed(prepared)}"
    methods.say(
        f"We analysed {what if prepared.variables else f'the given distances between {rows}'} with"
        f" clustory {provenance.packages['clustory']} and random seed {provenance.seed}."
    )
    notes = [*results.table.notes, *prepared.notes]
    if left_out := [note.left_out for note in notes if note.left_out]:
        methods.say(f"That is without {joined(left_out)}.")
    methods.say(
        stacking_sentence(results), *for_each_table(results, partial(_steps, methods.references))
    )
    methods.say(distance_sentences.embedding_sentence(results))
    methods.say(*joining_method(results, methods.cite))


def _steps(references: list[str], results: View) -> str:
    """What was done to one table."""
    prepared, steps, methods = (
        results.prepared,
        results.prepared.preparation,
        Methods([[]], references),
    )
    if prepared.filled:
        methods.say(f"Missing measurements were replaced by {FILLINGS[steps.missing]}.")
    changes = [
        transformation(prepared),
        removal.removal_method(results, from_distances=False),
    ]
    methods.say(*changes)
    if steps.top_variables and any(changes):
        methods.say("The variables were ranked by their variance after that.")
    _describe_scaling(methods, prepared)
    methods.say(removal.local_method(results, methods.cite))
    methods.say(*distance_sentences.distance_method(results, methods.cite))
    return " ".join(methods.sentences)


def _describe_scaling(methods: Methods, prepared: Prepared) -> None:
    steps = prepared.preparation
    encoded, measured = [each.name for each in steps.encodings], not prepared.one_hot.all()
    if DISTANCES[steps.distance].mixed:  # it has a scaling of its own
        methods.say("Differences in a measurement were divided by its range." * measured)
        methods.say(f"The levels of {joined(encoded)} were matched." * bool(encoded))
        return
    if measured:
        methods.say(SCALINGS[steps.scale].format(variable="measured " * bool(encoded) + "variable"))
    if encoded:
        weight = f", with a weight of {steps.category_weight:g}" if steps.category_weight else ""
        methods.say(f"The levels of {joined(encoded)} were one-hot encoded{weight}.")
