"""Follow the recipes: compute each record once, when it is first needed, and write the files."""

import inspect
import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from clustory.files import atomic_write
from clustory.pipeline import feasibility
from clustory.pipeline.recipes import Paths, Recipes
from clustory.records.encoding import as_if_stored
from clustory.records.shape import Shape

log = logging.getLogger("clustory")


@dataclass(frozen=True)
class Run:
    """`clustory.analyse` and the workflow's jobs both work through this, so they agree."""

    recipes: Recipes
    threads: int = 1
    # Gives a record that an earlier job has made, or None for one that has to be computed.
    stored: Callable[[str], Any] = lambda path: None
    done: dict[str, Any] = field(default_factory=dict)

    def record(self, path: str) -> Any:
        """The record at this path of the recipes."""
        if path not in self.done:
            found = self.stored(path)
            self.done[path] = as_if_stored(self.content(path)) if found is None else found
        return self.done[path]

    def of_stage(self, name: str) -> Any:
        """A stage's record: a list if it has variants, and None if it does not run."""
        return self._records_at(self.recipes.of_stage[name])

    def read(self) -> Shape:
        """Read the table, and refuse it at once if it is too large to analyse."""
        shape = Shape.of(self.of_stage("table"))
        feasibility.check_analysis(shape, self.recipes.plan)
        self.of_stage("checksums")
        return shape

    def content(self, path: str, folder: Path | None = None) -> Any:
        """Call a recipe's function. `folder` holds the files that it reads."""
        recipe = self.recipes[path]
        for source in recipe.sources:
            feasibility.check_reading(source, self.recipes.plan)
        own = {
            "threads": self.threads,
            "folder": folder,
            "fetch": lambda name: self._records_at(recipe.records[name]),
            **recipe.settings,
        }
        arguments = {
            name: own[name] if name in own else self._records_at(recipe.records[name])
            for name in inspect.signature(recipe.function).parameters
        }
        self.announce(path)
        return recipe.function(**arguments)

    def announce(self, path: str) -> None:
        """Log that this is being made, which a terminal shows as progress."""
        log.debug("making %s", path, extra={"making": path})

    def write(self, paths: Iterable[str], folder: Path) -> None:
        """Write these files into the dataset's folder. A figure is drawn once for all formats."""
        for alike in by_content(paths):
            _write(self.content(alike[0], folder), [folder / path for path in alike])

    def _records_at(self, paths: Paths) -> Any:
        if isinstance(paths, list):
            return [self.record(path) for path in paths]
        return paths and self.record(paths)


def by_content(paths: Iterable[str]) -> list[list[str]]:
    """The paths in groups that differ only in their format."""
    return [list(alike) for _, alike in groupby(paths, lambda path: Path(path).with_suffix(""))]


def _write(content: Any, files: list[Path]) -> None:
    file = files[0]
    if file.parent.name == "figures":
        from clustory.figures.drawing import save

        save(content, files)
    elif file.suffix == ".h5ad":
        with atomic_write(file) as partial:
            content.write_h5ad(partial)
    elif file.suffix == ".csv" and not isinstance(content, dict):
        content.write_csv(file)
    elif file.suffix == ".csv":
        from clustory.pipeline.csv_files import write_csv

        write_csv(file, content)
    else:
        if file.suffix == ".json":
            content = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        with atomic_write(file) as partial:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
