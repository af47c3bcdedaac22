import numpy as np
import pytest

from browser.chromium import chromium, visit
from browser.firefox import firefox, visit_in_firefox
from browser.reader import IDS, MARKUP, SPY
from clustory.records.data import Annotation
from report.conftest import made_up, page_of

__all__ = ["chromium", "firefox", "made_up", "page_of", "visit", "visit_in_firefox"]


@pytest.fixture(params=["visit", "visit_in_firefox"], ids=["chromium", "firefox"])
def visit_in_each(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def saved(page_of, tmp_path_factory):
    """Writes the report of some results, in a folder that is not the dataset's own."""

    def save(results, **settings):
        file = tmp_path_factory.mktemp("page") / "report.html"
        page = page_of(results, **settings)
        file.write_text(page.replace("</head>", f"{SPY}</head>"), encoding="utf-8")
        return file

    return save


@pytest.fixture(scope="session")
def results(made_up):
    """Twelve rows, which are in clusters 1, 2, 3, 1, and so on."""
    annotations = [
        Annotation("<i id=typed>", np.arange(12) % 2, [MARKUP, "北京"]),
        Annotation("latitude", np.round(51.50065 + np.arange(12) / 1e5, 5)),
    ]
    made = made_up(rows=12, annotations=annotations, spread=0.5)
    made.prepared.ids[:] = IDS
    made.stability.jaccard["kmeans"][:] = [0.9, np.nan, 0.1]
    made.description.outlier[7] = True
    return made


@pytest.fixture(scope="session")
def report(saved, results):
    return saved(results)
