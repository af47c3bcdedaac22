"""What may be shown in a report that is passed on: groupings, and ids that are plain labels.

Both are judged by the form of the cells, so the heading and its language do not matter. All other
text stays out, unless a setting names its column.
"""

import math
import re
from collections import Counter

import numpy as np

from clustory.records.data import Annotation

FEW_LEVELS, LEVELS_PER_ROOT = 12, 1.5  # a large table may have more, by the root of its rows
MAX_LEVELS = 1_000  # even of numbered ones, such as donor1, donor2, ...
MAX_PROPER_NAMES = 4  # nothing tells New York from Ann Smith
MAX_WORDS = 5
MIN_SPARSE_SIZE = 5  # of a level that recurs, in a column that is mostly empty
MAX_TINY_ROWS, TINY_ALLOWANCE = 8, 4  # in so few rows, some words need not recur
MIN_PLAIN_SHARE = 0.25  # a list of countries or cars has some plain names, one of people has none
MIN_EVEN_DIGITS, MIN_UNEVEN_DIGITS = 7, 9  # of numbers that identify, if of one length or not

DATE = r"((19|20)\d\d[-/.]?[01]?\d[-/.]?[0-3]?\d|\d\d?[-/.]\d\d?[-/.](19|20)?\d\d)(?![\d.-])"
ADDRESS = (  # e-mail, a link, IPv4 or IPv6
    r"[^\s@]{1,64}@[^\s@]+\.\w+|\w+://\S+"
    r"|(?<![\w.])(\d{1,3}\.){3}\d{1,3}(?![\w.])"
    r"|(?<![\w:])([\da-f]{4}(:[\da-f]+)*::[\da-f:]*|([\da-f]{1,4}:){7}[\da-f]+)"
)
CONTACT = re.compile(  # or a phone number: groups of digits, seven or more in all
    rf"{ADDRESS}|(?<![\w.:+/-])(?!{DATE}|\d+\.\d+(?![\d.]))"
    r"[+(]*\d([ ()./-]{0,2}\d){6,}(?!\w)",
    re.IGNORECASE,
)
# Scripts that put no spaces between words: Thai, kana and Chinese. Two signs count as a word.
WORD = re.compile(r"[\u0e00-\u0e7f]{1,5}|[\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3040-\u9fff]+")
UNSPACED_NAME = re.compile(r"[\u3040-\u9fff]{1,8}")
RANGE = re.compile(r"\d{1,4}[05] ?- ?[1-9]\d{0,4}|\d{4}[-/]\d{4}")  # as in 500-1000, or a season
NUMBERING = re.compile(r"(?<!\d)\d{1,4}(?!\d)|\b[A-Za-z]\b")
# A surname is a word like any other, and a postcode a number. Only the heading can tell.
PERSONAL_HEADING = re.compile(
    r"(sur|first|last|given|family|user|patient|customer)name|birth(date|day)|dateofbirth"
    r"|^(dob|zip|ssn|mrn|iban)$|(zip|post|postal)code|passport|accountn(o|um)"
    r"|^(home)?(ad+res+e?|street)(home)?$|location(latitude|longitude)"
)


def private_names(annotations: list[Annotation]) -> set[str]:
    """The annotations that are neither plainly a grouping nor amounts."""
    return {
        each.name
        for each in annotations
        if is_personal_heading(each.name)
        or (_are_long_numbers(each.values) if each.levels is None else not _is_grouping(each))
    }


def are_plain_labels(texts: list[str], expected: bool, of_people: bool) -> bool:
    """Whether a column's cells may be the ids, which every output shows.

    Args:
        texts: Some of the cells.
        expected: The file says that these are ids. Then long numbers and short phrases may be.
        of_people: The table holds contact details, so a lone word may well be a name.
    """
    if any(CONTACT.search(text) and not (expected and _is_code(text)) for text in texts):
        return False

    def is_allowed(text: str) -> bool:
        if of_people:
            return len(_words(text)) == 1 and any(map(str.isdigit, text))
        is_phrase = len(_words(text)) < MAX_WORDS and not _is_proper_name(text)
        is_lower_case_name = text.islower() and not any(map(str.isdigit, text))
        return _is_plain(text) or (expected and is_phrase and not is_lower_case_name)

    enough = MIN_PLAIN_SHARE * len(texts)
    return sum(map(is_allowed, texts)) >= enough > sum(map(_is_sentence, texts))


def are_contacts(texts: list[str]) -> bool:
    """Whether most of these are e-mail addresses, phone numbers or the like."""
    texts = [text for text in texts if text and not _is_code(text)]
    return sum(bool(CONTACT.fullmatch(text)) for text in texts) * 2 > len(texts)


def are_dates(texts: list[str]) -> bool:
    """Whether these are all days, without a time."""
    return all(re.fullmatch(DATE, text) for text in texts if text)


def are_sentences(texts: list[str]) -> bool:
    """Whether most of these are too long to be labels."""
    return sum(map(_is_sentence, texts)) * 2 > len(texts)


def is_personal_heading(name: str) -> bool:
    """Whether a heading announces what cells cannot show, such as surnames or dates of birth."""
    return PERSONAL_HEADING.search(re.sub(r"[\W_]", "", name.casefold())) is not None


def without_contacts(text: str) -> str:
    """A piece of a file for a message, which may be passed on. Bare numbers stay."""
    return CONTACT.sub(lambda found: "[withheld]" if _is_marked(found[0]) else found[0], text)


def _is_marked(contact: str) -> bool:
    return not all(re.fullmatch(r"\d+(\.\d+)?", word) for word in contact.split())


def _is_grouping(annotation: Annotation) -> bool:
    """Whether its levels are few and short, and recur."""
    codes, levels = annotation.values, annotation.levels or []
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    if np.count_nonzero(counts) > MAX_LEVELS:
        return False
    sizes = Counter({levels[code]: int(counts[code]) for code in np.flatnonzero(counts)})
    contacts = (CONTACT.search(text) and not RANGE.fullmatch(text) for text in sizes)
    if any(contacts) or are_sentences(list(sizes)):
        return False
    is_sparse = sizes.total() * 4 < len(codes)
    recurring = [text for text, n in sizes.items() if n >= (MIN_SPARSE_SIZE if is_sparse else 2)]
    rare_words = sum(len(_words(text)) for text in sizes.keys() - recurring)
    if rare_words > len(recurring) + TINY_ALLOWANCE * (len(codes) <= MAX_TINY_ROWS):
        return False
    if sum(map(_is_proper_name, sizes)) > 0.8 * len(sizes):
        return len(sizes) <= MAX_PROPER_NAMES
    stems = {_stem(text) for text in recurring}
    return len(stems) <= max(FEW_LEVELS, LEVELS_PER_ROOT * math.sqrt(sizes.total()))


def _are_long_numbers(values: np.ndarray) -> bool:
    """Whole and long, as phone and account numbers are."""
    known = values[np.isfinite(values)]
    if not len(known) or known.min() < 1 or (known % 1).any():
        return False
    fewest, most = (len(str(int(end))) for end in (known.min(), known.max()))
    return fewest >= (MIN_EVEN_DIGITS if fewest == most else MIN_UNEVEN_DIGITS)


def _words(text: str) -> list[str]:
    return text.split() if text.isascii() else WORD.findall(text)


def _stem(text: str) -> str:
    """`donor3` and `Plot 12` without their numbers. Dates and phrases stay as they are."""
    is_numbered = _is_plain(text) and not (re.match(DATE, text) or RANGE.fullmatch(text))
    return NUMBERING.sub("", text) if is_numbered else text


def _is_code(text: str) -> bool:
    """Such as `20240017` or `1001-003`, which is a phone number only if nothing says otherwise."""
    return re.fullmatch(r"\d+([-./]\d+)?", text) is not None


def _is_plain(text: str) -> bool:
    """One word or code, a time, or two words like `Plot 12`, `Site B` and `Quercus robur`."""
    words = _words(text)
    if len(words) < 2 or UNSPACED_NAME.fullmatch(text) or re.fullmatch(DATE + r".{0,16}", text):
        return True
    if len(words) > 2 or words[0].endswith((",", ".")):
        return False
    first, last = words
    return _is_mark(last) or (first.istitle() and last.islower())


def _is_proper_name(text: str) -> bool:
    """Such as `Ann Smith`, `SMITH, Ann` or `12 Mill Lane`."""
    capitals = [word for word in _words(text) if word[0].isupper() and not _is_mark(word)]
    return len(capitals) > 1


def _is_mark(word: str) -> bool:
    return len(word) == 1 or any(map(str.isdigit, word))


def _is_sentence(text: str) -> bool:
    return len(_words(text)) > MAX_WORDS
