"""What Snakemake's own rerun triggers lack.

They miss an edited module, so every rule gets a param that digests its code and its settings.
Their notes are in .snakemake/, which a copy may lack, and they leave a stale file in place until
its job runs. So each job also leaves its digest in the dataset's folder, as part of a trace.
"""

import inspect
import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from snakemake.io import ancient
from snakemake.iocontainers import Wildcards

from clustory.files import KNOWN_CHECKSUMS, checksum, digest
from clustory.pipeline.folder import Trace
from clustory.reading.sources import files_in, sources_among
from clustory.runner.internals import Internals, Rule
from clustory.runner.project import Project

# Rewritten at every start, so it is newer than any output. As an input it makes a job run again,
# unless it is marked `ancient`.
STARTED = ".snakemake/clustory_started"
PACKAGE = Path(__file__).parents[1]
PRESENTATION = ("figures", "report")
NOT_IN_JOBS = ("cli", "library", "calibration")

Stale = dict[str, dict[str, Trace]]  # by dataset, and then by job


def mark_start() -> None:
    """Rewrite STARTED. Its content changes too, or Snakemake would ignore its date."""
    Path(STARTED).parent.mkdir(exist_ok=True)
    Path(STARTED).write_text(str(time.time_ns()))


def rerun_if(condition: object) -> Any:
    """An input that makes a job run again if `condition` holds, and never otherwise."""
    return STARTED if condition else ancient(STARTED)


@cache
def code_digest(script: Path) -> str:
    """Covers the script, the modules beside it that it imports, and the package.

    The figures and the report count only for a script that imports them.
    """
    text = script.read_text(encoding="utf-8")
    imported = re.findall(r"^\s*(?:from|import) (\w+)", text, re.M)
    beside = filter(Path.is_file, (script.with_name(f"{name}.py") for name in imported))
    presents = any(f"clustory.{part}" in text for part in PRESENTATION)
    return digest(text + "".join(map(checksum, beside)) + _package_digest(presents))


@cache
def _package_digest(presents: bool) -> str:
    left_out = {"__pycache__", "bundled", *NOT_IN_JOBS, *(() if presents else PRESENTATION)}
    files = []
    for folder, folders, names in os.walk(PACKAGE):
        folders[:] = set(folders) - left_out
        files += [Path(folder, name) for name in names if not name.startswith(".")]
    return digest("".join(map(checksum, sorted(files))))


def _plain(param: Any) -> object:
    if isinstance(param, BaseModel):
        return {name: getattr(param, name) for name in type(param).model_fields}
    return vars(param) if is_dataclass(param) else repr(param)


def _expand(items: Iterable[Any], wildcards: Any) -> list[Any]:
    """A function that takes more than the wildcards is left out, as Snakemake does."""
    plain = (x for x in items if not callable(x) or len(inspect.signature(x).parameters) == 1)
    return [item(wildcards) if callable(item) else item for item in plain]


@dataclass
class Reruns:
    """Gives the rules their digests, and finds the jobs whose traces are stale."""

    project: Project
    snakemake: Internals
    rules: Sequence[Rule] = ()

    def watch(self) -> None:
        """Call once, after the last rule."""
        self.rules = self.snakemake.rules_with_scripts()
        for rule in self.rules:
            rule.add_params(digest=partial(self._digest, rule))
            if rule.is_per_dataset:
                rule.add_params(job_config=partial(self._job_config, rule))
                rule.add_input(partial(self._reminder, rule))

    @cached_property
    def stale_at_start(self) -> Stale:
        """As they were before the first job."""
        return self.stale()

    def stale(self) -> Stale:
        """The jobs whose settings, files or code have changed, and all that followed from them."""
        folders = self.project.folders
        waiting = {(name, job): t for name in folders for job, t in folders[name].traces().items()}
        found: Stale = {name: {} for name in folders}
        stale_files: set[str] = set()
        batch = [key for key, trace in waiting.items() if self._has_changed(key[0], trace)]
        while batch:
            for name, job in batch:
                found[name][job] = waiting.pop((name, job))
                stale_files |= self._paths(name, found[name][job]["output"])
            batch = [k for k, t in waiting.items() if stale_files & self._paths(k[0], t["input"])]
        return found

    def _paths(self, name: str, paths: list[str]) -> set[str]:
        return {os.path.normpath(self.project.folders[name].path / path) for path in paths}

    def _has_changed(self, name: str, trace: Trace) -> bool:
        if "digest" not in trace:
            return True
        first = self.project.folders[name].path / trace["output"][0]
        rule = next((rule for rule in self.rules if rule.makes(first)), None)
        wildcards = Wildcards(fromdict=trace["wildcards"] | {"dataset": name})
        return not rule or self._digest(rule, wildcards) != trace["digest"]

    def _digest(self, rule: Rule, wildcards: Any) -> str:
        """It does not depend on where the project is, or on any file's date."""
        params = _expand(rule.params, wildcards)
        files = [file for source in sources_among(params) for file in files_in(source.path)]
        inputs = self._inputs(rule, wildcards) if rule.is_per_dataset else []
        made_from = [code_digest(rule.script), params, list(map(checksum, files)), inputs]
        return digest(json.dumps(made_from, default=_plain))[:16]

    def _inputs(self, rule: Rule, wildcards: Any) -> list[str]:
        """Those that other jobs make, as paths from the dataset's folder."""
        items = ([x] if isinstance(x, str) else x for x in _expand(rule.inputs, wildcards))
        paths = (str(path) for item in items for path in item)
        ours = (path for path in paths if path.startswith(f"{self.project.results}/"))
        folder = self.project.folders[wildcards.dataset].path
        return [os.path.relpath(path.format(**wildcards), folder) for path in ours]

    def _reminder(self, rule: Rule, wildcards: Any) -> Any:
        """Run a stale job again even if Snakemake has no note of how its outputs were made."""
        if self.snakemake.is_cluster_job:
            return rerun_if(False)
        outputs = rule.outputs(wildcards)
        for trace in self.stale_at_start[wildcards.dataset].values():
            if not self._paths(wildcards.dataset, trace["output"]).isdisjoint(outputs):
                return rerun_if(not self.snakemake.remembers(outputs, trace.get("digest")))
        return rerun_if(False)

    def _job_config(self, rule: Rule, wildcards: Any, threads: int) -> dict[str, Any]:
        """For runner/job.py. It causes no rerun: Snakemake tracks no param that takes `threads`."""
        name = wildcards.dataset
        return {
            "plan": self.project.plans[name].as_json(),
            "folder": str(self.project.folders[name].path),
            "input": self._inputs(rule, wildcards),
            "checksums": KNOWN_CHECKSUMS,
            # Snakemake ignores a module's `onstart`, so there each job opens the folder.
            "stale": self.stale_at_start[name] if self.snakemake.is_module else None,
        }
