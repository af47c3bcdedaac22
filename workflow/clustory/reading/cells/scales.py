"""The usual scales of answers, from least to most. Answers joined by `|` share a step."""

import re
import unicodedata

_MIDDLE = "neutral|neither|undecided"


def _two_sided(low: str, high: str) -> str:
    """Such as from "strongly disagree" to "strongly agree"."""
    degrees = [
        "extremely|completely|totally",
        "strongly|very|highly",
        "",
        "moderately|mostly|fairly|quite",
        "somewhat|slightly|mildly|rather|partly|tend to|a little",
    ]
    steps = [
        [
            "|".join(
                f"{d} {word}|{word} {d}" for d in degree.split("|") for word in side.split("|")
            )
            for degree in degrees
        ]
        for side in (low, high)
    ]
    pairs = [(a, b) for a in low.split("|") for b in high.split("|")]
    neither = "|".join(
        f"neither {a} {n} {b}|neither {b} {n} {a}" for a, b in pairs for n in ("nor", "or")
    )
    return " < ".join([*steps[0], f"{_MIDDLE}|{neither}", *reversed(steps[1])])


def _one_sided(*qualities: str) -> str:
    """Such as from "not at all important" to "extremely important"."""
    degrees = [
        "not at all",
        "not",
        "not very|not so|not too",
        "slightly|a little",
        "somewhat",
        "moderately|fairly",
        "",
        "quite",
        "very",
        "extremely|completely",
    ]
    steps = (
        "|".join(f"{d} {q}" for d in degree.split("|") for q in qualities) for degree in degrees
    )
    return " < ".join(steps)


_SCALES = (
    _two_sided("disagree", "agree"),
    _two_sided("dissatisfied|unsatisfied", "satisfied"),
    _two_sided("unlikely", "likely"),
    _two_sided("unimportant", "important"),
    _two_sided("difficult|hard", "easy"),
    _two_sided("unhappy", "happy"),
    _two_sided("uncomfortable", "comfortable"),
    _two_sided("inaccurate|untrue|false", "accurate|true"),
    _two_sided("negative", "positive"),
    _two_sided("oppose|disapprove", "support|favor|favour|approve"),
    _two_sided("dislike", "like"),
    _one_sided(
        "important",
        "likely",
        "satisfied",
        "useful",
        "helpful",
        "confident",
        "interested",
        "concerned",
        "familiar",
        "effective",
        "well",
    ),
    "never < almost never|very rarely|hardly ever < rarely|seldom < occasionally < sometimes"
    " < about half the time < fairly often < often|frequently < very often|very frequently"
    " < usually|most of the time < almost always < always|all the time|all of the time",
    "none of the time < a little of the time < some of the time < most of the time"
    " < all of the time",
    "never < yearly|once a year < less than monthly < monthly|once a month < weekly|once a week"
    " < several times a week < daily|every day|once a day",
    "not at all < several days < more than half the days < nearly every day",
    "not at all|none at all < very little < a little|a little bit|slightly < somewhat|some"
    " < moderately|a moderate amount < quite a bit < a lot|very|very much < extremely|a great deal",
    "terrible < very poor|very bad < poor|bad < below average < fair"
    " < average|ok|okay|neutral|acceptable < above average < good < very good < excellent"
    " < outstanding",
    "none|absent < minimal < mild < moderate < severe < very severe|extreme",
    "none < very low < low < medium|moderate|average < high < very high",
    "much worse < worse < somewhat worse|slightly worse < same|about the same|no change"
    " < somewhat better|slightly better < better < much better",
    "definitely not < probably not < might or might not|maybe|possibly < probably|probably yes"
    " < definitely|definitely yes",
    "stimme überhaupt nicht zu|stimme gar nicht zu < stimme nicht zu < stimme eher nicht zu"
    " < neutral|weder noch|teils teils < stimme eher zu < stimme zu"
    " < stimme voll zu|stimme voll und ganz zu",
    "pas du tout d'accord < pas d'accord < plutôt pas d'accord < neutre|ni d'accord ni pas d'accord"
    " < plutôt d'accord < d'accord < tout à fait d'accord",
    "totalmente en desacuerdo < muy en desacuerdo < en desacuerdo"
    " < neutral|ni de acuerdo ni en desacuerdo"
    " < de acuerdo < muy de acuerdo < totalmente de acuerdo",
)
SCALES = [
    {
        answer.strip(): rank
        for rank, step in enumerate(scale.split("<"))
        for answer in step.split("|")
    }
    for scale in _SCALES
]
_NUMBERED = re.compile(r"\(?(\d{1,2})(( ?[=:.)(]+ ?| )[^\W\d].*)?|[^\W\d].* \((\d{1,2})\)")


def plain(answer: str) -> str:
    """An answer without its letter case, hyphens and full stop."""
    answer = unicodedata.normalize("NFKC", answer).replace("’", "'").casefold()
    return " ".join(re.sub("[-–_,/]", " ", answer).rstrip(".").split())


def numbered_rank(answer: str) -> int | None:
    """The number of an answer such as `1 - never`, `always (5)` or `never 1`, in plain form."""
    words, _, last = answer.rpartition(" ")
    if last.isdecimal() and any(words in scale for scale in SCALES):  # and not `stage 2`
        return int(last)
    parts = _NUMBERED.fullmatch(answer)
    return int(parts[1] or parts[4]) if parts else None
