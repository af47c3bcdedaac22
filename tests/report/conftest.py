import shutil
from functools import cache

import numpy as np
import pytest
from PIL import Image

from browser.chromium import chromium, visit
from clustory.analysis.numerics.labels import by_size, centres_of, sizes_of
from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.figures.catalogue import FIGURES, ON_REQUEST
from clustory.figures.view import View
from clustory.records import answers, assessment, associations, data, prepared, structure, verdict
from clustory.records.provenance import Provenance, Relatives
from clustory.records.quality import QualityLinks
from clustory.report.page import page_content, report_page
from clustory.settings import Dataset
from clustory.settings.figures import Figures

__all__ = ["chromium", "visit"]


def provenance_of(**settings):
    used = Dataset(path="my.csv", **settings).model_dump()
    return Provenance(used, [], 7, {"my.csv": "abc123"}, {"clustory": "1.2"}, "Linux")


def chain(leaves, linkage):
    """The deepest tree there is: each leaf in turn joins all before it."""
    steps = np.arange(leaves - 1)
    left = np.where(steps > 0, leaves + steps - 1, 0)
    merges = np.c_[left, steps + 1, steps + 1, steps + 2].astype(float)
    return structure.Tree(linkage, "euclidean", merges, np.arange(leaves), steps + 1, [])


def structure_of(matrix, labels):
    rows, columns = matrix.shape
    k, kept = int(labels.max()), min(rows - 1, columns, 10)
    variance = np.linspace(2, 1, kept)
    pca = structure.Pca(
        np.zeros(columns),
        np.eye(columns, kept),
        matrix[:, :kept],
        variance,
        2.0 * kept,
        np.ones(kept),
        1,
        [],
    )
    plane = np.c_[matrix[:, 0], matrix[:, 1] if kept > 1 else np.zeros(rows)]
    shown = min(columns, 1000)
    searched = np.arange(0, rows, rows // 2000 + 1)
    trial = answers.KTrial(k, 1.0, 0.5, by_size(labels[searched]))
    return {
        "pca": pca,
        "maps": [
            structure.Map(
                name,
                name.upper(),
                ["x", "y"],
                f"Mind {name}.",
                f"On {name}",
                points,
                np.linspace(0, 1, rows),
                10,
                [],
            )
            for name, points in [("pca", plane), ("other", -plane)]
        ],
        "k_search": answers.KSearch(searched, 2.0, [trial], k, []),
        "kmeans": [
            structure.KMeansFit(k, labels, 1.0, np.linspace(1, 2, 20), 1.0, [], columns, columns)
        ],
        "trees": [chain(rows, "single")],
        "variable_tree": structure.VariableTree(
            np.arange(shown), chain(shown, "average"), np.ones(shown, int), []
        ),
        "modules": structure.Modules(np.ones(columns, int), np.ones(columns), plane[:, :1], []),
        "own_maps": structure.OwnMaps([], []),
    }


def assessment_of(matrix, labels, annotations, variables):
    rows, k = len(matrix), int(labels.max())
    kmeans = answers.Partition("kmeans", "kmeans", f"k-means, k = {k}", {"k": k}, labels, 0.5)
    cut = by_size(np.maximum(np.arange(rows), rows - k))
    tree = answers.Partition(
        "single", "tree", f"Single linkage, k = {k}", {"linkage": "single", "k": k}, cut, 0.1
    )
    means = centres_of(matrix, labels)
    auc = (1 + np.tanh(means)) / 2
    none, markers = np.zeros(len(variables), bool), np.argsort(-np.abs(means), axis=1)
    known = np.ones(means.shape, int) * sizes_of(labels)[:, None]
    measures = known, means, -means, means, means, -means, auc, auc, auc, means
    scores = abs(2 * auc - 1), abs(2 * auc - 1)
    profiles = assessment.Profiles(
        variables, none, "original", "", none, *measures, *scores, markers, 0.0 * none
    )
    shapes = assessment.Shapes(sizes_of(labels), np.ones(k), np.full(k, 1.5), [])
    typical = [[int(np.argmax(labels == cluster + 1))] for cluster in range(k)]
    evidence = verdict.Evidence(matrix[:4000, 0], [-1, 1], 0, "Position")
    links = [associations.Association(each.name, "kmeans", "V", 0.9, 0, 0) for each in annotations]
    advice = answers.Recommendation(
        "kmeans", "It is best.", {tree.title: "It is worse."}, eligible=2
    )
    return {
        "verdict": verdict.Verdict("distinct groups", 0.01, "Gaps.", "Tested.", evidence, None, []),
        "clusterings": answers.Clusterings(
            [kmeans, tree], advice, [], candidates={"kmeans": 1, "tree": 1}
        ),
        "level_borders": verdict.LevelBorders({}),
        "borders": [verdict.Border(a, a + 1, "gap", 0.01, 0.1) for a in range(1, k)],
        "stability": assessment.Stability(
            20,
            {"kmeans": np.ones(k), "single": np.ones(k)},
            np.ones(rows),
            [],
            np.arange(min(rows, 5)),
            {"kmeans": np.eye(min(rows, 5))},
        ),
        "agreement": associations.Agreements(
            [associations.Agreement("kmeans", "single", 0.5, 0.0)], []
        ),
        "associations": associations.Associations(links, [], []),
        "rules": assessment.Rules([assessment.Rule(f"`{variables[0]}` > 0", 0.9, 0.8)] * k, []),
        "description": assessment.Description(
            profiles, shapes, typical, np.full(rows, 0.5), np.zeros(rows, bool), []
        ),
    }


@pytest.fixture(scope="session")
def made_up():
    """Makes consistent results of any shape, without the time that analysing them would take."""

    def make(rows=60, columns=4, k=3, annotations=(), name="{}", spread=1.0, **records):
        rng = np.random.default_rng(0)
        labels = by_size(np.arange(rows) % k)
        matrix = (
            spread * rng.normal(size=(rows, columns))
            + 4 * rng.normal(size=(k, columns))[labels - 1]
        )
        matrix -= matrix.mean(axis=0)
        ids = [name.format(f"r{row}") for row in range(rows)]
        variables = [name.format(f"v{column}") for column in range(columns)]
        steps = prepared.Preparation("median", "none", "center")
        table = data.Table(ids, variables, matrix, [], [], {}, [], [])
        results = View(lambda name: None, Figures())
        vars(results).update(
            table=table,
            prepared=prepared.Prepared(
                ids,
                variables,
                matrix,
                np.arange(rows),
                np.zeros(columns, bool),
                steps,
                [],
                np.arange(columns),
            ),
            provenance=provenance_of(),
            quality=measure_quality(table),
            permanova=[],
            quality_links=QualityLinks([], []),
            annotations=data.Annotations(list(annotations), []),
            **structure_of(matrix, labels),
            **assessment_of(matrix, labels, annotations, variables),
        )
        vars(results).update(records)
        return results

    return make


@pytest.fixture(scope="session")
def page_of(tmp_path_factory):
    """Makes the report of some results, with blank figures unless a folder holds real ones."""

    @cache
    def blanks(size):
        folder = tmp_path_factory.mktemp("figures")
        Image.new("1", size, "white").save(folder / "blank", "png")
        for name in FIGURES.keys() - ON_REQUEST:
            shutil.copy(folder / "blank", folder / f"{name}.png")
        return folder

    def make(results, folder=None, size=(40, 40), parent=None, **settings):
        results.provenance = provenance_of(**settings)
        content = page_content("my", results, Relatives(parent))
        return report_page(content, list((folder or blanks(size)).glob("*.png")))

    return make
