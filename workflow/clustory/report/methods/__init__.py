"""The methods for a paper. They are written from the stages' records, and never from settings."""

from clustory.figures.number_formats import p_equals
from clustory.figures.view import View
from clustory.report.methods.on_assessment import describe_assessment
from clustory.report.methods.on_clustering import describe_clustering
from clustory.report.methods.on_the_data import describe_data
from clustory.report.methods.paragraphs import Methods
from clustory.report.notes import all_notes


def write_methods(results: View) -> Methods:
    """The paragraphs, and the references that they cite."""
    methods = Methods()
    for describe in (
        describe_data,
        _describe_verdict,
        describe_clustering,
        describe_assessment,
        _describe_approximations,
    ):
        methods.paragraphs.append([])
        describe(methods, results)
    return methods


def _describe_verdict(methods: Methods, results: View) -> None:
    verdict = results.verdict
    methods.say(verdict.method)
    if verdict.p is not None:
        methods.say(f"The result was “{verdict.verdict}” ({p_equals(verdict.p)}).")


def _describe_approximations(methods: Methods, results: View) -> None:
    """All but a tree's cells, which its own sentence gives."""
    told = [note for tree in results.trees if tree.cells for note in tree.notes]
    notes = [note for note in all_notes(results) if note.kind == "approximated"]
    methods.say(*(note.text for note in notes if note not in told))
