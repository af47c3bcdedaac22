"""Column names: tidying them, and finding those that the settings mean."""

import fnmatch
import re
import unicodedata
from functools import cached_property
from os.path import commonprefix

from clustory.errors import listed, nearest
from clustory.reading.problems import AbsentColumn
from clustory.records.base import Note
from clustory.wording import counted, told_apart


def tidy(text: str) -> str:
    """One spelling of each accent, and single spaces in place of line breaks."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def folded(name: str) -> str:
    """The form in which names are compared."""
    return tidy(name).casefold()


def distinct_names(names: list[str], noun: str) -> tuple[list[str], list[Note]]:
    """The names with repeats numbered, and a note about those."""
    distinct = told_apart(names)
    renamed = [new for new, old in zip(distinct, names, strict=True) if new != old]
    text = f"Kept and numbered {counted(len(renamed), f'repeated {noun}')}: {listed(renamed)}."
    return distinct, [Note("adjusted", text, renamed)] if renamed else []


class Names:
    """Looks up what a user typed: exactly, else in any letter case, else as a glob."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._exact = set(names)

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(folded(name), []).append(name)
        return found

    def spelled_out(self, typed: str) -> list[str]:
        """The names that equal `typed`, exactly or else in any letter case."""
        return [typed] if typed in self._exact else self._folded.get(folded(typed), [])

    def matching(self, typed: str) -> list[str]:
        """The names that equal `typed`, or else that it matches as a glob."""
        if (found := self.spelled_out(typed)) or not is_glob(typed):
            return found
        # Brackets are far more often part of a name, as in "Mass [g]", than a set of letters.
        literal = folded(typed).replace("[", "[[]")
        keys = fnmatch.filter(self._folded, literal) or fnmatch.filter(self._folded, folded(typed))
        return [name for key in keys for name in self._folded[key]]

    def select(self, setting: str, typed: list[str]) -> list[str]:
        """All that a setting names. A glob under `exclude` may match nothing."""
        chosen = []
        for pattern in typed:
            found = self.matching(pattern)
            if not found and not (setting == "exclude" and is_glob(pattern)):
                guess = nearest(pattern, self.names)
                advice = f"Did you mean {guess}?" if guess else f"It has {listed(self.names, 12)}."
                text = f"`{setting}` names {pattern}, which the file lacks. {advice}"
                raise AbsentColumn(text, setting, pattern)
            chosen += found
        return list(dict.fromkeys(chosen))


def as_globs(names: list[str], among: list[str]) -> list[str]:
    """These names as a setting would give them: one glob, if that finds no other `among` them."""
    start, end = shared_ends(names)
    globs = (f"{start}*", f"*{end}", f"{start}*{end}")
    exact = [glob for glob in globs if set(Names(among).matching(glob)) == set(names)]
    return exact[:1] or names


def shared_ends(texts: list[str]) -> tuple[str, str]:
    """The longest texts that all of these start with, and end with."""
    return commonprefix(texts), commonprefix([text[::-1] for text in texts])[::-1]  # noqa: RUF071


def stem(name: str) -> str:
    """A name without its digits, its punctuation, and a last letter as in `liver_a`."""
    return re.sub(r"[\W_][a-zA-Z]$|[\W\d_]", "", name).casefold()


def is_glob(typed: str) -> bool:
    """Whether a typed name has wildcards."""
    return any(character in typed for character in "*?[")
