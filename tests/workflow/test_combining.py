"""Several files that are stacked, and several tables that are joined."""

from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clustory
from clustory import UserError, assign
from clustory.analysis.agreement import rand_indices
from clustory.cli.assign import assign_file
from clustory.pipeline.model_file import model_bytes
from clustory.reading.sources import Source
from clustory.reading.stacking import source_names
from clustory.settings.loader import load_settings

analyse = partial(clustory.analyse, embeddings=[], resamples=1, threads=1)


def named(values, prefix):
    ids = pd.Index([f"s{row}" for row in range(len(values))], name="sample")
    return pd.DataFrame(values, ids).add_prefix(prefix).round(6)


@pytest.fixture(scope="module")
def views():
    """A wide table with one division, a narrow one in other units with another, and the groups."""
    rng = np.random.default_rng(0)
    first, second = np.arange(80) % 2, np.arange(80) // 40
    wide = named(rng.normal(size=(80, 200)) + np.outer(first, rng.normal(size=200)), "gene")
    narrow = named((rng.normal(size=(80, 6)) + 4 * second[:, None]) / 100, "level")
    return wide, narrow, pd.Series(2 * first + second, wide.index)


def agreement(labels, truth):
    return rand_indices(labels, truth[labels.index])[1]


def test_stacked_files_are_read_as_one_file_would_be(tmp_path):
    rng = np.random.default_rng(0)
    whole = named(rng.normal(size=(60, 3)), "size").reset_index()
    whole["dose"] = np.r_[rng.uniform(1, 9, 54).round(2), 1, 1, 1, 2, 2, 2]
    whole["often"] = [*rng.choice(["never", "sometimes", "often", "always"], 54), *["never"] * 6]
    whole["site"] = ["north", "south"] * 27 + ["east"] * 6
    whole.to_csv(tmp_path / "whole.csv", index=False)
    whole[:54].assign(extra=rng.normal(size=54)).to_csv(tmp_path / "a.csv", index=False)
    whole[54:].iloc[:, ::-1].to_csv(tmp_path / "b.csv", index=False, sep=";")
    one = analyse(tmp_path / "whole.csv", annotations="dose")
    found = analyse([tmp_path / "a.csv", tmp_path / "b.csv"], annotations=["dose", "source"])
    pd.testing.assert_frame_equal(found.table("matrix"), one.table("matrix"))
    back = found.table("labelled")
    assert list(back) == [*whole, "extra", "source", "cluster", "cluster_name"]
    assert back[list(whole)].values.tolist() == whole.values.tolist()
    assert list(back.source) == ["a"] * 54 + ["b"] * 6 and back.extra.isna().sum() == 6
    assert "Dropped 1 variable that not every file has: extra." in found.notes
    assert "2 sources were stacked on their common variables: a (54), b (6)." in str(found)


def test_slices_of_a_frame_are_numbered_through(views):
    whole = views[1].reset_index(drop=True)
    found = analyse([whole[:50], whole[50:]])._analysis.table
    assert found.ids == [str(row + 1) for row in range(80)] and found.origin.titles[-2] == "level5"


def test_a_personal_column_stays_private_under_its_tables_name(views):
    narrow = views[1]
    tables = {name: narrow.assign(dob=np.arange(80) % 3 + 1950 + len(name)) for name in ("a", "bb")}
    found = analyse(tables=tables)._analysis
    assert not found.annotations.columns and "dob (a)" not in found.table.variables


def test_stacked_cells_stay_sparse_and_apart():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(1, 1, (2, 60))[np.arange(80) % 2] * 2).astype("float32")
    genes, codes = [f"G{n}" for n in range(60)], pd.DataFrame(index=[f"AC{n}" for n in range(40)])
    first = anndata.AnnData(sparse.csr_matrix(counts[:40]), codes.assign(source="blood"))
    second = anndata.AnnData(sparse.csr_matrix(counts[40:, :0:-1]), codes)
    first.var_names, second.var_names = genes, genes[:0:-1]
    found = analyse([first, second], remove="source", k=2)
    table = found._analysis.table
    assert sparse.issparse(table.values) and (table.values.toarray() == counts[:, 1:]).all()
    back = found.anndata()
    assert list(back.obs_names) == table.ids and table.ids[40] == "AnnData 2_AC0"
    assert (back[:, genes[1:]].X.toarray() == counts[:, 1:]).all() and back.n_vars == 60
    assert list(back.obs.source[39:41]) == ["AnnData 1", "AnnData 2"]
    assert back.obs["source (original)"].count() == 40
    assert rand_indices(back.obs.clustory_cluster, np.arange(80) % 2)[1] == 1


@pytest.mark.parametrize(
    "key, cells, expected",
    [
        ("sample", ["s0", "s1", "s2"], "xyyxyy"),
        ("sample", ["a_s0", "b_s0", "b_s1"], "x--yy-"),
        ("source", ["a", "b", "c"], "xxxyyy"),
    ],
)
def test_a_sample_sheet_of_stacked_files_has_several_keys(views, tmp_path, key, cells, expected):
    for name in "ab":
        views[1][:3].to_csv(tmp_path / f"{name}.csv")
    sheet = pd.DataFrame({key: cells, "kind": list("xyy")})
    found = analyse([tmp_path / "a.csv", tmp_path / "b.csv"], metadata=sheet, annotations="kind")
    kind = found._analysis.annotations.columns[-1]
    assert "".join("xy-"[code] for code in kind.values) == expected


@pytest.mark.parametrize(
    "paths, names",
    [
        (["x/day1.csv.gz", "day2.xlsx"], ["day1", "day2"]),
        (["/ill/outs/matrix.h5", "/well/outs/matrix.h5"], ["ill", "well"]),
        (["a.csv", "a.tsv"], ["a", "a (2)"]),
    ],
)
def test_each_file_gets_a_source_of_its_own(paths, names):
    assert source_names(list(map(Source, paths))) == names


def test_tables_are_weighted_as_in_multiple_factor_analysis(views):
    wide, narrow, truth = views
    tables = {"wide": wide, "narrow": {"path": narrow[::-1], "scale": "center", "weight": 2}}
    found = analyse(tables=tables, scale="zscore", k=4)
    blocks = [(wide - wide.mean()) / wide.std(), narrow - narrow.mean()]
    blocks = [each / np.linalg.norm(each, 2) * np.sqrt(79) for each in blocks]
    expected = np.hstack([blocks[0], blocks[1] * np.sqrt(2)])
    assert np.allclose(found.table("matrix").set_index("id"), expected)
    rows = found.table("contributions").set_index("table")
    assert rows.share["narrow"] == pytest.approx(
        (expected[:, 200:] ** 2).sum() / (expected**2).sum()
    )
    assert agreement(found.labels, truth) == 1 and rows.adjusted_rand.between(0.2, 0.6).all()


def test_those_who_lack_a_table_make_no_cluster(views):
    wide, narrow, truth = views
    lacks = np.arange(80) % 10 < 3
    found = analyse(tables={"wide": wide, "narrow": narrow[~lacks]})
    assert agreement(found.labels[~lacks], truth) == 1 and found.labels.nunique() == 4
    assert any(note.startswith("No table but wide has 24 ids: s0, s1") for note in found.notes)
    assert list(found.table("contributions").observations) == [80, 56]
    fewer = analyse(tables={"wide": wide, "narrow": {"path": narrow[~lacks], "missing": "drop"}})
    assert list(fewer.table("matrix").id) == list(wide.index[~lacks])


def test_what_is_filled_in_is_no_evidence_of_groups():
    rng = np.random.default_rng(0)
    one, other = named(rng.normal(size=(150, 6)), "a"), named(rng.normal(size=(55, 6)), "b")
    found = analyse(tables={"a": one, "b": other})
    assert found._analysis.verdict.verdict == "no clear gaps"
    assert "among the 55 observations with every table" in found._analysis.verdict.method


def test_a_group_that_lacks_a_table_is_still_seen(views):
    wide, _, truth = views
    noise = named(np.random.default_rng(0).normal(size=(80, 5)), "n")
    found = analyse(tables={"wide": wide, "some": noise[truth < 2]}, k=2)
    assert (
        found.verdict["verdict"] == "distinct groups" and agreement(found.labels, truth // 2) == 1
    )
    unmeasured = found.table("profiles").query("table == 'some' and known == 0")
    assert len(unmeasured) == 5 and unmeasured["mean"].isna().all() and set(unmeasured.auc) == {0.5}


def test_each_table_has_the_markers_that_it_has_alone(views):
    _, narrow, truth = views
    rng = np.random.default_rng(0)
    means = rng.gamma(2, 9, (2, 60))[truth // 2] * rng.uniform(0.5, 2, (80, 1))
    group = truth.rename("group").map("g{}".format).reset_index()
    counts, settings = named(rng.poisson(means), "G")[8:], {"metadata": group, "use": "group"}
    found = analyse(tables={"rna": counts, "levels": narrow}, **settings)
    both = found.table("profiles").query("table == 'rna'")
    alone = analyse(counts, **settings).table("profiles")
    both = both.merge(alone, on=["cluster_name", "variable"])
    for measure in ("mean", "auc", "specificity", "cohens_d", "known"):
        assert len(both) == 240 and np.allclose(both[f"{measure}_x"], both[f"{measure}_y"])
    assert "In rna, values were transformed to log(1 + x)" in str(found)
    tree = found._analysis.variable_tree
    owners = np.array(found._analysis.prepared.owners)[tree.variables[tree.tree.order]]
    assert (owners[1:] != owners[:-1]).sum() == 1


def test_names_that_two_tables_have_are_told_apart(views):
    _, narrow, truth = views
    plate, sex = np.array(["p1", "p2"])[truth % 2], np.array(["f", "m"])[np.arange(80) % 3 // 2]
    one = narrow.assign(sex=sex, plate=plate, colour=np.roll(sex, 1))
    other = (narrow * 5).assign(sex=sex, plate=np.roll(plate, 9))[5:]
    tables = {"a": one, "b": {"path": other, "remove": "plate"}}
    found = analyse(tables=tables, categorical="colour", exclude="level5", subset={"sex": "f"}, k=2)
    matrix, back = found.table("matrix").set_index("id"), found.table("labelled")
    assert list(matrix)[4:6] == ["level4 (a)", "level0 (b)"] and list(matrix)[-1] == "colour=m"
    measured = other.index[other.sex == "f"]
    means = matrix.loc[measured].groupby(other.plate)["level0 (b)"].mean()
    assert means["p1"] == pytest.approx(means["p2"])
    assert {"sample", "sex", "plate (a)", "plate (b)", "level5 (b)"} <= set(back)
    assert set(back.sex) == {"f"}
    assert back.set_index("sample")["level0 (b)"].dropna().equals(other.level0[measured])
    for _, rule in found.table("rules").iterrows():
        picked = back.query(rule.rule).cluster
        assert (picked == rule.cluster).mean() == pytest.approx(rule.precision)


def test_new_rows_may_lack_a_table(views, tmp_path):
    wide, narrow, truth = views
    old, new = truth.index[np.arange(80) % 5 > 0], truth.index[::5]
    found = analyse(tables={"wide": wide.loc[old], "narrow": narrow.loc[old]}, k=4)
    group_of = truth[old].groupby(found.labels).first()
    (model := tmp_path / "model.clustory").write_bytes(model_bytes(found._analysis.model))
    wide.loc[new].to_csv(tmp_path / "wide.csv")
    narrow.loc[new[:3:-1]].to_csv(tmp_path / "narrow.csv")
    first, second = (f"{name}={tmp_path / name}.csv" for name in ("narrow", "wide"))
    assign_file(model, Path(first), tmp_path / "out.csv", [second], 1)
    placed = pd.read_csv(tmp_path / "out.csv", index_col="sample").cluster.map(group_of)
    assert (placed[4:] == truth[new[4:]]).all() and (placed[:4] // 2 == truth[new[:4]] // 2).all()
    with pytest.warns(UserWarning, match="no wide for 16"):
        alone = assign(model, {"narrow": narrow.loc[new]}).cluster.map(group_of)
    assert list(alone % 2) == list(truth[new] % 2)
    with pytest.raises(UserError, match="made from the tables wide, narrow"):
        found.assign(wide)


def test_what_cannot_be_combined_is_refused(views):
    wide, narrow, _ = views
    for settings, message in [
        ({"data": [wide, narrow]}, "no variable is in all the files"),
        ({"data": [wide, wide], "exclude": "gen1"}, "gen1, which the file lacks"),
        ({"data": wide, "tables": {"a": wide}}, "not both"),
        ({"tables": {"a": wide, "b": narrow.rename(str.upper)}}, "no id in common.*s0 and S0"),
        ({"tables": {"a": wide, "b": narrow.to_numpy()}}, "no ids in b"),
        ({"tables": {"a": wide, "b": narrow}, "distance": "cosine"}, "distance: cosine"),
        ({"tables": {"a": wide}, "assign": narrow}, "a file for any of a"),
        ({"tables": {"a": {"path": wide, "wieght": 2}}}, "tables.a.wieght .* mean 'weight'"),
        ({"tables": {"a": {"path": wide, "k": 2}}}, "belongs beside `tables`"),
        ({"tables": {"a": {"weight": 2}}}, "tables.a.path is missing"),
        ({"tables": {"a": wide, "b": narrow[1:]}, "missing": "error"}, "without b: s0"),
        ({"tables": {"a": wide, "b": narrow[:20]}}, "60 of the 80 observations lack b"),
    ]:
        with pytest.raises(UserError, match=message):
            analyse(**settings).table("matrix")


def test_a_table_that_is_only_a_path_takes_more_settings():
    datasets = {"d": {"tables": {"a": "a.csv"}}, "e": {"parent": "d"}}
    assert load_settings({"datasets": datasets | {"e": {"parent": "d", "path": "e.csv"}}})
    settings = load_settings({"datasets": datasets, "tables": {"a": {"weight": 3}}})
    table = settings.datasets["e"].tables["a"]
    assert (table.path, table.weight) == (["a.csv"], 3)
