"""The type and number format of a workbook's columns, which text alone would lose."""

import datetime
import re
import warnings
import zipfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from clustory.records.origin import Form

JUDGED_ROWS = 200
FORMS = {
    bool: Form("boolean"),
    datetime.date: Form("date", "yyyy-mm-dd"),
    datetime.datetime: Form("date", "yyyy-mm-dd hh:mm:ss"),
    datetime.time: Form("time", "hh:mm:ss"),
}


def number_formats(path: Path, sheets: list[str]) -> dict[str, dict[int, str]]:
    """By sheet and column, the usual format of the first cells that are not text, if they have one.

    calamine does not give formats, so only xlsx has them. The values do not depend on them, so a
    file that openpyxl cannot open is read without.
    """
    with suppress(Exception), warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        if re.search(rb'numFmtId="[1-9]', zipfile.ZipFile(file).read("xl/styles.xml")):
            import openpyxl  # slow to import, and few inputs need it

            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {name: _usual_formats(book[name]) for name in sheets if name in book.sheetnames}
    return {}


def forms_of(rows: list[list[Any]], formats: dict[int, str]) -> dict[int, Form]:
    """By position, the columns that hold more than text and plain numbers."""
    forms = {}
    for place, cells in enumerate(zip(*rows[:JUDGED_ROWS], strict=True)):
        types = Counter(type(cell) for cell in cells if not isinstance(cell, str))
        usual = max(types, key=types.__getitem__, default=str)
        if usual is datetime.date and datetime.datetime in types:  # midnight comes as a date
            usual = datetime.datetime
        shown = formats.get(place, "")
        if usual in FORMS:
            forms[place] = Form(FORMS[usual].kind, shown or FORMS[usual].number_format)
        elif shown and usual in (int, float):
            forms[place] = Form("code" if re.fullmatch("00+", shown) else "number", shown)
    return forms


def _usual_formats(sheet: Any) -> dict[int, str]:
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    sheet.reset_dimensions()  # some programs state them wrongly
    for row in sheet.iter_rows(max_row=JUDGED_ROWS):
        for place, cell in enumerate(row):
            if cell.value is not None and not isinstance(cell.value, str):
                seen[place][cell.number_format] += 1
    usual = {place: counts.most_common(1)[0][0] for place, counts in seen.items()}
    return {place: shown for place, shown in usual.items() if shown not in ("General", "@")}
