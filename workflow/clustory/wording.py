"""Small pieces of the sentences in notes and messages."""

from collections import Counter
from collections.abc import Iterable
from typing import SupportsInt

import yaml


def counted(number: SupportsInt, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{int(number):,} {noun}{'' if int(number) == 1 else 's'}"


def joined(words: list[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def told_apart(names: Iterable[str]) -> list[str]:
    """The names, with a repeat of `a` as `a (2)`. A name that occurs once never changes."""
    names = list(names)
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        if seen[name] == 1:
            distinct.append(name)
            continue
        while f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(f"{name} ({seen[name]})")
    return distinct


def printable(line: str) -> str:
    """With a space for each control character, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in line)


def as_yaml(value: object) -> str:
    """A setting's value on one line, quoted where YAML would take NO or 1e3 for another type."""
    in_list = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=2**30)
    return in_list.strip()[1:-1]
