"""Settling the clusters in the page, and repeating that choice in a run."""

import csv
import io
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import clustory
from browser.reader import (
    MARKUP,
    PHONE,
    boxes,
    bright_rows,
    colours,
    download,
    downloaded_rows,
    places,
    settle,
    texts,
)
from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.assessment.markers import profile_clusters
from clustory.library.lazy import Analysis
from clustory.pipeline.csv_files import escape_formula
from clustory.records.answers import Partition
from clustory.report import explorer, piece_markers, settling
from clustory.report.clusters import MAX_MARKERS
from clustory.settings import Dataset
from clustory.settings.loader import read_config

QUICK = {"embeddings": [], "resamples": 2, "threads": 1}
NAMES = [
    "no",
    "=1+1",
    MARKUP,
    'a: "b", {c} #d\\',
    "007",
    "null",
    " Zoë\u2028北京\x85 🐧 ",
    "?1",
    "",
]
RUNS = {
    "edited": {"use": "level_3", "split": 1, "merge": [2, 3], "names": {2: "it's\x7f"}},
    "set k": {"k": 5, "use": "WARD_K5", "split": 2},
    "own labels": {"use": "kind", "names": {"no": "named"}},
}
# Takes one random action for each three numbers, and notes all that the reader then gets.
PLAY = """async ([draws, names]) => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const any = (list, draw) => list[Math.floor(draw * list.length)];
    const click = (id) => document.getElementById(id).click();
    let save;
    URL.createObjectURL = (file) => save(file.text());
    HTMLAnchorElement.prototype.click = () => {};
    const split = (a) => any(all("#settle-clusters button"), a).click();
    const merge = (a, b) => {
        for (const draw of [a, b]) any(all("#settle-clusters [type=checkbox]"), draw).click();
        click("settle-merge");
    };
    const name = (a, b) => Object.assign(any(all("#settle-clusters [type=text]"), a), {
        value: any(names, b),
    }).dispatchEvent(new Event("input"));
    const level = (a) => any(all("#settle-levels input"), a).click();
    const back = (a) => click(a < 0.7 ? "settle-undo" : "settle-reset");
    const actions = [name, name, split, split, split, merge, merge, merge, level, back], seen = [];
    for (const [kind, a, b] of draws) {
        any(actions, kind)(a, b);
        seen.push({
            settings: document.getElementById("settle-settings").textContent,
            labels: await new Promise((done) => { save = done; click("settle-download"); }),
            sizes: all("#settle-clusters .size b").map((each) => Number(each.textContent)),
            colours: drawn.map((point) => point.colour),
            markers: all("#settle-clusters .markers").map((list) =>
                [...list.querySelectorAll(".marker")].map((each) => each.textContent)),
        });
    }
    return seen;
}"""


def table_of(are_counts):
    """Groups within groups, of equal sizes so that their numbers hang on ties."""
    rng, groups = np.random.default_rng(0), np.arange(72) % 6
    shifts = 2 * rng.normal(size=(2, 24))[groups % 2] + 1.5 * rng.normal(size=(6, 24))[groups]
    if are_counts:
        values = rng.poisson(np.exp(shifts / 2 - 0.5))
    else:
        values = (shifts + rng.normal(size=shifts.shape))[:, :7].round(1)
        values[::9, 3] = np.nan
    table = pd.DataFrame(values).rename(index="r{}".format, columns="x{}y".format)
    sort = np.array(list("abcabb"))[groups]
    return table.assign(kind=np.array(["yes", "no", "1: 2", None])[groups % 4], sort=sort)


def analysed(name):
    """The run that sets k also has two tables, of which one holds counts."""
    amounts, reading = (
        table_of(are_counts=False),
        {"annotations": ["kind"], "categorical": ["sort"]},
    )
    if name != "set k":
        return clustory.analyse(amounts, **reading, **RUNS[name], **QUICK)._analysis
    counts = {"path": table_of(are_counts=True).iloc[2:, :-2], "transform": "log1p"}
    tables = {"a": amounts.iloc[:, :-2], "b": counts}
    return clustory.analyse(tables=tables, **RUNS[name], **QUICK)._analysis


def repeated(run, pasted, file):
    """The run, with these lines under its dataset in config.yaml. What they leave alone is kept."""
    file.write_text(f"datasets:\n  my:\n    path: my.csv\n{pasted}", encoding="utf-8")
    given = Dataset.model_validate(read_config(file)["datasets"]["my"])
    again = Analysis.__new__(Analysis)
    vars(again).update(vars(run))
    for stale in "selected", "clusterings":
        del vars(again)[stale]
    changes = given.model_dump(include={"use", "split", "merge", "names"})
    again.settings = run.settings.model_copy(update=changes)
    return again.clusterings


@pytest.fixture(scope="module")
def edited():
    return analysed("edited")


@pytest.fixture(scope="module")
def edited_page(saved, edited):
    return saved(edited.view, **RUNS["edited"])


def opened(page):
    page.click("#settle-open")
    settle(page)
    return page


@pytest.mark.parametrize("name", RUNS)
def test_a_run_repeats_whatever_the_reader_does(visit, saved, edited, tmp_path, name):
    run = edited if name == "edited" else analysed(name)
    page = opened(visit(saved(run.view, **RUNS[name])))
    draws = np.random.default_rng(1).random((45, 3))
    draws[:3, 0], draws[0, 2] = [0.95, 0.1, 0.3], 0  # nothing, a name, then a split
    seen = page.evaluate(PLAY, [draws.tolist(), NAMES])
    first = repeated(run, seen[0]["settings"], tmp_path / "config.yaml")
    assert np.array_equal(first.selected.labels, run.clusterings.selected.labels)
    assert first.names == run.clusterings.names

    distinct = {each["settings"]: each for each in seen}
    assert len(distinct) > 15
    for settings, shown in distinct.items():
        found = repeated(run, settings, tmp_path / "config.yaml")
        labels, names = found.selected.labels, list(map(escape_formula, found.names))
        expected = [
            [row, str(label), *[names[label - 1]] * found.is_named]
            for row, label in zip(run.prepared.ids, labels, strict=True)
        ]
        assert list(csv.reader(io.StringIO(shown["labels"])))[1:] == expected, settings
        assert shown["sizes"] == np.bincount(labels)[1:].tolist()
        pairs = set(zip(shown["colours"], labels, strict=True))
        assert len(pairs) == len(set(shown["colours"])) == labels.max()

        profiles = profile_clusters(MarkerValues(run.table, run.prepared), labels)
        for cluster, markers in enumerate(shown["markers"]):
            leading = profiles.leading(cluster, MAX_MARKERS)
            words = [marker.replace("%", "e-2").split() for marker in markers]
            for marker, variable in zip(markers, leading, strict=True):
                assert f" {profiles.variables[variable]} " in marker
            means = np.c_[profiles.mean[cluster], profiles.mean_elsewhere[cluster]][leading]
            numbers = np.array([each[-3::2] for each in words], float).reshape(-1, 2)
            assert numbers == pytest.approx(means, rel=0.005, abs=0.006)
            is_high = [each[0] in ("high", "more") for each in words]
            assert is_high == (profiles.auc[cluster, leading] > 0.5).tolist()


@pytest.mark.parametrize("ranked", [300, 60], ids=["all ranked", "screened"])
def test_the_shortlist_has_the_markers_that_only_a_finer_level_shows(made_up, monkeypatch, ranked):
    monkeypatch.setattr(piece_markers, "MAX_SUMS", 0)
    monkeypatch.setattr(piece_markers, "MIN_RANKED_VARIABLES", ranked)
    monkeypatch.setattr(piece_markers, "MAX_RANKED_VALUES", 120 * ranked)
    results, fine = made_up(rows=120, columns=300, k=2, spread=4), np.arange(120) % 4
    results.table.values[np.arange(120), 290 + fine] += 60
    level = Partition("leiden", "leiden", "Four", {}, fine + 1, 0.5)
    results.clusterings = replace(results.clusterings, fine=level)
    names = settling.settling_data(results, np.arange(120))["markers"]["names"]
    assert len(names) == 30 and {"v290", "v291", "v292", "v293"} <= set(names)


def test_the_keyboard_does_it_all_and_the_report_stays_as_it_was(visit_in_each, saved, made_up):
    page = visit_in_each(saved(made_up(rows=60, k=3)))
    before = colours(page), texts(page, "#table-clusters")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        settle(page)

    page.evaluate("() => document.getElementById('settle-open').focus()")
    press("Enter", "Tab", " ", "Tab", "n", "o", "Tab", "Tab", " ")
    assert bright_rows(page) == [row for row in range(60) if row % 3 < 2]
    press("Enter")
    assert page.inner_text("#settle-status").startswith("Merged 1 and 2 into the present 1.")
    press(*["Tab"] * 5, "Enter")
    lines = ["use: level_1", "split: [3]", "merge: [[1, 2]]", 'names: {1: "no"}']
    assert page.inner_text("#settle-settings").split() == " ".join(lines).split()
    assert "still describes the run's 3 clusters" in page.inner_text("#settle-scope")
    assert downloaded_rows(page, "#settle-download")[:2] == [["r0", "1", "no"], ["r1", "1", "no"]]
    press("Escape")
    assert (colours(page), texts(page, "#table-clusters")) == before
    assert page.evaluate("() => document.activeElement.id") == "settle-open"
    press("Enter")
    assert texts(page, "#settle-clusters .size b")[0] == "40"


def test_on_a_phone_a_tap_on_the_map_ticks_its_cluster(visit, edited, edited_page):
    page = opened(visit(edited_page, **PHONE, permissions=["clipboard-read", "clipboard-write"]))
    corners = boxes(page, "#plot, #settle-merge, #settle-copy, #settle-download").reshape(-1, 2)
    assert (corners >= 0).all() and (corners <= [360, 740]).all()
    labels = edited.clusterings.selected.labels
    page.touchscreen.tap(*places(page)[5])
    settle(page)
    assert bright_rows(page) == np.flatnonzero(labels == labels[5]).tolist()
    page.click("#settle-copy")
    page.wait_for_selector("#settle-status:has-text('Copied')")
    copied = page.evaluate("() => navigator.clipboard.readText()")
    assert copied == page.text_content("#settle-settings")
    page.go_back()
    page.wait_for_selector("#findings #plot")


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_labels_are_of_all_rows_where_the_map_has_a_sample(
    visit_in_each, saved, made_up, monkeypatch, has_ids
):
    monkeypatch.setattr(explorer, "MAX_MAP_BYTES", 0)
    monkeypatch.setattr(settling, "MAX_ID_BYTES", 10**6 * has_ids)
    results = made_up(rows=3002, name="é{}")
    page = opened(visit_in_each(saved(results)))
    assert len(places(page)) < 1100
    assert texts(page, "#settle-clusters .size b") == ["1,001", "1,001", "1,000"]
    ids = results.prepared.ids if has_ids else map(str, range(1, 3003))
    expected = [[row, str(n)] for row, n in zip(ids, results.selected.labels, strict=True)]
    assert downloaded_rows(page, "#settle-download") == expected


def test_libreoffice_runs_no_name_of_the_labels(visit, edited_page, tmp_path):
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice's soffice is not on PATH")
    page, typed = opened(visit(edited_page)), ["=1+1", 'Zoë, "北京"', MARKUP]
    for number, name in enumerate(typed, 1):
        page.fill(f"#settle-clusters li:nth-child({number}) [type=text]", name)
    assert not texts(page, "#typed") and f"3 {MARKUP}" in texts(page, "#legend button")
    (tmp_path / "labels.csv").write_bytes(download(page, "#settle-download"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    utf8 = "--infilter=CSV:44,34,76"  # without its dialog, LibreOffice does not look for the mark
    command = [program, profile, "--headless", utf8, "--convert-to", "xlsx", "labels.csv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    header, *rows = openpyxl.load_workbook(tmp_path / "labels.xlsx").active.values
    names = {cluster: name for _, cluster, name in rows}
    assert header == ("id", "cluster", "cluster_name")
    assert [names[1], names[2], names[3]] == ["'=1+1", *typed[1:]]
