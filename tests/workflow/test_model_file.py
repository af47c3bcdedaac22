"""model.clustory as a stored format."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import clustory
from clustory import UserError
from clustory.pipeline.model_file import model_bytes, open_model
from clustory.records.encoding import encode


@pytest.fixture(scope="module")
def run(checkout):
    penguins = pd.read_csv(checkout / "data/penguins.csv").rename(index="bird-{}".format)
    penguins.iloc[::9, 3] = np.nan
    return clustory.analyse(penguins, k=3, categorical="sex")._analysis


@pytest.fixture(scope="module")
def content(run):
    return model_bytes(run.model)


@pytest.fixture
def opened(tmp_path):
    def open_bytes(content):
        (tmp_path / "model.clustory").write_bytes(content)
        return open_model(tmp_path / "model.clustory")

    return open_bytes


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def edited(content, edit):
    parts = parts_of(content)
    index = json.loads(parts["model.json"])
    edit(index)
    return zipped(parts | {"model.json": json.dumps(index)})


def test_a_model_comes_back_as_it_was_written(run, content, opened):
    written, read = [], []
    assert encode(run.model, written.append) == encode(opened(content), read.append)
    assert all(np.array_equal(a, b, equal_nan=True) for a, b in zip(written, read, strict=True))
    assert model_bytes(opened(content)) == content


def test_it_holds_plain_data_and_no_ids_annotations_or_names_from_the_code(content):
    parts = parts_of(content)
    text = parts.pop("model.json").decode()
    assert json.loads(text)["format"] == 2
    assert not [word for word in ("bird-", "Adelie", "Biscoe", "records", "OneHot") if word in text]
    assert all(np.load(io.BytesIO(part)).dtype.kind in "fib" for part in parts.values())


def test_it_still_has_every_key_of_format_1(content, checkout):
    released = (checkout / "tests/workflow/model_format_1/model.clustory").read_bytes()
    then, now = (json.loads(parts_of(each)["model.json"])["model"] for each in (released, content))
    for part in ("reading", "preparation", "members"):
        assert set(then[part]) <= set(now[part])
    assert set(then) <= set(now)


def test_a_model_cut_short_is_refused(content, opened):
    for length in (0, 2, 50, len(content) // 2, len(content) - 1):
        with pytest.raises(UserError, match="damaged or incomplete"):
            opened(content[:length])


def test_a_changed_byte_is_refused_or_changes_nothing(content, opened):
    refused = 0
    for place in np.random.default_rng(0).choice(len(content), 100):
        damaged = bytearray(content)
        damaged[place] ^= 0x55
        try:
            assert model_bytes(opened(bytes(damaged))) == content
        except UserError:
            refused += 1
    assert refused > 80


@pytest.mark.parametrize(
    "edit, words",
    [
        (lambda index: index.update(format=3, model=None), "format 3, from a later .* Upgrade"),
        (lambda index: index["model"]["preparation"].update(warp=1), "warp, from a later"),
        (lambda index: index["model"]["reading"]["settings"].update(tab=1), "tab, from a later"),
        (lambda index: index.update(kind="other"), "not a clustory model"),
        (lambda index: index.update(format="one"), "damaged"),
        (lambda index: index["model"].pop("fences"), "damaged"),
        (lambda index: index["model"]["names"].pop(), "damaged .* do not agree"),
        (lambda index: index["model"].update(mean=index["model"]["fences"]), "do not agree"),
        (lambda index: index["model"].update(neighbour="5"), "damaged .* neighbour"),
        (lambda index: index["model"]["members"].update(components=1), "damaged .* do not agree"),
    ],
)
def test_a_later_or_inconsistent_model_is_refused(content, opened, edit, words):
    with pytest.raises(UserError, match=words):
        opened(edited(content, edit))


class Trap:
    def __reduce__(self):
        return pytest.exit, ("it was unpickled", 1)


def test_an_array_of_objects_is_never_unpickled(content, opened):
    file = io.BytesIO()
    np.save(file, np.array([Trap()]))
    with pytest.raises(UserError, match=r"damaged .* does not fit"):
        opened(zipped(parts_of(content) | {"arrays/0.npy": file.getvalue()}))


def test_other_files_are_not_models(opened, tmp_path):
    for other in (b"id,x\na,1\n", zipped({"xl/workbook.xml": ""}), zipped({"model.json": "[]"})):
        with pytest.raises(UserError, match="not a clustory model"):
            opened(other)
    with pytest.raises(UserError, match="not a clustory model"):
        open_model(tmp_path)
    with pytest.raises(UserError, match="no such file"):
        open_model(tmp_path / "absent")
