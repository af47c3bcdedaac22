"""On generated tables and settings, each sentence agrees with the tables of the same run."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clustory import Results, analyse
from clustory.report.clusters import describe_clusters
from clustory.report.findings import Findings, findings
from clustory.report.methods import write_methods

CHOICES = {
    "rows": [9, 24, 45, 70, 110],
    "columns": [2, 5, 12, 60],
    "groups": [1, 1, 2, 3, 5],
    "distance": [3, 8, 24],  # between the groups' centres, in standard deviations
    "k": [{}, {}, {}, {"k": 6}, {"k": [3, 4]}, {"kmeans": {"k": 4, "restarts": 3}}],
    "tree": [
        {},
        {"linkage": ["average", "ward"]},
        {"linkage": "complete", "metric": "manhattan"},
        {"k": [2, 3], "height": 6},
    ],
    "others": [{}, {}, {"space": 2}, {"top_variables": 3}, {"use": "kind"}, {"missing": "drop"}],
}
PLAIN = {"rows": 110, "columns": 5, "distance": 24, "k": {}, "tree": {}, "others": {}}
# Cases that random choices could miss, by their seeds.
FORCED = {
    0: PLAIN | {"groups": 1},
    1: PLAIN | {"groups": 2, "k": {"k": 4}},
    2: PLAIN | {"groups": 4, "k": {"k": 2}},
}
SEEDS = range(20)


@dataclass(frozen=True)
class Case:
    table: pd.DataFrame
    settings: dict
    found: Results
    findings: Findings
    methods: str


@cache
def case_of(seed):
    rng = np.random.default_rng(seed)
    drawn = {name: options[rng.integers(len(options))] for name, options in CHOICES.items()}
    rows, columns, groups, distance, k, tree, others = (drawn | FORCED.get(seed, {})).values()
    planted = np.arange(rows) % groups
    centres = rng.normal(size=(groups, columns)) * distance / np.sqrt(2 * columns)
    values = rng.normal(size=(rows, columns)) + centres[planted]
    table = pd.DataFrame(values, [f"r{row}" for row in range(rows)]).add_prefix("v")
    table[[f"flat{number}" for number in range(rng.integers(3))]] = 1.5
    table.iloc[: rng.integers(2)] = np.nan
    table.iloc[2 : 2 + rng.integers(2), 0] = np.nan
    table["kind"] = [f"kind {each}" for each in (planted if groups > 1 else np.arange(rows) % 2)]
    settings = {"hierarchy": tree, "resamples": int(rng.integers(2, 6)), **k, **others}
    found = analyse(table, threads=1, **settings)
    view = found._analysis.view
    methods = " ".join(write_methods(view).sentences)
    return Case(table, settings, found, findings(view, describe_clusters(view)), methods)


@pytest.fixture(params=SEEDS)
def case(request):
    return case_of(request.param)


def numbers(pattern, text):
    """The whole numbers in the pattern's groups, wherever it matches. `#` stands for a list."""
    matches = re.finditer(pattern.replace("#", r"(\d+(?:(?:, | and )\d+)*)"), text)
    return [int(n) for m in matches for n in re.findall(r"\d+", " ".join(m.groups("")))]


def spelled_out(text):
    """With `2, 3, 4, 5` for `2 to 5`."""
    return re.sub(r"(\d+) to (\d+)", lambda m: str([*range(int(m[1]), int(m[2]) + 1)])[1:-1], text)


def test_what_was_analysed_and_left_out_adds_up_to_the_table(case):
    rows, variables = numbers("We analysed # observations of # variable", case.methods)
    assert rows == len(case.found.labels) and variables == len(case.found.table("pca_loadings"))
    without = "".join(re.findall(r"That is without .*?\.", case.methods))
    assert rows + sum(numbers("# observation", without)) == len(case.table)
    assert variables + sum(numbers("# (?:constant )?variable", without)) == case.table.shape[1] - 1
    filled = case.table.loc[case.found.labels.index].isna().any(axis=None)
    assert ("Missing measurements were replaced" in case.methods) == filled
    for note in case.found._analysis.view.prepared.notes:
        assert not note.left_out or numbers("^(?:the )?#", note.left_out) == [len(note.items)]


def test_the_choice_of_k_names_the_silhouettes_true_peak(case):
    search, columns = case.found.table("k_search").dropna(), case.found.table("clusters").columns
    searched = "k" not in case.settings and not (
        "kmeans" in case.settings and "k" in case.settings["hierarchy"]
    )
    said = numbers(r"at # values of k from # to #, .*? highest at k = #", case.methods)
    assert bool(said) == (searched and len(search) > 1)
    if said:
        best = search.set_index("k").silhouette
        assert said == [len(search), search.k.min(), search.k.max(), best.idxmax()]
        (limit,) = numbers("best k up to # instead", case.methods) or [best.idxmax()]
        taken = best.loc[:limit].idxmax()
        assert ("instead" in case.methods) == (taken != best.idxmax())
        method = "kmeans" if "kmeans" not in case.settings else "ward|complete"
        assert any(re.fullmatch(f"({method})_k{taken}", column) for column in columns)


def test_each_fit_and_cut_is_one_of_the_tables(case):
    clusters = case.found.table("clusters")
    ks = sorted(clusters.filter(regex="^kmeans_k").nunique())
    assert sorted(numbers(r"k-means \(k = #\)", case.methods)) == ks
    starts = case.settings.get("kmeans", {}).get("restarts")
    assert not starts or numbers(r"# k-means\+\+", case.methods) == [starts]
    trees = re.findall(r"built by (\w+)\S* linkage(.*?)\.(?= [A-Z])", case.methods)
    assert len(trees) == len(np.atleast_1d(case.settings["hierarchy"].get("linkage", "ward")))
    for linkage, words in trees:
        cuts = clusters.filter(regex=f"^{linkage.lower()}_[kh]").nunique()
        assert sorted(numbers(r"at k = #|\(# cluster", words)) == sorted(cuts)
        assert ("Manhattan" in words) == ("metric" in case.settings["hierarchy"])
    reduced = "space" in case.settings and len(case.found.table("pca_loadings")) > 2
    assert (") on the leading 2 principal components" in case.methods) == reduced


def test_the_partitions_compared_add_up_and_none_with_a_set_k_is_said_to_lack_it(case):
    sources = re.search(r"We compared (\d+) partitions \((.*?)\) in", case.methods)
    assert sum(numbers("# by", sources[2])) == int(sources[1])
    clusters, verdict = case.found.table("clusters"), case.found.verdict
    has_gap_groups = clusters.columns.str.startswith("gaps_").any()
    assert ("by the gaps" in sources[2]) == has_gap_groups
    assert ("The groups that gaps separate were found" in case.methods) == has_gap_groups
    rivals = numbers("Of the # that had", case.methods)
    assert numbers("Of # (?:eligible )?candidates", verdict["reason"]) in ([], rivals)
    wanted = np.atleast_1d(case.settings["hierarchy"].get("k") or case.settings.get("k", []))
    for each in case.found._analysis.view.partitions:
        if each.method == "tree" and each.k in wanted:
            assert "that you set" not in verdict["runners_up"].get(each.title, "")


def test_the_clusters_reported_and_their_trust_are_those_of_the_summary(case):
    summary = case.found.table("cluster_summary")
    assert numbers("over # bootstrap", case.methods) == [case.settings["resamples"]]
    if "use" in case.settings:
        assert f"your own {len(summary)} labels" in case.findings.clusters
        return
    assert numbers("We report # cluster", case.methods) == [len(summary)]
    assert numbers("^.*? # (?:clusters|slices)", case.findings.clusters) == [len(summary)]
    stability = case.found.table("stability").set_index("partition")
    summary["jaccard"] = stability.jaccard[case.found.verdict["partition"]].to_numpy()
    tested = summary[summary["size"] > 1]
    grades = {
        "back reliably": tested.jaccard.round(2) >= 0.75,
        "shaky": tested.jaccard.round(2) < 0.6,
    }
    for words, holds in grades.items():
        sentence = "".join(each for each in case.findings.trust.split(".") if words in each)
        named = numbers("Clusters? #", spelled_out(sentence))
        named = list(summary.cluster) if re.match(" ?(All|Both)", sentence) else named
        assert named == list(tested.cluster[holds])
    outliers = case.found.table("observations").outlier.sum()
    assert sum(numbers("# outlier", case.findings.trust)) == outliers


def test_what_is_said_of_borders_is_in_their_table(case):
    borders, said = case.found.table("borders"), case.findings.clusters
    evidence = borders.set_index(["a", "b"]).evidence
    for words, kind in [("The edges", "overlap"), ("The border", "none")]:
        for sentence in re.findall(f"{words} [^.]*", said):
            pairs = re.findall(r"of (\d+) and (\d+)", sentence)
            assert [(int(a), int(b)) for a, b in pairs] == list(evidence.index[evidence == kind])
    assert not re.search("separates? them", said) or set(evidence) == {"gap"}


def test_an_annotations_agreement_is_scikit_learns(case):
    links = case.found.table("associations")
    links = links[(links["with"] == case.found.verdict["partition"]) & (links.annotation == "kind")]
    said = re.search(r"follow “kind” .*?adjusted Rand index ([\d.]+)", case.findings.annotations)
    assert bool(said) == (links.p_adjusted < 0.05).any()
    rand = adjusted_rand_score(case.table.kind[case.found.labels.index], case.found.labels)
    assert not said or float(said[1]) == pytest.approx(rand, abs=0.005)


def test_nothing_undrawn_uncited_or_internal_is_named(case):
    drawn = len(case.found.labels) >= 30
    everything = " ".join([case.methods, str(case.found), *case.found.notes])
    assert ("t-SNE" in case.methods) == drawn and (drawn or "t-SNE" not in everything)
    assert not re.search(r"[a-z]_[khr]\d|\bnan\b|\bNone\b", everything)
    cited = numbers(r"\[#\]", case.methods)
    references = write_methods(case.found._analysis.view).references
    assert list(dict.fromkeys(cited)) == list(range(1, len(references) + 1))


def test_the_cases_reach_each_kind_of_sentence():
    said = " ".join(f"{case_of(s).methods} {case_of(s).findings.clusters}" for s in SEEDS)
    kinds = ["best k up to", "Gaps separate", "The border of", "at height", "least variance"]
    assert [each for each in kinds if each not in said] == []
