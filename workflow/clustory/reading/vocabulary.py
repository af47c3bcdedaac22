"""What is known of words, tools and scales: the YAML in known/, and what the settings add to it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import yaml

from clustory.errors import UserError, listed
from clustory.settings.vocabulary import Vocabulary

WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
ACCENT = re.compile("[\u0300-\u036f]")
ADDED_BY_R = re.compile(r"x( |(?=\d))")  # before a name that starts with no letter

_added: ContextVar[Vocabulary | None] = ContextVar("vocabulary", default=None)


@cache
def known(name: str) -> Any:
    """The content of one of the files in known/."""
    text = (resources.files(__package__) / "known" / f"{name}.yaml").read_bytes()
    return yaml.load(text, yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader)


def added() -> Vocabulary:
    """The user's additions, for the table that is being read."""
    return _added.get() or Vocabulary()


@contextmanager
def extended_by(vocabulary: Vocabulary) -> Iterator[None]:
    """Read with the user's additions, in this thread alone."""
    kinds = [kind for section in known("words").values() for kind in section]
    if unknown := [kind for kind in vocabulary.words if kind not in kinds]:
        raise UserError(
            f"`vocabulary.words` has no kind {listed(unknown)}. It has {', '.join(sorted(kinds))}."
        )
    token = _added.set(vocabulary)
    try:
        yield
    finally:
        _added.reset(token)


@lru_cache(maxsize=2**12)
def spellings(name: str) -> tuple[str, ...]:
    """A name as lower-case words, as one word and as it is, so that no renaming hides it."""
    plain = name[:-1] + " no" if name.endswith("#") else name
    if not plain.isascii():
        plain = ACCENT.sub("", unicodedata.normalize("NFKD", plain.replace("°", "o")))
    words = WORD_BREAK.sub(" ", plain).strip().casefold()
    prefix = ADDED_BY_R.match(words)
    joined = words[prefix.end() if prefix else 0 :].replace(" ", "")
    return tuple(dict.fromkeys((words, joined, name.casefold())))


@lru_cache(maxsize=2**10)
def name_pattern(*patterns: str) -> re.Pattern[str]:
    """What finds any of these among `spellings`, also where they stand one to a line."""
    either = re.sub(r" \??", " ?", "|".join(patterns)) if patterns else "(?!)"
    return re.compile(f"^({either})$", re.IGNORECASE | re.MULTILINE)


def fits(name: str, *patterns: str) -> bool:
    """Whether a name matches any of these patterns."""
    return any(map(name_pattern(*patterns).match, spellings(name)))


def first_fitting(patterns: Iterable[str], names: list[str]) -> str | None:
    """The name that matches the earliest pattern."""
    return next((name for pattern in patterns for name in names if fits(name, pattern)), None)


class Words:
    """The names or cells of one or more kinds in words.yaml."""

    def __init__(self, *kinds: str) -> None:
        self.kinds = kinds
        self.section = "cells" if kinds[0] in known("words")["cells"] else "names"
        self._known = tuple(p for kind in kinds for p in known("words")[self.section][kind])

    @property
    def patterns(self) -> tuple[str, ...]:
        """The user's, and then the package's."""
        if (more := _added.get()) is None or not more.words:
            return self._known
        return (*(p for kind in self.kinds for p in more.words.get(kind, [])), *self._known)

    def fullmatch(self, text: str) -> bool:
        """Whether a name or cell is one of these."""
        if self.section == "names":
            return fits(text, *self.patterns)
        return re.fullmatch("|".join(self.patterns), text, re.IGNORECASE) is not None

    def match_most(self, names: list[str]) -> bool:
        """Whether most of these names are, to judge by a few hundred."""
        some = names[:: 1 + len(names) // 300]
        return sum(map(self.fullmatch, some)) * 2 > len(some)


INDEX_NAME = Words("index")
KEY_NAME = Words("key")
ID_NAME = Words("key", "index", "row_name")
LABEL_NAME = Words("label")
VARIABLE_LIST = Words("variable_list")
OBSERVATION_LIST = Words("observation_list")
SPECIES = Words("species")
TALLY = Words("tally")
SPECTRAL_AXIS = Words("spectral_axis")
TIME_AXIS = Words("time_axis")
GROUP_ROW = Words("group_row")
LIMIT_ROW = Words("limit_row")
TOTAL = Words("total")
FEATURE = Words("feature")
SAMPLE_NAME = Words("sample")
