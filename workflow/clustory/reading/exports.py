"""Recognise the tool that wrote a table, among those in known/tools.yaml and the user's."""

import re
from functools import cache

from clustory.reading import vocabulary
from clustory.reading.vocabulary import fits, name_pattern, spellings
from clustory.settings.vocabulary import TESTED, Export

SIGNATURE_NAMES = 150  # a signature is among so many names, from either end of the header


@cache
def _known_tools() -> list[Export]:
    return [Export.model_validate(entry, context=TESTED) for entry in vocabulary.known("tools")]


def find_export(names: list[str], markers: list[str]) -> Export | None:
    """The tool whose signature is among a header's `names`, or the first cells in `markers`."""
    names = [name for name in names if name]
    ends = {*names[:SIGNATURE_NAMES], *names[-SIGNATURE_NAMES:]}
    header = "\n".join(form for name in ends for form in spellings(name))

    def has_signature(export: Export) -> bool:
        if export.marker:
            return any(re.fullmatch(export.marker, cell) for cell in markers)
        if not names or (export.last and not fits(names[-1], export.last)):
            return False
        return all(name_pattern(pattern).search(header) for pattern in export.header)

    return next(filter(has_signature, [*vocabulary.added().tools, *_known_tools()]), None)


def bookkeeping(export: Export | None, names: list[str]) -> set[str]:
    """The columns of a tool's table that measure nothing."""
    if not export or not (export.bookkeeping or export.bookkeeping_after):
        return set()
    found = {name for name in names if fits(name, *export.bookkeeping)}
    for opening, pattern in export.bookkeeping_after.items():
        if first := vocabulary.first_fitting([opening], names):
            found.update(name for name in names[names.index(first) :] if fits(name, pattern))
    return found
