"""DataFrames, arrays and AnnData are read as their files are, and never changed."""

import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from clustory.errors import UserError
from clustory.reading.metadata import gather_annotations
from clustory.reading.sources import Source, files_in
from clustory.reading.tables import read_new_rows, read_table
from clustory.reading.template import template_of
from clustory.settings import Reading

NUMBERS = np.array([[0, 3.5, 1], [5, 0, 2], [7, 2, 0], [1, 1, 9]])


def of(data, **settings):
    return read_table(Reading(path="data", **settings), data)


def content(table):
    annotations = [(each.name, each.levels, each.values.tolist()) for each in table.annotations]
    return table.ids, table.variables, np.nan_to_num(table.values, nan=-7).tolist(), annotations


def test_a_dataframe_gives_the_answer_of_its_csv(read):
    columns = {
        "name": list("abcd"),
        "mixed": [1.5, "failed", None, 4],
        "nullable": pd.array([1, None, 3, 9], dtype="Int64"),
        2020: pd.array([0.5, 2, None, 1], dtype="Float64"),
        "sparse": pd.arrays.SparseArray([0, 0, 2.5, 0]),
        "kind": pd.Categorical(["x", "y", None, "x"]),
        "flag": [True, False, True, True],
        "day": pd.to_datetime(["2024-03-01", "2024-03-02", None, "2024-03-01"]),
    }
    data = pd.DataFrame(columns)
    data.insert(2, "mixed", [4, 3, 9, 1], allow_duplicates=True)
    before = data.copy()
    expected = read(data.to_csv(index=False), missing_values="failed")
    assert content(of(data, missing_values="failed")) == content(expected)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize(
    "index, ids",
    [
        (pd.RangeIndex(4), list("1234")),
        (pd.RangeIndex(4, name="patient"), list("0123")),
        (pd.Index([7, 2, 9, 4]), list("7294")),
        (pd.Index([0, 1, 0, 1]), list("1234")),
        (pd.MultiIndex.from_product([["a", "b"], [1, 2]]), ["a_1", "a_2", "b_1", "b_2"]),
    ],
)
def test_the_index_holds_the_ids_and_measures_nothing(read, tmp_path, index, ids):
    data = pd.DataFrame(NUMBERS, index, list("xyz"))
    data.to_parquet(tmp_path / "t.parquet")
    for table in (of(data), read(tmp_path / "t.parquet")):
        assert (table.ids, table.variables) == (ids, list("xyz"))


def test_inputs_are_neither_changed_nor_shared():
    repeated = sparse.csr_array(([1.0, 2, 3], [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    table = of(repeated)
    assert repeated.nnz == 3 and table.values.toarray().tolist() == [[0, 3], [3, 0]]
    assert not np.shares_memory(table.values.data, repeated.data)
    for data in (NUMBERS, pd.DataFrame(NUMBERS), anndata.AnnData(NUMBERS)):
        assert_array_equal(of(data).values, NUMBERS)
        assert not np.shares_memory(of(data).values, NUMBERS)
    assert_array_equal(of(NUMBERS, observations="columns").values, NUMBERS.T)


@pytest.mark.parametrize("data", [[[1, 2]], {"x": [1]}, NUMBERS[0], NUMBERS * 1j, pd.DataFrame()])
def test_anything_else_is_refused(data):
    with pytest.raises(UserError, match="Give"):
        of(data)


def test_a_path_in_place_of_settings_is_refused():
    with pytest.raises(UserError, match="Reading"):
        read_table("my.csv")


def test_new_rows_and_a_sample_sheet_in_memory():
    data = pd.DataFrame(NUMBERS, list("abcd"), list("xyz"))
    like = template_of(of(data), Reading(path="old"))
    new = read_new_rows(Reading(path="new"), like, data[["z", "x", "y"]])
    assert (new.ids, set(new.variables)) == (list("abcd"), set("xyz"))
    about = Source("samples", pd.DataFrame({"dose": list("hhll")}, list("dcba")))
    assert gather_annotations(of(data), np.arange(4), about).columns[0].values[0] == 1


def test_the_files_that_a_path_stands_for(tmp_path):
    names = ["A_barcodes_c.tsv.gz", "A_genes_c.tsv", "A_matrix_c.mtx.gz"]
    parts = ["t/a=1/b=1/0.parquet", "t/a=2/b=1/0.parquet"]
    for name in [*names, *parts, "A_barcodes_d.tsv.gz", "t/_SUCCESS"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert files_in(tmp_path / names[2]) == [tmp_path / name for name in names]
    assert files_in(tmp_path / "t") == [tmp_path / name for name in parts]
    assert files_in(tmp_path / "absent/matrix.mtx") == []


def test_what_the_snakefile_imports_is_light(checkout):
    code = (
        "import sys, clustory.reading.sources, clustory.reading.sizes;"
        " sys.exit(bool({'pandas', 'pyarrow', 'scipy', 'h5py'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=checkout / "workflow")
