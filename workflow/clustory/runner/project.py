"""What the Snakefile knows of the datasets: their plans and their folders."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, Any

from clustory.errors import SettingsError, UserError, writing
from clustory.pipeline import index_file
from clustory.pipeline.folder import Folder, Trace
from clustory.pipeline.plan import Plan
from clustory.settings.loader import load_settings


class Project:
    """The datasets of a config. Raises `SettingsError` with every mistake in it."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.settings = load_settings(config)
        self.results = Path(self.settings.results)
        self.plans = {
            name: Plan.of(self.settings, name, "data" in config) for name in self.settings.datasets
        }
        self.folders = {name: Folder(self.results / name) for name in self.plans}
        self._locks: list[IO[str]] = []

    @property
    def has_index(self) -> bool:
        """Several datasets get a page that lists them."""
        return len(self.plans) > 1

    def check_folders(self) -> None:
        """Refuse, before Snakemake deletes any output, to overwrite what is not this run's."""
        refusals = []
        for name, plan in self.plans.items():
            try:
                self.folders[name].check_free_for(plan)
                if self.has_index:
                    index_file.check_free(self.results)
            except UserError as error:
                refusals.append(str(error))
        if refusals:
            raise SettingsError(list(dict.fromkeys(refusals)))

    def open_folders(self, names: Collection[str], stale: Mapping[str, dict[str, Trace]]) -> None:
        """Lock these datasets' folders for this process, and set their stale files aside.

        A child that is stale is opened with its parent, whose new records would vouch for it.
        """

        def is_touched(plan: Plan | None) -> bool:
            return plan is not None and (plan.name in names or is_touched(plan.parent))

        plans = [
            p for name, p in self.plans.items() if name in names or (stale[name] and is_touched(p))
        ]
        with writing():
            self._locks += [self.folders[plan.name].lock() for plan in plans]
            for plan in plans:
                self.folders[plan.name].open(plan, stale[plan.name])
