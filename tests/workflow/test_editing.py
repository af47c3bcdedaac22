"""A student's copy: the rules can be read, and an edit reruns what depends on it."""

import ast
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from graphlib import TopologicalSorter

import pytest

LAYERS = [
    {"errors", "files", "forks", "limits", "logs", "machine", "wording"},
    {"records"},
    {"settings"},
    {"analysis"},
    {"reading"},
    {"pipeline", "calibration"},
    {"figures"},
    {"report"},
    {"library", "runner"},
    {"cli"},
]


@pytest.fixture(scope="module")
def copy(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student") / "copy"
    shutil.copytree(checkout, folder, ignore=shutil.ignore_patterns(".*", "results", "tests"))
    settings = "{path: data/cars.csv, k: 2, resamples: 2, figures: {formats: png}}"
    (folder / "config.yaml").write_text(f"datasets: {{cars: {settings}}}")
    snakemake(folder)
    return folder


def snakemake(folder, *options):
    command = [sys.executable, "-m", "snakemake", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


@contextmanager
def edited(file, addition="\n"):
    before = file.read_text()
    file.write_text(before + addition)
    try:
        yield
    finally:
        file.write_text(before)


def planned(folder):
    return set(re.findall(r"^ *(?:local)?rule (\w+):", snakemake(folder, "-n"), re.M)) - {"all"}


@pytest.mark.parametrize(
    "pattern, reruns, spared",
    [
        ("scripts/tsne.py", {"tsne", "figures", "report"}, {"pca", "kmeans", "neighbours"}),
        ("scripts/cut.py", {"cut", "rand", "report"}, {"tree", "kmeans", "tsne"}),
        ("workflow/clustory/figures/plots/dendrogram.py", {"figures", "report"}, {"rand", "tsne"}),
        ("workflow/clustory/report/templates/page.css", {"report"}, {"rand", "read"}),
        ("workflow/clustory/analysis/kmeans/lloyd.py", {"kmeans", "report"}, set()),
    ],
)
def test_an_edit_reruns_what_depends_on_it(copy, pattern, reruns, spared):
    with edited(copy / pattern):
        rules = planned(copy)
    assert reruns <= rules and not spared & rules


def test_snakemake_itself_says_why(copy):
    with edited(copy / "scripts/tsne.py"):
        assert "Params have changed" in snakemake(copy, "-n")
    assert not planned(copy)


def test_a_script_runs_to_its_last_line_with_a_module_beside_it(copy):
    (copy / "scripts/mine.py").write_text("WORD = 'ran'")
    with edited(copy / "scripts/workbook.py", "import mine\nopen(mine.WORD, 'w').close()\n"):
        snakemake(copy)
        assert (copy / "ran").exists() and not planned(copy)
        with edited(copy / "scripts/mine.py"):
            assert planned(copy) == {"workbook"}


def test_each_rule_has_a_script_of_its_name(checkout):
    rules = "".join(file.read_text() for file in checkout.glob("workflow/rules/*.smk"))
    pairs = re.findall(r'^ *rule (\w+):.*?"../../scripts/(\w+).py"', rules, re.M | re.S)
    assert all(rule == script for rule, script in pairs)
    assert {script for _, script in pairs} == {file.stem for file in checkout.glob("scripts/*.py")}


def imports_of(checkout):
    """By module, the package's modules that it names, at any depth."""
    root = checkout / "workflow"
    files = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for file in root.glob("clustory/**/*.py")
    }
    found = {}
    for module, file in files.items():
        tree = ast.parse(file.read_text())
        tree.body = [
            node
            for node in tree.body
            if "TYPE_CHECKING" not in ast.dump(getattr(node, "test", ast.Pass()))
        ]
        froms = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
        names = [
            (f"{node.module}.{each.name}", node.module) for node in froms for each in node.names
        ]
        found[module] = {full if full in files else base for full, base in names} & set(files)
    return found


def test_imports_run_downwards_and_make_no_circle(checkout):
    """The digest of a script's code relies on the first."""
    imports = imports_of(checkout)
    level = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for module, used in imports.items():
        own, others = module.split(".")[1:2], {name.split(".")[1] for name in used - {"clustory"}}
        for other in others - set(own) if own and own[0] in level else []:
            assert level[other] < level[own[0]] or not level[other], (module, other)
    TopologicalSorter(imports).prepare()


def test_the_snakefile_starts_without_the_heavy_libraries():
    modules = "clustory.runner.handlers, clustory.runner.resources, clustory.figures.catalogue"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "numba", "matplotlib", "scipy"} & set(loaded)
