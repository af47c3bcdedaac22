"""Settings that name clusters by number stay with their members from run to run."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from clustory import UserError, analyse
from clustory.pipeline.numbering import hold_contrasts, hold_settings, hold_subset

NAMES = {1: "a: yes", 2: "b", 3: "c", 4: "d"}


def customers(sizes, ids="c{}-{}", seed=0):
    """Groups a to d, which the order of `sizes` numbers."""
    parts = []
    for group, size in enumerate(sizes):
        values = np.random.default_rng([seed, group]).normal(size=(size, 4)) + 20 * np.eye(4)[group]
        index = [ids.format(group, row) for row in range(size)] if ids else None
        parts.append(pd.DataFrame(values, index, list("wxyz")))
    return pd.concat(parts, ignore_index=not ids)


def hold(folder, table, **settings):
    a = analyse(table, **{"k": 4, "use": "kmeans_k4"} | settings)._analysis
    own = a.settings
    hold_settings(folder, a.prepared, a.selected, own.split, own.merge, own.names)
    hold_contrasts(folder, a.prepared, a.selected, own.contrasts)


def correction(call, *arguments, **settings):
    with pytest.raises(UserError, match="other members") as refusal:
        call(*arguments, **settings)
    return yaml.safe_load("{" + re.search(r"set `(.*)`", str(refusal.value))[1] + "}")


@pytest.mark.parametrize(
    "before, after",
    [({}, {}), ({"ids": None}, {"ids": None}), ({}, {"ids": "new{}-{}", "seed": 1})],
    ids=["same ids", "row numbers", "all new"],
)
def test_names_follow_their_members(tmp_path, before, after):
    hold(tmp_path, customers([40, 31, 30, 20], **before), names=NAMES)
    hold(tmp_path, customers([45, 31, 30, 20], **before), names=NAMES)
    later = customers([15, 31, 32, 20], **after)
    for _ in range(2):  # trying again is no consent
        corrected = correction(hold, tmp_path, later, names=NAMES)
        assert corrected == {"names": {1: "c", 2: "b", 3: "d", 4: "a: yes"}}
    hold(tmp_path, later, **corrected)


def test_the_user_may_swap_names(tmp_path):
    table = customers([40, 31, 30, 20])
    hold(tmp_path, table, names=NAMES)
    hold(tmp_path, table, names=NAMES | {2: "c", 3: "b"})
    assert "c" in (tmp_path / "made_from/members/names.json").read_text()


def test_a_name_whose_members_are_gone_is_dropped(tmp_path):
    hold(tmp_path, customers([40, 31, 30, 20]), names={1: "a", 2: "b"})
    later = customers([0, 31, 30, 20])
    corrected = correction(hold, tmp_path, later, names={1: "a", 2: "b"}, k=3, use="kmeans_k3")
    assert corrected == {"names": {1: "b"}}


def test_edits_follow_their_members(tmp_path):
    edits = {"split": [1, 2], "merge": [[4, 3]]}
    hold(tmp_path, customers([40, 31, 30, 20]), **edits)
    hold(tmp_path, customers([40, 41, 20, 30]), **edits)  # the same clusters are meant
    later = customers([40, 41, 50, 30])
    corrected = correction(hold, tmp_path, later, **edits)
    assert (sorted(corrected["split"]), corrected["merge"]) == ([2, 3], [[1, 4]])
    hold(tmp_path, later, **corrected)


def test_contrasts_follow_their_members(tmp_path):
    hold(tmp_path, customers([40, 31, 30, 20]), contrasts=[[2, 3], [1, "mine"]])
    later = customers([40, 31, 32, 20])
    corrected = correction(hold, tmp_path, later, contrasts=[[2, 3], [1, "mine"]])
    assert corrected == {"contrasts": [[3, 2], [1, "mine"]]}
    hold(tmp_path, later, **corrected)


def test_a_subset_follows_its_members(tmp_path):
    def keep(sizes, cluster):
        parent = analyse(customers(sizes), k=4, use="kmeans_k4")
        child = analyse(parent=parent, subset={"cluster": cluster})._analysis
        hold_subset(tmp_path, child.parent.prepared, child.parent.selected, child.plan.selection)

    keep([40, 31, 30, 20], 2)
    assert correction(keep, [40, 31, 32, 20], 2) == {"subset": {"cluster": [3]}}
    keep([40, 31, 32, 20], 3)


def test_the_workflow_stops_with_the_corrected_setting_when_one_of_its_files_changes(project):
    made, table, target = project(), customers([21, 22]), "results/d/tables/clusters.csv"
    one, two, whole = (str(made.folder / f"{name}.csv") for name in ("one", "two", "whole"))
    for rows, file in (table[:21], one), (table[21:41], two), (table + 1, whole):
        rows.to_csv(file, index_label="id")
    tables = {"stacked": {"path": [one, two], "missing": "drop"}, "whole": whole}
    settings = {"tables": tables, "k": 2, "names": {1: "savers", 2: "spenders"}}
    made.configure({"d": settings}).run(target)
    ours, theirs = made.table("d", "clusters"), analyse(**settings).table("clusters")
    assert ours.to_dict() == theirs.to_dict()
    table[21:].to_csv(two, index_label="id")
    done = made.attempt(target)
    assert done.returncode and "names: {1: spenders, 2: savers}" in done.stdout[-600:]
