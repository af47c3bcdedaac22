"""The sentences on several files or tables: what each adds, and how they were joined."""

from collections.abc import Callable

import numpy as np

from clustory.errors import listed
from clustory.figures.number_formats import percent, score
from clustory.figures.view import View
from clustory.reading.stacking import source_of
from clustory.wording import counted, joined

MFA = "Escofier B, Pagès J (1994), Computational Statistics & Data Analysis 18:121-140"


def contribution_sentences(results: View) -> str:
    """For the findings: each table's share, and its agreement alone with the clusters."""
    found = results.contributions or []
    if len(found) < 2:
        return ""
    shares = joined([f"{each.table} {percent(each.share)}" for each in found])
    alone = [f"{x.table} {score(x.adjusted_rand)}" for x in found if np.isfinite(x.adjusted_rand)]
    agreement = f" Clustered alone, each agrees with the result by adjusted Rand: {joined(alone)}."
    return f"Shares of the analysed variance: {shares}." + agreement * bool(alone)


def stacking_sentence(results: View) -> str:
    """The files that one table was stacked from, for the findings and the methods."""
    if not (source := source_of(results.table)) or len(source.levels or []) < 2:
        return ""
    sizes = np.bincount(source.values[source.values >= 0])
    files = [f"{name} ({size:,})" for name, size in zip(source.levels or [], sizes, strict=True)]
    return f"{len(files):,} sources were stacked on their common variables: {listed(files)}."


def for_each_table(results: View, describe: Callable[[View], str]) -> list[str]:
    """What `describe` says of each table's preparation, once for those that had the same."""
    if not results.prepared.parts:
        return [describe(results)]
    alike: dict[str, list[str]] = {}
    for name in results.prepared.parts:
        alike.setdefault(describe(_alone(results, name)), []).append(name)
    return [f"In {joined(x)}, {text[0].lower()}{text[1:]}" for text, x in alike.items() if text]


def _alone(results: View, table: str) -> View:
    own = results.prepared.parts[table]
    return View(
        lambda name: own if name == "prepared" else getattr(results, name), results.settings
    )


def joining_method(results: View, cite: Callable[[str], str]) -> list[str]:
    """The methods' sentences on how the prepared tables became one matrix. Some are empty."""
    if not (found := results.contributions):
        return []
    sizes = joined([f"{each.table} ({counted(each.variables, 'variable')})" for each in found])
    weights = [f"{each.weight:g} for {each.table}" for each in found if each.weight != 1]
    total = len(results.prepared.ids)
    lacking = [f"{total - x.observations:,} of {x.table}" for x in found if x.observations < total]
    return [
        f"The tables {sizes} were joined by id. Each was centred and divided by the standard"
        " deviation of its first principal component, as in multiple factor analysis"
        f" {cite(MFA)}.",
        f"Variances were then multiplied by {joined(weights)}." * bool(weights),
        f"Absent rows ({joined(lacking)}) took their leading components from the observation that"
        " was nearest in the other tables, and their residuals from a mix of the nearest."
        * bool(lacking),
        "Each table alone was compared with the result by k-means, at the same k.",
    ]
