"""Samples by features, with something odd beside them that must not be measured."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clustory.reading import read_table
from clustory.settings import Reading

RNG = np.random.default_rng(0)
SAMPLES, N = ["liver_a", "liver_b", "liver_c", "brain_a", "brain_b", "brain_c"], 30
NAMES, OTHER = [f"f{i}x" for i in range(N)], RNG.permutation(N) + 200
VALUES = RNG.lognormal(7, 1, (6, N)).round()


def by_sample(pattern="{}", values=VALUES):
    return {pattern.format(name): row for name, row in zip(SAMPLES, values, strict=True)}


def by_feature(pattern="f{}x"):
    return {pattern.format(number): column for number, column in enumerate(VALUES.T)}


def csv(*parts, end=""):
    return pd.DataFrame({k: v for part in parts for k, v in part.items()}).to_csv(index=False) + end


AXIS = np.arange(N) * 2.5 + 400
FILES = {
    "Cuffdiff": csv(
        {"tracking_id": NAMES, "class_code": "-"},
        by_sample("{}_FPKM"),
        by_sample("{}_conf_lo", VALUES / 2),
    ),
    "Bracken": csv(
        {"name": NAMES, "taxonomy_id": OTHER, "taxonomy_lvl": "S"},
        by_sample("{}_num"),
        by_sample("{}_frac", VALUES / 1e5),
    ),
    "NanoString": csv(
        {"Code Class": "Endogenous", "Name": NAMES, "Accession": "NM_1"},
        by_sample(),
        end="Positive,POS_A,ERCC_1,9,9,9,9,9,9\n",
    ),
    "Compound Discoverer": csv(
        {"Name": NAMES, "RT [min]": OTHER / 9, "Area (Max.)": VALUES.max(0)}, by_sample("Area: {}")
    ),
    "SomaScan": csv(
        {"SlideId": OTHER[:6], "SampleId": SAMPLES, "NormScale_20": OTHER[:6] / 200},
        by_feature("seq.10{}.1"),
    ),
    "PLINK": csv(
        {"FID": "a", "IID": SAMPLES, "PAT": 0, "MAT": 0, "SEX": 1, "PHENOTYPE": -9}, by_feature()
    ),
    "numeric ids": csv({"pid": OTHER[:6]}, by_feature()),
    "an axis last": csv(by_sample("x{}y"), {"Wavelength (nm)": AXIS}),
    "a gap in the axis": csv({"Wavelength (nm)": [None, *AXIS[1:]]}, by_sample("x{}y")),
    "an error in the axis": csv({"Wavelength (nm)": ["#N/A", *AXIS[1:]]}, by_sample("x{}y")),
    "labels last": csv(by_feature(), {"Assay": SAMPLES}, end="2," * N + "LOD\n"),
    "dashes for units": csv(by_feature()).replace("\n", "\n" + ",".join("-" * N) + "\n", 1),
}


@pytest.mark.parametrize("kind", FILES)
def test_only_the_block_is_measured(read, kind):
    assert_allclose(read(FILES[kind]).values, VALUES)


def test_statas_kinds_of_missing(read):
    assert_allclose(read("x,y\n1.5,.a\n.b,2\n3,4\n").values, [[1.5, np.nan], [np.nan, 2], [3, 4]])


def test_a_question_with_a_frequent_unknown_answer_is_not_dropped(refusal):
    answers = np.resize(["Disagree", "Neutral", "Agree"], 12)
    odd = np.char.replace(answers, "Neutral", "Meh")
    assert '"Meh"' in refusal(csv(dict.fromkeys(["Q1", "Q2", "Q3"], answers), {"Q4": odd}))


def test_a_frame_keeps_a_respondent_with_no_answers():
    answers = pd.DataFrame({key: ["y", "n", None, *"ynynynyn"] for key in ["Q1", "Q2", "Q3"]})
    assert len(read_table(Reading(path="t"), answers).ids) == len(answers)


@pytest.mark.parametrize(
    "name, first, is_date",
    [
        ("Date Egg", 39_397, True),
        ("orderDate", 45_000.25, True),
        ("Date of flowering", 120, False),
        ("Candidate votes", 39_397, False),
    ],
)
def test_a_spreadsheets_day_numbers_are_not_measured(read, name, first, is_date):
    table = read(
        csv({"id": NAMES, name: (OTHER - 200) ** 2 * 5 + first, "a": VALUES[0], "b": VALUES[1]})
    )
    assert table.variables == [name] * (not is_date) + ["a", "b"]


@pytest.mark.parametrize("name", ["idno", "resp_no", "Station No", "respondent", "AccountNumber"])
def test_a_number_that_names_the_row_is_not_measured(read, name):
    assert read(csv({"a": VALUES[0], name: OTHER * 7, "b": VALUES[1]})).variables == ["a", "b"]


@pytest.mark.parametrize("last, is_date", [(20_241_231, True), (20_241_301, False)])
def test_a_date_written_as_one_number_is_not_measured(read, last, is_date):
    table = read(csv({"a": VALUES[0], "when": [*range(20_240_101, 20_240_130), last]}))
    assert table.variables == ["a"] and ("a date" in table.roles[1].reason) == is_date


RATINGS = {f"q{number}": RNG.integers(1, 6, 60) for number in range(8)}


@pytest.mark.parametrize(
    "name, values, is_measured",
    [
        ("pspwght", RNG.uniform(0.4, 2, 60), False),
        ("WTMEC2YR", RNG.uniform(1e3, 1e5, 60), False),
        ("QUESTNNR", RNG.permutation(900)[:60], False),
        ("weight", RNG.uniform(50, 90, 60), True),
        ("age", RNG.integers(18, 70, 60), True),
    ],
)
def test_a_surveys_weights_and_numbers_are_not_answers(read, name, values, is_measured):
    assert read(csv({name: values}, RATINGS)).variables == [name] * is_measured + list(RATINGS)


def test_sums_and_means_of_the_variables_are_annotations(read):
    answers, age = np.array(list(RATINGS.values())), RNG.integers(18, 70, 60)
    made = {"total": answers.sum(axis=0), "Mean of 3": answers[-3:].mean(axis=0).round(2)}
    table = read(csv({"age": age}, RATINGS, made, {"total pay": answers.sum(axis=0) + age % 7}))
    assert table.variables == ["age", *RATINGS, "total pay"]
    assert [each.name for each in table.annotations] == list(made)


COUNTS = RNG.poisson(RNG.lognormal(5, 1.5, 60), (6, 60)) + 1
GENES = {"gene": [f"g{i}x" for i in range(60)]}
BESIDE_SAMPLES = {
    "a score among descriptions": [
        {"Peak quality": RNG.uniform(100, 900, 60), "Nearest": GENES["gene"]},
        by_sample(values=COUNTS),
    ],
    "logged levels before a test": [
        {"Conc": np.log2(COUNTS.mean(axis=0)), "Fold": RNG.normal(size=60), "FDR": RNG.random(60)},
        by_sample(values=COUNTS),
    ],
    "each group's mean and spread": [
        by_sample(values=COUNTS),
        {"liver mean": COUNTS[:3].mean(axis=0), "liver SD": COUNTS[:3].std(axis=0)},
        {"avg_brain": COUNTS[3:].mean(axis=0)},
    ],
    "a second measure": [by_sample(values=COUNTS), by_sample("{} (norm)", COUNTS / 3)],
}


@pytest.mark.parametrize("kind", BESIDE_SAMPLES)
def test_only_the_samples_are_observations(read, kind):
    table = read(csv(GENES, *BESIDE_SAMPLES[kind]))
    assert table.ids == SAMPLES
    assert_allclose(table.values, COUNTS)


@pytest.mark.parametrize(
    "names",
    [
        ["SD_1", "SD_2", "ctl_1", "ctl_2", "ctl_3", "ctl_4"],
        ["P1", "P2", "P3", "P1_treated", "P2_treated", "P3_treated"],
        [f"{tissue} mean" for tissue in ("liver", "lung", "skin", "gut", "bone", "eye")],
    ],
)
def test_samples_that_only_sound_like_statistics_stay(read, names):
    assert read(csv(GENES, dict(zip(names, COUNTS, strict=True)))).ids == names


def test_shallow_replicates_beyond_a_description_stay(read):
    shallow = {"blank1": COUNTS[0] // 20, "blank2": COUNTS[1] // 20, "Nearest": GENES["gene"]}
    assert read(csv(GENES, shallow, by_sample(values=COUNTS))).ids == ["blank1", "blank2", *SAMPLES]


def test_replicates_beside_one_reference_are_samples(read):
    names = ["plasmid", "early1", "early2", "late1", "late2", "late3"]
    assert read(csv({"x": GENES["gene"]}, dict(zip(names, COUNTS, strict=True)))).ids == names


def test_sites_are_clustered_by_their_species_in_either_layout(read):
    sites = [f"Plot {number}" for number in range(1, 7)]
    wide = pd.DataFrame(COUNTS.T[:12], pd.Index(NAMES[:12], name="species"), sites)
    long = wide.reset_index().melt("species", var_name="plot", value_name="cover")
    long["elevation"] = np.repeat(OTHER[:6], 12)
    for text in (wide.to_csv(), long.to_csv(index=False)):
        table = read(text)
        assert table.ids == sites
        assert_allclose(table.values, COUNTS[:, :12])


def test_individuals_of_a_species_are_not_pivoted(read):
    trees = {"plot": np.arange(60) % 5, "species": np.resize(["oak", "ash", "elm"], 60)}
    assert read(csv(trees, {"height": COUNTS[0], "cover": COUNTS[1]})).values.shape[0] == 60


def test_a_long_table_is_known_by_each_assays_limit(read):
    long = {"USUBJID": np.repeat(NAMES, 6), "LBTESTCD": np.tile(list("uvwxyz"), N)}
    table = read(csv(long, {"LBSTRESN": VALUES.T.ravel(), "LBSTNRHI": np.tile(OTHER[:6], N)}))
    assert table.ids == NAMES
    assert_allclose(table.values, VALUES.T)


def test_a_melted_matrix_is_clustered_by_its_samples(read):
    samples = [f"{group}{number}" for group in ("ctl", "trt") for number in (1, 2, 3)]
    long = {"Var1": np.tile(NAMES, 6), "Var2": np.repeat(samples, N), "value": VALUES.ravel()}
    table = read(csv(long))
    assert table.ids == samples
    assert_allclose(table.values, VALUES)


@pytest.mark.parametrize(
    "names, label",
    [(["wt0", "wt1", "wt2", "wt3"], "rat"), (["pre_trt1", "post_trt1", "pre_trt2"], None)],
)
def test_repeated_measures_are_not_taken_for_samples(read, names, label):
    table = pd.DataFrame(np.random.default_rng(0).normal(80, 9, (14, len(names))), columns=names)
    if label:
        table.insert(0, label, [f"r{row}" for row in range(14)])
    assert read(table.to_csv(index=False)).variables == names
