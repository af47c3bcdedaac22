"""A sparse file that is read in pieces gives the matrix that its library reads whole."""

import bz2
import gzip
import lzma

import anndata
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse

from clustory.analysis.numerics import mapped, matrices
from clustory.limits import MAX_HELD_BYTES
from clustory.reading.formats import stored_matrices
from clustory.reading.sizes import reading_megabytes

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(0.8, (90, 70)) * (np.arange(90) % 11 > 0)[:, None]


@pytest.fixture(autouse=True, params=["whole", "in pieces"])
def pieces(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(stored_matrices, "PIECE_VALUES", 1)
        monkeypatch.setattr(mapped, "MIN_MAPPED_BYTES", 100)
        monkeypatch.setattr(matrices, "BLOCK_CELLS", 500)


def tenx(folder, matrix, shape=COUNTS.shape, **options):
    io.mmwrite(folder / "matrix.mtx", matrix, comment="made\nfor a test", **options)
    (folder / "barcodes.tsv").write_text("".join(f"c{n}\n" for n in range(shape[0])))
    (folder / "features.tsv").write_text("".join(f"g{n}\n" for n in range(shape[1])))
    return folder / "matrix.mtx"


def shuffled(values):
    entries = sparse.coo_array(values)
    order = RNG.permutation(entries.nnz)
    return sparse.coo_array((entries.data[order], [x[order] for x in entries.coords]), values.shape)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array, shuffled])
@pytest.mark.parametrize("values", [COUNTS, COUNTS / 8])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_matrix_market_in_any_order(read, tmp_path, form, values, turn):
    assert_array_equal(matrices.dense(read(tenx(tmp_path, form(turn(values)))).values), values)


@pytest.mark.parametrize("suffix, packer", [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_with_windows_lines_and_blank_ones_at_the_end(read, tmp_path, suffix, packer):
    plain = tenx(tmp_path, sparse.csc_array(COUNTS.T))
    text = plain.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n"
    plain.with_suffix(f".mtx.{suffix}").write_bytes(packer.compress(text))
    plain.unlink()
    assert_array_equal(read(tmp_path).values.toarray(), COUNTS)


@pytest.mark.parametrize("end", [b"\n\n", b"\r\n \r\n\r\n"])
def test_blank_lines_between_the_entries(read, tmp_path, end):
    file = tenx(tmp_path, sparse.csc_array(COUNTS.T))
    lines = file.read_bytes().splitlines()
    file.write_bytes(b"\n".join(lines[:5]) + end + end.join(lines[5:]))
    assert_array_equal(read(tmp_path).values.toarray(), COUNTS)


def test_a_symmetric_pattern(read, tmp_path):
    links = (COUNTS[:70] + COUNTS[:70].T) > 1
    options = {"field": "pattern", "symmetry": "symmetric"}
    file = tenx(tmp_path, sparse.coo_array(links * 1), links.shape, **options)
    assert_array_equal(read(file).values.toarray(), links)


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: lines[:-1],
        lambda lines: lines[: len(lines) // 2],
        lambda lines: lines[:2],
        lambda lines: lines + lines[10:],
        lambda lines: [*lines[:500], b"71 1 1\n", *lines[501:]],
        lambda lines: [gzip.compress(b"".join(lines))[:-200]],
    ],
)
def test_a_damaged_file_is_refused(refusal, tmp_path, damage):
    file = tenx(tmp_path, sparse.csc_array(COUNTS.T))
    file.write_bytes(b"".join(damage(file.read_bytes().splitlines(keepends=True))))
    assert "Matrix Market" in refusal(tmp_path)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("observations", ["rows", "columns"])
def test_h5ad_in_any_order(read, tmp_path, form, observations):
    anndata.AnnData(form(COUNTS.T if observations == "columns" else COUNTS)).write_h5ad(
        file := tmp_path / "cells.h5ad"
    )
    assert_array_equal(matrices.dense(read(file, observations=observations).values), COUNTS)


def test_the_memory_asked_for_does_not_follow_the_entries(tmp_path):
    head = "%%MatrixMarket matrix coordinate integer general\n20000 100000 1000000000\n"
    (file := tmp_path / "matrix.mtx").write_text(head)
    assert MAX_HELD_BYTES < 1e6 * reading_megabytes(file) < 2 * MAX_HELD_BYTES
