"""Figures are ordinary matplotlib objects, and their files are the same wherever they are made."""

import io
import pickle
import subprocess
import sys
from contextlib import nullcontext
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends import _backend_pdf_ps
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font, LoadFlags
from PIL import Image
from scipy.ndimage import uniform_filter

from clustory.figures import style
from clustory.figures.catalogue import FIGURES, figures_for
from clustory.figures.drawing import draw, save
from clustory.records.assessment import Assigned
from clustory.records.data import Annotation
from clustory.settings import Dataset
from figures.inspecting import labels_in, text_faults

AWKWARD = ["$\\notlatex{$", "_hidden", "<b> & flat"]


def files(figure, folder):
    paths = [folder / f"a.{kind}" for kind in ("png", "pdf", "svg")]
    save(figure, paths)
    return [path.read_bytes() for path in paths]


@pytest.mark.parametrize("name, rows", [("heatmap_tree", 60), ("overview", 4000)])
def test_the_png_is_matplotlibs_own_but_for_a_pixels_shift(made_up, tmp_path, name, rows):
    figure = draw(name, made_up(rows=rows))
    ours = Image.open(io.BytesIO(files(figure, tmp_path)[0]))
    theirs = Image.open(io.BytesIO(figure._repr_png_()[0]))
    assert ours.size == theirs.size and ours.info["dpi"] == theirs.info["dpi"]
    ours, theirs = np.asarray(ours, int), np.asarray(theirs, int)
    assert (ours == theirs).mean() > 0.97
    # A letter between two pixels is spread over both, so compare the ink in small squares.
    assert np.abs(uniform_filter(ours - theirs, (9, 9, 1))).max() < 50


@pytest.mark.parametrize("name", ["heatmap_tree", "wcss"])
def test_remembered_layouts_change_no_file(made_up, tmp_path, monkeypatch, name):
    remembered = [files(draw(name, made_up()), tmp_path)[0::2] for _ in range(2)]
    monkeypatch.setattr(style, "remembering", nullcontext)
    assert remembered == [files(draw(name, made_up()), tmp_path)[0::2]] * 2


def test_a_cut_font_keeps_each_outline():
    file = findfont(FontProperties(family=[style.BUNDLED_FONT]))
    whole = get_font(file)
    wanted = {whole.get_char_index(ord(letter)) for letter in "aé−Ж"}
    with style.styled(), _backend_pdf_ps.get_glyphs_subset(file, wanted) as cut:
        part = FT2Font(_backend_pdf_ps.font_as_file(cut.font))
    for glyph in wanted:
        whole.load_glyph(glyph, LoadFlags.NO_SCALE)
        part.load_glyph(cut.glyph_index_map[glyph], LoadFlags.NO_SCALE)
        assert len(part.get_path()[0]) and np.array_equal(part.get_path()[0], whole.get_path()[0])


def test_every_figure_has_a_caption_in_two_parts():
    assert all(all(figure.caption()) for figure in FIGURES.values())


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ({"assign": "b.csv"}, "assigned"),
        ({"distance": "cosine"}, "distances"),
        ({"remove": "a"}, "removal"),
    ],
)
def test_some_figures_come_only_with_their_setting(setting, name):
    usual = set(figures_for(Dataset(path="a.csv")))
    assert set(figures_for(Dataset(path="a.csv", **setting))) ^ usual == {FIGURES[name]}


def test_the_callers_settings_neither_change_nor_matter(made_up, tmp_path):
    usual = files(draw("scree", made_up()), tmp_path)
    theirs = {"font.size": 30, "text.usetex": True, "savefig.bbox": "tight", "pdf.fonttype": 3}
    with matplotlib.rc_context(theirs):
        before = dict(matplotlib.rcParams.copy())
        assert files(draw("scree", made_up()), tmp_path) == usual
        assert dict(matplotlib.rcParams.copy()) == before


def test_drawing_needs_no_pyplot_and_the_catalogue_no_matplotlib(made_up):
    records = {name: each for name, each in vars(made_up()).items() if name != "_fetch"}
    script = """
import io, pickle, sys
import clustory.figures.catalogue, clustory.figures.view
assert "matplotlib" not in sys.modules
from clustory.figures.drawing import draw
records = pickle.load(sys.stdin.buffer)
draw("biplot", clustory.figures.view.View(records.get, records["settings"])).savefig(io.BytesIO())
assert "matplotlib.pyplot" not in sys.modules
"""
    path = f"import sys; sys.path[:] = {sys.path!r}"
    subprocess.run([sys.executable, "-c", path + script], input=pickle.dumps(records), check=True)


def test_a_restyled_figure_is_saved_and_shown_as_restyled(made_up):
    figure = draw("pca_scores", made_up())
    figure.axes[0].set_title("My own title", loc="left")
    figure.axes[0].set(xscale="symlog", ylabel=r"$\alpha$")
    figure.savefig(svg := io.StringIO(), format="svg")
    shown = "".join(ElementTree.fromstring(svg.getvalue()).itertext())
    assert "My own title" in shown and "α" in shown and "$" not in shown
    assert Image.open(io.BytesIO(figure._repr_png_()[0])).width == int(183 / 25.4 * 200)


def test_users_text_stays_editable_text(made_up, tmp_path):
    view = made_up(annotations=[Annotation("$a$", np.arange(60) % 3, AWKWARD)], name="${}$")
    _, pdf, svg = files(draw("heatmap_tree", view), tmp_path)
    assert {*AWKWARD, "$a$", "$r0$", "$v0$"} <= set(ElementTree.fromstring(svg).itertext())
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("fonts", "used"), [(["STIXGeneral"], b"STIX"), (["Absent"], b"LastResort")]
)
def test_other_scripts_use_a_font_that_has_them_or_else_boxes(
    made_up, tmp_path, monkeypatch, caplog, fonts, used
):
    monkeypatch.setattr(style, "OTHER_SCRIPTS", fonts)
    _, pdf, svg = files(draw("dendrogram", made_up(rows=6, name="の{}")), tmp_path)
    assert used in pdf and "のr0" in svg.decode() and not caplog.records


@pytest.mark.parametrize("rows", [40, 4000], ids=["as shapes", "as pixels"])
def test_points_land_where_their_values_say_on_one_scale(made_up, rows):
    view = made_up(rows=rows, k=2, spread=0.001)
    figure = draw("assigned", _with_no_new_rows(view))
    ax, picture = figure.axes[0], np.asarray(Image.open(io.BytesIO(figure._repr_png_()[0])))
    places = ax.transData.transform(view.pca.scores[:2, :2]).round().astype(int)
    (blue, orange) = picture[len(picture) - places[:, 1], places[:, 0], :3].astype(int)
    assert blue[2] - blue[0] > 50 and orange[0] - orange[2] > 50
    across, up = np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert across == pytest.approx(up)


def _with_no_new_rows(view):
    view.assigned = Assigned(["empty"], np.array([0]), view.pca.scores[:1] * np.nan, [])
    return view


@pytest.mark.parametrize("font", ["DejaVu Sans", "DejaVu Sans Mono", "DejaVu Serif", "STIXGeneral"])
def test_cluster_numbers_never_overlap_in_any_font(made_up, monkeypatch, font):
    monkeypatch.setattr(style, "PREFERRED_FONTS", [font])
    figure = draw("maps_by_cluster", made_up(rows=1200, k=60))
    assert len(figure.axes[0].texts) > 20 and not text_faults(figure)
    assert "PCA" in labels_in(figure)
