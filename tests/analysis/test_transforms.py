"""Each transform, against an independent implementation."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.sparse import csr_array
from scipy.special import softmax
from scipy.stats import gmean
from sklearn.preprocessing import normalize

from clustory import UserError
from clustory.analysis.prepare import apply_preparation, prepare, transforms
from clustory.analysis.prepare.filling import filled
from clustory.records.prepared import Filling
from clustory.settings.transform_table import TRANSFORMS, TransformSpec
from in_memory import as_table

ASYMPTOTE, EXTRA_POISSON = 0.05, 2.0
SIZES = np.geomspace(0.5, 2, 30)


@pytest.fixture(scope="module")
def counts():
    """Negative binomial, in libraries of known sizes and with a known trend of dispersions."""
    rng, means = np.random.default_rng(0), np.geomspace(3, 5000, 600)
    shape = 1 / (ASYMPTOTE + EXTRA_POISSON / means)
    return rng.poisson(rng.gamma(shape, np.outer(SIZES, means) / shape)).astype(float)


def transformed(values, name):
    return prepare(as_table(values), transform=name, scale="none", top_variables=None)


EXPECTED = {
    "log1p": lambda x: np.log(1 + x),
    "logcpm": lambda x: np.log(1 + 1e6 * normalize(x, "l1")),
    "lognorm": lambda x: np.log(1 + np.median(x.sum(axis=1)) * normalize(x, "l1")),
    "proportions": lambda x: normalize(x, "l1"),
    "hellinger": lambda x: normalize(np.sqrt(x), "l2"),
    "clr": lambda x: np.log((x + 1) / gmean(x + 1, axis=1, keepdims=True)),
    "arcsinh": lambda x: np.log(
        (z := x / np.nanmedian(np.where(x, x, np.nan), 0)) + np.hypot(z, 1)
    ),
}


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("kind", [np.asarray, csr_array])
def test_each_formula(name, kind, counts):
    assert np.allclose(transformed(kind(counts), name).matrix, EXPECTED[name](counts))


def test_log2_and_clr_of_positive_amounts_can_be_undone(counts):
    amounts = counts / 7 + 0.01
    assert np.allclose(2 ** transformed(amounts, "log2").matrix, amounts)
    assert np.allclose(softmax(transformed(amounts, "clr").matrix, 1), normalize(amounts, "l1"))


def test_clr_of_shares_adds_half_of_the_least():
    shares = np.array([[0, 0.2, 0.8], [0.5, 0.1, 0.4], [0.3, 0.7, 0]])
    assert np.allclose(softmax(transformed(shares, "clr").matrix, 1), (shares + 0.05) / 1.15)


def test_vst_finds_the_dispersions_and_integrates_one_over_the_deviation(counts):
    found = transformed(counts, "vst")
    fitted = found.preparation.fitted_transform.stabiliser
    a, b = fitted.asymptote, fitted.extra_poisson
    assert (a, b) == pytest.approx((ASYMPTOTE, EXTRA_POISSON), rel=0.12)

    complete = counts[:, counts.all(axis=0)]
    size = np.exp(np.median(np.log(complete[3] / gmean(complete))))
    assert size == pytest.approx(SIZES[3], rel=0.05)
    scaled, values = counts[3, ::50] / size, found.matrix[3, ::50]
    areas = [quad(lambda x: (x * (1 + b) + a * x**2) ** -0.5, scaled[-1], end)[0] for end in scaled]
    assert np.allclose(values - values[-1], np.multiply(areas, np.sqrt(a) / np.log(2)))
    assert values[-1] == pytest.approx(np.log2(scaled[-1]), abs=0.05)
    spreads = found.matrix.std(axis=0).reshape(6, -1).mean(axis=1)
    assert spreads.max() < 1.2 * spreads.min()


@pytest.mark.parametrize("name", ["vst", "clr", "hellinger", "proportions"])
@pytest.mark.parametrize("kind", [np.asarray, csr_array])
def test_a_few_rows_are_transformed_as_they_were_among_all(name, kind, counts):
    found = prepare(as_table(kind(counts)), transform=name, top_variables=50)
    again = apply_preparation(as_table(kind(counts[:3])), found.preparation)
    assert np.allclose(again, found.matrix[:3])


@pytest.mark.parametrize("name", ["vst", "clr", "hellinger", "proportions"])
def test_negative_values_are_refused(name, counts):
    with pytest.raises(UserError, match="of a negative number"):
        transformed(counts - 1, name)


def test_vst_refuses_what_is_not_counts():
    with pytest.raises(UserError, match="raw counts"):
        transformed(np.random.default_rng(0).random((10, 60)), "vst")


@pytest.mark.parametrize("function", [np.cbrt, lambda x: np.sqrt(x + 3 / 8)])
@pytest.mark.parametrize("kind", [np.asarray, csr_array])
def test_a_line_in_the_table_is_a_whole_transform(monkeypatch, function, kind, counts):
    monkeypatch.setitem(TRANSFORMS, "new", TransformSpec("something", function))
    values, applies = filled(kind(counts), Filling(np.zeros(600)), "new"), np.arange(600) % 2 == 0
    values = transforms.transformed(values, transforms.fit_transform(values, "new", applies))[:]
    assert np.allclose(csr_array(values).toarray(), np.where(applies, function(counts), counts))
