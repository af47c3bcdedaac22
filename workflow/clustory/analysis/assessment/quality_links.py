"""Whether the clusters and the components follow how well the observations were measured."""

from dataclasses import replace

import numpy as np

from clustory.analysis.assessment.annotation_tests import associate, leading_targets
from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.pca import leading_scores
from clustory.records.answers import Partition
from clustory.records.associations import LEVEL, Association
from clustory.records.base import Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.quality import Quality, QualityLinks

CLOSE_EFFECT = 0.7  # from here on, the measure accounts for half of the variance in ranks
MAX_PATTERN_COLUMNS = 100
# What each measure is called in a sentence, and what else to suspect if the results follow it.
MEASURES = {
    "total": ("each observation's total", "sequencing depth or the amount loaded"),
    "detected": ("the number of variables detected", "depth or sensitivity"),
    "missing_share": ("the share of missing values", "what was not measured"),
    "missing_pattern": ("the pattern of missing values", "what was not measured, as in a batch"),
}


def link_quality(
    table: Table,
    quality: Quality,
    rows: Ints,
    chosen: Partition,
    scores: Floats,
    seed: int,
    axis: str = "PC",
) -> QualityLinks:
    """The measures' effect sizes. `rows` are the table's that were analysed.

    The measures come from the analysed values, so no p would be valid, and none is given. It serves
    only to hold back a warning where few rows make a large effect likely.
    """
    measures = {
        "missing_pattern": _missing_pattern(table.values, rows)
        if quality.missing_share.any()
        else None,
        "missing_share": quality.missing_share[rows],
    }
    if "total" in quality.checks:
        measures |= {"total": quality.total[rows], "detected": quality.detected[rows].astype(float)}
    measures |= {f"total in {name}": each[rows] for name, each in quality.table_totals.items()}
    varying = [
        Annotation(name, values)
        for name, values in measures.items()
        # Totals that were scaled to be equal differ only by rounding.
        if values is not None and np.ptp(values[~np.isnan(values)]) > 1e-3 * np.nanmax(abs(values))
    ]
    found = associate([chosen], chosen.name, scores, varying, seed, axis).tests
    effects = [replace(each, p=np.nan, p_adjusted=np.nan) for each in found]
    return QualityLinks(effects, _warnings(found, chosen.name, axis))


def _missing_pattern(values: Matrix, rows: Ints) -> Floats | None:
    """The first component of which values are missing. It tells batches that lack equally many."""
    if not matrices.has_missing(values):
        return None
    values = matrices.take(values, rows)
    _, missing = matrices.count_missing(values)
    balance = np.minimum(missing, len(rows) - missing)
    columns = np.argsort(-balance, kind="stable")[:MAX_PATTERN_COLUMNS]
    columns = np.sort(columns[balance[columns] > 0])
    if not len(columns):
        return None
    pattern = np.isnan(matrices.dense(values[:, columns])).astype(float)
    return leading_scores(pattern, 1)[:, 0].round(9)  # so that equal patterns tie


def _warnings(associations: list[Association], recommended: str, axis: str) -> list[Note]:
    """Measures that go together would repeat each other, so each result names its strongest."""
    followers: dict[str, list[str]] = {}
    for target, words in leading_targets(recommended, axis).items():
        links = [each for each in associations if each.target == target and each.p_adjusted < LEVEL]
        best = max(links, key=lambda each: round(each.effect, 2), default=None)
        if best and best.effect >= CLOSE_EFFECT:
            followers.setdefault(best.annotation, []).append(f"{words} ({best.stated})")
    return [
        Note(
            "warning",
            f"{MEASURES[kind][0].capitalize()}{name.removeprefix(kind)} goes closely with"
            f" {' and '.join(targets)}. Check whether the structure comes from"
            f" {MEASURES[kind][1]}.",
        )
        for name, targets in followers.items()
        for kind in name.split()[:1]
    ]
