import json
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from clustory.errors import UserError
from clustory.pipeline.feasibility import check_analysis
from clustory.pipeline.plan import Plan
from clustory.records.shape import Shape
from clustory.runner.resources import Requests
from clustory.settings import Dataset, reference
from clustory.settings.loader import load_settings, parse_assignments


@pytest.fixture
def load(tmp_path):
    def from_text(text, **given):
        (tmp_path / "config.yaml").write_text(text)
        return load_settings(given, tmp_path / "config.yaml")

    return from_text


def test_defaults_merge_under_a_dataset_and_the_command_line_over_it(load):
    text = """
    defaults: {scale: robust, hierarchy: {linkage: single, k: 5}}
    datasets: {a: {path: a.csv, k: 2, hierarchy: {k: 4}}, b: b.csv}
    """
    a, b = load(text, k=7).datasets.values()
    assert (a.scale, a.hierarchy.linkage, Plan("a", a).sizes.trees) == ("robust", ["single"], [4])
    assert (Plan("a", a).sizes.kmeans, b.path, Plan("b", b).sizes.trees) == ([7], "b.csv", [5])


def test_one_file_on_the_command_line_ignores_the_config(load):
    assert list(load("datasets: {a: a.csv}", data="in/my data.csv.gz").datasets) == ["my_data"]


def test_yaml_does_not_reinterpret_names(load):
    text = "datasets: {2020: {path: a, columns: [NO, on, 010, 1.50], hierarchy: {height: 1e-4}}}"
    dataset = load(text).datasets["2020"]
    assert (dataset.columns, dataset.hierarchy.height) == (["NO", "on", "010", "1.50"], [1e-4])


@pytest.mark.parametrize(
    "text, words",
    [
        ("datasets: {d: {path: a, kmeans: {restart: 5}}}", "d.kmeans.restart .* mean 'restarts'"),
        ("datasets: {d: {pth: a}}", "Did you mean 'path'"),
        ("datasets: {d: {path: a, perplexity: 5}}", "belongs under 'tsne'"),
        ("defaults: {scal: none}\ndatasets: {d: a}", "defaults.scal .* 'scale'"),
        ("k: 3\ndatasets: {d: a}", "under a dataset's name"),
        ("datasets: {d: {path: a, scale: z}}", "d.scale is 'z', but should be 'auto', 'zscore'"),
        ("datasets: {d: {path: a, k: many}}", "d.k is 'many', but should be 'auto' or be a valid"),
        ("datasets: {d: {path: a, k: [3, 1]}}", "greater than or equal to 2"),
        ("datasets: {d: {path: a, embeddings: [tsen]}}", "'tsen', but should be one of tsne"),
        ("datasets: {d: {path: a, hierarchy: {metric: cosine}}}", "ward .* not cosine"),
        ("datasets: {d: {path: a, hierarchy: ward}}", "d.hierarchy should hold settings"),
        ("datasets: {d: {k: 3}}", "d.path is missing"),
        ("seed: 1", "datasets is missing"),
        ("datasets:\n  d: a\n  d: b", "line 3: 'd' is given twice"),
        ("datasets:\n\td: a", "line 2"),
        ("datasets: {../up: a}", "cannot name a folder"),
        ("datasets: {d: results/d/tables/matrix.csv}", "among the outputs"),
    ],
)
def test_a_mistake_says_what_where_and_what_to_do(load, text, words):
    with pytest.raises(UserError, match=words):
        load(text)


def test_all_mistakes_are_listed_at_once_and_each_only_once(load):
    text = """
    sed: 1
    defaults: {scale: z}
    datasets: {a: {pth: a.csv, k: 1}, b: {path: b.csv, tsne: {perplexity: x}}, B: b.csv}
    """
    with pytest.raises(UserError) as refusal:
        load(text, resamples="none")
    heading, *lines = str(refusal.value).splitlines()
    places = ["sed", "defaults.scale", "datasets.a.pth", "datasets.a.k", "resamples", "datasets"]
    assert sorted(line.split()[1] for line in lines) == sorted(
        [*places, "datasets.b.tsne.perplexity"]
    )
    assert heading.startswith("7 things")


def test_typed_settings_keep_their_spelling(load):
    words = ["id=010", "k=[3,4]", "hierarchy.linkage=average", "hierarchy={height: 2}", "decimal=,"]
    words += ["columns=*_LFQ", "sheet='007'", "top_variables=null", "missing_values=NO"]
    (dataset,) = load("datasets: {d: a.csv}", **parse_assignments(words)).datasets.values()
    assert (dataset.id, dataset.k, dataset.decimal, dataset.sheet) == ("010", [3, 4], ",", "007")
    assert (dataset.hierarchy.linkage, dataset.hierarchy.height) == (["average"], [2])
    assert (dataset.columns, dataset.missing_values, dataset.top_variables) == (
        ["*_LFQ"],
        ["NO"],
        None,
    )
    with pytest.raises(UserError, match=r"(?s)'3' is not a setting.*k=\[3 cannot be read"):
        parse_assignments(["3", "k=[3"])


def test_lists_give_a_result_each():
    dataset = Dataset(path="a", tsne={"perplexity": [30, 5]}, leiden={"resolution": [1, 0.5]})
    assert list(Plan("d", dataset).map_runs) == ["tsne", "tsne_p5"]
    assert list(Plan("d", dataset).partition_runs) == ["leiden_r1", "leiden_r0.5"]


@pytest.mark.parametrize(
    "shape, settings, words",
    [
        (Shape(50, 4, 200), {"k": 77}, "k is 77, but there are only 50"),
        (Shape(21_000_000, 2, 42_000_000), {}, "limit is 20,000,000"),
        (Shape(900_000, 30_000, 10**8), {"space": "full"}, r"needs about [\d.]+ GB .* space"),
        (Shape(100_000, 20_000, 10**8), {"transform": "vst"}, "GB .* transform to lognorm"),
        (Shape(100_000, 20_000, 10**8), {"transform": "clr"}, "GB .* transform to lognorm"),
    ],
)
def test_work_that_cannot_be_done_is_refused(shape, settings, words):
    with pytest.raises(UserError, match=words):
        check_analysis(shape, Plan("d", Dataset(path="a", **settings), max_memory_gb=16))


def test_an_atlas_needs_only_a_laptops_memory():
    plan = Plan("d", Dataset(path="a"), max_memory_gb=8)
    assert check_analysis(Shape(1_000_000, 30_000, 2 * 10**9), plan) is None


def test_a_retry_asks_for_more_memory_up_to_the_limit(tmp_path):
    plans = {"d": Plan("d", Dataset(path="a"), max_memory_gb=1)}
    mem_mb = Requests(tmp_path, plans, lambda: 2, lambda: True).others("rand")["mem_mb"]
    asked = [mem_mb(SimpleNamespace(dataset="d"), attempt) for attempt in (1, 2, 3)]
    assert asked == [asked[0], 2 * asked[0], 1000]


def test_the_reference_and_schema_are_current(checkout):
    assert (checkout / "docs/settings.md").read_text() == reference.manual(), "run make docs"
    assert (checkout / "docs/config.schema.json").read_text() == reference.schema()


def test_the_schema_accepts_the_examples_and_not_a_typo(checkout):
    validator = jsonschema.Draft202012Validator(json.loads(reference.schema()))
    assert validator.is_valid(yaml.safe_load((checkout / "config.yaml").read_text()))
    assert not validator.is_valid({"datasets": {"d": {"path": "a", "scal": "none"}}})
