"""The interactive map. Every test starts from a freshly loaded page."""

import codecs
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from browser.reader import (
    IDS,
    MARKUP,
    PHONE,
    boxes,
    bright_rows,
    colours,
    download,
    downloaded_rows,
    drag,
    lasso,
    places,
    point_at,
    settle,
    shows,
    texts,
    zoom_in,
)
from clustory.analysis.prepare.filling import drop_notes
from clustory.records.answers import Partition
from clustory.records.data import Annotation

FIRST, SECOND = [0, 3, 6, 9], [1, 4, 7, 10]
PASTE = """(text) => {
    const paste = Object.assign(new Event("paste"), {clipboardData: {getData: () => text}});
    document.getElementById("search").dispatchEvent(paste);
}"""


@pytest.fixture(scope="module")
def crowd(made_up):
    """600 rows in 6 clusters, whose points lie close together."""
    side = Annotation("side", (np.arange(600) % 6 > 0).astype(int), ["left", "right"])
    made = made_up(rows=600, columns=8, k=6, annotations=[side], spread=0.3)
    made.table = replace(made.table, values=made.table.values.copy())
    made.table.values[:, 2:] = made.table.values[:, 2:].round()  # ties
    made.table.values[::7, 2:] = np.nan
    return made


@pytest.fixture(scope="module")
def crowded(saved, crowd):
    return saved(crowd)


@pytest.fixture(scope="module")
def large(saved, made_up):
    """With ids so long that not all rows fit in the page."""
    made = made_up(rows=20_000, spread=0.2, name="x" * 250 + "{}")
    made.main_map.points[:, 0] += 30 * made.selected.labels  # cluster 1 is leftmost
    return saved(made)


def test_the_menus_change_the_map_and_the_colours(visit, report, results):
    page = visit(report)
    for drawn in results.maps[::-1]:
        page.select_option("#choose-map", label=drawn.title)
        assert shows(page, drawn.points)
        assert page.inner_text("#caution") == drawn.caution
    assert colours(page) == results.clusters.colours * 4
    seen = set()
    labels = ["Single linkage, k = 3", "<i id=typed>", "v0", "Confidence", "Neighbour recall: PCA"]
    for label in labels:
        page.select_option("#choose-colour", label=label)
        seen.add(tuple(colours(page)))
    assert len(seen) == len(labels) and page.locator("[data-level]").count() == 0


def test_the_levels_switch_the_colours_the_tooltip_and_the_download(visit, saved, made_up):
    results, rows = made_up(rows=12), np.arange(12)
    coarse = Partition("gaps_k2", "gaps", "Two", {}, 1 + (rows % 3 == 2), 0.5)
    fine = Partition("leiden", "leiden", "Six", {}, 1 + rows % 6, 0.5)
    results.clusterings = replace(results.clusterings, coarse=coarse, fine=fine)
    results.stability.jaccard.update(gaps_k2=np.ones(2), leiden=np.ones(6))
    page = visit(saved(results))
    assert texts(page, "[data-level]") == ["2", "3 reported", "6"]
    page.fill("#search", "r10")
    for label, partition in [("Coarse", coarse), ("Reported", results.selected), ("Fine", fine)]:
        page.click(f"#levels [title^={label}]")
        own = results.colours_of(partition).colours
        assert colours(page) == [own[n - 1] for n in partition.labels]
        assert downloaded_rows(page) == [["r10", str(partition.labels[10])]]
    page.select_option("#choose-colour", label="v0")
    assert texts(page, "#levels [aria-pressed=true]") == ["6"]
    assert texts(page, "#tooltip div")[1].startswith("Six: 5")
    assert downloaded_rows(page) == [["r10", "5"]]


def test_users_text_stays_text_and_numbers_keep_their_digits(visit_in_each, report):
    page = visit_in_each(report)
    lines = [MARKUP, "Cluster: 1", f"<i id=typed>: {MARKUP}", "latitude: 51.50065"]
    assert point_at(page, *places(page)[0]) == lines
    page.select_option("#choose-colour", label="latitude")
    assert page.inner_text("#legend").split() == ["51.50065", "51.50076"]
    page.select_option("#choose-colour", label="<i id=typed>")
    assert texts(page, "#legend button") == [MARKUP, "北京"]
    page.click("#legend button")
    assert f"<i id=typed>: {MARKUP}" in page.inner_text("#selection")
    assert "by chance" in page.inner_text("#selection")
    assert MARKUP in texts(page, ".point-name")
    assert texts(page, "#typed") == []


def test_the_zoom_lasts_until_it_is_reset(visit_in_each, report):
    page = visit_in_each(report)
    whole = places(page)
    zoom_in(page)
    zoomed = places(page)
    assert np.ptp(zoomed[:, 0]) > 2 * np.ptp(whole[:, 0])
    page.click("#lasso")
    assert places(page) == pytest.approx(zoomed)
    page.select_option("#choose-colour", label="v0")
    assert places(page) == pytest.approx(zoomed)
    page.fill("#search", "#")
    assert places(page) == pytest.approx(zoomed)
    page.click("#reset")
    assert places(page) == pytest.approx(whole)


def test_a_search_matches_accents_however_they_are_typed(visit_in_each, report):
    page = visit_in_each(report)
    for typed, row in [("Zoë", 4), ("zoe", 4), ("ło\u0301dz\u0301", 8), ("LODZ", 8), ("R1", 1)]:
        page.fill("#search", typed)
        assert page.inner_text("#status") == f"{IDS[row]} is in cluster {row % 3 + 1}"
    page.fill("#search", "1+")
    assert bright_rows(page) == [3, 6]
    page.fill("#search", "nobody")
    assert page.inner_text("#status") == "No such id" and page.is_disabled("#download")


def test_a_search_leaves_the_selection_until_enter(visit_in_each, report):
    page = visit_in_each(report)
    lasso(page, FIRST)
    page.fill("#search", "r")
    assert bright_rows(page) == FIRST and len(downloaded_rows(page)) == 4
    page.fill("#search", "r2")
    assert page.inner_text("#status") == "4 selected · r2 is in cluster 3"
    page.keyboard.press("Enter")
    assert bright_rows(page) == [2]


def test_a_search_finds_what_we_downloaded_and_what_was_dropped(visit, saved, made_up):
    results = made_up(rows=12)
    results.prepared.ids[:] = ["-A", "@b", "'@c", 'd, "e"', *IDS[4:]]
    results.table = replace(results.table, ids=[*results.prepared.ids, "r"])
    results.prepared.notes.extend(drop_notes(["r"], "observation", "with no values"))
    page = visit(saved(results))
    page.fill("#search", "r")
    assert page.inner_text("#status").startswith("r was dropped (1 observation with no values)")
    lasso(page, slice(None))
    file, cells = download(page).decode("utf-8-sig"), downloaded_rows(page)
    page.click("#reset")
    for row in range(4):
        for pasted in file.splitlines()[row + 1], cells[row][0], "\t".join(cells[row]):
            page.fill("#search", pasted)
            assert bright_rows(page) == [row]
    page.evaluate(PASTE, "\r\n".join([*file.splitlines()[:4], "nobody"]))
    assert bright_rows(page) == [0, 1, 2] and "1 line, such as nobody" in page.inner_text("#saved")


def test_a_found_row_comes_into_view_with_its_details(visit, crowded, crowd):
    page = visit(crowded)
    whole = places(page)
    row = int(whole.sum(axis=1).argmax())
    page.click("#zoom")
    assert places(page) == pytest.approx(whole)
    zoom_in(page)
    zoomed = places(page)
    page.fill("#search", f"r{row}")
    assert np.ptp(places(page), axis=0) == pytest.approx(np.ptp(zoomed, axis=0))
    middle = boxes(page, "#plot").reshape(2, 2).mean(axis=0)
    assert places(page)[row] == pytest.approx(middle, abs=1)
    assert boxes(page, ".ring").reshape(2, 2).mean(axis=0) == pytest.approx(
        places(page)[row], abs=1
    )
    assert page.is_visible("#tooltip") and texts(page, "#tooltip div")[0] == f"r{row}"
    details = dict(line.split(": ")[-2:] for line in texts(page, "#selection li"))
    assert float(details["v0"]) == pytest.approx(crowd.table.values[row, 0], rel=1e-6)
    assert details["Confidence"] == "1" and details["side"] in ("left", "right")
    page.click("#reset")
    assert places(page) == pytest.approx(whole)


def test_a_ring_names_its_own_row_and_not_a_neighbour(visit, crowded):
    page = visit(crowded)
    points = places(page)
    row = int(np.linalg.norm(points - np.median(points[::6], axis=0), axis=1).argmin())
    on_ring = points[row] + 8 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    assert f"r{row}" not in {point_at(page, *place)[0] for place in on_ring}
    page.fill("#search", f"r{row}")
    assert {point_at(page, *place)[0] for place in on_ring} == {f"r{row}"}


def test_after_back_the_menus_name_what_is_shown(visit_in_each, report, results):
    page = visit_in_each(report)
    page.select_option("#choose-map", label="OTHER")
    page.select_option("#choose-colour", label="<i id=typed>")
    page.fill("#search", "r1")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("#plot[data-ready]")
    settle(page)
    assert texts(page, "#explorer option:checked") == ["PCA", "k-means, k = 3"]
    assert shows(page, results.maps[0].points)
    assert texts(page, "#legend button") == ["1", "2", "3"] and page.is_disabled("#download")
    assert page.evaluate("() => document.getElementById('search').value") == ""


def test_shift_adds_to_the_selection_and_a_double_click_clears_it(visit_in_each, report):
    page = visit_in_each(report)
    lasso(page, FIRST)
    start = places(page)[FIRST].min(axis=0) - 6  # where the last one began
    drag(page, start - np.array([[0, 0], [0, 20], [20, 20]]))
    assert page.is_disabled("#download")
    lasso(page, FIRST)
    lasso(page, SECOND)
    assert bright_rows(page) == SECOND
    page.keyboard.down("Shift")
    lasso(page, FIRST)
    page.keyboard.up("Shift")
    assert bright_rows(page) == sorted(FIRST + SECOND)
    assert len(downloaded_rows(page)) == 8
    corner = boxes(page, "#plot")[0, :2]
    for place in corner + 80, corner + 160:  # two clicks apart are no double click
        page.mouse.move(*place)
        page.mouse.down()
        page.mouse.up()
    settle(page)
    assert bright_rows(page) == sorted(FIRST + SECOND)
    page.mouse.dblclick(*corner + 40)
    settle(page)
    assert page.is_disabled("#download")
    assert len(bright_rows(page)) == 12 and not page.is_visible("#selection")


def test_the_download_is_fit_for_excel_and_has_the_shown_partition(visit_in_each, report, results):
    page = visit_in_each(report)
    lasso(page, FIRST)
    lines = ["id,cluster", f'"{MARKUP}",1', '"\'=1+1",1', "\"''=1+1\",1", '"""é""",1', ""]
    assert download(page) == codecs.BOM_UTF8 + "\r\n".join(lines).encode()
    assert "=1+1 and 1 more got an apostrophe" in page.inner_text("#saved")

    page.click("#legend button:nth-child(2)")
    other = results.partitions[1]
    page.select_option("#choose-colour", label=other.title)
    assert downloaded_rows(page) == [[IDS[row], str(other.labels[row])] for row in SECOND]
    assert page.inner_text("#saved") == f"Saved 4 ids, with the clusters of {other.title}."


def test_what_marks_a_selection_agrees_with_scipy(visit, crowded, crowd):
    page = visit(crowded)
    page.click("#legend button")
    inside, expected = crowd.selected.labels == 1, {}

    def strength_of(auc, ours, others):
        return abs(2 * auc - 1) * (1 - 2 * np.sqrt((ours + others + 1) / (12 * ours * others)))

    for name, column in zip(crowd.table.variables, crowd.table.values.T, strict=True):
        ours, others = (side[~np.isnan(side)] for side in (column[inside], column[~inside]))
        auc = mannwhitneyu(ours, others).statistic / len(ours) / len(others)
        key = f"{'high' if auc > 0.5 else 'low'} {name}"
        expected[key] = [
            ours.mean(),
            others.mean(),
            auc,
            strength_of(auc, len(ours), len(others)),
        ]
    expected["more often side: left"] = [100, 0, 1, strength_of(1, 100, 500)]
    strengths = sorted((strength for *_, strength in expected.values()), reverse=True)

    cells = np.reshape(texts(page, "#selection td"), (5, 4)).tolist()
    for (name, *numbers), strength in zip(cells, strengths, strict=False):
        shown = [float(number.rstrip("%")) for number in numbers]
        assert shown == pytest.approx(expected[name][:3], abs=0.006, rel=0.006)
        assert expected[name][3] == pytest.approx(strength)
    assert page.inner_text("#selection").startswith("100 in cluster 1 (k-means, k = 6).")


def test_cluster_numbers_lie_beside_their_points_and_hide_almost_none(visit, crowded, crowd):
    page = visit(crowded)
    points, numbers = places(page), boxes(page, ".cluster-number")
    hidden = (points[:, None] >= numbers[:, :2] - 2) & (points[:, None] <= numbers[:, 2:] + 2)
    assert hidden.all(axis=2).any(axis=1).mean() < 0.01
    centres = (numbers[:, :2] + numbers[:, 2:]) / 2
    nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=0)
    shown = list(map(int, texts(page, ".cluster-number")))
    assert shown == crowd.selected.labels[nearest].tolist() and len(shown) == 6


def test_a_tap_names_a_point(visit, report):
    page = visit(report, **PHONE)
    page.locator("#plot").scroll_into_view_if_needed()
    for row in (2, 7):
        page.touchscreen.tap(*places(page)[row])
        settle(page)
        assert page.is_visible("#tooltip") and texts(page, "#tooltip div")[0] == IDS[row]


def test_a_large_table_shows_a_declared_sample_that_still_responds(visit, large):
    page = visit(large)
    assert large.stat().st_size < 5e6
    assert "of the 20,000 observations" in page.inner_text("#sample")
    across = places(page)[:, 0]
    assert point_at(page, *places(page)[across.argmin()])[1] == "Cluster: 1"
    lasso(page, across < across.min() + 100)
    lassoed = downloaded_rows(page)
    page.click("#legend button")
    assert lassoed == downloaded_rows(page) and len(lassoed) > len(across) / 4
