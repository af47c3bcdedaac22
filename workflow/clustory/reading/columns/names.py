"""Column names: tidying them, and finding those that the settings mean."""

import fnmatch
import re
import unicodedata

from clustory.errors import UserError, listed, nearest
from clustory.records.base import Note
from clustory.wording import counted, told_apart

# What pandas, R and spreadsheets call a column of row names or row numbers.
INDEX_NAME = re.compile(
    r"row[ ._]?(names?|num(ber)?|id)?|index|idx|unnamed: ?0(\.\d)?|\.\.\.1|#|no\.|nr\.?|n[°º]|obs"
    r"|s\.? ?no\.?|serial([ ._]?(no\.?|number))?|__index_level_\d__",
    re.IGNORECASE,
)
KEY_NAME = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|(sample|gene|cell|patient|u?subj(ect)?|case|user|resp(ondent)?"
    r"|participant|person|record|customer|[epu])id|seqn)|.*[a-z]I[Dd]"
)
ID_NAME = re.compile(
    rf"{KEY_NAME.pattern}|(?i:{INDEX_NAME.pattern}|(sample|gene|cell|subject|patient|participant"
    r"|respondent|specimen|probe|feature|country)([ ._]?(names?|no\.?|number))?"
    r"|(id|seq|resp|subj|case|record|doc|station|site|plot|mouse|pupil|student|customer|order"
    r"|invoice)[ ._]?(n[or]\.?|num(ber)?|#)|(study|survey|hh)id|names?|barcode|identifier)"
)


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
        self._folded: dict[str, list[str]] = {}
        for name in names:
            self._folded.setdefault(folded(name), []).append(name)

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
                raise UserError(f"`{setting}` names {pattern}, which the file lacks. {advice}")
            chosen += found
        return list(dict.fromkeys(chosen))


def is_glob(typed: str) -> bool:
    """Whether a typed name has wildcards."""
    return any(character in typed for character in "*?[")
