"""Every figure, and the page, for tables of awkward shapes."""

import numpy as np
import pytest

from clustory.analysis.assessment.outcomes import estimate_outcomes
from clustory.analysis.assessment.survival import estimate_survival
from clustory.figures.catalogue import FIGURES
from clustory.figures.drawing import draw, save
from clustory.records.assessment import Assigned
from clustory.records.data import Annotation, Annotations, FollowUp
from clustory.settings.figures import Figures
from figures.inspecting import bundled_fonts_only, text_faults, words_in  # noqa: F401

LONG = "a name that goes on and on, " * 5 + "{}"
LEVELS = Annotation(LONG, np.arange(3000) % 400, [LONG.format(n) for n in range(400)])
AGES = Annotation("age", np.r_[np.nan, np.arange(2999.0)])
SHAPES = {
    "two rows": {"rows": 2, "columns": 2, "k": 2},
    "one variable": {"rows": 9, "columns": 1, "k": 2},
    "names of two lines": {"rows": 12, "columns": 9, "name": "the long and winding name of {}"},
    "one cluster": {"rows": 30, "k": 1},
    "long names": {"rows": 64, "columns": 64, "k": 5, "name": LONG},
    "repeated rows": {"rows": 1600, "columns": 3, "k": 4, "spread": 0},
    "many of all": {"rows": 3000, "columns": 1200, "k": 50, "annotations": [LEVELS, AGES]},
    "more clusters than colours": {"rows": 600, "k": 150},
}
NARROW = ["one variable", "long names", "many of all"]


def add_outcomes(results):
    """An amount and a survival time, of which the last cluster has none."""
    labels, name = results.selected.labels, LONG.format("outcome")
    times = np.where((labels > 1) & (labels == labels.max()), np.nan, 1.0 + np.arange(len(labels)))
    follow_up = FollowUp(name, name, times, np.isfinite(times) & (times % 3 == 1))
    columns = [*results.annotations.columns, Annotation(name, times)]
    results.annotations = Annotations(columns, [], [], {name: {}}, follow_up)
    results.outcomes = estimate_outcomes(
        results.annotations, results.selected, results.associations
    )
    results.survival = estimate_survival(follow_up, labels)
    return results


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("shape", "width_mm"), [*((each, 183) for each in SHAPES), *((each, 85) for each in NARROW)]
)
def test_no_text_overlaps_or_runs_off(made_up, shape, width_mm):
    results = made_up(**SHAPES[shape], settings=Figures(width_mm=width_mm))
    scores = results.pca.scores[[0, 0, 1]] * [[np.nan], [1], [1e6]]
    labels, shares = np.array([0, 1, 0]), np.full(results.selected.k, 1 / results.selected.k)
    results.assigned = Assigned(["empty", "near", "far"], labels, labels * 1.0, scores, shares, [])
    add_outcomes(results)
    faults = {}
    for name in FIGURES.keys() - {"distances", "removal"}:
        figure = draw(name, results)
        assert figure.get_figwidth() * 25.4 == pytest.approx(254 if name == "summary" else width_mm)
        faults[name] = text_faults(figure)[:3]
    assert {name: found for name, found in faults.items() if found} == {}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_page_shows_no_nan(made_up, page_of, shape):
    shown = page_of(add_outcomes(made_up(**SHAPES[shape]))).partition("<script>")[0]
    assert ">nan<" not in shown and "nan%" not in shown


@pytest.mark.parametrize("formats", [["png", "pdf"], ["svg"], ["png"]])
def test_a_caption_names_a_file_that_was_written(made_up, page_of, formats):
    page = page_of(made_up(settings=Figures(formats=formats)))
    assert f"figures/scree.{formats[-1]}<" in page


def test_what_a_figure_leaves_out_is_declared_in_it(made_up):
    results = made_up(rows=50_000, columns=4, k=70)

    def words(name):
        return words_in(draw(name, results))

    assert "even sample of 40,000" in words("heatmap_tree")
    assert "Only the top of the tree" in words("dendrogram")
    assert "60 largest of 70 clusters" in words("stability")


def test_a_real_page_of_a_large_noisy_table_is_light(made_up, page_of, tmp_path):
    annotations = [Annotation(f"a{n}", np.linspace(0, 1, 15_604)) for n in range(10)]
    results = made_up(rows=15_604, columns=300, k=20, annotations=annotations, spread=5)
    for name in FIGURES.keys() - {"assigned", "distances", "removal"}:
        save(draw(name, results), [tmp_path / f"{name}.png"])
    page = page_of(results, tmp_path)
    assert len(page.encode()) < 15e6 and 'id="sample"' not in page
