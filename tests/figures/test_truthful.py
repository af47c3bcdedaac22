"""What a figure shows and says is true of the results."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_hex

from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.figures.drawing import draw
from clustory.records.associations import Agreement, Agreements
from clustory.records.data import Annotation
from clustory.settings.figures import Figures
from figures.inspecting import labels_in, legends_in, text_faults, words_in

BAM = "aligned/SRR10395{}_Aligned.sortedByCoord.out.bam"


@pytest.mark.parametrize("name", ["dendrogram", "heatmap_tree", "pca_scores", "overview"])
def test_long_ids_keep_the_part_that_differs(made_up, name):
    words = words_in(draw(name, made_up(rows=8, k=2, name=BAM)))
    assert all(f"SRR10395r{row}" in words for row in range(8))


def test_so_do_long_levels_in_a_legend(made_up):
    files = Annotation("file", np.arange(60) % 3, [BAM.format(n) for n in range(3)])
    (legend,) = legends_in(draw("maps_by_annotation", made_up(annotations=[files])))
    assert list(legend) == [f"…SRR10395{n}…" for n in range(3)]


@pytest.mark.parametrize("codes", [np.arange(8), np.zeros(8, int)])
def test_an_annotation_that_groups_no_rows_is_not_drawn(made_up, codes):
    view = made_up(rows=8, annotations=[Annotation("geo", codes, list("abcdefgh"))])
    assert "geo" not in labels_in(draw("heatmap_tree", view))
    assert "differs in nearly every row" in words_in(draw("maps_by_annotation", view))


@pytest.mark.parametrize(("rows", "panels"), [(8, 1), (30, 2)])
def test_a_few_samples_get_no_tsne(made_up, rows, panels):
    view = made_up(rows=rows)
    view.maps = [view.maps[0], replace(view.maps[1], name="tsne")]
    figure = draw("maps_by_cluster", view)
    assert len(figure.axes) == panels and ("not drawn" in words_in(figure)) == (panels == 1)


def test_an_empty_panel_says_why(made_up):
    view = made_up(k=1)
    shapes = replace(view.description.shapes, elongation=np.array([np.nan]))
    view.description = replace(view.description, silhouette=np.full(60, np.nan), shapes=shapes)
    assert {"None flagged", "one cluster"} <= set(labels_in(draw("stability", view)))
    assert "not measured" in labels_in(draw("shapes", view))


def test_each_bar_spans_the_middle_of_its_own_clusters_silhouettes(made_up):
    view, values = made_up(), np.random.default_rng(1).uniform(size=60)
    values[view.selected.labels == 2] = np.nan
    view.description = replace(view.description, silhouette=values)
    ax = draw("stability", view).axes[2]
    medians, *bars, _ = ax.lines
    for bar, median, cluster in zip(bars, medians.get_xdata(), (1, 3), strict=True):
        low, middle, high = np.percentile(values[view.selected.labels == cluster], [10, 50, 90])
        np.testing.assert_allclose(bar.get_xydata(), [[low, cluster], [high, cluster]])
        assert to_hex(bar.get_color()) == view.clusters.colours[cluster - 1]
        assert median == pytest.approx(middle)
    assert [(text.get_text(), text.get_position()[1]) for text in ax.texts] == [("untested", 2)]


def test_white_lines_part_the_clusters_also_where_columns_are_means(made_up):
    _, body, _ = draw("heatmap_kmeans", made_up(rows=1200)).axes
    lines = [line[0, 0] for line in body.collections[1].get_segments()]
    assert np.divide(lines, body.get_xlim()[1]) == pytest.approx([1 / 3, 2 / 3])


def test_the_chart_of_k_marks_the_reported_fits_own_silhouette(made_up):
    view = made_up()
    view.k_search = replace(
        view.k_search, trials=[replace(view.k_search.trials[0], silhouette=0.2)]
    )
    quick, reported = draw("wcss", view).axes[1].lines[:2]
    assert (quick.get_xydata().tolist(), reported.get_xydata().tolist()) == ([[3, 0.2]], [[3, 0.5]])


def test_kmeans_is_not_called_reported_when_another_partition_is(made_up):
    name, view = "wcss", made_up()
    assert "other clusters" not in words_in(draw(name, view))
    view = made_up(clusterings=replace(view.clusterings, used="single"))
    words = words_in(draw(name, view))
    assert "reported" not in words and "other clusters: Single linkage, k = 3" in words


def test_the_picture_of_a_gap_says_when_it_leaves_observations_out(made_up):
    assert "Drawn" not in words_in(draw("verdict", made_up()))
    assert "Drawn: 4,000 of the 4,100" in words_in(draw("verdict", made_up(rows=4100)))


def test_a_heatmap_is_ordered_by_the_recommended_clusters_even_if_they_are_not_kmeans(made_up):
    view = made_up()
    advice = replace(view.clusterings.recommendation, partition="single")
    view.clusterings = replace(view.clusterings, recommendation=advice)
    strips = draw("heatmap_kmeans", view).axes[0].images[0].get_array()
    assert (strips[0] == view.clusters.paint(np.argsort(view.selected.labels))).all()


@pytest.mark.parametrize(("name", "count"), [("heatmap_raw", "250"), ("heatmap_tree", "1,000")])
def test_a_heatmap_counts_the_variables_that_it_shows(made_up, name, count):
    figure = draw(name, made_up(rows=100, columns=1200))
    assert f"{count} of the 1,200 variables analysed" in words_in(figure)
    assert any(len(mesh.get_array()) == 250 for mesh in figure.findobj(QuadMesh))


@pytest.mark.parametrize("rows", [12, 150], ids=["all named", "too many to name"])
@pytest.mark.parametrize("width_mm", [85, 183])
def test_doubtful_samples_are_marked_and_named_even_if_they_were_not_analysed(
    made_up, rows, width_mm
):
    view = made_up(rows=rows - 1, columns=60, settings=Figures(width_mm=width_mm))
    values = np.random.default_rng(0).poisson(np.geomspace(1, 500, 60), (rows, 60)).astype(float)
    values[0, 5:] = np.nan
    ids = ["failed", *view.prepared.ids]
    view.quality = measure_quality(replace(view.table, ids=ids, values=values))
    view.prepared = replace(view.prepared, rows=np.arange(1, rows))

    measures, pairs = draw("quality", view), draw("correlations", view)
    assert measures.axes[1].lines[0].get_xydata().tolist() == [[0.5, view.quality.detected[0]]]
    last = pairs.axes[1].collections[0].get_array()[-1]
    np.testing.assert_array_equal(np.sort(last), np.sort(view.quality.correlations[0]))
    assert "Doubtful: failed." in labels_in(measures)
    for figure in (measures, pairs):
        assert "Over all 60 variables" in words_in(figure)
        assert {"failed", "(not analysed)"} <= set(labels_in(figure))
        assert not text_faults(figure)


def test_the_picture_of_a_gap_does_not_take_credit_for_the_test_of_overlap(made_up):
    view = made_up()
    view.verdict = replace(view.verdict, verdict="overlapping groups", gap_p=0.4, overlap_p=0.01)
    words = words_in(draw("verdict", view))
    assert "test for a gap (p = 0.4)" in words and "groups (p = 0.01) is not drawn" in words


def test_the_tree_stands_over_the_described_clusters_and_lends_its_cut_no_colour(made_up):
    kinds = Annotation("kind", np.arange(60) % 2, ["ant", "bee"])
    view = made_up(annotations=[kinds])
    figure, order = draw("dendrogram", view), view.trees[0].order
    cut, clusters, kind = figure.axes[1].images[0].get_array()
    assert (clusters == view.clusters.paint(order)).all()
    assert (kind == view.annotation_colours()[0].paint(order)).all()
    changes = np.diff(view.cuts_of(view.trees[0])[0].labels[order]) != 0
    assert (np.diff(cut, axis=0).any(axis=1) == changes).all()
    assert not {*map(tuple, cut.tolist())} & {*map(tuple, clusters.tolist())}
    assert [list(each) for each in legends_in(figure)] == [["1", "2", "3"], ["ant", "bee"]]


def test_the_elbow_is_on_a_plain_axis_that_stops_soon_after_it(made_up):
    view = made_up()
    trials = [replace(view.k_search.trials[0], k=k) for k in (2, 3, 4, 8, 30, 60)]
    view.k_search = replace(view.k_search, trials=trials)
    figure = draw("wcss", view)
    assert figure.axes[0].get_xscale() == "linear" and figure.axes[0].get_xlim()[1] < 10
    assert "go on to k = 60" in words_in(figure)


@pytest.mark.parametrize("width_mm", [85, 183])
@pytest.mark.parametrize("name", ["agreement", "associations"])
def test_every_cell_of_a_large_grid_has_its_number(made_up, name, width_mm):
    kinds = [
        Annotation(f"a long name for kind {n}", np.arange(60) % 2, ["a", "b"]) for n in range(30)
    ]
    names = ["kmeans", "single", *(each.name for each in kinds)]
    pairs = [Agreement(a, b, 0.5, -0.12) for n, a in enumerate(names) for b in names[:n]]
    view = made_up(
        annotations=kinds, agreement=Agreements(pairs, []), settings=Figures(width_mm=width_mm)
    )
    links = view.associations.tests
    links += [replace(link, target=f"PC{n + 1}") for link in links for n in range(5)]
    figure = draw(name, view)
    assert len(figure.axes[0].texts) == figure.axes[0].collections[0].get_array().size > 40
    assert not text_faults(figure)


def test_no_number_hides_a_small_cluster(made_up):
    view = made_up(rows=400, k=40, spread=0.3)
    ax = draw("overview", view).axes[0]
    places = ax.transData.transform(view.main_map.points)
    hidden = np.zeros(400, bool)
    for text in ax.texts:
        offsets = places - ax.transData.transform(text.get_position())
        hidden |= np.linalg.norm(offsets, axis=1) < text.get_window_extent().size.max() / 2
    assert len(ax.texts) > 35 and np.bincount(view.selected.labels, hidden).max() <= 2
