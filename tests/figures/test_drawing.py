"""Figures are ordinary matplotlib objects, and their files are the same wherever they are made."""

import io
import pickle
import re
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from PIL import Image

from clustory.figures import fonts
from clustory.figures.catalogue import FIGURES, figure_names
from clustory.figures.drawing import draw, save
from clustory.figures.small_fonts import small_fonts
from clustory.records.assessment import Assigned
from clustory.records.data import Annotation
from clustory.settings import Dataset
from figures.inspecting import labels_in, text_faults

AWKWARD = ["$\\notlatex{$", "_hidden", "<b> & flat"]


def files(figure, folder):
    paths = [folder / f"a.{kind}" for kind in ("png", "pdf", "svg")]
    save(figure, paths)
    return [path.read_bytes() for path in paths]


def fonts_in(pdf):
    """The fonts that the pages use, those that are embedded, and how each is encoded."""
    inflate = zlib.decompressobj
    streams = re.findall(rb"FlateDecode[^>]*>>\nstream\n(.*?)endstream", pdf, re.S)
    pages = b"".join(inflate().decompress(each) for each in streams)
    used = set(re.findall(rb"/(F[\d.]+) [\d.]+ Tf", pages))
    listed = set(re.findall(rb"/(F[\d.]+) \d+ 0 R", pdf))
    codes = re.findall(rb"\((\0?[A-Za-z])\)", pages)  # matplotlib places each letter on its own
    bytes_per_letter = set(map(len, codes))
    return used, listed, bytes_per_letter


@pytest.mark.parametrize(("fonttype", "width", "subtype"), [(3, 1, b"/Type3"), (42, 2, b"/Type0")])
def test_pages_of_one_pdf_are_written_for_the_fonts_that_it_embeds(
    made_up, tmp_path, fonttype, width, subtype
):
    with matplotlib.rc_context({"pdf.fonttype": fonttype}), PdfPages(tmp_path / "a.pdf") as pages:
        for name in ("scree", "heatmap_tree", "agreement"):
            pages.savefig(draw(name, made_up()))
    pdf = (tmp_path / "a.pdf").read_bytes()
    used, listed, bytes_per_letter = fonts_in(pdf)
    assert b"/Count 3" in pdf and used and used <= listed
    assert bytes_per_letter == {width} and set(re.findall(rb"/Type[03]", pdf)) == {subtype}


@pytest.mark.parametrize("kind", ["png", "jpg", "tiff", "webp"])
@pytest.mark.parametrize("options", [{}, {"dpi": 100}, {"bbox_inches": "tight"}])
def test_plain_savefig_gives_the_picture_of_our_file(made_up, tmp_path, kind, options):
    figure = draw("crosstab", made_up())
    save(figure, [tmp_path / "ours.png"])
    figure.savefig(tmp_path / f"theirs.{kind}", **options)

    def thumbnail(name):
        grey = Image.open(tmp_path / name).convert("L")
        inked = grey.crop(grey.point(lambda shade: shade < 200).getbbox())
        return np.asarray(inked.resize((30, 30)), float)

    assert np.abs(thumbnail("ours.png") - thumbnail(f"theirs.{kind}")).mean() < 3


@pytest.mark.parametrize(
    ("kind", "end"), [("pdf", b"%%EOF"), ("eps", b"showpage"), ("svg", b"</svg>")]
)
def test_plain_savefig_writes_whole_vector_files(made_up, kind, end):
    draw("agreement", made_up()).savefig(file := io.BytesIO(), format=kind)
    assert file.getvalue().rstrip().endswith(end)


def test_threads_get_the_same_files_and_leave_the_settings_alone(made_up, tmp_path):
    def made(job):
        (folder := tmp_path / str(job)).mkdir()
        return files(draw(["scree", "agreement"][job % 2], made_up()), folder)

    alone = [made(0), made(1)]
    with matplotlib.rc_context({"font.size": 30}), ThreadPoolExecutor(2) as pool:
        before = dict(matplotlib.rcParams.copy())
        assert list(pool.map(made, range(2, 8))) == alone * 3
        assert dict(matplotlib.rcParams.copy()) == before


def test_small_fonts_change_neither_the_picture_nor_the_figure(made_up):
    figure = draw("heatmap_tree", made_up(name="ñ{}"))
    whole = np.asarray(Image.open(io.BytesIO(figure._repr_png_()[0])), float)
    with small_fonts(figure):
        cut = {
            text.get_text() for text in figure.findobj(Text) if text.get_fontproperties().get_file()
        }
        small = np.asarray(Image.open(io.BytesIO(figure._repr_png_()[0])), float)
    assert "Cluster" in cut and "ñv0" not in cut and np.abs(whole - small).mean() < 0.05
    assert not any(text.get_fontproperties().get_file() for text in figure.findobj(Text))


def test_a_large_heatmap_is_light_in_every_format(made_up, tmp_path):
    figure = draw("heatmap_scaled", made_up(rows=5000, columns=400))
    assert max(map(len, files(figure, tmp_path))) < 700_000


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
    usual = set(figure_names(Dataset(path="a.csv")))
    assert set(figure_names(Dataset(path="a.csv", **setting))) ^ usual == {name}


def test_the_callers_settings_neither_change_nor_matter(made_up, tmp_path):
    usual = files(draw("scree", made_up()), tmp_path)
    theirs = {"font.size": 30, "text.usetex": True, "savefig.bbox": "tight", "pdf.fonttype": 3}
    with matplotlib.rc_context(theirs):
        before = dict(matplotlib.rcParams.copy())
        assert files(draw("scree", made_up()), tmp_path) == usual
        assert dict(matplotlib.rcParams.copy()) == before


def test_drawing_leaves_pyplot_alone_and_the_catalogue_needs_no_matplotlib(made_up, monkeypatch):
    records = {name: each for name, each in vars(made_up()).items() if name != "_fetch"}
    script = """
import io, pickle, sys
import clustory.figures.catalogue, clustory.figures.view
assert all(entry.caption() for entry in clustory.figures.catalogue.FIGURES.values())
assert "matplotlib" not in sys.modules
import matplotlib
settings = dict(matplotlib.rcParams.copy()) | {"backend": None}
from clustory.figures.drawing import draw
records = pickle.load(sys.stdin.buffer)
view = clustory.figures.view.View(records.get, records["settings"])
for name in ("biplot", "agreement", "verdict", "stability"):
    draw(name, view).savefig(io.BytesIO())
import matplotlib.pyplot
assert not matplotlib.pyplot.get_fignums() and matplotlib.get_backend(auto_select=False) is None
assert dict(matplotlib.rcParams.copy()) | {"backend": None} == settings
"""
    path = f"import sys; sys.path[:] = {sys.path!r}"
    monkeypatch.delenv("MPLBACKEND", raising=False)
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
    ("installed", "used"), [(["cmr10", "STIXGeneral"], b"STIX"), (["cmr10"], b"LastResort")]
)
def test_other_scripts_use_a_font_that_has_them_or_say_what_to_install(
    made_up, tmp_path, monkeypatch, caplog, installed, used
):
    faces = [font for font in fontManager.ttflist if font.name in installed]  # matplotlib's own
    monkeypatch.setattr(fonts, "installed_fonts", lambda: faces)
    figure = draw("dendrogram", made_up(rows=6, name="の{}"))
    _, pdf, svg = files(figure, tmp_path)
    assert used in pdf and "のr0" in svg.decode()
    for said in (" ".join(figure.written.split()), caplog.text):
        assert ("hiragana letter no" in said and "Noto Sans CJK" in said) == (used != b"STIX")
    assert fonts.font_families() == ["DejaVu Sans"]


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
    scores, shares = view.pca.scores[:1] * np.nan, np.full(2, 0.5)
    view.assigned = Assigned(["empty"], np.array([0]), np.zeros(1), scores, shares, [])
    return view


@pytest.mark.parametrize("font", ["DejaVu Sans", "DejaVu Sans Mono", "DejaVu Serif", "STIXGeneral"])
def test_cluster_numbers_never_overlap_in_any_font(made_up, monkeypatch, font):
    monkeypatch.setattr(fonts, "PREFERRED_FONTS", [font])
    figure = draw("maps_by_cluster", made_up(rows=1200, k=60))
    assert len(figure.axes[0].texts) > 20 and not text_faults(figure)
    assert "PCA" in labels_in(figure)
