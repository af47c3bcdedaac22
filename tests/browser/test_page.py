"""The page apart from its map. Every test starts from a freshly loaded page."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from browser.reader import IDS, PHONE, boxes, settle, texts
from clustory.records.data import Annotation
from clustory.report.index import write_index

COPY = """(selector) => {
    getSelection().selectAllChildren(document.querySelector(selector));
    return getSelection().toString();
}"""
TEXT_BOXES = """(selector) => [...document.querySelectorAll(selector)].map((each) => {
    const range = new Range();
    range.selectNodeContents(each);
    const {left, top, right, bottom} = range.getBoundingClientRect();
    return [left, top, right, bottom];
})"""


def printed_text(page, *options):
    if not (pdftotext := shutil.which("pdftotext")):
        pytest.skip("pdftotext is not on PATH")
    command = [pdftotext, *options, "-", "-"]
    done = subprocess.run(command, input=page.pdf(), capture_output=True, check=True)
    return " ".join(done.stdout.decode().split())


def test_tables_sort_by_number_with_the_missing_last(visit, report):
    page = visit(report)
    page.add_style_tag(content=".scroll { max-height: 5rem }")
    box = page.locator(".scroll:has(#table-clusters)")
    for order in ["312", "132"]:
        assert box.evaluate("box => (box.scrollTop = 30, box.scrollTop)") == 30
        box.locator("th button:text('Stability')").dispatch_event("click")
        assert box.evaluate("box => box.scrollTop") == 0
        assert texts(page, "#table-clusters .chip") == list(order)


def test_without_javascript_and_in_print_the_map_is_a_picture(visit, report):
    plain, printed = visit(report, java_script_enabled=False), visit(report)
    assert printed.is_hidden("#static-map img")
    for page in printed, plain:
        page.emulate_media(media="print")
        assert page.is_visible("#static-map img") and page.is_hidden("#explorer")
        assert page.locator("figure img:visible").count() == page.locator("figure").count() > 10
    assert "Cohen's d" in printed_text(plain)


def test_print_holds_the_closed_tables_and_says_what_it_cuts(visit, saved, made_up):
    results = made_up(rows=1203)
    results.description.outlier[1200] = True
    page = visit(saved(results))
    opened = page.locator("details[open]").count()
    text = printed_text(page)
    assert "r1200" in text.partition("1 observation to look at")[2]
    assert "Cohen's d" in text and text.count("and 68 more, not printed") == 3
    assert page.locator("details[open]").count() == opened


@pytest.mark.parametrize("levels", [8, 24])
def test_a_table_of_many_levels_fits_the_printed_page(visit, saved, made_up, levels):
    names = [f"{'a_rather_long_' * 4}level_{number}" for number in range(levels)]
    results = made_up(rows=240, annotations=[Annotation("kind", np.arange(240) % levels, names)])
    page = visit(saved(results), viewport={"width": 672, "height": 900})  # A4, without margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 672
    # Columns can get other widths on paper than in a window.
    printed = (
        printed_text(page, "-layout").partition("Counts by kind")[2].partition("its restarts")[0]
    )
    counts = [cell for cell in texts(page, "#table-counts-1 td.number") if cell != "·"]
    assert printed.split().count("10") >= counts.count("10") == 24


def test_a_figure_enlarges_whole_by_keyboard_and_escape_closes_it(
    visit_in_each, page_of, results, tmp_path
):
    (tmp_path / "report.html").write_text(page_of(results, size=(1400, 3000)), encoding="utf-8")
    page = visit_in_each(tmp_path / "report.html")
    page.evaluate("() => document.querySelector('#figure-scree button').focus()")
    page.keyboard.press("Enter")
    ((left, top, right, bottom),) = boxes(page, "#viewer img")
    width, height = page.evaluate("() => [innerWidth, innerHeight]")
    assert min(left, top) >= 0 and right <= width and 0.9 * height < bottom <= height
    page.click("#viewer [aria-pressed]")
    assert boxes(page, "#viewer img")[0, 3] > 2 * height
    page.keyboard.press("Escape")
    assert not page.is_visible("#viewer")
    assert page.evaluate("() => document.activeElement.closest('figure').id") == "figure-scree"


def test_zoom_keeps_the_tapped_place_and_back_closes_the_viewer(visit, page_of, results, tmp_path):
    (tmp_path / "report.html").write_text(page_of(results, size=(600, 600)), encoding="utf-8")
    page = visit(tmp_path / "report.html")
    for width, height in (2000, 1200), (360, 740):
        page.set_viewport_size({"width": width, "height": height})
        page.click("#figure-scree button")
        corners = boxes(page, "#viewer img").reshape(2, 2)
        side = np.ptp(corners, axis=0).min()
        tap = corners.mean(axis=0) + [0.05 * side, 0] * np.array(1 if width > height else 7)
        page.mouse.click(*tap)
        zoomed = boxes(page, "#viewer img").reshape(2, 2)
        factor = np.ptp(zoomed[:, 0]) / side
        assert factor > 1.99
        offset = (tap - corners.mean(axis=0)) * factor
        assert zoomed.mean(axis=0) + offset == pytest.approx(tap, abs=10)
        page.go_back()
        page.wait_for_selector("#viewer", state="hidden")
    page.click("#figure-scree button")
    page.keyboard.press("Escape")
    page.wait_for_function("() => history.state === null")


def test_long_headings_of_counts_are_whole(visit_in_each, saved, made_up):
    names = [f"{'the same long beginning, ' * 3}then {number}" for number in range(12)]
    results = made_up(rows=240, annotations=[Annotation("kind", np.arange(240) % 12, names)])
    page = visit_in_each(saved(results))
    text = np.array(page.evaluate(TEXT_BOXES, "#table-counts-1 .level"))
    cells = boxes(page, "#table-counts-1 th.number")
    assert (text[:, :2] >= cells[:, :2] - 1).all() and (text[:, 2:] <= cells[:, 2:] + 1).all()


def test_members_and_references_can_be_copied_as_text(visit_in_each, report):
    page = visit_in_each(report)
    page.click("#members > summary")
    page.click("#members details:nth-of-type(2) summary")
    assert page.evaluate(COPY, "#members details[open] .names").split() == IDS[1::3]
    references = page.evaluate(COPY, ".references").strip().splitlines()
    assert len(references) > 3
    assert [line.split()[0] for line in references] == [
        f"[{n + 1}]" for n in range(len(references))
    ]


def test_links_show_only_where_they_lead_somewhere(visit, page_of, results, tmp_path):
    report = tmp_path / "report.html"
    report.write_text(page_of(results, parent="whole"), encoding="utf-8")
    folder = tmp_path / "é & co" / "my"
    (folder / "figures").mkdir(parents=True)
    shutil.copy(report, folder)
    Image.new("RGB", (4, 4)).save(folder / "figures/overview.png")
    found = {"verdict": "distinct groups", "observations": 12, "k": 3, "title": "k-means"}
    (folder / "verdict.json").write_text(json.dumps(found))
    write_index(folder.parent, ["my"])

    def links(page):
        shown = page.locator("a:visible:not([href^='#'])").all()
        return [link.get_attribute("href") for link in shown]

    mailed = visit(report)
    assert links(mailed) == [] and "come from whole" in mailed.inner_text("#relatives")
    in_place = ["tables/my_results.xlsx", "../whole/report.html"]
    assert links(visit(folder / "report.html")) == in_place
    page = visit(folder.parent / "index.html")
    page.click("h2 a")
    page.wait_for_selector("#plot[data-ready]")
    page.click("nav a:text('Methods')")
    assert links(page) == ["../index.html", *in_place]
    page.click("#to-index")
    assert page.inner_text("h1") == "1 dataset"


def test_a_phone_says_where_there_are_more_columns(visit, saved, made_up):
    page = visit(saved(made_up(name="long" * 40 + "{}")), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    table = page.locator(".table:has(#table-clusters)")
    cues = table.locator(".cue span:visible")
    assert cues.all_inner_texts() == ["More columns →"]
    table.locator(".scroll").evaluate("box => box.scrollTo(box.scrollWidth, 0)")
    settle(page)
    assert cues.all_inner_texts() == ["← More columns"]
    left, _, right, _ = boxes(page, "#table-clusters td")[0]
    assert 0 < left < right < 180
    page.set_viewport_size({"width": 1300, "height": 900})
    settle(page)
    assert cues.count() == 0
