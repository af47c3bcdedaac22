"""The two ends of a run: opening the folders, and each dataset's findings or why it failed."""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from clustory.errors import ERROR_PREFIX, FULL_DISK, UserError, import_extra
from clustory.pipeline.documents import closing_lines
from clustory.reading.sources import sources_among
from clustory.runner.reruns import STARTED, Reruns

MIN_FREE_BYTES = 2**20
TOUCH = (
    "--touch would make results look current whose settings, input or code have changed."
    " Nothing was touched. Run without it."
)
# `clustory run` hides Snakemake's output, and listens here for the lines that it should show.
listeners: list[Callable[[str, bool], None]] = []
runs: list[Reruns] = []  # for it too, since no handler runs if there is nothing to do


def before_jobs(run: Reruns) -> None:
    """Set stale files aside, or stop before the first job with the one line on why."""
    names = run.snakemake.unfinished_datasets()
    try:
        if run.snakemake.only_touches and any(run.stale_at_start[name] for name in names):
            raise UserError(TOUCH)
        for name in sorted(run.snakemake.unfinished_datasets("labelled_cells")):
            _check_cells(run, name)
        run.project.open_folders(names, run.stale_at_start)
    except UserError as error:
        _announce([f"Error: {error}"], explained=True)
        sys.exit(1)


def _check_cells(run: Reruns, name: str) -> None:
    """Refuse, before the analysis, a labelled.h5ad that this dataset cannot give."""
    inputs = run.project.plans[name].inputs
    # A file that is not there is made by a rule, or else its own job reports it.
    if all(Path(source.path).exists() for source in sources_among(inputs)):
        import_module("clustory.pipeline.labelled_cells").cells_among(inputs)
    if not run.snakemake.jobs_have_own_packages:
        import_extra("anndata", "anndata", "labelled.h5ad")


def after_success(run: Reruns) -> None:
    """Say what was found."""
    _announce(list(findings(run).values()), explained=True)


def after_failure(run: Reruns) -> None:
    """Say what was found and what failed, on the terminal and in the index."""
    project, unfinished = run.project, run.snakemake.unfinished_datasets()
    started = Path(STARTED).stat().st_mtime
    failures, explained = {}, False
    for name in (name for name in project.plans if name in unfinished):
        folder, parent = project.folders[name].path, project.plans[name].parent
        errors = _errors(folder / "logs", started)
        if not errors and folder.exists() and shutil.disk_usage(folder).free < MIN_FREE_BYTES:
            errors = [f"{ERROR_PREFIX}{name}: {FULL_DISK}"]  # so that no log could say it
        explained = explained or bool(errors)
        cause = "as the run or one of its jobs was stopped. Run again to go on."
        if parent and parent.name in unfinished:
            cause = f"as did its parent, {parent.name}."
        failures[name] = "\n".join(errors) or f"{ERROR_PREFIX}{name}: it failed to finish, {cause}"
    blocks = [text for name, text in findings(run).items() if name not in failures]
    if project.has_index:
        with suppress(OSError):  # a full disk must not hide the lines below
            index = import_module("clustory.report.index")
            index.write_index(project.results, list(project.plans), failures)
    _announce([*blocks, "\n".join(failures.values())], explained)


def findings(run: Reruns) -> dict[str, str]:
    """By dataset, as much as is current: the findings with the report's path, or the verdict."""
    found = {}
    for name, traces in run.stale().items():
        folder = run.project.folders[name].path
        stale = {path for trace in traces.values() for path in trace["output"]}
        current = {p for p in ("verdict.json", "report.html") if (folder / p).exists()} - stale
        if "verdict.json" in current:
            found[name] = closing_lines(name, folder, "report.html" in current)
    return found


def _announce(blocks: list[str], explained: bool) -> None:
    text = "\n\n".join(filter(None, blocks))
    print(f"\n{text}\n", file=sys.stderr, flush=True)
    for listener in listeners:
        listener(text, explained)


def _errors(logs: Path, started: float) -> list[str]:
    """The distinct error lines that end the logs written in this run."""
    last_lines = [
        log.read_text(encoding="utf-8", errors="replace").rstrip().rpartition("\n")[2]
        for log in sorted(logs.glob("*.log"))
        if log.stat().st_mtime >= started
    ]
    return list(dict.fromkeys(line for line in last_lines if line.startswith(ERROR_PREFIX)))
