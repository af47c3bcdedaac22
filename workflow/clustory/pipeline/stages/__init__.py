"""The stages, in an order in which they can run.

A stage is a function from records and typed settings to a record. Its parameters' names say what
it gets: a name from this table is that stage's record (with `parent_` before it, the parent
dataset's), `threads` is the number of threads, `variant` is its entry of `each`, and any other
name is a setting (see `Plan`).

A stage imports its methods inside the function. The Snakefile reads these signatures at every
start, and each job should load only the libraries that it uses.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from clustory.pipeline.plan import Plan
from clustory.pipeline.stages import (
    assessment,
    choosing,
    data,
    partitions,
    provenance,
    quality,
    removal,
    structure,
    subset,
    verdict,
)


@dataclass(frozen=True)
class Stage:
    """A stage's function, and when and how often it runs."""

    function: Callable[..., Any]
    # With this it runs once for each named variant, and later stages get the list of its records.
    each: Callable[[Plan], Mapping[str, Any]] | None = None
    # Where this is false it does not run, and later stages get None, or the record of the
    # stage that `otherwise` names.
    when: Callable[[Plan], object] = lambda plan: True
    otherwise: str | None = None
    # Where this gives another function, that one makes the record.
    instead: Callable[[Plan], Callable[..., Any] | None] = lambda plan: None


STAGES = {
    "table": Stage(data.table, instead=lambda plan: subset.subset if plan.selection else None),
    "checksums": Stage(provenance.checksums),
    "quality": Stage(quality.quality),
    "prepared": Stage(data.prepared),
    "annotations": Stage(data.annotations),
    "pca": Stage(structure.pca),
    "modules": Stage(structure.modules),
    "variable_tree": Stage(structure.variable_tree),
    "trees": Stage(
        structure.tree, each=lambda plan: {f"tree_{x}": x for x in plan.dataset.hierarchy.linkage}
    ),
    "neighbours": Stage(structure.neighbours),
    "maps": Stage(structure.map_, each=lambda plan: {f"map_{x.name}": x for x in plan.map_runs}),
    "own_maps": Stage(structure.own_maps),
    "verdict": Stage(verdict.verdict),
    "trial_shards": Stage(partitions.trial_shard, each=lambda plan: plan.shard_jobs("k_trials")),
    "k_search": Stage(partitions.k_search),
    "restart_shards": Stage(partitions.restart_shard, lambda plan: plan.shard_jobs("restarts")),
    "kmeans": Stage(partitions.kmeans),
    "requested_partitions": Stage(
        partitions.requested_partition, each=lambda plan: {x.name: x for x in plan.partition_runs}
    ),
    # Three stages, so that `use` redoes no clustering, and `names` no resampling either.
    "compared": Stage(partitions.clusterings),
    "chosen": Stage(choosing.chosen, when=lambda plan: plan.dataset.use, otherwise="compared"),
    "clusterings": Stage(choosing.named, when=lambda plan: plan.dataset.names, otherwise="chosen"),
    "judgement": Stage(choosing.judgement, when=lambda plan: plan.judges_labels),
    "resample_shards": Stage(assessment.resample_shard, lambda plan: plan.shard_jobs("resamples")),
    "stability": Stage(assessment.stability),
    "description": Stage(assessment.description),
    "rules": Stage(assessment.rules),
    "associations": Stage(assessment.associations),
    "agreement": Stage(assessment.agreement),
    "permanova": Stage(assessment.permanova),
    "removal": Stage(removal.removal, when=lambda plan: plan.dataset.remove),
    "quality_links": Stage(quality.quality_links),
    "model": Stage(assessment.model),
    "assigned": Stage(assessment.assigned, when=lambda plan: plan.new_rows),
    "provenance": Stage(provenance.provenance),
}
