"""What `assign` says of new rows that are not like the old."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine

import clustory
from clustory.analysis.assessment import drift
from clustory.analysis.assessment.placement import assign_rows
from clustory.analysis.prepare import apply_preparation, prepare
from clustory.pipeline.model_file import model_bytes
from in_memory import as_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def customers(rows, seed, apart=6):
    rng, kind = np.random.default_rng(seed), np.arange(rows) % 3
    values = rng.normal(50, 1, (rows, 8)) + apart * np.eye(3)[kind] @ np.eye(3, 8)
    plan = np.array(["monthly", "yearly"])[rng.integers(0, 2, rows)]
    return pd.DataFrame(values).add_prefix("m").assign(plan=plan), kind


@pytest.fixture(scope="module")
def found():
    return clustory.analyse(customers(300, 0)[0], categorical="plan", k=3, scale="center")


def notes(found, new):
    return " ".join(found.assign(new).attrs["notes"])


def test_a_row_needs_the_values_that_part_the_clusters_and_no_others(found):
    new = customers(60, 1)[0]
    without_noise = found.assign(new.assign(**dict.fromkeys(new.columns[3:], np.nan)))
    assert without_noise.cluster.equals(found.assign(new).cluster)
    with pytest.warns(UserWarning, match="60 of the 60 new observations had too few known values"):
        only_noise = found.assign(new.assign(m0=np.nan, m1=np.nan, m2=np.nan))
    assert only_noise.cluster.isna().all() and not only_noise.confidence.any()


def test_a_model_with_no_baseline_places_even_those_and_says_so():
    wine = load_wine(as_frame=True).data
    model = replace(clustory.analyse(wine, k=3)._analysis.model, baseline=None)
    table = as_table(wine)
    placed = assign_rows(
        replace(table, values=np.where(np.arange(13), np.nan, table.values)), model
    )
    assert placed.labels.all() and "places such rows anyway" in str(placed.notes)
    assert placed.confidence.mean() < 0.7


def test_a_fresh_sample_gets_only_its_shares(found):
    new, kind = customers(400, 1)
    assert "shifted" not in notes(found, new)
    assert "100.0% (33.3%)" in notes(found, new[kind == 0])


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda new: new.replace({"monthly": "Month"}), "lacked: “Month” in plan ("),
        (
            lambda new: new.assign(m4=new.m4 / 1000),
            "1 variable shifted or changed unit: m4 (mean 49.9",
        ),
        (lambda new: new.assign(m5=new.m5 + 1.5), "1 variable shifted or changed unit: m5"),
        (lambda new: new.assign(plan="yearly"), "plan=monthly (mean 0.5"),
        (lambda new: new.assign(m6=new.m6.where(new.index > 2)), "in the new rows: m6 (3)"),
        (lambda new: pd.concat([new, new.m1 * 2], axis=1), "repeat the heading m1."),
    ],
)
def test_what_is_unlike_the_old_rows_is_named(found, change, words):
    assert words in notes(found, change(customers(90, 1)[0]))


@pytest.mark.parametrize("rows", [1, 10, 500])
def test_thousands_of_sparse_genes_raise_no_false_alarm(rows):
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-2, 2, 2000) * rng.gamma(4, 0.25, (200 + rows, 1))
    old, new = map(as_table, map(sparse.csr_array, np.split(rng.poisson(rates), [200])))
    prepared = prepare(old, min_total=None)
    steps, baseline = (
        prepared.preparation,
        drift.fit_baseline(old, prepared, np.arange(200) % 2 + 1),
    )
    assert not drift.shift_notes(new, steps, apply_preparation(new, steps), baseline)


def test_one_batch_alone_has_not_shifted():
    rng, plate = np.random.default_rng(0), np.arange(400) % 2
    values = rng.normal(size=(400, 20)) / 100 + plate[:, None] * (rng.random((400, 20)) < 0.4)
    rows = pd.DataFrame(values).add_prefix("g").assign(plate=np.array(["a", "b"])[plate])
    old, new = as_table(rows[:200]), as_table(rows[200::2].assign(g3=5).reset_index(drop=True))
    prepared = prepare(old, remove=["plate"], transform="none")
    steps, baseline = prepared.preparation, drift.fit_baseline(old, prepared, plate[:200] + 1)
    (note,) = drift.shift_notes(new, steps, apply_preparation(new, steps), baseline)
    assert "1 variable shifted or changed unit: g3" in note.text


def test_confidence_is_the_share_that_are_right(tmp_path):
    table = customers(2400, 2, apart=2)[0].drop(columns="plan")
    truth = table.iloc[:, :3].idxmax(axis=1)
    truth[:20] = None  # the unlabelled are no cluster
    found = clustory.analyse(table[:600].assign(kind=truth), use="kind", k=3)
    (tmp_path / "model").write_bytes(model_bytes(found._analysis.model))
    gaps = np.random.default_rng(0).random(table.shape) < np.linspace(0, 0.6, 2400)[:, None]
    placed = clustory.assign(tmp_path / "model", table.mask(gaps)[600:].assign(confidence="mine"))
    assert list(placed)[-4:] == ["confidence (original)", "cluster", "cluster_name", "confidence"]
    placed = placed.assign(is_right=placed.cluster_name == truth[600:]).dropna(subset="cluster")
    bands = placed.groupby(pd.cut(placed.confidence, [0, 0.6, 0.8, 0.95, 1]), observed=True)
    assert bands.size().min() > 100
    assert np.allclose(bands.is_right.mean(), bands.confidence.mean(), atol=0.1)
