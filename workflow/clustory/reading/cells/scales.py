"""The scales of answers in known/scales.yaml and the user's, as each answer's rank."""

import re
import unicodedata
from functools import cache
from itertools import product

from clustory.reading import vocabulary

NUMBERED = re.compile(r"\(?(\d{1,2})(( ?[=:.)(]+ ?| )[^\W\d].*)?|[^\W\d].* \((\d{1,2})\)")


def all_scales() -> list[dict[str, int]]:
    """For each scale, the rank of each answer in `plain` form."""
    return [*map(_ranks, vocabulary.added().scales), *_known_scales()]


def plain(answer: str) -> str:
    """An answer without its letter case, hyphens and full stop."""
    answer = unicodedata.normalize("NFKC", answer).replace("’", "'").casefold()
    return " ".join(re.sub("[-–_,/]", " ", answer).rstrip(".").split())


def numbered_rank(answer: str) -> int | None:
    """The number of an answer such as `1 - never`, `always (5)` or `never 1`, in plain form."""
    words, _, last = answer.rpartition(" ")
    if last.isdecimal() and any(words in scale for scale in all_scales()):  # and not `stage 2`
        return int(last)
    parts = NUMBERED.fullmatch(answer)
    return int(parts[1] or parts[4]) if parts else None


@cache
def _known_scales() -> list[dict[str, int]]:
    known = vocabulary.known("scales")
    two, one = known["two_sided"], known["one_sided"]
    scales = []
    for low, high in two["poles"]:
        lows, highs = (
            [_phrases("{0} {1}|{1} {0}", degree, pole) for degree in two["degrees"]]
            for pole in (low, high)
        )
        neither = _phrases("neither {0} {2} {1}|neither {1} {2} {0}", low, high, "nor|or")
        scales.append([*lows, f"{two['middle']}|{neither}", *reversed(highs)])
    scales.append([_phrases("{} {}", degree, one["qualities"]) for degree in one["degrees"]])
    return list(map(_ranks, scales + known["listed"]))


def _phrases(template: str, *choices: str) -> str:
    return "|".join(template.format(*words) for words in product(*(c.split("|") for c in choices)))


def _ranks(steps: list[str]) -> dict[str, int]:
    return {plain(answer): rank for rank, step in enumerate(steps) for answer in step.split("|")}
