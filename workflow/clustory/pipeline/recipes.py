"""How each record and file of a dataset is made: by which function, and from what."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from clustory.figures.catalogue import figures_for
from clustory.pipeline import documents, label_tables, tables
from clustory.pipeline.plan import Plan
from clustory.pipeline.stages import STAGES
from clustory.reading.sources import Source
from clustory.records.dataset import Records

Paths = str | list[str] | None  # a stage's one record, its variants, or None if it does not run

GIVEN_BY_THE_RUN = {"threads", "fetch", "folder"}


@dataclass(frozen=True)
class Recipe:
    """How one record or file is made: a function, and what its parameters get."""

    function: Callable[..., Any]
    settings: dict[str, Any]  # by parameter
    records: dict[str, Paths]  # by parameter, or by the name that `fetch` is asked for
    files: list[str] = field(default_factory=list)  # which it reads from the dataset's folder
    on_request: bool = False
    stage: str | None = None  # its name in STAGES; None for a file

    @property
    def needs(self) -> list[str]:
        """The paths of all that has to be made first."""
        each = ([paths] if isinstance(paths, str) else paths for paths in self.records.values())
        return [path for paths in each for path in paths or []] + self.files

    @property
    def sources(self) -> list[Source]:
        """The user's inputs that it reads."""
        values = (value if isinstance(value, list) else [value] for value in self.settings.values())
        return [each for value in values for each in value if isinstance(each, Source)]


class Recipes(dict[str, Recipe]):
    """By path within the dataset's folder, each after all that it needs. Records are in work/."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.of_stage: dict[str, Paths] = {}
        self._add_records()
        self._add_tables()
        self._add_documents()

    @property
    def parent_prefix(self) -> str:
        """What the paths of the parent dataset's records start with."""
        return f"../{self.plan.parent.name}/" if self.plan.parent else "../"

    def published(self) -> list[str]:
        """The files of a whole run."""
        return [path for path, each in self.items() if not (is_work(path) or each.on_request)]

    def _add_records(self) -> None:
        for name, stage in STAGES.items():
            if not stage.when(self.plan):
                self.of_stage[name] = stage.otherwise and self.of_stage[stage.otherwise]
            elif stage.each is None:
                self._add(f"work/{name}", stage.instead(self.plan) or stage.function, stage=name)
                self.of_stage[name] = f"work/{name}"
            else:
                variants = {f"work/{key}": value for key, value in stage.each(self.plan).items()}
                for path, variant in variants.items():
                    self._add(path, stage.function, settings={"variant": variant}, stage=name)
                self.of_stage[name] = list(variants)

    def _add_tables(self) -> None:
        for table in tables.EVERY_RUN:
            self._add(f"tables/{table.__name__}.csv", table)
        labelled_from = self._fetched(["table", "prepared", "clusterings"])
        self._add("tables/labelled.csv", documents.labelled, labelled_from)
        with_maps = labelled_from | self._fetched(["pca", "maps"])
        self._add("labelled.h5ad", documents.labelled_cells, with_maps, on_request=True)
        self._add("tables/matrix.csv", tables.matrix, on_request=True)
        for linkage in self.plan.dataset.hierarchy.linkage:
            self._add(f"tables/tree_{linkage}.csv", tables.merges, {"tree": f"work/tree_{linkage}"})
        for run in self.plan.map_runs[1:]:
            self._add(f"tables/{run.name}.csv", tables.map_points, {"map_": f"work/map_{run.name}"})
        for table in label_tables.OF_JUDGEMENT if self.of_stage["judgement"] else []:
            self._add(f"tables/{table.__name__}.csv", table)
        if self.of_stage["assigned"]:
            self._add("tables/assigned.csv", tables.assigned)

    def _add_documents(self) -> None:
        self._add("work/shape.json", documents.shape)
        self._add("verdict.json", documents.verdict)
        self._add("provenance.json", documents.provenance)
        self._add("model.clustory", documents.model)
        pictures, everything = [], self._fetched(Records.__annotations__)
        for entry in figures_for(self.plan.dataset):
            pictures.append(f"figures/{entry.name}.png")
            for suffix in figure_formats(self.plan):
                path = f"figures/{entry.name}.{suffix}"
                self._add(path, documents.figure, everything, {"figure_name": entry.name})
        self._add("findings.txt", documents.findings, everything)
        self._add("results.xlsx", documents.workbook, everything)
        self._add("report.html", documents.report, everything, {"pictures": pictures}, pictures)

    def _of_parent(self, stage: str) -> str | None:
        """A subset by annotations needs only the parent's table, and does not wait for the rest."""
        parent, selection = self.plan.parent, self.plan.selection
        needed = parent and selection and (stage == "table" or selection.levels)
        while parent and not STAGES[stage].when(parent) and (other := STAGES[stage].otherwise):
            stage = other
        return f"{self.parent_prefix}work/{stage}" if needed else None

    def _fetched(self, stages: Iterable[str]) -> dict[str, Paths]:
        return {name: self.of_stage[name] for name in stages}

    def _add(
        self,
        path: str,
        function: Callable[..., Any],
        records: Mapping[str, Paths] = {},
        settings: Mapping[str, Any] = {},
        files: Iterable[str] = (),
        on_request: bool = False,
        stage: str | None = None,
    ) -> None:
        """Whatever `records` and `settings` do not give, the parameter's name asks for."""
        records, settings = dict(records), dict(settings)
        for name in inspect.signature(function).parameters:
            if name in records or name in settings or name in GIVEN_BY_THE_RUN:
                continue
            if name in STAGES:
                records[name] = self.of_stage[name]
            elif name.removeprefix("parent_") in STAGES:
                records[name] = self._of_parent(name.removeprefix("parent_"))
            else:
                settings[name] = self.plan.setting(name)
        self[path] = Recipe(function, settings, records, list(files), on_request, stage)


def is_work(path: str) -> bool:
    """Whether it is only handed from job to job, and is not for people."""
    return path.startswith("work/")


def figure_formats(plan: Plan) -> tuple[str, ...]:
    """The PNG is always among them, because the report shows it."""
    return tuple(dict.fromkeys(["png", *plan.dataset.figures.formats]))
