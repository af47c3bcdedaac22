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
UNIONS = {
    "id": ["key", "index", "row_name"],
    "description": ["feature_property", "feature_size", "variable_list"],
    "not_measured": ["below_limit", "above_limit", "undetected", "undetermined", "failed"],
}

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


def patterns_of(*kinds: str) -> tuple[str, ...]:
    """Those of these kinds in words.yaml: the user's, and then the package's."""
    kinds, patterns = _known_words(kinds)
    if (more := _added.get()) is None or not more.words:
        return patterns
    return (*(p for kind in kinds for p in more.words.get(kind, [])), *patterns)


@cache
def _known_words(kinds: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    kinds = tuple(part for kind in kinds for part in UNIONS.get(kind, [kind]))
    words = known("words")["names"] | known("words")["cells"]
    return kinds, tuple(pattern for kind in kinds for pattern in words[kind])


def is_a(text: str, *kinds: str) -> bool:
    """Whether a name or cell is of one of these kinds in words.yaml."""
    if kinds[0] in known("words")["cells"] or kinds[0] == "not_measured":
        return re.fullmatch("|".join(patterns_of(*kinds)), text, re.IGNORECASE) is not None
    return fits(text, *patterns_of(*kinds))


def among(texts: Iterable[str], *kinds: str) -> list[str]:
    """The names or cells that are of these kinds."""
    return [text for text in texts if is_a(text, *kinds)]


def are_mostly(names: list[str], kind: str) -> bool:
    """Whether most of these names are of a kind, to judge by a few hundred."""
    some = names[:: 1 + len(names) // 300]
    return len(among(some, kind)) * 2 > len(some)
