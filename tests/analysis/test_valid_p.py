import numpy as np
import pandas as pd
import pytest
from scipy import stats

import clustory
from benchmarks.p_values import DESIGNS, null_p_values
from clustory.analysis.assessment import permanova
from clustory.analysis.assessment.annotation_tests import associate
from clustory.analysis.assessment.derived import find_derived
from clustory.analysis.coordinates import leading_axes
from clustory.analysis.prepare import prepare
from clustory.records.answers import Partition
from clustory.records.data import Annotation, Table


def as_table(values):
    ids, names = ([str(i) for i in range(size)] for size in values.shape)
    return Table(ids, names, values * 1.0, [], [], {}, [], [])


def groups(name, codes):
    return Annotation(name, np.asarray(codes), [f"l{code}" for code in range(max(codes) + 1)])


@pytest.mark.parametrize("name", ["30 pairs removed, Bray-Curtis", "600 x 30, a tenth annotated"])
def test_chance_alone_is_significant_about_one_time_in_twenty(name):
    for p in null_p_values(DESIGNS[name], np.random.default_rng(0), 60):
        assert len(p) >= 60 and (p <= 0.05).mean() < 0.12 and 0.4 < p.mean() < 0.7


@pytest.mark.parametrize("distance", ["braycurtis", "euclidean"])
def test_the_large_sample_p_is_that_of_permutations(distance, monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.negative_binomial(1, 0.2, (700, 30)) * rng.integers(1, 4, (700, 1))
    values[:150, 0] *= 30  # those without an annotation are unlike the others
    known = np.arange(700) >= 150
    draws = [rng.integers(3, size=700) for _ in range(6)]
    draws += [(rng.permutation(700) < 4) * 1 for _ in range(4)]
    tested = [groups(str(n), np.where(known, codes, -1)) for n, codes in enumerate(draws)]
    prepared = prepare(as_table(values), distance=distance, transform="none", scale="none")
    given = prepared, leading_axes(prepared, 50), tested
    large = permanova.permanova(*given)
    monkeypatch.setattr(permanova, "MAX_PERMUTED_ROWS", 700)
    monkeypatch.setattr(permanova, "ENOUGH_AS_EXTREME", 400)
    exact = permanova.permanova(*given)
    assert exact[0].permuted and not large[0].permuted
    assert [x.p for x in large] == pytest.approx([x.p for x in exact], abs=0.1)


def test_after_a_paired_removal_the_clusters_get_the_sign_test():
    donor, treated = groups("donor", np.arange(20) // 2), groups("treated", np.arange(20) % 2)
    labels = np.r_[[2, 1] * 2, [1, 2] * 8]
    partition = Partition("p", "kmeans", "", {}, labels, 0)
    (link,) = associate([partition], "p", np.empty((20, 0)), [treated], removed=[donor]).tests
    assert link.p == pytest.approx(stats.binomtest(8, 10).pvalue, abs=0.03)


@pytest.mark.parametrize("rows, width", [(200, 6), (40, 6), (2000, 100), (150, 1000)])
def test_what_is_computed_from_the_variables_is_recognised(rows, width):
    rng = np.random.default_rng(0)
    kind = np.arange(rows) % 2
    x = rng.normal(20, 2, (rows, width)) + 30 * np.outer(kind, np.arange(width) >= 4)
    derived = {
        "total": x.sum(axis=1).round(),
        "log total": np.log(x.sum(axis=1)),
        "mean of some": x[:, :3].mean(axis=1).round(1),
        "score": x[:, :6] @ rng.normal(size=6),
        "ratio": (1e3 * x[:, 0] / x[:, 1] ** 2).round(1),
        "percentile": stats.rankdata(x[:, 2]) / rows,
        "highest": x.max(axis=1),
        "incomplete": np.where(rng.random(rows) < 0.3, np.nan, x[:, 0] - x[:, 1]),
    }
    measured = {
        "dose": kind * 10.0,
        "related": x[:, 0] + rng.normal(0, 0.6, rows),
        "one huge": np.r_[1e6, rng.normal(size=rows - 1)],
    } | {f"age {n}": rng.normal(40, 3, rows).round() for n in range(5)}
    annotations = [Annotation(*each) for each in (derived | measured).items()]
    table = as_table(x)
    assert find_derived(table, prepare(table), annotations) == list(derived)


def test_few_wide_rows_fit_nothing_by_chance():
    rng = np.random.default_rng(0)
    table = as_table(rng.normal(size=(12, 2000)))
    annotations = [Annotation(str(n), rng.normal(size=12)) for n in range(50)]
    assert not find_derived(table, prepare(table), annotations)


def test_a_score_gets_an_effect_size_and_no_p_and_the_findings_say_why():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(80, 6))).add_prefix("q")
    table = table.assign(points=table.sum(axis=1), arm=list("ab") * 40)
    found = clustory.analyse(table, annotations=["points", "arm"], embeddings=[], resamples=1)
    for name, effect in ("associations", "effect"), ("permanova", "r2"):
        tests = found.table(name)
        assert set(tests.dropna(subset="p").annotation) == {"arm"}
        assert (tests.p_adjusted.fillna(0) == tests.p.fillna(0)).all()
        assert tests[tests.annotation == "points"][effect].max() > 0.1
    assert "No p is given for “points”" in " ".join(str(found).split())
