"""Refuse, before the analysis starts, what the table or the machine cannot support."""

from collections.abc import Iterable
from importlib.util import find_spec

from clustory import limits
from clustory.analysis.space import components_used
from clustory.errors import SettingsError, UserError
from clustory.machine import usable_memory_gb
from clustory.pipeline import costs
from clustory.pipeline.plan import Plan
from clustory.reading.sources import Source
from clustory.records.shape import Shape
from clustory.settings.distance_table import check_distance_rows
from clustory.settings.methods import MAPS


def check_installed(plans: Iterable[Plan]) -> None:
    """Refuse methods whose optional packages are missing."""
    missing = [
        f"{plan.name} asks for {method.title}, which needs {package}. Run: pip install {package}"
        for plan in plans
        for method in (MAPS[name] for name in plan.dataset.embeddings)
        for module, package in filter(None, [method.requires])
        if not find_spec(module)
    ]
    if missing:
        raise SettingsError(missing)


def check_reading(source: Source, plan: Plan) -> None:
    """Refuse a file that is too large to read."""
    needs = costs.reading_needs(source)
    _check_memory(needs, plan, f"reading {source.path}", "Save fewer of its rows or columns")


def check_analysis(shape: Shape, plan: Plan) -> None:
    """Refuse settings that cannot be run on a table of this shape."""
    dataset = plan.dataset
    rows, columns = shape.rows, costs.prepared_columns(shape, dataset)
    if rows > limits.MAX_OBSERVATIONS:
        raise UserError(
            f"{plan.source.path} has {rows:,} observations, and the limit is"
            f" {limits.MAX_OBSERVATIONS:,}. Cluster a sample, and place the others with `assign`."
        )
    check_distance_rows(dataset.distance, rows)
    for k in plan.sizes.kmeans + plan.sizes.trees:
        limits.check_k(k, rows, "observations")

    fewer = "Set top_variables to fewer" if columns > 100 else "Cluster a sample of the rows"
    reduced = components_used(rows, columns, dataset.space) is not None
    # Such a transform makes every variable dense, before any is dropped.
    is_densified = costs.leaves_no_zeros(dataset) and shape.stored_values < rows * shape.columns
    remedies = {
        "scale": ("preparing", "Set transform to lognorm" if is_densified else fewer),
        "pca": ("the components of", fewer),
        "tree": ("the tree of", "Set hierarchy.linkage to ward and space to 50"),
        "neighbours": (
            "the neighbours of",
            fewer if reduced or columns <= 50 else "Set space to 50",
        ),
        "description": ("describing the clusters of", fewer),
    }
    if dataset.embeddings:
        remedies["map"] = ("mapping", "Set embeddings to [] or lower tsne.perplexity")
    for kind, (doing, remedy) in remedies.items():
        task = f"{doing} {rows:,} observations by {columns:,} variables"
        _check_memory(costs.needs(kind, shape, plan), plan, task, remedy)


def _check_memory(needs: costs.Needs, plan: Plan, task: str, remedy: str) -> None:
    limit_gb = plan.max_memory_gb or usable_memory_gb()
    if needs.mem_mb > limit_gb * 1000:
        raise UserError(
            f"{task} needs about {needs.mem_mb / 1000:.1f} GB of memory, and the limit is"
            f" {limit_gb:.1f} GB. {remedy}, or set max_memory_gb if the jobs can have more."
        )
