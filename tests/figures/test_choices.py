"""The `figures` settings."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from pydantic import ValidationError

from clustory.errors import UserError
from clustory.figures.drawing import draw
from clustory.records.data import Annotation
from clustory.settings.figures import Figures
from figures.inspecting import labels_in, legends_in, words_in

ANNOTATIONS = [
    Annotation("dose", np.arange(300) % 2, ["control", "treated"]),
    Annotation("plate", np.arange(300) % 10, list("1bcdefghij")),
    Annotation("age", np.arange(300.0)),
]


@pytest.fixture
def view_with(made_up):
    def make(**settings):
        return made_up(300, 80, annotations=ANNOTATIONS, settings=Figures(**settings))

    return make


def test_scores_take_a_colour_a_shape_and_components(view_with):
    chosen = {"colour": "Cluster", "shape": "dose", "components": [3, 1]}
    view = view_with(pca_scores=chosen, colours={"cluster 2": "teal"})
    figure = draw("pca_scores", view)
    (ax,) = figure.axes
    assert ax.get_xlabel().startswith("PC3") and ax.get_ylabel().startswith("PC1")
    control, treated = ax.collections[:2]
    assert len(control.get_paths()[0]) != len(treated.get_paths()[0])
    teal = [to_hex(face) == "#008080" for face in treated.get_facecolors()]
    wanted = (ANNOTATIONS[0].values == 1) & (view.selected.labels == 2)
    assert sorted(treated.get_offsets()[teal].tolist()) == sorted(
        view.pca.scores[wanted][:, [2, 0]].tolist()
    )
    assert {"dose", "control", "treated"} <= set(labels_in(figure))


def test_scores_can_be_coloured_by_numbers(view_with):
    figure = draw("pca_scores", view_with(pca_scores={"colour": "age"}))
    assert sorted(figure.axes[0].collections[0].get_array()) == list(range(300))
    assert {"age", "299"} <= set(labels_in(figure))


def test_own_colours_reach_figures_and_page_and_nothing_else_gets_them(view_with):
    view = view_with(colours={"treated": "#0072B2", 1: "#111", 3: "#123456"})
    clusters, dose, plate = legends_in(draw("heatmap_tree", view))
    assert (dose["treated"], plate["1"], clusters["3"]) == ("#0072b2", "#111111", "#123456")
    assert len({*clusters.values(), *dose.values(), *plate.values()}) == 15
    assert "#0072b2" in view.annotation_colours()[0].colours


def test_a_heatmap_shows_the_chosen_variables_by_name_and_only_the_chosen_tracks(view_with):
    names = [f"v{n}" for n in range(75, 5, -1)]
    view = view_with(heatmap={"variables": names, "tracks": "dose"})
    figure = draw("heatmap_tree", view)
    _, tracks, body, _ = figure.axes
    assert [label.get_text() for label in body.get_yticklabels()] == names
    assert (body.collections[0].get_array() == view.prepared.matrix[:, 75:5:-1].T).all()
    assert [label.get_text() for label in tracks.get_yticklabels()] == ["dose"]
    assert "70 of the 80 variables" in words_in(figure)
    assert not draw("heatmap_kmeans", view_with(heatmap={"tracks": []})).legends


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("overview", {"colours": {"treatd": "red"}}, "colours names 'treatd'.*mean 'treated'"),
        ("overview", {"colours": {"cluster 4": "red"}}, "no such cluster"),
        ("pca_scores", {"pca_scores": {"colour": "zzz"}}, "colour names 'zzz'.*Choose from.*dose"),
        ("pca_scores", {"pca_scores": {"shape": "age"}}, "'age' holds numbers"),
        ("pca_scores", {"pca_scores": {"shape": "plate"}}, "up to 8 levels"),
        ("pca_scores", {"pca_scores": {"components": [1, 11]}}, "only 10 components"),
        ("heatmap_tree", {"heatmap": {"variables": ["v1", "v800"]}}, "'v800'.*no such variable"),
        ("heatmap_kmeans", {"heatmap": {"tracks": ["does"]}}, "tracks names 'does'.*mean 'dose'"),
    ],
)
def test_what_does_not_exist_is_named(view_with, name, settings, message):
    with pytest.raises(UserError, match=message):
        draw(name, view_with(**settings))


@pytest.mark.parametrize(
    "settings",
    [
        {"width_mm": 8.5},
        {"formats": "gif"},
        {"colours": {"a": "reddish"}},
        {"colours": {"a": None}},  # as YAML reads an unquoted #d55e00
        {"pca_scores": {"components": [2, 2]}},
        {"pca_scores": {"components": [0, 1]}},
        {"heatmap": {"variables": []}},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        Figures(**settings)


def test_the_coarse_and_fine_levels_get_tracks_and_can_be_chosen(view_with):
    view = view_with(pca_scores={"colour": "fine", "shape": "coarse"})
    fine = replace(view.selected, name="unreported", labels=np.arange(300) % 6 + 1)
    view.clusterings = replace(view.clusterings, fine=fine)
    tracks = draw("heatmap_kmeans", view).axes[0].get_yticklabels()
    assert [each.get_text() for each in tracks[:3]] == ["Cluster", "Fine, k = 6", "dose"]
    assert {"Fine, k = 6", "Coarse, k = 3"} <= set(labels_in(draw("pca_scores", view)))
