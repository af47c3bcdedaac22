"""A new figure takes one function and one line of the catalogue."""

import sys
from typing import get_args

import pytest
from PIL import Image

import clustory
from clustory.figures import plots
from clustory.figures.catalogue import FIGURES, Entry, Section

PLOT = '''
from clustory.figures.layout import panels

def sizes(figure, view):
    """The clusters' sizes.

    Each bar counts
    a cluster's members.

    Size is not importance.
    """
    with panels(figure, 2) as (ax,):
        ax.bar(view.clusters.names, view.description.shapes.size)
'''


@pytest.fixture
def add_figure(tmp_path, monkeypatch):
    (tmp_path / "my_plots.py").write_text(PLOT)
    monkeypatch.setattr(plots, "__path__", [*plots.__path__, str(tmp_path)])

    def add(section):
        monkeypatch.setitem(FIGURES, "sizes", Entry("sizes", "my_plots", "My sizes", section))

    yield add
    sys.modules.pop("clustory.figures.plots.my_plots", None)


def test_it_is_saved_and_reaches_the_page_with_its_caption(add_figure, blobs, tmp_path):
    add_figure("Clusters")
    points, _ = blobs(24, 3, 2, apart=8)
    clustory.analyse(points, k=2, embeddings=[]).save(tmp_path / "out")
    assert (tmp_path / "out/figures/sizes.pdf").exists()
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    shown = page.partition('id="figure-sizes"')[2].partition("</figure>")[0]
    assert "My sizes" in shown and "Each bar counts a cluster" in shown
    assert "Size is not importance." in shown


@pytest.mark.parametrize("section", get_args(Section))
def test_every_section_shows_it_once(add_figure, made_up, page_of, tmp_path, section):
    add_figure(section)
    for name in ("overview", "sizes"):
        Image.new("1", (9, 9)).save(tmp_path / f"{name}.png")
    assert page_of(made_up(k=1), tmp_path).count('id="figure-sizes"') == 1
