"""The rules, from raw files to all that is handed on."""

import pandas as pd
import pytest

from clustory.figures.catalogue import FIGURES, ON_REQUEST

AWKWARD = ["=1+1", "</script><b id=typed>", "$\\notlatex{$", "{{7*7}}", "_hidden", "Ωμέγα"]


@pytest.fixture(scope="module")
def ran(project, blobs):
    points, labels = blobs(48, 3, 2, apart=8)
    table = pd.DataFrame(points, columns=AWKWARD[1:4]).assign(batch=[AWKWARD[n] for n in labels])
    table.insert(0, "name", [*AWKWARD, *(f"r{row}" for row in range(42))])
    made = project(
        {
            "awkward": {"path": table, "k": 2, "assign": table.head(5), "embeddings": []},
            "tiny": {"path": table.iloc[:3, [0, 1]], "embeddings": []},
        }
    )
    made.run()
    return made


def test_the_figures_follow_from_the_settings(ran):
    usual = set(FIGURES) - {
        "marker_maps",
        "outcomes",
        "survival",
        "distances",
        "removal",
        *ON_REQUEST,
    }
    for dataset, names in [("awkward", usual), ("tiny", usual - {"assigned"})]:
        files = {file.name for file in ran.file(dataset, "figures").iterdir()}
        assert files == {f"{name}.{form}" for name in names for form in ("png", "pdf")}


def test_the_rest_is_made_on_request(ran):
    ran.run("results/tiny/figures/shapes.svg", "results/awkward/figures/heatmap_raw.png")
    assert "<svg" in ran.file("tiny", "figures/shapes.svg").read_text(encoding="utf-8")
    assert ran.file("awkward", "figures/heatmap_raw.png").read_bytes().startswith(b"\x89PNG")
    assert not ran.file("awkward", "tables/permanova.csv").exists()
    ran.run("results/awkward/tables/permanova.csv")
    assert list(ran.table("awkward", "permanova").annotation) == ["batch"]
    assert "Nothing to be done" in ran.run()


def test_the_index_leads_to_each_report(ran, visit):
    page = visit(ran.folder / "results" / "index.html")
    verdicts = [ran.json(name, "verdict.json")["verdict"] for name in ("awkward", "tiny")]
    assert (
        page.locator(".badge").all_inner_texts()
        == verdicts
        == ["distinct groups", "too few observations"]
    )
    page.click("h2 a:text('awkward')")
    page.wait_for_selector("#plot[data-ready]")
    assert "batch effect" in page.inner_text(".warnings")
    assert page.locator("#typed").count() == 0 and "{{7*7}}" in page.inner_text("#table-roles")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 300)")
    assert page.is_visible("#figure-assigned")
    with page.expect_download() as saved:
        page.click("#to-workbook")
    assert saved.value.suggested_filename == "awkward_results.xlsx"
    assert saved.value.path().read_bytes() == ran.file("awkward", "results.xlsx").read_bytes()
    assert visit(ran.file("tiny", "report.html")).inner_text("h1").startswith("Too few")


def test_the_workbook_holds_the_same_clusters_as_the_csv(ran):
    sheet = pd.read_excel(ran.file("awkward", "results.xlsx"), "clusters")
    assert list(sheet.id[:6]) == AWKWARD
    assert sheet.drop(columns="id").equals(ran.table("awkward", "clusters").drop(columns="id"))


def test_snakemakes_own_report_has_captions_and_categories(ran):
    ran.run("--report", "snakemake.html")
    page = (ran.folder / "snakemake.html").read_text(encoding="utf-8")
    assert "Each arrow points" in page and "Heatmap and tree" in page
    assert "base64,UEsD" not in page  # the start of a workbook, which holds private columns
