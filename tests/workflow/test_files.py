import csv
import errno
import hashlib
import os

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from clustory import files
from clustory.files import atomic_write
from clustory.pipeline.csv_files import write_csv
from clustory.reading.sizes import reading_megabytes
from clustory.records.base import Note
from clustory.records.data import Annotation, Table
from clustory.runner import store


def test_a_record_comes_back_whole(tmp_path):
    values, column = csr_array(np.eye(3)), Annotation("array", np.array([0, -1, 0]), ["北京"])
    saved = Table(
        ["001", "NA", ""], ["a"], values, [], [column], {"dict": "x"}, [], [Note("read", "!")]
    )
    store.save(saved, tmp_path / "table")
    loaded = store.load(tmp_path / "table")
    assert (loaded.ids, loaded.how_read, loaded.notes) == (saved.ids, saved.how_read, saved.notes)
    assert (loaded.values != values).nnz == 0
    np.testing.assert_equal(vars(loaded.annotations[0]), vars(column))


def test_a_failed_write_leaves_the_old_file_and_no_scrap(tmp_path):
    file = tmp_path / "table.csv"
    file.write_text("whole")
    with pytest.raises(OSError), atomic_write(file) as partial:
        partial.write_text("ha")
        raise OSError(errno.ENOSPC, "full")
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [("table.csv", "whole")]


def test_only_formulas_get_an_apostrophe(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =x", "\tx"]
    plain = ["001", "-1", "+2.5e3", "a=b", 'say "a,b"', "two\nlines", "old\rmac"]
    texts = formulas + plain
    write_csv(
        tmp_path / "t.csv", {"=head": texts, "x": np.r_[np.nan, -np.ones(len(texts) - 1) / 3]}
    )
    with (tmp_path / "t.csv").open(newline="") as lines:
        names, numbers = zip(*csv.reader(lines), strict=True)
    assert list(names) == ["'" + text for text in ["=head", *formulas]] + plain
    assert numbers[1] == "" and float(numbers[2]) == -1 / 3


def test_a_large_file_edited_to_the_same_size_and_time_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "REMEMBERED_BYTES", 1)
    file = tmp_path / "large.csv"
    file.write_text("1,2")
    before, about = files.checksum(file), file.stat()
    while file.stat().st_ctime_ns == about.st_ctime_ns:  # a file system's clock moves in steps
        file.write_text("1,3")
        os.utime(file, ns=(about.st_atime_ns, about.st_mtime_ns))
    assert before != files.checksum(file) == hashlib.sha256(b"1,3").hexdigest()


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_the_memory_for_reading_follows_the_cells_however_well_they_pack(tmp_path, name):
    zeros = pd.DataFrame(np.zeros((10_000, 100), int)).rename(columns=str)
    (zeros.to_parquet if name.endswith("parquet") else zeros.to_csv)(tmp_path / name, index=False)
    assert 16 < reading_megabytes(tmp_path / name) < 40  # a million numbers take 8 MB
    (tmp_path / f"damaged_{name}").write_bytes(b"rubbish")
    assert reading_megabytes(tmp_path / f"damaged_{name}") < 1


def test_a_remembered_checksum_is_dropped_when_the_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "REMEMBERED_BYTES", 1)
    file = tmp_path / "table.csv"
    for content in (b"one", b"other"):
        file.write_bytes(content)
        assert files.checksum(file) == files.checksum(file) == hashlib.sha256(content).hexdigest()
        assert files.checksum(file) in files.KNOWN_CHECKSUMS.values()
