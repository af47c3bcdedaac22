"""All that the workflow decided or noticed for the user, gathered from every result."""

from clustory.figures.number_formats import percent
from clustory.figures.view import View
from clustory.records.base import Choice, Note
from clustory.records.dataset import Records
from clustory.wording import as_yaml, counted, joined

HEADINGS = {
    "warning": "Worth checking",
    "chosen": "Chosen for you",
    "dropped": "Dropped",
    "filled": "Filled in",
    "read": "While reading",
    "adjusted": "Adjusted",
    "approximated": "Sampled or approximated",
}


def all_notes(results: View) -> list[Note]:
    """Each once, and about in the order of the workflow."""
    notes = [*map(_note_on, results.provenance.chosen), *_notes_on_space(results)]
    held = [getattr(results, name) for name in Records.__annotations__ if name != "maps"]
    for each in [*held, results.variable_tree.tree]:
        for record in each if isinstance(each, list) else [each]:
            notes += getattr(record, "notes", [])
    notes += _notes_on_maps(results)
    return list({note.text: note for note in notes}.values())


def _note_on(choice: Choice) -> Note:
    return Note("chosen", f"Chose `{choice.setting}: {as_yaml(choice.value)}`: {choice.reason}.")


def space_of(results: View, columns: int) -> str:
    """In words, the space of a stage that recorded so many columns."""
    whole = columns == results.prepared.points.shape[1]
    noun = f"principal {results.pca.noun}"
    if own := results.table.embedding:
        which = counted(columns, "dimension") if whole else f"leading {counted(columns, noun)}"
        return f"the {which} of “{own.name}”"
    if whole and not results.pca.of_distances:
        return f"all {columns:,} prepared variables" if columns > 1 else "the one variable"
    if whole and not results.prepared.preparation.coordinates:
        return "the prepared observations at unit length"
    if columns == 1:
        return f"the first {noun}"
    return f"the {'' if whole else 'leading '}{counted(columns, noun)}"


def _notes_on_space(results: View) -> list[Note]:
    """Several stages share it, so no one record notes it."""
    columns = results.kmeans[0].columns
    if columns == results.prepared.points.shape[1]:
        return []
    sharing = [tree.linkage for tree in results.trees if tree.columns == columns]
    trees = [f"the tree{'s' * (len(sharing) > 1)}"] * bool(sharing and not results.pca.of_distances)
    text = (
        f"{joined(['The search for neighbours', 'k-means', *trees])} used"
        f" {space_of(results, columns)}, with"
        f" {percent(float(results.pca.proportion[:columns].sum()))} of the variance (`space`)."
    )
    return [Note("approximated", text)]


def _notes_on_maps(results: View) -> list[Note]:
    """Of a map that is not drawn, only that is worth saying."""
    drawn = {each.name for each in results.drawn_maps}
    notes = []
    for each in results.maps:
        text = f"With so few observations, tables/{each.name}.csv is written but not drawn."
        notes += each.notes if each.name in drawn else [Note("adjusted", text)]
    return notes
