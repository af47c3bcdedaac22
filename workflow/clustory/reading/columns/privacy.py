"""What may be shown in a report that is passed on: groupings, and ids that are plain labels.

The form of the cells decides what is allowed, under any heading. All other text stays out, unless a
setting names its column. As a surname has the form of a town, known/people.yaml keeps out more.
"""

import math
import re
from collections import Counter
from functools import cache

import numpy as np

from clustory.reading.vocabulary import fits, known, spellings
from clustory.records.data import Annotation

FEW_LEVELS, LEVELS_PER_ROOT = 12, 1.5  # a large table may have more, by the root of its rows
MAX_LEVELS = 1_000  # even of numbered ones, such as donor1, donor2, ...
# Nothing tells New York from Ann Smith, but a person seldom has so many rows.
MAX_PROPER_NAMES, MIN_PROPER_SIZE = 4, 25
MIN_KNOWN_NAMES = 0.25  # as a share of the cells; counties that are named after people have less
MIN_BIRTH_YEARS = 10  # between the first and the last; the dates of batches lie closer
MAX_WORDS = 5
MAX_JUDGED = 500  # cells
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
UNSPACED_NAME = re.compile(r"[\u3040-\u9fff\uac00-\ud7a3]{1,8}")
RANGE = re.compile(r"\d{1,4}[05] ?- ?[1-9]\d{0,4}|\d{4}[-/]\d{4}")  # as in 500-1000, or a season
NUMBERING = re.compile(r"(?<!\d)\d{1,4}(?!\d)|\b[A-Za-z]\b")
FULL_NAME = re.compile(r"[^\W\d_]+([-'’., ]{1,3}[^\W\d_]+){1,4}\.?")


def private_names(annotations: list[Annotation]) -> set[str]:
    """The annotations that are neither plainly a grouping nor amounts."""
    private = [
        each
        for each in annotations
        if is_personal_heading(each.name)
        or (_are_long_numbers(each.values) if each.levels is None else not _is_grouping(each))
    ]
    # A word that always goes with one phone number or date of birth is a person's name.
    details = [each for each in annotations if _are_personal_details(each.levels or [], each.name)]
    worded = (each for each in annotations if details and _are_words(each.levels or []))
    people = [each for each in worded if any(_are_twins(each, other) for other in details)]
    return {each.name for each in private + people}


def is_allowed_as_id(texts: list[str], heading: str, expected: bool, of_people: bool) -> bool:
    """Whether a column's cells may be the ids, which every output shows.

    Args:
        texts: Some of the cells.
        heading: The column's name.
        expected: The file says that these are ids. Then long numbers and short phrases may be.
        of_people: The table holds personal details, so a lone word may well be a name.
    """
    if any(CONTACT.search(text) and not (expected and _is_code(text)) for text in texts):
        return False
    if is_personal_heading(heading) or _are_names(texts, heading):
        return False
    of_people = of_people and not _is_headed(heading, "thing")
    are_numbered = of_people and len(set(map(_stem, texts))) * 4 <= len(texts)

    def is_allowed(text: str) -> bool:
        if of_people:
            return (are_numbered or len(_words(text)) == 1) and any(map(str.isdigit, text))
        is_phrase = len(_words(text)) < MAX_WORDS and not _is_proper_name(text)
        is_lower_case_name = text.islower() and not any(map(str.isdigit, text))
        return _is_plain(text) or (expected and is_phrase and not is_lower_case_name)

    enough = MIN_PLAIN_SHARE * len(texts)
    return sum(map(is_allowed, texts)) >= enough > sum(map(_is_sentence, texts))


def are_people(texts: list[str], heading: str = "") -> bool:
    """Whether labels that the user chose, as a header or an index, must stay out all the same."""
    texts = texts[:: 1 + len(texts) // MAX_JUDGED]
    is_listed = is_personal_heading(heading) or are_contacts(texts) or _are_names(texts, heading)
    return is_listed or (len(texts) > MAX_PROPER_NAMES and _are_full_names(texts, heading))


def tell_of_people(texts: list[str], heading: str) -> bool:
    """Whether a column shows that the rows are people: it holds their details, or their sex."""
    sexes = {text.casefold() for text in texts if text}
    is_sex = len(sexes) > 1 and sexes <= set(known("people")["sexes"])
    return is_sex or are_contacts(texts) or is_personal_heading(heading)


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
    return _is_headed(name, "personal")


def without_contacts(text: str) -> str:
    """A piece of a file for a message, which may be passed on. Bare numbers stay."""
    return CONTACT.sub(lambda found: "[withheld]" if _is_marked(found[0]) else found[0], text)


def _is_marked(contact: str) -> bool:
    return not all(re.fullmatch(r"\d+(\.\d+)?", word) for word in contact.split())


def _is_headed(name: str, kind: str) -> bool:
    """Also without the table's name, which one of several columns of that name gets."""
    return any(fits(each, *known("people")[kind]) for each in {name, name.partition(" (")[0]})


@cache
def _common_names() -> set[str]:
    return {n if n.isascii() else spellings(n)[0] for n in known("people")["names"].split()}


def _are_names(texts: list[str], heading: str) -> bool:
    """Whether enough of these hold a common name, or they are words under a heading for people."""
    if _is_headed(heading, "person") and len(texts) > 2 and _are_words(texts):
        return True

    def is_name(text: str) -> bool:
        if UNSPACED_NAME.fullmatch(text):  # the surname comes first
            return any(spellings(text[:end])[0] in _common_names() for end in (1, 2))
        words = spellings(text)[0].split()
        is_listed = len(words) < MAX_WORDS and not _common_names().isdisjoint(words)
        return is_listed or bool(re.fullmatch(known("people")["surname_forms"], text.casefold()))

    names = [text for text in texts if not text[-1:].isdigit() and is_name(text)]
    # One word is not enough: it may be an island, or the gene in ADA_wt and ADA_ko.
    are_several = len({spellings(text)[0].split(" ")[0] for text in names}) > 1
    is_enough = len(names) > MIN_KNOWN_NAMES * len(texts)
    is_enough &= are_several or any(map(_is_proper_name, names))
    return is_enough and not _is_headed(heading, "thing")


def _are_full_names(texts: list[str], heading: str) -> bool:
    """By their form alone. Unlike `North Wing` and `South Wing`, people share few words."""
    names = [text for text in texts if _is_proper_name(text) and FULL_NAME.fullmatch(text)]
    shared = max(Counter(word for text in names for word in set(text.split())).values(), default=0)
    are_varied = shared <= max(1, len(names) / 2)
    return len(names) >= 0.9 * len(texts) and are_varied and not _is_headed(heading, "thing")


def _are_words(texts: list[str]) -> bool:
    """And no codes, such as `P7` or `B`."""
    some = texts[:MAX_JUDGED]
    return sum(not any(map(_is_mark, text.split())) for text in some) * 2 > len(some)


def _are_personal_details(texts: list[str], heading: str) -> bool:
    """Contact details, long numbers, or dates as far apart as those of birth."""
    texts = texts[:MAX_JUDGED]
    if is_personal_heading(heading) or are_contacts(texts):
        return True
    if texts and are_dates(texts):
        years = [int(year) for text in texts for year in re.findall(r"(?:19|20)\d\d", text)[:1]]
        return bool(years) and max(years) - min(years) >= MIN_BIRTH_YEARS
    return bool(texts) and all(text.isdigit() and len(text) >= MIN_UNEVEN_DIGITS for text in texts)


def _are_twins(one: Annotation, other: Annotation) -> bool:
    both = (one.values >= 0) & (other.values >= 0)
    pairs = set(zip(one.values[both].tolist(), other.values[both].tolist(), strict=True))
    is_paired = len(pairs) == len(dict(pairs)) == len({second for _, second in pairs}) > 2
    return is_paired and not _is_headed(one.name, "thing")


def _is_grouping(annotation: Annotation) -> bool:
    """Whether its levels are few and short, and recur."""
    codes, levels = annotation.values, annotation.levels or []
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    if np.count_nonzero(counts) > MAX_LEVELS:
        return False
    sizes = Counter({levels[code]: int(counts[code]) for code in np.flatnonzero(counts)})
    contacts = (CONTACT.search(text) and not RANGE.fullmatch(text) for text in sizes)
    if any(contacts) or are_sentences(list(sizes)) or _are_names(list(sizes), annotation.name):
        return False
    is_sparse = sizes.total() * 4 < len(codes)
    recurring = [text for text, n in sizes.items() if n >= (MIN_SPARSE_SIZE if is_sparse else 2)]
    rare_words = sum(len(_words(text)) for text in sizes.keys() - recurring)
    if rare_words > len(recurring) + TINY_ALLOWANCE * (len(codes) <= MAX_TINY_ROWS):
        return False
    if sum(map(_is_proper_name, sizes)) > 0.8 * len(sizes):
        are_small = len(codes) < MIN_PROPER_SIZE * len(sizes)
        may_be_people = are_small and _are_full_names(list(sizes), annotation.name)
        return len(sizes) <= MAX_PROPER_NAMES and not may_be_people
    stems = {_stem(text) for text in recurring}
    return len(stems) <= max(FEW_LEVELS, LEVELS_PER_ROOT * math.sqrt(sizes.total()))


def _are_long_numbers(values: np.ndarray) -> bool:
    """Whole and long, as phone and account numbers are."""
    values = values[np.isfinite(values)]
    if not len(values) or values.min() < 1 or (values % 1).any():
        return False
    fewest, most = (len(str(int(end))) for end in (values.min(), values.max()))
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
