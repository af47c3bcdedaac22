"""Outcomes, survival and contrasts, against SciPy and published numbers."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

import clustory
from clustory.analysis.assessment.survival import estimate_survival, kaplan_meier, log_rank
from clustory.reading.outcomes import read_outcomes
from clustory.records.data import Annotation, Annotations, FollowUp
from clustory.records.provenance import Relatives
from clustory.report.page import page_content, report_page
from clustory.settings.describing import SurvivalColumns

QUICK = {"embeddings": [], "resamples": 2, "k": 3}


def column(name, cells):
    levels = sorted({cell for cell in cells if cell})
    return Annotation(name, np.array([levels.index(c) if c else -1 for c in cells]), levels)


def follow_up(times, events, name="event", **more):
    columns = [column("t", times.split(",")), column(name, events.split(","))]
    survival = SurvivalColumns(time="t", event=name, **more)
    return read_outcomes(Annotations(columns, []), [], survival).follow_up


def random_groups(count, seed):
    rng = np.random.default_rng(seed)
    return [(rng.exponential(9 + 4 * n, 40).round(), rng.random(40) < 0.7) for n in range(count)]


@pytest.fixture(scope="module")
def study():
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 40, 30])
    table = pd.DataFrame(rng.normal(size=(120, 3)) + 9 * np.eye(3)[group], columns=list("xyz"))
    left = rng.random(120) < np.array([0.1, 0.3, 0.8])[group]
    table = table.assign(
        left=np.where(left, rng.choice(["Yes", "yes", "Y"], 120), "no"),
        spend=pd.Series(rng.normal(1000 * group, 900)).mask(np.arange(120) % 7 == 0),
        plan=rng.choice(["basic", "gold", "plus"], 120),
        days=rng.exponential(300 / (1 + group)).round(),
        dead=(rng.random(120) < 0.8).astype(int),
    )
    found = clustory.analyse(
        table,
        outcomes=["LEFT", "spend", "plan"],
        survival={"time": "days", "event": "dead"},
        contrasts=[[1, 3], ["small", 2]],
        names={3: "Small"},
        categorical="p*",
        exclude="d*",
        **QUICK,
    )
    assert list(found.labels) == list(group + 1)
    return table.assign(left=left, cluster=group + 1), found


def test_outcomes_are_never_analysed_whatever_else_names_them(study):
    assert list(study[1].table("matrix")) == ["id", "x", "y", "z"]
    assert set(study[1].table("associations").annotation) >= {"left", "spend", "plan"}
    assert not any("count as different groups" in note for note in study[1].notes)


def test_rates_and_means_match_scipy(study):
    table, found = study
    for row in found.table("outcomes").itertuples():
        values = table[table.cluster == row.cluster][row.outcome].dropna()
        if row.outcome == "spend":
            interval = stats.ttest_1samp(values, 0).confidence_interval()
        else:
            values = values == row.level if row.outcome == "plan" else values
            interval = stats.binomtest(values.sum(), len(values)).proportion_ci(method="wilson")
        expected = len(values), values.mean(), *interval
        assert (row.n, row.estimate, row.low, row.high) == pytest.approx(expected)
    assert len(found.table("outcomes")) == 3 * (1 + 1 + 3)


def test_outcomes_lead_the_findings_and_reach_the_figures(study):
    table, found = study
    low, _, high = table.groupby("cluster").left.mean()
    assert f"left: {low:.0%} in cluster 1, {high:.0%} in “Small”" in str(found).splitlines()[2]
    assert f"{high:.0%}" in {text.get_text() for text in found.figure("outcomes").axes[0].texts}
    curves, at_risk = found.figure("survival").axes
    expected = [
        str((own.days >= tick).sum())
        for _, own in table.groupby("cluster")
        for tick in curves.get_xticks()
    ]
    assert [text.get_text() for text in at_risk.texts] == expected


def test_the_page_gives_the_intervals_and_names_the_contrasted(study, tmp_path):
    pictures = [tmp_path / f"{name}.png" for name in ("overview", "outcomes")]
    for picture in pictures:
        Image.new("RGB", (4, 4)).save(picture)
    page = report_page(page_content("study", study[1]._analysis.view, Relatives()), pictures)
    assert "Cluster 1 against Small" in page and "plan = gold" in page and "log-rank test" in page
    row = study[1].table("outcomes").iloc[0]
    assert f"({row.low:.0%} to {row.high:.0%})" in page


def test_the_slide_gives_each_cluster_beside_the_whole(study):
    table, found = study
    figure, small = found.figure("summary"), table[table.cluster == 3]
    assert figure.get_figwidth() / figure.get_figheight() == pytest.approx(16 / 9)
    texts = [text.get_text().strip() for text in figure.axes[0].texts]
    assert f"overall {table.left.mean():.0%}" in texts
    row = texts[texts.index("Small") :]
    median = f"{found.table('survival')['median'][2]:.3g}"
    assert row[1:5] == ["30 (25%)", median, f"{small.left.mean():.0%}", "z"]
    assert row[5:7] == [f"{small.z.mean():.3g}", f"overall {table.z.mean():.3g}"]


def test_a_contrast_leaves_the_other_clusters_out(study):
    table, found = study
    rows = found.table("contrasts")
    assert list(rows.a.unique()) == ["1", "Small"] and "p" not in rows
    assert rows.variable[2] == "y"
    for row in rows[rows.a == "1"].itertuples():
        a, b = (table[table.cluster == number][row.variable] for number in (1, 3))
        auc = stats.mannwhitneyu(a, b).statistic / len(a) / len(b)
        d = stats.ttest_ind(a, b).statistic * np.sqrt(1 / len(a) + 1 / len(b))
        expected = a.mean(), b.mean(), auc, d
        assert (row.mean_a, row.mean_b, row.auc, row.cohens_d) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
@pytest.mark.parametrize("seed", range(3))
def test_curves_and_the_log_rank_test_match_scipy(seed):
    groups = random_groups(2, seed)
    data = [stats.CensoredData.right_censored(times, ~happened) for times, happened in groups]
    assert log_rank(groups)[1:] == pytest.approx((stats.logrank(*data).statistic ** 2, 1))
    curve, expected = kaplan_meier(*groups[0]), stats.ecdf(data[0]).sf
    low, high = expected.confidence_interval(method="log-log")
    for band, step in zip(curve.bands, (expected, low, high), strict=True):
        assert band[1:-1] == pytest.approx(step.probabilities[:-1], nan_ok=True)


def test_the_log_rank_test_of_several_groups_matches_its_definition():
    groups = random_groups(4, 0)
    excess, covariance = np.zeros(4), np.zeros((4, 4))
    for time in np.unique(np.concatenate([times for times, _ in groups]))[:-1]:
        at_risk = [(times >= time).sum() for times, _ in groups]
        events = [happened[times == time].sum() for times, happened in groups]
        drawn = stats.multivariate_hypergeom(at_risk, sum(events))
        excess, covariance = excess + events - drawn.mean(), covariance + drawn.cov()
    chi_squared = excess[1:] @ np.linalg.solve(covariance[1:, 1:], excess[1:])
    nobody = np.empty(0), np.empty(0, bool)
    assert log_rank([*groups, nobody])[1:] == pytest.approx((chi_squared, 3))


def test_a_median_is_not_reached_and_a_cluster_may_have_no_times():
    times, happened = np.array([1, 2, 3, 4, 1, 2, 9, np.nan]), np.arange(8) < 5
    found = estimate_survival(FollowUp("t", "e", times, happened), np.repeat([1, 2, 3], [4, 3, 1]))
    assert found.median.estimate[:3] == pytest.approx([2, np.nan, np.nan], nan_ok=True)
    assert found.event_free.estimate[:3] == pytest.approx([0.5, 2 / 3, np.nan], nan_ok=True)
    assert (found.at, found.df) == (2, 1)


@pytest.mark.parametrize(
    "events",
    [
        "1,0,1",
        "2,1,2",
        "TRUE,FALSE,TRUE",
        "Dead,alive,dead",
        "1:DECEASED,0:LIVING,1:DECEASED",
        "x,,x",
    ],
)
def test_an_event_is_read_in_any_evident_spelling(events):
    assert list(follow_up("5,0,7", events).happened) == [True, False, True]


def test_a_difference_of_dates_is_read_in_days():
    assert list(follow_up("2 days 12:00:00,1 day", "1,0").times) == [2.5, 1]


def test_the_user_says_which_values_are_the_event():
    assert list(follow_up("5,6,7", "0,1,2", event_is=[1, 2]).happened) == [False, True, True]
    assert list(follow_up("5,6,7", "0,1,0", "censored", event_is=0).happened) == [True, False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("5,-1,7", "1,0,1"), "cannot be negative"),
        (("5,lost,7", "1,0,1"), "has lost"),
        (("2020-01-02,2021-03-04", "1,0"), "Subtract the start"),
        (("5,6,7", "0,0,0"), "no event"),
        (("5,,7", "0,1,0"), "no event"),
        (("5,6,7", "0,1,2"), "event_is"),
        (("5,6,7", "a,b,a"), "event_is"),
        (("5,6,7", "0,1,0", "is_censored"), "event_is"),
    ],
)
def test_bad_times_and_events_are_refused(arguments, message):
    with pytest.raises(clustory.UserError, match=message):
        follow_up(*arguments)


@pytest.mark.parametrize(
    ("cells", "titles"),
    [
        ("0,1,1", ["y"]),
        ("False,True,", ["y"]),
        ("no,yes,unknown", ["y"]),
        ("0,0,0", ["y"]),
        ("pass,fail,pass", ["y = fail"]),
        ("stayed,churned,churned", ["y = churned"]),
        ("a,a,b", ["y = b"]),
        ("1,2,5", []),
    ],
)
def test_which_level_of_an_outcome_gets_the_rate(cells, titles):
    found = read_outcomes(Annotations([column("y", cells.split(","))], []), ["y"], None)
    assert list(found.outcomes["y"].values()) == titles
