"""What one dataset's settings ask for, for the rules and the library alike."""

import re
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TypeVar, get_args

from clustory.analysis.space import AUTO_COMPONENTS, embedding_named
from clustory.errors import listed
from clustory.limits import Linkage
from clustory.pipeline.parameters import (
    Distance,
    MethodRun,
    Purpose,
    Resampling,
    Selection,
    Shard,
    Sizes,
)
from clustory.reading.sources import Input, Source, sources_among
from clustory.records.provenance import Relatives
from clustory.settings import FILE_SETTINGS, Dataset, Reading, Settings, TableSettings
from clustory.settings.base import Section
from clustory.settings.distance_table import DISTANCES
from clustory.settings.loader import paths_in
from clustory.settings.methods import PARTITIONS, option_suffix, variants
from clustory.settings.preparing import Preparing
from clustory.settings.subsetting import LEVEL_NAMES, LEVELS

_METHODS = "|".join(["kmeans", "gaps", "consensus", *get_args(Linkage), *PARTITIONS])
FOUND_PARTITION = re.compile(rf"coarse|fine|level_\d|({_METHODS})_[khr]\d[\d.e+-]*", re.IGNORECASE)

NOT_ASKED_FOR = "not asked for"  # in place of a map, tree or partition that the settings lack

Part = TypeVar("Part", bound=Section)


@dataclass(frozen=True)
class Plan:
    """One dataset's settings, and all that follows from them. A rule's `setting` reads these."""

    name: str
    dataset: Dataset
    seed: int = 0
    shards: int = 1
    max_memory_gb: float | None = None
    named_after_file: bool = False
    # For each path of a setting such as `path` or `tables.mrna`, the table itself or None.
    in_memory: dict[str, list[Any]] = field(default_factory=dict)
    parent: "Plan | None" = None
    children: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Settings, name: str, named_after_file: bool = False) -> Self:
        """The plan for one of a config's datasets."""
        shared = settings.seed, settings.shards, settings.max_memory_gb
        dataset = settings.datasets[name]
        parent = cls.of(settings, dataset.parent) if dataset.parent else None
        children = tuple(other for other, each in settings.datasets.items() if each.parent == name)
        return cls(name, dataset, *shared, named_after_file, parent=parent, children=children)

    def as_json(self) -> dict[str, Any]:
        """Plain values, from which `from_json` makes the same plan."""
        dataset = self.dataset.model_dump(mode="json", exclude_unset=True)
        return vars(self) | {"dataset": dataset, "parent": self.parent and self.parent.as_json()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """The plan that `as_json` described."""
        parent = values["parent"] and cls.from_json(values["parent"])
        return replace(
            cls(**values), dataset=Dataset.model_validate(values["dataset"]), parent=parent
        )

    def setting(self, name: str) -> Any:
        """An attribute here or a dataset's setting, such as `seed` or `kmeans.restarts`."""
        return attrgetter(name)(self if hasattr(self, name.partition(".")[0]) else self.dataset)

    @property
    def inputs(self) -> list[Input]:
        """The table or tables, each with its files and the settings for reading them."""
        tables = self.dataset.tables
        if not tables:
            return [Input("", self._sources("path", self.dataset.path), self.reading)]
        found = {name: self._sources(f"tables.{name}", each.path) for name, each in tables.items()}
        return [
            Input(name, files, self._part(Reading, tables[name], path=files[0].path))
            for name, files in found.items()
        ]

    @property
    def source(self) -> Source:
        """The one table. For several files, it only names them."""
        if self.dataset.tables or len(paths := paths_in(self.dataset.path)) > 1:
            return Source(listed([*self.dataset.tables] or [Path(each).name for each in paths], 3))
        return self._sources("path", self.dataset.path)[0]

    @property
    def sample_sheet(self) -> Source | None:
        """The second table, of annotations."""
        return next(iter(self._sources("metadata", self.dataset.metadata)), None)

    @property
    def new_rows(self) -> list[Input]:
        """The table or tables of observations to place in the clusters."""
        given = self.dataset.assign
        paths = given if isinstance(given, dict) else {"": given} if given else {}
        return [
            Input(name, self._sources(f"assign.{name}".rstrip("."), path), Reading(path=path))
            for name, path in paths.items()
        ]

    @property
    def sources(self) -> list[Source]:
        """Every input."""
        return sources_among([self.inputs, self.sample_sheet, self.new_rows])

    @property
    def selection(self) -> Selection | None:
        """None if every observation of the file is analysed."""
        wanted, parent = self.dataset.subset, self.parent
        if not (wanted or parent):
            return None
        levels = [key for key in wanted if parent and key in LEVELS]
        same = parent and parent.inputs == self.inputs
        # Names become their keys here, so that naming another cluster redoes nothing of the child.
        names, unused = parent.dataset.names if parent else {}, []
        if names and "cluster" in levels:
            meant = {
                typed: [key for key, name in names.items() if name.casefold() == typed.casefold()]
                for typed in wanted["cluster"]
            }
            wanted = wanted | {"cluster": [k for typed in meant for k in meant[typed] or [typed]]}
            if not all(keys or typed.isdecimal() for typed, keys in meant.items()):
                unused = list(names.values())
        return Selection(
            wanted, levels, bool(same and parent and parent.purpose == self.purpose), unused
        )

    @property
    def has_permanova(self) -> bool:
        """Whether PERMANOVA is part of a whole run, and not made only on request."""
        return self.dataset.distance != "euclidean" or bool(self.dataset.remove)

    @property
    def judges_labels(self) -> bool:
        """Whether `use` may name an annotation. Only the data can tell one from a partition."""
        return bool(self.dataset.use) and self.dataset.use not in LEVEL_NAMES

    @property
    def used_labels(self) -> list[str]:
        """The annotation that `use` may name, which is then shown whatever it holds."""
        use = self.dataset.use
        return [use] if use and self.judges_labels and not FOUND_PARTITION.fullmatch(use) else []

    @property
    def reading_sample_sheet(self) -> Source | None:
        """The sample sheet, if it can tell the reader anything or `subset` may name its columns."""
        selection = self.selection
        selects = selection and set(selection.wanted) - set(selection.levels)
        orients = any(
            each.annotations
            or not (each.observations == "columns" or (each.observations == "rows" and each.id))
            for each in (given.reading for given in self.inputs)
        )
        return self.sample_sheet if selects or orients else None

    @property
    def removing_sample_sheet(self) -> Source | None:
        """The sample sheet, if `remove` may name one of its columns."""
        return self.sample_sheet if self.remove else None

    @property
    def purpose(self) -> Purpose:
        """What else decides how the table is read."""
        own, distance = self.dataset, self.dataset.distance
        takes_text, is_matrix = DISTANCES[distance].mixed, distance == "precomputed"
        embedding = embedding_named(own.space)
        return Purpose(self.remove, takes_text, is_matrix, own.outcome_columns, embedding)

    @property
    def chosen_by_clustering(self) -> bool:
        """Whether an ancestor's clusters decided which observations are here."""
        own = self.selection and self.selection.levels
        use = self.parent and self.parent.dataset.use
        if own == ["cluster"] and use and not FOUND_PARTITION.fullmatch(use):
            own = None  # The parent's clusters are the user's own labels.
        return bool(own or (self.parent and self.parent.chosen_by_clustering))

    @property
    def relatives(self) -> Relatives:
        """A parent that was given as results in memory has no folder to link to."""
        return Relatives(self.dataset.parent, tuple(self.children))

    @property
    def reading(self) -> Reading:
        """The settings for reading."""
        return self._part(Reading, path=self.source.path)

    @property
    def preparing(self) -> dict[str, Preparing]:
        """The settings for preparing each table, by its name, which for the only one is empty."""
        tables = self.dataset.tables.items()
        own: dict[str, Preparing] = {name: self._part(TableSettings, each) for name, each in tables}
        return own or {"": self._part(Preparing)}

    @property
    def remove(self) -> list[str]:
        """The annotations whose effect is taken out of any table."""
        return list(dict.fromkeys(x for each in self.preparing.values() for x in each.remove))

    @property
    def components(self) -> int:
        """How many principal components to compute."""
        space = self.dataset.space
        return max(AUTO_COMPONENTS, space if isinstance(space, int) else 0)

    @property
    def sizes(self) -> Sizes:
        """The numbers of clusters that the user set."""
        own = self.dataset.k
        ks = own, self.dataset.kmeans.k or own, self.dataset.hierarchy.k or own
        return Sizes(*([] if k == "auto" else k for k in ks))

    @property
    def searches_k(self) -> bool:
        """Whether any method's k is left to the search."""
        return not (self.sizes.kmeans and self.sizes.trees)

    @property
    def resampling(self) -> Resampling:
        """How the resamples are clustered."""
        dataset = self.dataset
        return Resampling(dataset.resamples, dataset.space, self.seed)

    @property
    def modules_wanted(self) -> int | None:
        """The user's number of modules. None leaves it to the data."""
        return None if self.dataset.modules == "auto" else self.dataset.modules

    @property
    def tree_distance(self) -> Distance:
        """Components keep Euclidean distances but no others, so others use all variables."""
        hierarchy = self.dataset.hierarchy
        if self.dataset.distance != "euclidean":
            space = "full" if hierarchy.metric else self.dataset.space
            return Distance(space, hierarchy.metric, hierarchy.p)
        metric = hierarchy.metric or "euclidean"
        return Distance(
            self.dataset.space if metric == "euclidean" else "full", metric, hierarchy.p
        )

    @property
    def linkages(self) -> dict[str, str]:
        """Each tree's linkage, by name."""
        return {linkage: linkage for linkage in self.dataset.hierarchy.linkage}

    @property
    def map_runs(self) -> dict[str, MethodRun]:
        """Each map asked for, by name. A method's first map has the plain name."""
        return {
            (name := method + (option_suffix(options) if number else "")): MethodRun(
                name, method, options
            )
            for method in self.dataset.embeddings
            for number, options in enumerate(variants(self._options(method)))
        }

    @property
    def partition_runs(self) -> dict[str, MethodRun]:
        """Each partition that a method's own section asks for, by name."""
        return {
            (name := method + option_suffix(options)): MethodRun(name, method, options)
            for method in PARTITIONS
            if getattr(self.dataset, method)
            for options in variants(self._options(method))
        }

    @property
    def shard_jobs(self) -> dict[str, Shard]:
        """The shards of a stage, by name. With `shards: 1` no shard jobs run."""
        count = self.shards if self.shards > 1 else 0
        return {f"{number}_of_{count}": Shard(number, count) for number in range(count)}

    @property
    def figure_formats(self) -> tuple[str, ...]:
        """The PNG is always among them, because the report shows it."""
        return tuple(dict.fromkeys(["png", *self.dataset.figures.formats]))

    @property
    def as_given(self) -> dict[str, Any]:
        """Every setting, with files by their names alone, since provenance is sent on."""
        settings = self.dataset.model_dump(mode="json")
        settings["tables"] = {
            name: each.model_dump(mode="json", exclude_unset=True)
            for name, each in self.dataset.tables.items()
        }
        return settings | {name: _file_names(settings[name]) for name in FILE_SETTINGS}

    def _sources(self, setting: str, given: Any) -> list[Source]:
        paths = paths_in(given)
        return list(map(Source, paths, self.in_memory.get(setting, [None] * len(paths))))

    def _options(self, method: str) -> dict[str, Any]:
        section = getattr(self.dataset, method, None)
        return section.model_dump() if section else {}

    def _part(self, section: type[Part], table: Section | None = None, **others: Any) -> Part:
        """What the dataset sets of a section, under what one of its tables sets."""
        given = {
            name: getattr(each, name)
            for each in filter(None, [self.dataset, table])
            for name in each.model_fields_set & set(section.model_fields)
        }
        return section.model_construct(**given | others)


def _file_names(given: Any) -> Any:
    """A setting of files without their folders."""
    if isinstance(given, dict):
        return {
            key: each | {"path": _file_names(each["path"])}
            if isinstance(each, dict)
            else _file_names(each)
            for key, each in given.items()
        }
    if isinstance(given, list):
        return list(map(_file_names, given))
    return given and Path(given).absolute().name
