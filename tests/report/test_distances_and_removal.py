"""What the report says under another distance, and under `remove`, is true of that run."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import clustory
from clustory.pipeline.plan import Plan
from clustory.report.methods import write_methods
from clustory.settings import Dataset
from figures.inspecting import text_faults, words_in

QUICK = {"resamples": 2, "embeddings": [], "k": 2}
PNG = {"figures": {"formats": "png"}}


def analyse(data, **settings):
    return clustory.analyse(data, threads=1, **QUICK | settings)


def methods_of(found):
    return " ".join(write_methods(found._analysis.view).sentences)


def words_of(page):
    return re.sub(r"<[^>]*>", " ", re.sub(r"<(script|style).*?</\1>", "", page, flags=re.S))


@pytest.fixture(scope="module")
def plots():
    """Amounts in two habitats, with a smaller effect of the day, and an irrelevant observer."""
    rng, habitat, day = np.random.default_rng(0), np.arange(36) % 2, np.arange(36) // 18
    logs = rng.normal(0, 0.2, (36, 8)) + np.outer(habitat, [1, -1] * 4)
    table = pd.DataFrame(np.exp(logs + np.outer(day, [0.4, 0.4, -0.4, -0.4] * 2)))
    return (
        table.add_prefix("species")
        .rename(index="p{}".format)
        .assign(
            habitat=np.array(["dry", "wet"])[habitat],
            day=np.array(["Mon", "Tue"])[day],
            observer=np.array(["Ann", "Bo", "Cy"])[np.arange(36) // 2 % 3],
        )
    )


def test_an_annotation_that_drives_a_component_but_not_the_clusters_is_named(plots):
    found = analyse(plots)
    share = found.table("pca_variance").proportion[1]
    assert re.search(
        rf"“day” goes with PC2 \(bias-corrected rank eta 0.\d\d\), which holds {share:.0%}",
        str(found),
    )
    assert "“habitat” goes with" not in str(found) and "“observer”" not in str(found)


def test_coordinates_are_never_called_components(plots):
    found = analyse(plots, distance="braycurtis")
    r2 = found.table("permanova").set_index("annotation").r2["habitat"]
    assert f"“habitat” accounts for {r2:.0%} of the variation in the Bray-Curtis" in str(found)
    methods = methods_of(found)
    assert "from Bray-Curtis distances, and cut" in methods and "PERMANOVA" in methods
    figures = {name: found.figure(name) for name in ("scree", "biplot", "overview", "distances")}
    assert not [fault for figure in figures.values() for fault in text_faults(figure)]
    drawn = " ".join(map(words_in, figures.values()))
    assert "PCo1" in drawn and "Arrows are correlations" in drawn and "Broken stick" in drawn
    # The verdict takes components of its own, and its sentences say of what.
    methods = methods.replace(found._analysis.view.verdict.method, "")
    assert not re.search(r"PC\d|PCA|omponent|huffled", " ".join([drawn, methods, str(found)]))
    assert "species0" in words_in(found.figure("heatmap_tree"))


def test_the_figure_of_distances_shows_them_in_the_trees_order(plots):
    found = analyse(plots, distance="cosine", scale="none")
    order = found._analysis.trees[0].order
    expected = squareform(pdist(plots.filter(like="species"), "cosine"))[np.ix_(order, order)]
    assert np.allclose(found.figure("distances").axes[1].collections[0].get_array(), expected)


def test_the_removal_is_shown_before_and_after_with_its_share(plots):
    found, plain = analyse(plots, remove="day"), analyse(plots)
    r2 = plain.table("permanova").set_index("annotation").r2["day"]
    assert f"“day” was removed first. It held {r2:.0%} of the variance" in str(found)
    assert "“day” goes" not in str(found) and "with “day” held constant" in methods_of(found)
    figure = found.figure("removal")
    assert not text_faults(figure)
    for ax, run in zip(figure.axes, (plain, found), strict=False):
        assert f"{run.table('pca_variance').proportion[0]:.1%}" in ax.get_xlabel()


def test_only_a_removal_makes_the_preparation_depend_on_the_sample_sheet(plots, tmp_path):
    plots.filter(like="species").to_csv(tmp_path / "a.csv", index_label="id")
    files = {"path": str(tmp_path / "a.csv"), "metadata": str(tmp_path / "b.csv")}

    def marks(content, **settings):
        content.to_csv(tmp_path / "b.csv", index_label="id")
        dataset = Dataset(**files, observations="rows", id="id", **settings)
        sheet = Plan("a", dataset).removing_sample_sheet
        return sheet and Path(sheet.path).read_bytes()

    one, other = plots[["day"]], plots[["day", "observer"]]
    assert marks(one) == marks(other)
    assert marks(one, remove="day") != marks(other, remove="day")


def test_a_matrix_with_a_removal_runs_in_the_workflow_as_in_one_call(project, plots):
    square = squareform(pdist(plots.filter(like="species"), "braycurtis"))
    matrix = pd.DataFrame(square, plots.index, plots.index).reset_index(names="id")
    sample_sheet = plots[["habitat", "day"]].reset_index(names="id")
    settings = {"distance": "precomputed", "remove": "day", **QUICK, **PNG}
    made = project({"a": {"path": matrix, "metadata": sample_sheet, **settings}})
    made.run()
    inputs = made.folder / "a_path.csv", made.folder / "a_metadata.csv"
    clustory.analyse(inputs[0], metadata=inputs[1], **settings).save(made.folder / "results/b")
    assert made.tables("a") == made.tables("b")
    assert made.table("a", "profiles").empty and made.table("a", "pca_loadings").empty
    page = made.file("a", "report.html").read_text(encoding="utf-8")
    shown = set(re.findall(r'id="figure-(\w+)"', page))
    assert {"distances", "removal"} <= shown and not {"biplot", "heatmap_tree", "profiles"} & shown
    assert not re.search(r"PC\d|PCA|Principal component|0 variables|What marks", words_of(page))
