import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import preprocessing

from clustory.analysis.prepare import apply_preparation, dense_bytes, original_values, prepare
from clustory.errors import UserError
from clustory.records.data import Annotation, Table
from clustory.runner import store

NAN = np.nan
SCALES = ["zscore", "center", "robust", "rows", "none"]


def table(values, categorical=(), ids=None, variables=None):
    if not sparse.issparse(values):
        values = np.array(values, dtype=float)
        values.flags.writeable = False
    ids = ids or [f"r{i}" for i in range(values.shape[0])]
    variables = variables or [f"v{i}" for i in range(values.shape[1])]
    return Table(ids, variables, values, list(categorical), [], {}, [], [])


def prepared(source, **settings):
    defaults = {"missing": "median", "transform": "none", "top_variables": None, "scale": "none"}
    return prepare(source if isinstance(source, Table) else table(source), **defaults | settings)


def noted(result, kind):
    return [note.items for note in result.notes if note.kind == kind]


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def counts(rows=60, columns=120):
    rng = np.random.default_rng(0)
    return rng.poisson(rng.lognormal(-1, 2, columns), (rows, columns)).astype(float)


@pytest.mark.parametrize(
    "scale, reference",
    [
        ("zscore", preprocessing.scale),
        ("center", lambda x: preprocessing.scale(x, with_std=False)),
        ("robust", preprocessing.robust_scale),
        ("rows", lambda x: preprocessing.scale(x, axis=1)),
        ("none", lambda x: x),
    ],
)
def test_scalings_match_scikit_learn(scale, reference):
    values = normal(30, 4) * [1, 10, 100, 3] + 5
    assert_allclose(prepared(values, scale=scale).matrix, reference(values), atol=1e-12)


def test_constant_means_constant_at_any_size():
    values = [[0.1, 0.1 + 0.2, 1e-12, 1e9], [0.1, 0.3, 2e-12, 1e9 + 1], [0.1, 0.3, 3e-12, 1e9 + 2]]
    result = prepared(values, scale="zscore")
    assert noted(result, "dropped") == [["v0", "v1"]]
    assert_allclose(result.matrix[2], [1.5**0.5] * 2)


def test_degenerate_spreads_stay_finite():
    assert noted(prepared([[0], [0], [0], [0], [5]], scale="robust"), "adjusted") == [["v0"]]
    result = prepared([[0.1, 0.1, 0.1], [1, 2, 4], [5, 1, 0]], scale="rows")
    assert not result.matrix[0].any() and noted(result, "adjusted") == [["r0"]]


INCOMPLETE = [[1, NAN, 5], [NAN, NAN, NAN], [3, 7, NAN], [NAN, NAN, 1], [10, NAN, 2]]


def test_missing_values_follow_the_setting():
    result = prepared(INCOMPLETE)
    assert_array_equal(result.matrix, [[1, 5], [3, 2], [3, 1], [10, 2]])
    assert noted(result, "dropped") == [["v1"], ["r1"]] and result.rows.tolist() == [0, 2, 3, 4]
    assert noted(result, "filled") == [["v0 (1)", "v2 (1)"]]
    assert prepared(INCOMPLETE, missing="drop").ids == ["r0", "r4"]


def test_a_large_table_is_filled_with_exact_medians():
    values = normal(5001, 2)
    values[0, 0] = NAN
    assert prepared(values).matrix[0, 0] == np.nanmedian(values[:, 0])


def test_logcpm_counts_every_variable_in_the_total():
    result = prepared([[1, 3, 0], [0, 0, 0], [5, 4, 1]], transform="logcpm", top_variables=1)
    assert (result.ids, result.variables) == (["r0", "r2"], ["v2"])
    assert_allclose(result.matrix.ravel(), [0, np.log(1 + 1e5)])


@pytest.mark.parametrize("transform", ["none", "log1p", "logcpm", "lognorm", "arcsinh", "auto"])
@pytest.mark.parametrize("missing", ["median", "drop", "neighbours", "low"])
def test_sparse_and_dense_agree(transform, missing, tmp_path):
    values = counts()
    values[3, values.mean(axis=0).argmax()] = values[5, 0] = NAN
    store.save(table(sparse.csr_array(values.astype(np.float32))), tmp_path / "t")
    thin = store.load(tmp_path / "t")
    settings = {"transform": transform, "missing": missing, "top_variables": 20, "scale": "zscore"}
    one, other = prepared(thin, **settings), prepared(values, **settings)
    assert (one.ids, one.variables) == (other.ids, other.variables)
    assert_allclose(one.matrix, other.matrix, atol=1e-10)
    assert_allclose(apply_preparation(thin, one.preparation)[one.rows], one.matrix, atol=1e-10)
    expected = values[one.rows][:, one.columns]
    assert_array_equal(original_values(thin, one, slice(3, 9)), expected[:, 3:9])
    picked = original_values(thin, one, np.array([7, 2]), np.array([4, 0, 3]))
    assert_array_equal(picked, expected[[4, 0, 3]][:, [7, 2]])
    assert dense_bytes(thin, 20) == 60 * 20 * 8 >= one.matrix.nbytes


@pytest.mark.parametrize("levels", [2, 20])
def test_a_category_weighs_as_much_as_one_variable(levels):
    site = Annotation("site", np.arange(40) % levels, [f"s{i}" for i in range(levels)])
    result = prepared(table(normal(40, 2), [site]), scale="zscore")
    assert result.one_hot.sum() == levels and result.variables[2] == "site=s0"
    assert result.matrix[:, result.one_hot].var(axis=0).sum() == pytest.approx(1)


def test_a_long_table_of_categories_alone_is_only_centred():
    answers = [Annotation(name, np.arange(30) % 2, ["no", "yes"]) for name in "ab"]
    assert set(prepare(table(np.empty((30, 0)), answers)).matrix.ravel()) == {-0.5, 0.5}


def test_categories_alone_can_be_analysed():
    source = table(np.empty((4, 0)), [Annotation("c", np.array([0, 1, -1, 1]), ["a", "b"])])
    result = prepared(source, scale="zscore")
    assert result.ids == ["r0", "r1", "r2", "r3"]
    assert_array_equal(original_values(source, result, slice(1, 2))[[0, 1, 3], 0], [0, 1, 1])


@pytest.mark.parametrize("scale", SCALES)
def test_new_rows_repeat_the_fitted_steps(scale):
    values, codes = counts()[:, :30] + 1, np.arange(60) % 2
    source = table(values, [Annotation("c", codes, ["a", "b"])])
    result = prepared(source, transform="logcpm", top_variables=9, scale=scale)
    reordered = [Annotation("c", 1 - codes[:1], ["b", "a"])]
    new = table(values[:1, ::-1], reordered, variables=source.variables[::-1])
    assert_allclose(apply_preparation(new, result.preparation), result.matrix[:1], atol=1e-12)


def test_new_rows_with_missing_values_and_unseen_levels():
    site = Annotation("c", np.array([0, 1, 1]), ["a", "b"])
    fitted = prepared(table([[1, 5], [2, 9], [7, 6]], [site])).preparation
    new = table([[NAN, 3], [NAN, NAN]], [Annotation("c", np.array([0, -1]), ["z"])])
    assert_array_equal(apply_preparation(new, fitted), [[2, 3, 0, 0], [NAN] * 4])
    with pytest.raises(UserError, match=r"lacks 1 variable.*v1"):
        apply_preparation(table([[1]], [site]), fitted)


@pytest.mark.parametrize(
    "values, settings, words",
    [
        ([[1, 2]], {}, "1 observation"),
        ([[1, 2], [1, 2]], {}, "no variable varies"),
        ([[1, 2], [3, -np.inf]], {}, "v1 for r1 is infinite"),
        ([[1, 2], [3, 1e300]], {}, "too large"),
        ([[1, -0.5], [3, 4]], {"transform": "log1p"}, "negative.*v1 for r0"),
        (INCOMPLETE, {"missing": "error"}, "8 missing values"),
        ([[1, NAN], [NAN, 2], [3, 4]], {"missing": "drop"}, "leaves 1 observation"),
        ([[1], [2], [4]], {"scale": "rows"}, "another `scale`"),
        ([[0, 1, 2], [1, 0, 3], [2, 3, 0]], {}, "distance matrix"),
        ([[0, NAN, NAN], [1, 0, NAN], [2, 3, 0]], {}, "distance matrix"),
    ],
)
def test_a_refusal_names_the_cause(values, settings, words):
    with pytest.raises(UserError, match=words):
        prepared(values, **settings)


@pytest.mark.parametrize(
    "source, words",
    [
        (table(counts()), "raw counts"),
        (table(normal(30, 3), ids=[f"ENSG{i:011}" for i in range(30)]), "look like genes"),
        (table(np.c_[normal(30, 2), np.arange(30) % 3]), "codes"),
        (table(np.corrcoef(normal(5, 20)).round(3)), "correlation"),
    ],
)
def test_the_audit_points_out_what_looks_wrong(source, words):
    (warning,) = [note.text for note in prepared(source).notes if note.kind == "warning"]
    assert words in warning


def test_the_audit_leaves_sound_tables_alone():
    pixels = np.random.default_rng(0).integers(0, 17, (200, 64))
    assert not prepared(pixels).notes and not prepared(normal(200, 60)).notes
    assert not noted(prepared(counts(), transform="logcpm"), "warning")


def test_a_missing_level_pulls_towards_no_group():
    source = table(normal(4, 1), [Annotation("c", np.array([0, 1, -1, 1]), ["a", "b"])])
    result = prepared(source, scale="zscore")
    assert not result.matrix[2, 1:].any() and noted(result, "filled") == [["c (1)"]]
    assert_array_equal(original_values(source, result, slice(2, 3)).ravel(), [0, 1, NAN, 1])


@pytest.mark.parametrize("half", [np.tril, np.triu])
def test_a_triangle_padded_with_zeros_is_a_distance_matrix(half):
    points = normal(12, 2)
    with pytest.raises(UserError, match="precomputed"):
        prepared(half(np.linalg.norm(points[:, None] - points, axis=2)))
