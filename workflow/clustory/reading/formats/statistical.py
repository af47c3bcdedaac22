"""SPSS and Stata files, with their value labels and the values that they declare as missing."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clustory.errors import import_extra, listed
from clustory.reading.formats.typed import from_dataframe
from clustory.reading.layout.frame import Frame
from clustory.reading.problems import damaged_as
from clustory.reading.vocabulary import is_a
from clustory.records.base import Note
from clustory.settings import Reading

MIN_BATTERY = MIN_STEPS = 3  # so many questions that share so many labels are on one scale


def read_spss(path: Path, settings: Reading) -> Frame:
    """A `.sav` or `.zsav` file."""
    return _read(path, settings, "SPSS", "read_sav")


def read_stata(path: Path, settings: Reading) -> Frame:
    """A `.dta` file."""
    return _read(path, settings, "Stata", "read_dta")


def _read(path: Path, settings: Reading, program: str, function: str) -> Frame:
    pyreadstat = import_extra("pyreadstat", "pyreadstat", f"Reading {program} files")
    with damaged_as(f"a file of {program}", pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        data, about = getattr(pyreadstat, function)(
            str(path), user_missing=True, encoding=settings.encoding
        )
    labels = about.variable_value_labels
    sharing = Counter(tuple(each.items()) for each in labels.values() if len(each) >= MIN_STEPS)
    columns, originals = {}, {}
    for name, stored in data.items():
        own, absent = labels.get(name, {}), _declared_missing(stored, about)
        is_battery = sharing[tuple(own.items())] >= MIN_BATTERY
        is_ordered = is_battery or about.variable_measure.get(name) == "ordinal"
        is_named = not is_ordered and _names_every_value(own, stored[~absent])
        if not is_named:  # a code that is labelled Refused is no amount
            absent |= stored.isin([code for code, text in own.items() if is_a(text, "failed")])
        column = stored.mask(absent).infer_objects()
        if is_named:
            column = column.map(own).astype("category")
        elif about.readstat_variable_types[name] == "float":  # so that 0.1 comes back as 0.1
            column = column.astype("float32")
        columns[name] = column
        if absent.any():
            originals[name] = _as_written(stored, own if is_named else {})
    frame = from_dataframe(pd.DataFrame(columns), settings)
    frame = replace(frame, how_read={"Format": program}, originals=originals)
    text = f"Took as missing what the file declares or labels so, in {listed(list(originals))}."
    return frame.noting(Note("read", text, list(originals))) if originals else frame


def _declared_missing(column: pd.Series, about: Any) -> pd.Series:
    """The cells that are Stata's `.a` to `.z`, or in one of SPSS's missing ranges."""
    absent = column.isin(about.missing_user_values.get(column.name, []))
    for bounds in about.missing_ranges.get(column.name, []):
        absent |= column.between(bounds["lo"], bounds["hi"])
    return absent


def _names_every_value(labels: dict[Any, str], column: pd.Series) -> bool:
    """Labels at just the two ends of a scale do not, even if nobody answered in between."""
    codes = [code for code in labels if not isinstance(code, str)]
    only_ends = len(codes) == 2 and np.ptp(codes) > 1
    return bool(labels) and not only_ends and bool(column.dropna().isin(labels).all())


def _as_written(stored: pd.Series, labels: dict[Any, str]) -> pa.ChunkedArray:
    """The cells with their missing codes, for the rows that are handed back."""
    dot = "." * (pd.api.types.infer_dtype(stored) != "string")  # Stata's .a comes as a letter

    def spell(value: object) -> str:
        plain = dot + value if isinstance(value, str) else str(value).removesuffix(".0")
        return labels.get(value, plain)

    return pa.chunked_array([pa.array(stored.map(spell, na_action="ignore"), from_pandas=True)])
