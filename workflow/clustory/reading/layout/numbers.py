"""Columns of text to numbers, with the decimal mark that the file as a whole gives evidence of."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustory.errors import UserError, listed
from clustory.reading.layout.spelling import Missing, Spelled, spelled
from clustory.reading.problems import NeedsSetting, quoted
from clustory.records.base import Floats, Ints

COULD_BE_THOUSANDS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
COULD_BE_NUMBER = r"^([^\pL<>≤≥]|.{1,2}\$|USD|EUR|GBP|CHF|(?i:inf))"
NO_WORDS = np.empty(0, dtype=np.intp)
Parsed = tuple[Floats, Ints, str, UserError | None, str]  # as in `Column`, from `numbers` to `mark`


class Draft:
    """One column, parsed as far as is possible before the decimal mark is known."""

    def __init__(self, cells: pa.ChunkedArray, missing: Missing) -> None:
        self.cells = cells
        self.mark = "."
        # The numbers, if all but `words` are bare ones written with `mark`.
        self.plain = _cast(cells)
        if self.plain is None:
            self.cells = missing.nulled(cells)
            self.plain = _cast(self.cells)
        self.bare, self.words = self.cells, NO_WORDS
        if self.plain is None:  # a few words need not send every cell through Python
            is_word = pc.invert(pc.match_substring_regex(self.cells, COULD_BE_NUMBER))
            words = np.flatnonzero(is_word.fill_null(False).to_numpy())
            if 0 < len(words) * 2 <= len(cells) - self.cells.null_count:
                self.bare, self.words = pc.if_else(is_word, pa.NA, self.cells), words
                self.plain = _cast(self.bare)
        if self.plain is None and not pc.any(pc.match_substring(self.bare, ".")).as_py():
            self.mark = ","
            self.plain = _cast(pc.replace_substring(self.bare, ",", "."))

    @cached_property
    def spellings(self) -> dict[str, Spelled]:
        """The number in each distinct cell that holds one."""
        plausible = pc.match_substring_regex(self.cells, COULD_BE_NUMBER)
        candidates = pc.unique(self.cells.filter(plausible))
        return {cell: number for cell in candidates.to_pylist() if (number := spelled(cell))}

    @cached_property
    def _marked(self) -> pa.ChunkedArray:
        return self.bare.filter(pc.match_substring(self.bare, self.mark))

    def evidence(self, mark: str) -> int:
        """Above zero if some numbers here can only be read with this decimal mark."""
        if self.plain is None:
            if not self.spellings or len(self.spellings) * 2 < len(pc.unique(self.cells)) - 1:
                return 0  # a column of words
            return sum(list(number.values) == [mark] for number in self.spellings.values())
        if mark != self.mark or not len(self._marked):
            return 0
        return not pc.all(pc.match_substring_regex(self._marked, COULD_BE_THOUSANDS)).as_py()

    def ambiguous_cell(self) -> str | None:
        """A cell whose value depends on the decimal mark."""
        if self.plain is not None:
            return self._marked[0].as_py() if len(self._marked) else None
        return next((cell for cell, number in self.spellings.items() if number.ambiguous), None)

    def read(self, mark: str) -> tuple[Floats, Ints]:
        """The numbers under this decimal mark, and the positions of the words."""
        if self.plain is not None and mark == self.mark:
            return self.plain, self.words
        known = {cell: n.values[mark] for cell, n in self.spellings.items() if mark in n.values}
        found = pc.index_in(self.cells, pa.array(list(known), pa.string()))
        numbers = np.array([*known.values(), np.nan])[found.fill_null(-1).to_numpy()]
        return numbers, np.flatnonzero(np.isnan(numbers) & self.cells.is_valid().to_numpy())


def parse_columns(
    columns: list[pa.ChunkedArray],
    names: list[str],
    missing: Missing,
    decimal: str | None,
    separator: str | None,
) -> tuple[list[Parsed], str]:
    """Each column's numbers, and the decimal marks that were found."""
    drafts = _drafts(columns, missing)
    marks = decimal or "".join(m for m in ".," if any(draft.evidence(m) for draft in drafts))
    parsed = []
    for draft, name in zip(drafts, names, strict=True):
        mark, doubt = (marks, None) if len(marks) == 1 else _own_mark(draft, name, marks, separator)
        numbers, words = draft.read(mark)
        unit, clash = _unit(draft, name, mark)
        parsed.append((missing.without_codes(numbers), words, unit, doubt or clash, mark))
    return parsed, marks


def _drafts(columns: list[pa.ChunkedArray], missing: Missing) -> list[Draft]:
    draft = partial(Draft, missing=missing)
    if not columns or len(columns[0]) < 5_000:  # too short to be worth handing to a thread
        return list(map(draft, columns))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(draft, columns))


def _cast(cells: pa.ChunkedArray) -> Floats | None:
    try:
        if len(cells) > 20_000:  # failing is slow, so fail early
            cells.slice(0, 100).cast(pa.float64())
        numbers: Floats = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers


def _own_mark(
    draft: Draft, name: str, marks: str, separator: str | None
) -> tuple[str, UserError | None]:
    """For a file that shows neither decimal mark beyond doubt, or both."""
    points, commas = draft.evidence("."), draft.evidence(",")
    if points or commas:
        return "." if points >= commas else ",", None
    cell = draft.ambiguous_cell()
    if cell is None:
        return draft.mark, None
    if "." in cell and not marks and separator != ";":
        # 1.234 is what it seems, except beside whole hundreds as in 870, 1.234, 995.
        hundreds = pc.match_substring_regex(draft.cells, r"^[1-9][0-9]{2}$")
        if separator == "," or not pc.any(hundreds).as_py():
            return ".", None
    point, comma = (draft.spellings[cell].values[mark] for mark in ".,")
    return ".", NeedsSetting(
        f"{quoted(cell)} in column {name} could be {point:g} or {comma:g}, and the other numbers"
        f' do not settle it. Add `decimal: "."` for {point:g}, or `decimal: ","` for {comma:g}.',
        "decimal",
        choices=(".", ","),
    )


def _unit(draft: Draft, name: str, mark: str) -> tuple[str, UserError | None]:
    """The sign that was taken off the numbers. Two different ones cannot be compared."""
    if draft.plain is not None:
        return "", None
    units = Counter(number.unit for number in draft.spellings.values() if number.unit)
    examples = {number.unit: cell for cell, number in draft.spellings.items() if number.unit}
    if "%" in units:  # a bare 0.58 may well be 58%
        bare = {c: abs(n.values.get(mark, 0)) for c, n in draft.spellings.items() if not n.unit}
        if bare and 0 < max(bare.values()) < 1:
            examples[""] = max(bare, key=bare.__getitem__)
    if len(examples) > 1:
        return "", UserError(
            f"column {name} mixes units, as in {listed([quoted(c) for c in examples.values()])}."
            " Convert them to one, or list the column under `exclude`."
        )
    return next(iter(units), ""), None
