"""The sentences say what the results say."""

import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from clustory.analysis.hierarchy import build_tree
from clustory.analysis.hierarchy.modules import find_modules
from clustory.analysis.prepare import prepare
from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.figures.drawing import draw
from clustory.records.associations import Agreement, Agreements, Association, Associations
from clustory.records.base import Note
from clustory.records.data import Annotation
from clustory.report import listings, workbook
from clustory.report.clusters import describe_clusters
from clustory.report.findings import findings
from clustory.report.methods import write_methods
from clustory.settings import Dataset
from figures.inspecting import labels_in

KINDS = Annotation("kind", np.arange(60) % 3, ["ant", "bee", "cat"])


def said(results):
    return findings(results, describe_clusters(results))


def test_a_cluster_is_described_by_its_markers_and_its_level(made_up):
    results = made_up(annotations=[KINDS])
    profiles = results.description.profiles
    profiles.auc[:2], profiles.markers[:2] = [[0.5, 0.05, 0.99, 0.6], [0.6] * 4], [2, 1, 3, 0]
    profiles.separation[:] = abs(2 * profiles.auc - 1)
    first, second, _ = describe_clusters(results)
    assert (first.size, first.markers, first.mostly) == (20, "high v2; low v1", "kind: 100% “ant”")
    assert second.markers == "no single variable is specific to it"


def test_shaky_clusters_are_named(made_up):
    results = made_up(k=4)
    results.stability.jaccard["kmeans"][:] = [0.9, 0.59, 0.749, 0.7]
    assert said(results).trust == (
        "Clusters 1 and 3 come back reliably when the data are resampled. Cluster 4 comes back"
        " only in part. Cluster 2 is shaky: don't build on it."
    )


def test_a_long_run_of_numbers_is_a_range(made_up):
    results = made_up(k=10)
    results.stability.jaccard["kmeans"][[1, 7]] = 0.1
    assert said(results).trust.startswith("Clusters 1, 3 to 7, 9 and 10 come back")


def test_slices_are_not_passed_off_as_groups(made_up):
    results = made_up()
    results.verdict = replace(results.verdict, verdict="no clear gaps")
    found = said(results)
    assert "No clear gaps" in found.headline and "3 slices" in found.clusters
    assert "does not make a cluster a separate group" in found.trust


def test_a_lone_member_or_cluster_gets_no_stability(made_up, page_of):
    assert "Cluster 2 is too small to test" in said(made_up(rows=3, k=2)).trust
    for results in (made_up(rows=3, k=2), made_up(k=1)):
        last = describe_clusters(results)[-1]
        assert last.stability == "untested" and np.isnan(last.jaccard)
        assert "untested</span></td>" in page_of(results)


@pytest.mark.parametrize(
    "kinds, words",
    [
        ("gap gap", "Gaps separate them all."),
        ("overlap overlap", "They thin out where they meet, but overlap."),
        ("none none", "Nothing in the data marks their borders."),
        ("gap overlap", "The edges of 2 and 3 overlap. Gaps separate the rest."),
        (
            "none overlap",
            "The edges of 2 and 3 overlap. The border of 1 and 2 is a choice: nothing in the data"
            " marks it.",
        ),
        (
            "none none gap none none",
            "Of the 5 places where two of them meet, there is a gap in 1 and no sign of a border"
            " in 4.",
        ),
    ],
)
def test_the_borders_are_put_into_words(made_up, kinds, words):
    results = made_up(k=len(kinds.split()) + 1)
    pairs = zip(results.borders, kinds.split(), strict=True)
    results.borders = [replace(border, evidence=kind) for border, kind in pairs]
    assert said(results).clusters.partition(").")[2].strip() == words


@pytest.mark.parametrize(
    "effect, p, words",
    [
        (0.9, 0.001, "follow “kind” closely"),
        (0.4, 0.001, "follow “kind” partly"),
        (0.05, 1e-9, "only weakly"),
        (1.0, 0.2, "chance can't be ruled out"),
        (0.2, 0.5, "shows no link"),
    ],
)
def test_an_annotation_is_judged_by_its_effect_and_its_p(made_up, effect, p, words):
    associations = Associations([Association("kind", "kmeans", "V", effect, p, p)], [], [])
    assert words in said(made_up(annotations=[KINDS], associations=associations)).annotations


def test_the_notes_of_every_result_reach_the_page(made_up, page_of):
    results = made_up()
    held = [
        each
        for value in vars(results).values()
        for each in (value if isinstance(value, list) else [value])
    ]
    records = [each for each in held if hasattr(each, "notes")]
    for number, record in enumerate(records):
        record.notes.append(Note("adjusted", f"Note number {number}.", [f"<item {number}>"]))
    page = page_of(results)
    assert len(records) >= 14
    assert all(
        f"Note number {n}." in page and f"&lt;item {n}&gt;" in page for n in range(len(records))
    )


def test_warnings_and_losses_come_before_the_first_section(made_up, page_of):
    results = made_up()
    results.prepared.notes.extend([Note("warning", "Raw counts."), Note("dropped", "Dropped x.")])
    results.associations.batch_effects.append("A batch effect.")
    results.kmeans = [replace(results.kmeans[0], columns=2)]
    first_screen = page_of(results).partition('<section id="clusters">')[0]
    assert all(text in first_screen for text in ["Raw counts.", "Dropped x.", "A batch effect."])
    assert "the leading 2 principal components" in first_screen


def test_the_first_screen_names_an_empty_row_once_and_counts_long_lists(made_up, page_of):
    results = made_up(columns=30, name="<{}>")
    values = results.table.values.copy()
    values[:, :12], values[7] = 1, np.nan
    table = replace(results.table, values=values)
    results.quality, results.prepared = measure_quality(table), prepare(table, top_variables=10)
    found = said(results)
    assert results.quality.doubts and not found.warnings
    assert found.data.partition(". ")[2].startswith(
        "Dropped 12 constant variables and the 8 variables of least variance."
        " Dropped 1 observation with no values: <r7>."
    )
    assert [results.quality.ids[row] for row in listings.quality(results)] == ["<r7>"]


def test_the_methods_follow_the_records_and_not_the_settings(made_up, page_of):
    results = made_up()
    logged = replace(results.table, values=abs(results.table.values))
    results.prepared = prepare(logged, transform="log1p", scale="robust")
    results.stability = replace(results.stability, resamples=10)
    page = page_of(results, resamples=33, kmeans={"restarts": 5})
    methods = page.partition('id="methods-text"')[2].partition("</ol>")[0]
    expected = ["clustory 1.2", "seed 7", "log(1 + x)", "interquartile", "20 k-means++ starts"]
    assert all(words in methods for words in [*expected, "10 bootstrap", "single link", "On other"])
    assert "Ward" not in methods


@pytest.mark.parametrize("cells", [None, 12])
def test_a_tree_over_cells_is_called_approximate(made_up, cells):
    results = made_up()
    results.trees = [build_tree(results.prepared.matrix, "single", "minkowski", 3, cells=cells)]
    methods = " ".join(write_methods(results).sentences)
    assert "from Minkowski distances (p = 3) in all 4 prepared variables" in methods
    leaves = np.count_nonzero(results.trees[0].merges[:, 2]) + 1
    assert methods.count(f"approximate: it joins {leaves} small k-means cells") == bool(cells)
    assert methods.count("cells") == bool(cells)


def test_a_page_leaves_out_figures_and_sections_with_nothing_new(made_up, page_of):
    results = made_up(rows=300)
    results.maps = results.maps[:1]
    page = page_of(results)
    assert 'id="figure-scree"' in page
    assert not re.search('id="(figure-maps_by_cluster|figure-splits|quality)"', page)


def test_only_settings_that_differ_from_their_defaults_are_listed():
    given = Dataset(path="my.csv", k=3, top_variables=None, tsne={"perplexity": 30})
    listed = listings.settings(given.model_dump(mode="json"))
    assert listed == {"path": "my.csv", "top_variables": "null", "k": "3"}


def test_the_workbook_keeps_text_as_text_and_points_to_long_tables(made_up, tmp_path, monkeypatch):
    results = made_up()
    results.prepared.ids[:4] = typed = ["=1+1", "001", "{=SUM(A1)}", "http://example.org"]
    results.stability.confidence[0] = np.nan

    def written():
        (tmp_path / "a.xlsx").write_bytes(workbook.workbook_of("my", results, {"id": ["a"]}))
        return openpyxl.load_workbook(tmp_path / "a.xlsx")

    book = written()
    ids = book["clusters"]["A"][1:5]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in ids] == [
        (text, "s", None) for text in typed
    ]
    assert [cell.value for cell in book["observations"][2][1:5]] == [1, 0.5, None, False]
    monkeypatch.setitem(workbook.MAX_ROWS_OF, "clusters", 59)
    assert "tables/clusters.csv" in written()["clusters"]["A2"].value


def test_a_category_marks_a_cluster_once_by_the_level_that_it_has(made_up):
    results = made_up()
    profiles = results.description.profiles
    profiles.variables[:], profiles.one_hot[:3] = ["sex=m", "sex=f", "pain=no", "age"], True
    profiles.auc[0], profiles.markers[0] = [0.05, 0.95, 0.1, 0.85], [0, 1, 2, 3]
    profiles.separation[:] = abs(2 * profiles.auc - 1)
    assert describe_clusters(results)[0].markers == "more often sex=f; less often pain=no; high age"


def test_the_first_screen_says_that_no_incomplete_observation_is_doubtful(made_up):
    results = made_up()
    results.quality = replace(results.quality, doubts=[], checks=["share of missing values"])
    assert said(results).data.endswith("by its share of missing values.")


@pytest.mark.parametrize(
    "levels, rand, words",
    [
        (3, 1.0, "closely (adjusted Rand index 1.00)."),
        (6, 0.54, "partly (adjusted Rand index 0.54), and can't tell all its 6 levels apart."),
        (2, 0.54, "partly (adjusted Rand index 0.54), and divide its 2 levels further."),
    ],
)
def test_a_nested_annotation_is_no_perfect_match(made_up, levels, rand, words):
    kind = Annotation("kind", np.arange(60) % levels, list("abcdef")[:levels])
    agreement = Agreements([Agreement("kmeans", "kind", 0.8, rand)], [])
    assert said(made_up(annotations=[kind], agreement=agreement)).annotations.endswith(words)


def test_the_annotation_that_matches_leads_and_each_statistic_is_named(made_up):
    annotations = [replace(KINDS, name="broad"), Annotation("age", np.arange(60.0)), KINDS]
    tests = [("broad", "V", 1.0, 60), ("age", "eta", 0.5, 60), ("kind", "V", 0.9, 55)]
    links = [Association(name, "kmeans", *effect, 0, 0, rows) for name, *effect, rows in tests]
    pairs = [Agreement("kmeans", "broad", 0.7, 0.4), Agreement("kmeans", "kind", 0.9, 0.85)]
    records = {"associations": Associations(links, [], []), "agreement": Agreements(pairs, [])}
    assert said(made_up(annotations=annotations, **records)).annotations == (
        "The clusters follow “kind” closely (adjusted Rand index 0.85, in the 55 that have it)."
        " They are also linked to “broad” (0.40) and “age” (eta 0.50)."
    )


@pytest.mark.parametrize("shift, has_totals", [(0, True), (-3, False)])
def test_log_ratios_are_neither_judged_nor_shown_by_their_total(
    made_up, page_of, shift, has_totals
):
    results = made_up(rows=12, columns=5100)
    values = np.random.default_rng(0).lognormal(size=(12, 5100)) + shift
    results.quality = measure_quality(replace(results.table, values=values))
    page, drawn = page_of(results), labels_in(draw("quality", results))
    assert ("by its total" in page) == (">Total<" in page) == ("Total" in drawn) == has_totals
    for text in (" ".join(write_methods(results).sentences), " ".join(drawn)):
        assert "the 5,000 most often detected of the 5,100 variables" in text


def test_a_table_that_stops_says_so(made_up, page_of):
    results = made_up()
    assert (
        "are shown" not in page_of(results).partition("<footer>")[0].partition('id="clusters"')[2]
    )
    results.pca = replace(results.pca, variance=np.linspace(2, 1, 25))
    assert "The first 10 of 25 are shown" in page_of(results)


@pytest.mark.parametrize(
    "columns, setting, shown", [(4, "auto", False), (4, 2, True), (40, "auto", True)]
)
def test_modules_of_a_few_variables_are_shown_on_request(made_up, page_of, columns, setting, shown):
    results = made_up(columns=columns)
    results.modules = find_modules(results.prepared.matrix, 2)
    page = page_of(results, modules=setting)
    assert ('id="table-modules"' in page) == ("divided into 2 modules" in page) == shown
