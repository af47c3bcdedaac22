import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import spearmanr

import clustory
from clustory.analysis.prepare.quality_metrics import measure_quality
from clustory.records.data import Table
from in_memory import as_table


def quality_of(values):
    ids, names = (
        [f"{kind}{n}" for n in range(size)] for kind, size in zip("sv", values.shape, strict=True)
    )
    return measure_quality(Table(ids, names, values, [], [], {}, [], []))


def counts(seed=0, depths=1.0, rows=24):
    rng = np.random.default_rng(seed)
    means = rng.lognormal(3, 1.5, 300) * rng.gamma(10, 0.1, (rows, 300))
    return rng.poisson(means * np.reshape(depths, (-1, 1))).astype(float)


def intensities(seed=0, rows=16):
    rng = np.random.default_rng(seed)
    return rng.normal(25, 2, 122) + rng.normal(0, 0.4, (rows, 122))


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_the_measures_are_those_of_pandas_and_scipy(form):
    values = counts()
    np.testing.assert_allclose(
        quality_of(form(values)).correlations, spearmanr(values[:, values.any(axis=0)].T)[0]
    )
    values[3, :30] = np.nan
    found, frame = quality_of(form(values)), pd.DataFrame(values)
    assert list(found.total) == list(frame.sum(axis=1))
    assert list(found.detected) == list((frame > 0).sum(axis=1))
    assert list(found.missing_share) == list(frame.isna().mean(axis=1))


@pytest.mark.parametrize("seed", range(10))
def test_sound_samples_of_varying_depth_are_not_doubted(seed):
    depths = np.random.default_rng(seed).lognormal(0, 0.5, 24)
    assert not quality_of(counts(seed, depths)).doubts and not quality_of(intensities(seed)).doubts


def test_each_kind_of_poor_sample_is_named_with_its_reason():
    shallow, sparse, foreign = counts(depths=[0.02] + [1] * 23), intensities(), intensities()
    sparse[0, 5:] = np.nan
    foreign[0] = foreign[0, ::-1]
    survey = np.random.default_rng(0).integers(1, 6, (30, 8)).astype(float)
    survey[0, 2:] = np.nan
    reasons = ["detected|total", "5 of 122", "best correlation", "75% of its values"]
    for values, words in zip([shallow, sparse, foreign, survey], reasons, strict=True):
        (doubt,) = quality_of(values).doubts
        assert doubt.row == 0 and re.search(words, doubt.reason)


def test_measurements_in_different_units_are_not_judged_by_their_total():
    values = np.random.default_rng(0).normal(1000, 10, (40, 6))
    values[0] /= 100
    assert not quality_of(values).doubts


def links_of(values, **settings):
    found = clustory.analyse(values, embeddings=[], resamples=1, **settings)
    return found.table("associations").set_index(["annotation", "with"]).effect, found


def test_a_component_that_follows_depth_is_in_the_findings():
    values = counts(depths=np.geomspace(0.5, 2, 24))
    effects, found = links_of(values, transform="log1p")
    assert effects["total (quality)", "PC1"] > 0.9
    assert re.search(r"Warning: .* goes closely with .*PC1 .*depth", repr(found))
    assert "goes closely" not in repr(links_of(counts())[1])


def test_clusters_that_follow_which_values_are_missing_are_owned_up_to():
    values = intensities(rows=30)
    values[:14, :40], values[14:28, 40:80] = np.nan, np.nan
    found = links_of(values, missing="low", k=2)[1]
    assert "The pattern of missing values goes closely with the clusters" in repr(found)


def test_a_respondent_with_no_answers_stays_and_is_doubted():
    answers = pd.DataFrame(np.random.default_rng(0).choice(["red", "blue"], (30, 6)), dtype=object)
    answers.iloc[4] = None
    found = clustory.analyse(answers.add_prefix("Q").add_prefix("person", axis=0))
    assert len(found.table("matrix")) == 30
    assert list(np.flatnonzero(found.table("quality").doubtful)) == [4]


@pytest.mark.parametrize(("level", "warned"), [(0, False), (25, True)], ids=["ratios", "amounts"])
def test_only_the_totals_of_amounts_are_suspected_of_making_the_clusters(level, warned):
    rng = np.random.default_rng(0)
    values = level + rng.normal(0, 0.5, (30, 200)) + np.repeat([-1, 1], 15)[:, None]
    found = clustory.analyse(values, transform="none", embeddings=[], resamples=2)
    assert found._analysis.view.quality.comparable
    assert any("amount loaded" in note for note in found.notes) == warned


def test_customers_and_pixels_have_no_depth():
    rng = np.random.default_rng(0)
    customers = rng.poisson(rng.lognormal(4, 2, 12) * rng.gamma(2, 1, (60, 12))).astype(float)
    pixels = rng.normal(90, 120, (60, 64)).clip(0, 255).round()
    for values in (customers, pixels, pixels / 255):
        values[0, 1:] = 0
        assert not quality_of(values).comparable and not quality_of(values).doubts
    taxa = [f"OTU_{number}" for number in range(12)]
    assert measure_quality(Table(["s"] * 60, taxa, customers, [], [], {}, [], [])).comparable


def test_many_small_counts_are_no_assay_unless_their_names_say_so():
    rng = np.random.default_rng(0)
    purchases = as_table(rng.poisson(rng.lognormal(0, 1, 60) * rng.gamma(2, 1, (80, 1))) * 1.0)
    assert not measure_quality(purchases).comparable
    taxa = replace(purchases, variables=[f"OTU{number}" for number in range(60)])
    assert measure_quality(taxa).comparable
