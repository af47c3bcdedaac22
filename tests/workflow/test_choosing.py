"""`use` and `names`: what is described, what it is called, and what has to be redone."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import clustory
from clustory import UserError
from clustory.pipeline.plan import Plan
from clustory.settings.loader import load_settings

QUICK = {"embeddings": [], "resamples": 2, "figures": {"formats": "png"}}


@pytest.fixture(scope="module")
def iris(checkout):
    return pd.read_csv(checkout / "data/iris.csv").rename(index="f{}".format)


def words_of(page):
    return html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", " ", page))


def test_a_level_or_any_partition_is_described_in_place_of_the_recommendation(iris):
    plain = clustory.analyse(iris, hierarchy={"k": 5}, **QUICK)
    columns = plain.table("clusters")
    for use in ("fine", "WARD_k5"):
        found = clustory.analyse(iris, hierarchy={"k": 5}, use=use, **QUICK)
        assert list(found.labels) == list(columns[use.lower()])
        assert len(found.table("cluster_summary")) == found.verdict["k"] == found.labels.max()
        assert found.table("clusters").coarse.equals(columns.coarse)
        assert found.verdict["recommendation"] == plain.verdict["partition"]
        assert "You chose" in repr(found) and "recommended" not in repr(found).lower()


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"names": {4: "a"}}, "name to 4, .* numbered from 1 to 3"),
        ({"names": {0: "a"}}, "name to 0"),
        ({"names": {1: " "}}, "names"),
        ({"use": "specie"}, "Did you mean species"),
        ({"use": "kmeans_k9"}, "The partitions are kmeans_k3"),
        ({"use": "petal_width"}, "List it under `annotations`"),
        ({"use": "petal_width", "annotations": "petal_width"}, "22 different values"),
        ({"use": "species", "names": {"rose": "a"}}, "The labels are: setosa"),
    ],
)
def test_what_does_not_exist_is_refused(iris, settings, words):
    with pytest.raises(UserError, match=words):
        clustory.analyse(iris, k=3, **settings).table("clusters")


def test_a_child_is_taken_by_its_parents_names(iris):
    whole = clustory.analyse(iris, k=3, names={1: "Big", 3: "Big", 2: "small"})
    part = clustory.analyse(parent=whole, subset={"cluster": "big"})
    assert list(part.table("quality").id) == list(whole.labels.index[whole.labels != 2])
    with pytest.raises(UserError, match="Did you mean small"):
        clustory.analyse(parent=whole, subset={"cluster": "smal"})
    coded = clustory.analyse(
        iris.assign(group=np.repeat([2, 0, 1], 50)), annotations="group", use="group"
    )
    part = clustory.analyse(parent=coded, subset={"cluster": 1})
    assert list(part.table("quality").id) == list(iris.index[100:])
    assert "p does not allow for" not in part.verdict["explanation"]


def test_naming_another_cluster_redoes_nothing_of_a_child(checkout):
    def selection(names):
        whole = {"path": str(checkout / "data/iris.csv"), "names": names}
        datasets = {"a": whole, "b": {"parent": "a", "subset": {"cluster": "big"}}}
        return Plan.of(load_settings({"datasets": datasets}), "b").selection

    same, more, moved = map(selection, [{1: "big"}, {1: "big", 2: "small"}, {2: "big"}])
    assert same == more != moved


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_labels_from_a_sample_sheet_are_judged_and_shown_everywhere(blobs, tmp_path):
    points, labels = blobs(90, 5, 3)
    table = pd.DataFrame(points, [f"s{row}" for row in range(90)], list("abcde"))
    kind = pd.Series(np.array(["", "ant", "bee", "<cat>"], object)[labels], table.index)
    ant, bee = kind.index[kind == "ant"][0], kind.index[kind == "bee"][0]
    kind[[ant, bee]] = "bee", "ant"
    kind[kind.index[kind == "<cat>"][:4]] = None
    sheet = pd.DataFrame({"cluster": kind, "site": np.where(labels == 3, "#north", "south")})
    settings = {"use": "cluster", "names": {"ant": "Ants"}, "assign": table[kind.isna()]}
    found = clustory.analyse(table, metadata=sheet, **settings, **QUICK)
    assert set(found.table("assigned").cluster_name) == {"<cat>"}
    named = found.table("clusters").set_index("id").cluster_name
    assert list(named) == list(kind.fillna("(no label)").replace("ant", "Ants"))
    suspects = found.table("mislabelled").set_index("id")
    assert suspects.swapped_with.to_dict() == {ant: bee, bee: ant}
    assert suspects.suggested[ant] == "Ants"
    assert "cluster" not in set(
        found.table("associations").query("`with` == 'cluster (annotation)'").annotation
    )

    found.save(tmp_path)
    page, terminal = words_of((tmp_path / "report.html").read_text()), repr(found)
    for text in (page, terminal):
        assert "Every label holds together. No two labels merge. 2 observations look" in text
        assert "reliably set apart each of them" in text and "<cat>" in text
        assert "recommended" not in text.lower()
    assert "Counts by site" in page and "#north" in page
    book = pd.read_excel(
        io.BytesIO((tmp_path / "results.xlsx").read_bytes()), None, engine="calamine"
    )
    for name in ("clusters", "cluster_summary", "observations", "profiles"):
        assert "Ants" in set(book[name].cluster_name) & set(found.table(name).cluster_name)
    for name in ("overview", "profiles", "stability", "heatmap_kmeans"):
        assert "Ants" in {text.get_text() for text in found.figure(name).findobj(Text)}


def test_in_the_workflow_use_redoes_no_clustering_and_names_no_resampling(project, iris):
    made = project()

    def jobs_after(**settings):
        made.configure({"a": {"path": iris, "k": 3, **QUICK, **settings}})
        shown = made.run(*(f"results/a/tables/{name}.csv" for name in ("stability", "clusters")))
        return {log.stem: log.stat().st_mtime_ns for log in made.file("a", "logs").iterdir()}, shown

    first, _ = jobs_after()
    named, _ = jobs_after(names={1: "big"})
    assert "big" in set(made.table("a", "clusters").cluster_name)
    assert (named["candidates"], named["stability"]) == (first["candidates"], first["stability"])
    used, shown = jobs_after(use="species")
    assert used["candidates"] == first["candidates"] and used["stability"] > first["stability"]
    assert "chosen with `use`: species" in shown
