"""Fitting text into the room that it has. Lengths are in inches, and text sizes in points."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from clustory.figures.fonts import font_families
from clustory.figures.style import SMALL
from clustory.wording import told_apart

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
WORD_OR_MARK = re.compile(r"\d+\.\d+|[^\W_]+|.")
MAX_NAME_CHARACTERS = 300  # more than any figure has room for


def width_of(text: str, size: float = SMALL, bold: bool = False) -> float:
    """The length of the text's longest line."""
    families = tuple(font_families())
    return max(_width_in_ems(line, bold, families) for line in text.split("\n")) * size / 72


@lru_cache(maxsize=10_000)
def _width_in_ems(line: str, bold: bool, families: tuple[str, ...]) -> float:
    """Plain letters are added up, which is quick. Their kerning would take off only a little."""
    if not line.isascii():
        return _measure(line, bold, families)
    bars = _measure("||", bold, families)  # as ink is measured, and a space has none
    return sum(_measure(f"|{letter}|", bold, families) - bars for letter in line)


@lru_cache(maxsize=10_000)
def _measure(line: str, bold: bool, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=1, weight="bold" if bold else "normal")
    return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])


def widest(texts: Iterable[str], size: float = SMALL) -> float:
    """The length of the longest text, or 0 if there is none."""
    return max((width_of(text, size) for text in texts), default=0)


def shorten(text: str, room: float, size: float = SMALL, bold: bool = False) -> str:
    """One line that fits, without its middle if it must be cut."""
    text = UNPRINTABLE.sub(" ", text)
    keep = min(len(text), MAX_NAME_CHARACTERS)
    while True:
        tail = keep * 2 // 5
        shown = text if keep == len(text) else f"{text[: keep - tail]}…{text[len(text) - tail :]}"
        if keep <= 1 or (width := width_of(shown, size, bold)) <= room:
            return shown
        keep = max(1, min(keep - 1, int(keep * room / width)))


def wrap(text: str, room: float, size: float = SMALL, bold: bool = False) -> str:
    """The text in lines that fit. It breaks at spaces, but never inside `k = 3`."""
    text = UNPRINTABLE.sub(" ", text)
    if width_of(text, size, bold) <= room:
        return text
    lines: list[str] = []
    for word in re.split(r"(?<![=≈]) (?!=)", text):
        if lines and width_of(f"{lines[-1]} {word}", size, bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


def short_names(names: list[str], room: float, size: float = SMALL) -> list[str]:
    """Names that fit and can still be told apart.

    Names that are too long first lose the start and end that they share, such as a folder and a
    file suffix. An ellipsis marks each cut.
    """
    names = [UNPRINTABLE.sub(" ", name) for name in names]
    too_long = [name for name in names if width_of(name[:MAX_NAME_CHARACTERS], size) > room]
    if not too_long:
        return names
    # One name of another kind, such as "(missing)", must not keep the others from being cut.
    parts = _without_shared_ends(names, by_word=True) or _without_shared_ends(too_long, True)
    shown = {name: shorten(parts.get(name, name), room, size) for name in names}
    for alike in _groups_with_one_label(shown):
        start = shown[alike[0]].partition("…")[0]
        shown |= _with_own_parts(alike, start[: len(start) // 2], room, size)
    for alike in _groups_with_one_label(shown):  # The last resort is to number them.
        label = shorten(shown[alike[0]], room - width_of(f" ({len(shown)})", size), size)
        shown |= dict.fromkeys(alike, label)
    distinct = dict(zip(shown, told_apart(shown.values()), strict=True))
    return [distinct[name] for name in names]


def _with_own_parts(names: list[str], start: str, room: float, size: float) -> dict[str, str]:
    """Labels of `start` and each name's own words, or else its own letters, if they then differ."""
    for by_word in (True, False):
        parts = _without_shared_ends(names, by_word)
        rest = room - width_of(start, size)
        labels = {
            name: start * part.startswith("…") + shorten(part, rest, size)
            for name, part in parts.items()
        }
        if len(set(labels.values())) == len(names) and widest(labels.values(), size) <= room:
            return labels
    return {}


def _groups_with_one_label(labels: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, label in labels.items():
        groups[label].append(name)
    return [names for names in groups.values() if len(names) > 1]


def _without_shared_ends(names: list[str], by_word: bool) -> dict[str, str]:
    """Each name's own part, or nothing if the names share neither start nor end."""
    pieces = {name: WORD_OR_MARK.findall(name) if by_word else list(name) for name in names}
    if len(pieces) < 2:
        return {}
    spare = max(min(map(len, pieces.values())) - 1, 0)  # each name keeps at least one piece
    start = min(_shared_length(pieces.values()), spare)
    end = min(_shared_length(each[::-1] for each in pieces.values()), spare - start)
    if start + end == 0:
        return {}
    return {
        name: "…" * (start > 0) + "".join(each[start : len(each) - end]) + "…" * (end > 0)
        for name, each in pieces.items()
    }


def _shared_length(lists: Iterable[list[str]]) -> int:
    """For how many items all the lists start alike."""
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))
