"""The findings' sentences on what was read: observations, variables and what was not used."""

from clustory.errors import listed
from clustory.figures.view import View
from clustory.reading.layout.spelling import is_number
from clustory.records.base import Note
from clustory.records.data import Annotation
from clustory.report.methods.on_the_data import variables_analysed
from clustory.report.notes import all_notes
from clustory.wording import counted, joined

MAX_NAMES, MAX_NAME_LENGTH = 12, 40
MAX_CHANGES, MAX_ITEMS = 3, 5


def what_was_read(results: View) -> list[str]:
    """What was clustered and on what, then all that was left out, dropped or filled in."""
    table, prepared = results.table, results.prepared
    left_out = [role.name for role in table.roles if role.role == "left out"]
    numeric = [each.name for each in table.annotations if _holds_numbers(each)]
    changes = _changes(results)
    settings = results.provenance.settings
    is_whole = not (changes or left_out or numeric or prepared.set_aside or prepared.filled)
    for each in [settings, *(part.settings for part in table.parts)]:
        is_whole &= not (each.get("columns") or each.get("exclude"))  # they may name rows
    where = f"in “{table.embedding.name}”, and described them " if table.embedding else ""
    return [
        f"Clustered {_observations(results)} {where}{_variables(results)}.",
        _naming("Numbers that were not analysed", numeric),
        _naming("Left out", left_out),
        _naming("Not shown here, for privacy", results.annotations.withheld),
        *changes,
        "Nothing was dropped or filled in." * is_whole,
    ]


def _observations(results: View) -> str:
    table, ids = results.table, results.prepared.ids
    source = next((role.name for role in table.roles if role.role == "id"), "")
    if table.how_read.get("Observations") == "columns":
        source = "columns"
    examples = ", ".join([*map(_shorten, ids[:2]), *["…"] * (len(ids) > 2)])
    about = "numbered" if table.numbered else f"{_shorten(source)}: {examples}".removeprefix(": ")
    return f"{counted(len(ids), 'observation')} ({about})"


def _variables(results: View) -> str:
    prepared = results.prepared
    if not prepared.variables:
        return "by the distances in the file"
    pairs = zip(prepared.variables, prepared.one_hot, strict=True)
    names = [name for name, is_level in pairs if not is_level]
    names += [each.name for each in prepared.preparation.encodings]
    shown = [_shorten(name) for name in names[: 3 if len(names) > MAX_NAMES else None]]
    link = ":" if len(shown) == len(names) else ", such as"
    return f"on {variables_analysed(prepared)}{link} {joined(shown)}"


def _changes(results: View) -> list[str]:
    """What was dropped or filled in, but for whole columns. Long lists are left to the audit."""
    reasons = {
        f"{role.name} ({role.reason})" for role in results.table.roles if role.role == "left out"
    }

    def is_news(note: Note) -> bool:
        return note.kind in ("dropped", "filled") and not (note.items and note.items[0] in reasons)

    changes = list(filter(is_news, all_notes(results)))
    many = [note for note in changes if note.left_out and len(note.items) > MAX_ITEMS]
    sentences = [note.text for note in changes if note not in many]
    if many:
        sentences.insert(0, f"Dropped {joined([note.left_out for note in many])}.")
    if (rest := len(sentences) - MAX_CHANGES) > 0:
        sentences[MAX_CHANGES:] = [f"The audit lists {counted(rest, 'more change')}."]
    return sentences


def _naming(what: str, names: list[str]) -> str:
    return f"{what}: {listed(list(map(_shorten, names)), MAX_NAMES)}." if names else ""


def _shorten(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"


def _holds_numbers(annotation: Annotation) -> bool:
    if annotation.levels is None:
        return True
    some = annotation.levels[:: 1 + len(annotation.levels) // 100]
    return sum(map(is_number, some)) * 2 > len(some)
