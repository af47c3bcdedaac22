"""Every use of an attribute that Snakemake does not document. A test pins each one."""

import threading
from pathlib import Path
from typing import Any

from snakemake.io import IOFile


class Rule:
    """One of our rules, with the inputs and params that its Snakefile names."""

    def __init__(self, rule: Any) -> None:
        self._rule = rule
        self.inputs, self.params = list(rule.input), list(rule.params)
        self.script = Path(rule.basedir.get_path_or_uri(secret_free=True), rule.script).resolve()
        self.is_per_dataset = "dataset" in rule.wildcard_names
        self.add_input, self.add_params = rule.set_input, rule.set_params

    def makes(self, path: Path) -> bool:
        """Whether this is one of its outputs, for some wildcards."""
        return bool(self._rule.is_producer(path.as_posix()))

    def outputs(self, wildcards: Any) -> list[str]:
        """Those of one job."""
        return [str(path) for path in self._rule.expand_output(wildcards)[0]]


class Internals:
    """Snakemake's `workflow` object, behind names of our own. Make it before our first rule."""

    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        self.is_module = not workflow.modifier.is_main_snakefile()
        self._hosts_rules = list(workflow.rules)

    def rules_with_scripts(self) -> list[Rule]:
        """Ours, so far."""
        rules = (rule for rule in self.workflow.rules if rule.script)
        return [Rule(rule) for rule in rules if not any(rule is x for x in self._hosts_rules)]

    def remembers(self, outputs: list[str], param: object) -> bool:
        """Whether its notes say that these were made with this param, and it will heed a change."""
        heeded = {trigger.name for trigger in self.workflow.rerun_triggers} >= {"PARAMS", "INPUT"}
        notes = (self.workflow.persistence.params(IOFile(path)) or [] for path in outputs)
        return heeded and all(repr(param) in params for params in notes)

    @property
    def only_touches(self) -> bool:
        """Whether `--touch` was given. Known once the Snakefile has been read."""
        return bool(self.workflow.touch)

    @property
    def has_storage_provider(self) -> bool:
        """Whether `--default-storage-provider` was given."""
        return bool(self.workflow.storage_settings.default_storage_provider)

    @property
    def jobs_have_own_packages(self) -> bool:
        """Whether jobs run in conda or a container."""
        return bool(self.workflow.deployment_settings.deployment_method)

    @property
    def is_cluster_job(self) -> bool:
        """Whether this process only runs jobs that another Snakemake has planned."""
        return bool(self.workflow.remote_exec)

    @property
    def may_run_local_jobs(self) -> bool:
        """Whether our `onstart` will run, before jobs that use this Python."""
        return not (self.is_module or self.is_cluster_job or self.jobs_have_own_packages)

    def uses_cluster(self) -> bool:
        """Whether jobs are submitted, or this is one. Known once the Snakefile has been read."""
        return self.is_cluster_job or bool(self.workflow.non_local_exec)

    def default_cores(self, cores: int) -> None:
        """As `--cores` would, unless that or `--jobs` was given, by a profile or otherwise."""
        settings = self.workflow.resource_settings
        if settings.cores is None and settings.nodes is None:
            settings.cores = cores
            self.workflow.register_resource("_cores", cores)

    def cores(self) -> int | None:
        """The value of `--cores`."""
        cores: int | None = self.workflow.resource_settings.cores
        return cores

    def limit_resource(self, name: str, amount: int) -> None:
        """As `--resources name=amount` would."""
        self.workflow.register_resource(name, amount)

    def stop_scheduling(self) -> None:
        """After the last job. Python would wait for the scheduler's timers, which take a second."""
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()

    def is_made_by_a_rule(self, path: str | Path) -> bool:
        """Whether any rule, such as one of a host workflow, can make this file."""
        return any(rule.is_producer(str(path)) for rule in self.workflow.rules)

    def unfinished_datasets(self, rule: str | None = None) -> set[str]:
        """Those with a job, of any rule or of this one, that had to run and has not succeeded."""
        jobs = (job for job in self.workflow.dag.needrun_jobs() if rule in (None, job.rule.name))
        return {job.wildcards.dataset for job in jobs if job.wildcards.get("dataset")}
