"""`analyse`, and the object that it returns."""

import copy
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from clustory.analysis.arguments import check_kind, check_one_of, check_whole
from clustory.figures.catalogue import ON_REQUEST, figure_names
from clustory.figures.drawing import draw
from clustory.library.lazy import Analysis
from clustory.library.publishing import table_of, write_all
from clustory.library.snapshot import snapshot
from clustory.machine import one_blas_thread, usable_cores
from clustory.pipeline.documents import verdict_json
from clustory.pipeline.folder import Folder
from clustory.pipeline.labelled_cells import labelled_anndata
from clustory.pipeline.new_rows import labelled_frame
from clustory.pipeline.outputs import TABLES_ON_REQUEST, published, table_names
from clustory.pipeline.plan import Plan
from clustory.reading.sources import as_source
from clustory.report import summary
from clustory.report.notes import all_notes
from clustory.settings import FILE_SETTINGS
from clustory.settings.loader import inherited_from, merged, settings_for_one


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
            A list of them is stacked. With `tables`, leave it out.
        parent: Earlier results to start from, as with the setting `parent`. `data` may then be
            left out, and `subset` may name their clusters.
        threads: How many processors to use; all by default. The results do not depend on it.
        **settings: Any dataset setting of docs/settings.md, and `seed` or `max_memory_gb`.
            `tables`, `metadata` and `assign` take DataFrames too.

    Returns:
        The results, each part of which is computed when it is first asked for.

    Raises:
        UserError: The input or the settings need a change.
    """
    if threads is not None:
        check_whole("threads", threads, 1)
    if parent is not None:
        check_kind("parent", parent, Results, "analyse")
    in_memory = dict(parent._analysis.plan.in_memory) if parent else {}
    settings |= {"path": data}
    for name in FILE_SETTINGS:
        if (given := settings.pop(name, None)) is not None:
            settings[name] = _as_paths(name, given, in_memory)
    if parent:
        before = parent._analysis.plan
        inherited = inherited_from(before.dataset.model_dump(exclude_unset=True), settings)
        shared = {"seed": before.seed, "max_memory_gb": before.max_memory_gb}
        settings = merged(inherited | shared, settings)
    validated = settings_for_one(settings)
    (name,) = validated.datasets
    plan = replace(
        Plan.of(validated, name),
        in_memory=in_memory,
        parent=parent._analysis.plan if parent else None,
    )
    return Results(plan, threads, parent)


def _as_paths(setting: str, given: Any, in_memory: dict[str, list[Any]]) -> Any:
    """A setting of files, with a name in place of each table that is put in `in_memory`."""
    if isinstance(given, Mapping) and setting in ("tables", "assign"):
        return {name: _as_paths(f"{setting}.{name}", x, in_memory) for name, x in given.items()}
    if isinstance(given, Mapping) and setting.startswith("tables."):
        own = {"path": _as_paths(setting, given["path"], in_memory)} if "path" in given else {}
        return {**given, **own}
    is_read_now = setting.startswith(("path", "tables."))
    if is_several := is_read_now and isinstance(given, list | tuple):
        sources = [as_source(each, f" {number}") for number, each in enumerate(given, 1)]
    else:  # one that is read later is copied, as the caller may have changed it by then
        sources = [as_source(given if is_read_now else copy.deepcopy(given))]
    in_memory[setting] = [each.data for each in sources]
    return [each.path for each in sources] if is_several else sources[0].path


class Results:
    """What `analyse` found. Each part is computed when it is first asked for, and only once."""

    _analysis: Analysis

    @one_blas_thread()
    def __init__(
        self, plan: Plan, threads: int | None = None, parent: "Results | None" = None
    ) -> None:
        earlier = parent._analysis if parent else None
        self._analysis = analysis = Analysis(plan, threads or usable_cores(), earlier)
        table, data = analysis.table, plan.source.data
        if isinstance(data, pd.DataFrame) and not (earlier and data is earlier.plan.source.data):
            kept = snapshot(data, table)
            analysis.plan = replace(plan, in_memory=plan.in_memory | {"path": [kept]})

    @property
    @one_blas_thread()
    def verdict(self) -> dict[str, Any]:
        """Whether there are groups, and which partition is recommended, as in verdict.json."""
        return verdict_json(self._analysis.verdict, self._analysis.clusterings)

    @property
    def labels(self) -> pd.Series:
        """Each observation's cluster (the recommended one, or that of `use`), from 1, by id."""
        return self.table("clusters").set_index("id")["cluster"]

    @property
    @one_blas_thread()
    def notes(self) -> list[str]:
        """All that was decided for you or is doubtful, as sentences."""
        return [note.text for note in all_notes(self._analysis.view)]

    @one_blas_thread()
    def table(self, name: str) -> pd.DataFrame:
        """Any of tables/, by its name without `.csv`. Ids are text, exactly as they came."""
        known = dict.fromkeys(table_names(self._analysis.plan) + TABLES_ON_REQUEST)
        check_one_of("the table's name", name, list(known))
        content = table_of(self._analysis, name)
        return pd.DataFrame(content) if isinstance(content, dict) else content.as_frame()

    @one_blas_thread()
    def anndata(self) -> Any:
        """A copy of h5ad, AnnData or 10x input with its clusters and maps, as in labelled.h5ad."""
        plan = self._analysis.plan
        return labelled_anndata(self._analysis.view, plan.inputs)

    @one_blas_thread()
    def assign(self, data: Any, **settings: Any) -> pd.DataFrame:
        """New rows with their `cluster`, `cluster_name` and `confidence`. See `clustory.assign`."""
        analysis = self._analysis
        return labelled_frame(analysis.model, data, settings, analysis.threads)

    @one_blas_thread()
    def figure(self, name: str) -> Figure:
        """Any of figures/, by its name without a suffix. Each call draws a new one to restyle."""
        check_one_of("the figure's name", name, figure_names(self._analysis.settings) + ON_REQUEST)
        return draw(name, self._analysis.view)

    @one_blas_thread()
    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report, the workbook, the tables and the figures, as the workflow does.

        Earlier results in the folder are replaced. Other files are never overwritten.
        """
        place, analysis = Folder(Path(folder).expanduser()), self._analysis
        name = place.path.resolve().name
        written = published(analysis.plan, figure_names(analysis.settings), name)
        place.check_free_for(analysis.plan, only=written)
        with place.claim(analysis.plan, written):
            write_all(analysis, place.path, name)

    @one_blas_thread()
    def __repr__(self) -> str:
        return summary.as_text(self._analysis.view).rstrip()

    @one_blas_thread()
    def _repr_html_(self) -> str:
        return summary.as_html(self._analysis.view)
