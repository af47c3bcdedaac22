"""What the report says of the user's own labels, and its tables of counts."""

from dataclasses import dataclass

import numpy as np

from clustory.analysis.numerics.labels import cross_table
from clustory.errors import listed
from clustory.figures.number_formats import percent
from clustory.figures.view import View
from clustory.pipeline import label_tables
from clustory.records.associations import LEVEL
from clustory.records.base import Ints
from clustory.report.clusters import (
    CLOSE_EFFECT,
    NOTABLE_EFFECT,
    Cluster,
    links_to_clusters,
)
from clustory.report.listings import MAX_ROWS, Row
from clustory.wording import counted, joined

MIN_COHESION = 2 / 3  # of the way from chance to all neighbours
MAX_NAMED = 4
MAX_COUNT_TABLES = 12
MAX_COUNTED_CLUSTERS, MAX_COUNTED_LEVELS = 60, 24


@dataclass(frozen=True)
class CountTable:
    """The described clusters against another grouping."""

    title: str
    levels: list[str]
    counts: list[list[int]]  # the largest clusters by `levels`


def judgement_sentences(results: View, clusters: list[Cluster]) -> str:
    """The findings on an annotation under `use`: cohesion, merges, and mislabelled observations."""
    found = results.judgement
    if not (found and results.clusterings.annotation):
        return ""
    grades = list(zip(clusters, _grades(results), strict=True))
    loose = [cluster.quoted for cluster, grade in grades if grade == "loose"]
    tested = sum(grade != "untested" for _, grade in grades)
    if not loose:
        every = (
            "Every label"
            if tested == len(grades) - bool(results.clusterings.unlabelled)
            else "Every label with several members"
        )
        sentences = [f"{every} holds together."]
    elif len(loose) == tested:
        sentences = ["No label holds together."]
    else:
        verb = "does" if len(loose) == 1 else "do"
        held = tested - len(loose)
        sentences = [
            f"{held:,} of {tested:,} labels {'holds' if held == 1 else 'hold'} together, but"
            f" {_some(loose)} {verb} not."
        ]
    pairs = [
        f"{clusters[each.first - 1].quoted} with {clusters[each.second - 1].quoted}"
        for each in found.merges
    ]
    sentences.append(f"These merge: {_some(pairs)}." if pairs else "No two labels merge.")
    return " ".join([*sentences, _suspects(results)])


def found_by_clustering(clusters: list[Cluster]) -> str:
    """Which of the user's labels come back as groups in the resamples."""
    tested = [each for each in clusters if each.stability != "untested"]
    stable = [each.quoted for each in tested if each.stability == "stable"]
    if not tested:
        return ""
    which = (
        "each of them"
        if len(stable) == len(tested)
        else _some(stable)
        if stable
        else "none of them"
    )
    rest = ", but not the others" if 0 < len(stable) < len(tested) else ""
    return f"When the data are resampled, the values reliably set apart {which}{rest}."


def label_rows(results: View) -> list[Row]:
    """Each label's row of tables/label_summary.csv, with its grade."""
    assert results.judgement
    columns = label_tables.label_summary(results.clusterings, results.judgement)
    return _as_rows(columns | {"grade": _grades(results)}, len(columns["label"]))


def suspect_rows(results: View) -> list[Row]:
    """The first rows of tables/mislabelled.csv."""
    assert results.judgement
    columns = label_tables.mislabelled(results.prepared, results.clusterings, results.judgement)
    return _as_rows(columns, MAX_ROWS)


def count_tables(results: View) -> list[CountTable]:
    """The described clusters against each categorical annotation that they follow.

    A strong link counts even where there are too few observations to rule out chance.
    """
    labels = results.selected.labels
    shown = {each.name: each for each in results.shown_annotations if each.levels}
    tables = [
        _count_table(link.annotation, labels, each.values, each.levels or [])
        for link in links_to_clusters(results)
        if (each := shown.get(link.annotation))
        and (
            link.effect >= CLOSE_EFFECT
            or (link.effect >= NOTABLE_EFFECT and link.p_adjusted < LEVEL)
        )
    ][:MAX_COUNT_TABLES]
    if (best := results.clusterings.recommended) is not results.selected:
        numbers = [str(number + 1) for number in range(best.k)]
        title = f"the workflow's own clusters ({best.title})"
        tables.append(_count_table(title, labels, best.labels - 1, numbers))
    return tables


def _count_table(title: str, labels: Ints, codes: Ints, levels: list[str]) -> CountTable:
    """Each level stands under the cluster that holds most of it, so that a match is a diagonal."""
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.argsort(-sizes, kind="stable")[: min(MAX_COUNTED_LEVELS, np.count_nonzero(sizes))]
    column_of = np.full(len(levels) + 1, len(kept))  # the last is for -1, a missing value
    column_of[kept], column_of[-1] = np.arange(len(kept)), len(kept) + 1
    counts = cross_table(labels, column_of[codes] + 1)
    names = [levels[level] for level in kept]
    names += [f"({counted(np.count_nonzero(sizes) - len(kept), 'other level')})", "(missing)"]
    order = np.argsort(counts[:, : len(kept)].argmax(axis=0), kind="stable").tolist()
    order += [extra for extra in range(len(kept), counts.shape[1]) if counts[:, extra].any()]
    return CountTable(
        title, [names[c] for c in order], counts[:MAX_COUNTED_CLUSTERS, order].tolist()
    )


def _grades(results: View) -> list[str]:
    assert results.judgement
    cohesion, chance = results.judgement.cohesion, results.judgement.chance
    holds = cohesion >= chance + MIN_COHESION * (1 - chance)
    return list(
        np.where(np.isnan(cohesion), "untested", np.where(holds, "holds", "loose")).tolist()
    )


def _suspects(results: View) -> str:
    assert results.judgement
    found, ids = results.judgement.suspects, results.prepared.ids
    if not len(found.rows):
        beyond = "Apart from that, no" if results.judgement.merges else "No"
        return f"{beyond} observation looks mislabelled."
    count = len(found.rows)
    share = f" ({percent(count / len(ids))})" if count > MAX_NAMED else ""
    sentence = (
        f"{counted(count, 'observation')}{share} {'looks' if count == 1 else 'look'} mislabelled:"
        f" {listed([ids[row] for row in found.rows], MAX_NAMED)}."
    )
    pairs = zip(found.rows, found.partner, strict=True)
    swaps = [f"{ids[row]} with {ids[partner]}" for row, partner in pairs if row < partner]
    return sentence + (f" Perhaps swapped: {_some(swaps)}." if swaps else "")


def _some(words: list[str]) -> str:
    rest = [f"{len(words) - MAX_NAMED:,} more"] * (len(words) > MAX_NAMED)
    return joined([*words[:MAX_NAMED], *rest])


def _as_rows(columns: Row, most: int) -> list[Row]:
    rows = zip(*(values[:most] for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
