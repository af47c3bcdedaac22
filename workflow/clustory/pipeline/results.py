"""`analyse`, and the object that it returns."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import scipy.linalg  # noqa: F401 (loads SciPy's BLAS now, so that its threads can be limited)
from threadpoolctl import threadpool_limits

from clustory.analysis.arguments import check_kind, check_one_of, check_whole
from clustory.figures.view import View
from clustory.machine import usable_cores
from clustory.pipeline import feasibility
from clustory.pipeline.folder import Folder
from clustory.pipeline.plan import Plan
from clustory.pipeline.recipes import Recipes
from clustory.pipeline.run import Run
from clustory.pipeline.snapshot import snapshot
from clustory.report import summary
from clustory.report.notes import all_notes
from clustory.settings import FILE_SETTINGS
from clustory.settings.loader import inherited_from, merged, settings_for_one

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def analyse(
    data: Any = None,
    *,
    parent: "Results | None" = None,
    threads: int | None = None,
    **settings: Any,
) -> "Results":
    """Analyse a table, as the workflow would.

    Args:
        data: A path, DataFrame, 2-D array or AnnData. It is read now, and never changed. A
            DataFrame is read as a file is, and its index holds the ids unless it only counts.
        parent: Earlier results to start from, as with the setting `parent`. `data` may then be
            left out, and `subset` may name their clusters.
        threads: How many processors to use; all by default. The results do not depend on it.
        **settings: Any dataset setting of docs/settings.md, and `seed` or `max_memory_gb`.
            `metadata` and `assign` may be DataFrames too.

    Returns:
        The results, each part of which is computed when it is first asked for.

    Raises:
        UserError: The input or the settings need a change.
    """
    if threads is not None:
        check_whole("threads", threads, 1)
    if parent is not None:
        check_kind("parent", parent, Results, "analyse")
    in_memory = dict(parent._plan.in_memory) if parent else {}
    for name in FILE_SETTINGS:
        given = data if name == "path" else settings.get(name)
        if isinstance(given, str | os.PathLike):
            settings[name] = os.fspath(given)
            in_memory.pop(name, None)
        elif given is not None:
            # The others are read later, by when the caller may have changed them.
            in_memory[name] = given if name == "path" else copy.deepcopy(given)
            settings[name] = type(given).__name__
    if parent:
        before = parent._plan
        inherited = inherited_from(before.dataset.model_dump(exclude_unset=True))
        shared = {"seed": before.seed, "max_memory_gb": before.max_memory_gb}
        settings = merged(inherited | shared, settings)
    validated = settings_for_one(settings)
    (name,) = validated.datasets
    plan = replace(
        Plan.of(validated, name), in_memory=in_memory, parent=parent._plan if parent else None
    )
    return Results(plan, threads, parent)


class Results:
    """What `analyse` found. Each part is computed when it is first asked for, and only once."""

    def __init__(
        self, plan: Plan, threads: int | None = None, parent: "Results | None" = None
    ) -> None:
        feasibility.check_installed([plan])
        self._plan = plan
        recipes = Recipes(plan)

        def of_parent(path: str) -> Any:
            own = path.removeprefix(recipes.parent_prefix)
            return parent._run.record(own) if parent and own != path else None

        self._run = Run(recipes, threads or usable_cores(), of_parent)
        with self._computing() as run:
            run.read()
        data = plan.source.data
        if isinstance(data, pd.DataFrame) and not (parent and data is parent._plan.source.data):
            kept = snapshot(data, self._run.of_stage("table"))
            self._plan = replace(plan, in_memory=plan.in_memory | {"path": kept})
            self._run = replace(self._run, recipes=Recipes(self._plan))

    @property
    def verdict(self) -> dict[str, Any]:
        """Whether there are groups, and which partition is recommended, as in verdict.json."""
        with self._computing() as run:
            return dict(run.content("verdict.json"))

    @property
    def labels(self) -> pd.Series:
        """Each observation's cluster (the recommended one, or that of `use`), from 1, by id."""
        return self.table("clusters").set_index("id")["cluster"]

    @property
    def notes(self) -> list[str]:
        """All that was decided for you or is doubtful, as sentences."""
        with self._computing():
            return [note.text for note in all_notes(self._view)]

    def table(self, name: str) -> pd.DataFrame:
        """Any of tables/, by its name without `.csv`. Ids are text, exactly as they came."""
        path = self._path_of("table", name, ".csv")
        with self._computing() as run:
            content = run.content(path)
            return pd.DataFrame(content) if isinstance(content, dict) else content.as_frame()

    def anndata(self) -> Any:
        """A copy of h5ad, AnnData or 10x input with its clusters and maps, as in labelled.h5ad."""
        with self._computing() as run:
            return run.content("labelled.h5ad")

    def assign(self, data: Any, **settings: Any) -> pd.DataFrame:
        """New rows with their `cluster` and `cluster_name`. See `clustory.assign`."""
        from clustory.pipeline.new_rows import label_rows

        with self._computing() as run:
            return label_rows(run.of_stage("model"), data, settings, run.threads)[0].as_frame()

    def figure(self, name: str) -> "Figure":
        """Any of figures/, by its name without a suffix. Each call draws a new one to restyle."""
        path = self._path_of("figure", name, ".png")
        with self._computing() as run:
            drawn: Figure = run.content(path)
            return drawn

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report, the workbook, the tables and the figures, as the workflow does.

        Earlier results in the folder are replaced. Other files are never overwritten.
        """
        place = Folder(Path(folder).expanduser())
        plan = replace(self._plan, name=place.path.resolve().name)
        with self._computing():
            run = replace(self._run, recipes=Recipes(plan))
            paths = run.recipes.published()
            place.check_free_for(plan, only=paths)
            place.open(plan, current={})
            place.note_made("analyse", dict.fromkeys(paths, ""))
            run.write(paths, place.path)
            place.drop_replaced()

    def __repr__(self) -> str:
        with self._computing():
            return summary.as_text(self._view).rstrip()

    def _repr_html_(self) -> str:
        with self._computing():
            return summary.as_html(self._view)

    @property
    def _view(self) -> View:
        return View(self._run.of_stage, self._plan.dataset.figures)

    def _path_of(self, kind: str, name: str, suffix: str) -> str:
        known = {Path(path).stem: path for path in self._run.recipes if path.endswith(suffix)}
        check_one_of(f"the {kind}'s name", name, known)
        return known[name]

    @contextmanager
    def _computing(self) -> Iterator[Run]:
        """A library's own threads change the last bits of a sum, so the stages use ours."""
        with threadpool_limits(1):
            yield self._run
