"""Which columns could identify a person, and so stay out of a report that is passed on."""

import re

import numpy as np

from clustory.records.data import Annotation

CONTACT_VALUE = re.compile(
    r"[\w.+'-]{1,64}@[\w-]+(\.[\w-]+)*\.[a-z]{2,}"  # e-mail
    r"|(?<![\w.])(\d{1,3}\.){3}\d{1,3}(?![\w.])"  # IPv4
    r"|(?<![\w:])(?=[\da-f:]*::|([\da-f]{1,4}:){7})[\da-f]{4}:[\da-f:]{2,35}(?![\w:])"  # IPv6
    r"|(?<![\w.])(\+\d{1,3}[ (-]*\d[\d ()-]{6,}\d"  # international phone number
    r"|(\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})(?![\w.])",  # North American one
    re.IGNORECASE,
)
CONTACT_NAME = re.compile(
    r"(.* )?(e ?mail|(tele|cell ?)?phone|tel|telefon|mobile|fax|ip|ipaddr|(ip|email)?address|street"
    r"|zip|(zip|post|postal) ?code|ssn|social security|passport|iban|credit card|mrn|dob"
    r"|(account|card|policy|licen[cs]e) (number|no|nr)"
    r"|date of birth|birth ?(date|day)|surname|location (latitude|longitude)"
    r"|(first|last|full|given|family|middle|maiden|user|customer|client|contact|patient|employee"
    r"|student|participant|respondent|member|person|owner|your) ?name)"
    r"( (address|number|no|nr|line))?( \d+)?"
)
PERSON_ROLE = re.compile(
    "patient|participant|respondent|student|pupil|employee|donor|volunteer|applicant|candidate"
)
DOTTED_CODE = re.compile(r"(.* )?(ec|enzyme|version|section)( .*)?")  # 1.1.1.1 is no address there
PERSON_NAME = re.compile("name|nom|nombre|customer|client|contact|person")
CODE = re.compile(r"\S*\d\S*|")
SAMPLE_SIZE = 2_000


def contact_columns(columns: dict[str, list[str]]) -> set[str]:
    """The names of those that hold contact details, given some distinct values of each."""
    found = {name for name, values in columns.items() if _holds_contacts(_words(name), values)}
    named = [name for name in columns if PERSON_NAME.fullmatch(_words(name))]
    found |= {name for name in named if _holds_people(columns[name], bool(found))}
    roles = [name for name in columns if PERSON_ROLE.fullmatch(_words(name))]
    return found | {name for name in roles if reads_like_people(columns[name])}


def reads_like_people(values: list[str]) -> bool:
    """Whether most are like `Ann Smith` or `SMITH, Ann`, and not like `Patient A`."""
    names = [words for value in values if _is_full_name(words := value.split())]
    varied = len({words[0] for words in names}) > 1
    return varied and len(names) > 0.8 * sum(map(bool, values))


def is_named_as_contact(name: str) -> bool:
    """Whether a name such as "Phone number" calls for a look at the column's values."""
    return CONTACT_NAME.fullmatch(_words(name)) is not None


def private_names(annotations: list[Annotation]) -> set[str]:
    """The annotations that are contact details, free text, or different in nearly every row."""
    contacts = contact_columns({each.name: _some_values(each) for each in annotations})
    return contacts | {each.name for each in annotations if _singles_out_rows(each)}


def is_prose(texts: list[str]) -> bool:
    """Whether most of these are sentences, and not labels."""
    return sum(text.count(" ") >= 3 for text in texts) * 2 > len(texts)


def without_contacts(text: str) -> str:
    """A piece of a file that can be quoted in a note."""
    return CONTACT_VALUE.sub("[withheld]", text)


def _words(name: str) -> str:
    """`RecipientLastName` and `IP_address2` as lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+", " ", name)
    return " ".join(spaced.casefold().split())


def _holds_contacts(name: str, values: list[str]) -> bool:
    values = [value for value in values if value]
    if not DOTTED_CODE.fullmatch(name) and CONTACT_VALUE.search("\n".join(values)):
        return True
    if CONTACT_NAME.fullmatch(name) and values:
        if not all(re.fullmatch(r"[-+\d.e]+", value) for value in values):
            return not {value.casefold() for value in values} <= {
                "yes",
                "no",
                "y",
                "n",
                "true",
                "false",
            }
        # Counts and amounts, such as minutes on a mobile, are short or have fractions.
        long_and_whole = np.median(list(map(len, values))) >= 4 and "." not in "".join(values)
        return bool(long_and_whole) or name.startswith("location")
    return False


def _holds_people(values: list[str], beside_contacts: bool) -> bool:
    """Whether a column called just "name" names people, and not samples or places."""
    if beside_contacts:
        return not all(map(CODE.fullmatch, values))
    return reads_like_people(values)


def _is_full_name(words: list[str]) -> bool:
    if len(words) < 2 or re.search(r"\d", "".join(words)):
        return False
    first, last = words[0], words[-1]  # in capitals, a word is more often a code, as in "WT Liver"
    return first[0].isupper() and last[0].isupper() and (not first.isupper() or first[-1] in ",.")


def _some_values(annotation: Annotation) -> list[str]:
    if annotation.levels is not None:
        return annotation.levels[:: 1 + len(annotation.levels) // SAMPLE_SIZE]
    if not is_named_as_contact(annotation.name):
        return []
    return [f"{value:.15g}" for value in annotation.values[np.isfinite(annotation.values)][:100]]


def _singles_out_rows(annotation: Annotation) -> bool:
    if not annotation.levels:
        return False
    sizes = np.bincount(annotation.values[annotation.values >= 0], minlength=len(annotation.levels))
    if len(sizes) > max(4, 0.75 * sizes.sum()):
        return True
    once = [annotation.levels[level] for level in np.flatnonzero(sizes == 1)[:SAMPLE_SIZE]]
    return int(np.count_nonzero(sizes == 1)) * 2 > len(sizes) and is_prose(once)
