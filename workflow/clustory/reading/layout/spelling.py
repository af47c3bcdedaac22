"""How people write a number, or the lack of one, in a cell."""

import re
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.records.base import Floats

ERROR_CELLS = (
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"),
    *("#error!", "#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!", "#n/d", "#n/b"),
    *("#¡div/0!", "#¡valor!", "#valor!", "#valore!", "#waarde!", "err:502", "err:503"),
)
NO_TEXT = frozenset({"", "n/a", "nan", "null", "<na>", "\\n", *ERROR_CELLS})
# Among words these may mean something: a treatment "none", a strand "-".
NO_NUMBER = NO_TEXT | {
    *("na", "n.a.", "none", "missing", "-", "--", "–", "—", "?", ".", "..", "...", ":"),
    *(f".{letter}" for letter in ascii_lowercase),  # Stata's and SAS's kinds of missing
}

BLANKS = " \t\n\r\0\u00a0\u202f\u2009\u3000\u200b\ufeff"
PLAIN_FORMS = str.maketrans(
    "０１２３４５６７８９．，％＋－−–’\u00a0\u202f\u2009", "0123456789.,%+---'   "
)
CURRENCY = r"(?:R|US|[AC])?\$|[€£¥₹₩₽₺₪￥]|USD|EUR|GBP|CHF"
DECORATED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY}|%)? ?(?P<inner>[-+]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.])?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<after>{CURRENCY}|[%‰]|kr|zł)?"
)
# With a decimal point. Thousands come in threes, or in India's twos before the last three.
DIGITS = re.compile(
    r"([0-9]*|[1-9][0-9]{0,2}([,' ])[0-9]{3}(\2[0-9]{3})*|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3})"
    r"(\.[0-9]*)?"
)
SWAP_MARKS = str.maketrans(".,", ",.")
INFINITE = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
NAMED_LIMIT = re.compile(r"(?:n\.?d\.?|bdl|< ?[lm]?[a-z]{2,3}) ?(?:\(<? ?|< ?)([\d.,]+)\)?", re.I)


@dataclass(frozen=True)
class Spelled:
    """A number's value under each decimal mark that it allows, and its sign of unit."""

    values: dict[str, float]
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        """Whether the value depends on the decimal mark."""
        return len(set(self.values.values())) > 1


@lru_cache(maxsize=2**16)
def spelled(cell: str) -> Spelled | None:
    """The number in a cell, if it holds one."""
    cell = cell.translate(PLAIN_FORMS)
    if INFINITE.fullmatch(cell):
        return Spelled(dict.fromkeys(".,", -np.inf if cell[0] == "-" else np.inf))
    if cell.endswith("-"):  # as SAP writes a negative; without decimals it may be a grade, as in 2-
        cell = re.sub(r"^(.*[.,][0-9]+)-$", r"-\1", cell)
    owed = cell.startswith("(") and cell.endswith(")")  # an accountant's negative
    parts = DECORATED.fullmatch(cell[1:-1] if owed else cell)
    if not parts or owed + bool(parts["sign"]) + bool(parts["inner"]) > 1:
        return None
    sign = "-" if owed else parts["sign"] + parts["inner"]
    values = {}
    for mark, digits in ((".", parts["digits"]), (",", parts["digits"].translate(SWAP_MARKS))):
        grouped = re.search("[,' ]", digits)
        if digits != "." and DIGITS.fullmatch(digits) and not (grouped and parts["exponent"]):
            values[mark] = float(sign + re.sub("[,' ]", "", digits) + (parts["exponent"] or ""))
    return Spelled(values, parts["before"] or parts["after"] or "") if values else None


def number_in(cell: str, mark: str) -> float | None:
    """A cell's number under this decimal mark, or under the only one that it allows."""
    number = spelled(cell)
    return number.values.get(mark, next(iter(number.values.values()))) if number else None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, in any spelling."""
    return spelled(cell) is not None


class Missing:
    """The usual spellings of "missing" and the user's own, in any letter case."""

    def __init__(self, spellings: list[str]) -> None:
        folded = {spelling.strip().lower() for spelling in spellings}
        # "<*" stands for every limit, while "*" and "**" are only themselves.
        self.prefixes = tuple(s[:-1] for s in folded if s.endswith("*") and s.strip("*"))
        self.own = folded
        self.for_numbers = NO_NUMBER | folded
        self._lookup = pa.array(sorted(self.for_numbers))
        numbers = filter(None, map(spelled, folded))
        self.numbers = [number.values.get(".", number.values.get(",")) for number in numbers]

    def as_number(self, cell: str) -> bool:
        """Whether a cell among numbers is missing."""
        return cell.lower() in self.for_numbers or cell.lower().startswith(self.prefixes)

    def as_text(self, cell: str) -> bool:
        """Whether a cell among words is missing."""
        folded = cell.lower()
        return folded in NO_TEXT or folded in self.own or folded.startswith(self.prefixes)

    def nulled(self, cells: pa.Array) -> pa.Array:
        """The cells without surrounding blanks, and null where a number is missing."""
        cells = pc.utf8_trim(cells, BLANKS)
        folded = pc.utf8_lower(cells)
        missing = pc.is_in(folded, self._lookup)
        for prefix in self.prefixes:
            missing = pc.or_(missing, pc.starts_with(folded, prefix))
        return pc.if_else(missing, pa.NA, cells)

    def without_codes(self, numbers: Floats) -> Floats:
        """NaN in place of codes such as -999, however they were written."""
        if not self.numbers:
            return numbers
        return np.where(np.isin(numbers, np.array(self.numbers, numbers.dtype)), np.nan, numbers)
