from pkgutil import resolve_name

import pandas as pd
import pytest

from clustory import UserError
from clustory.reading import read_table
from clustory.reading.formats import FORMATS, Format, typed
from clustory.settings import Reading


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_names_a_function(kind):
    assert callable(resolve_name(f"clustory.reading.formats.{FORMATS[kind].reader}"))


def test_a_new_format_is_one_function_and_one_line(tmp_path, monkeypatch):
    def read_feather(path, settings):
        return typed.from_dataframe(pd.read_feather(path), settings)

    frame = pd.DataFrame({"id": ["a", "b", "c"], "x": [1.5, 2.5, 0.5], "y": [4.5, 7.25, 6.0]})
    frame.to_feather(tmp_path / "t.feather")
    settings = Reading(path=str(tmp_path / "t.feather"))
    with pytest.raises(UserError, match="a Feather file"):
        read_table(settings)

    monkeypatch.setattr(typed, "read_feather", read_feather, raising=False)
    monkeypatch.setitem(FORMATS, "feather", Format("typed:read_feather", name=r".*\.feather"))
    table = read_table(settings)
    assert table.ids == ["a", "b", "c"]
    assert table.values.tolist() == frame[["x", "y"]].to_numpy().tolist()
